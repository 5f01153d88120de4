"""A projection's connection: its transactions, its errors, and how a read that meets damage has it mended."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tenure.model.errors import StorageError
from tenure.store.durable import PATIENCE, prefer_wal, unusable

_NOT_DAMAGE = ("locked", "disk is full", "I/O", "unable to open", "readonly")


class ProjectionError(StorageError):
    """The projection cannot be used. Its sources are intact."""

    path: Path | None = None
    is_damaged = False


class ProjectionFile:
    """With no path, it is held in memory. One thread uses it at a time."""

    def __init__(self, path: Path | None) -> None:
        self.mend: Callable[[], None] | None = None
        """Rebuilds the projection, if a read finds it damaged."""
        self._open(path)

    def reopen(self, path: Path | None) -> None:
        self.close()
        self._open(path)

    def _open(self, path: Path | None) -> None:
        self.path = path
        self.is_mapped = self._is_writing = self._has_tables = False
        with self._explained():
            self._connection = sqlite3.connect(
                path or ":memory:", timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            self._rows("PRAGMA trusted_schema = OFF")
            self._rows("PRAGMA synchronous = NORMAL")
            self._rows("PRAGMA cache_size = -64000")
            with self._explained():
                prefer_wal(self._connection)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """What is read inside is of one moment, whatever others write, and takes one lock. Nothing may be written."""
        if self._connection.in_transaction:
            yield
            return
        self._rows("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self._is_writing:
            yield
            return
        self._rows("BEGIN IMMEDIATE")
        self._is_writing = True
        try:
            yield
            self._rows("COMMIT")
        finally:
            self._is_writing = False
            self._connection.rollback()

    def map_into_memory(self) -> None:
        """For one that stays open while others write: each of their writes empties its own cache of pages."""
        self._rows("PRAGMA mmap_size = 1000000000")
        self.is_mapped = True

    def _rows(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except sqlite3.DatabaseError as cause:
            mend, self.mend = self.mend, None
            if not mend or not is_damage(cause) or self._is_writing:
                raise self._error(cause) from cause
        mend()
        self.mend = None
        return self._rows(statement, *values)

    def _each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._explained():
            self._connection.executemany(statement, rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as cause:
            raise self._error(cause) from cause

    def _error(self, cause: sqlite3.DatabaseError) -> ProjectionError:
        refusal = unusable(self.path, cause)
        error = ProjectionError(refusal.problem, refusal.remedy)
        error.path = self.path
        error.is_damaged = is_damage(cause)
        return error


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return not any(sign in str(error) for sign in _NOT_DAMAGE)
