"""One read of the database checks the tokens of all the requests that wait, so a busy replica reads less for each.

A check is always made after its request has come. So the request sees every write and revocation acknowledged before.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tenure.store.team import tokens
from tenure.store.team.database import Database

_MOST_AT_ONCE = 16
_HOLDS = 0.5
"""Seconds. A request that has waited longer since its check is checked again."""


@dataclass(eq=False, slots=True)
class _Check:
    digest: str
    base: str
    found: tokens.Presented | None = None
    holds_until: float = 0


class TokenChecks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unchecked: dict[_Check, None] = {}
        """In the order of their coming."""

    @contextmanager
    def waiting(self, digest: str, base: str) -> Iterator[Callable[[], tokens.Presented | None]]:
        """Gives the check to call. Inside, another request's thread may make it along with its own."""
        self._unchecked[check := _Check(digest, base)] = None
        try:
            yield lambda: self._outcome(check)
        finally:
            self._unchecked.pop(check, None)

    def _outcome(self, check: _Check) -> tokens.Presented | None:
        if (now := time.monotonic()) >= check.holds_until:
            batch = {check, *list(self._unchecked)[: _MOST_AT_ONCE - 1]}
            for each in batch:
                self._unchecked.pop(each, None)
            found = tokens.present_all(self._database, {(each.digest, each.base) for each in batch})
            for each in batch:
                each.found, each.holds_until = found.get((each.digest, each.base)), now + _HOLDS
        return check.found
