"""A replica's cache: a folder for each base, named for its identity."""

import re
import shutil
from pathlib import Path

from tenure.store import kept_open
from tenure.store.team.bases import all_bases
from tenure.store.team.database import Database


def drop(folder: Path) -> None:
    kept_open.close_under(folder)
    shutil.rmtree(folder, ignore_errors=True)


def sweep(database: Database, cache: Path) -> None:
    """Drop the copies of bases that were deleted, or from which something has been erased since."""
    # Listed first: a folder that appears later belongs to a base that the next query might miss.
    folders = [folder for folder in cache.glob("*") if re.fullmatch(r"[0-9a-f]{32}", folder.name)]
    live = {row.identity for row in all_bases(database)}
    for folder in folders:
        if folder.name not in live:
            drop(folder)
