"""Erase a fact."""

from contextlib import suppress
from dataclasses import dataclass, field

from tenure.model.errors import AmbiguousNameError, UnknownNameError
from tenure.model.facts import Fact
from tenure.model.nouns import counted
from tenure.operations.declare import argument, operation
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class ForgetRequest:
    """Erase a fact or an ingested resource, from history too. This cannot be undone.

    Only a tombstone with its id is left, which hides the fact for teammates once it is committed. What the fact
    superseded stays ended. For a fact that is merely wrong or over, use `retract` or `retire`. A resource goes from
    every snapshot too, with its passages, its vectors and the unconfirmed facts that quote it.
    """

    id: str = argument("The fact's id; or a resource's id, name or source.")


@dataclass(frozen=True)
class ForgetResult:
    id: str
    events: list[str]
    """The ids of the events that were erased."""
    files: list[str]
    affected: list[Fact]
    warnings: list[str]
    """Copies that Tenure cannot erase."""
    resources: list[str] = field(default_factory=list)
    """The ids of the resources that were erased."""

    def render(self) -> str:
        if self.resources:
            proposals = f", and {counted(len(self.events), 'event')} of facts that quoted them" if self.events else ""
            return f"Forgot {counted(len(self.resources), 'resource')}{proposals}."
        erased = (
            f"Forgot {self.id}: erased {counted(len(self.events), 'event')} and {counted(len(self.files), 'file')}."
        )
        return "\n".join([erased, *listed("Affected", self.affected)])


@operation("forget", ForgetRequest, effect="erases", reach="everywhere")
def forget(workspace: Workspace, request: ForgetRequest) -> ForgetResult:
    from tenure.operations.repeatable import claiming_last

    with claiming_last(workspace) as repeatable:
        return _forget(repeatable, request)


def _forget(workspace: Workspace, request: ForgetRequest) -> ForgetResult:
    from tenure.memory import forget as eraser
    from tenure.memory.reader import open_memory

    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        fact = None
        with suppress(UnknownNameError, AmbiguousNameError):
            fact = memory.find(request.id)[1].fact
        try:
            result = ForgetResult(**vars(eraser.forget(memory, request.id)))
        except UnknownNameError:
            from tenure.sources import removal

            if not (gone := removal.forget(memory, request.id)):
                raise
            result = ForgetResult(request.id, gone.events, [], [], gone.warnings, gone.resources)
    if fact and workspace.project.has_tree:
        from tenure.agents import erasure

        result.warnings.extend(erasure.erase(workspace.project, fact, workspace.warn))
    for warning in result.warnings:
        workspace.warn(warning)
    return result
