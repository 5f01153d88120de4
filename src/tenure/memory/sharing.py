"""Give a file in the working tree to what so far is only in this clone's log."""

from collections.abc import Sequence
from dataclasses import dataclass

from tenure.memory.base import FILE, LESSON, PRIVATE, UNFILED, Base
from tenure.memory.projector import event_of
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.errors import InvalidInputError
from tenure.model.facts import Fact
from tenure.repo.event_files import path_of
from tenure.store.projection import EventRow

_MOST_PENDING = 20


@dataclass(frozen=True)
class Shared:
    files: list[str]
    facts: list[Fact]
    pending: list[Fact]
    """Left alone, because only their id shares them."""


def unshared_events(base: Base) -> list[EventRow]:
    """The events that count here and have no file, except those that are nobody else's business."""
    rows = base.view.events_from(PRIVATE, UNFILED)
    standings = {record.id: record.standing for record in base.records({row.subject for row in rows})}
    chosen: dict[str, EventRow] = {}
    for row in rows:
        if row.source == UNFILED or row.type in ("merge", "dismiss"):
            is_wanted = True
        elif row.type == "remember":
            is_wanted = standings.get(row.id) == "counted"
        else:
            targets = event_of(row).undoes or [row.subject]
            is_wanted = any(name in chosen or base.source_of(name) in (FILE, UNFILED, LESSON) for name in targets)
        if is_wanted:
            chosen[row.id] = row
    return list(chosen.values())


def unshared(memory: Memory) -> list[Fact]:
    """The facts that `share` would write."""
    base = memory.project
    records = base.records(row.id for row in unshared_events(base))
    return memory.present(base, records, base.now(), check_code=False)


def share(memory: Memory, ids: Sequence[str]) -> Shared:
    base = memory.project
    found = [memory.find(name) for name in ids]
    for other, record in found:
        if other.name:
            raise InvalidInputError(f"{record.id} belongs to the followed base {other.name}, and stays out of git.")
        if other is not base:
            raise InvalidInputError(f"{record.id} is personal.", "To share it, remember it again without `personal`.")
    rows = _events_of(base, [record for _, record in found]) if found else unshared_events(base)
    if rows:
        with base.writing():
            for row in rows:
                if row.source == LESSON:
                    base.adopt(row.id, shared=True)
            base.publish([row.id for row in rows if row.source != LESSON])
    now = base.now()
    pending = [] if found else map(Record.unpacked, base.view.ranked("pending", now, _MOST_PENDING))
    facts = base.records({row.subject for row in rows})
    assert base.files
    return Shared(
        [path_of(row.id) for row in rows if base.files.exists(row.id)],
        *(memory.present(base, each, now, check_code=False) for each in (facts, pending)),
    )


def _events_of(base: Base, records: Sequence[Record]) -> list[EventRow]:
    """Each event without a file here that is about these facts, or undoes one that is."""
    roots = {record.root for record in records}
    chosen: dict[str, EventRow] = {}
    for row in sorted(base.view.events_upstream(roots), key=lambda row: row.recorded_at):
        if row.subject in roots or (row.type == "undo" and chosen.keys() & event_of(row).undoes):
            chosen[row.id] = row
    return [row for row in chosen.values() if row.source != FILE]
