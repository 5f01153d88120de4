"""`init`: set a project up for a team and its agents."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tenure.model.errors import TenureError
from tenure.model.nouns import counted
from tenure.operations.declare import operation, option
from tenure.operations.embed import EmbedRequest, EmbedResult, embed
from tenure.operations.index import IndexRequest, IndexResult, index
from tenure.operations.learn import LearnRequest, LearnResult, learn
from tenure.operations.setup_text import FileChange, agreed, count_unshared, done, file_changes, to_do
from tenure.operations.workspace import Workspace

_EMBEDDING_SECONDS = 30

Step = TypeVar("Step")


@dataclass(frozen=True)
class InitRequest:
    """Connect your agents and git to Tenure, then index the project and learn from it.

    Each client in use gets an MCP server, hooks and a skill, in files that can be committed. From then on, what is
    remembered is also written to .tenure/memory/. Other settings are kept, and a second run changes nothing. On a
    terminal it asks first. `uninstall` takes it all out again.
    """

    clients: Sequence[str] = option(
        "Connect this client instead of those in use: claude, cursor, codex, copilot, windsurf, gemini or all.",
        (),
        flag="--client",
        metavar="NAME",
    )
    yes: bool = option("Do not ask.", False)
    dry_run: bool = option("Only say what would change.", False)
    git_hooks: bool = option("Add the git hooks that keep the index warm.", True)
    embed: bool = option("Fetch the model for search by meaning, and embed for up to 30 seconds.", True)


@dataclass(frozen=True)
class InitResult:
    """`applied` is false after a dry run, or if the user said no. `unshared` counts the writes that have no file."""

    files: list[FileChange]
    """Those in the working tree."""
    applied: bool
    unshared: int = 0
    clients: list[str] = field(default_factory=list)
    git_hooks: list[FileChange] = field(default_factory=list)
    """The scripts in git's own folder, which cannot be committed."""
    notes: list[str] = field(default_factory=list)
    """What was left undone, and why."""
    indexed: IndexResult | None = None
    learned: LearnResult | None = None
    embedded: EmbedResult | None = None

    def render(self) -> str:
        from tenure.agents.clients import named

        clients, changes = named(self.clients), [*self.files, *self.git_hooks]
        lines = [f"Clients: {', '.join(client.title for client in clients)}."] if clients else []
        if not changes:
            lines.append("Already set up: nothing to change.")
        else:
            lines += done(changes) if self.applied else ["Nothing was changed. init would:", *to_do(changes)]
        lines += self.notes
        if self.indexed:
            unread = f" {len(self.indexed.skipped):,} left out: see `tenure index`." * bool(self.indexed.skipped)
            lines += ["", self.indexed.render().partition("\n")[0] + unread]
        lines += [step.render() for step in (self.learned, self.embedded) if step]
        if self.applied and self.files:
            lines += ["", "Next:", "- Commit these files. `tenure sync` adds the AGENTS.md block."]
            lines += [f"- Restart {client.title}, and {client.first_run}." for client in clients]
            lines.append("- `tenure doctor` checks that it all works.")
        if self.unshared:
            writes = counted(self.unshared, "earlier write")
            lines.append(f"Only this clone has {writes}: run `tenure share` to commit those too.")
        return "\n".join(lines)


@operation("init", InitRequest, effect="writes")
def init(workspace: Workspace, request: InitRequest) -> InitResult:
    from tenure.agents.setup import chosen_clients, ignored_note, plan_setup

    project = workspace.project
    clients = chosen_clients(project, request.clients)
    plan, is_agreed = agreed(
        workspace,
        f"In {project.root}, for {', '.join(client.title for client in clients)}:",
        lambda: plan_setup(project, clients, with_git_hooks=request.git_hooks),
        ask=not request.yes and not request.dry_run,
    )
    result = InitResult(
        file_changes(plan.in_tree()),
        applied=is_agreed and not request.dry_run,
        clients=[client.name for client in clients],
        git_hooks=file_changes(plan.in_git_folder()),
        notes=[*plan.notes, *ignored_note(plan)],
    )
    if not result.applied:
        return result
    plan.write()
    if not shutil.which("tenure"):
        workspace.warn("`tenure` is not on PATH, so your agent cannot start it. Install it with pipx or `uv tool`.")
    indexed = _attempt(workspace, "index", lambda: index.run(workspace, IndexRequest()))
    learned = _attempt(workspace, "learn", lambda: learn.run(workspace, LearnRequest())) if indexed else None
    embedded = None
    if indexed and request.embed:
        embedded = _attempt(workspace, "embed", lambda: embed.run(workspace, EmbedRequest(seconds=_EMBEDDING_SECONDS)))
    unshared = _attempt(workspace, "share", lambda: count_unshared(workspace)) or 0
    return replace(result, unshared=unshared, indexed=indexed, learned=learned, embedded=embedded)


def _attempt(workspace: Workspace, command: str, step: Callable[[], Step]) -> Step | None:
    """The set-up itself is done, so a later step that fails is only a warning."""
    try:
        return step()
    except (TenureError, OSError) as error:
        workspace.warn(f"The set-up is done, but `tenure {command}` is left for later. {error}")
        return None
