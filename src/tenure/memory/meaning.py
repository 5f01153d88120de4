"""Find facts by meaning, with the retrieval that search uses. Each base keeps its own vectors."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from tenure.memory.base import Base
from tenure.memory.projector import spoken
from tenure.memory.records import Record
from tenure.model.errors import ModelError
from tenure.model.facts import Fact
from tenure.search.cards import Card, Side, digest
from tenure.search.meaning import Meaning
from tenure.search.model import Model, chosen_model
from tenure.store.search_vectors import VectorFile

_VECTORS = "fact-vectors.db"
_MOST = 20
_LEAST_NEAR = 0.25


class Near(NamedTuple):
    records: list[tuple[Record, float]]
    """With their similarity, the nearest first."""
    pending: int = 0
    """The facts that could not be compared, because they have no vector yet."""


class Facts:
    """The facts of one base, of every status."""

    def __init__(self, base: Base) -> None:
        self._view = base.view
        self.epoch = base.view.epoch()

    def count(self) -> int:
        return self._view.word_counts(())[0]

    def digests_after(self, number: int) -> list[tuple[int, int]]:
        return [(number, digest(id, words)) for number, id, words in self._view.numbered_after(number)]

    def numbers(self) -> list[int]:
        return self._view.numbers()

    def records(self, numbers: Iterable[int]) -> dict[int, Record]:
        return {number: Record.unpacked(body) for number, body in self._view.bodies_by_number(numbers).items()}

    def cards(self, numbers: Iterable[int]) -> dict[int, Card]:
        return {number: _card(record.fact) for number, record in self.records(numbers).items()}


def _card(fact: Fact) -> Card:
    subject = " ".join(filter(None, ((fact.topic or "").replace(".", " "), *map(spoken, fact.about[:3]))))
    return [Side(" ".join(filter(None, (subject and f"{subject}:", fact.text, fact.why))), 96)]


def _vector_file(base: Base) -> VectorFile:
    return VectorFile((base.project.clone_folder if base.project else base.folder) / _VECTORS)


@contextmanager
def meaning_of(base: Base, model: Model) -> Iterator[Meaning]:
    with closing(_vector_file(base)) as vectors:
        yield Meaning(Facts(base), vectors, model)


def nearest(base: Base, query: str) -> Near:
    """Nothing, unless the model is at hand: `search`, `embed` and `doctor` say why it is not."""
    if not base.view.path or not (model := chosen_model()) or not model.is_fetched:
        return Near([])
    try:
        with meaning_of(base, model) as meaning:
            near, pending = meaning.compare(query)
    except ModelError:
        return Near([])
    similarities = near.of(near.best(_MOST, _LEAST_NEAR)) if near else {}
    found = [(record, similarities[number]) for number, record in Facts(base).records(similarities).items()]
    return Near(sorted(found, key=lambda pair: (-pair[1], pair[0].id)), pending)


def sweep(base: Base) -> None:
    """Erase the vectors of facts that are gone. Those that only another working tree has are made again there."""
    with closing(_vector_file(base)) as vectors:
        if vectors.revision():
            vectors.keep_only(digest for _, digest in Facts(base).digests_after(0))
