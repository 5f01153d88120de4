"""Named points in this clone's log, and the way back to one. Going back writes new events, so it can be undone too."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from tenure.memory import codec
from tenure.memory.base import FILE, UNFILED, Base
from tenure.memory.projector import Revision
from tenure.memory.reader import Memory
from tenure.memory.resources import open_store
from tenure.model.errors import InvalidInputError, ProjectError, UnknownNameError
from tenure.model.events import Event, new_id
from tenure.model.facts import Fact, Snapshot
from tenure.model.secrets import redact
from tenure.model.times import NEVER, shown
from tenure.repo import checkpoints
from tenure.repo.project import Project

_LONGEST_NAME = 100
_IDS_PER_UNDO = 500


@dataclass
class Restoration:
    undone: list[Fact] = field(default_factory=list)
    """Facts that were written since, and are withdrawn."""
    restored: list[Fact] = field(default_factory=list)
    """Facts that go back to an earlier state."""
    events: int = 0
    files_written: list[str] = field(default_factory=list)
    files_deleted: list[str] = field(default_factory=list)
    resources_removed: list[str] = field(default_factory=list)
    resources_restored: list[str] = field(default_factory=list)
    undo: str | None = None
    """The snapshot that was taken first."""

    @property
    def is_empty(self) -> bool:
        resources = self.resources_removed or self.resources_restored
        return not (self.events or self.files_written or self.files_deleted or resources)


class _RollBackError(Exception):
    """Leaves a write without keeping any of it."""


def snapshots(base: Base) -> list[Snapshot]:
    return [Snapshot(event.name or "", shown(event.recorded_at), event.commit) for event in _events(base)]


def _events(base: Base) -> list[Event]:
    return [codec.from_log(entry.body) for entry in base.log.snapshots()]


def create(base: Base, name: str, *, with_files: bool) -> Snapshot:
    name = redact(name.strip())
    if not name or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise InvalidInputError(f"A snapshot's name is one line of 1 to {_LONGEST_NAME} characters.")
    files = checkpoints.present_files(_holder(base), store=True) if with_files else None
    with base.writing():
        if any(event.name == name for event in _events(base)):
            raise InvalidInputError(f"There is already a snapshot called {name}.", "Choose another name.")
        _mark_resources(base, _mark(base, name, files))
    return snapshots(base)[-1]


def _holder(base: Base) -> Project:
    holder = base.project or base.host
    assert holder
    return holder


def _mark(base: Base, name: str, files: checkpoints.Files | None) -> str:
    event = Event(id=new_id(), type="snapshot", recorded_at=base.now(), name=name)
    if files is not None:
        event.commit = checkpoints.save(_holder(base), event.id, files)
    base.append([codec.checked(event)], shared=False)
    return event.id


def _mark_resources(base: Base, snapshot: str) -> None:
    with open_store(_holder(base)) as store:
        if store.state():
            with store.writing():
                store.mark(snapshot)


def restore(memory: Memory, name: str, *, dry_run: bool, keep_files: bool) -> Restoration:
    base, project = memory.project, memory.code.project
    target = _find(base, name.strip())
    wanted = present = None
    if target.commit and not keep_files:
        if (wanted := checkpoints.saved_files(project, target.commit)) is None:
            raise ProjectError(f"This clone lacks the files of the snapshot {name}.", "Restore it with `keep_files`.")
        present = checkpoints.present_files(project, store=not dry_run)
    done = Restoration()
    done.files_written, done.files_deleted = checkpoints.differences(present or {}, wanted or {})
    with open_store(project) as store:
        done.resources_removed, done.resources_restored = store.differences(target.id)
    with suppress(_RollBackError), base.writing():
        ids = _written_since(base, target)
        undo = _unused_name(base)
        undo_id = _mark(base, undo, None if dry_run else present)
        topics = base.topics()
        revisions = list(_undo(base, ids, target.name or ""))
        _describe(memory, revisions, done)
        after = base.topics()
        if done.undone or done.restored or (topics.merges, topics.apart) != (after.merges, after.apart):
            done.events = len(ids)
        if dry_run or done.is_empty:
            raise _RollBackError
        _mark_resources(base, undo_id)
        done.undo = undo
        if base.host:  # One database holds both, so both go back or neither does.
            _revert_resources(project, target.id, done)
    if done.undo and not base.host:
        _revert_resources(project, target.id, done)
    if done.undo and present is not None and wanted is not None:
        for path in checkpoints.restore(project, present, wanted):
            done.files_written.remove(path)
            base.warn(f"{path} was left alone: an ignored file or a link is in its way.")
    return done


def _revert_resources(project: Project, snapshot: str, done: Restoration) -> None:
    if done.resources_removed or done.resources_restored:
        with open_store(project) as store, store.writing():
            store.revert(snapshot)


def _find(base: Base, name: str) -> Event:
    known = {event.name or "": event for event in _events(base)}
    if name not in known:
        remedy = "There are:" if known else "Take one with `snapshot create`."
        raise UnknownNameError(f"No snapshot is called {name}.", remedy, list(known)[-20:])
    return known[name]


def _written_since(base: Base, snapshot: Event) -> list[str]:
    """A forget stands, and so do the endings that it wrote for what had been superseded before the snapshot."""
    events = [codec.from_log(entry.body) for entry in base.log.after(snapshot.id)]
    forgets = {event.recorded_at for event in events if event.type == "forget"}
    return [
        event.id
        for event in events
        if event.type not in ("snapshot", "forget")
        and not (event.recorded_at in forgets and (event.valid_to or NEVER) <= snapshot.recorded_at)
    ]


def _unused_name(base: Base) -> str:
    taken = {event.name for event in _events(base)}
    return next(name for number in count(1) if (name := f"before-restore-{number}") not in taken)


def _undo(base: Base, ids: list[str], name: str) -> Iterator[Revision]:
    """Even what is already undone is named, because the undo that cancelled it is about to be undone."""
    here = {row.id for row in base.view.events(ids) if row.source in (FILE, UNFILED)}
    for is_shared in (True, False):
        targets = [each for each in ids if (each in here) == is_shared]
        chunks = (targets[at : at + _IDS_PER_UNDO] for at in range(0, len(targets), _IDS_PER_UNDO))
        why = f"back to the snapshot {name}"
        events = [Event(id=new_id(), type="undo", recorded_at=base.now(), undoes=chunk, why=why) for chunk in chunks]
        yield from base.append(events, shared=is_shared) if events else ()


def _describe(memory: Memory, revisions: list[Revision], done: Restoration) -> None:
    base = memory.project
    before = {(old or new).id: old for old, new in reversed(revisions) if old or new}  # type: ignore[union-attr]
    after = {record.id: record for record in base.records(before)}
    undone, restored = [], []
    for name, old in before.items():
        new = after.get(name)
        was_there, is_there = (each is not None and each.standing != "retracted" for each in (old, new))
        if old and was_there and not is_there:
            undone.append(old)
        elif new and is_there and new != old:
            restored.append(new)
    done.undone, done.restored = (
        memory.present(base, each, base.now(), check_code=False) for each in (undone, restored)
    )
