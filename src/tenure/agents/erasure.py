"""Take a forgotten fact out of the convention files that `sync` wrote."""

from collections.abc import Callable

from tenure.agents.block_text import stated
from tenure.agents.client import AGENTS
from tenure.agents.setup import generated_rules
from tenure.agents.sync import plan_sync
from tenure.graph import open_graph
from tenure.model.errors import TenureError
from tenure.model.facts import Fact
from tenure.model.generated import marks
from tenure.repo.edits import existing, read_settings
from tenure.repo.project import Project


def erase(project: Project, fact: Fact, warn: Callable[[str], None]) -> list[str]:
    """Write again each file that states the fact, and no other. Gives what the user should know of that."""
    words = stated(fact)
    try:
        paths = existing(project, [AGENTS, *(part.path for part in generated_rules(project))])
        if not any(words in (text := read_settings(project, path) or "") and marks(text) for path in paths):
            return []
        with open_graph(project) as graph:
            plan = plan_sync(project, graph, (), warn).plan
        plan.leave([change for change in plan.changes if words not in (change.saved or "")])
        plan.write()
    except (TenureError, OSError) as error:
        return [f"The convention files may still state it: run `tenure sync`. {error}"]
    return [f"It was also taken out of {change.path}. Any commit of that file still has it." for change in plan.changes]
