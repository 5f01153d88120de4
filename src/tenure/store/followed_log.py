"""A user's copy of a base on a server, with the writes that the server does not have yet.

One file holds both, so that no crash can leave a write in the copy and not in the outbox. A write leaves the outbox
only when it comes back in the server's feed: until then it may be sent any number of times, and its id makes that once.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tenure.store import event_log
from tenure.store.durable import AMONG
from tenure.store.event_log import Entry, EventLog

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        *event_log.MIGRATIONS[0],
        """CREATE TABLE feed (cursor TEXT NOT NULL, fetched_at REAL NOT NULL, failed_at REAL NOT NULL,
            failures INTEGER NOT NULL, problem TEXT NOT NULL, has_remains INTEGER NOT NULL)""",
        "INSERT INTO feed VALUES ('', 0, 0, 0, '', 0)",
        """CREATE TABLE outbox (position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
            type TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL, refusal TEXT)""",
        "CREATE TABLE followers (folder BLOB PRIMARY KEY)",
    ),
]
_COPY_OUTBOX = """INSERT OR IGNORE INTO events (revision, id, type, subject, body, branch, head, committed)
    SELECT ?, id, type, subject, body, '', '', 0 FROM outbox WHERE refusal IS NULL ORDER BY position"""


class Feed(NamedTuple):
    """How far the copy has come. Times are in seconds since 1970."""

    cursor: str = ""
    fetched_at: float = 0
    """When the copy was last known to be whole. Zero while a first fetch is unfinished."""
    failed_at: float = 0
    failures: int = 0
    """In a row."""
    problem: str = ""
    has_remains: bool = False
    """Events were dropped, and their bytes may still be in the files."""


class Unsent(NamedTuple):
    id: str
    body: str
    refusal: str | None


class FollowedLog(EventLog):
    what = "followed base's copy"
    if_damaged = "Move it aside, and run `tenure exchange`. Only the writes that were not yet sent are lost with it."

    def _migrations(self) -> Sequence[Sequence[str]]:
        return MIGRATIONS

    # The outbox

    def append(self, entries: Iterable[Entry]) -> None:
        """The user's own writes, which count here at once."""
        for entry in entries:
            self._rows("INSERT INTO outbox (id, type, subject, body) VALUES (?, ?, ?, ?)", *entry[:4])
        self._rows(_COPY_OUTBOX, self._next_revision())

    def waiting(self) -> list[Unsent]:
        return self._unsent("IS NULL")

    def refused(self) -> list[Unsent]:
        return self._unsent("IS NOT NULL")

    def _unsent(self, test: str) -> list[Unsent]:
        rows = self._rows(f"SELECT id, body, refusal FROM outbox WHERE refusal {test} ORDER BY position")
        return list(map(Unsent._make, rows))

    def hold(self, refusals: Mapping[str, str]) -> None:
        """Keep these writes, each with the reason, but neither count them nor send them."""
        with self.writing():
            for id, reason in refusals.items():
                self._rows("UPDATE outbox SET refusal = ? WHERE id = ?", reason, id)
            self._take_back(list(refusals))

    def release(self) -> None:
        """Let the refused writes be sent again."""
        with self.writing():
            self._rows("UPDATE outbox SET refusal = NULL")
            self._rows(_COPY_OUTBOX, self._next_revision())

    def discard(self, ids: Sequence[str]) -> None:
        with self.writing():
            self._take_back(ids)
            self._rows(f"DELETE FROM outbox WHERE id {AMONG}", json.dumps(ids))
            self._rows("UPDATE feed SET has_remains = 1")

    def _take_back(self, ids: Sequence[str]) -> None:
        """One that has left the outbox meanwhile is the server's, and stays."""
        statement = f"DELETE FROM events WHERE id IN (SELECT id FROM outbox WHERE id {AMONG}) RETURNING 1"
        if self._rows(statement, json.dumps(ids)):
            self._renew_identity()

    # The copy

    def feed(self) -> Feed:
        return next(map(Feed._make, self._rows(f"SELECT {', '.join(Feed._fields)} FROM feed")), Feed())

    def receive(self, entries: Sequence[Entry], after: str, cursor: str, *, is_afresh: bool) -> bool:
        """Take a page of the feed. False if another process has moved on from `after` since it was asked for."""
        with self.writing():
            if self.feed().cursor != after:
                return False
            ids = json.dumps([entry.id for entry in entries])
            # A refused write may be there after all, if the reply to an earlier sending was lost.
            self._rows(f"DELETE FROM outbox WHERE id {AMONG} AND refusal IS NULL", ids)
            self._rows(f"DELETE FROM outbox WHERE id {AMONG} AND body {AMONG}", ids, self._bodies(entries))
            if is_afresh and after:
                self._rows("DELETE FROM events")
                self._rows("UPDATE feed SET has_remains = 1, fetched_at = 0")
                self._renew_identity()
                self._rows(_COPY_OUTBOX, self._next_revision())
            if entries:
                self._rows(f"DELETE FROM events WHERE id {AMONG}", ids)
                super().append(entries)
            self._rows("UPDATE feed SET cursor = ?", cursor)
        return True

    def _bodies(self, entries: Sequence[Entry]) -> str:
        refused = {each.id for each in self.refused()}
        return json.dumps([entry.body for entry in entries if entry.id in refused])

    def note_fetched(self, time: float, cursor: str) -> None:
        """Unless another process has gone on meanwhile, perhaps to start afresh."""
        self._note("UPDATE feed SET fetched_at = ? WHERE cursor = ?", time, cursor)

    def note_success(self) -> None:
        self._note("UPDATE feed SET failures = 0, problem = '' WHERE failures")

    def note_failure(self, time: float, problem: str) -> None:
        self._note("UPDATE feed SET failed_at = ?, failures = failures + 1, problem = ?", time, problem)

    def note_scrubbed(self, identity: str) -> None:
        """Unless more was dropped meanwhile."""
        self._note("UPDATE feed SET has_remains = 0 WHERE (SELECT identity FROM log) = ?", identity)

    def _renew_identity(self) -> None:
        """Every projection of the copy is then rebuilt."""
        self._rows("UPDATE log SET identity = lower(hex(randomblob(16)))")

    # The clones that use it

    def add_follower(self, folder: bytes) -> None:
        self._note("INSERT OR IGNORE INTO followers VALUES (?)", folder)

    def followers(self) -> list[bytes]:
        return [folder for (folder,) in self._rows("SELECT folder FROM followers")]

    def _note(self, statement: str, *values: object) -> None:
        with self.writing():
            self._rows(statement, *values)
