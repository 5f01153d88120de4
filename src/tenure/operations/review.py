"""List what awaits a decision, and decide on twin topics."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, islice
from typing import TYPE_CHECKING, Literal

from tenure.model.errors import InvalidInputError
from tenure.model.facts import Fact, Twins, plain
from tenure.model.nouns import counted
from tenure.operations.declare import operation, option
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.memory.reader import Memory

_HEADINGS = {
    "contested": "Contested: confirm the right one",
    "uncertain": "Uncertain: confirm each, or remember its new value",
    "stale": "Stale: confirm or retire each",
    "proposed": "Proposed: confirm or retract each",
    "pending": "Pending on other branches: confirm to adopt one here, or retract it",
}


@dataclass(frozen=True)
class ReviewRequest:
    """List what awaits a decision: contested, uncertain, stale, proposed and pending facts, and twin topics.

    Twin topics stay listed until they are merged or dismissed. Once merged, they share one history, in which the
    later value supersedes the earlier. Dismissing a merged pair parts it again.
    """

    merge: str | None = option("Make this topic one with `into`.", metavar="TOPIC", role="write")
    into: str | None = option("The topic whose name is kept.", metavar="TOPIC", role="write")
    dismiss: str | None = option("Say that this topic is not a twin of `twin`.", metavar="TOPIC", role="write")
    twin: str | None = option("The other topic of the dismissed pair.", metavar="TOPIC", role="write")
    limit: int = option("Most lines of text for each list.", 20, minimum=1)
    status: Literal["contested", "uncertain", "stale", "proposed", "pending"] | None = option("Only such facts.")
    offset: int = option("Facts of each status to skip.", 0)
    page_size: int | None = option("Most facts of each status, in JSON too.")


@dataclass(frozen=True)
class ReviewResult:
    facts: list[Fact]
    twins: list[Twins]
    unshared: int
    """The events that `share` would write."""
    problems: list[str]
    """Event files that cannot be read."""
    affected: list[Fact]
    """What merging or dismissing changed."""
    counts: dict[str, int]
    """How many facts await a decision, by status, whether listed or not."""
    _done: str
    _limit: int

    def render(self) -> str:
        lines = []
        for status, heading in _HEADINGS.items():
            facts = [fact for fact in self.facts if fact.status == status]
            lines += listed(heading, facts, self._limit)
            if left_out := self.counts.get(status, 0) - len(facts):
                lines.append(f"Not asked for: {left_out:,} {status}.")
        if self.twins:
            lines.append("Likely twin topics: `review --merge A --into B`, or `review --dismiss A --twin B`:")
            lines += (f"- {plain(pair.topic)} and {plain(pair.other_topic)}" for pair in self.twins[: self._limit])
            lines += [f"- and {len(self.twins) - self._limit} more"] if len(self.twins) > self._limit else []
        if self.unshared:
            lines.append(f"{counted(self.unshared, 'event')} only in this clone: `share` writes the files.")
        lines += self.problems[: self._limit]
        decided = [self._done, *listed("Affected", self.affected)] if self._done else []
        return "\n".join(decided + (lines or ["Nothing awaits a decision."]))


@operation("review", ReviewRequest, effect="writes", reach="everywhere", role="read")
def review(workspace: Workspace, request: ReviewRequest) -> ReviewResult:
    from tenure.learning.learn import open_learned_memory
    from tenure.memory.review import awaiting, twin_topics
    from tenure.memory.sharing import unshared_events

    with open_learned_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        done, affected = _decide(memory, request)
        twins = [pair for base in memory.own for pair in twin_topics(base)]
        unshared = len(unshared_events(memory.project)) if memory.project.shares else 0
        problems = memory.project.view.problems()
        facts = awaiting(memory)
    counts = dict(Counter(fact.status for fact in facts))
    return ReviewResult(_page(facts, request), twins, unshared, problems, affected, counts, done, request.limit)


def _page(facts: list[Fact], request: ReviewRequest) -> list[Fact]:
    end = None if request.page_size is None else request.offset + request.page_size
    asked = (group for status, group in groupby(facts, lambda fact: fact.status) if request.status in (None, status))
    return [fact for group in asked for fact in islice(group, request.offset, end)]


def _decide(memory: "Memory", request: ReviewRequest) -> tuple[str, list[Fact]]:
    from tenure.memory.review import dismiss, merge

    given = [name for name in ("merge", "into", "dismiss", "twin") if getattr(request, name)]
    if not given:
        return "", []
    if request.merge and request.into and len(given) == 2:
        return f"Merged {request.merge} into {request.into}.", merge(memory, request.merge, request.into)
    if request.dismiss and request.twin and len(given) == 2:
        return f"{request.dismiss} and {request.twin} stay apart.", dismiss(memory, request.dismiss, request.twin)
    raise InvalidInputError("A decision names two topics.", "Give `merge` with `into`, or `dismiss` with `twin`.")
