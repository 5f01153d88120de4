"""The audit trail: who changed what, and who was refused. It holds names and ids, never what a fact says."""

from typing import NamedTuple

from tenure.model.times import clock, shifted
from tenure.store.team.bases import BaseRow
from tenure.store.team.database import Database

DAYS_KEPT = 400
REFUSAL_DAYS_KEPT = 30
_COLUMNS = "at, token, name, address, base, action, subject, outcome"
_MADE = "id = ? AND at = ?"
"""SQLite gives out again an id that was rolled back."""


class Actor(NamedTuple):
    token: str | None
    """Its id. None for the command line or a webhook."""
    name: str
    address: str | None = None


class AuditEntry(NamedTuple):
    id: int
    recorded_at: str
    token_id: str | None
    token_name: str
    address: str | None
    base: str | None
    action: str
    subject: str | None
    """The id of the fact or the token that it was about."""
    outcome: str
    """`done` or `refused`."""


def record(
    database: Database,
    actor: Actor,
    base: BaseRow | None,
    action: str,
    subject: str | None = None,
    *,
    refused: bool = False,
) -> tuple[int, str]:
    """Gives the entry's id and time."""
    values = (
        time := clock(),
        *actor,
        base and base.name,
        action,
        subject,
        "refused" if refused else "done",
        base and base.id,
    )
    insert = f"INSERT INTO audit ({_COLUMNS}, base_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
    return database.value(insert, *values), time


class DueEntry:
    """The one entry of a request that may write. Whatever changes the base calls `make` in the same transaction."""

    def __init__(self, database: Database, actor: Actor, base: BaseRow, action: str, subject: str | None) -> None:
        self._database, self._actor, self._base, self.action = database, actor, base, action
        self.subject = subject
        """As far as it is known before the write."""
        self._made: tuple[int, str] | None = None

    def make(self, fact: str | None = None) -> None:
        """Unless it is there. One that was made may have been rolled back since, with a step that failed."""
        if self.action == "remember":
            self.subject = self.subject or fact
        if not (self._made and self._database.rows(f"SELECT 1 FROM audit WHERE {_MADE}", *self._made)):
            self._made = record(self._database, self._actor, self._base, self.action, self.subject)

    def finish(self, subject: str | None) -> None:
        """After a request that succeeded, which has its entry even if it changed nothing."""
        if not self._made:
            self.subject = subject
        self.make()
        if self._made and subject != self.subject:
            self._database.rows(f"UPDATE audit SET subject = ? WHERE {_MADE}", subject, *self._made)

    def withdraw(self) -> None:
        """For one that was made ahead of a write which was then refused."""
        if self._made:
            self._database.rows(f"DELETE FROM audit WHERE {_MADE}", *self._made)


def entries(
    database: Database,
    limit: int,
    *,
    base: str | None = None,
    base_ids: list[int] | None = None,
    token: str | None = None,
    before: int | None = None,
) -> list[AuditEntry]:
    """Newest first. A name also finds the entries of deleted bases that bore it, and an id does not."""
    asked = {"base = ?": base, "base_id IN ?": base_ids, "token = ?": token, "id < ?": before}
    given = {condition: value for condition, value in asked.items() if value is not None}
    where = " AND ".join(given) or "true"
    statement = f"SELECT id, {_COLUMNS} FROM audit WHERE {where} ORDER BY id DESC LIMIT ?"
    return list(map(AuditEntry._make, database.rows(statement, *given.values(), limit)))


def expire(database: Database) -> None:
    for outcome, days in (("done", DAYS_KEPT), ("refused", REFUSAL_DAYS_KEPT)):
        database.rows("DELETE FROM audit WHERE outcome = ? AND at < ?", outcome, shifted(clock(), days=-days))
