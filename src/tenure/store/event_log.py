"""The durable record of the writes made in one clone, or by one person."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from tenure.store.durable import AMONG, DurableFile

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE log (identity TEXT NOT NULL, revision INTEGER NOT NULL)",
        "INSERT INTO log VALUES (lower(hex(randomblob(16))), 0)",
        """CREATE TABLE events (
            position INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL,
            id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL,
            tree TEXT, branch TEXT NOT NULL, head TEXT NOT NULL, committed INTEGER NOT NULL)""",
        "CREATE INDEX events_by_revision ON events (revision)",
        "CREATE INDEX events_by_subject ON events (subject)",
        "CREATE INDEX snapshots ON events (position) WHERE type = 'snapshot'",
    ),
]


class Placement(NamedTuple):
    """Where an event's file was written."""

    tree: str | None = None
    """The working tree. None if the event has no file."""
    branch: str = ""
    head: str = ""
    """The commit that was checked out, which no commit with the file can precede."""
    committed: bool = False


class Entry(NamedTuple):
    id: str
    type: str
    subject: str
    body: str
    placement: Placement


class Log(Protocol):
    """What memory needs of a log: this file's, or a base's on a server."""

    @property
    def shown(self) -> str:
        """What messages call it."""

    def close(self) -> None: ...
    def writing(self) -> AbstractContextManager[None]: ...
    def commit(self) -> None: ...
    def scrub(self) -> None: ...
    def state(self) -> tuple[str, int]: ...
    def refresh(self) -> None: ...
    def salt(self) -> str: ...
    def continues(self, revision: int) -> bool: ...
    def changed_since(self, revision: int) -> Iterator[Entry]: ...
    def entries(self, ids: Iterable[str]) -> list[Entry]: ...
    def about(self, subject: str) -> list[Entry]: ...
    def starting_with(self, prefix: str) -> list[Entry]: ...
    def snapshots(self) -> list[Entry]: ...
    def after(self, event_id: str) -> list[Entry]: ...
    def append(self, entries: Iterable[Entry]) -> None: ...
    def place(self, ids: Sequence[str], placement: Placement) -> None: ...
    def erase(self, ids: Sequence[str]) -> None: ...


_COLUMNS = "id, type, subject, body, tree, branch, head, committed"


class EventLog(DurableFile):
    what = "memory log"
    if_damaged = "Restore it from a backup, or move it aside to go on with the facts in .tenure/memory."

    def _migrations(self) -> Sequence[Sequence[str]]:
        return MIGRATIONS

    @property
    def shown(self) -> str:
        return str(self.path)

    def commit(self) -> None:
        """Make the writes durable, and release the lock, before `writing` ends."""
        self._rows("COMMIT")

    def state(self) -> tuple[str, int]:
        """What tells this log from any other, and how many changes it has had."""
        return next(iter(self._rows("SELECT identity, revision FROM log")), ("", 0))

    def refresh(self) -> None:
        """Make `state` the latest, which here it always is."""

    def salt(self) -> str:
        """Differs from log to log, and never changes. Empty before the first write."""
        return self.state()[0]

    def continues(self, revision: int) -> bool:
        """Whether a copy that was made at this revision is still a part of the log."""
        return revision <= self.state()[1]

    def changed_since(self, revision: int) -> Iterator[Entry]:
        """One at a time. Only their positions are sorted, so that the bodies need no room."""
        changed = "position IN (SELECT position FROM events WHERE revision > ?)"
        statement = f"SELECT {_COLUMNS} FROM events WHERE {changed} ORDER BY position"
        return map(_entry, self._stream(statement, revision))

    def entries(self, ids: Iterable[str]) -> list[Entry]:
        """In the order in which they were last placed."""
        return self._entries(f"id {AMONG}", json.dumps(list(ids)), order="revision")

    def about(self, subject: str) -> list[Entry]:
        return self._entries("subject = ?", subject)

    def starting_with(self, prefix: str) -> list[Entry]:
        return self._entries("id >= ?1 AND id < ?1 || '~'", prefix)

    def snapshots(self) -> list[Entry]:
        return self._entries("type = 'snapshot'")

    def after(self, event_id: str) -> list[Entry]:
        return self._entries("position > (SELECT position FROM events WHERE id = ?)", event_id)

    def append(self, entries: Iterable[Entry]) -> None:
        """Add the events that are not here yet."""
        revision = self._next_revision()
        rows = ((revision, *entry[:4], *entry.placement) for entry in entries)
        assert self._connection
        self._connection.executemany(
            f"INSERT OR IGNORE INTO events (revision, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
        )

    def place(self, ids: Sequence[str], placement: Placement) -> None:
        self._rows(
            f"UPDATE events SET revision = ?, tree = ?, branch = ?, head = ?, committed = ? WHERE id {AMONG}",
            self._next_revision(),
            *placement,
            json.dumps(ids),
        )

    def erase(self, ids: Sequence[str]) -> None:
        self._rows(f"DELETE FROM events WHERE id {AMONG}", json.dumps(ids))

    def _next_revision(self) -> int:
        self._rows("UPDATE log SET revision = revision + 1")
        return self.state()[1]

    def _entries(self, condition: str, *values: object, order: str = "position") -> list[Entry]:
        # The plus keeps SQLite from scanning the whole log to save a sort.
        rows = self._rows(f"SELECT {_COLUMNS} FROM events WHERE {condition} ORDER BY +{order}", *values)
        return list(map(_entry, rows))


def _entry(row: Sequence[object]) -> Entry:
    return Entry._make((*row[:4], Placement._make(row[4:])))
