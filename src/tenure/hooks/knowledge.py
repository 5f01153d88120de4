"""Memory as a hook reads it. Learning catches up once for each commit, and not at each of the many calls between."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tenure.hooks.hook import Hook
from tenure.hooks.patience import impatient
from tenure.memory.reader import Memory, open_memory
from tenure.model.facts import Fact

if TYPE_CHECKING:
    from tenure.graph import Graph


@contextmanager
def memory_of(hook: Hook, graph: "Graph | None" = None, *, must_learn: bool = False) -> Iterator[Memory]:
    project, progress = hook.place.project(), impatient(hook.until)
    if is_new_commit(hook) or must_learn:
        from tenure.learning.learn import open_learned_memory

        opened = open_learned_memory(project, progress=progress, graph=graph)
    else:
        opened = open_memory(project, progress=progress, graph=graph)
    with opened as memory:
        yield memory


def is_new_commit(hook: Hook) -> bool:
    """True for the first who asks, who must then catch up."""
    return hook.first_time("learned", hook.session.head)


def listed(facts: Iterable[Fact], width: int = 300) -> list[str]:
    return [f"- {fact.line(width)}" for fact in facts]
