"""Change files that people also edit, without losing what they hold."""

import os
import shutil
from pathlib import Path

from tenure.model.errors import ProjectError
from tenure.repo.project import Project

LARGEST_SETTINGS_FILE = 1_000_000


def read_settings(project: Project, relative: str) -> str | None:
    """A file's text exactly as saved, with its line ends and byte-order mark. None if there is no such file."""
    path = _target(project, relative)
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > LARGEST_SETTINGS_FILE:
        raise ProjectError(f"{relative} is not a file of at most {LARGEST_SETTINGS_FILE:,} bytes.", "Move it aside.")
    try:
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError:
        raise ProjectError(f"{relative} is not UTF-8, so it was left alone.", "Save it as UTF-8.") from None


def write_settings(project: Project, relative: str, text: str) -> None:
    """Replace a file in one step, keeping its permissions: it may hold a token."""
    path = _target(project, relative)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _target(project: Project, relative: str) -> Path:
    """Where the file really is. A link within the working tree is followed, so that it stays a link."""
    path = Path(os.path.realpath(project.inside(relative)))
    if ".git" in (part.lower() for part in path.relative_to(project.root).parts):
        raise ProjectError(f"{relative} is a link into git's own folder.", "Remove the link.")
    if blocker := next((folder for folder in path.parents if folder.exists() and not folder.is_dir()), None):
        raise ProjectError(f"{blocker} is a file, where {relative} needs a folder.", "Move it aside.")
    return path
