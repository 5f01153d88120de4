"""Vectors, by model and by the digest of what was embedded. The file is a cache: a damaged one is thrown away."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from tenure.store import index_file
from tenure.store.durable import AMONG, LazyFile, discard, prefer_wal, scrub

_TABLE = """
CREATE TABLE IF NOT EXISTS vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER NOT NULL, model INTEGER NOT NULL, vector BLOB NOT NULL,
    UNIQUE (digest, model)
)
"""
_CHOSEN = "FROM json_each(?) CROSS JOIN vectors ON digest = value AND model = ?"


class VectorFile(LazyFile):
    """The file is made by the first `add`."""

    def revision(self) -> int:
        """Changes when a vector is added. Zero if there is none."""
        return sum(last or 0 for (last,) in self._rows("SELECT max(id) FROM vectors"))

    def count(self) -> int:
        return sum(count for (count,) in self._rows("SELECT count(*) FROM vectors"))

    def known(self, model: int, digests: Iterable[int]) -> set[int]:
        return {digest for (digest,) in self._rows(f"SELECT digest {_CHOSEN}", json.dumps(sorted(digests)), model)}

    def get(self, model: int, digests: Iterable[int]) -> dict[int, bytes]:
        return dict(self._rows(f"SELECT digest, vector {_CHOSEN}", json.dumps(sorted(digests)), model))

    def add(self, model: int, vectors: Mapping[int, bytes]) -> None:
        if vectors:
            values = [value for digest, vector in vectors.items() for value in (digest, model, vector)]
            rows = ", ".join(["(?, ?, ?)"] * len(vectors))
            self._rows(f"INSERT OR IGNORE INTO vectors (digest, model, vector) VALUES {rows}", *values, create=True)

    def keep_only(self, digests: Iterable[int]) -> None:
        """Erase the others, of every model, from the file's bytes."""
        kept = json.dumps(list(digests))
        self._rows(f"DELETE FROM vectors WHERE digest NOT {AMONG}", kept)
        scrub(self.path, self._rows)

    def _rows(self, statement: str, *values: object, create: bool = False) -> list[Any]:
        try:
            return self._attempt(statement, values, create)
        except index_file.DamagedIndexError:
            self.close()
            discard(self.path)
            return self._attempt(statement, values, create)

    def _attempt(self, statement: str, values: tuple[object, ...], create: bool) -> list[Any]:
        with index_file.translated(self.path):
            if not self._connection:
                if self.path.is_symlink():
                    raise index_file.DamagedIndexError(f"{self.path} is a symbolic link.")
                if not create and not self.path.exists():
                    return []
                self._connection = index_file.connect(self.path)
                prefer_wal(self._connection)
                self._connection.execute(_TABLE)
            return self._connection.execute(statement, values).fetchall()
