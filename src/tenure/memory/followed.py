"""A base on a server, as a project that follows it reads it: from the user's copy, and never over the network."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from tenure.memory.base import Base
from tenure.memory.projector import Revision
from tenure.memory.records import Record
from tenure.memory.scopes import covers, scope_key
from tenure.memory.standing import Standing
from tenure.model.errors import InvalidInputError, StorageError
from tenure.model.events import Event
from tenure.model.facts import IN_FORCE, Fact, plain
from tenure.model.progress import Progress, silent
from tenure.repo.follows import Follow, follows
from tenure.repo.project import Project
from tenure.store.followed_log import FollowedLog

_COPY = "copy.db"


def log_of(follow: Follow) -> FollowedLog:
    return FollowedLog(follow.folder / _COPY)


class FollowedBase(Base):
    def __init__(self, follow: Follow, warn: Callable[[str], None], progress: Progress = silent) -> None:
        self.copy = log_of(follow)
        super().__init__(None, warn, progress, log=self.copy, folder=follow.folder)
        self.follow = follow
        self.name = follow.name
        self.is_writable = False
        """Only a command that is meant for this base sets it, so nothing else can reach the organisation."""
        self.written: list[str] = []
        """The ids of the events that were written through this object."""

    @contextmanager
    def writing(self) -> Iterator[None]:
        if not self.is_writable:
            raise InvalidInputError(f"That would change the followed base {self.name}.", "Do it on its server.")
        with super().writing():
            yield

    def append(self, events: Sequence[Event], *, shared: bool) -> Iterator[Revision]:
        self.written += [event.id for event in events]
        return super().append(events, shared=shared)

    def records(self, ids: Iterable[str]) -> list[Record]:
        return list(map(self.adapted, super().records(ids)))

    def keyed(self, keys: Iterable[str], *, not_ended_at: str = "", limit: int = -1) -> list[Record]:
        return list(map(self.adapted, super().keyed(keys, not_ended_at=not_ended_at, limit=limit)))

    def staleness(self) -> str:
        return Standing(self.follow, self.copy.feed(), [], []).staleness()

    def adapted(self, record: Record) -> Record:
        """With its label, and without its ties to code: that was some other tree's."""
        return record if record.fact.base else replace(record, fact=replace(record.fact, base=self.name), anchors=[])

    def shown(self, records: Iterable[Record], time: str, project: Base) -> list[Fact]:
        """The records at a time, each overridden if the project has decided its topic otherwise."""
        topics, own_topics = self.topics(), project.topics()
        facts = []
        for record in records:
            fact = self.adapted(record).at(time)
            if fact.topic and topics.merges:
                fact = replace(fact, topic=topics.name(fact.topic))
            if fact.topic and fact.value and fact.status in IN_FORCE:
                own = [each for each in project.giving(own_topics, fact.topic, time) if each.in_force(time)]
                if winner := _overriding(fact, own, project.vocabulary.key):
                    reason = f"this project has {plain(winner.value or '', 100)} instead ({winner.id})"
                    fact = replace(fact, status="overridden", reason=reason)
            facts.append(fact)
        return facts


def _overriding(fact: Fact, own: Sequence[Record], key: Callable[[str], str]) -> Fact | None:
    """What was only learned overrides nothing. A deprecation gives way only to a choice of the very thing."""
    scope = scope_key(fact.scope)
    written = [each.fact for each in own if not each.is_learned and each.fact.value]
    values = {key(each.value or ""): each for each in written if covers(scope_key(each.scope), scope)}
    if key(fact.value or "") in values:
        return None
    if fact.kind == "deprecation" and fact.about:
        return next((values[key(name)] for name in fact.about if key(name) in values), None)
    return next(iter(values.values()), None)


def open_followed(
    project: Project, warn: Callable[[str], None], progress: Progress, stack: ExitStack
) -> Iterator[FollowedBase]:
    """Each is caught up with its copy. One that cannot be read does not cost the project its own memory."""
    for follow in follows(project):
        base = stack.enter_context(closing(FollowedBase(follow, warn, progress)))
        try:
            base.catch_up()
        except StorageError as error:
            warn(f"The facts of {follow.name} are left out. {error}")
        else:
            yield base
