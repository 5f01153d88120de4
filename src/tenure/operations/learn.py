"""`learn`: read what the repository has already decided."""

from collections import Counter
from dataclasses import dataclass

from tenure.model.facts import IN_FORCE, KINDS, Fact
from tenure.operations.declare import operation
from tenure.operations.workspace import Workspace

_EXAMPLES = 8
_WIDTH = 160


@dataclass(frozen=True)
class LearnRequest:
    """Go through the code, the history, the decision records and the rule files, and record what they say as facts.

    It needs no language model, and goes on where it stopped. After one run, new commits are learned as they arrive.
    """


@dataclass(frozen=True)
class LearnResult:
    counts: dict[str, int]
    """The learned facts in force, by kind."""
    proposed: int
    ended: int
    gaps: list[str]
    """What was not read, and why."""
    _examples: list[Fact]

    def render(self) -> str:
        total = sum(self.counts.values())
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())
        lines = [f"Learned {total:,} fact{'s' * (total != 1)} in force: {kinds}." if total else "Learned no facts."]
        lines += [f"- {fact.line(_WIDTH)}" for fact in self._examples]
        if total > len(self._examples):
            lines.append("`recall` finds the others.")
        if self.proposed:
            lines.append(f"Proposed, on weaker evidence: {self.proposed:,}. See `review`.")
        if self.ended:
            lines.append(f"No longer in force: {self.ended:,}. See `recall --history`.")
        return "\n".join(lines + self.gaps)


@operation("learn", LearnRequest, reach="tree", role="write")
def learn(workspace: Workspace, request: LearnRequest) -> LearnResult:
    from tenure.graph import open_graph
    from tenure.learning.learn import catch_up
    from tenure.memory.reader import open_memory

    project, warn, progress = workspace.project, workspace.warn, workspace.progress
    with open_graph(project, progress) as graph:
        gaps = catch_up(project, graph, warn, progress, most=None)
        with open_memory(project, warn, progress, graph) as memory:
            now, records = memory.project.now(), memory.project.learned()
    facts = sorted((record.at(now) for record in records), key=lambda fact: fact.valid_from, reverse=True)
    minor = {record.id for record in records if record.background}
    facts.sort(key=lambda fact: fact.id in minor)
    by_kind = {kind: [fact for fact in facts if fact.kind == kind and fact.status in IN_FORCE] for kind in KINDS}
    statuses = Counter(fact.status for fact in facts)
    # The first of each kind, then the second of each.
    examples = [each[place] for place in range(_EXAMPLES) for each in by_kind.values() if place < len(each)]
    return LearnResult(
        {kind: len(each) for kind, each in by_kind.items() if each},
        statuses["proposed"],
        statuses["superseded"] + statuses["retired"],
        list(gaps),
        examples[:_EXAMPLES],
    )
