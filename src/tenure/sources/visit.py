"""What a source is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tenure.model.graph import Skipped
from tenure.model.progress import Progress, silent
from tenure.model.resources import Resource
from tenure.sources.content import Content

Item = Content | Resource | Skipped
"""Content that Tenure cuts by its format, a resource that is already cut, or what could not be read, and why."""


@dataclass(kw_only=True)
class Visit:
    """One reading of one source."""

    target: str = ""
    """What follows the colon in `scheme:target`."""
    settings: dict[str, Any] = field(default_factory=dict)
    """For a source of your own, its table `[sources.SCHEME]` in the user's config."""
    cursor: dict[str, Any] = field(default_factory=dict)
    """The source's to keep, as JSON. It is saved with the items yielded so far, and comes back at the next visit."""
    stamp: Callable[[str], str | None] = lambda key: None
    """The stamp of the stored resource with this key or name, if there is one."""
    is_complete: bool = True
    """Whether the source yields all that it has, so that the rest is removed. One that yields only news clears it."""
    since: str | None = None
    """An instant. What has not changed since then is not wanted."""
    full: bool = False
    private: bool = False
    """Whether private channels and direct messages are wanted."""
    wait: int = 60
    """The most seconds to wait, each time, for a rate limit."""
    progress: Progress = silent
    warn: Callable[[str], None] = lambda message: None


class Source(NamedTuple):
    name: str
    """The same however the user spells it."""
    read: Callable[[Visit], Iterable[Item]]
