"""What a repository uses and does not define, as a server is asked for it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from tenure.model.published import Publication

RESULT: Final = "()"
"""Among the names of a use: what the name before it gives when it is called, or an instance of it."""
DERIVED: Final = "?"
"""Likewise: something else that comes of it, such as an element, or what it passes to a callback."""
HTTP: Final = "http:"
"""The module of a request, whose names are its method and its address."""


@dataclass(slots=True)  # Frozen, it takes several times as long to make, and one answer may read 100,000.
class Site:
    id: str
    """The symbol that the use is in."""
    path: str
    line: int
    kind: str
    is_test: bool


@dataclass(frozen=True)
class OutsideUse:
    """Something that a repository uses and does not define: a module, and the names that lead on from it."""

    module: str
    names: list[str]
    sites: Collection[Site]


@dataclass(frozen=True)
class UsingBase:
    """A base, with those of its outside uses that were asked for."""

    base: str
    published: Publication
    requires: list[str]
    """Those of the packages asked about that its manifests declare, each with its range of versions."""
    uses: list[OutsideUse]


@dataclass(frozen=True)
class UsingBases:
    bases: list[UsingBase]
    searched: int
    """How many of the bases that the caller may read have a graph."""
    complete: bool

    def render(self) -> str:
        return "\n".join(user.base for user in self.bases)
