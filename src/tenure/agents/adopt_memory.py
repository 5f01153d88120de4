"""Carry a prototype's memory into its new repository. What was private stays private."""

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from io import BytesIO

from tenure.memory import codec
from tenure.memory.base import PRIVATE, Base
from tenure.memory.places import LOG
from tenure.memory.scopes import scope_key
from tenure.memory.transfer import import_events
from tenure.model.errors import InvalidInputError, NewerFormatError, ProjectError
from tenure.model.events import Event
from tenure.model.graph import Skipped
from tenure.repo import session_files
from tenure.repo.event_files import EventFiles, path_of
from tenure.repo.paths import existing_path
from tenure.repo.place import place_of
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder
from tenure.store.event_log import EventLog
from tenure.store.resources import RESOURCES, ResourceStore


@dataclass
class Carried:
    events: dict[str, Event] = field(default_factory=dict)
    filed: set[str] = field(default_factory=set)
    """Those that had a file, and get one again."""
    unreadable: list[Skipped] = field(default_factory=list)

    @property
    def facts(self) -> list[Event]:
        return [event for event in self.events.values() if event.type == "remember"]


def read_memory(sandbox: Project, prefix: str) -> Carried:
    """Straight from the log and the files, so that nothing is written in the sandbox."""
    carried, files = Carried(), EventFiles(sandbox)
    committed = files.committed()
    for folder in dict.fromkeys([sandbox.inside(f"{TENURE_FOLDER}/local"), sandbox.clone_folder]):
        with closing(EventLog(folder / LOG)) as log:
            # A snapshot names a commit, which stays behind.
            for entry in (entry for entry in log.changed_since(0) if entry.type != "snapshot"):
                event, placement = codec.from_log(entry.body), entry.placement
                is_elsewhere = placement.tree is not None and (placement.committed or entry.id in committed)
                event.pending = placement.branch if is_elsewhere and event.type != "forget" else None
                carried.events[event.id] = event
    for name in files.stamps():
        try:
            event = codec.from_bytes(files.read(name, codec.LARGEST_EVENT + 1))
            carried.events[event.id] = event
            carried.filed.add(event.id)
        except NewerFormatError as error:
            raise codec.newer_format(path_of(name), error) from None
        except (InvalidInputError, ProjectError):
            carried.unreadable.append(Skipped(path_of(name), "a damaged memory file"))
    if prefix:
        carried.events = {name: _moved(sandbox, event, prefix) for name, event in carried.events.items()}
    return carried


def _moved(sandbox: Project, event: Event, prefix: str) -> Event:
    """In a folder of a larger project, the prototype's paths are longer, and its rules hold for that folder only."""
    anchored = {anchor["name"] for anchor in event.anchors}

    def named(name: str) -> str:
        is_path = ":" not in name and (name in anchored or existing_path(sandbox, name) == name)
        return f"{prefix}/{name}" if "::" in name or is_path else name

    scope = [f"{prefix}/{glob}" for glob in scope_key(event.scope)] or [prefix]
    anchors = [anchor.copy() for anchor in event.anchors]
    for anchor in anchors:
        anchor["name"] = named(anchor["name"])
        if "twins" in anchor:
            anchor["twins"] = list(map(named, anchor["twins"]))
    return replace(
        event,
        about=list(map(named, event.about)),
        replacement=event.replacement and named(event.replacement),
        scope=scope if event.type == "remember" else event.scope,
        anchors=anchors,
        evidence=[
            {"type": "file", "ref": f"{prefix}/{each['ref']}"} if each["type"] == "file" else each
            for each in event.evidence
        ],
    )


def write_memory(carried: Carried, project: Project, warn: Callable[[str], None]) -> None:
    lines = (
        json.dumps(codec.to_content(event) | ({} if event.pending is None else {"pending": event.pending}))
        for event in carried.events.values()
    )
    with closing(Base(project, warn)) as base:
        base.catch_up()
        import_events(base, BytesIO("\n".join(lines).encode()), "the sandbox's memory")
        if unfiled := [name for name in sorted(carried.filed) if base.source_of(name) == PRIVATE]:
            with base.writing():
                base.publish(unfiled)


def copy_records(sandbox: Project, project: Project) -> None:
    """What was ingested, and the digests of past sessions. Both stay in the clone, as they were."""
    with (
        closing(ResourceStore(sandbox.clone_folder / RESOURCES)) as old,
        closing(ResourceStore(project.clone_folder / RESOURCES)) as new,
    ):
        present = new.digests()
        if absent := [each for each in old.listed() if each.id not in present and not new.is_forgotten(each.id)]:
            make_private_folder(project.clone_folder)
            with new.writing():
                for each in absent:
                    new.put(each.source, *old.resources([each.id]))
    there, here = place_of(sandbox), place_of(project)
    for name in session_files.digest_stamps(there).keys() - session_files.digest_stamps(here).keys():
        session_files.write_digest(here, name, session_files.read_digest(there, name))
