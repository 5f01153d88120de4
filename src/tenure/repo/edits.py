"""Change files that people also edit, without losing what they hold."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryFile

from tenure.model.errors import ProjectError
from tenure.repo import git
from tenure.repo.project import Project

LARGEST_SETTINGS_FILE = 1_000_000


def read_settings(project: Project, relative: str) -> str | None:
    """A file's text exactly as saved, with its line ends and byte-order mark. None if there is no such file."""
    return read_exactly(settings_path(project, relative), relative)


def write_settings(project: Project, relative: str, text: str) -> None:
    """Replace a file in one step, keeping its permissions: it may hold a token."""
    write_exactly(settings_path(project, relative), text)


def read_exactly(path: Path, name: str) -> str | None:
    """As `read_settings`, for a path that is known to be safe. Errors call it `name`."""
    if not os.path.lexists(path):
        return None
    if not path.is_file() or path.stat().st_size > LARGEST_SETTINGS_FILE:
        raise ProjectError(f"{name} is not a file of at most {LARGEST_SETTINGS_FILE:,} bytes.", "Move it aside.")
    content = path.read_bytes()
    if b"\0" not in content:  # UTF-16 without a byte-order mark would pass as UTF-8
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8")
    raise ProjectError(f"{name} is not UTF-8, so it was left alone.", "Save it as UTF-8.")


def write_exactly(path: Path, text: str, *, executable: bool = False) -> None:
    """As `write_settings`, for a path that is known to be safe. `executable` is for a file that is new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o777 if executable else 0o666)) as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def probe_writing(folder: Path) -> str | None:
    """Why a file could not be written in a folder, were it created. None if one can."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    try:
        with TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(b"probe")
    except OSError as error:
        return error.strerror
    return None


def missing_folders(path: Path) -> list[Path]:
    """The folders that writing a file would create."""
    return [folder for folder in path.parents if not folder.exists()]


def delete(path: Path, may_go: Callable[[Path], bool]) -> None:
    """Delete a file, and the folders above it that this leaves empty and that `may_go` allows."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in takewhile(may_go, path.parents):
            folder.rmdir()


def names_in(project: Project, folder: str) -> list[str]:
    """What a folder of the project holds. Nothing, if it is missing or is a link that leaves the project."""
    try:
        return sorted(os.listdir(settings_path(project, folder)))
    except (OSError, ProjectError):
        return []


def exists_in(folder: Path, pattern: str) -> bool:
    """Whether anything in a folder matches a glob. Nothing is opened."""
    return os.path.lexists(folder / pattern) or ("*" in pattern and any(folder.glob(pattern)))


def existing(project: Project, paths: Iterable[str]) -> list[str]:
    """Git still lists a deleted file until the deletion is staged."""
    return [path for path in paths if os.path.lexists(f"{project.root}{os.sep}{path}")]


def ignored(project: Project, paths: Iterable[str]) -> set[str]:
    """Those that git would not offer to commit. A tracked file is never among them."""
    # Git refuses a path that passes through a link.
    real = {os.path.relpath(os.path.realpath(project.root / path), project.root): path for path in paths}
    real = {f"./{name}".replace(os.sep, "/"): path for name, path in real.items() if not name.startswith("..")}
    if not real or not project.git_dir:
        return set()
    done = git.attempt(project.root, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(real)))
    return {real[name] for name in os.fsdecode(done.stdout).split("\0") if name in real}


def settings_path(project: Project, relative: str) -> Path:
    """Where the file really is. A link within the working tree is followed, so that it stays a link."""
    path = Path(os.path.realpath(project.inside(relative)))
    if ".git" in (part.lower() for part in path.relative_to(project.root).parts):
        raise ProjectError(f"{relative} is a link into git's own folder.", "Remove the link.")
    if blocker := next((folder for folder in path.parents if folder.exists() and not folder.is_dir()), None):
        raise ProjectError(f"{blocker} is a file, where {relative} needs a folder.", "Move it aside.")
    return path
