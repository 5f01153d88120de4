"""An index that is filled from a published graph, and not from source files."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from tenure.store import index_file

IN_MEMORY = Path(":memory:")


def empty_index() -> sqlite3.Connection:
    connection = sqlite3.connect(IN_MEMORY, isolation_level=None, check_same_thread=False)
    connection.deserialize(_empty_pages())
    return connection


@cache
def _empty_pages() -> bytes:
    """Copying the tables takes a fraction of the time that making them does."""
    with closing(index_file.open_index(IN_MEMORY, "")) as connection:
        return connection.serialize()
