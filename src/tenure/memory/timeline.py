"""Facts laid along valid time: those that hold at a moment, and how their number has changed."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from tenure.memory.base import Base
from tenure.memory.projector import searchable
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.facts import Fact
from tenure.model.timeline import Level
from tenure.model.times import instant, shown

_STEPS = 120
_SHORTEST_SPAN = timedelta(days=1)


@dataclass(frozen=True, kw_only=True)
class Selection:
    words: Sequence[str] = ()
    """Each must occur in the fact, in any case and perhaps inside a longer word."""
    kinds: Sequence[str] = ()
    origins: Sequence[str] = ()
    as_of: str | None = None
    history: bool = False


class Timeline(NamedTuple):
    facts: list[Fact]
    total: int
    kinds: dict[str, int]
    levels: list[Level]
    time: str


class _Entry(NamedTuple):
    record: Record
    base: Base


def select(memory: Memory, selection: Selection, offset: int, limit: int) -> Timeline:
    """One page of the selected facts, the last to begin first."""
    now = max(base.now() for base in memory.bases)
    time = selection.as_of or now
    entries = [_Entry(Record.unpacked(body), base) for base in memory.bases for body in base.view.all_bodies()]
    first = min((each.record.start for each in entries if each.record.standing != "retracted"), default=now)
    matching = [each for each in entries if _matches(each.record.fact, selection)]
    kinds = Counter(each.record.fact.kind for each in matching if _is_listed(each.record, time, selection))
    matching = [each for each in matching if not selection.kinds or each.record.fact.kind in selection.kinds]
    listed = [each for each in matching if _is_listed(each.record, time, selection)]
    listed.sort(key=lambda each: (each.record.start, each.record.id), reverse=True)
    facts = [
        fact
        for record, base in listed[offset : offset + limit]
        for fact in memory.present(base, [record], time, check_code=selection.as_of is None)
    ]
    levels = _levels([each.record for each in matching if each.record.standing == "counted"], first, now)
    return Timeline(facts, len(listed), dict(kinds.most_common()), levels, shown(time))


def _matches(fact: Fact, selection: Selection) -> bool:
    if selection.origins and fact.origin not in selection.origins:
        return False
    said = f"{fact.id} {searchable(fact)}".casefold() if selection.words else ""
    return all(word.casefold() in said for word in selection.words)


def _is_listed(record: Record, time: str, selection: Selection) -> bool:
    return selection.history or (record.standing != "retracted" and record.start <= time < record.end)


def _levels(records: Sequence[Record], first: str, now: str) -> list[Level]:
    """Evenly spaced, from just before the first fact until now."""
    last = datetime.fromisoformat(now)
    step = max(last - datetime.fromisoformat(first), _SHORTEST_SPAN) / (_STEPS - 1)
    room = last - datetime.min.replace(tzinfo=last.tzinfo)
    times = [instant(last - min(step * back, room)) for back in range(_STEPS, -1, -1)]
    starts, ends = sorted(each.start for each in records), sorted(each.end for each in records)
    return [Level(shown(time), bisect_right(starts, time) - bisect_right(ends, time)) for time in times]
