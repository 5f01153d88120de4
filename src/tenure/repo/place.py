"""A project as a hook sees it: found from git's own files, with no process started and next to nothing imported."""

import os

from tenure.repo.private import refuse_links

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tenure.repo.project import Project

_LOCAL = os.path.join(".tenure", "local")
_BRANCHES = "refs/heads/"
_UNREADABLE_REFS = ".invalid"
"""The branch that HEAD names when git keeps its refs in a table."""


class Place:
    """A `Project`, in plain strings. Outside git, `git_dir` and `common_dir` are empty."""

    def __init__(self, root: str, git_dir: str = "", common_dir: str = "") -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.folder = os.path.join(common_dir, "tenure") if common_dir else os.path.join(root, _LOCAL)
        """The project's `clone_folder`."""
        refuse_links(self.folder)

    def project(self) -> "Project":
        from pathlib import Path

        from tenure.repo.project import Project

        return Project(*(Path(path) for path in (self.root, self.git_dir, self.common_dir) if path))

    def file(self, name: str) -> str:
        """The path for one of Tenure's own files. Its folder is made if need be."""
        if not os.path.lexists(os.path.join(self.folder, ".gitignore")):
            from tenure.repo.project import make_private_folder

            make_private_folder(self.project().clone_folder)
        return os.path.join(self.folder, name)

    def position(self) -> tuple[str, str]:
        """The branch and the commit that are checked out. The commit is empty if its ref is packed."""
        if not self.git_dir:
            return "", ""
        head = _first_line(self.git_dir, "HEAD")
        if not head.startswith("ref: "):
            # A rebase detaches HEAD, but the work is still that of its branch.
            rebased = (_first_line(self.git_dir, state, "head-name") for state in ("rebase-merge", "rebase-apply"))
            return next((ref.removeprefix(_BRANCHES) for ref in rebased if ref.startswith(_BRANCHES)), "HEAD"), head
        ref = head.removeprefix("ref: ")
        if ref == _BRANCHES + _UNREADABLE_REFS:
            from tenure.repo import refs

            return refs.position(self.project())
        commit = _first_line(self.common_dir, ref)
        return ref.removeprefix(_BRANCHES), commit if commit.isalnum() else ""

    def is_rebasing(self) -> bool:
        return any(os.path.isdir(os.path.join(self.git_dir, state)) for state in ("rebase-merge", "rebase-apply"))

    def relative(self, written: str, start: str = "") -> str:
        """A path of the project, spelled the standard way. Empty for any other. The file need not exist."""
        if not written or not written.isprintable():
            return ""
        tidy = os.path.normpath(os.path.join(start or self.root, written))
        for path in (tidy, os.path.realpath(tidy)):
            if path.startswith(self.root + os.sep):
                relative = path[len(self.root) + 1 :].replace(os.sep, "/")
                return "" if relative.partition("/")[0] == ".git" else relative
        return ""

    def has_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path))

    def changed_at(self, path: str) -> int:
        """In nanoseconds. Zero if there is no such file or folder."""
        try:
            return os.lstat(os.path.join(self.root, path)).st_mtime_ns
        except (OSError, ValueError):
            return 0

    def peek(self, path: str, limit: int) -> bytes:
        """The start of a plain file of the project. Empty if there is none."""
        real = os.path.realpath(os.path.join(self.root, path)) if self.has_file(path) else ""
        if not real.startswith(self.root + os.sep):
            return b""
        with open(real, "rb") as file:
            return file.read(limit)


def place_of(project: "Project") -> Place:
    return Place(str(project.root), str(project.git_dir or ""), str(project.common_dir or ""))


def find_place(start: str, *, guess: bool = True) -> Place | None:
    """What `find_project` would give, which is asked in any case that is not plain.

    Without `guess`, a folder that is neither in git nor known to Tenure gives None.
    """
    if not start.isprintable() or not os.path.isdir(start):
        return None
    folder = os.path.realpath(start)
    home = os.path.realpath(os.path.expanduser("~"))
    has_local = False
    while folder != os.path.dirname(folder) and not (home + os.sep).startswith(folder + os.sep):
        if os.path.lexists(os.path.join(folder, ".git")):
            if not has_local and (place := _repository(folder)):
                return place
            guess = True
            break
        has_local = has_local or os.path.lexists(os.path.join(folder, ".tenure"))
        folder = os.path.dirname(folder)
    else:
        local = os.path.join(os.path.realpath(start), _LOCAL)
        if os.path.isdir(local) and os.path.realpath(local) == local:
            return Place(os.path.realpath(start))
    if not guess and not has_local:
        return None
    from tenure.model.errors import ProjectError
    from tenure.repo.project import find_project

    try:
        project = find_project(start)
        project.clone_folder  # noqa: B018 - it refuses a folder that is a link out of the project
    except ProjectError:
        return None
    return place_of(project)


def _repository(root: str) -> Place | None:
    git_dir = os.path.join(root, ".git")
    # Whether to trust someone else's repository is for git to say.
    if hasattr(os, "geteuid") and os.lstat(git_dir).st_uid != os.geteuid():
        return None
    if os.path.isfile(git_dir):
        git_dir = os.path.join(root, _first_line(git_dir).removeprefix("gitdir: "))
    git_dir = os.path.realpath(git_dir)
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    return Place(root, git_dir, os.path.realpath(os.path.join(git_dir, _first_line(git_dir, "commondir"))))


def _first_line(*parts: str) -> str:
    path = os.path.join(*parts)
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return file.readline(4096).decode(errors="replace").strip()
