"""Give search the ingested resources."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING
from zlib import crc32

from tenure.memory.resources import open_if_usable
from tenure.model.passages import Area, Feed, Passage
from tenure.model.resources import Resource, Section
from tenure.repo.project import Project
from tenure.sources.documents_feed import is_document

if TYPE_CHECKING:
    from tenure.graph import Graph

_VERSION = "1"
_AREAS: dict[str, Area] = {"document": "docs", "transcript": "sessions"}
_AT_ONCE = 200


@contextmanager
def open_feed(project: Project, graph: "Graph", warn: Callable[[str], None]) -> Iterator[Feed]:
    with open_if_usable(project, warn) as store:
        if not store:
            yield Feed(area="docs", stamps=dict, passages=lambda ids: (), stamp="empty", version=_VERSION)
            return
        # The tree's own copy of a document is searched already, and is never out of date.
        files = store.files() if project.has_tree else {}
        in_tree = sorted(path for path in files.keys() & graph.listing.paths if is_document(path))

        def stamps() -> dict[str, str]:
            hidden = {files[path] for path in in_tree}
            return {key: digest for key, digest in store.digests().items() if key not in hidden}

        def passages(ids: Sequence[str]) -> Iterator[tuple[str, Iterator[Passage]]]:
            for at in range(0, len(ids), _AT_ONCE):
                yield from ((each.id, _passages(each)) for each in store.resources(ids[at : at + _AT_ONCE]))

        stamp = f"{store.state()} {crc32(' '.join(in_tree).encode())}"
        yield Feed(area="docs", stamps=stamps, passages=passages, stamp=stamp, version=_VERSION)


def _passages(resource: Resource) -> Iterator[Passage]:
    cited_as = [f"{each.type}:{each.ref}" for each in resource.cited_as]
    title = resource.title if resource.kind == "document" else f"{resource.name} {resource.title}".strip()
    for section in _joined(resource.sections) if resource.kind == "chat" else resource.sections:
        is_in_file = section.line or section.page
        heading = section.heading if resource.kind == "document" else f"{title} > {section.heading}".rstrip("> ")
        yield Passage(
            text=section.text.replace("\n", " ") if section.is_packed and section.line else section.text,
            path=(resource.file if is_in_file else section.url or resource.url) or resource.name,
            line=section.line,
            page=section.page,
            title=heading or title,
            time=section.time or resource.time,
            cited_as=cited_as,
            area=_AREAS.get(resource.kind, "history"),
        )


def _joined(messages: Sequence[Section]) -> list[Section]:
    """A line of chat says little without the lines around it."""
    text = "\n".join(f"{each.author}: {each.text}" if each.author else each.text for each in messages)
    return [messages[0]._replace(text=text)]
