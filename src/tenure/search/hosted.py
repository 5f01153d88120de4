"""Find by meaning on a server. The items are in the replica's cache, and their vectors in the database."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from tenure.search.meaning import AT_ONCE, Compared, Items, Meaning
from tenure.search.model import Model
from tenure.store.team.vectors import BaseVectors, Label

if TYPE_CHECKING:
    from tenure.search.encoder import Vector

_BACKLOG = 256
"""More missing vectors than this are only counted, so that a query's cost does not grow with them."""
_KEPT = 2_048


class Labelled(Items, Protocol):
    """Numbers differ from one replica to the next. Labels do not."""

    def distinct(self) -> int:
        """How many vectors they need."""

    def labels(self, numbers: Iterable[int]) -> Mapping[int, Label]:
        """Of those that still exist."""

    def bearing(self, labels: Iterable[Label]) -> Mapping[int, int]:
        """The digest of each item that these vectors stand for, by its number."""


@dataclass
class _Checked:
    """How far this process has looked for missing vectors. It bears on notices, and on what a query embeds itself."""

    last: int = 0
    pending: dict[int, int] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(_KEPT)
def _checked(epoch: str, model: int) -> _Checked:
    return _Checked()


class HostedMeaning(Meaning):
    _items: Labelled

    def __init__(self, items: Labelled, vectors: BaseVectors, model: Model) -> None:
        super().__init__(items, vectors, model)
        self._shared = vectors

    def compare(self, query: str) -> tuple[Compared | None, int]:
        if not (count := self._items.count()):
            return None, 0
        stored = self._shared.count(self._model)
        if count > AT_ONCE and not stored:
            return None, count
        if count - stored <= _BACKLOG or (pending := self._items.distinct() - stored) <= _BACKLOG:
            pending = self._catch_up()
        if pending >= count:
            return None, count
        encoder = self._encoder
        return _Query(self._items, self._shared, self._model, encoder.query(query), encoder.floor), pending

    def _catch_up(self) -> int:
        """How many items still lack a vector."""
        checked = _checked(self._items.epoch, self._model)
        with checked.lock:
            added = dict(self._items.digests_after(checked.last))
            if len(checked.pending) > 2 * _BACKLOG:
                # Vectors of what is gone hid a backlog from the count. One page tells whether it is being worked off.
                sample = set(list(checked.pending.values())[:: len(checked.pending) // AT_ONCE])
                if len(self._shared.known(self._model, sample)) < len(sample) / 2:
                    return len(checked.pending) + len(added)
            living = {number: label.digest for number, label in self._items.labels(checked.pending).items()} | added
            known = self._shared.known(self._model, set(living.values()))
            checked.pending = {number: digest for number, digest in living.items() if digest not in known}
            checked.last = max(added, default=checked.last)
            if 0 < len(checked.pending) <= AT_ONCE:
                self._embed(checked.pending, map)
                checked.pending = {}
            return len(checked.pending)

    def _save(self, batch: Mapping[int, int], vectors: Mapping[int, bytes]) -> None:
        # If the items were numbered afresh meanwhile, a card was not that of its digest.
        labels = self._items.labels(vectors).items()
        self._shared.add(self._model, {label: vectors[at] for at, label in labels if label.digest == batch[at]})


def unneeded(items: Items, vectors: BaseVectors) -> set[int]:
    """The digests of the vectors that no item has."""
    stored = vectors.digests()
    return stored and stored - {digest for _, digest in items.digests_after(0)}


class _Query:
    def __init__(self, items: Labelled, vectors: BaseVectors, model: int, query: "Vector", floor: float) -> None:
        self._items, self._vectors, self._model, self._query, self._floor = items, vectors, model, query, floor
        self._products: dict[int, float] = {}
        """By digest."""

    def best(self, most: int, least: float, bias: Mapping[int, float] | None = None, shelves: int = 1) -> list[int]:
        span = 1 - self._floor
        moves = {0: 0.0} if bias is None else {shelf: move * span for shelf, move in bias.items()}
        asked = 2 * most
        while True:
            found = self._vectors.nearest(self._model, self._query, asked, least * span + self._floor, moves)
            digests = self._items.bearing(label for label, _ in found)
            # The vectors of what was changed or removed stay until the server is idle.
            if len(digests) >= most or len(found) < asked:
                break
            asked *= 8
        self._products |= {label.digest: product for label, product in found}
        places = {label.digest: place for place, (label, _) in enumerate(found)}
        return sorted(digests, key=lambda number: (places[digests[number]], number))[:most]

    def of(self, numbers: list[int]) -> dict[int, float]:
        digests = {number: label.digest for number, label in self._items.labels(numbers).items()}
        if missing := set(digests.values()) - self._products.keys():
            self._products |= self._vectors.products(self._model, self._query, missing)
        products = {number: self._products[digest] for number, digest in digests.items() if digest in self._products}
        return {number: (product - self._floor) / (1 - self._floor) for number, product in products.items()}
