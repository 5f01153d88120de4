"""Everything that search covers beside code. Search lies below the packages that hold it, so they are joined here."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from tenure.model.passages import Feed
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.graph import Graph

# "name": "module:function". The function is a context manager that takes (project, graph, warn) and gives a Feed.
FEEDS: dict[str, str] = {
    # Documents
    "documents": "sources.documents_feed:open_feed",
    "resources": "sources.resources_feed:open_feed",
    # Commits
    "commits": "learning.commits.feed:open_feed",
    # Sessions
    "sessions": "sessions.feed:open_feed",
}


@contextmanager
def open_feeds(workspace: Workspace, graph: "Graph") -> Iterator[dict[str, Feed]]:
    project = workspace.project
    with ExitStack() as stack:
        feeds = {}
        for name, place in FEEDS.items():
            if not (project.has_tree or name == "resources") or (project.is_served and name == "sessions"):
                continue
            module, function = place.split(":")
            opened = getattr(import_module(f"tenure.{module}"), function)(project, graph, workspace.warn)
            feeds[name] = stack.enter_context(opened)
        yield feeds
