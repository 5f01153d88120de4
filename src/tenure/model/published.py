"""What is said of a published graph, and of the other repositories that a change reaches."""

from dataclasses import dataclass
from typing import Final, Literal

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
