"""The memory of a base on a server: its log is in the database, and its projection in the replica's cache."""

import os
from collections.abc import Callable
from contextlib import closing, suppress

from tenure.bases.cache import drop
from tenure.bases.hosted import HostedBase
from tenure.memory.base import Base, built_by
from tenure.memory.places import PROJECTION
from tenure.model.errors import StorageError
from tenure.model.progress import Progress, silent
from tenure.repo.project import make_private_folder
from tenure.store import kept_open
from tenure.store.team import checkpoints
from tenure.store.team.log import BaseLog


class ServerBase(Base):
    def __init__(self, host: HostedBase, warn: Callable[[str], None], progress: Progress = silent) -> None:
        log, path = BaseLog(host.database, host.row, host.claim, host.audit), host.tree_cache / PROJECTION
        view = kept_open.borrow(path)
        if not view and host.row.revision and not os.path.exists(path):
            checkpoints.load(host.database, host.row, built_by({}), make_private_folder(path.parent) / path.name)
        super().__init__(None, warn, progress, log=log, folder=host.tree_cache, view=view)
        self.host: HostedBase = host

    def close(self) -> None:
        kept_open.give_back(self.view)
        if self.log.state()[0] != self.host.row.identity:
            drop(self.folder)

    def scrub(self) -> None:
        """Every replica's copy is now out of date, so they are left a checkpoint to start again from."""
        self.log.scrub()
        # Another thread may already have dropped the folder. A checkpoint only saves time, so the erasing goes on.
        with suppress(StorageError, OSError):
            if self.view.path:
                self.view.scrub()
                checkpoints.save(self.host.database, self.host.row.id, self.log.state()[0], self.view)


def keep_checkpoint(host: HostedBase) -> None:
    """Save the projection in the database, if the last that was saved is far behind."""
    if checkpoints.is_due(host.database, host.row, built_by({})):
        with closing(ServerBase(host, lambda message: None)) as base:
            base.catch_up()
            if base.view.path:
                checkpoints.save(host.database, host.row.id, host.row.identity, base.view)
