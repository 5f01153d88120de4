"""Find facts by meaning, with the retrieval that search uses. Each base keeps its own vectors."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from math import log2
from typing import NamedTuple

from tenure.memory.base import Base
from tenure.memory.matching import Query
from tenure.memory.projector import spoken
from tenure.memory.records import Record
from tenure.model.errors import ModelError
from tenure.model.facts import Fact
from tenure.search.cards import Card, Side, digest
from tenure.search.meaning import LocalMeaning, Meaning
from tenure.search.model import Model, chosen_model
from tenure.store.search_vectors import VectorFile
from tenure.store.team.vectors import Label, vectors_of

_VECTORS = "fact-vectors.db"
_TOKENS = 96
_MOST = 4
_LEAST, _FEW, _PER_DOUBLING, _STRICTER = 0.29, 8, 0.02, 0.1
_LEAST_FOR_THE_REST = 0.25
_BEHIND_THE_BEST = 0.06


class Near(NamedTuple):
    records: list[tuple[Record, float]]
    """With their similarity."""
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
        return {number: [Side(_sentence(record.fact), _TOKENS)] for number, record in self.records(numbers).items()}

    def distinct(self) -> int:
        return self.count()

    def labels(self, numbers: Iterable[int]) -> dict[int, Label]:
        return {number: Label(digest(id, words), id) for number, id, words in self._view.numbered(numbers)}

    def bearing(self, labels: Iterable[Label]) -> dict[int, int]:
        wanted = set(labels)
        rows = self._view.numbered(ids=(label.owner for label in wanted))
        return {number: own for number, id, words in rows if Label(own := digest(id, words), id) in wanted}


def _sentence(fact: Fact) -> str:
    subject = " ".join(filter(None, ((fact.topic or "").replace(".", " "), *map(spoken, fact.about[:3]))))
    return " ".join(filter(None, (subject and f"{subject}:", fact.text, fact.why)))


def _vector_file(base: Base) -> VectorFile:
    return VectorFile((base.project.clone_cache if base.project else base.folder) / _VECTORS)


@contextmanager
def meaning_of(base: Base, model: Model) -> Iterator[Meaning]:
    if host := base.host:
        from tenure.search.hosted import HostedMeaning

        yield HostedMeaning(Facts(base), vectors_of(host.database, host.row, "facts"), model)
        return
    with closing(_vector_file(base)) as vectors:
        yield LocalMeaning(Facts(base), vectors, model)


def nearest(base: Base, query: Query, *, strictly: bool = False) -> Near:
    """The facts that say what a question asks in other words. There are none unless the model is at hand: `search`,
    `embed` and `doctor` say why it is not."""
    if not base.view.path or not (model := chosen_model()) or not model.is_fetched:
        return Near([])
    facts = Facts(base)
    # The more facts there are, the nearer one comes by chance.
    least = _LEAST + _PER_DOUBLING * log2(max(facts.count() / _FEW, 1)) + _STRICTER * strictly
    try:
        with meaning_of(base, model) as meaning:
            near, pending = meaning.compare(query.text)
            similarities = near.of(near.best(_MOST, least)) if near else {}
            found = []
            for number, record in facts.records(similarities).items():
                # "How do we encrypt backups?" is near any fact on backups. What else they say must be near too.
                rest = query.apart_from(_sentence(record.fact))
                if rest is None or meaning.between(*rest) >= _LEAST_FOR_THE_REST:
                    found.append((record, similarities[number]))
    except ModelError:
        return Near([])
    best = max((similarity for _, similarity in found), default=0)
    return Near([pair for pair in found if pair[1] >= best - _BEHIND_THE_BEST], pending)


def sweep(base: Base) -> None:
    """Erase the vectors of facts that are gone. Those that only another working tree has are made again there."""
    if host := base.host:
        from tenure.search.hosted import unneeded

        shared = vectors_of(host.database, host.row, "facts")
        if gone := unneeded(Facts(base), shared):
            shared.delete(gone)
            host.database.scrub()
        return
    with closing(_vector_file(base)) as vectors:
        if vectors.revision():
            vectors.keep_only(digest for _, digest in Facts(base).digests_after(0))
