"""Remember answers, and the lookups behind them, without letting the order of questions change any answer.

Inference runs in circles: a function returns what a field holds, which is what the function returned. Cutting a circle
where it closes would make the answer depend on where it was entered, and so on which files a worker linked first.
Instead each question has fuel, and gets nothing once that runs out. An answer is then a function of the question and
the fuel alone. Most answers need little, and serve everyone who has at least that much.

Going from a parameter to the callers is a hop. Hops are counted apart, because that is where the work fans out.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Answer = TypeVar("Answer")

_RAN_OUT = 1_000_000
_SMALL = 40


class Trail:
    """The lookups that one answer made itself, and the answers that it used."""

    __slots__ = ("answer", "fuel", "hops", "is_small", "lookups", "used")

    def __init__(self) -> None:
        self.answer: Any = None
        self.fuel = self.hops = 0
        self.is_small = False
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
    def __init__(self, recorder: Recorder, fuel: int, hops: int = 0) -> None:
        self._recorder = recorder
        self._fuel = fuel
        self._fuel_after_hop = fuel // 2
        self._hops = hops
        # What the answer that is being worked out has needed so far.
        self._fuel_needed = self._hops_needed = 0
        self._whole: dict[Hashable, Trail] = {}
        self._out_of_hops: dict[tuple[Hashable, int], Trail] = {}
        self._out_of_fuel: dict[tuple[Hashable, int, int], Trail] = {}

    def __len__(self) -> int:
        return len(self._whole) + len(self._out_of_hops) + len(self._out_of_fuel)

    def ask(self, work: Callable[..., Answer], subject: Any, name: Any, cost: int, nothing: Any) -> Answer:
        """`work(subject, name)`, or `nothing` if less than `cost` fuel is left."""
        fuel, hops = self._fuel, self._hops
        question = (work.__name__, subject, name)
        trail = self._whole.get(question)
        if trail is None or trail.fuel > fuel or trail.hops > hops:
            trail = self._out_of_hops.get((question, hops))
            if trail is None or trail.fuel > fuel:
                trail = self._out_of_fuel.get((question, hops, fuel))
            if trail is None:
                if fuel < cost:
                    self._fuel_needed = _RAN_OUT
                    return cast("Answer", nothing)
                trail = self._work_out(work, subject, name, cost)
                if trail.fuel > fuel:
                    self._out_of_fuel[question, hops, fuel] = trail
                elif trail.hops > hops:
                    self._out_of_hops[question, hops] = trail
                else:
                    self._whole[question] = trail
        # Most answers rest on a few lookups. Copying those is cheaper than walking to them for each file.
        if trail.is_small:
            self._recorder.trail.lookups += trail.lookups
        else:
            self._recorder.trail.used.append(trail)
        if trail.fuel > self._fuel_needed:
            self._fuel_needed = trail.fuel
        if trail.hops > self._hops_needed:
            self._hops_needed = trail.hops
        answer: Answer = trail.answer
        return answer

    def without_hops(self, work: Callable[..., Answer], subject: Any, name: Any) -> Answer:
        """Ask with fresh fuel and no hops, so that one answer serves every asker."""
        outer = self._fuel, self._hops, self._fuel_needed, self._hops_needed
        self._fuel, self._hops = self._fuel_after_hop, 0
        answer = self.ask(work, subject, name, 0, None)
        self._fuel, self._hops, self._fuel_needed, self._hops_needed = outer
        return answer

    def hop(self, work: Callable[..., Answer], subject: Any, name: Any, nothing: Answer) -> Answer:
        """Ask with fresh fuel and one hop fewer, or give `nothing` if no hop is left."""
        fuel, hops, fuel_needed, hops_needed = self._fuel, self._hops, self._fuel_needed, self._hops_needed
        if not hops:
            self._hops_needed = _RAN_OUT
            return nothing
        self._fuel, self._hops, self._hops_needed = self._fuel_after_hop, hops - 1, 0
        answer = self.ask(work, subject, name, 0, nothing)
        self._fuel, self._hops, self._fuel_needed = fuel, hops, fuel_needed
        self._hops_needed = max(hops_needed, self._hops_needed + 1)
        return answer

    def _work_out(self, work: Callable[..., Any], subject: Any, name: Any, cost: int) -> Trail:
        recorder = self._recorder
        outer = recorder.trail, self._fuel, self._fuel_needed, self._hops_needed
        trail = recorder.trail = Trail()
        self._fuel -= cost
        self._fuel_needed = self._hops_needed = 0
        trail.answer = work(subject, name)
        trail.fuel, trail.hops = self._fuel_needed + cost, self._hops_needed
        if len(trail.used) > 1:
            trail.used = list(set(trail.used))
        if len(trail.lookups) > 4:
            trail.lookups = list(set(trail.lookups))
        trail.is_small = not trail.used and len(trail.lookups) <= _SMALL
        recorder.trail, self._fuel, self._fuel_needed, self._hops_needed = outer
        return trail
