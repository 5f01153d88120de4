"""Take, list and restore snapshots."""

from dataclasses import dataclass, field

from tenure.model.facts import Fact, Snapshot, printable
from tenure.model.nouns import counted
from tenure.operations.declare import argument, operation, option
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace

_MOST_LISTED = 50


@dataclass(frozen=True)
class CreateRequest:
    """Name the present state of this clone's memory and resources, so that it can be restored.

    With `--files` the working tree is kept too, as git objects under refs/tenure/snapshots: untracked files as well,
    but not .tenure/, ignored files or secret files. Your index, stash and branch are not touched.
    """

    name: str = argument("What to call it.")
    files: bool = option("Checkpoint the working tree too.", False, reach="local")


@dataclass(frozen=True)
class RestoreRequest:
    """Undo this clone's writes since a snapshot, and put back its files if it has any.

    It shows what it will undo, and asks if there is a terminal. A teammate's facts are never undone, and what was
    forgotten stays forgotten. A snapshot is taken first, so the restore can itself be undone. A request to a server
    restores memory only.
    """

    name: str = argument("The snapshot.")
    dry_run: bool = option("Only show what would be undone.", False)
    yes: bool = option("Do not ask.", False)
    keep_files: bool = option("Restore memory only, and leave the working tree as it is.", False)


@dataclass(frozen=True)
class ListRequest:
    """List this clone's snapshots, oldest first."""


@dataclass(frozen=True)
class CreateResult:
    snapshot: Snapshot

    def render(self) -> str:
        return f"Took the snapshot {_line(self.snapshot)}"


@dataclass(frozen=True)
class ListResult:
    snapshots: list[Snapshot]

    def render(self) -> str:
        return "\n".join(map(_line, self.snapshots)) or "No snapshots."


@dataclass(frozen=True)
class RestoreResult:
    undone: list[Fact]
    """The facts written since, as they were before the restore."""
    restored: list[Fact]
    events: int
    files_written: list[str]
    files_deleted: list[str]
    undo: str | None
    """The snapshot that undoes the restore. None if nothing was changed."""
    resources_removed: list[str] = field(default_factory=list)
    """The names of those that were ingested since."""
    resources_restored: list[str] = field(default_factory=list)

    def render(self) -> str:
        lines = self.plan()
        if not lines:
            return "Nothing has changed since that snapshot."
        return "\n".join([*lines, f"To undo: snapshot restore {self.undo}" if self.undo else "Nothing was changed."])

    def plan(self) -> list[str]:
        undo, put_back, write, delete = (
            ("Undid", "Put back", "Rewrote", "Deleted")
            if self.undo
            else ("To undo", "To put back", "To rewrite", "To delete")
        )
        lines = listed(undo, self.undone, _MOST_LISTED) + listed(put_back, self.restored, _MOST_LISTED)
        if self.events and not lines:
            lines.append(f"{undo}: decisions about topics")
        for verb, noun, paths in (
            (undo, "resource", self.resources_removed),
            (put_back, "resource", self.resources_restored),
            (write, "file", self.files_written),
            (delete, "file", self.files_deleted),
        ):
            if paths:
                more = ", …" if len(paths) > _MOST_LISTED else ""
                lines.append(f"{verb} {counted(len(paths), noun)}: {printable(', '.join(paths[:_MOST_LISTED]))}{more}")
        return lines


def _line(snapshot: Snapshot) -> str:
    return f"{printable(snapshot.name)} ({snapshot.recorded_at[:19]}Z{', with files' if snapshot.commit else ''})"


@operation("snapshot create", CreateRequest, effect="writes", reach="everywhere")
def create_snapshot(workspace: Workspace, request: CreateRequest) -> CreateResult:
    from tenure.memory import reader, snapshots

    with reader.open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return CreateResult(snapshots.create(memory.project, request.name, with_files=request.files))


@operation("snapshot restore", RestoreRequest, effect="writes", reach="everywhere", role="admin")
def restore_snapshot(workspace: Workspace, request: RestoreRequest) -> RestoreResult:
    from tenure.memory import reader, snapshots

    keep_files = request.keep_files or workspace.project.is_served

    def run(dry_run: bool) -> RestoreResult:
        with reader.open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
            done = snapshots.restore(memory, request.name, dry_run=dry_run, keep_files=keep_files)
        return RestoreResult(**vars(done))

    if workspace.confirm and not request.yes and not request.dry_run:
        preview = run(dry_run=True)
        if not preview.plan() or not workspace.confirm("\n".join([*preview.plan(), "Restore the snapshot?"])):
            return preview
    return run(request.dry_run)


@operation("snapshot list", ListRequest, reach="everywhere")
def list_snapshots(workspace: Workspace, request: ListRequest) -> ListResult:
    from tenure.memory import reader, snapshots

    with reader.open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return ListResult(snapshots.snapshots(memory.project))
