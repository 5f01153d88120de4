"""A base's webhook: its secret, and the parts of pull requests that it has been sent."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tenure.model.times import clock, shifted
from tenure.store.team.bases import COLUMNS, BaseRow
from tenure.store.team.database import Database

DAYS_KEPT = 180
"""After its last delivery, for a pull request that was not merged."""

_IS_LOOSE = "NOT EXISTS (SELECT 1 FROM resource_versions WHERE base = webhook_parts.base AND id = resource)"


def set_secret(database: Database, base: int, secret: str) -> None:
    """Unlike a token, it is kept as it is: a signature cannot be checked against a hash."""
    database.rows("INSERT INTO webhooks VALUES (?, ?) ON CONFLICT (base) DO UPDATE SET secret = ?", base, *[secret] * 2)


def delete_secret(database: Database, base: int) -> bool:
    return bool(database.rows("DELETE FROM webhooks WHERE base = ? RETURNING 1", base))


def find_secret(database: Database, name: str) -> tuple[BaseRow, str] | None:
    statement = f"SELECT {COLUMNS}, secret FROM bases JOIN webhooks ON base = id WHERE name = ?"
    return next(((BaseRow._make(row), secret) for *row, secret in database.rows(statement, name)), None)


def parts_of(database: Database, base: int, resource: str) -> dict[str, Any]:
    rows = database.rows("SELECT part, body FROM webhook_parts WHERE base = ? AND resource = ?", base, resource)
    return {part: json.loads(body) for part, body in rows}


def keep_parts(database: Database, base: int, resource: str, parts: Mapping[str, Any]) -> None:
    upsert = "ON CONFLICT (base, resource, part) DO UPDATE SET received_at = excluded.received_at, body = excluded.body"
    rows = ((base, resource, name, clock(), json.dumps(part)) for name, part in parts.items())
    database.each(f"INSERT INTO webhook_parts VALUES (?, ?, ?, ?, ?) {upsert}", rows)


def drop_parts(database: Database, base: int, resources: Sequence[str]) -> None:
    """Unless a snapshot still has the resource, and may bring it back."""
    database.rows(f"DELETE FROM webhook_parts WHERE base = ? AND resource IN ? AND {_IS_LOOSE}", base, list(resources))


def expire(database: Database, base: int) -> None:
    quiet = "SELECT resource FROM webhook_parts WHERE base = ? GROUP BY resource HAVING max(received_at) < ?"
    statement = f"DELETE FROM webhook_parts WHERE base = ? AND resource IN ({quiet}) AND {_IS_LOOSE}"
    database.rows(statement, base, base, shifted(clock(), days=-DAYS_KEPT))
