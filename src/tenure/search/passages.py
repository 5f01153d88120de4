"""The index's passages as items that are found by meaning, and where their vectors are kept."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from tenure.bases.hosted import HostedBase
from tenure.repo.project import Project
from tenure.search.cards import Card, card_of
from tenure.search.meaning import LocalMeaning, Meaning
from tenure.search.model import Model
from tenure.store.search_index import SHELVES, SearchIndex
from tenure.store.search_vectors import VectorFile
from tenure.store.team.vectors import Label, vectors_of


class Passages:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.epoch: str = index.note("epoch")

    def count(self) -> int:
        return int(self._index.note("cards"))

    def digests_after(self, number: int) -> list[tuple[int, int]]:
        return self._index.digests_after(number)

    def numbers(self) -> list[int]:
        return [number for number, _ in self._index.digests_after(0)]

    def cards(self, numbers: Iterable[int]) -> dict[int, Card]:
        return {number: card_of(entry) for number, entry in self._index.entries(numbers).items()}

    def distinct(self) -> int:
        return self._index.distinct_digests()

    def labels(self, numbers: Iterable[int]) -> dict[int, Label]:
        return {number: Label(digest, key, number % SHELVES) for number, digest, key in self._index.owners(numbers)}

    def bearing(self, labels: Iterable[Label]) -> dict[int, int]:
        return dict(self._index.with_digests(label.digest for label in labels))


def vector_file(project: Project) -> VectorFile:
    """One for all the working trees of a clone, so that a new tree or an old branch costs nothing to embed."""
    return VectorFile(project.clone_cache / "vectors.db")


@contextmanager
def meaning_of(project: Project, index: SearchIndex, model: Model) -> Iterator[Meaning]:
    if isinstance(project, HostedBase):
        from tenure.search.hosted import HostedMeaning

        yield HostedMeaning(Passages(index), vectors_of(project.database, project.row, "passages"), model)
        return
    with closing(vector_file(project)) as vectors:
        yield LocalMeaning(Passages(index), vectors, model)
