"""The files around sessions: the clients' transcripts, this clone's digests, and the hooks' log of failures."""

import os
from collections.abc import Iterator
from contextlib import suppress

from tenure.repo.place import Place

DIGESTS = "digests"
FAILURES = "hooks.log"
_LARGEST_LOG = 100_000
_LARGEST_DIGEST = 1_000_000
_LONGEST_LINE = 4_000_000


def lines_after(path: str, offset: int) -> Iterator[tuple[bytes, int]]:
    """Each line of a transcript past `offset`, with the offset after it. A line too long to be talk comes empty."""
    path = os.path.expanduser(path)
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        # A file that was written afresh is read afresh.
        file.seek(offset if offset <= os.fstat(file.fileno()).st_size else 0)
        while line := file.readline(_LONGEST_LINE):
            rest = line
            while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
                line, rest = b"\n", file.readline(_LONGEST_LINE)
            yield line, file.tell()


def digest_stamps(place: Place) -> dict[str, str]:
    """Each digest's name, with a text that changes when it does."""
    stamps = {}
    with suppress(FileNotFoundError), os.scandir(os.path.join(place.folder, DIGESTS)) as entries:
        for entry in entries:
            if entry.name.endswith(".json") and entry.is_file(follow_symlinks=False):
                status = entry.stat()
                stamps[entry.name] = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"
    return stamps


def digest_path(place: Place, name: str) -> str:
    return os.path.join(place.folder, DIGESTS, name)


def read_digest(place: Place, name: str) -> bytes:
    with open(digest_path(place, name), "rb") as file:
        return file.read(_LARGEST_DIGEST)


def write_digest(place: Place, name: str, content: bytes) -> None:
    """It is on disk, whole, once this returns."""
    os.makedirs(place.file(DIGESTS), mode=0o700, exist_ok=True)
    _replace(digest_path(place, name), content)


def remove_drafts(place: Place) -> None:
    """A writer that was killed leaves its draft behind."""
    with suppress(FileNotFoundError), os.scandir(os.path.join(place.folder, DIGESTS)) as entries:
        for entry in entries:
            if entry.name.endswith(".draft"):
                os.unlink(entry.path)


def log_failure(place: Place, line: str) -> None:
    path = place.file(FAILURES)
    if os.path.islink(path):
        os.unlink(path)
    with open(path, "ab") as file:
        file.write(f"{line}\n".encode())
        size = file.tell()
    if size > _LARGEST_LOG:
        lines = logged_failures(place)
        _replace(path, b"".join(lines[len(lines) // 2 :]))


def logged_failures(place: Place) -> list[bytes]:
    path = os.path.join(place.folder, FAILURES)
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        return file.readlines(2 * _LARGEST_LOG)


def _replace(path: str, content: bytes) -> None:
    draft = f"{path}.{os.getpid()}.draft"
    try:
        with open(draft, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
