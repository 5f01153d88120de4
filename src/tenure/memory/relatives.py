"""What surrounds one fact: the facts before and after it, those tied to it, and what was decided about it."""

from collections.abc import Iterable
from typing import NamedTuple

from tenure.memory.base import Base
from tenure.memory.lines import undone
from tenure.memory.projector import event_of
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.replacements import with_live_replacement
from tenure.memory.revise import rivals_of
from tenure.model.events import Event
from tenure.model.facts import Fact
from tenure.model.timeline import Decision
from tenure.model.times import shown

DECISIONS = ("confirm", "retire", "retract")


class Relatives(NamedTuple):
    predecessors: list[Fact]
    successors: list[Fact]
    rivals: list[Fact]
    premises: list[Fact]
    dependents: list[Fact]
    omitted: int


def as_it_stands(memory: Memory, base: Base, records: Iterable[Record]) -> list[Fact]:
    """The facts as a recall would give them now."""
    now = base.now()

    def in_force(keys: list[str]) -> list[Fact]:
        return [each.fact for each in base.keyed(keys, not_ended_at=now) if each.in_force(now)]

    return [with_live_replacement(fact, base.vocabulary.key, in_force) for fact in memory.present(base, records, now)]


def relatives(memory: Memory, base: Base, record: Record, limit: int) -> Relatives:
    """At most `limit` of each sort, the nearest first."""
    now, topics, fact = base.now(), base.topics(), record.fact
    below = Record.all_unpacked(base.view.bodies_by_id(base.view.downstream([record.root])).values())
    live = [each for each in below if each.standing != "retracted" and not each.has_ended(now)]
    own_topic = topics.key(fact.topic) if fact.topic and fact.value else None
    groups = (
        _predecessors(record, below),
        _successors(base, record),
        rivals_of(base, record, now) if record.in_force(now) else [],
        [each for topic in fact.depends_on for each in base.giving(topics, topic, now) if each.in_force(now)],
        [each for each in live if own_topic and own_topic in map(topics.key, each.fact.depends_on)],
    )
    before, after, rivals, premises, dependents = (memory.present(base, group[:limit], now) for group in groups)
    return Relatives(before, after, rivals, premises, dependents, sum(len(group[limit:]) for group in groups))


def _predecessors(record: Record, candidates: Iterable[Record]) -> list[Record]:
    ended_by: dict[str | None, list[Record]] = {}
    for each in sorted(candidates, key=lambda each: (each.start, each.id), reverse=True):
        ended_by.setdefault(each.fact.superseded_by, []).append(each)
    found = [record]
    for each in found:
        found += (earlier for earlier in ended_by.pop(each.id, ()) if earlier.id != record.id)
    return found[1:]


def _successors(base: Base, record: Record) -> list[Record]:
    found = {record.id: record}
    while (name := record.fact.superseded_by) and name not in found and (following := base.records([name])):
        record = found[name] = following[0]
    return list(found.values())[1:]


def decision_events(base: Base, record: Record) -> list[tuple[Event, bool]]:
    """Oldest first, each with whether it has been undone."""
    events = [event_of(row) for row in base.view.events_upstream([record.root])]
    cancelled = undone(events)
    own = [event for event in events if event.type in DECISIONS and event.fact == record.id and event.pending is None]
    return [(event, event.id in cancelled) for event in sorted(own, key=lambda event: (event.recorded_at, event.id))]


def decisions(base: Base, record: Record) -> list[Decision]:
    events = decision_events(base, record)
    return [Decision(event.type, shown(event.recorded_at), event.why, is_undone) for event, is_undone in events]
