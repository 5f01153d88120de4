"""Evaluate the expressions of one file's uses, each once.

Each link of a chain of calls is a use of its own, and needs the values of all the links before it. And a file says the
same things again and again, to receivers of the same few types.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from tenure.graph.link.calls import Arguments, slots_in, written_in
from tenure.graph.link.inference import Inference
from tenure.graph.link.marks import Target
from tenure.graph.link.units import Unit
from tenure.graph.link.values import KNOWN, NOTHING, Values, is_known
from tenure.model.summary import CALL, CHAINED, FIRST, MEMBER, NAME, ON, Expr, Slot, spelled_out

Subject = TypeVar("Subject")

Edges = list[tuple[str, Target]]
Loose = list[tuple[str, str, str]]
"""A kind, a name and a detail. `guess`: a member of an unknown receiver, with the kind of use. `missing`: a name that
is not where it was looked for, with that place. `package`: an outside package, with the specifier."""


class Mention:
    """What the expressions that name the same thing have in common, as the uses of one member of one type do."""

    __slots__ = ("expr", "outcomes", "values")

    def __init__(self, expr: Expr) -> None:
        self.expr = expr
        """With the values of its receivers in their place."""
        self.values: Values | None = None
        self.outcomes: dict[str, tuple[Edges, Loose]] = {}
        """By the kind of use."""


class Mentions:
    def __init__(self, inference: Inference, unit: Unit) -> None:
        self.inference = inference
        self.unit = unit
        self._mentions: dict[Hashable, Mention] = {}
        # Hashing a long chain at each of its links would take the square of its length. The uses keep it alive.
        self._mentions_by_id: dict[int, Mention] = {}
        self._values: dict[int | Expr, Values] = {}
        self._callees: dict[int, Values] = {}
        self._decisions: dict[Hashable, Any] = {}

    def of(self, expr: Expr) -> Mention:
        operator = expr[0]
        if operator == MEMBER:
            key: Any = self.values(expr[1]), expr[2]
            if (mention := self._mentions.get(key)) is None:
                mention = self._mentions[key] = Mention((MEMBER, (KNOWN, key[0]), key[1]))
        elif operator == ON:
            key = self.values(expr[1]), expr[2]
            if (mention := self._mentions.get(key)) is None:
                mention = self._mentions[key] = Mention(self._reduced(spelled_out(expr[1], expr[2])))
        elif operator != FIRST:
            if (mention := self._mentions.get(expr)) is None:
                mention = self._mentions[expr] = Mention(expr)
        elif (mention := self._mentions_by_id.get(id(expr))) is None:
            if (mention := self._mentions.get(key := self._reduced(expr))) is None:
                mention = self._mentions[key] = Mention(key)
            self._mentions_by_id[id(expr)] = mention
        return mention

    def values(self, expr: Expr) -> Values:
        """`expr` is part of one of the file's uses."""
        operator = expr[0]
        key = id(expr) if operator in CHAINED else expr
        values = self._values.get(key)
        if values is None:
            if operator == CALL:
                values = self._result(expr)
            elif operator == MEMBER:
                values = self.meaning(self.of(expr))
            elif operator == FIRST:
                values = self._first(expr)
            elif operator == NAME and "#" in (name := expr[1]) and "##" not in name and name[-5:] != "#type":
                values = self._local(expr)
            else:
                values = self.inference.values(self.unit, expr)
            self._values[key] = values
        return values

    def meaning(self, mention: Mention) -> Values:
        if mention.values is None:
            expr = mention.expr
            is_reduced = expr[0] == MEMBER or expr[0] == FIRST
            mention.values = self.inference.values(self.unit, expr) if is_reduced else self.values(expr)
        return mention.values

    def callees(self, callee: Mention, call: Expr) -> Values:
        """Those of the overloads that suit the arguments."""
        callees = self._callees.get(id(call))
        if callees is None:
            callees = self._callees[id(call)] = self._decided(self._overloads, callee, call)
        return callees

    def _first(self, expr: Expr) -> Values:
        assumed = NOTHING
        for option in expr[1:]:
            values = self.values(option)
            if values and (not self.unit.language.is_static or is_known(values)):
                return values
            assumed = assumed or values
        return assumed

    def _local(self, read: Expr) -> Values:
        """What it was assigned is nearly always a use too, whose decisions then serve twice."""
        self._values[read] = NOTHING  # no summary should hold a circle of these
        entry = self.unit.entry(read[1])
        return self.inference.limited(self.values(entry[0])) if entry else NOTHING

    def _overloads(self, callee: Mention, arguments: Arguments) -> Values:
        return self.inference.overloads.callees(self.unit, callee.expr, arguments)

    def _reduced(self, first: Expr) -> Expr:
        reduced: list[Any] = [FIRST]
        receiver = first[1][1] if first[1][0] == MEMBER else None
        known = receiver and (KNOWN, self.values(receiver), True)
        for option in first[1:]:
            if option[0] != MEMBER:
                reduced.append(self._reduced(option) if option[0] == FIRST else option)
            elif option[1] is receiver or option[1] == receiver:  # which options share it matters to their edges
                reduced.append((MEMBER, known, option[2]))
            else:
                reduced.append((MEMBER, (KNOWN, self.values(option[1]), False), option[2]))
        return tuple(reduced)

    def _result(self, call: Expr) -> Values:
        callee = self.of(call[1])
        callees = callee.values or self.meaning(callee)
        if callees and self.unit.language.is_static:
            callees = self.callees(callee, call)
        return callees and self._decided(self.inference.calls.result, callees, call)

    def _decided(self, work: Callable[[Subject, Arguments], Values], subject: Subject, call: Expr) -> Values:
        """An answer about one call holds for any other that agrees in the arguments which it asked for."""
        _, _, positional, keywords, types = call
        named = keywords[0][0] if len(keywords) == 1 else keywords and slots_in(call)
        key: Hashable = subject, len(positional), named, types
        known: Values | _Fork | None = self._decisions.get(key)
        while isinstance(known, _Fork):
            known = known.ways.get(self.values(written_in(call, known.slot)))
        if known is not None:
            return known
        arguments = _FileArguments(self, call)
        answer, ways = work(subject, arguments), self._decisions
        for slot, values in arguments.known.items():
            if (fork := ways.get(key)) is None:
                fork = ways[key] = _Fork(slot)
            ways, key = fork.ways, values
        ways[key] = answer
        return answer


class _Fork:
    """The argument that an answer asked for next, and where each of its values led."""

    __slots__ = ("slot", "ways")

    def __init__(self, slot: Slot) -> None:
        self.slot = slot
        self.ways: dict[Hashable, Any] = {}


class _FileArguments(Arguments):
    __slots__ = ("_mentions",)

    def __init__(self, mentions: Mentions, call: Expr) -> None:
        super().__init__(mentions.inference, mentions.unit, call)
        self._mentions = mentions

    def at(self, slot: Slot) -> Values:
        values = self.known[slot] = self._mentions.values(self.written(slot))
        return values
