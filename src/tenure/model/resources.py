"""What is ingested: a document, a pull request, a ticket or a conversation, cut into sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tenure.model.events import ALPHABET, marked_id
from tenure.model.facts import Evidence, plain, quoted

ResourceKind = Literal["document", "pull_request", "commit", "ticket", "chat", "transcript"]

AGENT = "assistant"
"""The author of what a coding agent said in a transcript."""

_LINKS_SHOWN = 3
_MARK = "u"
"""Starts a resource's id. No fact's id has this letter."""


class Section(NamedTuple):
    """What stands under one heading, or one message."""

    text: str
    """If there is a `line`, the text's n-th line is line `line + n - 1` of its file."""
    heading: str = ""
    """The headings above it, outermost first and joined by ` > `."""
    line: int | None = None
    page: int | None = None
    url: str | None = None
    author: str | None = None
    time: str | None = None
    """When it was written, as an instant."""
    is_packed: bool = False
    """All of the text stands on the one `line`, as a string does in JSON."""


@dataclass(frozen=True, kw_only=True)
class Resource:
    """The unit that is added, updated in place and removed."""

    name: str
    """What a person calls it: a path, a URL or a ticket's key."""
    sections: Sequence[Section]
    key: str = ""
    """What stays the same from one ingest to the next, if that is not `name`."""
    kind: ResourceKind = "document"
    title: str = ""
    url: str | None = None
    file: str | None = None
    """The file that it was read from, which its lines and pages count in."""
    state: str | None = None
    """Such as `merged`, or a ticket's status."""
    time: str | None = None
    """When it last changed, as an instant."""
    closed_at: str | None = None
    """When a pull request was closed without being merged."""
    cited_as: Sequence[Evidence] = ()
    """The evidence by which a fact would cite it."""
    links: Sequence[Evidence] = ()
    """The commits, files and tickets that it is tied to."""
    stamp: str = ""
    """The source's own mark of this version, by which it can tell that nothing needs reading."""

    @property
    def id(self) -> str:
        return resource_id(self.key or self.name)


@dataclass(frozen=True)
class Listed:
    """A stored resource, without its text."""

    id: str
    name: str
    kind: str
    title: str
    source: str
    """What `ingest` was given."""
    file: str | None
    sections: int
    ingested_at: str


@dataclass(frozen=True)
class Background:
    """An ingested resource that recalled facts cite."""

    id: str
    name: str
    kind: str
    title: str
    state: str | None
    url: str | None
    excerpt: str
    commits: list[str]
    files: list[str]
    tickets: list[str]
    facts: list[str]
    """The ids of the facts that cite it."""

    def line(self) -> str:
        parts = [f"{plain(self.name)}{f' ({plain(self.state)})' if self.state else ''} {quoted(self.title, 100)}"]
        if self.excerpt != self.title:
            parts.append(f"says {quoted(self.excerpt)}")
        for label, names in (("for", self.tickets), ("changes", self.files)):
            if names:
                more = ", …" if len(names) > _LINKS_SHOWN else ""
                parts.append(f"{label} {', '.join(map(plain, names[:_LINKS_SHOWN]))}{more}")
        return f"  Source: {'; '.join(parts)}"


@dataclass
class Spent:
    """What a model was paid for."""

    model: str
    cap: int
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    is_estimate: bool = False
    """The endpoint did not report its usage."""


def is_resource_id(text: str) -> bool:
    return len(text) == 12 and text[0] == _MARK and all(letter in ALPHABET for letter in text[1:])


def is_within(name: str | None, folder: str) -> bool:
    """Whether a file or source is this one, or lies below it. The project's root is `.`."""
    if folder == ".":
        return bool(name) and not re.match(r"/|[\w-]+:", name or "")
    return f"{name}/".startswith(f"{folder}/") and name is not None


def resource_id(key: str) -> str:
    """A stored resource has its id for its key, since the key itself might hold a secret."""
    return key if is_resource_id(key) else marked_id(_MARK, key)
