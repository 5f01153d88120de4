"""Let one process at a time read, change and save a plain file."""

import time
from contextlib import AbstractContextManager
from pathlib import Path

from tenure.model.errors import StorageError
from tenure.store.durable import PATIENCE
from tenure.store.index_file import locked


def in_turn(lock: Path) -> AbstractContextManager[None]:
    """`lock` ends in `.lock`, and lies in a folder of Tenure's own."""
    deadline = time.monotonic() + PATIENCE

    def wait() -> None:
        if time.monotonic() > deadline:
            raise StorageError(f"Another process has held {lock} for {PATIENCE} seconds.", "Try again when it is done.")

    return locked(lock, wait)
