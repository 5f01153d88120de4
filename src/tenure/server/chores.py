"""What a replica does in the background. Any number of replicas may do the same chore at once."""

import threading
from collections.abc import Callable, Sequence

from tenure.operations.upkeep import tend
from tenure.server.logs import fault, log
from tenure.server.service import Service
from tenure.store.team import audit, tokens

Chore = Callable[[Service], object]

_EVERY, _IDLE_EVERY = 60, 5
"""Seconds."""


def save_use(service: Service) -> None:
    if used := {id: service.used.pop(id) for id in list(service.used)}:
        tokens.note_use(service.database, used)


def tend_bases(service: Service) -> None:
    tend(service.database, service.cache)


def expire_audit(service: Service) -> None:
    audit.expire(service.database)


def index_for_search(service: Service) -> None:
    from tenure.operations.idle_work import index_bases

    index_bases(service.database, service.cache, service.is_idle, service.indexed)


def embed_pending(service: Service) -> None:
    from tenure.operations.idle_work import embed_bases, embed_tree

    embed_bases(service.database, service.cache, service.is_idle)
    # A tree gives no sign of having changed, so it is looked at again only once someone has asked something.
    last_call, project = service.last_call, service.site.project
    if project and last_call != service.embedded_after and embed_tree(project, service.is_idle):
        service.embedded_after = last_call


CHORES: list[Chore] = [save_use, tend_bases, expire_audit]
IDLE_CHORES: list[Chore] = [index_for_search, embed_pending]
"""Done only between requests. A long one asks `service.is_idle()` as it goes."""


def start_chores(service: Service) -> list[threading.Thread]:
    """They end once the service is stopping."""

    def regularly() -> None:
        do_chores(service, CHORES)
        while not service.stopping.wait(_EVERY):
            do_chores(service, CHORES)

    def when_idle() -> None:
        rest = _IDLE_EVERY
        while not service.stopping.wait(rest):
            rest = _IDLE_EVERY if not service.is_idle() or do_chores(service, IDLE_CHORES) else 10 * _EVERY

    threads = [threading.Thread(target=work, name=work.__name__, daemon=True) for work in (regularly, when_idle)]
    for thread in threads:
        thread.start()
    return threads


def do_chores(service: Service, chores: Sequence[Chore]) -> bool:
    """Whether all went well. One that fails does not keep the others from being done."""
    went_well = True
    for chore in chores:
        try:
            chore(service)
        except Exception as error:  # noqa: BLE001 - it is tried again later
            went_well = False
            service.metrics.failed_chores.inc()
            log("chore", "warning", chore=chore.__name__, **fault(error))
    return went_well
