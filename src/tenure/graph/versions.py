"""Read a version of a file that the index does not hold, such as a commit's."""

from contextlib import suppress

from tenure.graph.jobs import summarise
from tenure.languages import language_of, reader_of
from tenure.model.errors import ProjectError
from tenure.model.graph import Symbol
from tenure.model.summary import Summary


def summary_of(path: str, content: bytes) -> Summary | None:
    """None if it is no source file, or one that the index would skip."""
    if language_of(path) and (reader := reader_of(path)):
        with suppress(ProjectError):
            return summarise(reader[0].name, reader[1], content)
    return None


def declared_in(summary: Summary | None) -> list[Symbol]:
    """They have no path, so each id is a name alone. That of the file itself is empty."""
    return [Symbol._make((name, kind, "", *rest, False)) for name, kind, *rest in summary.symbols] if summary else []
