"""Remember answers, and the lookups behind them, without letting the order of questions change any answer.

Inference runs in circles: a function returns what a field holds, which is what the function returned. Cutting a circle
where it closes would make the answer depend on where it was entered, and so on which files a worker linked first.
Instead each question has fuel, and gets nothing once that runs out. An answer is then a function of the question and
the fuel alone. Most answers need little, and serve everyone who has at least that much.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_RAN_OUT = 1_000_000


class Trail:
    """The lookups that one answer made itself, and the answers that it used."""

    __slots__ = ("answer", "lookups", "needs", "used")

    def __init__(self) -> None:
        self.answer: Any = None
        self.needs = 0
        self.lookups: list[int] = []
        self.used: list[Trail] = []

    def all_lookups(self) -> set[int]:
        found = set(self.lookups)
        seen = set(self.used)
        fresh = set(seen)
        while fresh:
            reached: set[Trail] = set()
            for trail in fresh:
                found.update(trail.lookups)
                reached.update(trail.used)
            fresh = reached - seen
            seen |= fresh
        return found


class Recorder:
    """Points at the trail of the answer that is being worked out."""

    __slots__ = ("trail",)

    def __init__(self) -> None:
        self.trail = Trail()


class Memo:
    def __init__(self, recorder: Recorder, fuel: int) -> None:
        self._recorder = recorder
        self._fuel = fuel
        self._needs = 0
        self._whole: dict[Hashable, Trail] = {}
        self._cut: dict[tuple[Hashable, int], Trail] = {}

    def __len__(self) -> int:
        return len(self._whole) + len(self._cut)

    def ask(self, work: Callable[..., Answer], subject: Any, name: Any, cost: int, nothing: Answer) -> Answer:
        """`work(subject, name)`, or `nothing` if less than `cost` fuel is left."""
        fuel, recorder = self._fuel, self._recorder
        question = (work.__name__, subject, name)
        trail = self._whole.get(question)
        if trail is None or trail.needs > fuel:
            trail = self._cut.get((question, fuel))
        if trail is None:
            if fuel < cost:
                self._needs = _RAN_OUT
                return nothing
            outer, outer_needs = recorder.trail, self._needs
            trail = recorder.trail = Trail()
            self._fuel, self._needs = fuel - cost, 0
            try:
                trail.answer = work(subject, name)
                trail.needs = self._needs + cost
            finally:
                recorder.trail, self._fuel, self._needs = outer, fuel, outer_needs
            if trail.needs <= fuel:
                self._whole[question] = trail
            else:
                self._cut[question, fuel] = trail
        recorder.trail.used.append(trail)
        if trail.needs > self._needs:
            self._needs = trail.needs
        answer: Answer = trail.answer
        return answer
