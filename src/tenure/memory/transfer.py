"""Memory as JSON Lines, out and in again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from tenure.memory import codec
from tenure.memory.base import LESSON, PRIVATE, Base
from tenure.memory.export_file import PENDING, read_events
from tenure.memory.fold import OBSERVED
from tenure.memory.projector import Seen, event_of, row_of
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.errors import ForbiddenError, InvalidInputError
from tenure.model.events import Event
from tenure.model.facts import Fact
from tenure.model.times import shown
from tenure.store.event_log import Placement
from tenure.store.event_spool import EventSpool
from tenure.store.projection import EventRow


@dataclass(frozen=True)
class Imported:
    imported: int
    skipped: int
    """Already here, or about a fact that was forgotten. On a server, those pending on a branch too."""


def export_events(base: Base) -> Iterator[codec.Content]:
    """Every written event that this tree sees now, in the order recorded. One from another branch says which."""
    events = map(event_of, EventSpool(row for row in base.view.all_events() if row.source not in (OBSERVED, LESSON)))
    return (codec.to_content(event) | ({} if event.pending is None else {PENDING: event.pending}) for event in events)


def export_facts(memory: Memory, base: Base) -> list[Fact]:
    return memory.present(base, map(Record.unpacked, base.view.all_bodies()), base.now())


def import_events(base: Base, stream: BinaryIO, name: str, *, is_admin: bool = True) -> Imported:
    """All of the file is imported, or none of it. The events go into the log only: `share` gives them files."""
    # The whole file is checked before any other writer is kept waiting.
    events = base.projector.counting("Checking events", read_events(stream, name))
    spool = EventSpool(row_of(Seen(event, PRIVATE)) for event in events)
    if not spool.given:
        return Imported(0, 0)
    with base.writing():
        intake = _Intake(base, is_admin)
        base.take_all(map(intake.admit, spool.batches()))
    if intake.has_erased:
        from tenure.memory.forget import scrub

        scrub(base)
    return Imported(intake.count, spool.given - intake.count)


class _Intake:
    """Decides, batch by batch and inside one `writing`, which events the base takes."""

    def __init__(self, base: Base, is_admin: bool) -> None:
        self._base, self._is_admin = base, is_admin
        self.count = 0
        self.has_erased = False
        self._latest = ""
        if base.host or not is_admin:
            from tenure.memory.feed import latest_allowed

            self._latest = latest_allowed(base)

    def admit(self, rows: Sequence[EventRow]) -> list[tuple[Event, Placement]]:
        base, new = self._base, self._new(rows)
        if base.host:
            self._refuse_the_future(new)
        if not self._is_admin:
            self._refuse_what_needs_an_admin(new)
        if base.host and (erased := _hidden_by(base, new)):
            base.log.erase(erased)
            self.has_erased = True
        self.count += len(new)
        return [(event, _placement(event)) for event in new]

    def _new(self, rows: Sequence[EventRow]) -> list[Event]:
        base = self._base
        known = base.view.events_about({row.subject for row in rows})
        here = {row.id for row in known if row.source != LESSON}
        here |= {entry.id for entry in base.log.entries(row.id for row in rows)}
        forgotten = {row.subject for row in known if row.type == "forget"}
        return [
            event_of(row)
            for row in rows
            if row.id not in here and (row.type == "forget" or row.subject not in forgotten)
            if row.pending is None or not base.host
        ]

    def _refuse_the_future(self, events: Iterable[Event]) -> None:
        if early := next((event for event in events if event.recorded_at > self._latest), None):
            raise InvalidInputError(
                f"The event {early.id} was recorded at {shown(early.recorded_at)}, in the future.",
                "Correct its `recorded_at`, or import it later. Nothing was imported.",
            )

    def _refuse_what_needs_an_admin(self, events: Sequence[Event]) -> None:
        from tenure.memory.feed import named_by, objection

        here = {row.id: event_of(row) for row in self._base.view.events(named_by(events))}
        for event in events:
            if reason := objection(event, here, self._latest):
                raise ForbiddenError(
                    f"Importing the event {event.id} needs the role admin. {reason}", "Nothing was imported."
                )
            here[event.id] = event


def _hidden_by(base: Base, events: Iterable[Event]) -> list[str]:
    """A server gives its log to every follower, so there it is not enough that a tombstone hides these."""
    logged = (entry for event in events if event.type == "forget" for entry in base.log.about(event.subject))
    return [entry.id for entry in logged if entry.type != "forget"]


def _placement(event: Event) -> Placement:
    return Placement() if event.pending is None else Placement(tree="", branch=event.pending, committed=True)
