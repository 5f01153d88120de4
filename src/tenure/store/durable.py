"""What the databases share: waiting for a lock, migrating, erasing bytes or files, and explaining a failure."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tenure.model.errors import NewerFormatError, StorageError

PATIENCE = 120
"""Seconds to wait for another process that is writing."""
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a JSON list, which unlike a row of parameters may have any length."""


class LazyFile:
    """A database that is opened when it is first needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


class DurableFile(LazyFile):
    """A database that cannot be rebuilt. It is created by the first write, and until then reads as empty."""

    what: str
    """What messages call it."""
    if_damaged: str

    def _migrations(self) -> Sequence[Sequence[str]]:
        raise NotImplementedError

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock that orders all writers. What is written inside is on disk once this returns."""
        with self._explained():
            connection = self._connection or self._connect()
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    def scrub(self) -> None:
        scrub(self.path, self._rows)

    def _rows(self, statement: str, *values: object) -> list[Any]:
        return list(self._stream(statement, *values))

    def _stream(self, statement: str, *values: object) -> Iterator[Any]:
        if self._connection or os.path.exists(self.path):
            with self._explained():
                yield from iter((self._connection or self._connect()).execute(statement, values).fetchone, None)

    def _connect(self) -> sqlite3.Connection:
        try:
            return self._connect_to(self.path)
        except sqlite3.OperationalError:
            # Even reading needs a second file beside it, which a sandbox may forbid. With no write-ahead file
            # there, it is whole and nobody is writing it.
            if os.access(self.path.parent, os.W_OK) or os.path.exists(f"{self.path}-wal"):
                raise
            return self._connect_to(f"{self.path.as_uri()}?immutable=1")

    def _connect_to(self, place: Path | str) -> sqlite3.Connection:
        connection = connect_durably(place)
        try:
            version = self._version(connection)
            prefer_wal(connection)
            if version < len(self._migrations()):
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    for step in self._migrations()[self._version(connection) :]:
                        for statement in step:
                            connection.execute(statement)
                    connection.execute(f"PRAGMA user_version = {len(self._migrations())}")
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations()):
            raise NewerFormatError(
                f"{self.path} is in {self.what.split()[-1]} format {version}, and this release reads formats up to"
                f" {len(self._migrations())}.",
                "Upgrade Tenure. Nothing was changed.",
            )
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise unusable(self.path, error) from error
        except sqlite3.DatabaseError as error:
            raise StorageError(f"The {self.what} {self.path} is damaged: {error}.", self.if_damaged) from error


def connect_durably(place: Path | str, *, check_same_thread: bool = True) -> sqlite3.Connection:
    """A text is taken for a URI."""
    connection = sqlite3.connect(
        place, timeout=PATIENCE, isolation_level=None, check_same_thread=check_same_thread, uri=isinstance(place, str)
    )
    try:
        for pragma in ("synchronous = EXTRA", "fullfsync = ON", "secure_delete = ON", "trusted_schema = OFF"):
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def prefer_wal(connection: sqlite3.Connection) -> None:
    """Changing the mode fails at once, without waiting, while another process has the file. Either mode is safe."""
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")


def scrub(path: object, run: Callable[[str], list[Any]]) -> None:
    """Rewrite a database and empty its write-ahead file, so that neither keeps deleted bytes."""
    run("VACUUM")
    if any(is_busy for is_busy, *_ in run("PRAGMA wal_checkpoint(TRUNCATE)")):
        raise StorageError(f"Another process is still reading {path}.", "Forget the fact again when it is done.")


def discard(path: Path | str) -> None:
    """Delete a database. It goes last, so that no journal is ever left for the next file of that name to replay."""
    try:
        for suffix in ("-wal", "-shm", "-journal", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot delete {path}: {error.strerror}.", "Delete it by hand.") from error


def unusable(path: object, error: sqlite3.Error) -> StorageError:
    """The error for a database that is sound, but cannot be used now."""
    if "locked" in str(error):
        return StorageError(f"Another process has held {path} for {PATIENCE} seconds.", "Try again when it is done.")
    return StorageError(f"Cannot use {path}: {error}.", "Check the free space and the permissions, then try again.")
