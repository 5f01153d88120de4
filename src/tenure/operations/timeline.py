"""Page through facts in the order of time."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenure.model.facts import Fact, Kind
from tenure.model.timeline import Level
from tenure.operations.declare import argument, operation, option
from tenure.operations.workspace import Workspace

_WIDTH = 160


@dataclass(frozen=True)
class TimelineRequest:
    """List facts by the day that they began, newest first, a page at a time.

    Unlike `recall`, it ranks nothing and counts exactly: a fact is listed if it contains each of the words.
    """

    words: str = argument("Only facts that contain all of these.", "")
    kinds: Sequence[Kind] = option("Only facts of this kind.", (), flag="--kind")
    origins: Sequence[str] = option(
        "Only this origin, such as remembered or learned.", (), flag="--origin", metavar="NAME"
    )
    as_of: str | None = option("What held at this date or git ref.", metavar="TIME")
    history: bool = option("Include the facts that are not in force: ended, proposed, retracted and so on.", False)
    offset: int = option("Facts to skip.", 0)
    limit: int = option("Most facts.", 50, minimum=1, maximum=1_000)


@dataclass(frozen=True)
class TimelineResult:
    facts: list[Fact]
    total: int
    """On all pages."""
    offset: int
    as_of: str
    """The time for which the statuses are given."""
    kinds: dict[str, int]
    """How many facts each kind has, whichever kinds were asked for."""
    levels: list[Level]
    """How many of the selected facts held, at even steps from before memory's first fact until now."""
    notices: list[str]

    def render(self) -> str:
        lines = [f"{fact.valid_from[:10]} {fact.line(_WIDTH)}" for fact in self.facts]
        end = self.offset + len(self.facts)
        if not self.facts:
            lines.append(f"There are only {self.total:,}: lower `offset`." if self.total else "Nothing recorded.")
        elif end < self.total:
            lines.append(f"{self.offset + 1:,} to {end:,} of {self.total:,}. For more, set `offset` to {end}.")
        return "\n".join(lines + self.notices)


@operation("timeline", TimelineRequest, reach="everywhere")
def timeline(workspace: Workspace, request: TimelineRequest) -> TimelineResult:
    from tenure.learning.learn import open_learned_memory
    from tenure.memory.moments import memory_at, moment
    from tenure.memory.timeline import Selection, select

    with open_learned_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        as_of = moment(memory.project, request.as_of, "as_of") if request.as_of else None
        selection = Selection(
            words=list(dict.fromkeys(request.words.split())),
            kinds=request.kinds,
            origins=request.origins,
            as_of=as_of.time if as_of else None,
            history=request.history,
        )
        with memory_at(memory, as_of) as then:
            found = select(then, selection, request.offset, request.limit)
        gaps = list(memory.gaps)
    return TimelineResult(found.facts, found.total, request.offset, found.time, found.kinds, found.levels, gaps)
