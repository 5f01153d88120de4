"""Events on their way in or out, in a temporary file, since there may be more than memory holds."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tenure.model.errors import StorageError
from tenure.store.batches import in_batches
from tenure.store.projection import EventRow

_SCHEMA = """PRAGMA journal_mode = OFF;
    CREATE TABLE events (id TEXT NOT NULL UNIQUE, type, subject, recorded_at, source, pending, body);
    CREATE INDEX by_time ON events (recorded_at, id);
    CREATE INDEX tombstones ON events (subject) WHERE type = 'forget'"""
_ADD = """REPLACE INTO events SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7
    WHERE NOT EXISTS (SELECT 1 FROM events WHERE id = ?1 AND recorded_at > ?4)"""
_IS_SHOWN = "type = 'forget' OR NOT EXISTS (SELECT 1 FROM events WHERE type = 'forget' AND subject = each.subject)"


class EventSpool:
    """Of two events with one id, it keeps the later. The file has no name, and goes with this object or its process."""

    def __init__(self, rows: Iterable[EventRow]) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self.given = 0
        """How many rows it was given."""
        with _explained(), self._connection:
            self._connection.executescript(_SCHEMA)
            for row in rows:
                self._connection.execute(_ADD, row)
                self.given += 1

    def __iter__(self) -> Iterator[EventRow]:
        """In the order recorded."""
        return self._rows("ORDER BY recorded_at, id")

    def batches(self) -> Iterator[list[EventRow]]:
        """In the order recorded, without those that a tombstone among them hides."""
        return in_batches(self._rows(f"WHERE {_IS_SHOWN} ORDER BY recorded_at, id"), lambda row: len(row.body))

    def _rows(self, rest: str) -> Iterator[EventRow]:
        with _explained():
            yield from map(EventRow._make, self._connection.execute(f"SELECT * FROM events AS each {rest}"))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        remedy = "Free some space, or name a folder that has room in TMPDIR. Nothing was changed."
        raise StorageError(f"Cannot keep the events in a temporary file: {error}.", remedy) from error
