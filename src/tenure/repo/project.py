"""Find the project that a folder belongs to, and the places where Tenure keeps its files."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tenure.model.errors import ProjectError, StorageError
from tenure.repo import git, stand_ins
from tenure.repo.private import refuse_links

TENURE_FOLDER = ".tenure"
_ROOT_MARKERS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml")


@dataclass(frozen=True)
class Project:
    """A working tree. Outside git, `git_dir` and `common_dir` are None."""

    root: Path
    git_dir: Path | None = None
    common_dir: Path | None = None
    is_served: bool = field(default=False, kw_only=True)
    """Its answers go to other people, so nothing that is this user's alone is read."""

    has_tree = True
    """False for a base on a server."""

    @property
    def tree_folder(self) -> Path:
        """Holds what belongs to this working tree alone, such as its index. May not exist yet."""
        return self._private_folders[0]

    @property
    def clone_folder(self) -> Path:
        """Holds what all the working trees of this clone share, such as its memory. May not exist yet."""
        return self._private_folders[1] if self.common_dir else self.tree_folder

    @cached_property
    def _private_folders(self) -> list[Path]:
        folders = [each / "tenure" for each in (self.git_dir, self.common_dir) if each]
        for folder in dict.fromkeys(folders := folders or [self.inside(f"{TENURE_FOLDER}/local")]):
            refuse_links(folder)
        return folders

    @cached_property
    def tree_cache(self) -> Path:
        """Holds what can be rebuilt: `tree_folder`, or where that is read-only a folder of the user's own."""
        return stand_ins.writable(self.tree_folder, self.clone_folder, user_folder)

    @cached_property
    def clone_cache(self) -> Path:
        """Likewise for `clone_folder`."""
        return stand_ins.writable(self.clone_folder, self.clone_folder, user_folder)

    def inside(self, relative: str) -> Path:
        """The path of a project's file, unless a link or `..` leads it out of the project."""
        path = self.root / relative
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise ProjectError(f"{relative} leads outside the project {self.root}.", "Use a path inside it.")
        return path


def make_private_folder(folder: Path) -> Path:
    """Create a folder for Tenure's own files, which git will never offer to commit."""
    ignore = folder / ".gitignore"
    if not os.path.lexists(ignore):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n", encoding="utf-8")
        except OSError as error:
            raise StorageError(f"Cannot write to {folder}: {error.strerror}.", "Make it writable.") from error
    return folder


def user_folder() -> Path:
    """Holds everything that is kept per user. May not exist yet."""
    if chosen := os.environ.get("TENURE_HOME"):
        return Path(os.path.expanduser(chosen)).absolute()
    import platformdirs

    return platformdirs.user_data_path("tenure", appauthor=False)


def find_project(start: str | os.PathLike[str] = ".") -> Project:
    """The project that holds the folder `start`."""
    try:
        folder = Path(os.path.realpath(os.path.expanduser(start)))
        is_folder = folder.is_dir()
    except OSError as error:
        what = "the current folder" if start == "." else start
        raise ProjectError(f"Cannot open {what}: {error.strerror}.", "Name a folder inside a project.") from error
    if not is_folder:
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise ProjectError(f"{start} {cause}.", "Name a folder inside a project.")
    if _is_too_wide(folder):
        what = "the root of the file system" if folder == folder.parent else "the home directory, or holds it"
        raise ProjectError(f"{folder} is {what}, not a project.", "Run Tenure inside a project, or pass -C DIR.")
    marked = _marked_root(folder)
    repository = _repository(folder)
    # A home directory kept in git does not own the folders below it, nor a repository a project that it ignores.
    if repository is None or _is_too_wide(repository.root) or (marked and _ignores(repository, marked)):
        return Project(marked or folder)
    return repository


def _is_too_wide(folder: Path) -> bool:
    return folder == folder.parent or Path(os.path.realpath(Path.home())).is_relative_to(folder)


def _marked_root(folder: Path) -> Path | None:
    """The nearest folder that Tenure has been used in, or else the nearest with a manifest."""
    # Anyone can drop a manifest into a sticky folder such as /tmp.
    above = [parent for parent in folder.parents if not _is_too_wide(parent) and not parent.stat().st_mode & 0o1000]
    for markers in ((TENURE_FOLDER,), _ROOT_MARKERS):
        for candidate in (folder, *above):
            if any(os.path.exists(candidate / marker) for marker in markers):
                return candidate
    return None


def _repository(folder: Path) -> Project | None:
    done = git.attempt(folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
    if b"not a git repository" in done.stderr:
        return None
    if b"must be run in a work tree" in done.stderr:
        raise ProjectError(f"{folder} is git's own folder, and has no working tree.", "Run Tenure in a checkout.")
    if done.returncode:
        raise git.failure(folder, done)
    root, git_dir, common_dir = ((folder / os.fsdecode(line)).resolve() for line in done.stdout.splitlines())
    # `core.worktree` can name any folder, and even a clone can hold a folder that git takes for a repository.
    is_at_top = os.path.isfile(root / ".git") or (os.path.isdir(root / ".git") and git_dir.samefile(root / ".git"))
    if not is_at_top or not any(map(root.samefile, (folder, *folder.parents))):
        raise ProjectError(
            f"The settings in {git_dir} name {root} as the working tree, which is not where that repository is.",
            "Run Tenure in an ordinary checkout, or remove `core.worktree` from them.",
        )
    return Project(root, git_dir, common_dir)


def _ignores(repository: Project, folder: Path) -> bool:
    below = folder != repository.root and folder.is_relative_to(repository.root)
    return below and git.attempt(folder, "check-ignore", "--quiet", ".").returncode == 0
