"""Ask memory a question."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tenure.model.deprecations import Remaining
from tenure.model.facts import Fact, Kind
from tenure.model.resources import Background
from tenure.operations.declare import argument, operation, option
from tenure.operations.deprecated_text import remaining_line
from tenure.operations.migrations import uses_left
from tenure.operations.workspace import Workspace

_DEFAULT_LIMIT = 20
_HISTORY_LIMIT = 100
_MOST_COUNTED = 20
_MOST_PLACED = 3
_BUDGET = 8_000
"""Characters that the texts of a reply share, before each is clipped. The first is always whole."""
_WHOLE = 1_000_000


@dataclass(frozen=True)
class RecallRequest:
    """What the project decided, and why. Call before choosing a library or pattern, on a "why" question, or with an
    error to find its fix.

    With no arguments it lists the facts in force. A query that matches a superseded fact gets its successor. A question
    that nothing answers gets "Nothing recorded".
    """

    query: str | None = argument("A question, words or an error.", None)
    topic: str | None = option("Only this topic.", metavar="TOPIC")
    about: str | None = option("A symbol, file, folder or package.", metavar="NAME")
    kinds: Sequence[Kind] = option("Only facts of this kind.", (), flag="--kind", tool=False)
    as_of: str | None = option("What held at this date or git ref.", metavar="TIME")
    known_at: str | None = option("Using only what was recorded by then.", metavar="TIME")
    history: bool = option("Include facts that have ended.", False)
    limit: int | None = option("Most facts (20; history 100).", minimum=1)


@dataclass(frozen=True)
class RecallResult:
    facts: list[Fact]
    omitted: int
    """At least this many more match."""
    notices: list[str]
    """What matched but has ended or not yet begun, and the limits of the answer."""
    remaining: list[Remaining] = field(default_factory=list)
    """For the deprecations among the facts, their uses in the working tree."""
    sources: list[Background] = field(default_factory=list)
    """The ingested pull requests and tickets that the first facts cite."""

    def render(self) -> str:
        width = max(_BUDGET // max(len(self.facts), 1), 300)
        left = {
            each.fact: remaining_line(each, with_places=at < _MOST_PLACED) for at, each in enumerate(self.remaining)
        }
        lines = [] if self.facts else ["Nothing recorded."]
        for place, fact in enumerate(self.facts):
            lines += filter(None, [fact.line(width if place else _WHOLE), left.get(fact.id)])
            lines += [source.line() for source in self.sources if source.facts[0] == fact.id]
        if self.omitted:
            lines.append(f"At least {self.omitted:,} more: narrow the question, or raise `limit`.")
        return "\n".join(lines + self.notices)


@operation("recall", RecallRequest, tool="recall", reach="everywhere")
def recall(workspace: Workspace, request: RecallRequest) -> RecallResult:
    from tenure.learning.learn import open_learned_memory
    from tenure.memory.moments import memory_at, moment
    from tenure.memory.recall import Question, answer
    from tenure.sources.background import enriched

    with open_learned_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        as_of = moment(memory.project, request.as_of, "as_of") if request.as_of else None
        known_at = moment(memory.project, request.known_at, "known_at") if request.known_at else None
        question = Question(
            query=(request.query or "").strip(),
            topic=(request.topic or "").strip(),
            about=memory.names_for(request.about.strip()) if request.about else (),
            kinds=request.kinds,
            as_of=as_of.time if as_of else None,
            known_at=known_at.time if known_at else None,
            history=request.history,
            limit=request.limit or (_HISTORY_LIMIT if request.history else _DEFAULT_LIMIT),
            with_neighbours=True,
            by_meaning=True,
        )
        with memory_at(memory, as_of, known_at) as then:
            found = answer(then, question)
        if request.about and not found.facts and not found.notices:
            found.notices += memory.slips(request.about.strip())
        if not found.facts:
            found.notices += memory.gaps
        # The working tree says nothing of another time, and a plain listing should stay one line to a fact.
        is_asked = question.query or question.about or question.topic or question.kinds
        left = uses_left(memory, found.facts, _MOST_COUNTED) if is_asked and not as_of and not known_at else {}
    facts, sources = (found.facts, []) if known_at else enriched(workspace.project, found.facts, workspace.warn)
    return RecallResult(facts, found.omitted, found.notices, list(left.values()), sources if is_asked else [])
