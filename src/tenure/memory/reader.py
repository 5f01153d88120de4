"""Open a project's memory together with the user's own, caught up and ready to read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from tenure.bases.hosted import HostedBase
from tenure.memory.anchors import Code
from tenure.memory.base import Base
from tenure.memory.outdated_rules import flagged
from tenure.memory.recall import Question, answer
from tenure.memory.records import Record
from tenure.model.errors import AmbiguousNameError, InvalidInputError, StorageError, UnknownNameError
from tenure.model.facts import IN_FORCE, Fact, plain
from tenure.model.progress import Progress, silent
from tenure.repo.config import may_follow
from tenure.repo.project import Project
from tenure.store.durable import discard
from tenure.store.projection_file import ProjectionError

if TYPE_CHECKING:
    from tenure.graph import Graph
    from tenure.memory.followed import FollowedBase

SHORTEST_PREFIX = 4


class Memory:
    """The bases are folded apart, so nothing personal can alter, or be copied into, what is the project's."""

    def __init__(
        self, project: Base, personal: Base | None, code: Code, followed: Sequence["FollowedBase"] = ()
    ) -> None:
        self.project = project
        self._personal = personal
        self.followed = followed
        self.own = (project, personal) if personal else (project,)
        """The bases that are not followed."""
        self.bases = (project, *followed, *self.own[1:])
        self.code = code
        self.gaps: Sequence[str] = ()
        """Sentences that say what has not been learned from, and why."""

    @property
    def personal(self) -> Base:
        if not self._personal:
            raise InvalidInputError("A server has no personal memory.", "Leave out `personal`.")
        return self._personal

    def followed_as(self, written: str) -> "FollowedBase":
        from tenure.repo.follows import find_follow

        follow = find_follow(self.code.project, written)
        for base in self.followed:
            if base.follow == follow:
                return base
        raise StorageError(f"The copy of {follow.name} cannot be used.", "`tenure following` says why.")

    def instead(self, *, project: Base | None = None, code: Code | None = None) -> "Memory":
        """The same, with the project's memory or its code as they were at another point."""
        return Memory(project or self.project, self._personal, code or self.code, self.followed)

    def in_force(self, limit: int = 30, task: str = "", paths: Sequence[str] = ()) -> list[Fact]:
        """The facts that count now, best first: those that bear on the task or the paths, then the rest."""
        questions = [Question(query=task, lenient=True, limit=limit)] if task.strip() else []
        questions += [Question(about=paths, limit=limit)] if paths else []
        facts: dict[str, Fact] = {}
        answers = [answer(self, replace(question, volunteered=True)).facts for question in questions]
        for found in (*answers, self._listed(limit)):
            facts |= {fact.id: fact for fact in found if fact.status in IN_FORCE}
        return list(facts.values())[:limit]

    def _listed(self, limit: int) -> list[Fact]:
        """The project's facts and the followed ones take turns, so that neither crowds the other out."""
        own, theirs = (
            answer(self, Question(limit=limit, volunteered=True, followed=side)).facts for side in (False, True)
        )
        known = {fact.id for fact in own}
        theirs = [fact for fact in theirs if fact.id not in known]
        return [fact for pair in zip_longest(own, theirs) for fact in pair if fact]

    def count_in_force(self) -> int:
        return sum(base.view.count("counted", base.now()) for base in self.bases)

    def about(self, names: Sequence[str], limit: int = 20, *, volunteered: bool = False) -> list[Fact]:
        """The facts that bear on these symbol ids, files, folders or packages, the nearest first."""
        return answer(self, Question(about=names, limit=limit, volunteered=volunteered)).facts if names else []

    def names_for(self, written: str) -> list[str]:
        """The standard names that a reader may mean. The index is not waited for if there is nothing to find."""
        if path := self.code.path(written):
            return [path]
        if not any(base.view.ids_starting("", 1) for base in self.bases):
            return [written]
        try:
            return [self.code.resolve(written, must_exist=False)[0]]
        except AmbiguousNameError:
            key = self.project.vocabulary.key(written)
            if not self.project.keyed([f"about:{key}", f"names:{key}"], limit=1):
                raise
            return [written]

    def slips(self, written: str) -> list[str]:
        """A notice, if a name is not in the code and some that are come close to it."""
        if " " in written or not self.code.is_known or self.code.path(written):
            return []
        if not any(base.view.ids_starting("", 1) for base in self.bases):
            return []
        graph = self.code.graph()
        offer = "" if written in graph.packages() or graph.find(written.partition("(")[0]) else self.code.offer(written)
        return [f"{plain(written)} is not in the code.{offer}"] if offer else []

    def present(self, base: Base, records: Iterable[Record], time: str, *, check_code: bool = True) -> list[Fact]:
        """The records as a reader sees them at a time."""
        for followed in self.followed:
            if followed is base:
                return followed.shown(records, time, self.project)
        topics = base.topics()
        facts = []
        for record in records:
            fact = record.at(time)
            if fact.topic and topics.merges:
                fact = replace(fact, topic=topics.name(fact.topic))
            if check_code:
                fact = flagged(fact, base, self.code, time)
            is_tied = check_code and record.anchors and record.start <= time < record.end
            facts.append(self.code.checked(fact, record.anchors) if is_tied else fact)
        return facts

    def find(self, written: str) -> tuple[Base, Record]:
        """The fact with this id, or with the only id that starts so. `acme:ID` looks in one followed base."""
        label, _, prefix = tidy_id(written).rpartition(":")
        bases = [base for base in self.bases if not label or base.name.lower() == label]
        found = [(base, name) for base in bases for name in base.view.ids_starting(prefix, 10)]
        # A base may have been filled from this project's events. A bare id then means the project's.
        own = {name for base, name in found if not base.name}
        found = [(base, name) for base, name in found if not (base.name and name in own)]
        exact = [(base, name) for base, name in found if name == prefix]
        roots = [(base, name) for base, name in found if "." not in name]
        found = exact or (roots or found if len(prefix) >= SHORTEST_PREFIX else [])
        if not found:
            raise UnknownNameError(f"No fact has the id {written!r}.", "Find its id with `recall`.")
        if len(found) > 1:
            names = [f"{base.name}:{name}".removeprefix(":") for base, name in found]
            raise AmbiguousNameError(f"Several ids start with {prefix}.", "Give one of:", names)
        base, name = found[0]
        return base, base.records([name])[0]


def tidy_id(written: str) -> str:
    return written.strip(" [],`'\"").lower()


def _base_of(project: Project, warn: Callable[[str], None], progress: Progress) -> Base:
    if not isinstance(project, HostedBase):
        return Base(project, warn, progress)
    from tenure.memory.hosted import ServerBase

    return ServerBase(project, warn, progress)


@contextmanager
def open_memory(
    project: Project,
    warn: Callable[[str], None] = lambda message: None,
    progress: Progress = silent,
    graph: "Graph | None" = None,
) -> Iterator[Memory]:
    """With no `graph`, one is opened if and when a fact is tied to a symbol."""
    with ExitStack() as stack:

        def opened_graph() -> "Graph":
            nonlocal graph
            if graph is None:
                from tenure.graph import open_graph

                graph = stack.enter_context(open_graph(project, progress))
            return graph

        own = stack.enter_context(closing(_base_of(project, warn, progress)))
        personal = None if project.is_served else stack.enter_context(closing(Base(None, warn, progress)))
        followed: list[FollowedBase] = []
        if may_follow(project):
            from tenure.memory.followed import open_followed

            followed += open_followed(project, warn, progress, stack)
        memory = Memory(own, personal, Code(project, opened_graph), followed)
        for base in memory.own:
            base.catch_up()
        try:
            yield memory
        except ProjectionError as error:
            if not error.is_damaged or not error.path:
                raise
            stack.close()
            discard(error.path)
            raise StorageError(
                f"{error.path} was damaged, and will be rebuilt.", "Nothing is lost: try again."
            ) from error
