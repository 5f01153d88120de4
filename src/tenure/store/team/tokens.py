"""Tokens and what they grant. Only a token's digest is kept: it is too long to guess, so a plain hash is enough."""

import hashlib
import os
from collections.abc import Collection, Mapping
from itertools import chain
from typing import NamedTuple

from tenure.model.times import clock
from tenure.store.team.bases import COLUMNS, BaseRow
from tenure.store.team.database import Database

FORM = r"tnr_[0-9a-f]{48}"
ID_FORM = r"[0-9a-f]{12}"


class TokenRow(NamedTuple):
    id: str
    name: str
    everywhere: str | None
    """Its role in every base, present or to come. `admin` makes it an operator's."""
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    used_at: str | None


class Presented(NamedTuple):
    """A token in force, and the base that was asked for with it."""

    token: TokenRow
    base: BaseRow | None
    granted: str | None


_TOKEN = ", ".join(f"tokens.{name}" for name in TokenRow._fields)
_PRESENTED = f"""SELECT digest, column2, grants.role, {_TOKEN}, {COLUMNS} FROM (VALUES {{}}) AS asked
    JOIN tokens ON digest = column1 LEFT JOIN bases ON bases.name = column2
    LEFT JOIN grants ON grants.token = tokens.id AND grants.base = bases.id
    WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)"""


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(
    database: Database, name: str, grants: Mapping[int, str], everywhere: str | None = None, expires: str | None = None
) -> tuple[TokenRow, str]:
    """`grants` gives a role for each base's id. The secret is returned now, and can never be read again."""
    secret = f"tnr_{os.urandom(24).hex()}"
    row = TokenRow(os.urandom(6).hex(), name, everywhere, clock(), expires, None, None)
    with database.transaction():
        columns = ", ".join(TokenRow._fields)
        database.rows(
            f"INSERT INTO tokens ({columns}, digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row, digest_of(secret)
        )
        database.each("INSERT INTO grants (token, base, role) VALUES (?, ?, ?)", [(row.id, *g) for g in grants.items()])
    return row, secret


def present(database: Database, digest: str, base: str) -> Presented | None:
    return present_all(database, [(digest, base)]).get((digest, base))


def present_all(database: Database, asked: Collection[tuple[str, str]]) -> dict[tuple[str, str], Presented]:
    """All that some requests need to know, in one read. Each gives a token's digest and a base's name."""
    statement = _PRESENTED.format(", ".join(["(?, ?)"] * len(asked)))
    found = {}
    for digest, name, granted, *row in database.rows(statement, *chain.from_iterable(asked), clock()):
        token, base = row[: len(TokenRow._fields)], row[len(TokenRow._fields) :]
        found[digest, name] = Presented(
            TokenRow._make(token), None if base[0] is None else BaseRow._make(base), granted
        )
    return found


def bases_of(database: Database, token: TokenRow) -> list[tuple[BaseRow, str]]:
    """Each base that the token opens, with its role there. A grant is never weaker than its role everywhere."""
    join = "LEFT JOIN" if token.everywhere else "JOIN"
    statement = f"""SELECT coalesce(role, ?), {COLUMNS} FROM bases
        {join} grants ON base = bases.id AND token = ? ORDER BY name"""
    return [(BaseRow._make(row), role) for role, *row in database.rows(statement, token.everywhere, token.id)]


def all_tokens(database: Database, id: str | None = None) -> list[tuple[TokenRow, dict[str, str]]]:
    """Oldest first, each with its role by base's name. With `id`, only that one."""
    statement = f"""SELECT bases.name, role, {_TOKEN} FROM tokens
        LEFT JOIN grants ON token = tokens.id LEFT JOIN bases ON bases.id = base
        {"" if id is None else "WHERE tokens.id = ?"} ORDER BY tokens.created_at, tokens.id, bases.name"""
    found: dict[TokenRow, dict[str, str]] = {}
    for base, role, *row in database.rows(statement, *([] if id is None else [id])):
        found.setdefault(TokenRow._make(row), {}).update({base: role} if base else {})
    return list(found.items())


def has_tokens(database: Database) -> bool:
    """Whether any is in force."""
    statement = "SELECT 1 FROM tokens WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?) LIMIT 1"
    return bool(database.rows(statement, clock()))


def revoke(database: Database, id: str) -> None:
    database.rows("UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL", clock(), id)


def revoke_those_of_no_base(database: Database) -> None:
    database.rows(
        "UPDATE tokens SET revoked_at = ? WHERE revoked_at IS NULL AND everywhere IS NULL"
        " AND NOT EXISTS (SELECT 1 FROM grants WHERE token = tokens.id)",
        clock(),
    )


def note_use(database: Database, times: Mapping[str, str]) -> None:
    """In the order of their ids, so that two replicas cannot deadlock."""
    statement = "UPDATE tokens SET used_at = ? WHERE id = ? AND (used_at IS NULL OR used_at < ?)"
    database.each(statement, [(time, id, time) for id, time in sorted(times.items())])
