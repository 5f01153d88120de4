"""One replica: what its requests share, none of which needs to survive it."""

import os
import re
import threading
import time
from collections import OrderedDict
from pathlib import Path

from tenure.bases.hosted import HostedBase, hosted
from tenure.model.errors import StorageError, TenureError, UnavailableError
from tenure.repo.project import Project, user_folder
from tenure.server.access import Caller
from tenure.server.errors import BusyError, InternalError, status_of
from tenure.server.lanes import Lanes
from tenure.server.metrics import Metrics
from tenure.server.rates import Buckets
from tenure.server.settings import FAILURES_A_SECOND, FAILURES_AT_ONCE, Settings
from tenure.server.site import Site
from tenure.server.token_checks import TokenChecks
from tenure.store.team import tokens
from tenure.store.team.audit import DueEntry
from tenure.store.team.bases import BaseRow
from tenure.store.team.requests import Claim

_QUIET = 2.0
"""Seconds without an operation, after which a replica counts as idle."""


class _Stopped(BaseException):
    """Not a TenureError, which an operation might take for one bad item, and carry on."""


class Service:
    def __init__(self, site: Site, settings: Settings, cache: Path) -> None:
        self.site, self.settings, self.cache = site, settings, cache
        self.database = site.database
        self.lanes = Lanes()
        self.metrics = Metrics(self.lanes.all)
        self.stopping = threading.Event()
        self.token_checks = TokenChecks(site.database)
        self.token_rates = Buckets(settings.rate, 2 * settings.rate)
        self.failure_rates = Buckets(FAILURES_A_SECOND, FAILURES_AT_ONCE)
        self.refusal_rates = Buckets(1 / 60, 200)
        """Of a token's refusals that go into the audit trail."""
        self.used: dict[str, str] = {}
        """When each token was last used, until a chore saves it."""
        self.codes: dict[str, str] = {}
        """The token that each one-time link of `tenure ui` gives."""
        self.local_replies: OrderedDict[str, str] = OrderedDict()
        """By idempotency key. They are not stored, since `tenure forget` would not find them."""
        self.lost_at = 0.0
        """When the database last failed to check a token. Like `last_call`, on the monotonic clock."""
        self.last_call = 0.0
        self.indexed: dict[int, object] = {}
        """What each base was when its keyword index was last brought up to date in the background."""
        self.embedded_after = 0.0
        """The last call after which the working tree had all its vectors."""
        self._hidden = _hidden_places(site, cache)

    def project_of(
        self, base: BaseRow, caller: Caller | None = None, claim: Claim | None = None, audit: DueEntry | None = None
    ) -> Project:
        """What an operation runs against."""

        def others() -> list[HostedBase]:
            opened = tokens.bases_of(self.database, caller.token) if caller else []
            rows = (row for row, _ in opened if row.id != base.id and not self.site.tree_of(row))
            return [hosted(self.database, row, self.cache) for row in rows]

        return self.site.tree_of(base) or hosted(
            self.database, base, self.cache, claim=claim, audit=audit, others=others
        )

    def is_idle(self) -> bool:
        is_working = any(lane.load for lane in (self.lanes.reads, self.lanes.writes, self.lanes.bulk))
        return not (is_working or self.stopping.is_set()) and time.monotonic() - self.last_call > _QUIET

    def give_way(self, stage: str, done: int, total: int) -> None:
        """As an operation's progress, this unwinds it once the time to finish is over."""
        if self.stopping.is_set():
            raise _Stopped

    def discreet(self, message: str) -> str:
        """Without the places where this server keeps things."""
        return self._hidden.sub("…", message)

    def shown(self, error: BaseException) -> TenureError:
        """The error as a caller may see it."""
        if isinstance(error, UnavailableError) and not isinstance(error, BusyError):
            return UnavailableError("The server cannot use its database now.", "Try again shortly.")
        if not isinstance(error, TenureError) or status_of(error) == 500:
            what = "cannot use its storage" if isinstance(error, StorageError) else "has a bug"
            return InternalError(f"The server {what}.", "Its log has the cause, under this reply's X-Request-Id.")
        error.problem, error.remedy = self.discreet(error.problem), self.discreet(error.remedy)
        return error


def _hidden_places(site: Site, cache: Path) -> re.Pattern[str]:
    project = site.project
    folders = [cache, user_folder(), Path.home(), *([project.root, project.common_dir] if project else [])]
    places = {form for folder in folders if folder and folder != folder.parent for form in _forms(folder)}
    longest_first = sorted({*places, site.database.shown}, key=len, reverse=True)
    return re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])")


def _forms(folder: Path) -> tuple[str, str]:
    return str(folder), os.path.realpath(folder)
