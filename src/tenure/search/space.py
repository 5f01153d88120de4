"""The vectors of some items as one matrix, which a long-lived process keeps and brings up to date."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tenure.store.search_vectors import VectorFile

if TYPE_CHECKING:
    from tenure.search.encoder import Vector
    from tenure.search.meaning import Items

_KEPT = 4
_BLOCK = 512
"""Rows. They are kept as bytes, and widened in blocks that fit the processor's cache."""
_SCALE = 4
"""The bytes at the start of a stored vector."""


class Similarities:
    def __init__(self, numbers: NDArray[np.int64], values: "Vector") -> None:
        self._numbers = numbers
        self._values = values

    def best(self, most: int, least: float, bias: Mapping[int, float] | None = None, shelves: int = 1) -> list[int]:
        near = np.flatnonzero(self._values >= least)
        values = self._values[near]
        if bias is not None:
            values = (
                values + np.array([bias.get(shelf, -np.inf) for shelf in range(shelves)])[self._numbers[near] % shelves]
            )
        top = np.argsort(-values, kind="stable")[:most]
        return [int(number) for number in self._numbers[near[top[np.isfinite(values[top])]]]]

    def of(self, numbers: list[int]) -> dict[int, float]:
        found = np.flatnonzero(np.isin(self._numbers, numbers))
        return dict(zip(self._numbers[found].tolist(), self._values[found].tolist(), strict=True))


class Space:
    def __init__(self, model: int) -> None:
        self.lock = threading.Lock()
        self.pending: dict[int, int] = {}
        """The digest of each item that has no vector, by its number."""
        self._model = model
        self._numbers = np.empty(0, np.int64)
        self._rows = np.empty((0, 0), np.int8)
        self._scales = np.empty(0, np.float32)
        self._last = 0
        self._revision = 0

    def follow(self, items: "Items", vectors: VectorFile) -> None:
        """The cost follows what changed, unless items have gone."""
        added, revision = dict(items.digests_after(self._last)), vectors.revision()
        self.pending |= added
        self._last = max(added, default=self._last)
        if len(self._numbers) + len(self.pending) != items.count():
            self._keep(set(items.numbers()))
        asked = self.pending if revision != self._revision or len(self.pending) < _BLOCK else added
        self._revision = revision
        found = vectors.get(self._model, set(asked.values())) if asked else {}
        if ready := [number for number, digest in self.pending.items() if digest in found] if found else []:
            stored = b"".join(found[self.pending.pop(number)] for number in ready)
            rows = np.frombuffer(stored, np.int8).reshape(len(ready), -1)
            self._scales = np.concatenate([self._scales, rows[:, :_SCALE].copy().view("<f4").ravel()])
            self._rows = np.concatenate([self._rows, rows]) if len(self._numbers) else rows
            self._numbers = np.concatenate([self._numbers, np.array(ready, np.int64)])

    def _keep(self, living: set[int]) -> None:
        kept = np.isin(self._numbers, np.fromiter(living, np.int64))
        self._numbers, self._rows, self._scales = self._numbers[kept], self._rows[kept], self._scales[kept]
        self.pending = {number: digest for number, digest in self.pending.items() if number in living}
        # A reader that began earlier may not see the latest items, which the next must then find again.
        self._last = min(self._last, max(living, default=0))

    def compare(self, query: "Vector", floor: float) -> Similarities:
        values = np.empty(len(self._numbers), np.float32)
        for at in range(0, len(values), _BLOCK):
            # Unlike `@`, this starts no threads, which cost more than they save on a busy machine.
            block = self._rows[at : at + _BLOCK, _SCALE:].astype(np.float32)
            values[at : at + _BLOCK] = np.vecdot(block, query)
        return Similarities(self._numbers, ((values * self._scales - floor) / (1 - floor)).astype(np.float32))


@contextmanager
def space_of(items: "Items", vectors: VectorFile, model: int) -> Iterator[Space]:
    space = _kept(items.epoch, model)
    with space.lock:
        space.follow(items, vectors)
        yield space


@lru_cache(_KEPT)
def _kept(epoch: str, model: int) -> Space:
    return Space(model)
