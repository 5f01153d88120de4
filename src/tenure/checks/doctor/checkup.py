"""What a check is, and what all of them look at."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from tenure.agents.client import Client
from tenure.agents.clients import in_project, in_use
from tenure.graph import Graph, open_graph
from tenure.graph.manifests import project_manifests
from tenure.learning.learn import open_learned_memory
from tenure.memory.reader import Memory
from tenure.memory.review import awaiting
from tenure.model.errors import TenureError
from tenure.model.facts import Fact
from tenure.model.findings import Finding, Level
from tenure.model.manifest import Manifest
from tenure.model.progress import Progress
from tenure.repo.edits import existing
from tenure.repo.project import Project
from tenure.sessions.health import Health, health


class Problem(NamedTuple):
    """A finding, before it has its rule. It cannot be made without a remedy."""

    level: Level
    what: str
    remedy: str
    path: str | None = None
    fact: str | None = None


class Check(NamedTuple):
    rule: str
    run: Callable[["Checkup"], Iterable[Problem | Finding]]


class CannotTellError(Exception):
    """A check does not apply here, or needs something whose failure another check reports."""


def problem_of(error: TenureError | OSError, level: Level = "error", path: str | None = None) -> Problem:
    if isinstance(error, OSError):
        what = f"Cannot use {error.filename or 'a file'}: {error.strerror}."
        return Problem(level, what, "Check the permissions and the free space.", path)
    return Problem(level, error.problem, error.remedy or "Mend that, then run `tenure doctor` again.", path)


class Checkup:
    """Each part of the project is opened once, when a check first asks for it."""

    def __init__(self, project: Project, progress: Progress, stack: ExitStack) -> None:
        self.project = project
        self.progress = progress
        self._stack = stack

    @cached_property
    def opened_graph(self) -> Graph | TenureError | OSError:
        try:
            return self._stack.enter_context(open_graph(self.project, self.progress))
        except (TenureError, OSError) as error:
            return error

    @cached_property
    def opened_memory(self) -> Memory | TenureError | OSError:
        try:
            opening = open_learned_memory(self.project, progress=self.progress, graph=self.graph)
            return self._stack.enter_context(opening)
        except (TenureError, OSError) as error:
            return error

    @property
    def graph(self) -> Graph:
        if isinstance(self.opened_graph, Exception):
            raise CannotTellError("the index cannot be opened")
        return self.opened_graph

    @property
    def memory(self) -> Memory:
        if isinstance(self.opened_memory, Exception):
            raise CannotTellError("the memory cannot be opened")
        return self.opened_memory

    @cached_property
    def awaiting(self) -> list[Fact]:
        return awaiting(self.memory)

    @cached_property
    def paths(self) -> list[str]:
        return existing(self.project, self.graph.listing.paths)

    @cached_property
    def manifests(self) -> list[Manifest]:
        return project_manifests(self.project, self.graph.listing._replace(paths=self.paths))

    @cached_property
    def sessions(self) -> Health:
        return health(self.project)

    @cached_property
    def clients(self) -> list[Client]:
        """Those that the project shows signs of, or else those that this user has run."""
        if clients := in_project(self.project) or in_use(self.project):
            return clients
        raise CannotTellError("no client is in use")

    def need_git(self) -> None:
        if not self.project.git_dir:
            raise CannotTellError("this is not a git repository")
