"""What is ingested: a document, a pull request, a ticket or a conversation, cut into sections."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal, NamedTuple

from tenure.model.facts import Evidence

ResourceKind = Literal["document", "pull_request", "ticket", "chat", "transcript"]

AGENT = "assistant"
"""The author of what a coding agent said in a transcript."""

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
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
    cited_as: Sequence[Evidence] = ()
    """The evidence by which a fact would cite it."""
    links: Sequence[Evidence] = ()
    """The commits, files and tickets that it is tied to."""
    stamp: str = ""
    """The source's own mark of this version, by which it can tell that nothing needs reading."""

    @property
    def id(self) -> str:
        return resource_id(self.key or self.name)


def resource_id(key: str) -> str:
    digest = blake2b(key.encode(errors="replace"), digest_size=11).digest()
    return _MARK + "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest)
