"""The first half of the fold: when each written fact starts and ends, and which facts clash."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tenure.memory.scopes import Scope, scope_key
from tenure.memory.vocabulary import Vocabulary, spelling_key
from tenure.model.events import Event, root_id
from tenure.model.lessons import LEARNED
from tenure.model.times import NEVER

Node = TypeVar("Node", bound=Hashable)

_MOST_RIVALS = 3
OUTLIVING = ".still"
"""Ends the id of a deprecation that goes on after its topic has moved to yet another value."""


class Contest(NamedTuple):
    start: str
    end: str
    rivals: list[Event]


@dataclass(slots=True, eq=False)
class Line:
    """A written fact with the events that bear on it."""

    event: Event
    scope: Scope
    topic: str | None
    """The key of the topic whose value it gives, after merges. None if it gives no value."""
    value: str | None
    """The key of that value."""
    end: str = NEVER
    ended_by: Event | None = None
    retracted_by: Event | None = None
    confirmations: list[Event] = field(default_factory=list)
    contests: list[Contest] = field(default_factory=list)
    refused: dict[str, Event] = field(default_factory=dict)
    """The retraction of each value that its rules derived wrongly, by that value's id."""
    outlived_until: tuple[str, Event] | None = None
    """For a deprecation, when and why the part of it that outlives its value ends."""
    corrected: bool = False
    """Named as superseded by a fact that starts no later, so that it never held."""

    @property
    def start(self) -> str:
        return self.event.start

    @property
    def is_learned(self) -> bool:
        """Once confirmed, a learned fact has the weight of a written one."""
        return self.event.origin == LEARNED and not self.confirmations

    @property
    def standing(self) -> str:
        if self.retracted_by:
            return "retracted"
        if self.event.pending is not None:
            return "pending"
        return "proposed" if self.event.proposed and not self.confirmations else "counted"

    def stop(self, time: str, cause: Event) -> None:
        """The earliest end wins."""
        time = max(time, self.start)
        if time < self.end:
            self.end, self.ended_by = time, cause


def gives_value(event: Event) -> bool:
    """Whether a written fact competes with the others on its topic. Those without a value coexist."""
    return bool(event.topic and (event.value or event.rules))


def _reaches(event: Event, target: Event) -> bool:
    """An event of another branch changes only what is pending itself."""
    return event.pending is None or target.pending is not None


def in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.recorded_at, event.id))


def postorder(nodes: Iterable[Node], earlier: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The nodes, each after those that `earlier` gives for it. A cycle is cut where it is entered."""
    ordered: list[Node] = []
    seen: set[Node] = set()
    for first in nodes:
        stack = [] if first in seen else [(first, iter(earlier(first)))]
        seen.add(first)
        while stack:
            following = next((node for node in stack[-1][1] if node not in seen), None)
            if following is None:
                ordered.append(stack.pop()[0])
            else:
                seen.add(following)
                stack.append((following, iter(earlier(following))))
    return ordered


def undone(events: Sequence[Event]) -> dict[str, Event]:
    """The undo that cancels each cancelled event. An undo can be undone in its turn."""
    undos = {event.id: event for event in events if event.type == "undo"}
    by_id = {event.id: event for event in events} if undos else {}
    cancelled: dict[str, Event] = {}
    for name in reversed(postorder(undos, lambda name: (each for each in undos[name].undoes if each in undos))):
        if name not in cancelled:
            undo = undos[name]
            cancelled |= {each: undo for each in undo.undoes if each in by_id and _reaches(undo, by_id[each])}
    return cancelled


class Topics:
    """Which topics are one, and which pairs are known to differ, according to `merge` and `dismiss` events."""

    def __init__(self, events: Sequence[Event], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._into: dict[str, str] = {}
        self._names: dict[str, str] = {}
        cancelled = undone(events)
        live = [event for event in in_order(events) if event.id not in cancelled and event.pending is None]
        self.merges = [event for event in live if event.type == "merge"]
        for merge in self.merges:
            source, target = self.pair(merge)
            if source != target:
                self._into[source] = target
                self._names.setdefault(target, merge.other_topic or target)
        self.apart = {frozenset(self.pair(event)) for event in live if event.type == "dismiss"}

    def pair(self, event: Event) -> tuple[str, str]:
        return self.key(event.topic or ""), self.key(event.other_topic or "")

    def key(self, topic: str) -> str:
        return self._final(self._vocabulary.topic_key(topic))

    def _final(self, key: str) -> str:
        while key in self._into:
            key = self._into[key]
        return key

    def name(self, topic: str) -> str:
        """What a topic is called since it was merged."""
        return self._names.get(self.key(topic), topic) if self._names else topic

    def is_undecided(self, one: str, other: str) -> bool:
        """Whether two topics are neither one nor known to differ."""
        pair = frozenset((self.key(one), self.key(other)))
        return len(pair) == 2 and pair not in self.apart

    def members(self, topic: str) -> list[str]:
        """The keys, before merging, of all the topics that are one with this."""
        key = self.key(topic)
        return [key, *(other for other in self._into if self._final(other) == key)]


def settle(events: Sequence[Event], topics: Topics, vocabulary: Vocabulary) -> dict[str, Line]:
    """Each written fact with its interval. `events` are in order."""
    cancelled = undone(events)
    lines: dict[str, Line] = {}
    for event in events:
        if event.type == "remember":
            topic = topics.key(event.topic or "") if gives_value(event) else None
            value = vocabulary.key(event.value) if event.value else None
            lines[event.id] = Line(event, scope_key(event.scope), topic, value, retracted_by=cancelled.get(event.id))
    _revise(lines, (event for event in events if event.fact and event.id not in cancelled))
    _supersede_by_id(lines)
    slots: dict[tuple[str, Scope], list[Line]] = defaultdict(list)
    for line in lines.values():
        if line.topic is not None:
            slots[line.topic, line.scope].append(line)
    for slot in slots.values():
        if len(slot) > 1:
            written, learned = ([line for line in slot if line.is_learned is side] for side in (False, True))
            _order_by_time(written)
            _order_by_time(learned)
            _overrule(learned, written)
    return lines


def _revise(lines: dict[str, Line], revisions: Iterable[Event]) -> None:
    retirements: dict[Line, Event] = {}
    for event in revisions:
        line = lines.get(event.subject)
        if line is None or not _reaches(event, line.event):
            continue
        if event.type == "confirm":
            line.confirmations.append(event)
        elif event.type == "retire" and event.fact == event.subject + OUTLIVING:
            line.outlived_until = event.valid_to or event.recorded_at, event
        elif event.type == "retire":
            retirements[line] = event  # a later one corrects the date
        elif event.type == "retract" and event.fact == event.subject:
            line.retracted_by = line.retracted_by or event
        elif event.type == "retract":
            line.refused[event.fact or ""] = event
    for line, event in retirements.items():
        line.stop(event.valid_to or event.recorded_at, event)


def _can_end(later: Line, earlier: Line) -> bool:
    if later.is_learned and not earlier.is_learned:
        return False
    return later.standing == "counted" or later.standing == earlier.standing == "pending"


def _overrule(learned: list[Line], written: list[Line]) -> None:
    """A written value ends any other that was learned while it held, whichever came first."""
    for line in learned:
        for other in written:
            if other.standing == "counted" and other.value not in (None, line.value) and other.end > line.start:
                line.stop(other.start, other.event)


def _supersede_by_id(lines: dict[str, Line]) -> None:
    for line in lines.values():
        for event in (line.event, *line.confirmations):
            for name in event.supersedes:
                old = lines.get(root_id(name))
                if not old or old is line or not _can_end(line, old):
                    continue
                if name.endswith(OUTLIVING):
                    old.outlived_until = old.outlived_until or (event.start, line.event)
                else:
                    old.stop(event.start, line.event)
                    old.corrected |= event.start <= old.start


def _order_by_time(slot: list[Line]) -> None:
    """Among the values of one topic in one scope, each ends where the next begins, if one writer saw the other."""
    bits = {line: 1 << at for at, line in enumerate(slot)}
    sight = _sight(slot, bits)
    spelled = {line: spelling_key(line.event.topic or "") for line in slot}

    def follows(later: Line, earlier: Line) -> bool:
        seen = sight[later] & bits[earlier] or sight[earlier] & bits[later] or later.is_learned
        # Whoever merged two topics saw the values of both.
        comparable = bool(seen) or later.value == earlier.value or spelled[later] != spelled[earlier]
        return comparable and not later.corrected and _can_end(later, earlier)

    # The sort is stable, so facts that start together stay in the order in which they were recorded.
    timeline = sorted((line for line in slot if not line.retracted_by), key=lambda x: (x.start, sight[x].bit_count()))
    for at, line in enumerate(timeline):
        later = (timeline[after] for after in range(at + 1, len(timeline)))
        if successor := next((other for other in later if follows(other, line)), None):
            line.stop(successor.start, successor.event)
    _mark_contests([line for line in timeline if line.standing == "counted" and line.start < line.end])


def _mark_contests(timeline: list[Line]) -> None:
    """Facts that still overlap did not see each other. Only a few rivals are named, however many there are."""
    turns = sorted({time for line in timeline for time in (line.start, line.end)})
    coming = deque(timeline)
    holding: list[Line] = []
    stages: list[tuple[str, list[Line]]] = []
    for time in turns:
        holding = [line for line in holding if line.end > time]
        while coming and coming[0].start == time:
            holding.append(coming.popleft())
        named = holding[: _MOST_RIVALS + 1] if len(holding) > 1 else []
        if not stages or stages[-1][1] != named:
            stages.append((time, named))
    for line in timeline:
        at = bisect_right(stages, line.start, key=lambda stage: stage[0]) - 1
        while at + 1 < len(stages) and stages[at][0] < line.end:
            if rivals := [other.event for other in stages[at][1] if other.value != line.value]:
                line.contests.append(Contest(max(stages[at][0], line.start), stages[at + 1][0], rivals[:_MOST_RIVALS]))
            at += 1


def _sight(slot: list[Line], bits: dict[Line, int]) -> dict[Line, int]:
    """For each fact, the set of facts that its writer knew of, directly or through others."""
    by_id = {line.event.id: line for line in slot}

    def saw(line: Line) -> list[Line]:
        return [by_id[name] for name in map(root_id, (*line.event.saw, *line.event.supersedes)) if name in by_id]

    sight = dict.fromkeys(slot, 0)
    for line in postorder(slot, saw):
        for seen in saw(line):
            sight[line] |= bits[seen] | sight[seen]
    return sight
