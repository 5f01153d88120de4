"""Export memory, and import it again."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

from tenure.model.errors import InvalidInputError
from tenure.model.nouns import counted
from tenure.operations.content import LONGEST_CONTENT
from tenure.operations.declare import argument, operation, option
from tenure.operations.results import Export
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class FactsRequest:
    """Print every fact, of every status, as JSON Lines sorted by id."""

    personal: bool = option("Your personal facts, instead of the project's.", False, reach="local")


@dataclass(frozen=True)
class EventsRequest:
    """Print every event as JSON Lines, in the order recorded. `import` reads it back."""

    personal: bool = option("Your personal events, instead of the project's.", False, reach="local")


@dataclass(frozen=True)
class ImportRequest:
    """Add the events of an `export events` file to this clone's log.

    Events that are already here are skipped, and a file with a bad line imports nothing. `share` gives them files.
    On a server, an event that `events/add` would refuse needs the role admin.
    """

    file: str | None = argument("The file, or - for standard input.", None, reach="local")
    personal: bool = option("Into your personal memory, instead of the project's.", False, reach="local")
    content: str | None = option("The lines themselves, in place of a file.", metavar="TEXT", longest=LONGEST_CONTENT)


@dataclass(frozen=True)
class ImportResult:
    imported: int
    skipped: int
    """Events that were already here, or are about a forgotten fact."""

    def render(self) -> str:
        skipped = f"; skipped {self.skipped:,} already here or forgotten" if self.skipped else ""
        return f"Imported {counted(self.imported, 'event')}{skipped}."


@operation("export facts", FactsRequest, reach="everywhere")
def export_facts(workspace: Workspace, request: FactsRequest) -> Export:
    from tenure.learning.learn import open_learned_memory
    from tenure.memory import transfer

    with open_learned_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return Export(transfer.export_facts(memory, memory.personal if request.personal else memory.project))


@operation("export events", EventsRequest, reach="everywhere")
def export_events(workspace: Workspace, request: EventsRequest) -> Export:
    from tenure.memory import reader, transfer

    with reader.open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return Export(transfer.export_events(memory.personal if request.personal else memory.project))


@operation("import", ImportRequest, effect="writes", reach="everywhere")
def import_events(workspace: Workspace, request: ImportRequest) -> ImportResult:
    from tenure.memory import reader, transfer
    from tenure.repo.outside import open_export

    source: AbstractContextManager[BinaryIO]
    if request.file is not None and request.content is None:
        source = open_export(workspace.project, request.file)
        name = "standard input" if request.file == "-" else request.file
    elif request.content is not None and request.file is None:
        source, name = BytesIO(request.content.encode()), "`content`"
    else:
        ways = "`content`" if workspace.project.is_served else "either `file` or `content`"
        raise InvalidInputError(f"import needs {ways}:", "The lines that `export events` printed.")
    with source as stream, reader.open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        base = memory.personal if request.personal else memory.project
        return ImportResult(**vars(transfer.import_events(base, stream, name, is_admin=workspace.role == "admin")))
