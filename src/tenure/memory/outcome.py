"""What a write changed, sorted into the lists that its reply shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tenure.memory.base import Base
from tenure.memory.lines import OUTLIVING
from tenure.memory.projector import Revision
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.events import root_id
from tenure.model.facts import Fact


@dataclass
class Outcome:
    fact: Fact
    superseded: list[Fact] = field(default_factory=list)
    affected: list[Fact] = field(default_factory=list)
    similar: list[Fact] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    is_new: bool = False
    undone: str | None = None
    """The type of the event that an `undo` took back."""


def consequences(revisions: Iterable[Revision], fact_id: str, time: str) -> tuple[list[Record], list[Record]]:
    """The facts that `fact_id` has just superseded, and the others whose status at `time` has changed."""
    superseded, affected = [], []
    for before, after in revisions:
        if after is None or after.id == fact_id:
            continue
        successor = after.fact.superseded_by
        if successor and successor == root_id(fact_id):
            if not before or before.fact.superseded_by != successor:
                superseded.append(after)
        elif after.id.endswith(OUTLIVING) or (before and before.phase(time)[1:] == after.phase(time)[1:]):
            continue
        # A value that a rule replaced is shown by its replacement.
        elif not (after.has_ended(time) and successor and root_id(successor) == after.root):
            affected.append(after)
    return superseded, affected


def outcome(memory: Memory, base: Base, fact_id: str, revisions: Iterable[Revision], effective: str) -> Outcome:
    """The fact as it stands now, and the others as they stand once the write takes effect."""
    now = base.now()
    time = max(now, effective)
    superseded, affected = consequences(revisions, fact_id, time)
    [fact] = memory.present(base, base.records([fact_id]) or base.records([root_id(fact_id)]), now)
    ended, changed = (memory.present(base, each, time, check_code=False) for each in (superseded, affected))
    return Outcome(fact, ended, changed)
