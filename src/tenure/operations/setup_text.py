"""What the results of `init`, `uninstall` and `sync` share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tenure.memory.places import may_have_memory
from tenure.model.facts import printable
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.agents.changes import Change, Plan


@dataclass(frozen=True)
class FileChange:
    """A file that is written or deleted."""

    path: str
    change: Literal["create", "update", "delete"]


def file_changes(changes: Iterable["Change"]) -> list[FileChange]:
    return [FileChange(change.path, change.verb) for change in changes]


def to_do(files: Sequence[FileChange]) -> list[str]:
    return [f"  {file.change} {printable(file.path)}" for file in files]


def done(files: Sequence[FileChange]) -> list[str]:
    return [f"{file.change.capitalize()}d {printable(file.path)}" for file in files]


def agreed(workspace: Workspace, heading: str, make: Callable[[], "Plan"], *, ask: bool) -> tuple["Plan", bool]:
    """The plan, and whether to carry it out."""
    plan = make()
    if not plan.changes or not ask or not workspace.confirm:
        return plan, True
    if not workspace.confirm("\n".join([heading, *to_do(file_changes(plan.changes)), "Go ahead?"])):
        return plan, False
    return make(), True  # The files may have been edited while the question was open.


def count_unshared(workspace: Workspace) -> int:
    """The writes that only this clone has."""
    if not may_have_memory(workspace.project):
        return 0
    from tenure.memory.reader import open_memory
    from tenure.memory.sharing import unshared_events

    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return len(unshared_events(memory.project))
