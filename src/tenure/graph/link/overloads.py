"""Choose among the functions that share a name and a number of arguments, by the types of the arguments.

Types are only partly known, so each pairing has a cost. The cheapest function wins, and then the nearest class.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from tenure.graph.link.calls import Arguments, parameter_at
from tenure.graph.link.names import Member
from tenure.graph.link.projects import nearness
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import (
    CLASS,
    FUNCTION,
    KNOWN,
    NOTHING,
    OBJECT,
    OUTSIDE,
    PLACEHOLDER,
    Value,
    Values,
    is_known,
    union,
)
from tenure.model.summary import (
    ARITY,
    DEFINITION,
    EXTENDED,
    EXTENSION,
    FIRST,
    IS_FOR_OUTSIDE,
    MEMBER,
    ON,
    Expr,
    Slot,
    options,
    spelled_out,
)

if TYPE_CHECKING:
    from tenure.graph.link.inference import Inference

# Below these, a cost is the number of steps up to the class that is asked for.
_POSSIBLE, _ANYTHING, _UNLIKELY, _SPREAD, _IMPOSSIBLE = 50, 60, 70, 100, 100_000
_TOP = "Object"
"""The prelude's class that every value has."""

_NO_ARGUMENTS = ((), (EXTENDED,))


class _Contest:
    """The functions that a call may mean, where the types of its arguments must decide."""

    __slots__ = ("functions", "is_open", "slots", "taken")

    def __init__(self, functions: Collection[Value], slots: tuple[Slot, ...], is_open: bool = False) -> None:
        self.functions = functions
        self.slots = slots
        self.taken: list[Slot] = []
        """The slots that any of the functions takes."""
        for slot in slots:
            for each in functions:
                if parameter_at(each, each.origin, slot)[0]:
                    self.taken.append(slot)
                    break
        self.is_open = is_open
        """Whether there may be more."""

    def given(self, arguments: Arguments) -> tuple[Values, ...]:
        given = []
        for slot in self.taken:
            given.append(arguments.at(slot))
        return tuple(given)


class Overloads:
    def __init__(self, inference: "Inference") -> None:
        self._inference = inference
        self._names = inference.names
        memo = inference.memo
        self._known_rivals = memo.remembering(self._rivals, 0, ((), False))
        self._known_one_symbol = memo.remembering(self._is_one_symbol, 0, False)
        self._known_whole = memo.remembering(self._is_whole, 0, False)
        self._known_contest = memo.remembering(self._contest, 0, NOTHING)
        self._known_winners = memo.remembering(self._winners, 0, NOTHING)
        self._known_extends = memo.remembering(_extends, 0, False)
        self._known_suited = memo.remembering(self._suited, 0, NOTHING)
        self._known_cheapest = memo.remembering(self._cheapest, 0, NOTHING)
        self._known_cost = memo.remembering(self._slot_cost, 0, _POSSIBLE)

    def callees(self, unit: Unit, callee: Expr, arguments: Arguments) -> Values:
        """What a call runs. No part of `callee` is evaluated twice, which along a chain would double at each link."""
        if callee[0] == ON:
            callee = spelled_out((KNOWN, arguments.at(EXTENDED)), callee[2])
        assumed = NOTHING
        for option in callee[1:] if callee[0] == FIRST else (callee,):
            if option[0] == MEMBER and ARITY in option[2]:
                values = NOTHING
                for receiver in option[1][1] if option[1][0] == KNOWN else self._inference.values(unit, option[1]):
                    found = self._methods(unit, receiver, option[2], arguments)
                    values = values | found if values else found
            elif option[0] == FIRST:
                values = self.callees(unit, option, arguments)
            elif values := self._inference.values(unit, option):
                values = self._functions(unit, values, arguments)
            if values and is_known(values):
                return values
            assumed = assumed or values
        return assumed

    def _functions(self, unit: Unit, values: Values, arguments: Arguments) -> Values:
        is_extension = EXTENDED in arguments.slots
        if len(values) + is_extension < 2:
            return values
        for value in values:
            if value.kind != FUNCTION:
                return values
        receiver = arguments.at(EXTENDED) if is_extension and self._known_extends(values) else NOTHING
        contest = self._known_suited((values, arguments.slots), receiver)
        if not isinstance(contest, _Contest):
            return contest
        cheapest = self._known_cheapest(contest, contest.given(arguments))
        if is_extension and len(cheapest) > 1 and len({value.origin.unit for value in cheapest}) > 1:
            return self._nearest_copy(unit, cheapest)
        return cheapest

    def _suited(self, call: tuple[Values, tuple[Slot, ...]], receiver: Values) -> Values | _Contest:
        """The functions that suit the receiver, the keywords and the number of the arguments."""
        functions: Collection[Value]
        functions, slots = call
        if is_extension := EXTENDED in slots:
            functions = [each for each in functions if self._known_cost(each, (EXTENDED, receiver)) < _IMPOSSIBLE]
            functions = _taking_keywords(functions, slots)
        if len(functions) > 1:
            count = len(slots) - is_extension
            functions = [each for each in functions if each.origin.signature.required <= count] or functions
        return _Contest(functions, slots) if len(functions) > 1 else frozenset(functions)

    def _cheapest(self, contest: _Contest, given: tuple[Values, ...]) -> Values:
        return frozenset(self._priced(contest, given)[0])

    def _nearest_copy(self, unit: Unit, tied: Collection[Value]) -> Values:
        """Several projects may each have the same extension in a class of one name. Any other tie has no winner."""
        files = {value.origin.unit: nearness(unit, value.origin.unit) for value in tied}
        if len({value.origin.symbol for value in tied}) > 1 or len({*map(self._names.projects.of, files)}) < len(files):
            return NOTHING
        types = [self._parameter_classes(value.origin) for value in tied]
        best = max(files.values())
        nearest = [file for file, near in files.items() if near == best]
        if len(nearest) > 1 or any(each != types[0] for each in types):
            return NOTHING
        return frozenset([value for value in tied if value.origin.unit is nearest[0]])

    def is_one_symbol(self, receivers: Values, name: str) -> bool:
        """Whether a call of this method has the same edge whatever its arguments are, which spares inferring them."""
        return len(receivers) == 1 and ARITY in name and self._known_one_symbol(next(iter(receivers)), name)

    def _is_one_symbol(self, receiver: Value, name: str) -> bool:
        rivals, is_open = self._known_rivals(receiver, name)
        if len({_class_of(rival.origin) for rival in rivals}) != 1:
            return False
        # The prelude's top class leaves every lineage open, though it has no more methods than it lists.
        holders = self._inference.members.holders(receiver) if is_open else ()
        return all(each.kind in (OBJECT, CLASS) and self._known_whole(each.origin) for each in holders)

    def _is_whole(self, cls: Definition) -> bool:
        """Whether the project declares all the methods of a class, but for those that every class has."""
        lineage = [known for known in self._names.lineage(cls) if known]
        return all(self._names.has_known_bases(each) if each.unit.is_file else each.key == _TOP for each in lineage)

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
        if receiver.kind != OUTSIDE:
            contest = self._known_contest((receiver, name), arguments.slots)
            if not isinstance(contest, _Contest):
                return contest
            if (winners := self._known_winners(contest, contest.given(arguments))) or contest.is_open:
                return winners
        return self._inference.members.of(receiver.alone, name, unit)

    def _winners(self, contest: _Contest, given: tuple[Values, ...]) -> Values:
        found, cost = self._priced(contest, given)
        return _nearest(found) if cost < _IMPOSSIBLE else NOTHING

    def _contest(self, method: tuple[Value, str], slots: tuple[Slot, ...]) -> Values | _Contest:
        """What a call runs, if its slots settle that."""
        rivals, is_open = self._known_rivals(method[0], method[1])
        is_open = is_open or EXTENDED in slots
        if rivals and slots in _NO_ARGUMENTS and len(rivals) + is_open > 1 and not method[1].startswith(EXTENSION):
            return _nearest(rivals)
        if rivals and not (rivals := _taking_keywords(rivals, slots)):
            return NOTHING
        for slot in slots if len(rivals) == 1 else ():
            if isinstance(slot, str) and slot[0] != "_" and slot != EXTENDED:
                return rivals[0].alone  # the names have settled it, and types are dearer to work out
        if rivals and len(rivals) + is_open > 1:
            return _Contest(rivals, slots, is_open)
        return self._inference.members.of(method[0].alone, method[1])

    def _rivals(self, receiver: Value, name: str) -> tuple[Sequence[Value], bool]:
        """The methods along the lineage, nearest first, and whether a base from outside may have more."""
        members, rivals, is_open = self._inference.members, [], False
        holders = members.holders(receiver)
        if len(holders) > 1:  # an alias or a bound may stand for several classes, and the first wins a tie
            holders = sorted([each for each in holders if members.declared(each, name)], key=_order)
        for holder in holders:
            if found := members.declared(holder, name):
                is_open = is_open or None in self._names.lineage(holder.origin)
            for member in found:
                functions = [value for value in members.read(receiver, holder, member) if value.kind == FUNCTION]
                rivals += sorted(functions, key=_order) if len(functions) > 1 else functions
        return rivals, is_open

    def _priced(self, contest: _Contest, given: tuple[Values, ...]) -> tuple[list[Value], int]:
        """The cheapest functions, and their cost."""
        filled = list(zip(contest.taken, given, strict=True))
        for slot in contest.slots:
            if slot != EXTENDED and slot not in contest.taken:
                filled.append((slot, NOTHING))
        cheapest, least = list[Value](), 0
        for function in contest.functions:
            cost = 0
            for argument in filled:
                cost += self._known_cost(function, argument)
            if cost < least or not cheapest:
                cheapest, least = [function], cost
            elif cost == least:
                cheapest.append(function)
        return cheapest, least

    def _slot_cost(self, function: Value, argument: tuple[Slot, Values]) -> int:
        slot, actual = argument
        fit: Definition = function.origin
        name, _ = parameter_at(function, fit, slot)
        if name is None or (name == EXTENDED and slot != EXTENDED):
            return 0 if slot == EXTENDED else _IMPOSSIBLE
        declared = self._inference.table.fill(self._inference.held(fit.unit, f"{fit.key}({name})"), function.given)
        if name == EXTENDED and fit.flags & IS_FOR_OUTSIDE and any(map(_is_own, declared)):
            return _IMPOSSIBLE
        if slot != EXTENDED and any(map(_is_unknown_name, actual)):  # before a dot, it is most often a class
            actual = NOTHING
        cost = _IMPOSSIBLE if declared and actual else _POSSIBLE
        for wanted in declared:
            for given in actual:
                cost = min(cost, self._cost(wanted, given))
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
        if is_own and not wanted.origin.symbol and given.kind == OBJECT and not given.origin.symbol:
            return _POSSIBLE  # each tuple that is written is a class of its own
        if given.kind == FUNCTION:
            is_callable = self._inference.calls.callables(wanted.alone)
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


def _extends(functions: Values) -> bool:
    """Whether any of them is an extension."""
    return any(each.origin.parameter(EXTENDED)[0] for each in functions)


def _taking_keywords(functions: Sequence[Value], slots: tuple[Slot, ...]) -> Sequence[Value]:
    """Types may be misjudged, but a name that is no parameter's rules a function out."""
    for slot in slots:
        if isinstance(slot, str) and slot != EXTENDED:
            functions = [each for each in functions if not each.origin.symbol or each.origin.parameter(slot)[0]]
    return functions


def _nearest(methods: Sequence[Value]) -> Values:
    """Those that are in the same class as the first."""
    if len(methods) == 1:
        return methods[0].alone
    nearest = _class_of(methods[0].origin)
    return union([each.alone for each in methods if _class_of(each.origin) == nearest])


def _order(value: Value) -> tuple[str, str]:
    return Definition.order(value.origin)


def _is_outside_member(value: Value) -> bool:
    """Whether it is what an outside field holds or an outside method returns, and not of a type that is written."""
    owner, _, name = value.name.rpartition(".")
    return bool(owner) and (ARITY in name or not name.endswith("()"))


def _is_unknown_name(value: Value) -> bool:
    """Such as a discard, or a field of a base from outside."""
    return value.kind == OUTSIDE and value.name.isidentifier()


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
