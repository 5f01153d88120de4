"""Which passages state a decision that has ended, judging by the facts that cite them as evidence."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tenure.memory.base import Base
from tenure.memory.projector import CITES, cited
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.facts import ENDED, Fact
from tenure.store.search_index import Entry

_MOST_FACTS = 2_000


class Ending(NamedTuple):
    fact: Fact
    successor: Fact | None
    """The last in its line of successors."""


class _Citing(NamedTuple):
    base: Base
    record: Record
    line: int | None


class Citations:
    """The facts that cite any of some passages."""

    def __init__(self, memory: Memory, entries: Iterable[Entry]) -> None:
        refs = {ref for entry in entries if not entry.kind for ref in entry.refs}
        self._citing: dict[str, list[_Citing]] = {}
        for base in memory.bases:
            for record in base.keyed((CITES + ref for ref in refs), limit=_MOST_FACTS):
                for ref, line in sources(record.fact) if record.standing == "counted" else ():
                    self._citing.setdefault(ref, []).append(_Citing(base, record, line))

    def ending(self, entry: Entry) -> Ending | None:
        """None if no fact cites the passage, or one that does still holds. A fact that cites its very lines counts
        before one that cites its whole document."""
        citing = [each for ref in entry.refs for each in self._citing.get(ref, ())] if not entry.kind else []
        citing = [each for each in citing if each.line and covers(entry, each.line)] or [
            each for each in citing if not each.line
        ]
        facts = [(each.base, each.record.at(each.base.now())) for each in citing]
        if not facts or any(fact.status not in ENDED for _, fact in facts):
            return None
        base, fact = max(facts, key=lambda pair: (pair[1].valid_to or "", pair[1].id))
        return Ending(fact, _last_successor(base, fact))


def sources(fact: Fact) -> Sequence[tuple[str, int | None]]:
    """Where a fact is stated: each reference, with its line if it is to a part of a file."""
    return [cited(item) for item in fact.evidence]


def covers(entry: Entry, line: int) -> bool:
    return entry.line is not None and entry.line <= line <= entry.line + entry.text.count("\n")


def _last_successor(base: Base, fact: Fact) -> Fact | None:
    walked, last = {fact.id}, fact
    while last.status in ENDED and last.superseded_by and last.superseded_by not in walked:
        walked.add(last.superseded_by)
        if not (following := base.records([last.superseded_by])):
            break
        last = following[0].at(base.now())
    return None if last is fact else last
