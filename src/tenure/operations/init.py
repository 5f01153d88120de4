"""`init`: set a project up for a team and its agents."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tenure.agents.setup import plan
from tenure.memory.places import may_have_memory
from tenure.model.errors import TenureError
from tenure.operations.declare import operation, option
from tenure.operations.memory_text import counted
from tenure.operations.workspace import Workspace
from tenure.repo.edits import write_settings


@dataclass(frozen=True)
class InitRequest:
    """Create .tenure/ and connect your agent.

    From then on, what is remembered is also written to .tenure/memory/, to be committed with the code. Claude Code gets
    an entry in .mcp.json. Other settings are kept, and a second run changes nothing. On a terminal it asks first.
    """

    clients: Sequence[str] = option("The agent to connect: claude.", (), flag="--client", metavar="NAME")
    yes: bool = option("Do not ask.", False)
    dry_run: bool = option("Only say what would change.", False)


@dataclass(frozen=True)
class FileChange:
    """A file that `init` writes."""

    path: str
    change: Literal["create", "update"]


@dataclass(frozen=True)
class InitResult:
    """`applied` is false after a dry run, or if the user said no. `unshared` counts the writes that have no file."""

    files: list[FileChange]
    applied: bool
    unshared: int = 0

    def render(self) -> str:
        hint = (
            f"\nOnly this clone has {counted(self.unshared, 'earlier write')}: run `tenure share` to commit those too."
        )
        return self._changes() + (hint if self.unshared else "")

    def _changes(self) -> str:
        if not self.files:
            return "Already set up: nothing to change."
        if not self.applied:
            return f"Nothing was changed. init would:\n{_listed(self.files)}"
        done = "".join(f"{file.change.capitalize()}d {file.path}\n" for file in self.files)
        return f"{done}Commit these files, restart your agent, and approve the tenure server when it asks."


@operation("init", InitRequest, effect="writes")
def init(workspace: Workspace, request: InitRequest) -> InitResult:
    writes = plan(workspace.project, request.clients)
    files = [FileChange(write.path, "create" if write.is_new else "update") for write in writes]
    if request.dry_run:
        return InitResult(files, applied=False)
    if files and workspace.confirm and not request.yes:
        if not workspace.confirm(f"In {workspace.project.root}:\n{_listed(files)}\nGo ahead?"):
            return InitResult(files, applied=False)
        # The files may have been edited while the question was open.
        writes = plan(workspace.project, request.clients)
    for write in writes:
        write_settings(workspace.project, write.path, write.text)
    if not shutil.which("tenure"):
        workspace.warn("`tenure` is not on PATH, so your agent cannot start it. Install it with pipx or `uv tool`.")
    return InitResult(files, applied=True, unshared=_unshared(workspace))


def _unshared(workspace: Workspace) -> int:
    if not may_have_memory(workspace.project):
        return 0
    from tenure.memory.reader import open_memory
    from tenure.memory.sharing import unshared_events

    try:
        with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
            return len(unshared_events(memory.project))
    except TenureError as error:
        workspace.warn(str(error))  # The set-up itself is done.
        return 0


def _listed(files: list[FileChange]) -> str:
    return "\n".join(f"  {file.change} {file.path}" for file in files)
