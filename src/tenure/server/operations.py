"""Run an operation for a caller: the one path that REST and MCP take."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_type_hints

from tenure.model.errors import TenureError
from tenure.operations import catalog
from tenure.operations.declare import AnyOperation
from tenure.operations.events import add_events, list_events
from tenure.operations.execute import execute
from tenure.operations.organisation import outside_uses
from tenure.operations.parameters import LONGEST_TEXT, parameters_of
from tenure.operations.results import Export
from tenure.operations.workspace import Workspace
from tenure.server.access import Caller, Standing
from tenure.server.errors import status_of
from tenure.server.lanes import Lane, Lanes
from tenure.server.logs import fault, log
from tenure.server.repeats import KeyedWrite, Replayed
from tenure.server.service import Service
from tenure.server.settings import LARGEST_BODY, LARGEST_UPLOAD
from tenure.store.team.audit import DueEntry

SERVER_ONLY: list[AnyOperation] = [list_events, add_events, outside_uses]
"""Operations that are routes, and not commands."""

_SLOW = {"embed", "index", "learn", "snapshot restore"}
_ALWAYS_SERVED = {"ingest", "extract", "import", "embed", "snapshot restore"}
"""Under `tenure ui` the project is the user's own, and these would then read, fetch or overwrite files."""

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
    keyed = KeyedWrite(service, base, key, operation.name, arguments) if key is not None and is_write else None
    entry = DueEntry(service.database, caller.actor, base, operation.name, _subject(None, arguments))
    project = service.project_of(base, caller, keyed.claim if keyed else None, entry if is_write else None)
    if not project.is_served and operation.name in _ALWAYS_SERVED:
        project = replace(project, is_served=True)
    warnings: list[str] = []
    run = partial(execute, operation, Workspace(project, service.give_way, warnings.append, role=role), arguments)
    if is_write and project.has_tree:
        run = partial(_write_to_tree, entry, run)
    service.last_call = time.monotonic()
    result = keyed.once(run) if keyed else run()
    if isinstance(result, Replayed):
        return result
    warnings += getattr(result, "warnings", ())
    reply = present(result, lambda: [service.discreet(each) for each in dict.fromkeys(warnings)])
    if operation.effect == "erases" and project.has_tree:
        service.local_replies.clear()
    if is_write or operation.name.startswith("export "):
        kept = None if operation.effect == "erases" else reply
        if not _record(service, caller, entry, _subject(result, arguments), keyed, kept) and keyed:
            return keyed.earlier() or reply
    return reply


def _write_to_tree(entry: DueEntry, write: Callable[[], Any]) -> Any:
    """A working tree's memory is not in the database, so the entry cannot be made with the write, only before."""
    entry.make()
    try:
        return write()
    except TenureError as error:
        if status_of(error) < 500:
            entry.withdraw()
        raise


def _record(
    service: Service, caller: Caller, entry: DueEntry, subject: str | None, keyed: KeyedWrite | None, reply: Any
) -> bool:
    """False if another attempt made the write. The work is done, so the caller is told so even if this fails."""
    base, action = caller.enter()[0], entry.action
    try:
        with service.database.transaction() if keyed else nullcontext():
            if keyed and not keyed.keep(reply):
                return False
            entry.finish(subject)
    except TenureError as error:
        log("unaudited", "error", token=caller.token.id, base=base.name, action=action, subject=subject, **fault(error))
    return True


def _subject(result: Any, arguments: Mapping[str, Any]) -> str | None:
    """The fact's id, if there is one. Nothing else that a caller typed goes into the audit trail."""
    named = getattr(getattr(result, "fact", None), "id", None) or arguments.get("id")
    return named if isinstance(named, str) and re.fullmatch(r"\w{1,64}", named, re.ASCII) else None
