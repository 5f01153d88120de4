"""Give search the repository's own documents. They are read from the working tree, and never stored as resources."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from tenure.model.errors import TenureError
from tenure.model.passages import Feed, Passage
from tenure.model.secrets import is_secret_file
from tenure.repo import files
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.graph import Graph

_VERSION = "1"

_PROSE = re.compile(r"(?i)\.(?:md|markdown|mdx|mdown|rst|rest|adoc|asciidoc)$")
_WELL_KNOWN = re.compile(
    r"(?:^|/)(?:README|CHANGELOG|CHANGES|HISTORY|NEWS|CONTRIBUTING|INSTALL|ARCHITECTURE|HACKING|NOTES|TODO|FAQ)"
    r"(?i:\.txt)?$"
)
# Elsewhere these endings are mostly templates, fixtures and lists of packages.
_PROSE_AMONG_DOCS = re.compile(r"(?i)\.(?:txt|text|html?|pdf|docx)$")
_DOCS_FOLDER = re.compile(r"(?i)(?:^|/)(?:docs?|documentation|adrs?|rfcs?|decisions|design|specs|wiki|guides?|notes)/")
_NOT_PROSE = re.compile(
    r"(?i)(?:^|/)(?:_(?:build|themes?|layouts|includes|site)|_?(?:templates|static|images)|img|assets|public|overrides"
    r"|fixtures|testdata)/|(?:requirements|constraints|wordlist|robots|CMakeLists)[^/]*\.txt$"
)


@lru_cache(1 << 17)
def is_document(path: str) -> bool:
    """Whether a file of the working tree is searched as a document."""
    if _PROSE_AMONG_DOCS.search(path) and _DOCS_FOLDER.search(path):
        return not _NOT_PROSE.search(path) and not is_secret_file(path)
    return bool(_PROSE.search(path) or _WELL_KNOWN.search(path)) and not is_secret_file(path)


@contextmanager
def open_feed(project: Project, graph: "Graph", warn: Callable[[str], None]) -> Iterator[Feed]:
    def passages(paths: Sequence[str]) -> Iterator[tuple[str, list[Passage]]]:
        for path in paths:
            try:
                yield path, _passages(project, path)
            except TenureError as error:
                if error.problem != "a symbolic link":
                    warn(f"{path} is not searched: {error}")

    yield Feed(
        area="docs",
        stamps=lambda: files.stamps(project, filter(is_document, graph.listing.paths)),
        passages=passages,
        version=_VERSION,
        claims=is_document,
    )


def _passages(project: Project, path: str) -> list[Passage]:
    from tenure.model.resources import Resource
    from tenure.sources import formats
    from tenure.sources.content import Content

    found = formats.cut(Content(path, files.read_file(project, path)))
    return [
        Passage(section.text, path, section.line, section.page, section.heading or resource.title)
        for resource in found
        if isinstance(resource, Resource)
        for section in resource.sections
    ]
