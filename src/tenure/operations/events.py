"""What a server offers its followers."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenure.model.errors import InvalidInputError
from tenure.model.exchanges import Page, Taken
from tenure.operations.declare import operation, option
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class ListEventsRequest:
    """Give a page of the events of a base on a server, in the order in which it took them.

    Followers keep their copies with this. If `afresh` is true, something was erased or the database was restored:
    drop every event that you hold, and go on from this page.
    """

    after: str | None = option("The `cursor` of the last page.", metavar="CURSOR")
    limit: int = option("Most events.", 1_000, minimum=1, maximum=5_000)


@dataclass(frozen=True)
class AddEventsRequest:
    """Add the events that a follower wrote to a base on a server. Sending one again changes nothing.

    Each is checked, redacted, and taken or refused by itself. It takes 500 at a time.
    """

    content: str = option("One event to a line, as JSON.", "")
    settle: Sequence[str] = option("Facts just written online, which supersede what contests them.", (), metavar="ID")


@operation("events list", ListEventsRequest, reach="everywhere")
def list_events(workspace: Workspace, request: ListEventsRequest) -> Page:
    from tenure.bases.hosted import HostedBase
    from tenure.memory.feed import page

    if not isinstance(workspace.project, HostedBase):
        raise _not_hosted()
    return page(workspace.project, request.after or "", request.limit)


@operation("events add", AddEventsRequest, effect="writes", reach="everywhere")
def add_events(workspace: Workspace, request: AddEventsRequest) -> Taken:
    from tenure.memory.feed import take
    from tenure.memory.reader import open_memory

    if workspace.project.has_tree:
        raise _not_hosted()
    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        return take(memory.project, request.content, request.settle)


def _not_hosted() -> InvalidInputError:
    return InvalidInputError(
        "Only a base in a server's database can be followed, and this is a working tree.",
        "Its events move by git, or by `export events` and `import`.",
    )
