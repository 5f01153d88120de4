"""The events that one working tree sees, and the facts folded from them. Disposable: it rebuilds from its sources."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from tenure.store import batches
from tenure.store.durable import AMONG, scrub
from tenure.store.projection_file import ProjectionFile

_SCHEMA = (
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE files (id TEXT PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT) WITHOUT ROWID",
    "CREATE INDEX damaged_files ON files (id) WHERE problem IS NOT NULL",
    """CREATE TABLE events (id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, subject TEXT NOT NULL,
        recorded_at TEXT NOT NULL, source TEXT NOT NULL, pending TEXT, body TEXT NOT NULL)""",
    "CREATE INDEX events_by_subject ON events (subject)",
    "CREATE INDEX events_by_time ON events (recorded_at)",
    "CREATE INDEX events_by_source ON events (source)",
    "CREATE TABLE links (source TEXT, reader TEXT, event TEXT, PRIMARY KEY (source, reader, event)) WITHOUT ROWID",
    "CREATE INDEX links_by_reader ON links (reader)",
    """CREATE TABLE facts (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, root TEXT NOT NULL,
        start TEXT NOT NULL, end TEXT NOT NULL, standing TEXT NOT NULL, rank INTEGER NOT NULL, topic TEXT,
        words TEXT NOT NULL, keys TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX facts_by_root ON facts (root)",
    "CREATE INDEX facts_by_rank ON facts (standing, rank, start DESC, end)",
    """CREATE VIRTUAL TABLE postings USING fts5 (
        tokens, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#_'")""",
    "CREATE TABLE word_counts (word TEXT PRIMARY KEY, facts INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE put_off (node TEXT PRIMARY KEY, time TEXT NOT NULL, size INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX put_off_by_time ON put_off (time)",
)
_TABLES = ("notes", "files", "events", "links", "facts", "postings", "word_counts", "put_off")
_EVENT = "id, type, subject, recorded_at, source, pending, body"
_UPSTREAM = """WITH RECURSIVE reached (node) AS (
    SELECT value FROM json_each(?) UNION SELECT source FROM links JOIN reached ON reader = node)"""
_DOWNSTREAM = """WITH RECURSIVE reached (node) AS (
    SELECT value FROM json_each(?) UNION SELECT reader FROM links JOIN reached ON source = node)"""
_PUT_OFF = """INSERT OR IGNORE INTO put_off
    SELECT node, coalesce(recorded_at, ''), coalesce(length(body), 0) FROM reached LEFT JOIN events ON id = node"""
_LONGEST_STEP = 250
_MATCHING = "FROM postings CROSS JOIN facts ON number = postings.rowid WHERE postings MATCH ?1"
_INDEX_FACTS = "INSERT INTO postings (rowid, tokens) SELECT number, words || ' ' || keys FROM facts WHERE number > ?"
UNLISTED = 99
"""The rank of a fact that is found only by asking for it."""
_LISTED = f"FROM facts WHERE standing = ?1 AND rank < {UNLISTED} AND (?2 IS NULL OR (start <= ?2 AND end > ?2))"
_EVERY_FACT = ""
"""Stands in `word_counts` for a word that every fact has."""

Link = tuple[str, str, str]


class EventRow(NamedTuple):
    id: str
    type: str
    subject: str
    recorded_at: str
    source: str
    pending: str | None
    body: str


class FactRow(NamedTuple):
    id: str
    root: str
    start: str
    end: str
    standing: str
    rank: int
    topic: str | None
    words: Sequence[str]
    keys: Iterable[str]
    """Exact strings by which the fact can be looked up."""
    body: str


class Candidate(NamedTuple):
    id: str
    start: str
    end: str
    standing: str
    words: str
    is_marked: bool
    """Whether it has any of the keys that were asked after."""


class Span(NamedTuple):
    """Enough of a fact to place it in time without reading its body."""

    start: str
    id: str
    end: str
    standing: str
    kind: str
    origin: str
    body: str


class Subject(NamedTuple):
    """What a fact is about."""

    id: str
    about: list[str]
    replacement: str | None
    is_scoped: bool
    is_tied: bool
    """Whether it follows its code through moves."""


class Projection(ProjectionFile):
    def reset(self, notes: Mapping[str, str]) -> None:
        """Start again from nothing."""
        for table in _TABLES:
            self._rows(f"DROP TABLE IF EXISTS {table}")
        for statement in _SCHEMA:
            self._rows(statement)
        self._rows(f"PRAGMA user_version = {int.from_bytes(os.urandom(4), signed=True)}")
        self.note(notes)

    def scrub(self) -> None:
        """Leave no byte of what was deleted. The full-text index is written afresh, because it keeps deleted words."""
        with self.writing():
            self._rows("DELETE FROM word_counts WHERE facts = 0")
            self._rows("INSERT INTO postings (postings) VALUES ('delete-all')")
            self._rows(_INDEX_FACTS, 0)
        scrub(self.path, self._rows)

    def copy_to(self, path: Path) -> None:
        """The copy's full-text index is in one piece, so that looking a word up takes one seek."""
        self._rows("VACUUM INTO ?", str(path))
        with self._explained(), closing(sqlite3.connect(path, isolation_level=None)) as copy:
            copy.executescript("PRAGMA synchronous = OFF; INSERT INTO postings (postings) VALUES ('optimize')")

    def notes(self) -> dict[str, str]:
        if not (self._has_tables or self._rows("SELECT 1 FROM sqlite_master WHERE name = 'notes'")):
            return {}
        self._has_tables |= not self._is_writing
        return dict(self._rows("SELECT name, value FROM notes"))

    def note(self, notes: Mapping[str, str]) -> None:
        self._each("REPLACE INTO notes VALUES (?, ?)", notes.items())

    # Files

    def stamps(self) -> dict[str, str]:
        return dict(self._rows("SELECT id, stamp FROM files"))

    def filed(self, ids: Iterable[str]) -> set[str]:
        return {row[0] for row in self._rows(f"SELECT id FROM files WHERE id {AMONG}", _listed(ids))}

    def problems(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT problem FROM files WHERE problem IS NOT NULL ORDER BY id")]

    def update_files(self, gone: Iterable[str], seen: Iterable[tuple[str, str, str | None]]) -> None:
        self._rows(f"DELETE FROM files WHERE id {AMONG}", _listed(gone))
        self._each("REPLACE INTO files VALUES (?, ?, ?)", seen)

    # Events

    def events(self, ids: Iterable[str]) -> list[EventRow]:
        return self._events(f"WHERE id {AMONG}", _listed(ids))

    def events_about(self, subjects: Iterable[str]) -> list[EventRow]:
        return self._events(f"WHERE subject {AMONG} ORDER BY recorded_at, id", _listed(subjects))

    def events_from(self, *sources: str) -> list[EventRow]:
        return self._events(f"WHERE source {AMONG} ORDER BY recorded_at, id", _listed(sources))

    def events_between(self, start: str, end: str) -> list[EventRow]:
        return self._events("WHERE recorded_at >= ? AND recorded_at <= ? ORDER BY recorded_at, id", start, end)

    def all_events(self) -> Iterator[EventRow]:
        """One at a time, in no order."""
        with self._explained():
            yield from map(EventRow._make, self._connection.execute(f"SELECT {_EVENT} FROM events"))

    def latest_before(self, time: str) -> str:
        """When the last event before this time was recorded. Empty if there is none."""
        return self._rows("SELECT max(recorded_at) FROM events WHERE recorded_at < ?", time)[0][0] or ""

    def update_events(self, gone: Iterable[str], unlinked: Iterable[Link], added: Iterable[EventRow]) -> None:
        self._rows(f"DELETE FROM events WHERE id {AMONG}", _listed(gone))
        self._each("DELETE FROM links WHERE source = ? AND reader = ? AND event = ?", unlinked)
        self._each("REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", added)

    def link(self, links: Iterable[Link]) -> None:
        self._each("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", links)

    def downstream(self, nodes: Iterable[str]) -> set[str]:
        return {row[0] for row in self._rows(f"{_DOWNSTREAM} SELECT node FROM reached", _listed(nodes))}

    def events_upstream(self, nodes: Iterable[str]) -> list[EventRow]:
        statement = f"{_UPSTREAM} SELECT {_EVENT} FROM reached CROSS JOIN events ON id = node"
        return list(map(EventRow._make, self._rows(statement, _listed(nodes))))

    def has_upstream(self, node: str) -> bool:
        return bool(self._rows("SELECT 1 FROM links WHERE reader = ? LIMIT 1", node))

    def sources_starting(self, prefix: str) -> Iterator[str]:
        """Each distinct source of a link that starts with `prefix`, at the cost of one look-up each."""
        last = prefix
        while last := self._rows("SELECT min(source) FROM links WHERE source > ?", last)[0][0]:
            if not last.startswith(prefix):
                return
            yield last

    def _events(self, condition: str, *values: object) -> list[EventRow]:
        return list(map(EventRow._make, self._rows(f"SELECT {_EVENT} FROM events {condition}", *values)))

    # Nodes that wait to be folded, inside one `writing`

    def put_off(self, nodes: Iterable[str]) -> None:
        self._rows(f"WITH reached (node) AS (SELECT value FROM json_each(?)) {_PUT_OFF}", _listed(nodes))

    def put_off_downstream(self) -> int:
        """Add all that those which wait can alter. Gives how many are then waiting."""
        reached = "SELECT node FROM put_off UNION SELECT reader FROM links JOIN reached ON source = node"
        self._rows(f"WITH RECURSIVE reached (node) AS ({reached}) {_PUT_OFF}")
        return int(self._rows("SELECT count(*) FROM put_off")[0][0])

    def take_put_off(self) -> set[str]:
        """A batch of the earliest. Each brings those upstream of it, whose events are read with its own anyway."""
        earliest = "SELECT node FROM put_off ORDER BY time LIMIT ?"
        statement = f"""WITH RECURSIVE reached (node) AS (
            SELECT * FROM ({earliest}) UNION SELECT source FROM links JOIN reached ON reader = node)
            DELETE FROM put_off WHERE node IN reached RETURNING node, size"""
        taken: set[str] = set()
        total = 0
        # The steps start small, because one node may bring a whole topic.
        while rows := self._rows(statement, min(len(taken) + 1, _LONGEST_STEP, batches.MOST_IN_A_BATCH - len(taken))):
            taken.update(node for node, _ in rows)
            total += sum(size for _, size in rows)
            if len(taken) >= batches.MOST_IN_A_BATCH or total >= batches.LARGEST_BATCH:
                break
        return taken

    # Facts

    def update_facts(self, gone: Sequence[str], added: Iterable[FactRow]) -> None:
        counts: Counter[str] = Counter()
        old = self._rows(f"SELECT number, words, keys FROM facts WHERE id {AMONG}", _listed(gone))
        for _, words, _ in old:
            counts.subtract({_EVERY_FACT, *words.split()})
        self._each(
            "INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?, ?)",
            ((number, f"{words} {keys}") for number, words, keys in sorted(old)),
        )
        self._rows(f"DELETE FROM facts WHERE id {AMONG}", _listed(gone))
        last = self._rows("SELECT coalesce(max(number), 0) FROM facts")[0][0]

        def counted(row: FactRow) -> tuple[object, ...]:
            counts.update({_EVERY_FACT, *row.words})
            return (*row[:7], " ".join(row.words), " ".join(map(_token, row.keys)), row.body)

        self._each("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(counted, added))
        self._rows(_INDEX_FACTS, last)
        self._each(
            "INSERT INTO word_counts VALUES (?, ?) ON CONFLICT (word) DO UPDATE SET facts = facts + excluded.facts",
            (item for item in counts.items() if item[1]),
        )

    def bodies(self, ids: Iterable[str]) -> list[str]:
        return self._bodies(f"FROM facts WHERE id {AMONG}", _listed(ids))

    def bodies_by_id(self, roots: Iterable[str]) -> dict[str, str]:
        return dict(self._rows(f"SELECT id, body FROM facts WHERE root {AMONG}", _listed(roots)))

    def all_bodies(self) -> list[str]:
        return self._bodies("FROM facts ORDER BY id")

    def spans(self) -> list[Span]:
        parts = "json_extract(body, '$[0].kind'), json_extract(body, '$[0].origin')"
        return list(map(Span._make, self._rows(f"SELECT start, id, end, standing, {parts}, body FROM facts")))

    def epoch(self) -> str:
        """Changes when the facts may have been numbered afresh."""
        return f"{self.path} {self._rows('PRAGMA user_version')[0][0]}"

    def numbered_after(self, number: int) -> list[tuple[int, str, str]]:
        """The number, id and words of each fact that was added or changed later."""
        return self._rows("SELECT number, id, words FROM facts WHERE number > ? ORDER BY number", number)

    def numbered(self, numbers: Iterable[int] = (), ids: Iterable[str] = ()) -> list[tuple[int, str, str]]:
        """The same, for the facts with these numbers or ids."""
        statement = f"SELECT number, id, words FROM facts WHERE number {AMONG} OR id {AMONG}"
        return self._rows(statement, json.dumps(list(numbers)), _listed(ids))

    def numbers(self) -> list[int]:
        return [number for (number,) in self._rows("SELECT number FROM facts")]

    def bodies_by_number(self, numbers: Iterable[int]) -> dict[int, str]:
        return dict(self._rows(f"SELECT number, body FROM facts WHERE number {AMONG}", json.dumps(list(numbers))))

    def ids_starting(self, prefix: str, limit: int) -> list[str]:
        statement = "SELECT id FROM facts WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT ?2"
        return [row[0] for row in self._rows(statement, prefix, limit)]

    def ranked(self, standing: str, time: str | None, limit: int) -> list[str]:
        """The facts of one standing, by rank and then newest first. With a time, only those that hold then."""
        return self._bodies(f"{_LISTED} ORDER BY rank, start DESC LIMIT ?3", standing, time, limit)

    def count(self, standing: str, time: str | None) -> int:
        return int(self._rows(f"SELECT count(*) {_LISTED}", standing, time)[0][0])

    def topics(self, time: str) -> list[str]:
        """The topics of the facts that count at a time, with repeats."""
        statement = "SELECT topic FROM facts NOT INDEXED WHERE topic NOT NULL AND standing = 'counted' AND end > ?"
        return [row[0] for row in self._rows(statement, time)]

    def keyed(self, keys: Iterable[str], *, not_ended_at: str = "", limit: int = -1) -> list[str]:
        """The facts that have any of the keys, the last changed first."""
        query = " OR ".join(f'"{_token(key)}"' for key in keys)
        condition = f"{_MATCHING} AND end > ? ORDER BY postings.rowid DESC LIMIT ?"
        return self._bodies(condition, query, not_ended_at, limit) if query else []

    def subjects(self, key: str, time: str) -> list[Subject]:
        """The listed facts with this key that count at a time. Much quicker than reading them whole."""
        rows = self._rows(
            "SELECT id, json_extract(body, '$[0].about', '$[0].replacement', '$[0].scope', '$[4][0].name') "
            f"{_MATCHING} AND standing = 'counted' AND facts.rank != {UNLISTED} AND start <= ?2 AND end > ?2",
            f'"{_token(key)}"',
            time,
        )
        found = zip(rows, json.loads(f"[{','.join(parts for _, parts in rows)}]"), strict=True)
        return [Subject(id, about, new, bool(scope), bool(tie)) for (id, _), (about, new, scope, tie) in found if about]

    def word_counts(self, words: Iterable[str]) -> tuple[int, dict[str, int]]:
        """How many facts there are, and how many have each word that any has."""
        statement = f"SELECT word, facts FROM word_counts WHERE facts > 0 AND word {AMONG}"
        counts = dict(self._rows(statement, _listed([_EVERY_FACT, *words])))
        return counts.pop(_EVERY_FACT, 0), counts

    def containing(
        self,
        words: Sequence[str],
        limit: int,
        holding_at: str | None = None,
        marks: Iterable[str] = (),
        *,
        only_marked: bool = False,
    ) -> list[Candidate]:
        """Facts that have all the words, the last changed first. `marks` are keys to look out for."""
        tokens = list(map(_token, marks))
        query = " AND ".join(map(_quoted, words)) + (f" AND ({' OR '.join(tokens)})" if only_marked else "")
        holding = "AND (?2 IS NULL OR (start <= ?2 AND end > ?2 AND standing != 'retracted'))"
        return self._candidates(tokens, f"{holding} ORDER BY postings.rowid DESC LIMIT ?3", query, holding_at, limit)

    def containing_any(self, words: Sequence[str], marks: Iterable[str]) -> list[Candidate]:
        """Every fact that has one of the words, in no order."""
        return self._candidates(list(map(_token, marks)), "", " OR ".join(map(_quoted, words))) if words else []

    def marked(self, marks: Iterable[str], limit: int) -> list[Candidate]:
        """Facts that have one of the keys, in no order."""
        statement = f"SELECT id, start, end, standing, words, 1 {_MATCHING} LIMIT ?2"
        return list(map(Candidate._make, self._rows(statement, " OR ".join(map(_token, marks)), limit)))

    def _candidates(self, tokens: Sequence[str], rest: str, *values: object) -> list[Candidate]:
        is_marked = " OR ".join(f"instr(keys, ?{len(values) + at + 1})" for at in range(len(tokens))) or "0"
        statement = f"SELECT id, start, end, standing, words, {is_marked} {_MATCHING} {rest}"
        return list(map(Candidate._make, self._rows(statement, *values, *tokens)))

    def _bodies(self, rest: str, *values: object) -> list[str]:
        return [row[0] for row in self._rows(f"SELECT body {rest}", *values)]


def _listed(items: Iterable[str]) -> str:
    return json.dumps(list(items))


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def _token(key: str) -> str:
    # No word has an underscore, so a key is never taken for one.
    return "_" + blake2b(key.encode(errors="replace"), digest_size=8).hexdigest()
