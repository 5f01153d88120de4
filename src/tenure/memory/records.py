"""A fact over all of valid time: what the fold produces and the projection stores."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any, NamedTuple

from tenure.model.events import Anchor, root_id
from tenure.model.facts import ENDED, IN_FORCE, Evidence, Fact, Rule
from tenure.model.lessons import LEARNED
from tenure.model.times import NEVER, day


class Phase(NamedTuple):
    """A status that holds from `start` until the next phase."""

    start: str
    status: str
    reason: str | None = None


@dataclass(slots=True)
class Record:
    fact: Fact
    """Everything that does not vary with time. `at` gives the status."""
    start: str
    end: str
    phases: list[Phase]
    anchors: list[Anchor] = field(default_factory=list)
    packages: dict[str, str | None] = field(default_factory=dict)
    stated: bool = False
    """Whether the writer gave the start, rather than leaving it to be the time of writing."""
    background: bool = False
    """Whether it is given only to those who ask for it."""

    @property
    def id(self) -> str:
        return self.fact.id

    @property
    def root(self) -> str:
        return root_id(self.fact.id)

    @property
    def is_learned(self) -> bool:
        return self.fact.origin == LEARNED

    @property
    def standing(self) -> str:
        """`counted`, or the status that keeps the fact from counting at any time."""
        first = self.phases[0].status
        return first if first in ("proposed", "pending", "retracted") else "counted"

    def phase(self, time: str) -> Phase:
        first = self.phases[0]
        if first.status == "retracted":
            return first
        if time < self.start:
            if self.start == self.end:
                return self.phases[-1]
            return Phase(time, "scheduled", f"takes effect on {day(self.start)}")
        return first if len(self.phases) == 1 else next(each for each in reversed(self.phases) if each.start <= time)

    def in_force(self, time: str) -> bool:
        return self.phase(time).status in IN_FORCE

    def has_ended(self, time: str) -> bool:
        return self.phase(time).status in ENDED

    def at(self, time: str) -> Fact:
        """The fact with the status that it had, or will have, at a time."""
        fact, phase = self.fact, self.phase(time)
        is_same = fact.status == phase.status and fact.reason == phase.reason
        return fact if is_same else replace(fact, status=phase.status, reason=phase.reason)

    def packed(self) -> str:
        fact = {name: value for name, value in vars(self.fact).items() if value}
        parts = [fact, self.start, None if self.end == NEVER else self.end, self.phases]
        return json.dumps(
            [*parts, self.anchors, self.packages, self.stated, self.background],
            ensure_ascii=False,
            separators=(",", ":"),
            default=vars,
        )

    @classmethod
    def unpacked(cls, packed: str) -> "Record":
        return cls._of(*json.loads(packed))

    @classmethod
    def all_unpacked(cls, packed: Iterable[str]) -> list["Record"]:
        return list(starmap(cls._of, json.loads(f"[{','.join(packed)}]")))

    @classmethod
    def _of(cls, fact: dict[str, Any], start: str, end: str | None, phases: list[Any], *rest: Any) -> "Record":
        if "evidence" in fact:
            fact["evidence"] = [Evidence(**each) for each in fact["evidence"]]
        if "rules" in fact:
            fact["rules"] = [Rule(**each) for each in fact["rules"]]
        return cls(Fact(**fact), start, end or NEVER, list(map(Phase._make, phases)), *rest)
