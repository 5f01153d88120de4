"""Memory as a hook reads it: as it stands, because learning is kept up by git's hooks and by every other read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from tenure.hooks.hook import BusyError, Hook
from tenure.hooks.patience import impatient
from tenure.memory.places import LESSONS
from tenure.memory.reader import Memory, open_memory
from tenure.model.facts import Fact

if TYPE_CHECKING:
    from tenure.graph import Graph


@contextmanager
def memory_of(hook: Hook, graph: "Graph | None" = None) -> Iterator[Memory]:
    project, progress = hook.place.project(), impatient(hook.until)
    if not os.path.exists(project.tree_folder / LESSONS) and hook.first_time("learning"):
        from tenure.learning.learn import open_learned_memory

        with suppress(BusyError), open_learned_memory(project, progress=progress, graph=graph):
            pass
    with open_memory(project, progress=progress, graph=graph) as memory:
        yield memory


def listed(facts: Iterable[Fact], width: int = 300) -> list[str]:
    return [f"- {fact.line(width)}" for fact in facts]
