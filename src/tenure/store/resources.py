"""The file that holds the resources of one clone."""

import json
from collections.abc import Sequence
from typing import Any

from tenure.store.durable import AMONG, DurableFile
from tenure.store.resource_tables import OURS, ResourceTables

RESOURCES = "resources.db"

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE store (identity TEXT NOT NULL, revision INTEGER NOT NULL)",
        "INSERT INTO store VALUES (lower(hex(randomblob(16))), 0)",
        # A version is there from the revision `added` until `removed`.
        """CREATE TABLE versions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, added INTEGER NOT NULL, removed INTEGER,
            id TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL, source TEXT NOT NULL,
            file TEXT, sections INTEGER NOT NULL, ingested_at TEXT NOT NULL,
            stamp TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX versions_by_id ON versions (id)",
        "CREATE INDEX whole_files ON versions (name, id) WHERE removed IS NULL AND name = file",
        "CREATE TABLE names (name TEXT, version INTEGER, PRIMARY KEY (name, version)) WITHOUT ROWID",
        "CREATE INDEX names_by_version ON names (version)",
        "CREATE TRIGGER drop_names AFTER DELETE ON versions BEGIN DELETE FROM names WHERE version = old.number; END",
        "CREATE TABLE cursors (source TEXT PRIMARY KEY, cursor TEXT NOT NULL)",
        "CREATE TABLE snapshots (id TEXT PRIMARY KEY, revision INTEGER NOT NULL)",
        "CREATE TABLE forgotten (id TEXT PRIMARY KEY)",
    ),
]


class ResourceStore(DurableFile, ResourceTables):
    what = "resource store"
    if_damaged = "Restore it from a backup, or move it aside and ingest again."

    def _migrations(self) -> Sequence[Sequence[str]]:
        return MIGRATIONS

    def state(self) -> str:
        return "".join(f"{identity} {revision}" for identity, revision in self._rows("SELECT * FROM store"))

    def _run(self, statement: str, *values: object) -> list[Any]:
        statement = statement.replace("@", "").replace(OURS, "1").replace("IN ?", AMONG)
        return self._rows(statement, *(json.dumps(each) if isinstance(each, list) else each for each in values))

    def _insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        for row in rows:
            self._rows(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", *row)
