"""What is said of a published graph, and of the uses that one repository makes of another."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Final, Literal

RESULT: Final = "()"
"""Among the names of a use: what the name before it gives when it is called, or an instance of it."""
DERIVED: Final = "?"
"""Likewise: something else that comes of it, such as an element, or what it passes to a callback."""
HTTP: Final = "http:"
"""The module of a request, whose names are its method and its address."""

NOT_PUBLISHED: Final = "No graph has been published to this base."
HOW_TO_PUBLISH: Final = "Run `tenure publish` in its repository, with TENURE_URL and TENURE_TOKEN set."


@dataclass(frozen=True)
class Publication:
    """Which state of a repository a base's graph describes."""

    commit: str
    """Empty outside git."""
    committed_at: str
    dirty: bool
    """True if the working tree had changes that were not committed."""
    published_at: str

    @property
    def shown(self) -> str:
        if not self.commit:
            return f"files outside git, as of {self.published_at[:10]}"
        return f"commit {self.commit[:12]} of {self.committed_at[:10]}" + " with uncommitted changes" * self.dirty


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


@dataclass(frozen=True)
class ForeignUse:
    id: str
    path: str
    line: int
    kind: str
    target: str
    """What it uses in this repository."""
    depth: int
    """1 if that is what changes; more if that depends on what changes."""
    match: Literal["import", "name", "address"]
    """`import`: an import leads to it. `name`: only the last name fits. `address`: a request's path fits the route."""
    is_test: bool


@dataclass(frozen=True)
class Repository:
    """Another repository that a change reaches."""

    base: str
    published: Publication
    requires: list[str]
    """This repository's packages, as its manifests ask for them. If empty, it may mean another of the same name."""
    uses: list[ForeignUse]
    omitted: int
