"""Let a request with a token through to a thread, at the cost of at most one read of the database."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from starlette.requests import Request

from tenure.model.addresses import BASE_NAME
from tenure.model.errors import ForbiddenError, StorageError, TenureError, UnavailableError
from tenure.model.times import clock
from tenure.server.access import Caller
from tenure.server.bodies import declared_size, read_body
from tenure.server.errors import RateLimitedError, UnauthorizedError
from tenure.server.guard import note
from tenure.server.lanes import Lane
from tenure.server.service import Service
from tenure.server.settings import LARGEST_BODY
from tenure.store.team import audit, tokens

Done = TypeVar("Done")

_SMALL_BODY = 65_536
"""Bytes that are read before it is known who sends them."""


class Gate:
    """One request's way in. Making it already refuses a request with no token, or over its rate."""

    def __init__(self, service: Service, request: Request, route: str) -> None:
        self._service, self._request, self._route = service, request, route
        named = request.path_params.get("base", "")
        self._base = named if re.fullmatch(BASE_NAME, named) else ""
        self._address = request.client.host[:64] if request.client else ""
        self._came_at = time.monotonic()
        note(request, route=route)
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise self._failure("The Authorization header lacks `Bearer`." if scheme else "This route needs a token.")
        if not re.fullmatch(tokens.FORM, secret.strip()):
            found = f"{len(secret.strip()):,} characters" if secret.strip() else "nothing"
            raise self._failure(f"`Bearer` is followed by {found}, not by a token: tnr_ and 48 hexadecimal digits.")
        self._digest = tokens.digest_of(secret.strip())
        self._is_known = self._digest in service.token_rates
        if self._is_known and not service.token_rates.take(self._digest):
            rate = service.settings.rate
            raise RateLimitedError(f"This token may make {rate:,} requests a second.", "Try again in a second.")

    async def enter(self, lane: Lane, work: Callable[[Caller], Done]) -> Done:
        service = self._service
        if not self._is_known and service.failure_rates.is_empty(self._address):
            # A proxy's clients may share an address, so a good token must still get in.
            if service.lanes.suspects.is_full:
                raise _too_many_failures()
            alone = partial(tokens.present, service.database, self._digest, self._base)
            await service.lanes.suspects.run(lambda: self._identify(alone))
        with service.token_checks.waiting(self._digest, self._base) as check:
            return await lane.run(lambda: self.audited(self._identify(check), self._route, work))

    async def screen(self, admit: Callable[[Caller], object] = id, *, always: bool = False) -> None:
        """Check the token ahead of a body that is not small, so that a stranger cannot make the server hold it."""
        size = declared_size(self._request)
        if always or size is None or size > _SMALL_BODY:
            await self.enter(self._service.lanes.reads, admit)

    async def body(self, limit: int = LARGEST_BODY) -> bytes:
        body = await read_body(self._request, limit)
        self._came_at = time.monotonic()
        return body

    def audited(self, caller: Caller, action: str, work: Callable[[Caller], Done]) -> Done:
        """Do the work, and record a refusal."""
        try:
            return work(caller)
        except ForbiddenError:
            if self._service.refusal_rates.take(caller.token.id):
                with suppress(StorageError):  # The log has it too.
                    audit.record(self._service.database, caller.actor, caller.base, action, refused=True)
            raise

    def _identify(self, check: Callable[[], tokens.Presented | None]) -> Caller:
        service = self._service
        # Otherwise each request in the queue would wait for a lost database in its turn.
        if service.lost_at > self._came_at:
            raise UnavailableError("The database was lost while this request waited.")
        try:
            found = check()
        except UnavailableError:
            service.lost_at = time.monotonic()
            raise
        if not found:
            service.token_rates.forget(self._digest)
            raise self._failure("This token is unknown, revoked or expired.")
        if not self._is_known:
            self._is_known = True
            service.token_rates.take(self._digest)
        service.used[found.token.id] = clock()
        note(self._request, token=found.token.id, base=found.base and found.base.name)
        return Caller(found.token, self._address, found.base, found.granted)

    def _failure(self, problem: str) -> TenureError:
        if not self._service.failure_rates.take(self._address):
            return _too_many_failures()
        return UnauthorizedError(problem, "Send `Authorization: Bearer TOKEN`; `tenure token create` makes one.")


def _too_many_failures() -> RateLimitedError:
    return RateLimitedError("Too many requests from this address had no valid token.", "Check the token, and wait.")
