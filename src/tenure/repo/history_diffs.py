"""Read what commits changed.

Their trees are compared first, which needs no file's content. So whatever is vendored, huge or missing is known, and
left out, before git is asked for lines.
"""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tenure.model.errors import GitError
from tenure.model.history import FileChange, Hunk
from tenure.model.secrets import is_secret_file
from tenure.repo.files import INSTALLED, MAX_FILE_BYTES
from tenure.repo.history_objects import Objects
from tenure.repo.project import TENURE_FOLDER

MAX_FILES = 2_000
MAX_BYTES = 60_000_000
"""Both versions of all the files of one commit. It also bounds what is asked of git at once."""
_MAX_EXCLUDED = 20_000  # characters, for the length of a command line on Windows

_FOLDERS = (*INSTALLED, TENURE_FOLDER, "third_party", ".yarn", "dist", ".next", ".nuxt", "htmlcov", "__generated__")
_LOCK = re.compile(r"(?:\.lockb?|-lock\.(?:json|yaml)|-shrinkwrap\.json|(?:^|/)go\.sum)$")
_LEFT_OUT = re.compile(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, _FOLDERS))}|_?vendor|_?vendored|__snapshots__)/"
    rf"|{_LOCK.pattern}|(?:\.min\.(?:js|css)|\.(?:js|ts|css)\.map"
    r"|_pb2(?:_grpc)?\.pyi?|\.pb\.go|\.generated\.\w+)$"
)
_COMPARE = ("diff-tree", "--stdin", "-r", "--root", "--raw", "--no-abbrev", "--format=%x01%H")
_LINES = ("-p", "-U0", "--full-index", "-M", "-l400")
_INDEX = re.compile(r"\nindex ([0-9a-f]+)\.\.([0-9a-f]+)")
_HUNK = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+).*")


class Diff(NamedTuple):
    changes: Sequence[FileChange] = ()
    is_huge: bool = False
    """Of a huge commit, only the files that moved unchanged are given."""
    lacks: str = ""
    """An object that the clone does not have, without which some or all of the changes are unknown."""


def read_diffs(objects: Objects, hashes: Sequence[str]) -> Iterator[tuple[str, Diff]]:
    """Each of these commits, none of them a merge, in no particular order."""
    listed = dict(_compared(objects, hashes, "-M100%"))
    own = (change for changes in listed.values() for change in changes or () if _is_own(change))
    sizes = objects.sizes(blob for change in own for blob in (change.old_blob, change.blob) if blob)
    groups: dict[frozenset[str], list[tuple[str, int, str]]] = {}
    for hash in hashes:
        changes = listed.get(hash, ())
        if changes is None:
            yield hash, Diff(lacks=hash)
            continue
        kept, excluded, lacks = _sorted_out(changes, sizes)
        edited = [change for change in kept if change.blob != change.old_blob]
        weight = sum(sizes.get(change.blob, 0) + sizes.get(change.old_blob, 0) for change in edited)
        if not edited:
            yield hash, Diff([*kept, *_locks(changes)], lacks=lacks)
        elif len(edited) > MAX_FILES or weight > MAX_BYTES or sum(len(path) + 20 for path in excluded) > _MAX_EXCLUDED:
            yield hash, Diff([change for change in kept if change.blob == change.old_blob], not lacks, lacks)
        else:
            groups.setdefault(excluded, []).append((hash, weight, lacks))
    for excluded, members in groups.items():
        paths = [f":(exclude,literal){path}" for path in sorted(excluded)]
        for part in _parts(members):
            for hash, changes in _compared(objects, list(part), *_LINES, "--", *paths):
                if changes is None:
                    yield hash, Diff(lacks=hash)
                else:
                    yield hash, Diff([*changes, *_locks(listed[hash] or ())], lacks=part[hash])


def parse_diff(text: str) -> list[FileChange]:
    """One commit, as `git diff-tree --raw -p -U0` prints it. Links and submodules are not files."""
    listing, *patches = text.split("\ndiff --git ")
    hunks = {}
    for patch in patches:
        header, *pieces = _HUNK.split(patch)
        if blobs := _INDEX.search(header):
            hunks[blobs[1], blobs[2]] = [_hunk(*pieces[at : at + 4]) for at in range(0, len(pieces), 4)]
    changes = []
    for line in listing.split("\n"):
        if line.startswith(":"):
            about, *paths = line.split("\t")
            old_mode, mode, old_blob, blob, _ = about[1:].split(" ")
            old = (_unquoted(paths[0]), old_blob) if old_mode.startswith("100") else ("", "")
            new = (_unquoted(paths[-1]), blob) if mode.startswith("100") else ("", "")
            if old != new:
                changes.append(FileChange(old[0], new[0], old[1], new[1], hunks.get((old_blob, blob), [])))
    return changes


def _hunk(old_line: str, count: str | None, new_line: str, text: str) -> Hunk:
    lines = [line[1:].removesuffix("\r") for line in text.split("\n") if line.startswith(("+", "-"))]
    removed = int(count or 1)
    return Hunk(int(old_line), int(new_line), lines[:removed], lines[removed:])


def _unquoted(path: str) -> str:
    if not path.startswith('"'):
        return path
    unescape: Callable[[bytes], tuple[bytes, int]] = codecs.escape_decode  # type: ignore[attr-defined,unused-ignore]
    return unescape(path[1:-1].encode())[0].decode(errors="replace")


def _compared(objects: Objects, hashes: Sequence[str], *options: str) -> Iterator[tuple[str, list[FileChange] | None]]:
    """One unreadable object stops git, so the commits are halved until the one that needs it stands alone."""
    try:
        printed = objects.run(*_COMPARE, "--always", *options, asked=hashes) if hashes else b""
    except GitError:
        if len(hashes) == 1:
            yield hashes[0], None
        else:
            yield from _compared(objects, hashes[: len(hashes) // 2], *options)
            yield from _compared(objects, hashes[len(hashes) // 2 :], *options)
        return
    for entry in printed[1:].split(b"\n\x01") if printed else ():
        hash, _, text = entry.decode(errors="replace").partition("\n")
        yield hash, parse_diff(text)


def _sorted_out(
    changes: Sequence[FileChange], sizes: Mapping[str, int]
) -> tuple[list[FileChange], frozenset[str], str]:
    """The changes to read, the paths to keep from git, and a blob that is missing."""
    kept, excluded, lacks = [], set[str](), ""
    for change in changes:
        paths, blobs = {change.old_path, change.path} - {""}, {change.old_blob, change.blob} - {""}
        if not _is_own(change):
            excluded.update(_left_out(path) or path for path in paths)
        elif missing := [blob for blob in blobs if blob not in sizes]:
            excluded, lacks = excluded | paths, min(missing)
        elif any(sizes[blob] > MAX_FILE_BYTES for blob in blobs):
            excluded |= paths
        else:
            kept.append(change)
    return kept, frozenset(excluded), lacks


def _locks(changes: Sequence[FileChange]) -> list[FileChange]:
    """The lock files that came or went, which tell of a change of package manager. Their lines are never read."""
    named = ((change, change.path or change.old_path) for change in changes if not (change.path and change.old_path))
    return [change for change, path in named if _LOCK.search(path) and _left_out(path) == path]


def _is_own(change: FileChange) -> bool:
    return not (_left_out(change.path) or _left_out(change.old_path))


@lru_cache(maxsize=50_000)
def _left_out(path: str) -> str:
    """The file or the folder above it that is left out, if there is one."""
    if found := _LEFT_OUT.search(path):
        return path[: found.end()]
    return path if is_secret_file(path) else ""


def _parts(members: Sequence[tuple[str, int, str]]) -> Iterator[dict[str, str]]:
    """Runs of commits that are light enough to read at once, each commit with what it lacks."""
    part: dict[str, str] = {}
    total = 0
    for hash, weight, lacks in members:
        if part and total + weight > MAX_BYTES:
            yield part
            part, total = {}, 0
        part[hash] = lacks
        total += weight
    yield part
