"""Idempotency keys, for an operation that writes in several steps and does nothing twice when it is run again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tenure.bases.hosted import HostedBase
from tenure.operations.workspace import Workspace


@contextmanager
def claiming_last(workspace: Workspace) -> Iterator[Workspace]:
    """Take the key once all is written, so that a request which was cut short is finished by its repeat."""
    base = workspace.project
    if not isinstance(base, HostedBase) or not base.claim:
        yield workspace
        return
    from tenure.store.team import requests

    if requests.earlier(base.database, base.row.id, base.claim.key):
        requests.take(base.database, base.row.id, base.claim)  # raises
    yield replace(workspace, project=replace(base, claim=None))
    requests.take(base.database, base.row.id, base.claim)
