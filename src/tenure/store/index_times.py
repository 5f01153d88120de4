"""When the indexed files were last written, as the index last saw them. It spares a second look at the whole tree."""

import sqlite3
from contextlib import closing
from pathlib import Path


def written_after(index: Path, nanoseconds: int) -> list[str]:
    """Those written later than this, and those too young for the index to have kept a time."""
    try:
        with closing(sqlite3.connect(f"{index.as_uri()}?mode=rw", uri=True, timeout=0.2)) as connection:
            # A stamp is a size, then the time of writing, then more: see `repo.files.stamps`.
            rows = connection.execute(
                "SELECT path FROM files WHERE stamp = '' OR CAST(substr(stamp, instr(stamp, ' ') + 1) AS INTEGER) > ?",
                (nanoseconds,),
            )
            return sorted(path for (path,) in rows)
    except sqlite3.Error:
        return []
