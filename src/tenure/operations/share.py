"""Write the files of facts that are only in this clone."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenure.model.facts import Fact
from tenure.model.nouns import counted
from tenure.operations.declare import argument, operation
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class ShareRequest:
    """Write files under .tenure/memory for facts that are only in this clone, so that they can be committed.

    With no ids: what was written before `init`, imported, or removed by `git clean`. A fact that is proposed, or
    pending on another branch, is shared only by its id.
    """

    ids: Sequence[str] = argument("The facts to share.", (), metavar="ID")


@dataclass(frozen=True)
class ShareResult:
    files: list[str]
    facts: list[Fact]
    pending: list[Fact]

    def render(self) -> str:
        wrote = listed(f"Wrote {counted(len(self.files), 'file')} in .tenure/memory, for you to commit", self.facts)
        lines = wrote or [f"Wrote {counted(len(self.files), 'file')}." if self.files else "Nothing to share."]
        return "\n".join(lines + listed("Pending elsewhere; share one by its id", self.pending))


@operation("share", ShareRequest, effect="writes")
def share(workspace: Workspace, request: ShareRequest) -> ShareResult:
    from tenure.memory import reader, sharing

    with reader.open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return ShareResult(**vars(sharing.share(memory, request.ids)))
