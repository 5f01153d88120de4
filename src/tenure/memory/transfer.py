"""Memory as JSON Lines, out and in again."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from tenure.memory import codec
from tenure.memory.base import LESSON, Base
from tenure.memory.fold import OBSERVED
from tenure.memory.projector import event_of
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.errors import ForbiddenError, InvalidInputError, NewerFormatError
from tenure.model.events import Event
from tenure.model.facts import Fact
from tenure.model.secrets import redact
from tenure.model.times import NEVER, shown
from tenure.store.event_log import Placement

LARGEST_IMPORT = 500_000_000
"""In bytes."""
_PENDING = "pending"


@dataclass(frozen=True)
class Imported:
    imported: int
    skipped: int
    """Already here, or about a fact that was forgotten. On a server, those pending on a branch too."""


def export_events(base: Base) -> list[codec.Content]:
    """Every written event that this tree sees, in the order recorded. One from another branch says which."""
    events = (event_of(row) for row in base.view.events_between("", NEVER) if row.source not in (OBSERVED, LESSON))
    return [codec.to_content(event) | ({} if event.pending is None else {_PENDING: event.pending}) for event in events]


def export_facts(memory: Memory, base: Base) -> list[Fact]:
    return memory.present(base, map(Record.unpacked, base.view.all_bodies()), base.now())


def import_events(base: Base, data: bytes, name: str, *, may_erase: bool = True) -> Imported:
    """All of the file is imported, or none of it. The events go into the log only: `share` gives them files."""
    events = _read(data, name)
    if not events:
        return Imported(0, 0)
    if not may_erase and (found := next((each.type for each in events if each.type in ("forget", "undo")), None)):
        raise ForbiddenError(f"Importing an event of type {found} needs the role admin.", "Nothing was imported.")
    with base.writing():
        known = base.view.events_about({event.subject for event in events})
        here = {row.id for row in known if row.source != LESSON} | {
            entry.id for entry in base.log.entries(event.id for event in events)
        }
        forgotten = {each.subject for each in known if each.type == "forget"}
        forgotten |= {each.subject for each in events if each.type == "forget"}
        new = {
            event.id: event
            for event in sorted(events, key=lambda event: (event.recorded_at, event.id))
            if event.id not in here and (event.type == "forget" or event.subject not in forgotten)
            if event.pending is None or not base.host
        }
        if base.host:
            _refuse_the_future(base, new.values())
        erased = _hidden_by(base, new.values()) if base.host else []
        if erased:
            base.log.erase(erased)
        base.take([(event, _placement(event)) for event in new.values()])
    if erased:
        from tenure.memory.forget import scrub

        scrub(base)
    return Imported(len(new), len(events) - len(new))


def _refuse_the_future(base: Base, events: Iterable[Event]) -> None:
    from tenure.memory.feed import latest_allowed

    latest = latest_allowed(base)
    if early := next((event for event in events if event.recorded_at > latest), None):
        raise InvalidInputError(
            f"The event {early.id} was recorded at {shown(early.recorded_at)}, in the future.",
            "Correct its `recorded_at`, or import it later. Nothing was imported.",
        )


def _hidden_by(base: Base, events: Iterable[Event]) -> list[str]:
    """A server gives its log to every follower, so there it is not enough that a tombstone hides these."""
    logged = (entry for event in events if event.type == "forget" for entry in base.log.about(event.subject))
    return [entry.id for entry in logged if entry.type != "forget"]


def _placement(event: Event) -> Placement:
    return Placement() if event.pending is None else Placement(tree="", branch=event.pending, committed=True)


def _read(data: bytes, name: str) -> list[Event]:
    if len(data) > LARGEST_IMPORT:
        raise InvalidInputError(f"{name} is larger than the limit of {LARGEST_IMPORT:,} bytes.", "Split it by lines.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise InvalidInputError(f"{name} is not UTF-8 text.", "Save it as UTF-8. Nothing was imported.") from None
    events = []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            events += [_event(line)] if line.strip() else []
        except NewerFormatError as error:
            raise codec.newer_format(f"Line {number} of {name}", error) from None
        except InvalidInputError as error:
            remedy = "Nothing was imported. Each line must be one event, as `export events` prints them."
            raise InvalidInputError(f"Line {number} of {name}: {error.problem}", remedy) from None
    return events


def _event(line: str) -> Event:
    content = codec.parsed(line)
    branch = content.pop(_PENDING, None) if isinstance(content, dict) else None
    event = codec.from_content(content)
    if branch is not None and (not isinstance(branch, str) or not branch.isprintable()):
        raise InvalidInputError(f"`{_PENDING}` must be the name of a branch.")
    event.pending = branch and redact(branch[: codec.LONGEST_NAME])
    return event
