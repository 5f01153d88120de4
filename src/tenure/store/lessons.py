"""What each source has learned in one working tree. Disposable: it is learned again from the repository."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tenure.model.errors import StorageError
from tenure.store.durable import PATIENCE, LazyFile, discard, prefer_wal, unusable
from tenure.store.projection_file import is_damage

_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, revision TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lessons (
    source TEXT, id TEXT, digest TEXT NOT NULL, rank INTEGER NOT NULL, events TEXT NOT NULL, PRIMARY KEY (source, id)
)
"""


class LessonRow(NamedTuple):
    rank: int
    """Where several sources give one id, the lowest is used."""
    events: str
    """Packed, one to a line."""


class LessonStore(LazyFile):
    """The file is created by the first write. Until then, or if it is damaged, the store reads as empty."""

    def stamps(self) -> dict[str, str]:
        return dict(self._rows("SELECT name, stamp FROM sources"))

    def revision(self) -> str:
        """Changes when any lesson does. Empty if there has never been one."""
        return "".join(revision for _, revision in self._rows("SELECT name, revision FROM sources ORDER BY name"))

    def events(self) -> dict[str, str]:
        """By the lesson's id."""
        return dict(self._rows("SELECT id, events FROM lessons ORDER BY rank DESC"))

    def update(
        self, source: str, stamp: str, digests: Mapping[str, str], row: Callable[[str], LessonRow | None]
    ) -> None:
        """Make these the source's lessons, by id. `row` is asked only for those whose digest has changed."""
        with self._explained():
            connection = self._connect()
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                known = dict(connection.execute("SELECT id, digest FROM lessons WHERE source = ?", [source]))
                gone = [(source, id) for id, digest in known.items() if digests.get(id) != digest]
                changed = [(id, digest) for id, digest in digests.items() if known.get(id) != digest]
                added = [(source, id, digest, *made) for id, digest in changed if (made := row(id))]
                connection.executemany("DELETE FROM lessons WHERE source = ? AND id = ?", gone)
                connection.executemany("INSERT INTO lessons VALUES (?, ?, ?, ?, ?)", added)
                revision = os.urandom(6).hex() if gone or added else None
                connection.execute(
                    "INSERT INTO sources VALUES (?1, ?2, coalesce(?3, ''))"
                    " ON CONFLICT (name) DO UPDATE SET stamp = ?2, revision = coalesce(?3, revision)",
                    [source, stamp, revision],
                )

    def _rows(self, statement: str, *values: object) -> list[tuple[str, str]]:
        if self._connection or os.path.exists(self.path):
            with self._explained():
                return self._connect().execute(statement, values).fetchall()
        return []

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            if os.path.islink(self.path):
                discard(self.path)
            self._connection = sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)
            prefer_wal(self._connection)
            self._connection.executescript(f"PRAGMA trusted_schema = OFF; PRAGMA synchronous = NORMAL; {_SCHEMA}")
        return self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self.close()
            if not is_damage(error):
                raise unusable(self.path, error) from error
            with suppress(StorageError):
                discard(self.path)
