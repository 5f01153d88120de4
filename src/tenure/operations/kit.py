"""`kit` and `prompt`: task prompts that know this project."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tenure.model.errors import ProjectError
from tenure.model.facts import plain, printable
from tenure.model.nouns import counted
from tenure.operations.declare import argument, operation, option
from tenure.operations.setup_text import FileChange
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class KitRequest:
    """Write a library of task prompts under ai/prompts, filled in with this project's commands and examples.

    A later run brings the files that you have not edited up to date, and never touches the others. To get Tenure's
    version of one back, delete it. The MCP server offers the prompts too, and your edited files win.
    """

    names: Sequence[str] = argument("Only these prompts.", (), metavar="NAME")
    dry_run: bool = option("Say what would be written, and change nothing.", False)


@dataclass(frozen=True)
class KitResult:
    files: list[FileChange]
    """Those that were written or, in a dry run, would be."""
    kept: list[str]
    """The files that were left alone, because they were edited or cannot be read."""
    unchanged: int
    applied: bool

    def render(self) -> str:
        lines = []
        for change, done, planned in (("create", "Wrote", "Would write"), ("update", "Updated", "Would update")):
            if names := [file.path.rpartition("/")[2][:-3] for file in self.files if file.change == change]:
                verb = done if self.applied else planned
                lines.append(f"{verb} {counted(len(names), 'prompt')} in ai/prompts: {', '.join(names)}.")
        if self.kept:
            lines.append(f"Kept as you have them: {', '.join(self.kept)}.")
        if self.unchanged:
            lines.append(f"Up to date: {counted(self.unchanged, 'prompt')}.")
        return "\n".join(lines)


@operation("kit", KitRequest, effect="writes")
def kit(workspace: Workspace, request: KitRequest) -> KitResult:
    from tenure.agents.kit import library
    from tenure.repo.edits import settings_path, write_settings

    templates = library.templates()
    chosen = [library.named(templates, name) for name in request.names] or list(templates.values())
    settings_path(workspace.project, library.path_of("any"))  # a folder that cannot be used fails the whole
    slots = _slots(workspace)
    files, kept, unchanged = [], [], 0
    for template in dict.fromkeys(chosen):
        path, fresh = library.path_of(template.name), library.filled(template, slots)
        try:
            old = library.saved(workspace.project, template.name)
        except ProjectError as error:
            workspace.warn(str(error))
            kept.append(path)
            continue
        if old and old.is_edited:
            kept.append(path)
        elif old and old.field("tenure-digest") == fresh.field("tenure-digest"):
            unchanged += 1
        else:
            files.append(FileChange(path, "update" if old else "create"))
            try:
                if not request.dry_run:
                    write_settings(workspace.project, path, fresh.text)
            except OSError as error:
                raise ProjectError(f"Cannot write {path}: {error.strerror}.", "Make its folder writable.") from error
    return KitResult(files, kept, unchanged, not request.dry_run)


@dataclass(frozen=True)
class PromptRequest:
    """Print a task prompt, ready to hand to an agent. With no name, list them.

    It is the file in ai/prompts if you have edited or written one, and else Tenure's, filled in as the project is now.
    """

    name: str = argument("A prompt, such as add-endpoint.", "")
    task: str = option("What to do, in place of $ARGUMENTS.", "", metavar="TEXT", longest=50_000)


class Listed(NamedTuple):
    name: str
    description: str
    argument: str
    """What the task should say."""


@dataclass(frozen=True)
class PromptResult:
    prompts: list[Listed]
    """All of them, or the one that was named."""
    text: str | None

    def render(self) -> str:
        return self.text or "\n".join(f"{plain(each.name)}: {printable(each.description)}" for each in self.prompts)


@operation("prompt", PromptRequest)
def prompt(workspace: Workspace, request: PromptRequest) -> PromptResult:
    from tenure.agents.kit import library

    prompts, text = library.offered(workspace.project, workspace.warn), None
    if request.name:
        one = library.named(prompts, request.name)
        prompts = {one.name: one}
        text = (one if one.is_edited else library.filled(one, _slots(workspace))).with_task(request.task.strip())
    return PromptResult(
        [Listed(each.name, each.description, each.field("argument-hint")) for each in prompts.values()], text
    )


def _slots(workspace: Workspace) -> dict[str, str]:
    from tenure.agents.kit.slots import slots
    from tenure.graph import open_graph
    from tenure.learning.deprecations.marks import marks
    from tenure.memory.reader import open_memory

    project = workspace.project
    with (
        open_graph(project, workspace.progress) as graph,
        open_memory(project, workspace.warn, workspace.progress, graph) as memory,
    ):
        return slots(project, graph, lambda ids: {mark.id for mark in marks(project, graph, memory, ids)} & set(ids))
