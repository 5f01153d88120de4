"""What a replica does in the background. Any number of replicas may do the same chore at once."""

import threading
import time
from collections.abc import Callable, Sequence

from tenure.operations.upkeep import tend
from tenure.server.logs import fault, log
from tenure.server.service import Service
from tenure.store.team import audit, tokens

Chore = Callable[..., object]

_EVERY, _IDLE_EVERY = 60, 5
"""Seconds."""
_LONGEST_WAIT, _SHARE = 30, 2
"""Once in this many seconds, each idle chore gets that many, however busy the replica is."""


def save_use(service: Service) -> None:
    if used := {id: service.used.pop(id) for id in list(service.used)}:
        tokens.note_use(service.database, used)


def tend_bases(service: Service) -> None:
    tend(service.database, service.cache)


def expire_audit(service: Service) -> None:
    audit.expire(service.database)


def index_for_search(service: Service, share: float) -> None:
    from tenure.operations.idle_work import index_bases

    index_bases(service.database, service.cache, _leave(service, share), service.indexed)


def embed_pending(service: Service, share: float) -> None:
    from tenure.operations.idle_work import embed_bases, embed_tree

    may_go_on = _leave(service, share)
    embed_bases(service.database, service.cache, may_go_on)
    # A tree gives no sign of having changed, so it is looked at again only once someone has asked something.
    last_call, project = service.last_call, service.site.project
    if project and last_call != service.embedded_after and embed_tree(project, may_go_on):
        service.embedded_after = last_call


def _leave(service: Service, share: float) -> Callable[[], bool]:
    """Whether a long chore may go on: for `share` seconds from now, and then for as long as the replica is idle."""
    until = time.monotonic() + share
    return lambda: service.is_idle() or (time.monotonic() < until and not service.stopping.is_set())


CHORES: list[Chore] = [save_use, tend_bases, expire_audit]
IDLE_CHORES: list[Chore] = [index_for_search, embed_pending]
"""These give way to requests, once they have had their `share` of seconds."""


def start_chores(service: Service) -> list[threading.Thread]:
    """They end once the service is stopping."""

    def regularly() -> None:
        do_chores(service, CHORES)
        while not service.stopping.wait(_EVERY):
            do_chores(service, CHORES)

    def when_idle() -> None:
        rest, due = _IDLE_EVERY, time.monotonic() + _LONGEST_WAIT
        while not service.stopping.wait(rest):
            is_due = time.monotonic() > due
            went_well = not (is_due or service.is_idle()) or do_chores(service, IDLE_CHORES, _SHARE * is_due)
            rest = _IDLE_EVERY if went_well else 10 * _EVERY
            due = time.monotonic() + _LONGEST_WAIT if is_due else due

    threads = [threading.Thread(target=work, name=work.__name__, daemon=True) for work in (regularly, when_idle)]
    for thread in threads:
        thread.start()
    return threads


def do_chores(service: Service, chores: Sequence[Chore], *arguments: object) -> bool:
    """Whether all went well. One that fails does not keep the others from being done."""
    went_well = True
    for chore in chores:
        try:
            chore(service, *arguments)
        except Exception as error:  # noqa: BLE001 - it is tried again later
            went_well = False
            service.metrics.failed_chores.inc()
            log("chore", "warning", chore=chore.__name__, **fault(error))
    return went_well
