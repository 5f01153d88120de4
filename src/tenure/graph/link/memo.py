"""Remember answers, and the lookups behind them, without letting the order of questions change any answer.

Inference runs in circles: a function returns what a field holds, which is what the function returned. Cutting a circle
where it closes would make the answer depend on where it was entered, and so on which files a worker linked first.
Instead each question has fuel, and gets nothing once that runs out. An answer is then a function of the question and
the fuel alone. Most answers need little, and serve everyone who has at least that much.

Going from a parameter to the callers is a hop. Hops are counted apart, because that is where the work fans out.
"""

from collections.abc import Callable, Hashable
from typing import Any, Final, ParamSpec, TypeVar

Question = ParamSpec("Question")
Answer = TypeVar("Answer")

Trail = tuple[Any, int, int, tuple[int, ...]]
"""An answer; the fuel and the hops that it needs; and what it rests on, as the `Recorder` holds that."""

_RAN_OUT = 1_000_000
_UNASKED: Trail = None, _RAN_OUT, 0, ()
_SMALL = 12


class Recorder:
    """Collects what the answer that is being worked out rests on: lookups, and bundles of them.

    Most answers rest on a few lookups, which are copied to whoever uses them. More than that are put in a bundle, whose
    number is negative, and only that is copied.
    """

    __slots__ = ("_bundles", "lookups")

    def __init__(self) -> None:
        self.lookups: Final[list[int]] = []
        self._bundles: list[tuple[tuple[int, ...], list[int]]] = []
        """All that each holds, and the bundles among that."""

    def bundle(self, start: int) -> tuple[int, ...]:
        """Shorten the lookups from `start` on, and give what is left of them."""
        distinct = tuple(set(self.lookups[start:]))
        if len(distinct) > _SMALL:
            self._bundles.append((distinct, [each for each in distinct if each < 0]))
            distinct = (-len(self._bundles),)
        self.lookups[start:] = distinct
        return distinct

    def take(self) -> set[int]:
        """All the lookups since the last time, out of their bundles."""
        found = set(self.lookups)
        self.lookups.clear()
        numbers = [each for each in found if each < 0]
        met = set(numbers)
        for number in numbers:
            held, inner = self._bundles[~number]
            found.update(held)
            for each in inner:
                if each not in met:
                    met.add(each)
                    numbers.append(each)
        found -= met
        return found


class Memo:
    __slots__ = ("_fuel", "_fuel_after_hop", "_fuel_needed", "_hops", "_hops_needed", "_recorder", "_tables")

    def __init__(self, recorder: Recorder, fuel: int, hops: int = 0) -> None:
        self._recorder = recorder
        self._fuel = fuel
        self._fuel_after_hop = fuel // 2
        self._hops = hops
        # What the answer that is being worked out has needed so far.
        self._fuel_needed = self._hops_needed = 0
        self._tables: list[dict[Hashable, Trail]] = []

    def __len__(self) -> int:
        return sum(map(len, self._tables))

    def clear(self) -> None:
        for table in self._tables:
            table.clear()

    def remembering(
        self, work: Callable[Question, Answer], cost: int, nothing: Answer, *, is_guarded: bool = False
    ) -> Callable[Question, Answer]:
        """`work`, which takes one or two arguments, remembered. It gives `nothing` if less than `cost` fuel is left.

        No summary should hold a circle that costs nothing. With `is_guarded`, one that does gives `nothing` too.
        """
        recorder, lookups = self._recorder, self._recorder.lookups
        call: Callable[..., Answer] = work
        whole: dict[Hashable, Trail] = {}
        cut_short: dict[Hashable, Trail] = {}
        ran_out: Trail = nothing, _RAN_OUT, 0, ()
        self._tables += whole, cut_short

        def work_out(question: Any, subject: Any, detail: Any) -> Trail:
            fuel, hops = self._fuel, self._hops
            if cut_short:
                trail = cut_short.get((question, hops))
                if (trail is not None and trail[1] <= fuel) or (trail := cut_short.get((question, hops, fuel))):
                    lookups.extend(trail[3])
                    return trail
            if fuel < cost:
                return ran_out
            start, fuel_needed, hops_needed = len(lookups), self._fuel_needed, self._hops_needed
            self._fuel = fuel - cost
            self._fuel_needed = self._hops_needed = 0
            if is_guarded:
                cut_short[underway := (question, hops, fuel)] = ran_out
            # Spreading the arguments would recurse in C, whose stack is small.
            answer = call(subject) if detail is None else call(subject, detail)
            if is_guarded:
                del cut_short[underway]
            rests_on = tuple(lookups[start:]) if len(lookups) - start <= _SMALL else recorder.bundle(start)
            trail = answer, self._fuel_needed + cost, self._hops_needed, rests_on
            if trail[1] > fuel:
                cut_short[question, hops, fuel] = trail
            elif trail[2] > hops:
                cut_short[question, hops] = trail
            else:
                whole[question] = trail
            self._fuel, self._fuel_needed, self._hops_needed = fuel, fuel_needed, hops_needed
            return trail

        def ask(subject: Any, detail: Any = None) -> Any:
            question = subject if detail is None else (subject, detail)
            answer, fuel, hops, rests_on = whole.get(question, _UNASKED)
            if fuel > self._fuel or hops > self._hops:
                answer, fuel, hops, rests_on = work_out(question, subject, detail)
            elif rests_on:
                lookups.extend(rests_on)
            if fuel > self._fuel_needed:
                self._fuel_needed = fuel
            if hops > self._hops_needed:
                self._hops_needed = hops
            return answer

        return ask  # type: ignore[return-value]

    def without_hops(self, ask: Callable[[Any], Answer], subject: Any) -> Answer:
        """Ask with fresh fuel and no hops, so that one answer serves every asker."""
        outer = self._fuel, self._hops, self._fuel_needed, self._hops_needed
        self._fuel, self._hops = self._fuel_after_hop, 0
        answer = ask(subject)
        self._fuel, self._hops, self._fuel_needed, self._hops_needed = outer
        return answer

    def hop(self, ask: Callable[[Any, Any], Answer], subject: Any, name: Any, nothing: Answer) -> Answer:
        """Ask with fresh fuel and one hop fewer, or give `nothing` if no hop is left."""
        fuel, hops, fuel_needed, hops_needed = self._fuel, self._hops, self._fuel_needed, self._hops_needed
        if not hops:
            self._hops_needed = _RAN_OUT
            return nothing
        self._fuel, self._hops, self._hops_needed = self._fuel_after_hop, hops - 1, 0
        answer = ask(subject, name)
        self._fuel, self._hops, self._fuel_needed = fuel, hops, fuel_needed
        self._hops_needed = max(hops_needed, self._hops_needed + 1)
        return answer
