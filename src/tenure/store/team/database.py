"""What the two engines share: statements, transactions and migrations."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, ClassVar

from tenure.model.errors import NewerFormatError
from tenure.store.team.schema import MIGRATIONS

Values = Sequence[object]


class _Current(threading.local):
    connection: Any = None
    """That of this thread's transaction."""
    ending: ExitStack


class Database:
    """Safe to share among threads. In a statement, `?` takes a value and `IN ?` takes a list."""

    words: ClassVar[Mapping[str, str]]
    """What the engine calls each `{word}` in the schema."""
    shown: str
    """Its URL, without a password."""

    def __init__(self) -> None:
        self._current = _Current()

    def rows(self, statement: str, *values: object) -> list[Any]:
        if self._current.connection:
            with self._explained():
                return self._execute(self._current.connection, statement, values)
        return self._alone(statement, values)

    def value(self, statement: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(statement, *values)), None)

    def each(self, statement: str, rows: Iterable[Values]) -> None:
        with self.transaction(), self._explained():
            self._execute_many(self._current.connection, statement, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that this thread writes inside is durable afterwards, or none of it. An inner one joins the outer."""
        if self._current.connection:
            yield
            return
        with self._explained(), ExitStack() as ending:
            connection = ending.enter_context(self._borrowed())
            ending.callback(setattr, self._current, "connection", None)
            ending.enter_context(self._transaction(connection))
            self._current.connection, self._current.ending = connection, ending
            yield

    def commit(self) -> None:
        """End this thread's transaction early."""
        with self._explained():
            self._current.ending.close()

    def migrate(self, steps: Sequence[Sequence[str]] = MIGRATIONS) -> None:
        """Bring the schema up to date. Of two that start together, one does it and the other waits."""
        with self.transaction():
            self._lock_schema()
            self.rows("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)")
            version = self.value("SELECT max(version) FROM migrations") or 0
            if version > len(steps):
                raise NewerFormatError(
                    f"{self.shown} is in format {version}, and this release reads formats up to {len(steps)}.",
                    "Upgrade Tenure. Nothing was changed.",
                )
            for number, step in enumerate(steps[version:], version + 1):
                for statement in filter(None, (each.format_map(self.words) for each in step)):
                    self.rows(statement)
                self.rows("INSERT INTO migrations VALUES (?)", number)

    def ping(self) -> None:
        """Raise unless it answers, and would take a write."""
        self.rows("SELECT max(version) FROM migrations")

    def is_set_up(self) -> bool:
        """Whether it has Tenure's tables. Another program may well have one called `migrations`."""
        return all(map(self._has_table, ("migrations", "bases", "grants")))

    def scrub(self) -> None:
        """Keep no deleted bytes, as far as the engine lets a client see to that."""

    def close(self) -> None:
        raise NotImplementedError

    def _alone(self, statement: str, values: Values) -> list[Any]:
        with self._explained(), self._borrowed() as connection:
            return self._execute(connection, statement, values)

    def _has_table(self, name: str) -> bool:
        raise NotImplementedError

    def _borrowed(self) -> AbstractContextManager[Any]:
        raise NotImplementedError

    def _transaction(self, connection: Any) -> AbstractContextManager[object]:
        raise NotImplementedError

    def _execute(self, connection: Any, statement: str, values: Values) -> list[Any]:
        raise NotImplementedError

    def _execute_many(self, connection: Any, statement: str, rows: Iterable[Values]) -> None:
        raise NotImplementedError

    def _explained(self) -> AbstractContextManager[None]:
        raise NotImplementedError

    def _lock_schema(self) -> None:
        """Needed only where a transaction does not itself keep other writers out."""
