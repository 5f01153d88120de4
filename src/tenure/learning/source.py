"""What a source of lessons is given, and what it gives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from tenure.learning.noted_graph import NotedGraph
from tenure.model.history import Commit, FileChange, Version
from tenure.model.lessons import Lesson
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.graph import Graph

SLIGHT = "That is under 1% of history."
"""Ends a small gap that no command can close. `learn` and `doctor` tell of it, and other answers do not."""

ReadBlob = Callable[[str], bytes | None]
"""A file's content by its blob id. None if the clone lacks it, or it is too large."""


class History(Protocol):
    """The commits that HEAD can reach, as far as they have been read."""

    @property
    def head(self) -> Commit | None: ...

    @property
    def head_hash(self) -> str:
        """Empty if there is no commit. Unlike `head`, it costs nothing."""

    @property
    def gaps(self) -> Sequence[str]:
        """Sentences that say what was not read, and why. Empty if history is whole."""

    def notes(self, source: str) -> Sequence[tuple[Commit, Any]]:
        """What a source noted of each commit, oldest first."""

    def stamp(self, source: str) -> str:
        """Changes when `notes` would. Empty if there are none."""

    def commit(self, hash: str) -> Commit | None:
        """By its whole hash or the start of it."""

    def blob(self, id: str) -> bytes | None: ...

    def blob_at_head(self, path: str) -> str:
        """The id of a file's blob at HEAD. Empty if HEAD has no such file."""

    def last_commit(self, path: str) -> Commit | None:
        """The newest commit that changed a file. It is known even if history has not been read."""

    def versions(self, path: str) -> Sequence[Version]:
        """A file after each commit that changed it, oldest first, followed back through renames."""

    def path_now(self, path: str, since: str) -> str:
        """Where renames have taken the file that was at `path` in the commit `since`. It may be deleted by now."""

    def memo(self, name: str, key: str, work: Callable[[], object]) -> Any:
        """What `work` gives, as JSON values. It is done again only if `key` is not the last one given with `name`."""

    def with_subject(self, subject: str) -> Sequence[Commit]:
        """Oldest first."""

    def of_pull_request(self, number: str) -> Commit | None:
        """The commit that merged it, or that it was squashed into."""


@dataclass(frozen=True)
class Study:
    """One look at a project."""

    project: Project
    graph: "Graph"
    history: History
    warn: Callable[[str], None]

    @cached_property
    def noted(self) -> NotedGraph:
        """The graph, for a source that `follows_graph`."""
        return NotedGraph(self.graph)


@dataclass(frozen=True)
class Source:
    stamp: Callable[[Study], str]
    """Changes when `learn` would give something else. Every read asks for it, so it takes a millisecond or two."""
    learn: Callable[[Study], Iterable[Lesson]]
    """All of this source's lessons. They replace those that it gave before."""
    note: Callable[[Commit, Sequence[FileChange], ReadBlob], object] | None = None
    """What is worth keeping of one commit, as JSON values; None if nothing is. It depends on that commit alone, so it
    is asked once in a clone, whatever is later rebased or checked out."""
    cites_examples: bool = False
    """It also runs again, whatever its stamp, when a line that its lessons cite has changed."""
    follows_graph: bool = False
    """Instead, it also runs again when an answer that it had from `Study.noted` has changed."""
