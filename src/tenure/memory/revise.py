"""Say that a fact has stopped, was never true, or still holds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tenure.memory import codec
from tenure.memory.anchors import renamed
from tenure.memory.base import ELSEWHERE, FILE, LESSON, PRIVATE, Base
from tenure.memory.dates import parse_time
from tenure.memory.drafts import cited
from tenure.memory.lines import undone
from tenure.memory.outcome import Outcome, outcome
from tenure.memory.projector import Revision, event_of
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.scopes import scope_key
from tenure.model.errors import InvalidInputError, UnknownNameError
from tenure.model.events import Event, new_id
from tenure.model.times import NEVER, day, shown


def retire(memory: Memory, fact_id: str, on: str | None, why: str | None) -> Outcome:
    base, found = memory.find(fact_id)
    end = parse_time(on, "on") if on else None
    with base.writing():
        record, now = _latest(base, found), base.now()
        fact = record.at(now)
        if fact.status == "retracted":
            raise InvalidInputError(f"{fact.id} was {fact.reason}.", "To bring it back, confirm it.")
        if fact.superseded_by and record.end <= (end or now):
            raise InvalidInputError(f"{fact.id} was already {record.phases[-1].reason}.", "Retire its successor.")
        # "Today" means the day's start, which is before anything that was recorded today.
        is_dated = record.stated or record.id != record.root
        if (end or now) < record.start and (is_dated or day(end or now) < day(record.start)):
            raise InvalidInputError(
                f"{fact.id} starts at {shown(record.start)}, so it cannot end on {day(end or now)}.",
                "Give a later date, or none for now. If it never held, retract it.",
            )
        event = Event(id=new_id(), type="retire", recorded_at=now, fact=fact.id, valid_to=end, why=why)
        revisions = () if fact.status == "retired" and not end else _append(base, record, [event])
    return outcome(memory, base, record.id, revisions, end or now)


def retract(memory: Memory, fact_id: str, why: str | None) -> Outcome:
    base, found = memory.find(fact_id)
    with base.writing():
        record, now = _latest(base, found), base.now()
        event = Event(id=new_id(), type="retract", recorded_at=now, fact=record.id, why=why)
        revisions = () if record.standing == "retracted" else _append(base, record, [event])
    return outcome(memory, base, record.id, revisions, record.start)


def confirm(memory: Memory, fact_id: str, why: str | None, evidence: Sequence[str]) -> Outcome:
    base, found = memory.find(fact_id)
    citations = cited(memory, evidence)
    memory.code.renewed(found.anchors)  # This may wait for the index, so it is first done outside the lock.
    with base.writing():
        record = _latest(base, found)
        revisions = list(_revive(base, record))
        record, now = _latest(base, record), base.now()
        if record.has_ended(now) or record.standing == "retracted":
            raise InvalidInputError(
                f"{record.id} was {record.phase(now).reason}.", "Retract its successor, or remember it afresh."
            )
        rivals = [rival.id for rival in rivals_of(base, record, now)]
        event = Event(id=new_id(), type="confirm", recorded_at=now, why=why, evidence=citations, supersedes=rivals)
        revisions += confirm_in_place(memory, base, record, event)
    return outcome(memory, base, record.id, revisions, now)


def _latest(base: Base, record: Record) -> Record:
    """The record as it is now that the lock is held."""
    for latest in base.records([record.id]):
        return latest
    raise UnknownNameError(f"{record.id} has just been removed.", "Recall again.")


def _append(base: Base, record: Record, events: Sequence[Event]) -> Iterable[Revision]:
    return base.append([codec.checked(event) for event in events], shared=base.is_shared(record.root))


def _revive(base: Base, record: Record) -> Iterable[Revision]:
    """Undo whatever retired or retracted the fact."""
    now = base.now()
    if record.standing != "retracted" and (record.end == NEVER or record.phase(now).status != "retired"):
        return ()
    events = [event_of(row) for row in base.view.events_upstream([record.root])]
    cancelled = undone(events)
    if record.root in cancelled:
        raise InvalidInputError(f"{record.id} was {record.phase(now).reason}.", "Remember it afresh.")
    endings = [
        event.id
        for event in events
        if event.id not in cancelled
        and (
            (event.type == "retire" and event.subject == record.root)
            or (event.type, event.fact) == ("retract", record.id)
        )
    ]
    return _append(base, record, [Event(id=new_id(), type="undo", recorded_at=now, undoes=endings)])


def rivals_of(base: Base, record: Record, time: str) -> list[Record]:
    """The other values that the fact's topic has in the same scope."""
    fact = record.fact
    values = base.giving(base.topics(), fact.topic, time) if fact.topic and fact.value and record.start <= time else []
    scope = scope_key(fact.scope)
    return [
        each
        for each in values
        if each.root != record.root and each.in_force(time) and scope_key(each.fact.scope) == scope
    ]


def confirm_in_place(
    memory: Memory, base: Base, record: Record, news: Event, *, only_if_needed: bool = False
) -> list[Revision]:
    """Confirm a fact, under the lock: tie it to the code and manifests as they are, add `news`, and share it."""
    fact = record.fact
    event = replace(news, fact=record.id)
    anchors = memory.code.renewed(record.anchors)
    if anchors != record.anchors or news.about:
        moves = {old["name"]: new["name"] for old, new in zip(record.anchors, anchors, strict=True)}
        event.about = list(dict.fromkeys([*renamed(fact.about, moves), *news.about]))
        event.anchors = list({anchor["name"]: anchor for anchor in (*anchors, *news.anchors)}.values())
    if record.packages and base.project and (declared := base.packages()).is_complete:
        versions = {name: declared.versions.get(name) for name in record.packages}
        event.packages = {name: now for name, now in versions.items() if now != record.packages[name]} | dict(
            news.packages
        )
    revisions: list[Revision] = []
    source = base.source_of(record.root)
    if source == LESSON:
        revisions += base.adopt(record.root, shared=base.shares)
    elif source == ELSEWHERE or (source == PRIVATE and base.shares):
        rows = base.view.events_about([record.root])
        revisions += base.publish([row.id for row in rows if row.source not in (FILE, LESSON)])
    adds_nothing = event.content().keys() <= {"id", "type", "recorded_at", "fact", "valid_from"}
    if not (only_if_needed and adds_nothing and record.phase(news.start).status == "current"):
        revisions += _append(base, record, [event])
    return revisions
