"""Questions to the index. All the answers of one reader come from one moment."""

import json
import sqlite3
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tenure.model.graph import Edge, Skipped, SourceFile, Symbol
from tenure.model.summary import PROGRAM, Entry, Use
from tenure.store.index_file import NAME_BITS, DamagedIndexError, row_id, rows_of, translated, unpack
from tenure.store.index_writer import SummaryStore

Walked = TypeVar("Walked")


def _id(symbol: str, file: str) -> str:
    """SQL for a symbol's public id."""
    return (
        f"CASE WHEN {symbol}.id >> {NAME_BITS} = 0 THEN {symbol}.name WHEN {symbol}.name = '' THEN {file}.path "
        f"ELSE {file}.path || '::' || {symbol}.name END"
    )


_SYMBOLS = (
    f"SELECT {_id('s', 'f')}, s.kind, f.path, s.line, s.first_line, s.last_line, s.signature, s.doc, s.fingerprint, "
    "f.is_test FROM symbols s JOIN files f ON f.id = s.file"
)
_NODES = (
    f"SELECT {_id('s', 'f')}, f.path, s.name, s.kind, s.line, s.first_line < s.line, f.is_test, s.id "
    "FROM symbols s CROSS JOIN files f ON f.id = s.file"
)
_BATCH = 5000
_FILE_BITS = -1 << NAME_BITS
_ENDS = (
    "CROSS JOIN symbols s ON s.id = e.source CROSS JOIN files f ON f.id = s.file "
    "CROSS JOIN symbols t ON t.id = e.target CROSS JOIN files g ON g.id = t.file"
)
_EDGE = f"{_id('s', 'f')}, {_id('t', 'g')}, f.path, CASE e.line WHEN 0 THEN s.line ELSE e.line END"
_EDGES = f"SELECT e.kind, {_EDGE} FROM edges e {_ENDS}"
_LOOSE_END = "CROSS JOIN symbols s ON s.id = e.source CROSS JOIN files f ON f.id = s.file"
_LOOSE = f"SELECT {_id('s', 'f')}, f.path, e.line, e.name, e.detail FROM loose e {_LOOSE_END}"

# Row ids are worked out in SQL, so that a query stays right if the index has to be rebuilt under it.
_FILE = f"(SELECT id << {NAME_BITS} FROM (SELECT id FROM files WHERE path = ?1 UNION ALL SELECT 0 WHERE ?1 = ''))"
_ROW = f"({_FILE} | ?2)"
_IN_FILE = f"BETWEEN {_FILE} AND {_FILE} + {rows_of(0)[1]}"
_FROM_FILE = f"source BETWEEN f.id << {NAME_BITS} AND ((f.id + 1) << {NAME_BITS}) - 1"


def _below(file: str) -> str:
    """SQL for whether a file's path starts with the first value."""
    return f"substr({file}.path, 1, length(?1)) = ?1"


class LooseEnd(NamedTuple):
    """A use that has no edge."""

    source: str
    path: str
    line: int
    name: str
    detail: str


class Node(NamedTuple):
    """As much of a symbol as a walk needs. `key` stands for it in `Link`s, until the index is rebuilt."""

    id: str
    path: str
    name: str
    """Qualified, without the path. Empty for a file."""
    kind: str
    line: int
    is_decorated: bool
    is_test: bool
    key: int


Link = tuple[int, int, str, int]
"""An edge between keys: source, target, kind and line. Line 0 stands for the source's own."""


class IndexReader:
    def __init__(self, connection: sqlite3.Connection, path: Path, rebuild: Callable[[], sqlite3.Connection]) -> None:
        self._connection = connection
        self._path = path
        self._rebuild = rebuild
        self._rebuilds = 0
        self._files: list[SourceFile] | None = None

    def close(self) -> None:
        self._connection.close()

    @property
    def stamp(self) -> str:
        """Changes whenever a source file is added, edited or removed."""
        return "".join(value for (value,) in self._rows("SELECT value FROM meta WHERE key = 'stamp'"))

    @property
    def version(self) -> str:
        """Changes with the code that reads source files."""
        return "".join(value for (value,) in self._rows("SELECT value FROM meta WHERE key = 'version'"))

    def digests(self, paths: Iterable[str] | None = None) -> dict[str, str]:
        """The blob id of each of these files that the index has read; with no paths, of all that are no tests."""
        if paths is None:
            return dict(self._rows("SELECT path, digest FROM files WHERE NOT is_test"))
        query = "SELECT path, digest FROM files WHERE path IN (SELECT value FROM json_each(?))"
        return dict(self._rows(query, [json.dumps(list(paths))]))

    def with_missing(self, word: str) -> list[str]:
        """The files that look in vain for a name or a module in which this word stands."""
        condition = "e.kind = 'missing' AND (e.name = ?1 OR instr(e.detail, ?1))"
        return sorted({end.path for end in self._loose(condition, [word])})

    def copy_to(self, path: Path, version: str) -> None:
        """Write the index as this reader sees it, without the list of files, which is one working tree's."""
        with translated(path), closing(sqlite3.connect(path, isolation_level=None)) as copy:
            self._connection.backup(copy)
            copy.execute("DELETE FROM meta WHERE key = 'listing'")
            copy.execute("UPDATE meta SET value = ? WHERE key = 'version'", [version])

    def counts(self) -> tuple[int, int, int]:
        """The numbers of source files, of symbols and of edges."""
        [(files,)] = self._rows("SELECT count(*) FROM symbols WHERE name = ''")
        [(symbols,)] = self._rows("SELECT count(*) FROM symbols")
        [(edges,)] = self._rows("SELECT count(*) FROM edges")
        # Only an edge to a table can lack its target.
        [(dangling,)] = self._rows(
            "SELECT count(*) FROM edges WHERE target BETWEEN ? AND ? "
            "AND NOT EXISTS (SELECT 1 FROM symbols WHERE id = target)",
            rows_of(0),
        )
        return files, symbols - files, edges - dangling

    def files(self) -> list[SourceFile]:
        """The source files, by path."""
        if self._files is None:
            rows = self._rows(
                "SELECT path, language, last_line, is_test, digest, problem "
                "FROM symbols s CROSS JOIN files f ON f.id = s.file WHERE s.name = '' ORDER BY path"
            )
            self._files = [
                SourceFile(path, name, lines, test == 1, digest, problem)
                for path, name, lines, test, digest, problem in rows
            ]
        return list(self._files)

    def unread(self) -> list[Skipped]:
        """The files of a known language that could not be read."""
        return [Skipped(*row) for row in self._rows("SELECT path, reason FROM skipped ORDER BY path")]

    def symbol(self, id: str) -> Symbol | None:
        found = self._symbols(f"s.id = {_ROW}", _split(id))
        return found[0] if found and found[0].id == id else None

    def symbols_by_id(self, ids: Iterable[str]) -> dict[str, Symbol]:
        """Those of these ids that exist."""
        return {symbol.id: symbol for symbol in map(self.symbol, ids) if symbol}

    def symbols_in(self, path: str) -> list[Symbol]:
        """A file's definitions, in order."""
        found = self._symbols(f"s.id {_IN_FILE} AND s.name != ''", [path]) if path else []
        return sorted(found, key=lambda symbol: (symbol.first_line, -symbol.last_line))

    def symbols(self, *, tests: bool = True) -> list[Symbol]:
        """Every definition, route and table."""
        return self._symbols("s.name != '' AND f.is_test <= ?", [tests])

    def wired(self, kind: str) -> list[Symbol]:
        """The routes, or the tables."""
        return self._symbols("s.id BETWEEN ? AND ? AND s.kind = ?", [*rows_of(0), kind])

    def has_wired(self, kind: str) -> bool:
        return bool(
            self._rows("SELECT 1 FROM symbols WHERE id BETWEEN ? AND ? AND kind = ? LIMIT 1", [*rows_of(0), kind])
        )

    def named(self, leaf: str) -> list[Symbol]:
        """The symbols whose name ends in this part."""
        return self._symbols("s.leaf = ? AND s.name != ''", [leaf])

    def leaves(self) -> list[str]:
        """The last part of every name, once."""
        return [leaf for (leaf,) in self._rows("SELECT DISTINCT leaf FROM symbols WHERE leaf != ''")]

    def with_fingerprint(self, fingerprint: str) -> list[Symbol]:
        return self._symbols("s.fingerprint = ?", [fingerprint])

    def edges_into(self, id: str) -> list[Edge]:
        return self._edges(f"e.target = {_ROW}", _split(id))

    def edges_from(self, id: str) -> list[Edge]:
        return self._edges(f"e.source = {_ROW}", _split(id))

    def handlers_declared_elsewhere(self, route: str) -> list[str]:
        """Those that another file than the route's own gives it, as when two applications serve one address."""
        return [edge.target for edge in self._edges(f"e.source = {_ROW} AND e.line = 0", _split(route))]

    def edges_into_file(self, path: str) -> list[Edge]:
        """The edges to a file and to all its symbols."""
        return self._edges(f"e.target {_IN_FILE}", [path])

    def edges_from_file(self, path: str) -> list[Edge]:
        return self._edges(f"e.source {_IN_FILE}", [path])

    def placed_edges(self, path: str) -> list[tuple[Edge, str, int]]:
        """The edges from a file, or with "" from the routes and tables, each with its target's path and line."""
        rows = self._rows(
            f"SELECT e.kind, {_EDGE}, g.path, t.line FROM edges e {_ENDS} WHERE e.source {_IN_FILE}", [path]
        )
        return [(Edge(*row[:5]), row[5], row[6]) for row in rows]

    def file_imports(self, folder: str = "", *, tests: bool = False) -> list[tuple[str, str]]:
        """Each file below a folder with each file that it imports, or takes a name from through another."""
        rows = self._rows(
            f"SELECT f.path, g.path FROM (SELECT DISTINCT f.id AS user, target >> {NAME_BITS} AS used FROM files f "
            f"CROSS JOIN edges ON {_FROM_FILE} WHERE f.is_test <= ?2 AND {_below('f')} AND kind = 'imports') "
            "JOIN files f ON f.id = user JOIN files g ON g.id = used WHERE user != used",
            [folder, tests],
        )
        return sorted(rows)

    def use_counts(self, folder: str = "") -> dict[str, int]:
        """For each symbol below a folder, how many other files use it, tests aside."""
        rows = self._rows(
            f"SELECT {_id('s', 'f')}, n FROM (SELECT target, count(DISTINCT f.id) AS n "
            f"FROM files f CROSS JOIN edges ON {_FROM_FILE} "
            f"WHERE NOT f.is_test AND target >> {NAME_BITS} != f.id GROUP BY target) "
            f"JOIN symbols s ON s.id = target JOIN files f ON f.id = s.file WHERE {_below('f')}",
            [folder],
        )
        return dict(sorted(rows))

    def loose_named(self, kind: str, name: str) -> list[LooseEnd]:
        return self._loose("e.kind = ? AND e.name = ?", [kind, name])

    def loose_from(self, kind: str, id: str) -> list[LooseEnd]:
        return self._loose(f"e.source = {_ROW} AND +e.kind = ?3", [*_split(id), kind])

    def loose_in(self, kind: str, path: str) -> list[LooseEnd]:
        return self._loose(f"e.source {_IN_FILE} AND +e.kind = ?2", [path, kind])

    def packages(self) -> dict[str, int]:
        """The outside packages that the project imports, each with the number of files that do."""
        query = f"SELECT name, count(DISTINCT source >> {NAME_BITS}) FROM loose WHERE kind = 'package' GROUP BY name"
        return dict(self._rows(query))

    def blind_spots(self) -> list[Skipped]:
        """The files of a known language that were not read, or only partly understood."""
        partial = self._rows("SELECT path, problem FROM files WHERE problem != ''")
        return sorted([*self.unread(), *(Skipped(*row) for row in partial)])

    def summary_parts(self, path: str) -> tuple[Mapping[str, Entry], list[Use]]:
        """The entries and the uses of a file's summary."""
        [(entries, uses)] = self._rows(
            "SELECT entries, uses FROM files JOIN summaries ON key = summary WHERE path = ?", [path]
        )
        return unpack(entries), unpack(uses)

    def summaries(self) -> SummaryStore:
        return SummaryStore(self._connection)

    def marks(self) -> dict[str, list[Any]]:
        """What each file says about routes and tables, once linked."""
        return {
            path: unpack(marks) for path, marks in self._rows("SELECT path, marks FROM marks JOIN files ON id = file")
        }

    def source_rows(self) -> list[tuple[str, str, int, str, str]]:
        """Each file that was read, even one with no symbol: its path, language, is_test, digest and problem."""
        return self._rows("SELECT path, language, is_test, digest, problem FROM files ORDER BY path")

    def steadily(self, walk: Callable[[], Walked]) -> Walked:
        """Run what holds on to keys. It is run again if the index proved damaged, and was rebuilt, under it."""
        before = self._rebuilds
        with suppress(LookupError):
            walked = walk()
            if self._rebuilds == before:
                return walked
        return walk()

    def nodes_by_id(self, ids: Iterable[str]) -> list[Node]:
        rows = [row for id in ids for row in self._rows(f"{_NODES} WHERE s.id = {_ROW}", _split(id))]
        return list(map(Node._make, rows))

    def nodes_in(self, path: str) -> list[Node]:
        """A file and its definitions."""
        return list(map(Node._make, self._rows(f"{_NODES} WHERE s.id {_IN_FILE}", [path])))

    def nodes(self, keys: Iterable[int]) -> list[Node]:
        """In no particular order."""
        return list(map(Node._make, self._rows_for(f"{_NODES} WHERE s.id", keys)))

    def signatures(self, keys: Iterable[int]) -> list[tuple[int, str]]:
        return self._rows_for("SELECT id, signature FROM symbols WHERE id", keys)

    def test_files(self) -> dict[int, str]:
        """The path of each file that is a test or supports tests, by its key."""
        return dict(self._rows(f"SELECT id << {NAME_BITS}, path FROM files WHERE is_test"))

    def sources_with(self, kind: str) -> set[str]:
        """The files that have a symbol of this kind."""
        query = "SELECT DISTINCT f.path FROM symbols s JOIN files f ON f.id = s.file WHERE s.kind = ?"
        return {path for (path,) in self._rows(query, [kind])}

    def programs(self) -> list[str]:
        """The files, tests aside, that say that they can be started."""
        query = "SELECT path FROM postings JOIN files ON id = file WHERE key = ? AND NOT in_tests ORDER BY path"
        return [path for (path,) in self._rows(query, [PROGRAM])]

    def file_keys(self, folder: str) -> list[int]:
        return [key for (key,) in self._rows(f"SELECT id << {NAME_BITS} FROM files f WHERE {_below('f')}", [folder])]

    def links_into(self, keys: Iterable[int]) -> list[Link]:
        return self._rows_for("SELECT source, target, kind, line FROM edges WHERE target", keys)

    def links_from(self, keys: Iterable[int], kinds: Sequence[str] = ()) -> list[Link]:
        wanted = f"+kind IN ({', '.join('?' * len(kinds))}) AND" if kinds else ""
        return self._rows_for(f"SELECT source, target, kind, line FROM edges WHERE {wanted} source", keys, kinds)

    def links_to_handler_classes(self) -> list[Link]:
        return self._rows(
            "SELECT source, target, e.kind, e.line FROM edges e CROSS JOIN symbols s ON s.id = target "
            "WHERE source BETWEEN ? AND ? AND e.kind = 'handles' AND s.kind = 'class'",
            rows_of(0),
        )

    def links_from_models(self) -> list[Link]:
        """From each model to the table that it maps."""
        return self._rows(
            "SELECT source, target, e.kind, e.line FROM symbols s CROSS JOIN edges e ON target = s.id "
            "WHERE s.id BETWEEN ? AND ? AND s.kind = 'table' AND e.kind = 'references'",
            rows_of(0),
        )

    def count_links_into(self, keys: Iterable[int]) -> int:
        return sum(count for (count,) in self._rows_for("SELECT count(*) FROM edges WHERE target", keys))

    def loose_names(self, kind: str, names: Iterable[str]) -> set[str]:
        """Those of the names that have a loose end of this kind."""
        query = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM loose WHERE kind = ? AND name = value)"
        return {name for (name,) in self._rows(query, [json.dumps(list(names)), kind])}

    def loose_keys(self, kind: str, name: str) -> list[int]:
        """The keys of the sources of what `loose_named` gives."""
        return [key for (key,) in self._rows("SELECT source FROM loose WHERE kind = ? AND name = ?", [kind, name])]

    @staticmethod
    def files_of(keys: Iterable[int]) -> set[int]:
        """The keys of the files that these are in. Routes and tables are in 0."""
        return {key & _FILE_BITS for key in keys}

    @staticmethod
    def outside(keys: Iterable[int], files: Container[int]) -> list[int]:
        """The keys that are in none of these files."""
        return [key for key in keys if key & _FILE_BITS not in files]

    @staticmethod
    def key_beside(key: int, name: str = "") -> int:
        """The key that a name has in the same file as another key. The empty name is the file."""
        return row_id(key >> NAME_BITS, name) if name else key & _FILE_BITS

    def _rows_for(self, query: str, keys: Iterable[int], values: Sequence[Any] = ()) -> list[Any]:
        ordered = [f"{key:d}" for key in sorted(keys)]
        batches = (",".join(ordered[at : at + _BATCH]) for at in range(0, len(ordered), _BATCH))
        return [row for batch in batches for row in self._rows(f"{query} IN ({batch})", values)]

    def _symbols(self, condition: str, values: Sequence[Any]) -> list[Symbol]:
        return [
            Symbol._make((*row[:9], bool(row[9])))
            for row in sorted(self._rows(f"{_SYMBOLS} WHERE {condition}", values))
        ]

    def _edges(self, condition: str, values: Sequence[Any]) -> list[Edge]:
        edges = [Edge(*row) for row in self._rows(f"{_EDGES} WHERE {condition}", values)]
        return sorted(edges, key=lambda edge: (edge.path, edge.line, edge))

    def _loose(self, condition: str, values: Sequence[Any]) -> list[LooseEnd]:
        ends = [LooseEnd(*row) for row in self._rows(f"{_LOOSE} WHERE {condition}", values)]
        return sorted(ends, key=lambda end: (end.path, end.line, end))

    def _rows(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            with translated(self._path):
                return self._connection.execute(query, values).fetchall()
        except DamagedIndexError:
            self._connection.close()
            self._connection = self._rebuild()
            self._rebuilds += 1
            self._files = None
        with translated(self._path):
            return self._connection.execute(query, values).fetchall()


def _split(id: str) -> tuple[str, int]:
    """A symbol's path, and the part of its row id that its name gives."""
    path, _, name = ("", "", id) if id.startswith(("route:", "table:")) else id.partition("::")
    return path, row_id(0, name)
