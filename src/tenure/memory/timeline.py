"""Facts laid along valid time: those that hold at a moment, and how their number has changed."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from tenure.memory.projector import searchable
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.facts import Fact
from tenure.model.timeline import Level
from tenure.model.times import instant, shown
from tenure.store.projection import Span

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


def select(memory: Memory, selection: Selection, offset: int, limit: int) -> Timeline:
    """One page of the selected facts, the last to begin first."""
    now = max(base.now() for base in memory.bases)
    time = selection.as_of or now
    spans = [(span, base) for base in memory.bases for span in base.view.spans()]
    first = min((span.start for span, _ in spans if span.standing != "retracted"), default=now)
    words = [word.casefold() for word in selection.words]
    matching = [(span, base) for span, base in spans if _matches(span, words, selection.origins)]
    kinds = Counter(span.kind for span, _ in matching if selection.history or _holds(span, time))
    matching = [(span, base) for span, base in matching if not selection.kinds or span.kind in selection.kinds]
    listed = [(span, base) for span, base in matching if selection.history or _holds(span, time)]
    listed.sort(key=lambda each: each[0], reverse=True)
    facts = [
        fact
        for base, run in groupby(listed[offset : offset + limit], lambda each: each[1])
        for fact in memory.present(
            base, [Record.unpacked(span.body) for span, _ in run], time, check_code=selection.as_of is None
        )
    ]
    levels = _levels([span for span, _ in matching if span.standing == "counted"], first, now)
    return Timeline(facts, len(listed), dict(kinds.most_common()), levels, shown(time))


def _matches(span: Span, words: Sequence[str], origins: Sequence[str]) -> bool:
    if origins and span.origin not in origins:
        return False
    if not words:
        return True
    # The packed body has every plain word of the fact, and rules most facts out without being read.
    packed = span.body.casefold()
    if any(word.isalnum() and word not in packed for word in words):
        return False
    said = f"{span.id} {searchable(Record.unpacked(span.body).fact)}".casefold()
    return all(word in said for word in words)


def _holds(span: Span, time: str) -> bool:
    return span.standing == "counted" and span.start <= time < span.end


def _levels(spans: Sequence[Span], first: str, now: str) -> list[Level]:
    """Evenly spaced, from just before the first fact until now."""
    last = datetime.fromisoformat(now)
    step = max(last - datetime.fromisoformat(first), _SHORTEST_SPAN) / (_STEPS - 1)
    room = last - datetime.min.replace(tzinfo=last.tzinfo)
    times = [instant(last - min(step * back, room)) for back in range(_STEPS, -1, -1)]
    starts, ends = sorted(each.start for each in spans), sorted(each.end for each in spans)
    return [Level(shown(time), bisect_right(starts, time) - bisect_right(ends, time)) for time in times]
