"""What search finds, and how each kind of content feeds it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Area = Literal["code", "docs", "history", "sessions"]
"""What `search --in` chooses among."""
Shown = Literal["passage", "line", "place"]
"""How much of a hit the text of a search gives."""


class Passage(NamedTuple):
    """A section, a commit message, a comment or a turn. Search cuts a long one up, and redacts it."""

    text: str
    """As it is written, so that its n-th line is line `line + n - 1` of its file."""
    path: str
    """Where a reader finds it: a file of the project, an outside file, a URL, `commit:HASH` or `session:ID`."""
    line: int | None = None
    page: int | None = None
    title: str = ""
    """The headings above it, outermost first and joined by ` > `; or a subject line."""
    time: str | None = None
    """When it was written, as an instant."""
    cited_as: Sequence[str] = ()
    """The evidence by which a fact would cite it, as `type:ref`: `commit:FULL_HASH`, `pr:12`, `ticket:PAY-7`,
    `url:...`, `session:ID`. `file:` and its own path are implied."""
    area: Area | None = None
    """If it is not its feed's."""


@dataclass(frozen=True, kw_only=True)
class Feed:
    """Content in units, such as files or commits, each with a key. Search asks only for the units that changed, and
    drops those that are no longer listed."""

    area: Area
    stamps: Callable[[], Mapping[str, str]]
    """Every key, with a text that changes when its passages would. One with an empty stamp is read each time."""
    passages: Callable[[Sequence[str]], Iterable[tuple[str, Iterable[Passage]]]]
    """Each of these keys with its passages. A key that is left out has none."""
    stamp: str = ""
    """Changes when `stamps` would, which spares a search that call. Empty if there is no quicker way to know."""
    version: str = ""
    """Changes with the way that passages are made, so that all are read again."""
    claims: Callable[[str], bool] | None = None
    """Whether a file of the working tree is this feed's. One that no feed claims or parser reads is plain text."""
