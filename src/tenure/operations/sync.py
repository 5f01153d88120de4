"""`sync`: keep the convention files true to the memory."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from tenure.model.errors import TenureError
from tenure.model.nouns import counted
from tenure.operations.declare import operation, option
from tenure.operations.setup_text import FileChange, count_unshared, done, file_changes, to_do
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class SyncRequest:
    """Write the project's description, commands and shared facts into one marked block of AGENTS.md.

    Each client gets what it needs in order to read that file, and facts with a scope go into its scoped rule files.
    Text outside the block is never touched. Only what is in the working tree is used, so every clone gets the same.
    """

    check: bool = option("Change nothing, and exit with status 1 if a file is out of date.", False)
    clients: Sequence[str] = option(
        "Also write for this client, of which the project shows no sign yet.", (), flag="--client", metavar="NAME"
    )


@dataclass(frozen=True)
class SyncResult:
    files: list[FileChange]
    """Those that were changed or, after a check, are out of date."""
    applied: bool
    clients: list[str]
    bytes: int
    """The size of the block."""
    facts: int
    omitted: int
    """The shared facts that are in no file."""
    notes: list[str]

    @property
    def has_errors(self) -> bool:
        return bool(self.files) and not self.applied

    def render(self) -> str:
        if self.has_errors:
            return "\n".join(["Out of date. Run `tenure sync`, which would:", *to_do(self.files), *self.notes])
        summary = f"The block takes {self.bytes:,} bytes, and the files state {counted(self.facts, 'fact')}."
        if self.omitted:
            summary += f" Agents get {self.omitted:,} more through `brief` and `recall`."
        return "\n".join([*(done(self.files) or ["The convention files are up to date."]), summary, *self.notes])


@operation("sync", SyncRequest, effect="writes")
def sync(workspace: Workspace, request: SyncRequest) -> SyncResult:
    from tenure.agents.clients import named
    from tenure.agents.sync import leave_ignored, plan_sync
    from tenure.graph import open_graph

    clients = named(request.clients)
    with open_graph(workspace.project, workspace.progress) as graph:
        plan, clients, size, written, omitted = plan_sync(workspace.project, graph, clients, workspace.warn)
    if request.check:
        leave_ignored(plan)
    else:
        plan.write()
        with suppress(TenureError):  # The files need nothing from the clone's log.
            if unshared := count_unshared(workspace):
                plan.notes.append(
                    f"Left out, until `tenure share`: {counted(unshared, 'write')} that only this clone has."
                )
    names = [client.name for client in clients]
    return SyncResult(file_changes(plan.changes), not request.check, names, size, written, omitted, plan.notes)
