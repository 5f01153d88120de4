"""One immutable write to memory. docs/memory-format.md is the specification."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from typing import Any, NotRequired, TypedDict

FORMAT = 1
PACKAGE = "package:"
"""Starts the name of a topic whose value is a dependency's version in the manifests."""

_LETTERS = "abcdefghjkmnpqrstvwxyz"
ALPHABET = "0123456789" + _LETTERS


class Citation(TypedDict):
    type: str
    ref: str


class StoredRule(TypedDict):
    then: str
    when: NotRequired[str]


class Anchor(TypedDict):
    """A symbol or file as it was when a fact was written or confirmed."""

    name: str
    fingerprint: NotRequired[str]
    twins: NotRequired[list[str]]
    """Other symbols that had the same fingerprint, and so cannot be this one renamed."""
    unique: NotRequired[bool]
    """No other file had a symbol of this name, so one that has it later is this one, moved."""
    gone: NotRequired[bool]
    """The fact was confirmed although this was gone."""


@dataclass(slots=True, kw_only=True)
class Event:
    """The fields of every type of event. Each type uses a few; times are instants (see `times`)."""

    id: str
    type: str
    recorded_at: str
    fact: str | None = None
    kind: str | None = None
    text: str | None = None
    why: str | None = None
    topic: str | None = None
    value: str | None = None
    other_topic: str | None = None
    about: Sequence[str] = ()
    replacement: str | None = None
    pattern: str | None = None
    scope: Sequence[str] = ()
    evidence: Sequence[Citation] = ()
    valid_from: str | None = None
    valid_to: str | None = None
    depends_on: Sequence[str] = ()
    rules: Sequence[StoredRule] = ()
    proposed: bool = False
    origin: str | None = None
    quote: str | None = None
    supersedes: Sequence[str] = ()
    saw: Sequence[str] = ()
    premises: Sequence[str] = ()
    anchors: Sequence[Anchor] = ()
    packages: Mapping[str, str | None] = field(default_factory=dict)
    undoes: Sequence[str] = ()
    name: str | None = None
    commit: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Fields that a later release added. They are kept and ignored."""
    pending: str | None = None
    """The branch that holds the event, if it does not count in this tree. Not part of the event itself."""

    @property
    def start(self) -> str:
        """When what the event says began to hold."""
        return self.valid_from or self.recorded_at

    @property
    def subject(self) -> str:
        """The id of the fact that the event is about, or else its own."""
        return root_id(self.fact) if self.fact else self.id

    def content(self) -> dict[str, Any]:
        """The fields that are set."""
        return {name: value for name in FIELDS if (value := getattr(self, name))} | dict(self.extra)

    def packed(self) -> str:
        """The compact form that databases hold."""
        return json.dumps({"format": FORMAT, **self.content()}, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def of(cls, content: dict[str, Any]) -> "Event":
        """The event with this content, which is known to be valid and in the present format."""
        content.pop("format", None)
        extra = {name: content.pop(name) for name in sorted(content.keys() - _KNOWN)}
        return cls(**content, extra=extra)


FIELDS = tuple(each.name for each in fields(Event) if each.name not in ("extra", "pending"))
_KNOWN = frozenset(FIELDS)


def new_id() -> str:
    """Twelve characters, about 59 random bits. It starts with a letter, so nothing takes it for a number."""
    return id_from(os.urandom(12))


def id_from(digest: bytes) -> str:
    first, *rest = digest
    return _LETTERS[first % len(_LETTERS)] + "".join(ALPHABET[byte % len(ALPHABET)] for byte in rest)


def marked_id(mark: str, name: str) -> str:
    """The id that follows from a name. `mark` is a letter that `new_id` never gives."""
    digest = blake2b(name.encode(errors="replace"), digest_size=11).digest()
    return mark + "".join(ALPHABET[byte % len(ALPHABET)] for byte in digest)


def root_id(fact_id: str) -> str:
    """The written fact behind an id: a value that a rule derives from fact `x` has the id `x.abcd`."""
    return fact_id.partition(".")[0]
