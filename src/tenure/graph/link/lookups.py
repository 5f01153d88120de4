"""The questions that linking asks of the project, and which of them a change answers differently.

A question is kept as a 32-bit hash. Two that collide only cause a needless relink.
"""

from collections.abc import Iterable, Iterator, Mapping
from zlib import crc32

from tenure.model.regex import regex
from tenure.model.summary import (
    ASKS_FOR,
    CALLS_OF,
    DECLARES,
    EXTENDS,
    HERE,
    MAX_ARGUMENTS,
    PART_OF,
    SHARED_AS,
    TRAILING,
    Entry,
    Shape,
    Slot,
    folder_namespace,
)

MAX_POSTING = 24
"""A name that more files than this call, or extend, is too common to infer anything from."""
MAX_DECLARERS = 200
"""The same for the files that declare one name, or a part of one class, or that ask for one method."""

PARAMETERS = "(*)"
"""After a function's key: the lookup of all its parameters. Most callers never make it."""
ANY_KEYWORD = "**"
ANY_TYPED = ":"

_POSTED = (CALLS_OF, EXTENDS, ASKS_FOR, SHARED_AS, DECLARES, PART_OF)
_NAMED = "named "
_BEFORE_WORD = regex(r"[./:\\]")
_POSTING_SEEDS = crc32(b"False "), crc32(b"True ")


def of_entry(path: str, key: str) -> int:
    return crc32(f"{path}::{key}".encode())


def of_slot(key: str, slot: Slot) -> str:
    """What stands for a key in the lookup of one parameter. A new parameter spares the callers that do not pass it."""
    return f"{key}(*{slot})"


def of_path(question: str, path: str) -> int:
    """`question` is file, folder or ending."""
    return crc32(f"{question} {path}".encode())


def of_posting(key: str, in_tests: bool) -> int:
    return crc32(key.encode(), _POSTING_SEEDS[in_tests])


def of_postings(key: str) -> tuple[int, int]:
    """Outside tests, and in them."""
    return of_posting(key, False), of_posting(key, True)


def endings(path: str) -> set[str]:
    parts = path.rsplit("/", 2)
    return {parts[-1], "/".join(parts[-2:])}


def folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def postings(entries: Iterable[str]) -> list[str]:
    """The keys by which other files can find this one without importing it."""
    return [key for key in entries if " " in key and key.startswith(_POSTED) and key != CALLS_OF]


def placed(keys: Iterable[str], path: str) -> set[str]:
    """The keys as they are posted for a file. What a namespace declares is posted a second time, by its last word."""
    here = folder_namespace(path)
    found = {key.replace(HERE, here, 1) if key.startswith((DECLARES + HERE, PART_OF + HERE)) else key for key in keys}
    return found.union([by_word(key) + key for key in found if key.startswith(DECLARES)])


def by_word(name: str) -> str:
    """What the keys start with that post a name, or a namespace that ends in it, wherever it is."""
    return f"{_NAMED}{_BEFORE_WORD.split(name.removesuffix('/'))[-1]}/"


def as_asked(key: str) -> str:
    """All that is posted by one word is asked for at once."""
    return key[: key.index("/") + 1] if key.startswith(_NAMED) else key


def most_posted(key: str) -> int:
    """With more files than this under a key, it makes no difference which they are."""
    if key.startswith(_NAMED):
        return 0
    if key.startswith((DECLARES, PART_OF)):
        return 0 if key.endswith("/") else MAX_DECLARERS
    return MAX_DECLARERS if key.startswith(ASKS_FOR) else MAX_POSTING


def changed_by_edit(path: str, old: Mapping[str, Entry], new: Mapping[str, Entry]) -> Iterator[int]:
    for key in old.keys() | new.keys():
        before, after = old.get(key), new.get(key)
        if before != after:
            if before and before[2]:
                yield of_entry(path, key + PARAMETERS)
            yield from (of_entry(path, of_slot(key, slot)) for slot in _changed_slots(before, after))
            if _without_parameters(before) != _without_parameters(after):
                yield of_entry(path, key)


def _changed_slots(before: Entry | None, after: Entry | None) -> Iterator[Slot]:
    if before and before[2] and after and after[2]:  # or else the key's own lookup has changed
        old, new = Shape._make(before[2]), Shape._make(after[2])
        for slot in (*range(MAX_ARGUMENTS), ANY_KEYWORD, TRAILING, *old.parameters, *new.parameters):
            if old.parameter(slot) != new.parameter(slot):
                yield slot
        if bool(old.typed) != bool(new.typed):
            yield ANY_TYPED


def _without_parameters(entry: Entry | None) -> Entry | None:
    if entry is None or entry[2] is None:
        return entry
    return entry[0], entry[1], Shape._make(entry[2])._replace(parameters=(), typed=(), required=0)


def changed_by_listing(old: set[str], new: set[str]) -> Iterator[int]:
    """A file that came or went changes no entry that anyone saw, without changing one of these too."""
    if old != new:
        for path in old ^ new:
            yield of_path("file", path)
            yield from (of_path("ending", tail) for tail in endings(path))
        yield from (of_path("folder", folder) for folder in folders(old) ^ folders(new))
