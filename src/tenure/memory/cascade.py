"""The second half of the fold: what becomes of a fact when a topic or package that it depends on changes."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from tenure.memory.lines import Line, Topics, postorder
from tenure.memory.records import Phase
from tenure.memory.scopes import Scope, covers, is_narrower
from tenure.memory.vocabulary import Vocabulary
from tenure.model.events import PACKAGE, Event, StoredRule
from tenure.model.facts import plain
from tenure.model.times import NEVER, day, shifted

Chain = tuple[str, ...]
"""How a change arrived, from its first cause to its last."""

_LONGEST_CHAIN = 8
_VALUE_WIDTH = 80
# Merged logs can close a cycle that each writer was refused. This stops a change from running round it for ever.
_MOST_VISITS = 16


class Change(NamedTuple):
    """From `time` on, a topic has this value, or none; or, with `doubt`, a value that is not known."""

    time: str
    topic: str
    value: str | None
    cause: str
    """The id of the fact behind it."""
    recorded_at: str
    doubt: str = ""
    chain: Chain = ()


@dataclass(slots=True)
class Stretch:
    """One value of a written fact: its own, or one that a rule derived."""

    id: str
    value: str | None
    start: str
    recorded_at: str
    chain: Chain = ()
    end: str = NEVER
    phases: list[Phase] = field(default_factory=list)


class Span(NamedTuple):
    """What one fact tells the dependents of its topic, until `end`."""

    change: Change
    end: str
    scope: Scope


def version_in(specifier: str) -> str:
    """`5.2` for `==5.2` or `^5.2`. A range stays as it is."""
    return re.sub(r"^(?:[=^~]+|>=)\s*(?=[\w.*-]+$)", "", specifier)


def told(chain: Chain) -> str:
    return ", so ".join(chain)


def _extended(chain: Chain, step: str) -> Chain:
    return (*chain, step) if len(chain) < _LONGEST_CHAIN else (chain[0], "…", *chain[3:], step)


class Cascade:
    """Follows changes down through any number of dependents."""

    def __init__(
        self, lines: Mapping[str, Line], topics: Topics, vocabulary: Vocabulary, observed: Mapping[str, Event]
    ) -> None:
        self.lines = lines
        self.topics = topics
        self.vocabulary = vocabulary
        self.observed = observed
        self._spans: dict[str, list[Span]] = {}
        self._signals: dict[str, dict[Scope, list[list[Change]]]] = defaultdict(dict)

    def run(self) -> dict[Line, list[Stretch]]:
        groups: dict[str, list[Line]] = defaultdict(list)
        parents: dict[str, set[str]] = defaultdict(set)
        children: dict[str, set[str]] = defaultdict(set)
        for line in self.lines.values():
            # What was learned cannot unsettle what was written, so its topic does not hear of it.
            group = f"#{line.event.id}" if line.topic is None or line.is_learned else line.topic
            groups[group].append(line)
            for event in (line.event, *line.confirmations):
                for parent in map(self.topics.key, event.depends_on):
                    parents[group].add(parent)
                    children[parent].add(group)
        # One pass would do, except that A may depend on B after a time when B depended on A.
        queue = deque(postorder(sorted(groups), lambda group: sorted(parents.get(group, ()))))
        waiting, visits = set(queue), dict.fromkeys(queue, 0)
        stretches: dict[Line, list[Stretch]] = {}
        while queue:
            group = queue.popleft()
            waiting.remove(group)
            visits[group] += 1
            walks = [_Walk(self, line, group in children) for line in groups.get(group, ())]
            stretches |= {walk.line: walk.stretches for walk in walks}
            spans = [span for walk in walks for span in walk.spans]
            if spans != self._spans.get(group, []):
                self._spans[group] = spans
                self._signals.pop(group, None)
                again = [child for child in sorted(children[group] - waiting) if visits[child] < _MOST_VISITS]
                queue += again
                waiting.update(again)
        return stretches

    def signals(self, topic: str, scope: Scope) -> list[list[Change]]:
        """The history of a topic's value as seen from a scope. With no value that covers it, each narrower one's."""
        key = self.topics.key(topic)
        if scope not in self._signals[key]:
            spans = self._spans.get(key, [])
            covering = [span for span in spans if covers(span.scope, scope)]
            inside = sorted({span.scope for span in spans if covers(scope, span.scope)})
            watched = [covering] if covering else [[span for span in spans if span.scope == each] for each in inside]
            self._signals[key][scope] = [list(self._history(each)) for each in watched]
        return self._signals[key][scope]

    def _history(self, spans: list[Span]) -> Iterator[Change]:
        coming = deque(sorted(spans, key=lambda span: span.change.time))
        holding: list[Span] = []
        last = coming[0].change
        for time in sorted({moment for span in spans for moment in (span.change.time, span.end)} - {NEVER}):
            while coming and coming[0].change.time <= time:
                holding.append(coming.popleft())
            holding = [span for span in holding if span.end > time]
            scopes = {span.scope for span in holding}
            narrowest = {scope for scope in scopes if not any(is_narrower(other, scope) for other in scopes)}
            ruling = [span.change for span in holding if span.scope in narrowest]
            if not ruling:
                last = last._replace(time=time, value=None, cause=f"{last.cause} ended", doubt="", chain=())
            elif len({self.key(change.value) for change in ruling}) > 1:
                last = ruling[-1]._replace(time=time, doubt="contested", chain=())
            else:
                last = ruling[-1]._replace(time=time)
            yield last

    def package_signal(self, name: str, line: Line) -> list[Change]:
        """A dependency's version: as each writer saw it, then as the manifests have it now."""
        stated = [
            (event, event.packages[name]) for event in (line.event, *line.confirmations) if name in event.packages
        ]
        history = [(line.start if event is line.event else event.start, version) for event, version in stated]
        if (seen := self.observed.get(name)) and history:
            history.append((max(seen.recorded_at, shifted(history[-1][0], microseconds=1)), seen.value))
        return [
            Change(time, PACKAGE + name, version and version_in(version), f"{name} {version}", time)
            for time, version in history
        ]

    def key(self, value: str | None) -> str | None:
        return self.vocabulary.key(value) if value else None


class _Walk:
    """One fact, followed from its start to its end through everything that happens to it."""

    def __init__(self, cascade: Cascade, line: Line, is_watched: bool) -> None:
        self.cascade = cascade
        self.line = line
        event = line.event
        self.stretches = [Stretch(event.id, event.value, line.start, event.recorded_at)]
        self.spans: list[Span] = []
        self._is_watched = is_watched and line.standing == "counted"
        self._rules: dict[str | None, StoredRule] = {}
        self._spent_at: str | None = None
        self._known: dict[int, Change] = {}
        """The last value of each signal that was not in doubt."""
        self._broken: dict[int, Chain] = {}
        """Signals that changed with no rule to follow. Only a confirmation mends these."""
        self._doubted: dict[int, Chain] = {}
        """Signals whose value is unknown for now."""
        self._accepted: set[int] = set()
        """Signals that were already in doubt when the fact was stated or confirmed."""
        self._outdated: Change | None = None
        """How the manifests left the package that the fact itself names."""
        self._walk()

    def _walk(self) -> None:
        line = self.line
        moments: dict[str, list[tuple[int, Change] | Event | None]] = defaultdict(list)
        moments[line.start].append(None)
        if line.standing == "counted":
            self._add_rules(line.event)
            for number, (since, signal) in enumerate(self._watched()):
                for change in signal:
                    if change.time > since:
                        moments[change.time].append((number, change))
                    elif change.doubt:
                        self._accepted.add(number)
                    else:
                        self._accepted.discard(number)
                        self._known[number] = change
                if since == line.start and (voided := self._voided_premise(number, signal)):
                    moments[since].append((number, voided))
            for change in self._own_package_changes():
                moments[change.time].append((-1, change))
            for confirmation in line.confirmations:
                moments[max(confirmation.start, line.start)].append(confirmation)
            for contest in line.contests:
                moments[contest.start].append(None)
                moments[contest.end].append(None)
        for time in sorted(moment for moment in moments if moment < line.end or moment == line.start):
            for happening in moments[time]:
                if isinstance(happening, Event):
                    self._broken.clear()
                    self._accepted.update(self._doubted)
                    self._doubted.clear()
                    self._add_rules(happening)
                elif happening and happening[0] < 0:
                    self._outdated = happening[1] if happening[1].chain else None
                elif happening:
                    self._follow(*happening)
            self._note(time)
        self.stretches[-1].end = line.end

    def _add_rules(self, event: Event) -> None:
        for rule in event.rules:
            self._rules[self.cascade.key(rule.get("when"))] = rule
            self._spent_at = self._spent_at if rule.get("when") else None

    def _watched(self) -> Iterator[tuple[str, list[Change]]]:
        """Each signal that the fact depends on, with the time from which it does."""
        line, seen = self.line, set()
        for event in (line.event, *line.confirmations):
            for topic in event.depends_on:
                key = self.cascade.topics.key(topic)
                if key not in seen and key != line.topic:
                    seen.add(key)
                    if topic.startswith(PACKAGE):
                        signals = [self.cascade.package_signal(topic.removeprefix(PACKAGE), line)]
                    else:
                        signals = self.cascade.signals(topic, line.scope)
                    yield from ((max(event.start, line.start), signal) for signal in signals or [[]])

    def _voided_premise(self, number: int, signal: list[Change]) -> Change | None:
        """The change that came first, if the value that the writer built on turns out not to have held."""
        written, topics = self.line.event, self.cascade.topics
        watched = {topics.key(signal[0].topic)} if signal else set(map(topics.key, written.depends_on))
        for premise in filter(None, map(self.cascade.lines.get, written.premises)):
            # A stated start vouches for the fact at that date. An assumed one says only when it was written down.
            was_over = premise.end <= written.start and not written.valid_from
            if premise.topic in watched and (premise.retracted_by or premise.start == premise.end or was_over):
                event = premise.event
                believed = Change(written.start, event.topic or "", event.value, event.id, event.recorded_at)
                actual = self._known.get(number) or believed._replace(value=None)
                self._known[number] = believed
                return actual._replace(doubt="retracted" if premise.retracted_by else "")
        return None

    def _own_package_changes(self) -> Iterator[Change]:
        line = self.line
        events = (line.event, *line.confirmations)
        watched = {topic.removeprefix(PACKAGE) for event in events for topic in event.depends_on}
        for name in sorted({name for event in events for name in event.packages} - watched):
            signal = self.cascade.package_signal(name, line)
            if name in self.cascade.observed:
                stated, now = signal[-2:]
                is_version = bool(stated.value and line.value and re.match(r"v?\d", line.value))
                if stated.value and not now.value:
                    yield now._replace(chain=(f"{plain(name)} left the manifests on {day(now.time)}",))
                elif is_version and now.value and now.value != stated.value:
                    yield now._replace(chain=(self._step(stated, now),))

    def _follow(self, number: int, change: Change) -> None:
        key = self.cascade.key
        before = self._known.get(number)
        if change.doubt and change.doubt != "retracted":
            if number not in self._accepted:
                self._doubted[number] = _extended(change.chain, f"{plain(change.topic)} is {change.doubt}")
            return
        self._accepted.discard(number)
        self._doubted.pop(number, None)
        self._known[number] = change
        if key(change.value) == (key(before.value) if before else None):
            return
        chain = _extended(change.chain, self._step(before, change))
        rule = self._rules.get(key(change.value)) if change.value else None
        # A topic's first value is news, not a change, unless a rule was waiting for it.
        if not rule and not (before and (before.value or before.topic.startswith(PACKAGE))):
            return
        # A rule without `when` speaks of the next change only.
        if not change.doubt and self._spent_at in (None, change.time):
            rule = rule or self._rules.get(None)
        self._spent_at = self._spent_at or change.time
        name = f"{self.line.event.id}.{blake2b(change.cause.encode(), digest_size=3).hexdigest()}"
        if not rule or name in self.line.refused:
            self._broken[number] = chain
            return
        self._broken.pop(number, None)
        last, start = self.stretches[-1], max(change.time, self.line.start)
        if key(rule["then"]) != key(last.value):
            if last.start == start and last.id != self.line.event.id:
                self.stretches.pop()
            if any(stretch.id == name for stretch in self.stretches):
                name += str(len(self.stretches))
            self.stretches[-1].end = start
            recorded_at = max(change.recorded_at, self.line.event.recorded_at)
            self.stretches.append(Stretch(name, rule["then"], start, recorded_at, chain))

    @staticmethod
    def _step(before: Change | None, change: Change) -> str:
        topic, date = plain(change.topic), day(change.time)
        old = plain(before.value, _VALUE_WIDTH) if before and before.value else None
        if change.doubt:
            return f"{topic} = {old} was retracted"
        if not change.value:
            return f"{topic} ended on {date}"
        return f"{topic} changed {f'from {old} ' if old else ''}to {plain(change.value, _VALUE_WIDTH)} on {date}"

    def _note(self, time: str) -> None:
        """Record the status that holds from this time on."""
        line, stretch = self.line, self.stretches[-1]
        rivals = next((contest.rivals for contest in line.contests if contest.start <= time < contest.end), [])
        doubt = next(iter((self._broken | self._doubted).values()), None)
        change = Change(time, line.event.topic or "", stretch.value, stretch.id, stretch.recorded_at, "", stretch.chain)
        if rivals:
            clashes = ", ".join(f"{rival.id} ({plain(rival.value or 'no value', _VALUE_WIDTH)})" for rival in rivals)
            phase = Phase(time, "contested", f"conflicts with {clashes}, and neither writer saw the other")
            change = change._replace(doubt="contested", chain=())
        elif doubt:
            phase = Phase(time, "uncertain", told(doubt))
            change = change._replace(doubt="uncertain", chain=doubt)
        elif self._outdated:
            phase = Phase(time, "stale", told(self._outdated.chain))
            change = change._replace(value=self._outdated.value, cause=self._outdated.cause, chain=self._outdated.chain)
        else:
            phase = Phase(time, "current")
        if not stretch.phases or stretch.phases[-1][1:] != phase[1:]:
            stretch.phases.append(phase)
        if self._is_watched and time < line.end:
            if self.spans:
                self.spans[-1] = self.spans[-1]._replace(end=time)
            self.spans.append(Span(change, line.end, line.scope))
