"""Where indexes are kept while a checkout is read-only, as it is in a mounted volume or an agent's sandbox."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path


def writable(folder: Path, clone: Path, users: Callable[[], Path]) -> Path:
    """`folder` if it can be written or nothing else can. Otherwise its stand-in, among those of its clone."""
    if _can_write(folder):
        return folder
    home = next(filter(_can_write, _homes(users(), create=True)), None)
    return home / _name(clone) / _name(folder) if home else folder


def discard(clone: Path, users: Path) -> None:
    """Delete the stand-ins of a clone that is writable again, since they may hold what is being erased."""
    import shutil

    for home in _homes(users, create=False) if _can_write(clone) else ():
        with suppress(FileNotFoundError, NotADirectoryError):
            shutil.rmtree(home / _name(clone))


def _homes(users: Path, *, create: bool) -> Iterator[Path]:
    yield users / "read-only"
    if sys.platform == "win32":
        return
    import tempfile

    # A sandbox may leave nothing else writable. Others can write there too, so only a private folder will do.
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"tenure-{os.getuid()}")
        if create and not os.path.lexists(folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077:
            yield folder


def _can_write(folder: Path) -> bool:
    return os.access(next(each for each in (folder, *folder.parents) if os.path.lexists(each)), os.W_OK)


def _name(folder: Path) -> str:
    from hashlib import blake2b

    return blake2b(os.fsencode(folder), digest_size=8).hexdigest()
