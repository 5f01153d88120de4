"""Run an operation for a caller: the one path that REST and MCP take."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_type_hints

from tenure.model.errors import InvalidInputError, TenureError
from tenure.operations import catalog
from tenure.operations.declare import AnyOperation
from tenure.operations.events import add_events, list_events
from tenure.operations.execute import execute
from tenure.operations.parameters import LONGEST_TEXT, parameters_of
from tenure.operations.results import Export
from tenure.operations.workspace import Workspace
from tenure.server.access import Caller, Standing
from tenure.server.errors import KeyReusedError
from tenure.server.lanes import Lane, Lanes
from tenure.server.logs import fault, log
from tenure.server.service import Service
from tenure.server.settings import LARGEST_BODY, LARGEST_UPLOAD
from tenure.store.team import audit, requests
from tenure.store.team.bases import BaseRow, lock_base
from tenure.store.team.requests import Claim, RepeatedError

SERVER_ONLY: list[AnyOperation] = [list_events, add_events]
"""Operations that are routes, and not commands."""

KEY_FORM = r"[!-~]{1,200}"
_SLOW = {"embed", "index", "learn", "snapshot restore"}
_TAKE_IN = {"ingest", "extract", "import", "embed"}
"""These would read or fetch for the user of `tenure ui` too, whose project is otherwise their own."""
_MOST_LOCAL_REPLIES = 1_000
_WAITS = (0.02, 0.05, 0.1, 0.2)
"""Seconds between looks for the reply to a write that another thread or replica has just made."""

Present = Callable[[Any, Callable[[], list[str]]], Any]
"""Makes the reply from a result and its warnings, which an export gives only as it is read."""


@dataclass(frozen=True)
class Offered:
    """An operation as a route."""

    operation: AnyOperation
    is_export: bool
    largest_body: int

    @property
    def path(self) -> str:
        return self.operation.name.replace(" ", "/")

    def lane(self, lanes: Lanes) -> Lane:
        if self.is_export or self.largest_body == LARGEST_UPLOAD or self.operation.name in _SLOW:
            return lanes.bulk
        return lanes.reads if self.operation.role == "read" else lanes.writes


class Replayed(NamedTuple):
    """The reply that a write was given the first time."""

    reply: str


def all_offered() -> list[Offered]:
    """Every operation, whatever its reach, so that one that is not served can say so."""
    return [
        Offered(operation, get_type_hints(operation.run)["return"] is Export, _largest_body(operation))
        for operation in (*catalog.load_all(), *SERVER_ONLY)
    ]


def _largest_body(operation: AnyOperation) -> int:
    """JSON may spend six bytes on a character."""
    content = sum(each.longest for each in parameters_of(operation) if each.longest > LONGEST_TEXT)
    return min(LARGEST_BODY + 6 * content, LARGEST_UPLOAD)


def standing_of(service: Service, caller: Caller) -> Standing:
    base, role = caller.enter()
    return Standing(role, bool(service.site.tree_of(base)))


def perform(
    service: Service,
    caller: Caller,
    operation: AnyOperation,
    arguments: Mapping[str, Any],
    present: Present,
    key: str | None = None,
) -> Any:
    """What `present` makes of the result; or, if the write with this `key` has been made, `Replayed`."""
    base, role = caller.enter()
    is_write = standing_of(service, caller).permit(operation, arguments) != "read"
    claim = _claim(key, operation, arguments) if key is not None and is_write else None
    if claim and (earlier := _earlier(service, base, claim)):
        return earlier
    warnings: list[str] = []
    service.last_call = time.monotonic()
    project = service.project_of(base, caller, claim)
    if not project.is_served and operation.name in _TAKE_IN:
        project = replace(project, is_served=True)
    workspace = Workspace(project, service.give_way, warnings.append, role=role)
    try:
        result = _execute(service, base, claim, lambda: execute(operation, workspace, arguments))
    except TenureError:
        # The same write, sent twice at once: the loser may also fail because of what the winner did.
        if claim and (earlier := _earlier(service, base, claim)):
            return earlier
        raise
    warnings += getattr(result, "warnings", ())
    reply = present(result, lambda: [service.discreet(each) for each in dict.fromkeys(warnings)])
    if is_write or operation.name.startswith("export "):
        _record(service, caller, operation, _subject(result, arguments), claim, reply)
    return reply


def _execute(service: Service, base: BaseRow, claim: Claim | None, run: Callable[[], Any]) -> Any:
    """A working tree's memory is not in this database, so its key cannot be taken with the write, only before."""
    if not (claim and service.site.tree_of(base)):
        return run()
    requests.take(service.database, base.id, claim)
    try:
        return run()
    except TenureError:
        requests.release(service.database, base.id, claim)
        raise


def _claim(key: str, operation: AnyOperation, arguments: Mapping[str, Any]) -> Claim:
    if not re.fullmatch(KEY_FORM, key):
        raise InvalidInputError("The Idempotency-Key cannot be used.", "Give 1 to 200 visible ASCII characters.")
    return Claim(key, hashlib.sha256(json.dumps([operation.name, arguments], sort_keys=True).encode()).hexdigest())


def _earlier(service: Service, base: BaseRow, claim: Claim) -> Replayed | None:
    for wait in (*_WAITS, 0):
        found = requests.earlier(service.database, base.id, claim.key)
        if not found:
            return None
        if found.digest != claim.digest:
            raise KeyReusedError("This Idempotency-Key was used for another request.", "Give each write its own key.")
        if reply := service.local_replies.get(claim.key) if service.site.tree_of(base) else found.reply:
            return Replayed(reply)
        time.sleep(wait)
    raise RepeatedError("The write with this Idempotency-Key was made, but its reply is not kept.", "Do not repeat it.")


def _record(
    service: Service, caller: Caller, operation: AnyOperation, subject: str | None, claim: Claim | None, reply: Any
) -> None:
    """The work is done, so the caller is told so even if this fails."""
    base, _ = caller.enter()
    try:
        if operation.effect == "erases" and service.site.tree_of(base):
            service.local_replies.clear()
        if not claim:
            audit.record(service.database, caller.actor, base, operation.name, subject)
            return
        with service.database.transaction():
            _keep(service, base, claim, reply, operation)
            audit.record(service.database, caller.actor, base, operation.name, subject)
    except TenureError as error:
        log("unaudited", "error", token=caller.token.id, base=base.name, action=operation.name, **fault(error))


def _keep(service: Service, base: BaseRow, claim: Claim, reply: str, operation: AnyOperation) -> None:
    was_erased = lock_base(service.database, base.id).identity != base.identity or operation.effect == "erases"
    with suppress(RepeatedError):
        requests.take(service.database, base.id, claim)  # A write that changed nothing has not taken it.
    if was_erased:
        return  # The reply may quote what is gone.
    if not service.site.tree_of(base):
        requests.keep_reply(service.database, base.id, claim, reply)
        return
    service.local_replies[claim.key] = reply
    if len(service.local_replies) > _MOST_LOCAL_REPLIES:
        service.local_replies.popitem(last=False)


def _subject(result: Any, arguments: Mapping[str, Any]) -> str | None:
    """The fact's id, if there is one. Nothing else that a caller typed goes into the audit trail."""
    named = getattr(getattr(result, "fact", None), "id", None) or arguments.get("id")
    return named if isinstance(named, str) and re.fullmatch(r"\w{1,64}", named, re.ASCII) else None
