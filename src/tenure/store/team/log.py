"""The events of one base on a server."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from tenure.store.batches import LARGEST_BATCH, MOST_IN_A_BATCH
from tenure.store.event_log import Entry, Placement
from tenure.store.team import requests
from tenure.store.team.audit import DueEntry
from tenure.store.team.bases import BaseRow, lock_base, read_base, renew_identity
from tenure.store.team.database import Database


class BaseLog:
    """Each event has a revision of its own, given under the base's lock, so they become visible in that order.

    Revisions follow the clock. After the database is restored from a backup, new events therefore do not reuse those
    of the lost ones, and `continues` tells a copy that has lost events from one that is merely behind.
    """

    def __init__(
        self, database: Database, row: BaseRow, claim: requests.Claim | None = None, audit: DueEntry | None = None
    ) -> None:
        self.shown = f"the base {row.name}"
        self._database = database
        self._row = row
        self._claim = claim
        self._audit = audit
        self._is_locked = False

    def close(self) -> None:
        """The database outlives it."""

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._is_locked:
            yield
            return
        with self._database.transaction():
            before = self._row = lock_base(self._database, self._row.id)
            self._is_locked = True
            try:
                yield
            except BaseException:
                self._row = before
                raise
            finally:
                self._is_locked = False

    def commit(self) -> None:
        self._database.commit()

    def scrub(self) -> None:
        self._database.scrub()

    def state(self) -> tuple[str, int]:
        """As of the start of the request, the last `refresh` or the last write."""
        return self._row.identity, self._row.revision

    def refresh(self) -> None:
        if not self._is_locked:
            self._row = read_base(self._database, self._row.id)

    def salt(self) -> str:
        return f"{self._row.name} {self._row.created_at}"

    def continues(self, revision: int) -> bool:
        statement = "SELECT 1 FROM events WHERE base = ? AND revision = ?"
        return revision in (0, self._row.revision) or bool(self._database.rows(statement, self._row.id, revision))

    def changed_since(self, revision: int) -> Iterator[Entry]:
        """No further than `state`, so that whoever notes that state has exactly these."""
        while revision < self._row.revision:
            entries, revision = self.page(revision, MOST_IN_A_BATCH, LARGEST_BATCH)
            yield from entries

    def page(self, revision: int, most: int, largest: int) -> tuple[list[Entry], int]:
        """The next events, of at most `largest` characters unless one is larger, and the revision that they reach."""
        if revision == self._row.revision:
            return [], revision
        sizes = "SELECT revision, length(body) FROM events WHERE base = ? AND revision > ? AND revision <= ?"
        bounds = (self._row.id, revision, self._row.revision)
        rows = self._database.rows(f"{sizes} ORDER BY revision LIMIT ?", *bounds, most + 1)
        totals = accumulate(size for _, size in rows[:most])
        count = max(sum(total <= largest for total in totals), 1)
        reached = rows[count - 1][0] if count < len(rows) else self._row.revision
        return self._entries("revision > ? AND revision <= ?", revision, reached), reached

    def entries(self, ids: Iterable[str]) -> list[Entry]:
        return self._entries("id IN ?", wanted) if (wanted := list(ids)) else []

    def about(self, subject: str) -> list[Entry]:
        return self._entries("subject = ?", subject)

    def starting_with(self, prefix: str) -> list[Entry]:
        return self._entries("id >= ? AND id < ?", prefix, f"{prefix}~")

    def snapshots(self) -> list[Entry]:
        return self._entries("type = 'snapshot'")

    def after(self, event_id: str) -> list[Entry]:
        place = "SELECT revision FROM events WHERE base = ? AND id = ?"
        return self._entries(f"revision > ({place})", self._row.id, event_id)

    def append(self, entries: Iterable[Entry]) -> None:
        """Add the events that are not here yet, inside `writing`."""
        database, base = self._database, self._row.id
        new = {entry.id: entry for entry in entries}
        for (known,) in database.rows("SELECT id FROM events WHERE base = ? AND id IN ?", base, list(new)):
            del new[known]
        if not new:
            return
        if self._claim:
            requests.take(database, base, self._claim)
            self._claim = None
        if self._audit:
            self._audit.make(next(iter(new.values())).subject)
        first = max(self._row.revision + 1, time.time_ns() // 1000)
        database.each(
            "INSERT INTO events (base, revision, id, type, subject, body) VALUES (?, ?, ?, ?, ?, ?)",
            ((base, revision, *entry[:4]) for revision, entry in enumerate(new.values(), first)),
        )
        self._row = self._row._replace(revision=first + len(new) - 1)
        database.rows("UPDATE bases SET revision = ? WHERE id = ?", self._row.revision, base)

    def place(self, ids: Sequence[str], placement: Placement) -> None:
        raise TypeError("An event on a server has no file.")

    def erase(self, ids: Sequence[str]) -> None:
        if self._audit:
            self._audit.make()
        self._database.rows("DELETE FROM events WHERE base = ? AND id IN ?", self._row.id, list(ids))
        renew_identity(self._database, self._row.id)
        self._row = read_base(self._database, self._row.id)

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        # The sum keeps the planner from scanning the whole base to save a sort.
        statement = f"SELECT id, type, subject, body FROM events WHERE base = ? AND {condition} ORDER BY revision + 0"
        return [Entry._make((*row, Placement())) for row in self._database.rows(statement, self._row.id, *values)]
