"""The commits that a clone has read, and what the sources noted of them. Nothing in the file is precious."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tenure.model.errors import StorageError
from tenure.model.history import Commit
from tenure.store import index_file

_TABLES = {
    "meta": "(version TEXT NOT NULL)",
    # Whenever a commit is here, so are all its ancestors. One that has not been read has no message yet.
    "commits": "(id INTEGER PRIMARY KEY, hash TEXT UNIQUE NOT NULL, parents TEXT NOT NULL, rank INTEGER NOT NULL)",
    "messages": "(id INTEGER PRIMARY KEY, pr TEXT, flaw TEXT, time TEXT, subject TEXT, body TEXT)",
    "notes": "(source TEXT, id INTEGER, note TEXT NOT NULL, PRIMARY KEY (source, id))",
    "touches": "(path TEXT, id INTEGER, old_path TEXT, blob TEXT, PRIMARY KEY (path, id)) WITHOUT ROWID",
    "moves": "(old_path TEXT, id INTEGER, path TEXT, PRIMARY KEY (old_path, id)) WITHOUT ROWID",
    "memos": "(name TEXT PRIMARY KEY, key TEXT NOT NULL, value TEXT NOT NULL)",
    "views": "(id INTEGER PRIMARY KEY, head TEXT UNIQUE NOT NULL, summary TEXT, arrivals BLOB)",
}
_VIEWS_KEPT = 20
_COMMITS = "c.id, hash, parents, time, subject, body, pr FROM commits c JOIN messages USING (id)"


class Node(NamedTuple):
    id: int
    parents: str
    """Their hashes, with spaces between."""
    rank: int
    """Its time, raised where need be to be later than its parents'."""
    is_read: bool
    pr: str | None
    flaw: str | None


class Reading(NamedTuple):
    """What is kept of one commit."""

    id: int
    commit: Commit
    flaw: str | None
    """Why it was read only in part."""
    notes: Mapping[str, str]
    """By source, as JSON."""
    touches: Sequence[tuple[str, str, str]]
    """The old path, the new path and the new blob of each file."""


class HistoryFile:
    """Any number of processes may write at once: what they write of a commit is the same."""

    def __init__(self, path: Path, version: str) -> None:
        self._path, self._version = path, version
        if path.is_symlink():
            raise index_file.DamagedIndexError(f"{path} is a symbolic link.")
        with index_file.translated(path):
            self._connection = index_file.connect(path)
        try:
            if not self._is_current():
                self._start_afresh()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def pin(self) -> None:
        """From now on, see the file as it is, whatever other processes do to it."""
        self._rows("BEGIN")
        self._check_version()

    def unpin(self) -> None:
        self._rows("COMMIT")

    def summary(self, head: str) -> Any:
        """What was saved with the view from a commit; None if there is none, or more has been read since."""
        rows = self._rows("SELECT summary FROM views WHERE head = ? AND summary IS NOT NULL", [head])
        return json.loads(rows[0][0]) if rows else None

    def arrivals(self, head: str) -> bytes:
        return b"".join(blob for (blob,) in self._rows("SELECT arrivals FROM views WHERE head = ?", [head]))

    def heads(self) -> list[str]:
        """Commits that were checked out lately. All that they reach is listed here."""
        return [head for (head,) in self._rows("SELECT head FROM views")]

    def nodes(self) -> dict[str, Node]:
        query = (
            "SELECT hash, id, parents, rank, m.id IS NOT NULL, pr, flaw FROM commits LEFT JOIN messages m USING (id)"
        )
        return {row[0]: Node._make(row[1:]) for row in self._rows(query)}

    def rank(self, hash: str) -> int:
        return sum(rank for (rank,) in self._rows("SELECT rank FROM commits WHERE hash = ?", [hash]))

    def noted(self) -> list[tuple[str, int]]:
        """Each source with each commit that it has a note of."""
        return self._rows("SELECT source, id FROM notes ORDER BY source, id")

    def notes(self, source: str) -> list[tuple[int, Commit, str]]:
        """Oldest first."""
        query = f"SELECT note, {_COMMITS} JOIN notes USING (id) WHERE source = ? ORDER BY rank, hash"
        return [(row[1], _commit(row[2:]), row[0]) for row in self._rows(query, [source])]

    def starting(self, prefix: str) -> list[tuple[int, Commit]]:
        return self._commits("WHERE hash BETWEEN ?1 AND ?1 || 'z'", [prefix])

    def of_pull_request(self, number: str) -> list[tuple[int, Commit]]:
        return self._commits("WHERE pr = ? ORDER BY rank, hash", [number])

    def with_subject(self, subject: str) -> list[tuple[int, Commit]]:
        return self._commits("WHERE subject = ? ORDER BY rank, hash", [subject])

    def pull_request_of(self, id: int) -> str | None:
        return next((pr for (pr,) in self._rows("SELECT pr FROM messages WHERE id = ?", [id])), None)

    def touches(self, path: str) -> list[tuple[int, Commit, int, str, str]]:
        """Newest first: each commit that changed a path, with its rank, the file's path before, and its blob after."""
        query = f"SELECT rank, old_path, blob, {_COMMITS} JOIN touches USING (id) WHERE path = ?"
        rows = self._rows(f"{query} ORDER BY rank DESC, hash DESC", [path])
        return [(row[3], _commit(row[4:]), row[0], row[1], row[2]) for row in rows]

    def moves(self, path: str, after: str) -> list[tuple[int, str, str]]:
        """Oldest first: each commit later than a given one that moved a path, by id and hash, and where to."""
        query = "SELECT id, hash, path FROM moves JOIN commits USING (id) WHERE old_path = ? AND rank > "
        return self._rows(f"{query} (SELECT rank FROM commits WHERE hash = ?) ORDER BY rank, hash", [path, after])

    def add_commits(self, head: str, commits: Iterable[tuple[str, str, int]]) -> None:
        """List the hash, parents and rank of all that `head` reaches and is not here."""
        with self._writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO commits (hash, parents, rank) VALUES (?, ?, ?)", commits)
            connection.execute("INSERT OR IGNORE INTO views (head) VALUES (?)", [head])

    def add_readings(self, readings: Sequence[Reading]) -> None:
        with self._writing() as connection:
            connection.execute("UPDATE views SET summary = NULL WHERE summary IS NOT NULL")
            for id, commit, flaw, notes, touches in readings:
                message = (id, commit.pr, flaw, commit.time, commit.subject, commit.body)
                connection.execute("INSERT OR REPLACE INTO messages VALUES (?, ?, ?, ?, ?, ?)", message)
                noted = [(source, id, note) for source, note in notes.items()]
                connection.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", noted)
                touched = [(path or old_path, id, old_path, blob) for old_path, path, blob in touches]
                connection.executemany("INSERT OR REPLACE INTO touches VALUES (?, ?, ?, ?)", touched)
                moved = [(old_path, id, path) for old_path, path, _ in touches if "" != old_path != path != ""]
                connection.executemany("INSERT OR REPLACE INTO moves VALUES (?, ?, ?)", moved)

    def memo(self, name: str, key: str) -> str | None:
        rows = self._rows("SELECT value FROM memos WHERE name = ? AND key = ?", [name, key])
        return rows[0][0] if rows else None

    def save_memos(self, memos: Iterable[tuple[str, str, str]]) -> None:
        """Each takes the place of the one that has its name."""
        with self._writing() as connection:
            connection.executemany("INSERT OR REPLACE INTO memos VALUES (?, ?, ?)", memos)

    def readings(self) -> int:
        return int(self._rows("SELECT count(*) FROM messages")[0][0])

    def save_view(self, head: str, summary: object, arrivals: bytes, readings: int) -> None:
        """`readings` is how many commits had been read when the view was taken."""
        with self._writing() as connection:
            row = (head, json.dumps(summary) if readings == self.readings() else None, arrivals)
            connection.execute("INSERT OR REPLACE INTO views (head, summary, arrivals) VALUES (?, ?, ?)", row)
            connection.execute("DELETE FROM views WHERE id <= (SELECT max(id) FROM views) - ?", [_VIEWS_KEPT])

    def _start_afresh(self) -> None:
        self._rows("PRAGMA journal_mode = WAL")
        with self._writing(checked=False) as connection:
            if self._is_current():
                return
            for (name,) in self._rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
                connection.execute('DROP TABLE "{}"'.format(name.replace('"', '""')))
            for name, columns in _TABLES.items():
                connection.execute(f"CREATE TABLE {name} {columns}")
            connection.execute("CREATE INDEX messages_by_pr ON messages (pr) WHERE pr IS NOT NULL")
            connection.execute("CREATE INDEX messages_by_subject ON messages (subject)")
            connection.execute("INSERT INTO meta VALUES (?)", [self._version])

    def _is_current(self) -> bool:
        has_version = self._rows("SELECT 1 FROM sqlite_master WHERE name = 'meta'")
        return bool(has_version) and self._rows("SELECT * FROM meta") == [(self._version,)]

    def _check_version(self) -> None:
        if not self._is_current():
            problem = f"Another version of Tenure has just started {self._path} afresh."
            raise StorageError(problem, "Restart the servers that still run the other version, and try again.")

    @contextmanager
    def _writing(self, *, checked: bool = True) -> Iterator[sqlite3.Connection]:
        with index_file.translated(self._path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            if checked:
                self._check_version()
            yield self._connection

    def _commits(self, condition: str, values: Sequence[Any]) -> list[tuple[int, Commit]]:
        return [(row[0], _commit(row[1:])) for row in self._rows(f"SELECT {_COMMITS} {condition}", values)]

    def _rows(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        with index_file.translated(self._path):
            return self._connection.execute(query, values).fetchall()


def _commit(row: Sequence[Any]) -> Commit:
    return Commit(row[0], tuple(row[1].split()), *row[2:])
