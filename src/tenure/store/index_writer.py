"""Changes to the index."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from tenure.model.summary import Declared, Entry, Use
from tenure.store.index_file import INDEXES, DamagedIndexError, pack, row_id, rows_of, unpack
from tenure.store.sought import Sought

_SPARE_SUMMARIES = 2000
"""Summaries that no file has now are kept for the next switch of branch."""
_ROWS_AT_ONCE = (32, 6, 1)
# The edges into routes come from the marks, and last as long as those stay the same.
_NOT_WIRED = f"NOT (target <= {rows_of(0)[1]} AND (SELECT kind FROM symbols WHERE id = target) IS 'route')"

EdgeRow = tuple[int, int, str, int]
LooseRow = tuple[int, str, str, str, int]


class StoredFile(NamedTuple):
    id: int
    stamp: str
    summary: str
    is_test: bool
    is_linked: bool


class PackedSummary(NamedTuple):
    head: bytes
    """Symbols, posted keys and problem."""
    entries: bytes
    uses: bytes


class LinkedRows(NamedTuple):
    file: int
    edges: list[EdgeRow]
    loose: list[LooseRow]
    use_lookups: bytes
    class_lookups: bytes
    marks: bytes | None


class SummaryStore:
    """The part that linking reads."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def listing(self) -> dict[str, tuple[str, bool]]:
        rows = self._run("SELECT path, language, is_test FROM files")
        return {path: (language, bool(is_test)) for path, language, is_test in rows}

    def file_ids(self) -> dict[str, int]:
        return dict(self._run("SELECT path, id FROM files"))

    def entries(self, path: str) -> Mapping[str, Entry]:
        entries: Mapping[str, Entry] = self._part("entries", path)
        return entries

    def uses(self, path: str) -> list[Use]:
        uses: list[Use] = self._part("uses", path)
        return uses

    def uses_in(self, key: str) -> list[Use] | None:
        """Of a summary that may have been pruned."""
        row = self._run("SELECT uses FROM summaries WHERE key = ?", [key]).fetchone()
        return unpack(row[0]) if row else None

    def links(self, file: int) -> LinkedRows:
        """What the file's last linking gave."""
        edges = self._run(
            f"SELECT * FROM edges WHERE source BETWEEN ? AND ? AND {_NOT_WIRED}", rows_of(file)
        ).fetchall()
        loose = self._run("SELECT * FROM loose WHERE source BETWEEN ? AND ?", rows_of(file)).fetchall()
        [rest] = self._run(
            "SELECT of_uses, of_classes, marks FROM lookups LEFT JOIN marks USING (file) WHERE file = ?", [file]
        )
        return LinkedRows(file, edges, loose, *rest)

    def prelude(self, language: str) -> Mapping[str, Entry] | None:
        row = self._run("SELECT value FROM meta WHERE key = ?", [f"prelude {language}"]).fetchone()
        return unpack(row[0]) if row else None

    def posted(self, key: str, in_tests: bool, limit: int) -> list[str]:
        query = "SELECT path FROM postings JOIN files ON id = file WHERE key = ? AND in_tests = ? LIMIT ?"
        return [path for (path,) in self._run(query, [key, in_tests, limit])]

    def posted_keys(self, prefix: str) -> set[str]:
        query = "SELECT DISTINCT key FROM postings WHERE key >= ?1 AND key < ?1 || char(1114111)"
        return {key for (key,) in self._run(query, [prefix])}

    def _part(self, column: str, path: str) -> Any:
        row = self._run(f"SELECT {column} FROM files JOIN summaries ON key = summary WHERE path = ?", [path]).fetchone()
        if row is None:
            raise DamagedIndexError(f"The index has lost the summary of {path}.")
        return unpack(row[0])


class IndexWriter(SummaryStore):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection)
        self._connection = connection
        self._run_all = connection.executemany

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def files(self) -> dict[str, StoredFile]:
        rows = self._run("SELECT path, id, stamp, summary, is_test, linked FROM files")
        return {row[0]: StoredFile._make(row[1:]) for row in rows}

    def stamps(self) -> dict[str, str]:
        """Of the files that were read, and of those that were skipped."""
        return dict(self._run("SELECT path, stamp FROM files UNION ALL SELECT path, stamp FROM skipped"))

    def last_listing(self) -> Any:
        row = self._run("SELECT value FROM meta WHERE key = 'listing'").fetchone()
        return unpack(row[0]) if row else None

    def overall_stamp(self) -> int | None:
        """Stands for the kept listing's files, if the index was last found to be up to date with them all."""
        row = self._run("SELECT value FROM meta WHERE key = 'overall'").fetchone()
        return row[0] if row else None

    def keep_overall_stamp(self, stamp: int | None) -> None:
        self._run("DELETE FROM meta WHERE key = 'overall'")
        self._run("INSERT INTO meta SELECT 'overall', ?1 WHERE ?1 NOT NULL", [stamp])

    def keep_listing(self, listing: Any) -> None:
        self.keep_overall_stamp(None)
        self._run("INSERT OR REPLACE INTO meta VALUES ('listing', ?)", [pack(listing)])

    def has_prelude(self, language: str) -> bool:
        return self._run("SELECT 1 FROM meta WHERE key = ?", [f"prelude {language}"]).fetchone() is not None

    def keep_prelude(self, language: str, entries: bytes) -> None:
        self._run("INSERT OR REPLACE INTO meta VALUES (?, ?)", [f"prelude {language}", entries])

    def skip(self, path: str, stamp: str, reason: str) -> None:
        self._run("INSERT OR REPLACE INTO skipped VALUES (?, ?, ?)", [path, stamp, reason])

    def unskip(self, paths: Iterable[str]) -> None:
        self._run_all("DELETE FROM skipped WHERE path = ?", [(path,) for path in paths])

    def head(self, key: str) -> tuple[list[Declared], list[str], str]:
        symbols, posted, problem = unpack(self._run("SELECT head FROM summaries WHERE key = ?", [key]).fetchone()[0])
        return symbols, posted, problem

    def has_summary(self, key: str) -> bool:
        return self._run("SELECT 1 FROM summaries WHERE key = ?", [key]).fetchone() is not None

    def add_summary(self, key: str, summary: PackedSummary) -> None:
        self._run("INSERT OR IGNORE INTO summaries VALUES (NULL, ?, ?, ?, ?)", [key, *summary])

    def prune_summaries(self) -> None:
        surplus = self._run("SELECT (SELECT count(*) FROM summaries) - (SELECT count(*) FROM files)").fetchone()[0]
        if surplus <= _SPARE_SUMMARIES:  # finding the spare ones takes longer than the rest of a small update
            return
        spare = "SELECT id FROM summaries WHERE key NOT IN (SELECT summary FROM files) ORDER BY id DESC"
        self._run(f"DELETE FROM summaries WHERE id IN ({spare} LIMIT -1 OFFSET ?)", [_SPARE_SUMMARIES])

    def restamp(self, file: int, stamp: str) -> None:
        self._run("UPDATE files SET stamp = ? WHERE id = ?", [stamp, file])

    def put_file(
        self, path: str, stamp: str, digest: str, summary: str, language: str, is_test: bool, problem: str
    ) -> int:
        """Add or replace a file, not yet linked. A path keeps its id, which edges from other files hold."""
        file = self._run(
            "INSERT OR REPLACE INTO files VALUES ((SELECT id FROM files WHERE path = ?), ?, ?, ?, ?, ?, ?, ?, 0)",
            [path, path, stamp, digest, summary, language, is_test, problem],
        ).lastrowid
        assert file
        return file

    def put_symbols(self, file: int, symbols: Iterable[Declared]) -> None:
        """An edit leaves most names and fingerprints alone, whose entries lie all over the SQL indexes."""
        rows = [(row_id(file, symbol[0]), file, symbol[0].rpartition(".")[2], *symbol) for symbol in symbols]
        if old := self._run("SELECT id, fingerprint FROM symbols WHERE id BETWEEN ? AND ?", rows_of(file)).fetchall():
            new = {row[0]: row for row in reversed(rows)}
            gone = [(id,) for id, fingerprint in old if id not in new or new[id][-1] != fingerprint]
            self._run_all("DELETE FROM symbols WHERE id = ?", gone)
            columns = "kind, line, first_line, last_line, signature, doc"
            update = f"UPDATE symbols SET ({columns}) = (?, ?, ?, ?, ?, ?) WHERE id = ?"
            self._run_all(update, [(*row[4:-1], id) for id, row in new.items()])
        self._insert("symbols", rows)

    def remove_file(self, file: int) -> None:
        self._run("DELETE FROM files WHERE id = ?", [file])
        self._unwire()  # a route may hold this id, which the file will not get back
        self.put_symbols(file, [])
        self.put_links(LinkedRows(file, [], [], b"", b"", None))

    def post(self, file: int, in_tests: bool, added: Iterable[str], removed: Iterable[str]) -> None:
        self._insert("postings", [(key, in_tests, file) for key in added])
        query = "DELETE FROM postings WHERE key = ? AND in_tests = ? AND file = ?"
        self._run_all(query, [(key, in_tests, file) for key in removed])

    def unlink_askers(self, changed: set[int]) -> set[int]:
        """Mark the files whose linking made any of these lookups. Gives those in which a use made one."""
        rows = self._run("SELECT file, of_uses, of_classes FROM lookups") if changed else ()
        sought, by_uses, by_classes = Sought(changed), set(), set()
        for file, of_uses, of_classes in rows:
            if sought.is_among(of_uses):
                by_uses.add(file)
            elif sought.is_among(of_classes):
                by_classes.add(file)
        self._run_all("UPDATE files SET linked = 0 WHERE id = ?", [(file,) for file in by_uses | by_classes])
        return by_uses

    def unlinked(self) -> list[str]:
        return [path for (path,) in self._run("SELECT path FROM files WHERE NOT linked ORDER BY path")]

    def put_links(self, rows: LinkedRows) -> None:
        self._replace("edges", ("source", "target", "kind", "line"), rows.file, rows.edges, _NOT_WIRED)
        self._replace("loose", ("source", "kind", "name", "detail", "line"), rows.file, rows.loose)
        self._run("INSERT OR REPLACE INTO lookups VALUES (?, ?, ?)", [rows.file, rows.use_lookups, rows.class_lookups])
        self._run("UPDATE files SET linked = 1 WHERE id = ?", [rows.file])
        old = self._run("SELECT marks FROM marks WHERE file = ?", [rows.file]).fetchone()
        if (unpack(old[0]) if old else None) != (unpack(rows.marks) if rows.marks else None):
            self._run("DELETE FROM marks WHERE file = ?", [rows.file])
            self._run("INSERT INTO marks SELECT ?1, ?2 WHERE ?2 IS NOT NULL", [rows.file, rows.marks])
            self._unwire()

    def is_unwired(self) -> bool:
        """Whether marks have changed since the routes and tables were put together."""
        return self._run("SELECT 1 FROM meta WHERE key = 'unwired'").fetchone() is not None

    def marks(self) -> dict[str, list[Any]]:
        rows = self._run("SELECT path, marks FROM marks JOIN files ON id = file ORDER BY path")
        return {path: unpack(marks) for path, marks in rows}

    def put_wiring(
        self,
        symbols: Iterable[tuple[str, Declared]],
        edges: Iterable[tuple[str, tuple[str, str], tuple[str, str], int]],
    ) -> None:
        """Replace the routes and tables, each with its path, and the edges of the routes, between paths and names."""
        ids = self.file_ids() | {"": 0}
        routes = "SELECT id FROM symbols WHERE id BETWEEN ? AND ? AND kind = 'route'"
        self._run(f"DELETE FROM edges WHERE target IN ({routes})", rows_of(0))
        self.put_symbols(0, [])
        self._insert("symbols", [(row_id(0, symbol[0]), ids[path], symbol[0], *symbol) for path, symbol in symbols])
        self._run("DELETE FROM edges WHERE source BETWEEN ? AND ?", rows_of(0))
        rows = [(*(row_id(ids[path], name) for path, name in ends), kind, line) for kind, *ends, line in edges]
        self._insert("edges", rows)
        self._run("DELETE FROM meta WHERE key = 'unwired'")

    def make_indexes(self) -> None:
        for statement in INDEXES:
            self._run(statement)

    def renew_stamp(self) -> None:
        self._run("INSERT OR REPLACE INTO meta VALUES ('stamp', hex(randomblob(8)))")

    def _replace(self, table: str, columns: Sequence[str], file: int, rows: Sequence[Any], only: str = "1") -> None:
        """Make these the file's rows. A file that is linked again keeps most of them, and those are not rewritten."""
        if old := set(self._run(f"SELECT * FROM {table} WHERE source BETWEEN ? AND ? AND {only}", rows_of(file))):
            names, values = ", ".join(columns), ", ".join("?" * len(columns))
            self._run_all(f"DELETE FROM {table} WHERE ({names}) = ({values})", sorted(old.difference(rows)))
            rows = [row for row in rows if row not in old]
        self._insert(table, rows)

    def _unwire(self) -> None:
        self._run("INSERT OR REPLACE INTO meta VALUES ('unwired', '')")

    def _insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Many rows to a statement take half the time. The sizes are few, so that each is prepared only once."""
        values, done = list(chain.from_iterable(rows)), 0
        for size in _ROWS_AT_ONCE:
            if len(rows) - done >= size:
                width = len(rows[0])
                starts = range(done, len(rows) - size + 1, size)
                parts = [values[at * width : (at + size) * width] for at in starts]
                self._run_all(_insertion(table, width, size), parts)
                done += len(starts) * size


@cache
def _insertion(table: str, width: int, rows: int) -> str:
    row = f"({', '.join('?' * width)})"
    return f"INSERT OR IGNORE INTO {table} VALUES {', '.join([row] * rows)}"
