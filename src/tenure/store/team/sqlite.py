"""A server's database in one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import Any

from tenure.model.errors import StorageError, UnavailableError
from tenure.store.durable import AMONG, connect_durably, prefer_wal, scrub, unusable
from tenure.store.team.database import Database, Values


class SqliteDatabase(Database):
    words = MappingProxyType(
        {
            "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
            "key": "TEXT",
            "bytes": "BLOB",
            "vector": "BLOB",
            "enable_vectors": "",
        }
    )

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.shown = f"sqlite:///{path}"
        self._idle: list[sqlite3.Connection] = []
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            pass
        except OSError as error:
            raise StorageError(f"Cannot create {path}: {error.strerror}.", "Name a file that can be written.") from None
        self._file = self._identity()

    def ping(self) -> None:
        """On a new connection, since an old one answers from its cache."""
        with self._explained(), self._borrowed(), closing(connect_durably(self.path)) as connection:
            connection.execute("SELECT max(version) FROM migrations").fetchall()
        if not os.access(self.path, os.W_OK):
            raise UnavailableError(f"{self.path} is read-only.", "Check its permissions, and its disk.")

    def scrub(self) -> None:
        scrub(self.path, self.rows)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _has_table(self, name: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", name))

    def _identity(self) -> int | None:
        try:
            return os.stat(self.path).st_ino
        except OSError:
            return None

    @contextmanager
    def _borrowed(self) -> Iterator[sqlite3.Connection]:
        # An open connection would go on taking writes, into a file that nobody can find again.
        if self._identity() != self._file:
            raise UnavailableError(f"{self.path} was deleted or replaced while in use.", "Start the server again.")
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = connect_durably(self.path, check_same_thread=False)
            connection.execute("PRAGMA foreign_keys = ON")
            prefer_wal(connection)
        try:
            yield connection
        finally:
            self._idle.append(connection)

    def _transaction(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        connection.execute("BEGIN IMMEDIATE")
        return connection

    def _execute(self, connection: sqlite3.Connection, statement: str, values: Values) -> list[Any]:
        statement = statement.replace("IN ?", AMONG)
        bound = [json.dumps(value) if isinstance(value, list) else value for value in values]
        return connection.execute(statement, bound).fetchall()

    def _execute_many(self, connection: sqlite3.Connection, statement: str, rows: Iterable[Values]) -> None:
        connection.executemany(statement, rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            refusal = unusable(self.path, error)
            raise UnavailableError(refusal.problem, refusal.remedy) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise StorageError(f"The database {self.path} is damaged: {error}.", "Restore it from a backup.") from error
