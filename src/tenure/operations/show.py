"""One fact in full."""

from dataclasses import dataclass

from tenure.model.deprecations import Remaining
from tenure.model.facts import Fact, printable, quoted
from tenure.model.resources import Background
from tenure.model.timeline import Decision
from tenure.model.times import day
from tenure.operations.declare import argument, operation, option
from tenure.operations.deprecated_text import remaining_line
from tenure.operations.memory_text import listed
from tenure.operations.migrations import uses_left
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class ShowRequest:
    """Show one fact of any status: its evidence, what it replaced, what replaced it, and what depends on it."""

    id: str = argument("The fact's id.")
    limit: int = option("Most facts in each list.", 50, minimum=1, maximum=1_000)


@dataclass(frozen=True, kw_only=True)
class ShowResult:
    fact: Fact
    predecessors: list[Fact]
    """What it superseded, and what those had superseded, the nearest first."""
    successors: list[Fact]
    """What superseded it, and so on."""
    rivals: list[Fact]
    """The other values that its topic has in the same scope."""
    premises: list[Fact]
    """The values of the topics that it depends on."""
    dependents: list[Fact]
    """The facts that depend on its topic."""
    omitted: int
    """How many facts `limit` left out of these lists."""
    decisions: list[Decision]
    """Oldest first."""
    remaining: Remaining | None
    """For a deprecation in force, its uses in the working tree."""
    sources: list[Background]
    """The ingested pull requests and tickets that it cites."""

    def render(self) -> str:
        lines = [self.fact.line()]
        lines += [remaining_line(self.remaining, with_places=True)] if self.remaining else []
        lines += [source.line() for source in self.sources]
        lines += [printable("Evidence: " + ", ".join(map(str, self.fact.evidence)))] if self.fact.evidence else []
        for heading, facts in (
            ("Superseded by", self.successors),
            ("Supersedes", self.predecessors),
            ("Other values of its topic", self.rivals),
            ("Depends on", self.premises),
            ("Dependents", self.dependents),
        ):
            lines += listed(heading, facts, len(facts))
        lines += [f"{self.omitted:,} more: raise `limit`."] if self.omitted else []
        lines += ["Decisions:", *map(_decision_line, self.decisions)] if self.decisions else []
        return "\n".join(lines)


def _decision_line(decision: Decision) -> str:
    why = f": {quoted(decision.why)}" if decision.why else ""
    return f"- {day(decision.recorded_at)} {decision.type}{' (undone)' * decision.undone}{why}"


@operation("show", ShowRequest, reach="everywhere")
def show(workspace: Workspace, request: ShowRequest) -> ShowResult:
    from tenure.learning.learn import open_learned_memory
    from tenure.memory.relatives import as_it_stands, decisions, relatives
    from tenure.sources.background import enriched

    with open_learned_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        base, record = memory.find(request.id)
        [fact] = as_it_stands(memory, base, [record])
        near, decided = relatives(memory, base, record, request.limit), decisions(base, record)
        left = uses_left(memory, [fact]).get(fact.id)
    [fact], sources = enriched(workspace.project, [fact], workspace.warn)
    return ShowResult(fact=fact, **near._asdict(), decisions=decided, remaining=left, sources=sources)
