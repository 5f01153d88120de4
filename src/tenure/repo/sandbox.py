"""Look through a prototype's folder without changing it, and copy files out of it."""

import filecmp
import os
import re
import shutil
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tenure.model.errors import ProjectError
from tenure.model.graph import Skipped
from tenure.model.secrets import is_secret_file
from tenure.repo import git
from tenure.repo.edits import ignored
from tenure.repo.files import INSTALLED
from tenure.repo.project import TENURE_FOLDER, Project, find_project

MOST_FILES = 50_000
LARGEST_SEARCHED = 20_000_000

SECRET, BUILT, IGNORED = "a secret", "build output or a cache", "ignored by the sandbox's .gitignore"
_BUILT_FOLDERS = (
    *INSTALLED,
    *("dist", "htmlcov", ".next", ".nuxt", ".svelte-kit", ".output", ".turbo", ".vite", ".parcel-cache", ".cache"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints", ".gradle", ".terraform"),
)
# These are also names of source folders, but not beside a manifest.
_BUILT_BESIDE_A_MANIFEST = ("build", "out", "target", "coverage")
_MANIFESTS = {"package.json", "pyproject.toml", "setup.py", "Cargo.toml", "pom.xml", "build.gradle"}
_BUILT_FILE = re.compile(r"(?:\.py[co]|\.tsbuildinfo|^\.coverage|^\.DS_Store|^Thumbs\.db|^\.eslintcache)$")
_SECRET_FOLDERS = (".ssh", ".aws", ".gnupg")
_PERSONAL = ("CLAUDE.local.md", "settings.local.json")


class Survey(NamedTuple):
    paths: list[str]
    """The files and links to bring."""
    left_out: list[Skipped]
    """A folder's path ends with a slash."""


def sandbox_project(folder: Path) -> Project:
    """The sandbox alone, even if it lies inside another project."""
    try:
        project = find_project(folder)
    except ProjectError as error:
        raise ProjectError(error.problem, "Name the prototype's own folder.") from None
    real = Path(os.path.realpath(folder))
    return project if project.root == real else Project(real)


def repository_around(folder: Path) -> Project | None:
    """The working tree that holds a folder, or would hold it once it is created."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise ProjectError(f"{nearest} is a file, where a folder is needed.", "Name another folder.")
    try:
        project = find_project(nearest)
    except ProjectError as error:
        if nearest == folder or ".git" in nearest.parts:
            raise ProjectError(error.problem, "Name a repository's working tree, or a new folder.") from None
        return None  # A new folder may be made in the home directory.
    return project if project.git_dir and not ignored(project, [str(folder / "any")]) else None


def create_repository(folder: Path) -> Project:
    folder.mkdir(parents=True, exist_ok=True)
    git.run(folder, "init", "--quiet")
    return find_project(folder)


def survey(sandbox: Project) -> Survey:
    """Every file is in one list or the other, or below a folder that is. Only Tenure's memory is in neither."""
    excluded, tracked = _ignored(sandbox.root), _tracked(sandbox)
    found = Survey([], [])
    waiting = [("", False)]
    while waiting:
        folder, is_in_ignored = waiting.pop()
        entries = sorted(os.scandir(sandbox.root / folder), key=lambda entry: entry.name)
        has_manifest = not folder or any(entry.name in _MANIFESTS for entry in entries)
        for entry in entries:
            path = folder + entry.name + "/" * entry.is_dir(follow_symlinks=False)
            if entry.name.lower() == ".git" or path in (f"{TENURE_FOLDER}/memory/", f"{TENURE_FOLDER}/local/"):
                continue
            is_ignored = is_in_ignored or path in excluded
            reason = _reason(sandbox, entry, path, may_be_built=has_manifest and path not in tracked)
            # Git calls Tenure's folder ignored when it holds only local memory, which is carried over all the same.
            if reason or (is_ignored and path not in tracked and path != f"{TENURE_FOLDER}/"):
                found.left_out.append(Skipped(path, reason or IGNORED))
            elif path.endswith("/"):
                waiting.append((path, is_ignored))
            else:
                found.paths.append(path)
        if len(found.paths) > MOST_FILES:
            remedy = "Name the prototype's own folder, or list its data in its .gitignore."
            raise ProjectError(f"{sandbox.root} has more than {MOST_FILES:,} files.", remedy)
    return Survey(sorted(found.paths), sorted(found.left_out))


def _reason(sandbox: Project, entry: os.DirEntry[str], path: str, *, may_be_built: bool) -> str | None:
    name = entry.name
    if entry.is_symlink():
        if os.path.isabs(os.readlink(entry)) or not Path(os.path.realpath(entry)).is_relative_to(sandbox.root):
            return "a link that would not work elsewhere"
    elif entry.is_dir():
        is_built = name in _BUILT_FOLDERS or name.endswith(".egg-info") or os.path.exists(f"{entry.path}/pyvenv.cfg")
        if is_built or (may_be_built and name in _BUILT_BESIDE_A_MANIFEST):
            return BUILT
        return SECRET if name in _SECRET_FOLDERS else None if os.access(entry, os.R_OK | os.X_OK) else "unreadable"
    elif not entry.is_file():
        return "not a regular file"
    elif not os.access(entry, os.R_OK):
        return "unreadable"
    if name in _PERSONAL:
        return "personal settings"
    return SECRET if is_secret_file(path) else BUILT if _BUILT_FILE.search(name) else None


def _ignored(root: Path) -> set[str]:
    """By the sandbox's own rules, and not the user's. Git is lent an empty repository."""
    with TemporaryDirectory() as lent:
        git.run(root, "init", "--quiet", "--bare", "--template=", lent)
        listing = git.run(
            root,
            *(f"--git-dir={lent}", "--work-tree=.", "ls-files", "-z", "--others", "--ignored", "--directory"),
            "--exclude-per-directory=.gitignore",
        )
    return set(os.fsdecode(listing).split("\0"))


def _tracked(sandbox: Project) -> set[str]:
    """With the folders above them."""
    paths = os.fsdecode(git.run(sandbox.root, "ls-files", "-z")).split("\0") if sandbox.git_dir else []
    return {*paths, *(folder for path in paths for folder in accumulate(f"{part}/" for part in path.split("/")[:-1]))}


def text_of(path: Path) -> str | None:
    """None for a link, a binary file, and one that is too large to be read for secrets. It encodes back losslessly."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST_SEARCHED:
        return None
    content = path.read_bytes()
    return None if b"\0" in content else content.decode(errors="surrogateescape")


def is_unsearched_text(path: Path) -> bool:
    """Whether a file for which `text_of` gives nothing is text all the same: UTF-16, or too large."""
    if path.is_symlink():
        return False
    with path.open("rb") as file:
        start = file.read(8000)
    return start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0" not in start


def is_copy(source: Path, text: str | None, target: Path) -> bool:
    """Whether `copy` would write what is already there."""
    if source.is_symlink() or target.is_symlink():
        return source.is_symlink() and target.is_symlink() and os.readlink(source) == os.readlink(target)
    if target.name == ".gitignore" and (rules := text_of(source)):
        return (text_of(target) or "").startswith(rules)  # an earlier run has added to it
    return target.is_file() and (
        filecmp.cmp(source, target, shallow=False) if text is None else text == text_of(target)
    )


def copy(source: Path, text: str | None, target: Path) -> None:
    """Copy a file or a link to a place that is free, with `text` instead of its content if that is given."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(4).hex()}.tmp")
    try:
        if text is None:
            shutil.copy(source, draft, follow_symlinks=False)
        else:
            draft.write_bytes(text.encode(errors="surrogateescape"))
            if source.exists():
                shutil.copymode(source, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def free_names(path: Path) -> Iterator[Path]:
    """Where a file may go: its own place, and then places beside it that no tool takes for source."""
    yield path
    yield path.with_name(f"{path.name}.sandbox")
    yield from (path.with_name(f"{path.name}.sandbox{number}") for number in range(2, 100))


def check_way(project: Project, target: Path) -> None:
    """Raises if a link or a file stands where a folder above `target` has to be."""
    for folder in target.parents:
        if folder == project.root:
            return
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            raise ProjectError(
                f"{folder} is a link or a file, where the sandbox has a folder.",
                "Nothing was copied. Move it aside, or adopt into a new folder.",
            )
