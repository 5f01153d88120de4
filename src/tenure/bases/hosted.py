"""A base on a server, standing in for a project.

All that it holds is in the database. Its folder is a replica's cache: each request checks what is there against the
base's row, so deleting the folder loses nothing and any replica gives the same answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.store.team.audit import DueEntry
    from tenure.store.team.bases import BaseRow
    from tenure.store.team.database import Database
    from tenure.store.team.requests import Claim
    from tenure.store.team.resources import HostedResources


@dataclass(frozen=True, kw_only=True)
class HostedBase(Project):
    """Made for one request. `root` is never created, and nothing is looked for under it."""

    database: "Database"
    row: "BaseRow"
    cache: Path
    claim: "Claim | None" = None
    """The request's idempotency key, which a write takes in its own transaction."""
    audit: "DueEntry | None" = None
    """The request's entry in the audit trail, which a write makes in its own transaction."""
    others: Callable[[], Sequence["HostedBase"]] = tuple
    """The other bases that the caller may read."""

    has_tree = False

    @cached_property
    def resources(self) -> "HostedResources":
        """One for the request, so that it knows what the request has written."""
        from tenure.store.team.resources import HostedResources

        return HostedResources(self.database, self.row, self.audit)

    @cached_property
    def tree_folder(self) -> Path:
        return self.cache / self.row.identity

    @property
    def tree_cache(self) -> Path:
        return self.tree_folder

    @property
    def clone_cache(self) -> Path:
        return self.tree_folder


def hosted(
    database: "Database",
    row: "BaseRow",
    cache: Path,
    *,
    claim: "Claim | None" = None,
    audit: "DueEntry | None" = None,
    others: Callable[[], Sequence[HostedBase]] = tuple,
) -> HostedBase:
    root = cache / "no-tree"
    return HostedBase(
        root, is_served=True, database=database, row=row, cache=cache, claim=claim, audit=audit, others=others
    )
