"""`uninstall`: take out what `init` and `sync` put in."""

from dataclasses import dataclass

from tenure.operations.declare import operation, option
from tenure.operations.setup_text import FileChange, agreed, done, file_changes, to_do
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class UninstallRequest:
    """Disconnect the agents and git from Tenure. The memory is kept.

    Each file that `init` or `sync` changed gets its earlier bytes back. One that you have edited since loses only
    Tenure's parts. On a terminal it asks first.
    """

    yes: bool = option("Do not ask.", False)
    dry_run: bool = option("Only say what would change.", False)


@dataclass(frozen=True)
class UninstallResult:
    files: list[FileChange]
    applied: bool
    git_hooks: list[FileChange]
    notes: list[str]
    """What was left in place, and why."""

    def render(self) -> str:
        changes = [*self.files, *self.git_hooks]
        if not changes:
            return "\n".join(["There is nothing to remove.", *self.notes])
        if not self.applied:
            return "\n".join(["Nothing was changed. uninstall would:", *to_do(changes), *self.notes])
        return "\n".join([*done(changes), *self.notes, "The memory is kept. `tenure init` connects it again."])


@operation("uninstall", UninstallRequest, effect="writes")
def uninstall(workspace: Workspace, request: UninstallRequest) -> UninstallResult:
    from tenure.agents.setup import plan_removal

    project, ask = workspace.project, not request.yes and not request.dry_run
    plan, is_agreed = agreed(workspace, f"In {project.root}:", lambda: plan_removal(project), ask=ask)
    if applied := is_agreed and not request.dry_run:
        plan.undo()
    return UninstallResult(file_changes(plan.in_tree()), applied, file_changes(plan.in_git_folder()), plan.notes)
