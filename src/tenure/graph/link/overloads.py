"""Choose among the functions that share a name and a number of arguments, by the types of the arguments.

Types are only partly known, so each pairing has a cost. The cheapest function wins, and then the nearest class.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tenure.graph.link.calls import Arguments, parameter_at
from tenure.graph.link.names import Member
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import (
    CLASS,
    FUNCTION,
    NOTHING,
    OBJECT,
    OUTSIDE,
    PLACEHOLDER,
    Value,
    Values,
    first_known,
    union,
)
from tenure.model.summary import ARITY, DEFINITION, EXTENDED, FIRST, IS_FOR_OUTSIDE, MEMBER, Expr, Slot, options

if TYPE_CHECKING:
    from tenure.graph.link.inference import Inference

# Below these, a cost is the number of steps up to the class that is asked for.
_POSSIBLE, _ANYTHING, _UNLIKELY, _SPREAD, _IMPOSSIBLE = 50, 60, 70, 100, 100_000
_TOP = "Object"
"""The prelude's class that every value has."""


class Overloads:
    def __init__(self, inference: "Inference") -> None:
        self._inference = inference
        self._names = inference.names
        self._known_rivals = inference.memo.remembering(self._rivals, 0, ((), False))

    def callees(self, unit: Unit, callee: Expr, arguments: Arguments, evaluate: Callable[[Expr], Values]) -> Values:
        """What a call runs. No part of `callee` is evaluated twice, which along a chain would double at each link."""
        if callee[0] == FIRST:
            return first_known(self.callees(unit, option, arguments, evaluate) for option in callee[1:])
        if callee[0] == MEMBER and ARITY in callee[2]:
            return union([self._methods(unit, receiver, callee[2], arguments) for receiver in evaluate(callee[1])])
        values = evaluate(callee)
        is_extension = EXTENDED in arguments.slots
        if len(values) + is_extension < 2 or not all(value.kind == FUNCTION for value in values):
            return values
        if is_extension:
            values = frozenset([value for value in values if self._slot_cost(value, EXTENDED, arguments) < _IMPOSSIBLE])
            values = frozenset([value for value in values if _takes_keywords(value, arguments)])
        count = len(arguments.slots) - is_extension
        functions = [value for value in values if value.origin.signature.required <= count] or list(values)
        found, _ = self._cheapest(functions, arguments)
        return NOTHING if is_extension and len({value.origin.unit for value in found}) > 1 else frozenset(found)

    def is_one_symbol(self, receivers: Values, name: str) -> bool:
        """Whether a call of this method has the same edge whatever its arguments are, which spares inferring them."""
        if len(receivers) != 1 or ARITY not in name:
            return False
        rivals, is_open = self._known_rivals(next(iter(receivers)), name)
        return not is_open and len({_class_of(rival.origin) for rival in rivals}) == 1

    def may_override(self, own: Member, other: Member) -> bool:
        """False if no method of one takes the same types as one of the other."""
        if ARITY not in own[1]:
            return True
        mine, theirs = ([self._parameter_classes(each) for each in _signatures(member)] for member in (own, other))
        return not (mine and theirs) or any(
            all(not left or not right or left == right for left, right in zip(one, another, strict=False))
            for one in mine
            for another in theirs
        )

    def _parameter_classes(self, function: Definition) -> list[set[str]]:
        """Each is empty if it is unknown, or a type variable."""
        declared = (self._inference.held(function.unit, f"{function.key}({n})") for n in function.signature.parameters)
        return [{_class_name(value) for value in values if value.kind in (OBJECT, OUTSIDE)} for values in declared]

    def _methods(self, unit: Unit, receiver: Value, name: str, arguments: Arguments) -> Values:
        rivals, is_open = self._known_rivals(receiver, name)
        if rivals and not (rivals := tuple(rival for rival in rivals if _takes_keywords(rival, arguments))):
            return NOTHING
        if len(rivals) == 1 and any(
            isinstance(slot, str) and slot[0] != "_" and slot != EXTENDED for slot in arguments.slots
        ):
            return frozenset(rivals)  # the names have settled it, and types are dearer to work out
        is_open = is_open or EXTENDED in arguments.slots
        if rivals and len(rivals) + is_open > 1:
            found, cost = self._cheapest(rivals, arguments)
            if cost < _IMPOSSIBLE:
                nearest = found[0].origin
                return frozenset([each for each in found if _class_of(each.origin) == _class_of(nearest)])
            if is_open:
                return NOTHING
        return self._inference.members.of(frozenset([receiver]), name, unit)

    def _rivals(self, receiver: Value, name: str) -> tuple[tuple[Value, ...], bool]:
        """The methods along the lineage, nearest first, and whether a base from outside may have more."""
        members, rivals, is_open = self._inference.members, [], False
        for holder in members.holders(receiver):
            for member in members.declared(holder, name):
                functions = [value for value in members.read(receiver, holder, member) if value.kind == FUNCTION]
                rivals += sorted(functions, key=lambda function: function.origin.order())
                is_open = is_open or None in self._names.lineage(holder.origin)
        return tuple(rivals), is_open

    def _cheapest(self, functions: Sequence[Value], arguments: Arguments) -> tuple[list[Value], int]:
        costs = [sum(self._slot_cost(each, slot, arguments) for slot in arguments.slots) for each in functions]
        least = min(costs, default=0)
        return [function for function, cost in zip(functions, costs, strict=True) if cost == least], least

    def _slot_cost(self, function: Value, slot: Slot, arguments: Arguments) -> int:
        fit: Definition = function.origin
        name, _ = parameter_at(function, fit, slot)
        if name is None or (name == EXTENDED and slot != EXTENDED):
            return 0 if slot == EXTENDED else _IMPOSSIBLE
        declared = self._inference.table.fill(self._inference.held(fit.unit, f"{fit.key}({name})"), function.given)
        if name == EXTENDED and fit.flags & IS_FOR_OUTSIDE and any(map(_is_own, declared)):
            return _IMPOSSIBLE
        actual = arguments.at(slot)
        cost = min((self._cost(wanted, given) for wanted in declared for given in actual), default=_POSSIBLE)
        # An array may be given for all the remaining arguments at once.
        return min(cost, _UNLIKELY) + _SPREAD if name.startswith("*") else cost

    def _cost(self, wanted: Value, given: Value) -> int:
        if given.kind == PLACEHOLDER and given.bound:
            return min(self._cost(wanted, bound) for bound in given.bound)
        if wanted.kind == PLACEHOLDER:
            return min((self._cost(bound, given) for bound in wanted.bound), default=_ANYTHING)
        if wanted.kind == OUTSIDE:
            return self._cost_as_outside(wanted, given)
        if wanted.kind != OBJECT:
            return _POSSIBLE if wanted.kind != FUNCTION else 0 if given.kind == FUNCTION else _UNLIKELY
        is_own = wanted.origin.unit.is_file
        if not is_own and wanted.origin.key == _TOP:
            return _ANYTHING
        if given.kind == FUNCTION:
            is_callable = self._inference.calls.callables(frozenset([wanted]))
            return _POSSIBLE if is_callable or None in self._names.lineage(wanted.origin) else _IMPOSSIBLE
        if given.kind == OUTSIDE and _is_outside_member(given):
            return _UNLIKELY  # a library may hand back the project's own objects
        lineage = self._names.lineage(given.origin) if given.kind in (OBJECT, CLASS) else (None,)
        for steps, known in enumerate(lineage):
            # Two languages that call each other each have a copy of the same prelude.
            is_copy = known and not is_own and not known.unit.is_file and known.key == wanted.origin.key
            if known is wanted.origin or is_copy:
                return min(steps, _POSSIBLE - 1)
        return _UNLIKELY if given.kind == CLASS or (None in lineage and not is_own) else _IMPOSSIBLE

    def _cost_as_outside(self, wanted: Value, given: Value) -> int:
        if given.kind == OUTSIDE:
            return 0 if _class_name(wanted) == _class_name(given) else _POSSIBLE
        if given.kind != OBJECT or None in self._names.lineage(given.origin):
            return _POSSIBLE
        return _IMPOSSIBLE if given.origin.unit.is_file else _UNLIKELY


def _takes_keywords(function: Value, arguments: Arguments) -> bool:
    """Types may be misjudged, but a name that is no parameter's rules a function out."""
    keywords = (slot for slot in arguments.slots if isinstance(slot, str) and slot != EXTENDED)
    return not function.origin.symbol or all(function.origin.parameter(slot)[0] for slot in keywords)


def _is_outside_member(value: Value) -> bool:
    """Whether it is what an outside field holds or an outside method returns, and not of a type that is written."""
    owner, _, name = value.name.rpartition(".")
    return bool(owner) and (ARITY in name or not name.endswith("()"))


def _is_own(value: Value) -> bool:
    return value.kind == OBJECT and value.origin.unit.is_file


def _class_name(value: Value) -> str:
    name: str = value.origin.name if value.kind == OBJECT else value.name.removesuffix("()").rpartition(".")[2]
    return name


def _class_of(method: Definition) -> tuple[Unit, str]:
    return method.unit, method.shape.holder


def _signatures(member: Member) -> list[Definition]:
    holder, _, (written, _, _) = member
    found = (holder.unit.definition(option[1]) for option in options(written) if option[0] == DEFINITION)
    return [each for each in found if each]
