"""Cut content into resources. Nothing here reads a path or fetches a URL.

A format is a module whose `read(content)` yields resources, and `Skipped` for a part that it cannot use.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from tenure.model.errors import InvalidInputError
from tenure.model.graph import Skipped
from tenure.model.resources import Resource
from tenure.model.secrets import is_secret_file
from tenure.sources.content import LARGEST_CONTENT, Content


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...]
    largest: int = LARGEST_CONTENT


_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_LARGEST_TEXT = 20_000_000
_MARKDOWN = Format("markdown", (".md", ".markdown", ".mdx", ".mdown"), ("text/markdown",), _LARGEST_TEXT)
_TEXT = Format("text", (".rst", ".rest", ".txt", ".text", ".adoc", ".asciidoc"), ("text/x-rst",), _LARGEST_TEXT)
_JSON = Format("json_files", (".jsonl", ".ndjson", ".json"), ("application/json", "application/x-ndjson"))

FORMATS = (
    _MARKDOWN,
    _TEXT,
    Format("html", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml"), _LARGEST_TEXT),
    Format("pdf", (".pdf",), ("application/pdf",)),
    Format("word", (".docx",), (_DOCX,)),
    _JSON,
    Format("jira_csv", (".csv", ".tsv"), ("text/csv",)),
    Format("slack", (".zip",), ("application/zip",)),
)
_BY_SUFFIX = {suffix: each for each in FORMATS for suffix in each.suffixes}
_BY_MEDIA_TYPE = {media_type: each for each in FORMATS for media_type in each.media_types}


def has_format(name: str) -> bool:
    """Whether a file's ending names a format."""
    return Content(name, b"").suffix in _BY_SUFFIX


def refuse_secret(name: str) -> None:
    if is_secret_file(name):
        raise InvalidInputError("A file with such a name holds secrets, and is never read.")


def _by_start(content: Content) -> Format:
    start = content.bytes[:4]
    if start in (b"%PDF", b"PK\3\4"):
        return _BY_SUFFIX[".pdf" if start == b"%PDF" else ".docx" if b"word/document" in content.bytes else ".zip"]
    if re.match(r"commit [0-9a-f]{40}", content.text):
        return Format("git_log", (), ())
    return _JSON if re.match(r'\s*(?:\[\s*)?\{\s*"', content.text) else _MARKDOWN


def cut(content: Content) -> Iterator[Resource | Skipped]:
    """What the content holds. Its ending tells the format, or else its media type, or else how it starts."""
    refuse_secret(content.name)
    media_type = content.media_type.partition(";")[0].strip().lower()
    chosen = _BY_SUFFIX.get(content.suffix) or _BY_MEDIA_TYPE.get(media_type) or _by_start(content)
    if len(content.data) > chosen.largest:
        raise InvalidInputError(f"It is larger than the limit of {chosen.largest // 1_000_000} MB.", "Split it.")
    yield from import_module(f"{__name__}.{chosen.module}").read(content)
