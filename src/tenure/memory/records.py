"""A fact over all of valid time: what the fold produces and the projection stores."""

import json
from dataclasses import dataclass, field, replace
from typing import NamedTuple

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
        if self.standing == "retracted":
            return self.phases[0]
        if time < self.start:
            if self.start == self.end:
                return self.phases[-1]
            return Phase(time, "scheduled", f"takes effect on {day(self.start)}")
        return next(phase for phase in reversed(self.phases) if phase.start <= time)

    def in_force(self, time: str) -> bool:
        return self.phase(time).status in IN_FORCE

    def has_ended(self, time: str) -> bool:
        return self.phase(time).status in ENDED

    def at(self, time: str) -> Fact:
        """The fact with the status that it had, or will have, at a time."""
        phase = self.phase(time)
        return replace(self.fact, status=phase.status, reason=phase.reason)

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
        fact, start, end, phases, anchors, packages, *flags = json.loads(packed)
        fact["evidence"] = [Evidence(**each) for each in fact.get("evidence", ())]
        fact["rules"] = [Rule(**each) for each in fact.get("rules", ())]
        return cls(Fact(**fact), start, end or NEVER, [Phase(*each) for each in phases], anchors, packages, *flags)
