"""The project's files as the linker reads them. Every read is recorded as a lookup."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Protocol
from zlib import crc32

from tenure.graph.link import lookups
from tenure.graph.link.memo import Recorder
from tenure.languages import BY_NAME
from tenure.languages.language import Language, Rules
from tenure.model.summary import (
    ARITY,
    CALLS_OF,
    DECLARES,
    EXTENDS,
    HERE,
    IS_CLASS,
    METHODS,
    TEXT,
    Entry,
    Shape,
    Slot,
    folder_namespace,
)


class Summaries(Protocol):
    """Where the summaries are kept."""

    def listing(self) -> Mapping[str, tuple[str, bool]]:
        """Each path, with the name of its language and whether it is a test."""

    def entries(self, path: str) -> Mapping[str, Entry]: ...

    def prelude(self, language: str) -> Mapping[str, Entry] | None:
        """Its entries, if they have been kept."""

    def posted(self, key: str, in_tests: bool, limit: int) -> list[str]:
        """Up to `limit` of the files that have this entry."""

    def posted_keys(self, prefix: str) -> set[str]:
        """The posted keys that start so."""


class Unit:
    """One file, or a language's prelude, or a folder or a namespace that can be imported."""

    __slots__ = (
        "_definitions", "_entries", "_lookup_seed", "_project", "is_file", "is_test", "language", "lookups", "path"
    )  # fmt: skip

    def __init__(self, project: "Units", path: str, language: Language, is_test: bool = False) -> None:
        self.path = path
        self.language = language
        self.is_test = is_test
        self.is_file = bool(path) and not path.endswith("/")
        self._project = project
        self._lookup_seed = lookups.of_entry(path, "")
        self.lookups = project.recorder.lookups
        self._definitions: dict[str, Definition] = {}
        self._entries: Mapping[str, Entry] | None = None

    @property
    def rules(self) -> Rules:
        return self._project.rules(self.language.name)

    def _read(self) -> Mapping[str, Entry]:
        if self._entries is None and self.is_file:
            self._entries = self._project.summaries.entries(self.path)
        elif self._entries is None and self.path:
            self._entries = {}
        elif self._entries is None:
            self._entries = self._project.summaries.prelude(self.language.name) or self.rules.prelude().entries
        return self._entries

    def entry(self, key: str) -> Entry | None:
        if self.is_file:
            self.lookups.append(crc32(key.encode(), self._lookup_seed))
        return (self._entries or self._read()).get(key)

    def definition(self, key: str) -> "Definition | None":
        entry, known = self.entry(key), self._definitions.get(key)
        if known is None and entry is not None and entry[2] is not None:
            known = self._definitions[key] = Definition(self, key, entry[1], Shape._make(entry[2]))
        return known

    def release(self) -> None:
        """Free the entries. They are read again if anyone asks."""
        self._entries = None

    def classes(self) -> "list[Definition]":
        keys = [key for key, (_, _, shape) in self._read().items() if shape and shape[0] & IS_CLASS]
        return [definition for definition in map(self.definition, keys) if definition]


class Definition:
    """A function, class or alias. Whoever holds one has already looked its entry up, parameters aside."""

    __slots__ = ("_parameters", "flags", "key", "shape", "symbol", "unit")

    def __init__(self, unit: Unit, key: str, symbol: str, shape: Shape) -> None:
        self.unit = unit
        self.key = key
        self.symbol = symbol
        self.shape = shape
        self.flags = shape.flags
        self._parameters: dict[Slot, tuple[tuple[str | None, bool], list[int]]] = {}

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2].partition("~")[0].partition(ARITY)[0]

    @property
    def signature(self) -> Shape:
        """The shape, for reading `parameters`, `typed` or `required`, which are a lookup of their own."""
        self.unit.entry(self.key + lookups.PARAMETERS)
        return self.shape

    def parameter(self, slot: Slot) -> tuple[str | None, bool]:
        """The parameter that an argument goes to, and whether it has a declared type."""
        known = self._parameters.get(slot)
        if known is None:
            found = self.shape.parameter(slot)
            asked = (slot, lookups.ANY_KEYWORD) if isinstance(slot, str) and found[0] != slot else (slot,)
            known = self._parameters[slot] = found, []
            for each in asked if self.unit.is_file else ():
                known[1].append(lookups.of_entry(self.unit.path, lookups.of_slot(self.key, each)))
        self.unit.lookups.extend(known[1])
        return known[0]

    def has_typed_parameter(self) -> bool:
        self.unit.entry(lookups.of_slot(self.key, lookups.ANY_TYPED))
        return bool(self.shape.typed)

    def methods(self) -> tuple[str, ...]:
        entry = self.unit.entry(self.key + METHODS)
        return entry[0][1] if entry else ()

    def order(self) -> tuple[str, str]:
        return self.unit.path, self.key


class Units:
    """All the files. This is also the `Tree` that languages resolve imports against."""

    def __init__(self, summaries: Summaries) -> None:
        self.summaries = summaries
        self.recorder = Recorder()
        self.rules = cache(lambda name: BY_NAME[name].rules())
        self._posted = cache(summaries.posted)
        self._posted_keys = cache(summaries.posted_keys)
        self._homes: dict[Unit, tuple[str, list[int]]] = {}
        self._listing = summaries.listing()
        self._endings: dict[str, list[str]] = {}
        self._units: dict[tuple[str, str], Unit] = {}

    def unit(self, path: str, language: Language | None = None) -> Unit:
        """The file at `path`. A folder has the `language` of its importer, and the empty path is that one's prelude."""
        name, is_test = self._listing.get(path) or (language.name if language else "", False)
        unit = self._units.get((path, name))
        if unit is None:
            unit = self._units[path, name] = Unit(self, path, BY_NAME[name], is_test)
        return unit

    def forget(self) -> None:
        """Free all that has been read, except the tables of paths, whose making grows with the project."""
        for unit in self._units.values():
            unit.release()
        self._units.clear()
        self._homes.clear()
        self._posted.cache_clear()
        self.recorder = Recorder()

    def posting(self, kind: str, name: str, asker: Unit) -> list[Unit]:
        """The files with the entry `kind + name`, unless they are many. Tests teach nothing about what they test."""
        key, sides = kind + name, (False, True) if asker.is_test else (False,)
        for in_tests in sides:
            self.recorder.lookups.append(lookups.of_posting(key, in_tests))
        # Every class and every method asks for the rarer kinds, and nearly always in vain.
        if kind != CALLS_OF and key not in self._posted_keys(kind):
            return []
        paths = {asker.path} if asker.is_file else set()
        for in_tests in sides:
            found = self._posted(key, in_tests, (most := lookups.most_posted(key)) + 1)
            if len(found) <= most:
                paths.update(found)
        if kind in (CALLS_OF, EXTENDS) and len(paths) > 1:
            home = self._home(asker)
            paths = {path for path in paths if path.startswith(home)}
        return [self.unit(path) for path in sorted(paths)]

    def declaring(self, kind: str, namespace: str, name: str) -> list[tuple[Unit, str]]:
        """The files that declare a name or a part, tests last, each with the key that it has there."""
        key, found = f"{kind}{namespace}{name}", []
        self.recorder.lookups.extend(lookups.of_postings(key))
        # A name is looked for in each namespace that a file sees, so mostly in vain.
        if key not in self._posted_keys(kind + namespace if kind == DECLARES else kind):
            return []
        for in_tests in (False, True):
            paths = self._posted(key, in_tests, lookups.MAX_DECLARERS + 1)
            found += sorted(paths) if len(paths) <= lookups.MAX_DECLARERS else []
        return [(self.unit(path), key.replace(folder_namespace(path), HERE, 1)) for path in found]

    def homes_of(self, name: str) -> frozenset[str] | None:
        """The namespaces that declare a name. None if it may also be that of a namespace."""
        start = lookups.by_word(name)
        self.recorder.lookups.extend(lookups.of_postings(start))
        keys = [key[len(start) + len(DECLARES) :] for key in self._posted_keys(start)]
        if any(key.endswith("/") for key in keys):
            return None
        return frozenset([key.removesuffix(name) for key in keys])

    def declarers(self, namespace: str, name: str) -> list[str]:
        return [unit.path for unit, _ in self.declaring(DECLARES, namespace, name)]

    def has_namespace(self, namespace: str) -> bool:
        for in_tests in (False, True):
            self.recorder.lookups.append(lookups.of_posting(DECLARES + namespace, in_tests))
            if self._posted(DECLARES + namespace, in_tests, 1):
                return True
        return False

    def _home(self, unit: Unit) -> str:
        """The folder of a file's own package. The others of a monorepo have namesakes, but seldom teach it anything."""
        folder, recorded = unit.path, self.recorder.lookups
        if unit not in self._homes:
            start = len(recorded)
            while folder := folder.rpartition("/")[0]:
                if any(self.has_file(f"{folder}/{name}") for name in unit.language.package_files):
                    break
            self._homes[unit] = (folder and f"{folder}/", recorded[start:])
        home, asked = self._homes[unit]
        recorded += asked
        return home

    def has_file(self, path: str) -> bool:
        self.recorder.lookups.append(lookups.of_path("file", path))
        return path in self._listing

    def has_folder(self, path: str) -> bool:
        self.recorder.lookups.append(lookups.of_path("folder", path))
        return path in self._folders

    def ending(self, tail: str) -> Sequence[str]:
        self.recorder.lookups.append(lookups.of_path("ending", tail))
        if tail not in self._endings:
            named = self._by_name.get(tail.rpartition("/")[2], ())
            self._endings[tail] = sorted([path for path in named if tail in lookups.endings(path)])
        return self._endings[tail]

    def setting(self, path: str, key: str) -> Any:
        entry = self.unit(path).entry(key) if self.has_file(path) else None
        return entry[0][1] if entry and entry[0][0] == TEXT else None

    @cached_property
    def _folders(self) -> set[str]:
        return lookups.folders(self._listing)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._listing:
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found
