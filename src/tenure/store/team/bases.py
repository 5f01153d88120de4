"""The list of a server's bases."""

import os
import re
from typing import NamedTuple

from tenure.model.addresses import BASE_NAME
from tenure.model.errors import AlreadyExistsError, InvalidInputError
from tenure.model.times import clock, shown
from tenure.store.team.database import Database


class BaseRow(NamedTuple):
    """A base as it was when this row was read. The last four fields tell a replica whether its cache still holds."""

    id: int
    name: str
    created_at: str
    identity: str
    """Random. It is made anew when something is erased, so that every copy is dropped."""
    revision: int
    """That of its last event."""
    resources: int
    """Changes with its resources. Zero if it never had any."""
    graph: str
    """The digest of its published graph, or empty."""


COLUMNS = ", ".join(f"bases.{name}" for name in BaseRow._fields)


def create_base(database: Database, name: str) -> BaseRow:
    if not re.fullmatch(BASE_NAME, name):
        raise InvalidInputError(
            f"A base cannot be called {name[:80]!r}.",
            "Use up to 63 small letters, digits, dots, hyphens and underscores, starting with a letter or a digit.",
        )
    insert = "INSERT INTO bases (name, created_at, identity) VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING"
    for row in database.rows(f"{insert} RETURNING {', '.join(BaseRow._fields)}", name, shown(clock()), _identity()):
        return BaseRow._make(row)
    raise AlreadyExistsError(f"There is already a base called {name}.", "Choose another name.")


def find_base(database: Database, name: str) -> BaseRow | None:
    if not re.fullmatch(BASE_NAME, name):
        return None
    return next(map(BaseRow._make, database.rows(f"SELECT {COLUMNS} FROM bases WHERE name = ?", name)), None)


def all_bases(database: Database) -> list[BaseRow]:
    return list(map(BaseRow._make, database.rows(f"SELECT {COLUMNS} FROM bases ORDER BY name")))


def delete_base(database: Database, id: int) -> None:
    """With every row that is keyed by it."""
    database.rows("DELETE FROM bases WHERE id = ?", id)


def lock_base(database: Database, id: int) -> BaseRow:
    """Keep the base's other writers out until this transaction ends, and give its latest row."""
    statement = f"UPDATE bases SET revision = revision WHERE id = ? RETURNING {', '.join(BaseRow._fields)}"
    return _only(database.rows(statement, id))


def read_base(database: Database, id: int) -> BaseRow:
    return _only(database.rows(f"SELECT {COLUMNS} FROM bases WHERE id = ?", id))


def _only(rows: list[tuple[object, ...]]) -> BaseRow:
    if not rows:
        raise InvalidInputError("The base was deleted meanwhile.")
    return BaseRow._make(rows[0])


def renew_identity(database: Database, id: int) -> None:
    """Make every replica and follower drop what it holds of a base. Call it in the transaction that erases."""
    database.rows("UPDATE bases SET identity = ? WHERE id = ?", _identity(), id)
    database.rows("DELETE FROM checkpoints WHERE base = ?", id)
    database.rows("UPDATE requests SET reply = NULL WHERE base = ?", id)


def _identity() -> str:
    return os.urandom(16).hex()
