"""The audit trail: who changed what, and who was refused. It holds names and ids, never what a fact says."""

from typing import NamedTuple

from tenure.model.times import clock, shifted
from tenure.store.team.bases import BaseRow
from tenure.store.team.database import Database

DAYS_KEPT = 400
REFUSAL_DAYS_KEPT = 30
_COLUMNS = "at, token, name, address, base, action, subject, outcome"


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
) -> None:
    values = (clock(), *actor, base and base.name, action, subject, "refused" if refused else "done", base and base.id)
    database.rows(f"INSERT INTO audit ({_COLUMNS}, base_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)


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
