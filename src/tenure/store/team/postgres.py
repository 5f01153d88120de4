"""A server's database on PostgreSQL, with pgvector."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from tenure.model.errors import InvalidInputError, StorageError, UnavailableError
from tenure.store.team.database import Database, Values

CONNECTIONS = 20
"""The most that one replica opens. A thread takes one at a time."""
_PATIENCE = 5
"""Seconds to wait for a connection."""
_SCHEMA_LOCK = int.from_bytes(b"tenure")
# A replica that hangs in a write must not hold its base for ever, and a write is acknowledged only once it is on disk.
_SETTINGS = (
    "SET LOCAL idle_in_transaction_session_timeout = '10min'; SET LOCAL lock_timeout = '2min';"
    " SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)

Connection = psycopg.Connection[Any]


class PostgresDatabase(Database):
    words = MappingProxyType(
        {
            "serial": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
            "key": 'TEXT COLLATE "C"',
            "bytes": "BYTEA",
            "vector": "vector",
            "enable_vectors": "CREATE EXTENSION IF NOT EXISTS vector",
        }
    )

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            given = conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            # The driver's message would repeat the password.
            raise InvalidInputError(
                "The database's URL cannot be read.", "Write postgresql://USER:PASSWORD@HOST:PORT/NAME."
            ) from None
        place = ":".join(str(given[part]) for part in ("host", "port") if part in given)
        self.shown = f"postgresql://{place}/{given.get('dbname', '')}"
        defaults: dict[str, Any] = {"connect_timeout": _PATIENCE, "tcp_user_timeout": 30_000, "keepalives_idle": 30}
        fixed = {"autocommit": True, "client_encoding": "UTF8"}
        options: dict[str, Any] = {**defaults, "application_name": "tenure", **given, **fixed}
        # The pool would only say that it timed out, not why.
        with _explained(self.shown, "Check that it is running, and the host, port, name, user and password given."):
            psycopg.connect(**options).close()
        # It waits longer after each failure, so it gives up soon, and the next request starts it again.
        self._pool = ConnectionPool(
            kwargs=options, min_size=1, max_size=CONNECTIONS, timeout=_PATIENCE, reconnect_timeout=2, open=True
        )

    def close(self) -> None:
        self._pool.close()

    def ping(self) -> None:
        super().ping()
        if self.value("SELECT current_setting('transaction_read_only')") == "on":
            raise UnavailableError(f"{self.shown} is read-only.", "Connect to the primary.")

    def _has_table(self, name: str) -> bool:
        return bool(self.value("SELECT to_regclass(?) IS NOT NULL", name))

    def _alone(self, statement: str, values: Values) -> list[Any]:
        """A connection from before the database restarted fails once. Only a read is safe to repeat."""
        try:
            return super()._alone(statement, values)
        except UnavailableError as error:
            if not statement.startswith("SELECT") or not isinstance(error.__cause__, _BrokenError):
                raise
            return super()._alone(statement, values)

    @contextmanager
    def _borrowed(self) -> Iterator[Connection]:
        connection = self._pool.getconn()
        try:
            yield connection
        except psycopg.OperationalError as error:
            if not connection.broken:
                raise
            self._pool.check()
            raise _BrokenError(str(error)) from error
        finally:
            self._pool.putconn(connection)

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        # The driver's own block would spend a round trip on BEGIN alone.
        try:
            connection.execute(f"BEGIN; {_SETTINGS}", prepare=False)
            yield
        except BaseException:
            with suppress(psycopg.Error):
                connection.rollback()
            raise
        connection.commit()

    def _execute(self, connection: Connection, statement: str, values: Values) -> list[Any]:
        cursor = connection.execute(_translated(statement), values)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def _execute_many(self, connection: Connection, statement: str, rows: Iterable[Values]) -> None:
        connection.cursor().executemany(_translated(statement), rows)

    def _lock_schema(self) -> None:
        self.rows("SELECT pg_advisory_xact_lock(?)", _SCHEMA_LOCK)

    def _explained(self) -> AbstractContextManager[None]:
        return _explained(self.shown)


class _BrokenError(psycopg.OperationalError):
    """The connection was lost."""


@contextmanager
def _explained(shown: str, if_away: str = "Try again when it is back.") -> Iterator[None]:
    try:
        yield
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile) as error:
        remedy = "Install pgvector on that server, and have a superuser run CREATE EXTENSION vector in the database."
        raise StorageError(f"Cannot use {shown}: {_cause(error)}.", remedy) from error
    except psycopg.errors.InsufficientPrivilege as error:
        remedy = "Its user must be able to create tables, and a superuser must once run CREATE EXTENSION vector in it."
        raise StorageError(f"Cannot use {shown}: {_cause(error)}.", remedy) from error
    except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction) as error:
        raise UnavailableError(f"Cannot use {shown}: {_cause(error)}.", if_away) from error


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")


@lru_cache(1024)
def _translated(statement: str) -> bytes:
    return (
        statement.replace("%", "%%")
        .replace("NOT IN ?", "<> ALL(?)")
        .replace("IN ?", "= ANY(?)")
        .replace("?", "%s")
        .encode()
    )
