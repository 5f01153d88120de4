"""Idempotency keys: a write that is sent again, because its reply was lost, is not made again."""

from typing import NamedTuple

from tenure.model.errors import AlreadyExistsError
from tenure.model.times import clock, shifted
from tenure.store.team.database import Database

DAYS_KEPT = 7
_OF_A_CLAIM = "base = ? AND key = ? AND digest = ? AND attempt = ?"


class Claim(NamedTuple):
    key: str
    digest: str
    """Of the request, to tell a repeat from another request with the same key."""
    attempt: str = ""
    """Tells apart two sendings of one request, so that only the one that took the key keeps its reply."""


class Earlier(NamedTuple):
    digest: str
    reply: str | None
    """None if the write was made, but its replica stopped before it had a reply."""


class RepeatedError(AlreadyExistsError):
    """The write with this key has been made."""


def earlier(database: Database, base: int, key: str) -> Earlier | None:
    rows = database.rows("SELECT digest, reply FROM requests WHERE base = ? AND key = ?", base, key)
    return next(map(Earlier._make, rows), None)


def take(database: Database, base: int, claim: Claim) -> None:
    """Inside the write's transaction, so that the key is taken if and only if the write is made."""
    insert = "INSERT INTO requests (base, key, digest, attempt, made_at) VALUES (?, ?, ?, ?, ?)"
    if not database.rows(f"{insert} ON CONFLICT DO NOTHING RETURNING 1", base, *claim, clock()):
        raise RepeatedError("The write with this idempotency key has already been made.", "Do not send it again.")


def release(database: Database, base: int, claim: Claim) -> None:
    """For a key that was taken ahead of a write which then failed."""
    database.rows(f"DELETE FROM requests WHERE {_OF_A_CLAIM}", base, *claim)


def keep_reply(database: Database, base: int, claim: Claim, reply: str | None) -> bool:
    """False if this attempt does not hold the key."""
    return bool(database.rows(f"UPDATE requests SET reply = ? WHERE {_OF_A_CLAIM} RETURNING 1", reply, base, *claim))


def expire(database: Database) -> None:
    database.rows("DELETE FROM requests WHERE made_at < ?", shifted(clock(), days=-DAYS_KEPT))
