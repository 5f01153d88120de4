"""The facts that every clone of this tree agrees on."""

from collections.abc import Callable, Iterator

from tenure.graph import Graph
from tenure.memory import codec
from tenure.memory.anchors import Code
from tenure.memory.fold import OBSERVED, fold
from tenure.memory.packages import Packages
from tenure.memory.vocabulary import Vocabulary
from tenure.model.errors import InvalidInputError, NewerFormatError, ProjectError
from tenure.model.events import PACKAGE, Event
from tenure.model.facts import Fact
from tenure.model.times import clock, shifted
from tenure.repo.config import read_aliases
from tenure.repo.edits import ignored
from tenure.repo.event_files import EventFiles, path_of
from tenure.repo.project import Project


def tree_facts(project: Project, graph: Graph, warn: Callable[[str], None]) -> list[Fact]:
    """The current facts, newest first, folded from the event files alone.

    The clone's log is not opened, so nothing private or pending can add a fact or end one. Nor is anything learned,
    since that depends on how much history there is.
    """
    events = list(_filed(project, warn))
    # A teammate's clock may run a little ahead.
    tomorrow = shifted(clock(), days=1)
    now = shifted(max([clock(), *(each.recorded_at for each in events if each.recorded_at < tomorrow)]), microseconds=2)
    code = Code(project, lambda: graph)
    records = fold([*events, *_versions(project, events)], Vocabulary(read_aliases(project)))
    current = [record for record in records if record.phase(now).status == "current"]
    current.sort(key=lambda record: (record.start, record.id), reverse=True)
    facts = (code.checked(record.at(now), record.anchors) for record in current)
    return [fact for fact in facts if fact.status == "current"]


def _filed(project: Project, warn: Callable[[str], None]) -> Iterator[Event]:
    files = EventFiles(project)
    names = sorted(files.stamps())
    private = ignored(project, map(path_of, names))
    for name in (name for name in names if path_of(name) not in private):
        try:
            event = codec.from_bytes(files.read(name, codec.LARGEST_EVENT + 1))
        except NewerFormatError as error:
            raise codec.newer_format(path_of(name), error) from None
        except (InvalidInputError, ProjectError) as error:
            warn(f"{path_of(name)} was skipped. {error.problem}")
            continue
        if event.id == name:
            yield event


def _versions(project: Project, events: list[Event]) -> Iterator[Event]:
    """Stand-ins for the packages that have changed since a fact was tied to them. They take no date from history."""
    pinned = {(name, version) for event in events for name, version in event.packages.items()}
    if pinned:
        packages, latest = Packages(project), min(clock(), max(event.recorded_at for event in events))
        for name in {name for name, version in pinned if version != packages.versions.get(name)}:
            if name in packages.versions or packages.is_complete:
                version = packages.versions.get(name)
                yield Event(id=PACKAGE + name, type=OBSERVED, recorded_at=latest, name=name, value=version)
