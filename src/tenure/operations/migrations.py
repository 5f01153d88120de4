"""The moves from an old thing to a new one, and how far each has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tenure.model.deprecations import Remaining
from tenure.model.facts import IN_FORCE, Fact
from tenure.operations.declare import operation, option
from tenure.operations.deprecated_text import remaining_line
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.memory.reader import Memory

_WIDTH = 160


@dataclass(frozen=True)
class MigrationsRequest:
    """List the migrations in force, with the uses that each has left.

    A migration is a deprecation with a replacement. Pages take written ones first, and then the newest. Within a page,
    those with the most uses outside tests come first. On a server, they are counted in the published graph.
    """

    all: bool = option("Include deprecations that have no replacement.", False)
    offset: int = option("Migrations to skip.", 0)
    limit: int = option("Most migrations.", 100, minimum=1, maximum=1_000)


class Migration(NamedTuple):
    fact: Fact
    remaining: Remaining | None
    """None if its uses cannot be counted."""


@dataclass(frozen=True)
class MigrationsResult:
    migrations: list[Migration]
    total: int
    """On all pages."""
    offset: int

    def render(self) -> str:
        lines = []
        for fact, left in self.migrations:
            lines += [fact.line(_WIDTH), *([remaining_line(left, with_places=True)] if left else [])]
        end = self.offset + len(self.migrations)
        if not lines:
            return f"There are only {self.total:,}: lower `offset`." if self.total else "No migration is recorded."
        if end < self.total:
            lines.append(f"{self.offset + 1:,} to {end:,} of {self.total:,}. For more, set `offset` to {end}.")
        return "\n".join(lines)


@operation("migrations", MigrationsRequest, reach="everywhere")
def migrations(workspace: Workspace, request: MigrationsRequest) -> MigrationsResult:
    from tenure.learning.learn import open_learned_memory
    from tenure.memory.relatives import as_it_stands

    with open_learned_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        found = [
            (record, base)
            for base, now in ((base, base.now()) for base in memory.bases)
            for record in base.keyed(["kind:deprecation"], not_ended_at=now)
            if record.in_force(now) and (request.all or record.fact.replacement)
        ]
        found.sort(key=lambda each: (not each[0].is_learned, each[0].start, each[0].id), reverse=True)
        page = found[request.offset : request.offset + request.limit]
        facts = [fact for record, base in page for fact in as_it_stands(memory, base, [record])]
        left = uses_left(memory, facts)
    weights = {id: (each.total - each.in_tests, each.total) for id, each in left.items()}
    facts.sort(key=lambda fact: weights.get(fact.id, (-1, -1)), reverse=True)
    return MigrationsResult([Migration(fact, left.get(fact.id)) for fact in facts], len(found), request.offset)


def uses_left(memory: "Memory", facts: Sequence[Fact], most: int | None = None) -> dict[str, Remaining]:
    """By id, for those of the facts that are deprecations in force and whose uses can be counted."""
    deprecations = [fact for fact in facts if fact.kind == "deprecation" and fact.status in IN_FORCE and fact.about]
    if not deprecations or not memory.code.is_known:
        return {}
    from tenure.learning.deprecations.remaining import remaining
    from tenure.learning.deprecations.uses import Uses

    graph = memory.code.graph()
    uses = Uses(graph, memory.code.project)
    return {fact.id: left for fact in deprecations[:most] if (left := remaining(fact, graph, uses))}
