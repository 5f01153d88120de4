"""Files and folders that the user names, which may lie outside the project."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from tenure.model.errors import ProjectError
from tenure.model.graph import Skipped
from tenure.repo import git
from tenure.repo.files import INSTALLED
from tenure.repo.project import Project


def locate(project: Project, written: str) -> Path:
    """The real path. A relative one starts in the current folder if that is in the project, else at its root."""
    typed, here = Path(os.path.expanduser(written)), Path.cwd()
    starts = (here, project.root) if here.is_relative_to(project.root) else (project.root, here)
    path = next((start / typed for start in starts if os.path.lexists(start / typed)), starts[0] / typed)
    real = Path(os.path.realpath(path))
    # A link that came with the repository could point at any file of the user's.
    if Path(os.path.normpath(path)).is_relative_to(project.root) and not real.is_relative_to(project.root):
        raise ProjectError("It is a link that leads out of the project.", f"To read that, name {real} itself.")
    # The name of a pipe, as in `<(command)`, leads nowhere.
    return real if os.path.lexists(real) or not os.path.exists(path) else path


def name_of(project: Project, path: Path) -> str:
    """Relative to the project if it is inside, and otherwise whole."""
    return (path.relative_to(project.root) if path.is_relative_to(project.root) else path).as_posix()


def without_home(name: str) -> str:
    """For a path that others will see, which has no need of the user's name."""
    home = f"{Path.home().as_posix()}/"
    return f"~/{name.removeprefix(home)}" if name.startswith(home) else name


def walk(project: Project, folder: Path) -> Iterator[Path | Skipped]:
    """The regular files below a folder, in order. Hidden folders and installed packages are not entered."""
    waiting = [folder]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            yield Skipped(name_of(project, folder), f"It cannot be read: {error.strerror}.")
            continue
        for entry in entries:
            if entry.is_symlink():
                yield Skipped(name_of(project, Path(entry.path)), "A symbolic link is not followed.")
            elif entry.is_file():
                yield Path(entry.path)
        folders = (entry for entry in reversed(entries) if entry.is_dir(follow_symlinks=False))
        waiting += (Path(entry.path) for entry in folders if entry.name[0] != "." and entry.name not in INSTALLED)


def read(path: Path | None, largest: int) -> bytes:
    """The bytes of a file, or with no path of standard input."""
    try:
        if path is None:
            data = sys.stdin.buffer.read(largest + 1)
        elif path.stat().st_size <= largest:
            with path.open("rb") as file:
                data = file.read(largest + 1)
        else:
            data = None
    except FileNotFoundError:
        raise ProjectError("There is no such file or folder.") from None
    except OSError as error:
        raise ProjectError(f"It cannot be read: {error.strerror}.") from None
    if data is None or len(data) > largest:
        raise ProjectError(f"It is larger than the limit of {largest // 1_000_000} MB.", "Split it.")
    return data


def open_export(project: Project, name: str) -> AbstractContextManager[BinaryIO]:
    """A file that the user names, from the project's root or else the current folder."""
    if name == "-":
        return nullcontext(sys.stdin.buffer)
    path = Path(os.path.expanduser(name))
    try:
        return (project.root / path if (project.root / path).exists() else path).open("rb")
    except OSError as error:
        raise ProjectError(
            f"Cannot read {name}: {error.strerror}.", "Name a file that `export events` wrote."
        ) from None


def remote_urls(project: Project) -> dict[str, str]:
    """Each remote of the clone, with its address."""
    if not project.git_dir:
        return {}
    printed = git.attempt(project.root, "config", "--null", "--get-regexp", r"^remote\..*\.url$").stdout
    pairs = (entry.partition("\n") for entry in printed.decode(errors="replace").split("\0") if entry)
    return {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in pairs}
