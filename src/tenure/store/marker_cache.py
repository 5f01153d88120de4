"""The deprecation markers of each file content that has been read. Disposable: any trouble with it is a miss."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tenure.model.deprecations import Marker
from tenure.model.errors import StorageError
from tenure.store.durable import AMONG, discard

_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS markers (key TEXT PRIMARY KEY, version TEXT NOT NULL, found TEXT NOT NULL) WITHOUT ROWID
"""
_SPARE = 5_000
"""Contents that no file has now are kept up to this many, for switches of branch."""


class MarkerCache:
    def __init__(self, path: Path, version: str) -> None:
        self._path = path
        self._version = version

    def get(self, keys: Collection[str]) -> dict[str, list[Marker]]:
        if os.path.exists(self._path):
            with suppress(StorageError, sqlite3.Error, ValueError, TypeError), self._opened() as connection:
                query = f"SELECT key, found FROM markers WHERE version = ? AND key {AMONG}"
                rows = connection.execute(query, [self._version, json.dumps(list(keys))])
                return {key: [Marker(*each) for each in json.loads(found)] if found else [] for key, found in rows}
        return {}

    def put(self, found: Mapping[str, Sequence[Marker]], in_use: Collection[str] = ()) -> None:
        """Given all the keys that are in use, it also sheds the others once they are many."""
        rows = [(key, self._version, json.dumps(markers) if markers else "") for key, markers in found.items()]
        with suppress(StorageError, sqlite3.Error), self._opened() as connection:
            connection.executescript(_TABLES)
            with connection:
                connection.executemany("REPLACE INTO markers VALUES (?, ?, ?)", rows)
                if in_use and connection.execute("SELECT count(*) FROM markers").fetchone()[0] > len(in_use) + _SPARE:
                    connection.execute(f"DELETE FROM markers WHERE key NOT {AMONG}", [json.dumps(list(in_use))])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if os.path.islink(self._path):
            discard(self._path)
        try:
            with closing(sqlite3.connect(self._path, timeout=2)) as connection:
                connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = NORMAL")
                yield connection
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                discard(self._path)
            raise
