"""The passages of one working tree and their keyword index, in a SQLite file of their own. It is disposable."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tenure.store import index_file
from tenure.store.durable import AMONG, scrub

SHELVES = 8
"""A passage's number is a serial times this, plus its shelf. So a query tells shelves apart without reading a row."""

_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE units (id INTEGER PRIMARY KEY, feed TEXT, key TEXT, stamp TEXT, UNIQUE (feed, key));
CREATE TABLE passages (
    number INTEGER PRIMARY KEY, unit INTEGER, digest INTEGER, leaf TEXT, path TEXT, line INTEGER, page INTEGER,
    title TEXT, time TEXT, cited_as TEXT, symbol TEXT, kind TEXT, name_line INTEGER, size INTEGER, doc TEXT, text TEXT
);
CREATE INDEX passages_by_unit ON passages (unit);
CREATE INDEX passages_by_leaf ON passages (leaf) WHERE leaf != '';
CREATE INDEX digests ON passages (number, digest) WHERE digest NOT NULL;
CREATE TABLE citations (ref TEXT, number INTEGER, PRIMARY KEY (ref, number)) WITHOUT ROWID;
CREATE VIRTUAL TABLE terms USING fts5 (name, context, body, content = '', tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, row);
"""
_INSERT_TERMS = "INSERT INTO terms (rowid, name, context, body) VALUES (?, ?, ?, ?)"
# FTS5 gives no weight to a word that half the rows have, which in a new project is every word.
_BALLAST = [(-number, "", "", "# " * 40) for number in range(1, 33)]
_BM25 = "-bm25(terms, 4, 1, 1)"

Terms = tuple[str, str, str]
"""The words of a passage's name, of its context and of its body, each joined by spaces."""


def bare(name: str) -> str:
    """Equal for `getUser` and `get_user`."""
    return name.replace("_", "").casefold()


class Entry(NamedTuple):
    """A passage as it is stored: short and redacted."""

    shelf: int
    path: str
    text: str
    line: int | None = None
    page: int | None = None
    title: str = ""
    time: str | None = None
    cited_as: str = ""
    """One on each line."""
    symbol: str = ""
    kind: str = ""
    name_line: int | None = None
    """Where the symbol is named, if this is the part of it that has that line."""
    size: int = 0
    """The lines of the whole symbol."""
    doc: str = ""

    @property
    def name(self) -> str:
        return self.symbol.removeprefix(f"{self.path}::")

    @property
    def leaf(self) -> str:
        return self.name.rpartition(".")[2] if self.name_line else ""

    @property
    def refs(self) -> list[str]:
        return [f"file:{self.path}", *self.cited_as.splitlines()]


_FIELDS = ", ".join(Entry._fields[1:])
_SELECT = f"SELECT number, number % {SHELVES}, {_FIELDS} FROM passages"
_INSERT = f"INSERT INTO passages (number, unit, digest, leaf, {_FIELDS}) VALUES (?, ?, ?{', ?' * len(Entry._fields)})"


class SearchIndex:
    """Made if there is none. One that another version wrote counts as damaged. To make or change it, hold its lock."""

    def __init__(self, path: Path, version: str, terms_of: Callable[[Entry], Terms]) -> None:
        if path.is_symlink():
            raise index_file.DamagedIndexError(f"The search index {path} is a symbolic link.")
        self.path = path
        self._terms_of = terms_of
        with index_file.translated(path):
            self._connection = index_file.connect(path)
        try:
            if not self._rows("SELECT 1 FROM sqlite_master LIMIT 1"):
                self._create(version)
            if self.note("version") != version:
                raise index_file.DamagedIndexError(f"The search index {path} is from another version of Tenure.")
        except BaseException:
            self.close()
            raise

    def _create(self, version: str) -> None:
        with index_file.translated(self.path):
            self._connection.executescript(f"PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN; {_TABLES}")
        self._each(_INSERT_TERMS, _BALLAST)
        self.set_notes({"version": version, "epoch": os.urandom(8).hex(), "serial": 0, "passages": 0, "cards": 0})
        self._rows("COMMIT")

    def close(self) -> None:
        self._connection.close()

    def pin(self) -> None:
        """From now on, see the index as it is, whatever other processes do to it."""
        with index_file.translated(self.path):
            index_file.pin(self._connection)

    def note(self, key: str) -> Any:
        return next((value for (value,) in self._rows("SELECT value FROM meta WHERE key = ?", key)), None)

    def set_notes(self, notes: Mapping[str, object]) -> None:
        self._each("REPLACE INTO meta VALUES (?, ?)", notes.items())

    # Writing

    def feed_stamp(self, feed: str) -> str | None:
        stamp: str | None = self.note(f"feed {feed}")
        return stamp

    def set_feed_stamp(self, feed: str, stamp: str) -> None:
        if self.feed_stamp(feed) != stamp:
            self.set_notes({f"feed {feed}": stamp})

    def stamps(self, feed: str) -> dict[str, str]:
        return dict(self._rows("SELECT key, stamp FROM units WHERE feed = ?", feed))

    def replace(
        self, feed: str, keys: Sequence[str], units: Iterable[tuple[str, str, Sequence[tuple[Entry, int | None]]]]
    ) -> None:
        """In one step, drop these keys and add these units: each a key, a stamp, and entries with their digests."""
        with self._writing():
            self.set_feed_stamp(feed, "")
            passages, cards = self._drop(feed, keys)
            serial = self.note("serial")
            rows, terms, citations = [], [], []
            for key, stamp, entries in units:
                self._rows("INSERT INTO units VALUES (NULL, ?, ?, ?)", feed, key, stamp)
                [(unit,)] = self._rows("SELECT last_insert_rowid()")
                for entry, digest in entries:
                    serial += 1
                    number = serial * SHELVES + entry.shelf
                    rows.append((number, unit, digest, bare(entry.leaf), *entry[1:]))
                    terms.append((number, *self._terms_of(entry)))
                    citations += [(ref, number) for ref in entry.refs if not entry.kind]
            self._each(_INSERT, rows)
            self._each("INSERT OR IGNORE INTO citations VALUES (?, ?)", citations)
            self._each(_INSERT_TERMS, terms)
            passages = self.note("passages") - passages + len(rows)
            cards = self.note("cards") - cards + sum(row[2] is not None for row in rows)
            self.set_notes({"serial": serial, "passages": passages, "cards": cards})

    def _drop(self, feed: str, keys: Sequence[str]) -> tuple[int, int]:
        """Gives the number of passages that went, and of those with a digest."""
        units = f"FROM units WHERE feed = ? AND key {AMONG}"
        theirs, values = f"WHERE unit IN (SELECT id {units})", (feed, json.dumps(keys))
        old = self._entries(f"{theirs} ORDER BY number", *values)
        [(cards,)] = self._rows(f"SELECT count(digest) FROM passages {theirs}", *values)
        self._each(
            "INSERT INTO terms (terms, rowid, name, context, body) VALUES ('delete', ?, ?, ?, ?)",
            ((number, *self._terms_of(entry)) for number, entry in old.items()),
        )
        cited = ((ref, number) for number, entry in old.items() for ref in entry.refs if not entry.kind)
        self._each("DELETE FROM citations WHERE ref = ? AND number = ?", cited)
        self._rows(f"DELETE FROM passages {theirs}", *values)
        self._rows(f"DELETE {units}", *values)
        return len(old), cards

    def scrub(self) -> None:
        """Leave no byte of what was dropped. The keyword index keeps dropped words until it is merged."""
        self._rows("INSERT INTO terms (terms) VALUES ('optimize')")
        scrub(self.path, self._rows)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._rows("BEGIN IMMEDIATE")
        try:
            yield
            self._rows("COMMIT")
        finally:
            self._connection.rollback()

    # Reading

    def frequencies(self, terms: Iterable[str]) -> tuple[int, dict[str, int]]:
        """How many rows the keyword index has, and how many of them have each term."""
        counts = {
            term: sum(count for (count,) in self._rows("SELECT doc FROM vocabulary WHERE term = ?", term))
            for term in terms
        }
        return self.note("passages") + len(_BALLAST), counts

    def matching(
        self, terms: Sequence[str], rare: Sequence[str], shelves: Mapping[int, float], most: int, also: Sequence[int]
    ) -> dict[int, float]:
        """The BM25 of the best passages that have any rare term, by each shelf's weight, and of those in `also`."""
        if not terms:
            return {}
        weight = " ".join(f"WHEN {shelf:d} THEN {weight:f}" for shelf, weight in shelves.items())
        is_chosen = "+rowid IN (SELECT value FROM json_each(?3))"
        rows = self._rows(
            f"SELECT rowid, {_BM25} AS score FROM terms WHERE terms MATCH ?1 "
            f"AND rowid % {SHELVES} IN ({', '.join(f'{shelf:d}' for shelf in shelves)}) "
            f"AND (?1 = ?2 OR {is_chosen} OR +rowid IN (SELECT rowid FROM terms WHERE terms MATCH ?2)) "
            f"ORDER BY {is_chosen} DESC, score * CASE rowid % {SHELVES} {weight} END DESC LIMIT ?4",
            *(" OR ".join('"' + term.replace('"', '""') + '"' for term in each) for each in (terms, rare)),
            json.dumps(also),
            most + len(also),
        )
        return dict(rows)

    def defining(self, leaf: str, most: int) -> list[int]:
        """The passages that define a name, in whichever style, source first."""
        statement = f"SELECT number FROM passages WHERE leaf = ? AND leaf != '' ORDER BY number % {SHELVES} LIMIT ?"
        return [number for (number,) in self._rows(statement, bare(leaf), most)]

    def cited(self, ref: str, most: int) -> list[int]:
        """The passages, other than code, that a fact's evidence points to."""
        return [number for (number,) in self._rows("SELECT number FROM citations WHERE ref = ? LIMIT ?", ref, most)]

    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]:
        return self._entries(f"WHERE number {AMONG}", json.dumps(list(numbers)))

    def digests_after(self, number: int) -> list[tuple[int, int]]:
        """Each later passage that should have a vector, with the digest of what is embedded for it."""
        statement = "SELECT number, digest FROM passages INDEXED BY digests WHERE digest NOT NULL AND number > ?"
        return self._rows(f"{statement} ORDER BY number", number)

    def distinct_digests(self) -> int:
        return int(self._rows("SELECT count(DISTINCT digest) FROM passages WHERE digest NOT NULL")[0][0])

    def with_digests(self, digests: Iterable[int]) -> list[tuple[int, int]]:
        """The number and digest of each passage that has one of these."""
        statement = f"SELECT number, digest FROM passages INDEXED BY digests WHERE digest NOT NULL AND digest {AMONG}"
        return self._rows(statement, json.dumps(list(digests)))

    def owners(self, numbers: Iterable[int]) -> list[tuple[int, int, str]]:
        """The number, digest and unit's key of those of these passages that should have a vector."""
        statement = f"SELECT number, digest, key FROM passages JOIN units ON id = unit WHERE number {AMONG}"
        return self._rows(f"{statement} AND +digest NOT NULL", json.dumps(list(numbers)))

    def _entries(self, condition: str, *values: object) -> dict[int, Entry]:
        return {row[0]: Entry._make(row[1:]) for row in self._rows(f"{_SELECT} {condition}", *values)}

    def _rows(self, statement: str, *values: object) -> list[Any]:
        with index_file.translated(self.path):
            return self._connection.execute(statement, values).fetchall()

    def _each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with index_file.translated(self.path):
            self._connection.executemany(statement, rows)
