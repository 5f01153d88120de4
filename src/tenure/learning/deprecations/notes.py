"""What one commit did to deprecation markers."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tenure.languages import language_of
from tenure.languages.markers.signs import MarkedSource
from tenure.languages.markers.targets import markers
from tenure.learning.deprecations.reading import has_marker_word, is_written_by_hand, may_deprecate, parsed
from tenure.learning.source import ReadBlob
from tenure.model.deprecations import Marker, is_parameter
from tenure.model.history import Commit, FileChange

ADDED, MOVED, WITHDRAWN, REMOVED, RENAMED_FILE = "added", "moved", "withdrawn", "removed", "renamed file"
"""A marker is withdrawn if what it stood on is still there, and removed if that went with it."""

_TAKES_BACK = re.compile(r"(?i)^revert|\bun-?deprecat|\bno longer deprecat")
_REMEMBERED = 2_000
_known: OrderedDict[tuple[str, str], list[Marker]] = OrderedDict()
"""One commit's file is the next one's old file."""


class Placed(NamedTuple):
    path: str
    name: str
    usage: str
    message: str = ""
    successors: Sequence[str] = ()

    @property
    def likeness(self) -> tuple[str, str]:
        """What stays the same when a deprecated thing moves to another file, or is hidden behind an underscore."""
        return ".".join(part.lstrip("_") for part in self.name.split(".")) or self.path.rpartition("/")[2], self.usage


class _Version:
    """One side of a change to a file."""

    def __init__(self, path: str, blob: str, read_blob: ReadBlob) -> None:
        self._path, self._blob, self._read_blob = path, blob, read_blob
        self._source: MarkedSource | None = None

    def content(self) -> bytes | None:
        return self._read_blob(self._blob) if self._blob and may_deprecate(self._path) else b""

    def markers(self) -> list[Placed] | None:
        """None if the file cannot be read."""
        key = self._blob, self._path.rpartition(".")[2]
        if key not in _known or not may_deprecate(self._path):
            if (content := self.content()) is None:
                return None
            if not has_marker_word(self._path, content) or not is_written_by_hand(content):
                return []
            self._source = parsed(self._path, content)
            _known[key] = markers(self._source) if self._source else []
            if len(_known) > _REMEMBERED:
                _known.popitem(last=False)
        return [Placed(self._path, each.name, each.usage, each.message, each.successors) for each in _known[key]]

    def declares(self, name: str, parameter: str) -> bool:
        content = self.content()
        if not content or (parameter or name.rpartition(".")[2]).encode() not in content:
            return False
        self._source = self._source or parsed(self._path, content)
        found = self._source.definitions(name) if self._source else ()
        return not name or any(not parameter or parameter in each.parameters for each in found)


def note(commit: Commit, changes: Sequence[FileChange], read_blob: ReadBlob) -> list[list[object]] | None:
    events: list[list[object]] = []
    added: list[Placed] = []
    dropped: dict[tuple[str, str, str], tuple[Placed, _Version]] = {}
    for change in changes:
        was_read, is_read = may_deprecate(change.old_path), may_deprecate(change.path)
        is_moved = bool(change.old_path and change.path) and change.old_path != change.path
        if not (was_read or is_read) or not (is_moved or _touches_a_marker(change)):
            continue
        old, new = _Version(change.old_path, change.old_blob, read_blob), _Version(change.path, change.blob, read_blob)
        if is_moved and was_read and is_read:
            if has_marker_word(change.old_path, old.content() or b""):
                events.append([RENAMED_FILE, change.old_path, change.path])
            if not _touches_a_marker(change):
                continue
        before, after = old.markers(), new.markers()
        if before is not None and after is not None:
            had, has = {each[1:3] for each in before}, {each[1:3] for each in after}
            added += [each for each in after if each[1:3] not in had]
            for each in before:
                # A usage is no longer listed once the whole is deprecated.
                if each[1:3] not in has and not (each.usage and (each.name, "") in has):
                    placed = each._replace(path=change.path if is_read else each.path)
                    dropped[placed[:3]] = placed, new
    for gone, come in _pairs([each for each, _ in dropped.values()], added):
        events.append([MOVED, gone[:3], come])
        dropped.pop(gone[:3], None)
    events += [[ADDED, each] for each in added]
    for each, new in dropped.values():
        if each.usage and not is_parameter(each.usage):
            is_withdrawn = takes_back(commit)
        else:
            is_withdrawn = new.declares(each.name, each.usage)
        events.append([WITHDRAWN if is_withdrawn else REMOVED, each])
    return events or None


def takes_back(commit: Commit) -> bool:
    return _TAKES_BACK.search(commit.subject) is not None


def _touches_a_marker(change: FileChange) -> bool:
    language = language_of(change.path or change.old_path)
    text = "\n".join(line for hunk in change.hunks for lines in (hunk.removed, hunk.added) for line in lines).lower()
    return language is not None and any(word.decode() in text for word in language.marker_words)


def _pairs(dropped: list[Placed], added: list[Placed]) -> Iterator[tuple[Placed, Placed]]:
    """The markers that only moved or were reworded. Each is taken out of `added`."""
    tests: list[Callable[[Placed], object]] = [
        lambda each: each.likeness,
        lambda each: (each.path, each.name) if each.usage and not is_parameter(each.usage) else None,
        lambda each: (each.path, each.name.rpartition(".")[2], each.usage),
        lambda each: (each.message, each.usage) if each.name.rpartition(".")[2] in each.message else None,
    ]
    for test in tests:
        waiting: dict[object, list[Placed]] = {}
        for each in dropped:
            waiting.setdefault(test(each), []).append(each)
        paired = [(waiting[key].pop(0), each) for each in added if (key := test(each)) and waiting.get(key)]
        yield from paired
        taken = {id(each) for _, each in paired}
        added[:] = [each for each in added if id(each) not in taken]
        dropped = [each for group in waiting.values() for each in group]
