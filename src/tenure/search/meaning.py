"""Find by meaning, among passages or facts alike, and work off the vectors that they lack."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from tenure.repo import model_files
from tenure.search.cards import Card
from tenure.search.model import Model
from tenure.store.search_vectors import VectorFile

if TYPE_CHECKING:
    from tenure.search.encoder import Encoder

AT_ONCE = 32
"""So few missing vectors are no backlog: a query makes them itself, and finds what was just written."""
_PER_THREAD = 16
_MOST_THREADS = 8


class Items(Protocol):
    """What is searched. A changed item gets a new number, above all before it, and numbers last as long as `epoch`."""

    @property
    def epoch(self) -> str: ...

    def count(self) -> int: ...

    def digests_after(self, number: int) -> Sequence[tuple[int, int]]:
        """Each later item's number with the digest of its card, in order."""

    def numbers(self) -> Collection[int]: ...

    def cards(self, numbers: Iterable[int]) -> Mapping[int, Card]:
        """Of those that still exist."""


class Vectors(Protocol):
    def known(self, model: int, digests: Iterable[int]) -> set[int]: ...


class Compared(Protocol):
    """How near some items are to a query: 0 stands for unrelated texts, and 1 for the same text."""

    def best(self, most: int, least: float, bias: Mapping[int, float] | None = None, shelves: int = 1) -> list[int]:
        """The nearest items. With `bias`, only those on its shelves, each moved by so much."""

    def of(self, numbers: list[int]) -> dict[int, float]:
        """For those of these items that have a vector."""


class Meaning:
    """Some items under a model that is fetched."""

    def __init__(self, items: Items, vectors: Vectors, model: Model) -> None:
        self._items = items
        self._vectors = vectors
        self._folder = model.folder
        self._model = model_files.identity(model.folder)

    @cached_property
    def _encoder(self) -> "Encoder":
        from tenure.search.encoder import encoder_for

        return encoder_for(self._folder, self._model)

    def compare(self, query: str) -> tuple[Compared | None, int]:
        """How near each item that has a vector is to a query, and how many have none."""
        raise NotImplementedError

    def between(self, query: str, text: str) -> float:
        """How near a short text is to a query, on the same scale."""
        return self._encoder.between(query, text)

    def pending(self) -> dict[int, int]:
        """The digest of each item that has no vector, by its number."""
        digests = dict(self._items.digests_after(0))
        known = self._vectors.known(self._model, set(digests.values()))
        return {number: digest for number, digest in digests.items() if digest not in known}

    def work_off(self, pending: Sequence[tuple[int, int]], threads: int) -> Iterator[int]:
        """Embed and save a batch at a time, and give the size of each. The caller may stop at any point."""
        from concurrent.futures import ThreadPoolExecutor

        size = _PER_THREAD * threads
        with ThreadPoolExecutor(threads) as pool:
            for at in range(0, len(pending), size):
                batch = dict(pending[at : at + size])
                self._embed(batch, pool.map)
                yield len(batch)

    def _embed(self, batch: Mapping[int, int], run: Callable[..., Iterable[bytes]]) -> None:
        known = self._vectors.known(self._model, batch.values())  # another process may be at work too
        numbers = {digest: number for number, digest in batch.items() if digest not in known}
        if cards := self._items.cards(numbers.values()):
            vectors = run(self._encoder.card, cards.values())
            self._save(batch, dict(zip(cards, vectors, strict=True)))

    def _save(self, batch: Mapping[int, int], vectors: Mapping[int, bytes]) -> None:
        """Both are by number: each item's digest, and its vector."""
        raise NotImplementedError


class LocalMeaning(Meaning):
    """The vectors are in a file, and compared in memory."""

    _vectors: VectorFile

    def compare(self, query: str) -> tuple[Compared | None, int]:
        count = self._items.count()
        if not count or (count > AT_ONCE and not self._vectors.revision()):
            return None, count
        from tenure.search.space import space_of

        with space_of(self._items, self._vectors, self._model) as space:
            if 0 < len(space.pending) <= AT_ONCE:
                self._embed(space.pending, map)
                space.follow(self._items, self._vectors)
            if len(space.pending) >= count:
                return None, count
            return space.compare(self._encoder.query(query), self._encoder.floor), len(space.pending)

    def _save(self, batch: Mapping[int, int], vectors: Mapping[int, bytes]) -> None:
        self._vectors.add(self._model, {batch[number]: vector for number, vector in vectors.items()})


def all_threads() -> int:
    from tenure.graph.workers import core_count

    return min(core_count(), _MOST_THREADS)
