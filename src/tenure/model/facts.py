"""A fact as a reader sees it: what the events add up to, at one time."""

import json
from dataclasses import dataclass, field
from typing import Literal, get_args

from tenure.model.text import clipped
from tenure.model.times import day

Kind = Literal["convention", "architecture", "decision", "deprecation", "rejected", "fix", "preference", "note"]
KINDS: tuple[str, ...] = get_args(Kind)
EVIDENCE_TYPES = ("commit", "pr", "ticket", "file", "url", "session")

IN_FORCE = ("current", "stale", "uncertain", "contested", "overridden")
"""The statuses of a fact that counts at the time asked about. Only a followed base's can be overridden."""
UNSETTLED = ("proposed", "pending")
"""Recalled after the others, but superseding nothing."""
ENDED = ("superseded", "retired")

_NAMES_SHOWN = 2
_EVIDENCE_SHOWN = 4


@dataclass(frozen=True)
class Evidence:
    """Where a fact can be checked."""

    type: str
    ref: str

    def __str__(self) -> str:
        if self.type == "commit":
            return f"commit {self.ref[:10]}"
        return f"PR #{self.ref}" if self.type == "pr" and self.ref.isdigit() else self.ref


@dataclass(frozen=True)
class Rule:
    """The value that a fact takes once a topic that it depends on changes; with `when`, only to that value."""

    then: str
    when: str | None = None


@dataclass(frozen=True, kw_only=True)
class Fact:
    """Something that the project knows, with its status at the time asked about."""

    id: str
    kind: str
    status: str = "current"
    reason: str | None = None
    """Why the status is not `current`."""
    text: str
    why: str | None = None
    topic: str | None = None
    value: str | None = None
    """For an `uncertain` fact, only the last known value."""
    about: list[str] = field(default_factory=list)
    replacement: str | None = None
    scope: list[str] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    valid_from: str
    valid_to: str | None = None
    recorded_at: str
    origin: str = "remembered"
    """`remembered`, `personal`, `learned` from the repository, or `derived` by a rule."""
    pattern: str | None = None
    depends_on: list[str] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    superseded_by: str | None = None
    also: list[str] = field(default_factory=list)
    """Later wordings that added something."""
    former_replacements: list[str] = field(default_factory=list)
    """Those that were deprecated in their turn, in order. `replacement` is the one that holds, if any does."""
    quote: str | None = None
    """For an extracted fact, the words of its source."""
    base: str | None = None
    """The followed base that it is from."""

    def line(self, width: int | None = None) -> str:
        """One line of quoted data with its source. `width` clips each long text."""
        parts = [self.kind if self.status == "current" else f"{self.status.upper()} {self.kind}"]
        about = self._about(width)
        if self.topic and self.value:
            equals = "last known as" if self.status == "uncertain" else "="
            setting = f"{plain(self.topic)} {equals} {plain(self.value, width)}"
            # Straight after the word "deprecation", the new value would read as the thing to avoid.
            if self.kind == "deprecation" and about:
                setting, about = f"of {about} ({setting})", ""
            parts.append(setting)
        elif self.topic:
            parts.append(f"on {plain(self.topic)}")
        details = [f"also {quoted(text, width)}" for text in self.also[-2:]]
        if self.why and self.why not in self.text:
            details.append(f"why: {quoted(self.why, width)}")
        if self.quote and self.quote not in self.text:
            details.append(f"from {quoted(self.quote, width)}")
        if about:
            details.append(f"about {about}")
        details += [f"{plain(name)} is deprecated too" for name in self.former_replacements]
        if self.replacement:
            details.append(f"use {plain(self.replacement)}")
        if self.scope:
            details.append("only in " + ", ".join(map(plain, self.scope)))
        if self.reason:
            details.append(printable(self.reason))
        return "; ".join([f"{' '.join(parts)}: {quoted(self.text, width)}", *details]) + f" [{self._source()}]"

    def _about(self, width: int | None) -> str:
        """In a clipped line, a learned fact does not repeat what its text names, nor list all that a commit touched."""
        if not width or self.origin != "learned" or (self.kind == "deprecation" and self.value):
            return ", ".join(map(plain, self.about))
        names = [plain(name) for name in self.about if f"`{name}`" not in clipped(self.text, width)]
        more = f" +{len(names) - _NAMES_SHOWN}" if len(names) > _NAMES_SHOWN else ""
        return ", ".join(names[:_NAMES_SHOWN]) + more

    def _source(self) -> str:
        dates = f"{day(self.valid_from)} to {day(self.valid_to)}" if self.valid_to else f"since {day(self.valid_from)}"
        parts = [self.id, dates, *(printable(str(item)) for item in self.evidence[:_EVIDENCE_SHOWN])]
        if len(self.evidence) > _EVIDENCE_SHOWN:
            parts.append(f"{len(self.evidence) - _EVIDENCE_SHOWN} more")
        if self.base:
            parts.append(f"base {self.base}")
        return ", ".join(parts if self.origin == "remembered" else [*parts, plain(self.origin)])


@dataclass(frozen=True)
class Twins:
    """Two topics that are probably one."""

    topic: str
    other_topic: str


@dataclass(frozen=True)
class Snapshot:
    """A named point in this clone's log."""

    name: str
    recorded_at: str
    commit: str | None
    """The checkpoint of the working tree, if it has one."""


def printable(text: str) -> str:
    """Text that cannot start a line of its own, drive a terminal or hide characters."""
    if text.isprintable():
        return text
    spaced = text.replace("\xa0", " ").replace("\u202f", " ")
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in spaced)


def quoted(text: str, width: int | None = None) -> str:
    """Stored text as data: nothing in it can close the quotes."""
    return printable(json.dumps(clipped(text, width) if width else text, ensure_ascii=False))


def plain(text: str, width: int | None = None) -> str:
    """A name as it is, and anything with spaces or quotes in it quoted."""
    return text if text.isprintable() and " " not in text and '"' not in text else quoted(text, width)
