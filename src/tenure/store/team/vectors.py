"""The vectors of a base's facts and passages, which all replicas share.

The search for the nearest is exact, and reads only one base's vectors. An approximate index would span the bases,
and give other answers than a laptop does.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from tenure.model.times import clock, shifted
from tenure.store.team.bases import BaseRow, read_base
from tenure.store.team.database import Database

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

Kind = Literal["facts", "passages"]

_OURS = "FROM vectors WHERE base = ? AND kind = ?"
_OF_A_MODEL = f"{_OURS} AND model = ?"
_PAGE = 2_000
_SCALE = 4
"""The bytes at the start of a packed vector."""


class Label(NamedTuple):
    digest: int
    """Of what was embedded."""
    owner: str
    """The fact, resource or file that it was made for."""
    shelf: int = 0


class BaseVectors:
    """Those of one kind. On SQLite they are kept packed, and compared here a page at a time."""

    _given = "?"

    def __init__(self, database: Database, row: BaseRow, kind: Kind) -> None:
        self._database = database
        self._row = row
        self._ours = row.id, kind

    def count(self, model: int) -> int:
        return int(self._database.value(f"SELECT count(*) {_OF_A_MODEL}", *self._ours, model))

    def digests(self) -> set[int]:
        """Under every model."""
        return {digest for (digest,) in self._database.rows(f"SELECT digest {_OURS}", *self._ours)}

    def known(self, model: int, digests: Iterable[int]) -> set[int]:
        statement = f"SELECT digest {_OF_A_MODEL} AND digest IN ?"
        pages = (self._database.rows(statement, *self._ours, model, page) for page in _pages(digests))
        return {digest for page in pages for (digest,) in page}

    def add(self, model: int, vectors: Mapping[Label, bytes]) -> None:
        """It takes no lock on the base, so on PostgreSQL a query that embeds never waits for a writer."""
        insert = f"INSERT INTO vectors VALUES (?, ?, ?, ?, ?, ?, {self._given}) ON CONFLICT DO NOTHING"
        # In one order, so that two replicas cannot wait for each other.
        rows = [(*self._ours, model, *label, self._stored(vector)) for label, vector in sorted(vectors.items())]
        self._database.each(insert, rows)
        if read_base(self._database, self._row.id).identity != self._row.identity:
            self.delete(label.digest for label in vectors)  # what was erased meanwhile may be among them

    def delete(self, digests: Iterable[int]) -> None:
        for page in _pages(digests):
            self._database.rows(f"DELETE {_OURS} AND digest IN ?", *self._ours, page)
            self._database.rows("UPDATE embedding SET done = '' WHERE base = ?", self._row.id)

    def delete_owned(self, owners: Sequence[str]) -> None:
        self._database.rows(f"DELETE {_OURS} AND owner IN ?", *self._ours, list(owners))

    def nearest(
        self, model: int, query: "Vector", most: int, least: float, bias: Mapping[int, float]
    ) -> list[tuple[Label, float]]:
        """With its product with the query, each of the best on these shelves, which move it by so much."""
        statement = f"SELECT digest, owner, shelf, vector {_OF_A_MODEL} AND digest >= ? ORDER BY digest LIMIT {_PAGE}"
        best: list[tuple[Label, float]] = []
        start = -(2**63)
        while rows := self._database.rows(statement, *self._ours, model, start):
            products = zip(rows, _products([row[3] for row in rows], query), strict=True)
            best += ((Label(*row[:3]), near) for row, near in products if near >= least and row[2] in bias)
            best = sorted(best, key=lambda each: -each[1] - bias[each[0].shelf])[:most]
            if len(rows) < _PAGE:
                break
            start = rows[-1][0] + 1
        return best

    def products(self, model: int, query: "Vector", digests: Iterable[int]) -> dict[int, float]:
        statement = f"SELECT digest, vector {_OF_A_MODEL} AND digest IN ?"
        found = dict(self._database.rows(statement, *self._ours, model, list(digests)))
        return dict(zip(found, _products(list(found.values()), query), strict=True)) if found else {}

    def _stored(self, packed: bytes) -> bytes | str:
        return packed


class _Pgvectors(BaseVectors):
    """PostgreSQL compares them itself."""

    _given = "CAST(? AS vector)"
    _product = f"-(vector <#> {_given})"

    def nearest(
        self, model: int, query: "Vector", most: int, least: float, bias: Mapping[int, float]
    ) -> list[tuple[Label, float]]:
        # The offset has each product worked out once.
        scored = f"SELECT digest, owner, shelf, {self._product} AS near {_OF_A_MODEL} AND shelf IN ? OFFSET 0"
        order = "near + (CAST(? AS float8[]))[shelf + 1] DESC, digest"
        moves = [float(bias.get(shelf, 0)) for shelf in range(max(bias) + 1)]
        rows = self._database.rows(
            f"SELECT * FROM ({scored}) AS scored WHERE near >= ? ORDER BY {order} LIMIT ?",
            *(_literal(query), *self._ours, model, list(bias), least, moves, most),
        )
        return [(Label(*label), near) for *label, near in rows]

    def products(self, model: int, query: "Vector", digests: Iterable[int]) -> dict[int, float]:
        statement = f"SELECT digest, {self._product} {_OF_A_MODEL} AND digest IN ?"
        return dict(self._database.rows(statement, _literal(query), *self._ours, model, list(digests)))

    def _stored(self, packed: bytes) -> str:
        scales, rows = _unpacked([packed])
        return _literal(rows[0] * scales[0])


def vectors_of(database: Database, row: BaseRow, kind: Kind) -> BaseVectors:
    return (_Pgvectors if database.words["enable_vectors"] else BaseVectors)(database, row, kind)


def embedded_states(database: Database) -> dict[int, str]:
    """By base, what it was when it last had all its vectors."""
    return dict(database.rows("SELECT base, done FROM embedding"))


def take_turn(database: Database, base: int, seconds: float) -> bool:
    """Whether this replica is the one to embed for a base. If it stops, its turn lapses."""
    now = clock()
    insert = "INSERT INTO embedding SELECT id, '', ? FROM bases WHERE id = ? ON CONFLICT (base) DO UPDATE"
    statement = f"{insert} SET taken_until = excluded.taken_until WHERE embedding.taken_until < ? RETURNING 1"
    return bool(database.rows(statement, shifted(now, seconds=seconds), base, now))


def end_turn(database: Database, base: int, done: str) -> None:
    database.rows("UPDATE embedding SET done = ?, taken_until = '' WHERE base = ?", done, base)


def _pages(digests: Iterable[int]) -> list[list[int]]:
    ordered = sorted(digests)
    return [ordered[at : at + _PAGE] for at in range(0, len(ordered), _PAGE)]


def _unpacked(packed: Sequence[bytes]) -> tuple["Vector", "Vector"]:
    import numpy as np

    rows = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)
    return rows[:, :_SCALE].copy().view("<f4").ravel(), rows[:, _SCALE:].astype(np.float32)


def _products(packed: Sequence[bytes], query: "Vector") -> list[float]:
    import numpy as np

    scales, rows = _unpacked(packed)
    products: list[float] = (np.vecdot(rows, query) * scales).tolist()
    return products


def _literal(vector: "Vector") -> str:
    return f"[{','.join(f'{value:.9g}' for value in vector.tolist())}]"
