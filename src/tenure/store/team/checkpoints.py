"""A base's projection, kept in the database so that a replica with an empty cache need not fold every event."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import lz4.frame

from tenure.store.projection import Projection
from tenure.store.team.bases import BaseRow, lock_base
from tenure.store.team.database import Database

EVERY = 1_000
"""Events. Fewer than these are folded in well under a second."""
_LARGEST = 900_000_000
"""Bytes. A value in either engine holds a gigabyte."""


def is_due(database: Database, row: BaseRow, built_by: str) -> bool:
    last = "SELECT coalesce(max(revision), 0) FROM checkpoints WHERE base = ? AND identity = ? AND built_by = ?"
    since = f"SELECT 1 FROM events WHERE base = ? AND revision > ({last}) LIMIT {EVERY}"
    count: int = database.value(f"SELECT count(*) FROM ({since}) AS since", row.id, row.id, row.identity, built_by)
    return count == EVERY


def save(database: Database, base: int, identity: str, view: Projection) -> None:
    """`identity` is the one under which the projection is known to hold nothing that was erased."""
    assert view.path
    notes = view.notes()
    with TemporaryDirectory(dir=view.path.parent) as folder:
        view.copy_to(copy := Path(folder, "copy"))
        content = lz4.frame.compress(copy.read_bytes(), content_checksum=True)
    content = content if len(content) <= _LARGEST else b""
    with database.transaction():
        # If something was erased meanwhile, the copy has it, or at least the words of it.
        if lock_base(database, base).identity == identity == notes["log"]:
            database.rows("DELETE FROM checkpoints WHERE base = ?", base)
            # One that is too large is noted all the same, or it would be made again every minute.
            described = (base, identity, notes["built by"], int(notes["revision"]))
            database.rows("INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?)", *described, content)


def load(database: Database, row: BaseRow, built_by: str, path: Path) -> None:
    """Put the checkpoint at `path`, if there is a whole one and nobody else is quicker."""
    statement = "SELECT content FROM checkpoints WHERE base = ? AND identity = ? AND built_by = ?"
    if content := database.value(statement, row.id, row.identity, built_by):
        with TemporaryDirectory(dir=path.parent) as folder, suppress(RuntimeError, OSError):
            (copy := Path(folder, "copy")).write_bytes(lz4.frame.decompress(content))
            os.link(copy, path)
