"""Erase a fact."""

from dataclasses import dataclass

from tenure.model.facts import Fact
from tenure.operations.declare import argument, operation
from tenure.operations.memory_text import counted, listed
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class ForgetRequest:
    """Erase a fact, from history too. This cannot be undone.

    Only a tombstone with its id is left, which hides the fact for teammates once it is committed. What the fact
    superseded stays ended. For a fact that is merely wrong or over, use `retract` or `retire`.
    """

    id: str = argument("The fact's id.")


@dataclass(frozen=True)
class ForgetResult:
    id: str
    events: list[str]
    """The ids of the events that were erased."""
    files: list[str]
    affected: list[Fact]
    warnings: list[str]
    """Copies that Tenure cannot erase."""

    def render(self) -> str:
        erased = (
            f"Forgot {self.id}: erased {counted(len(self.events), 'event')} and {counted(len(self.files), 'file')}."
        )
        return "\n".join([erased, *listed("Affected", self.affected)])


@operation("forget", ForgetRequest, effect="erases")
def forget(workspace: Workspace, request: ForgetRequest) -> ForgetResult:
    from tenure.memory import forget as eraser
    from tenure.memory.reader import open_memory

    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        erased = eraser.forget(memory, request.id)
    for warning in erased.warnings:
        workspace.warn(warning)
    return ForgetResult(**vars(erased))
