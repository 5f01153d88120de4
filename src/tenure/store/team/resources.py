"""The resources of one base, in a server's database."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any

from tenure.model.facts import Evidence
from tenure.store.resource_tables import OURS, ResourceTables
from tenure.store.team.audit import DueEntry
from tenure.store.team.bases import BaseRow, lock_base, renew_identity
from tenure.store.team.database import Database
from tenure.store.team.vectors import vectors_of
from tenure.store.team.webhooks import drop_parts


class HostedResources(ResourceTables):
    """For one request. Until that writes, the base's row tells their state, and whether there is anything to read."""

    def __init__(self, database: Database, row: BaseRow, audit: DueEntry | None = None) -> None:
        self._database = database
        self._row = row
        self._audit = audit
        self._is_row_old = False
        self._is_writing = self._has_changed = False

    def state(self) -> str:
        statement = "SELECT resources FROM bases WHERE id = ?"
        mark = self._database.value(statement, self._row.id) if self._is_row_old else self._row.resources
        return str(mark or "")

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._is_writing:
            yield
            return
        self._is_row_old = self._is_writing = True
        try:
            with self._database.transaction():
                lock_base(self._database, self._row.id)
                yield
        finally:
            self._is_writing = self._has_changed = False

    def remove(self, ids: Sequence[str]) -> None:
        super().remove(ids)
        drop_parts(self._database, self._row.id, ids)

    def erase(self, ids: Sequence[str]) -> None:
        super().erase(ids)
        drop_parts(self._database, self._row.id, ids)
        vectors_of(self._database, self._row, "passages").delete_owned(ids)
        renew_identity(self._database, self._row.id)

    def scrub(self) -> None:
        self._database.scrub()

    def _advance(self) -> int:
        if not self._has_changed:
            # A count would come round again after a restore from a backup, and a replica would trust its old cache.
            mark = 1 + secrets.randbits(62)
            self._database.rows("UPDATE bases SET resources = ? WHERE id = ?", mark, self._row.id)
            if self._audit:
                self._audit.make()
            self._has_changed = True
        advance = "ON CONFLICT (base) DO UPDATE SET revision = resource_store.revision + 1 RETURNING revision"
        return int(self._database.value(f"INSERT INTO resource_store VALUES (?, 1) {advance}", self._row.id))

    def _run(self, statement: str, *values: object) -> list[Any]:
        if not (self._row.resources or self._is_row_old):
            return []
        bound, statement = list(values), statement.replace("@", "resource_")
        while OURS in statement:
            bound.insert(statement.count("?", 0, statement.index(OURS)), self._row.id)
            statement = statement.replace(OURS, "base = ?", 1)
        return self._database.rows(statement, *bound)

    def _insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        statement = f"INSERT INTO resource_{table} (base, {columns}) VALUES (?, ?{', ?' * columns.count(',')})"
        self._database.each(statement, [(self._row.id, *row) for row in rows])

    def _key(self, evidence: Evidence) -> str:
        """A long address would not fit in one of PostgreSQL's indexes."""
        return blake2b(super()._key(evidence).encode(errors="replace"), digest_size=16).hexdigest()
