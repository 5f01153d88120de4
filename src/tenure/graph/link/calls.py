"""Calls: what they return, with generics inferred from their arguments."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import (
    ANY_VARIABLE,
    CLASS,
    CLASS_PLACEHOLDER,
    FUNCTION,
    NOTHING,
    OBJECT,
    OUTSIDE,
    PLACEHOLDER,
    RECEIVER,
    STRING,
    UNBOUND,
    Value,
    Values,
    free_in,
    union,
)
from tenure.model.summary import DEFINITION, EXTENDED, IS_ALIAS, IS_TUPLE, MAX_ARGUMENTS, ON, Expr, Slot

if TYPE_CHECKING:
    from tenure.graph.link.inference import Inference

_MAX_UNIFY_DEPTH = 4
_FEW_OVERLOADS = 4
_POSITIONS = tuple(range(MAX_ARGUMENTS))
_PLAIN = ({STRING}, {FUNCTION})

_Demands = list[tuple[Slot, int]]
"""Slots, each with a kind of value that is wrong there: a primitive for a function, or the reverse."""
_Telling = list[tuple[Slot, Values | str, frozenset[str]]]
"""Slots, each with its declared type, or else the variable that stands for its argument; and the variables that the
argument may tell of."""


class Arguments:
    """A call's arguments. Each is inferred only if something asks for it."""

    __slots__ = ("_call", "_inference", "_types", "_unit", "known", "slots")

    def __init__(
        self, inference: "Inference", unit: Unit | None = None, call: Expr = (), given: Sequence[Values] = ()
    ) -> None:
        self._inference = inference
        self._unit = unit
        self._call = call
        self._types: list[Values] | None = None
        self.known: dict[Slot, Values] = dict(enumerate(given)) if given else {}
        self.slots = slots_in(call) if call else tuple(self.known)

    def written(self, slot: Slot) -> Expr:
        return written_in(self._call, slot)

    def at(self, slot: Slot) -> Values:
        if slot not in self.known and self._unit is not None:
            self.known[slot] = self._inference.values(self._unit, self.written(slot))
        return self.known[slot]

    def hide(self, slot: Slot) -> None:
        self.known[slot] = NOTHING

    def types(self) -> list[Values]:
        if self._unit is None or not self._call[4]:
            return []
        if self._types is None:
            self._types = [self._inference.values(self._unit, written) for written in self._call[4]]
        return self._types


def slots_in(call: Expr) -> tuple[Slot, ...]:
    positions = _POSITIONS[: len(call[2])]
    if len(call[3]) == 1:  # every call of a method, where there are extension functions
        return (*positions, call[3][0][0])
    return (*positions, *dict(call[3][:MAX_ARGUMENTS])) if call[3] else positions


def written_in(call: Expr, slot: Slot) -> Expr:
    if isinstance(slot, int):
        written: Expr = call[2][slot]
    elif slot == EXTENDED and call[1][0] == ON:
        written = call[1][1]
    else:
        written = dict(call[3][:MAX_ARGUMENTS])[slot]
    return written


def slots_of(call: Expr) -> list[tuple[Slot, Expr]]:
    return [*enumerate(call[2][:MAX_ARGUMENTS]), *call[3][:MAX_ARGUMENTS]]


def parameter_at(function: Value, fit: Definition, slot: Slot) -> tuple[str | None, bool]:
    """The parameter that an argument goes to, and whether it has a declared type."""
    return fit.parameter(slot - 1 if UNBOUND in function.given and isinstance(slot, int) else slot)


def _meets(arguments: Arguments, demands: _Demands) -> bool:
    return not any({value.kind for value in arguments.at(slot)} == {wrong} for slot, wrong in demands)


class Calls:
    def __init__(self, inference: "Inference") -> None:
        self._inference = inference
        self._names = inference.names
        self._table = inference.table
        self._known_result = inference.memo.remembering(self._whatever_the_arguments, 0, None)
        self._known_expected = inference.memo.remembering(self._expected_among, 0, NOTHING)
        self._known_match: Callable[[Values, Values], dict[str, Values]]
        self._known_match = inference.memo.remembering(self._matched, 0, {})
        self._known_telling = inference.memo.remembering(self._telling, 0, ({}, []))
        self._known_variables = inference.memo.remembering(self._variables, 0, frozenset[str]())
        self._known_fits = inference.memo.remembering(self._fitting, 0, ((), ()))
        self._known_returns: Callable[[Value, tuple[Values, int]], dict[str, Values]]
        self._known_returns = inference.memo.remembering(self._unified_return, 0, {})

    def result(self, callees: Values, arguments: Arguments) -> Values:
        found = NOTHING
        for callee in self.callables(callees):
            if callee.kind == FUNCTION:
                values = self._known_result(callee)
                if values is None:
                    fits = self._fits(callee, arguments)
                    values = union([self._filled(callee, fit, arguments, f"{fit.key}()") for fit in fits])
            elif callee.kind == CLASS:
                values = self._constructed(callee, arguments)
            elif callee.kind == CLASS_PLACEHOLDER or callee.name.rpartition(".")[2][:1].isupper():
                values = self._inference.instances(callee.alone, [])
            else:
                continue
            found = found | values if found else values
        return self._inference.limited(found)

    def callables(self, values: Values) -> list[Value]:
        """The functions, classes and outside things that run when these values are called."""
        found: list[Value] = []
        for value in values:
            if value.kind in (FUNCTION, CLASS, CLASS_PLACEHOLDER, OUTSIDE):
                found.append(value)
            elif value.kind == PLACEHOLDER and value.name != RECEIVER:
                found += self.callables(value.bound)
            elif value.kind in (OBJECT, PLACEHOLDER):
                for holder in value.bound if value.kind == PLACEHOLDER else [value]:
                    methods = self._inference.members.of(value.alone, holder.origin.unit.language.call_member)
                    found += [method for method in methods if method.kind == FUNCTION]
        return found

    def expected(self, unit: Unit, call: Expr, slot: Slot) -> Values:
        """The declared type of one argument, with the generics that the other arguments settle."""
        arguments = Arguments(self._inference, unit, call)
        for later in arguments.slots[arguments.slots.index(slot) :] if slot in arguments.slots else ():
            if later == slot or arguments.written(later)[0] == DEFINITION:
                arguments.hide(later)  # a callback's own type waits on this answer
        found = []
        for function in self.functions(self._inference.callees(unit, call, arguments)):
            if len(function.origin.shape.overloads) > _FEW_OVERLOADS and not call[3] and not call[4]:
                found.append(self._known_expected(function, (slot, *map(arguments.at, arguments.slots))))
            else:
                found.append(self._expected(function, slot, arguments))
        return union(found)

    def _expected_among(self, function: Value, question: tuple[Any, ...]) -> Values:
        """With their callbacks hidden, most calls of a function look alike. `question` is the slot and the values."""
        return self._expected(function, question[0], Arguments(self._inference, given=question[1:]))

    def _expected(self, function: Value, slot: Slot, arguments: Arguments) -> Values:
        found = []
        for fit in self._fits(function, arguments):
            name, is_typed = parameter_at(function, fit, slot)
            if is_typed:
                found.append(self._filled(function, fit, arguments, f"{fit.key}({name})"))
        return union(found)

    def parameter(self, types: Values, slot: Slot) -> Values:
        found = []
        for function in self.callables(types):
            if function.kind == FUNCTION:
                fit = function.origin
                name, is_typed = parameter_at(function, fit, slot)
                if is_typed:
                    declared = self._inference.held(fit.unit, f"{fit.key}({name})")
                    found.append(self._table.fill(declared, function.given, close=True))
        return union(found)

    def constructors(self, definition: Definition) -> Values:
        plain = self._table.make(OBJECT, definition).alone
        members, name = self._inference.members, definition.unit.language.constructor
        if definition.unit.language.has_parts:  # each part may add some
            [made], found = plain, self._names.members(definition, name)
            own = self._names.with_parts(found[0][0]) if found else []
            return union([members.read(made, made, member) for member in found if member[0] in own])
        return members.of(plain, name)

    def functions(self, callees: Values) -> list[Value]:
        """What receives the arguments: for a class, its constructor."""
        found: list[Value] = []
        for callee in self.callables(callees):
            if callee.kind in (CLASS, CLASS_PLACEHOLDER):
                classes = [holder for holder in self._inference.members.holders(callee) if holder.kind == CLASS]
                found += [function for holder in classes for function in self.constructors(holder.origin)]
            else:
                found.append(callee)
        return [function for function in found if function.kind == FUNCTION]

    def _fits(self, function: Value, arguments: Arguments) -> Sequence[Definition]:
        """The signatures that the call may match."""
        definition: Definition = function.origin
        if not definition.shape.overloads:
            return [definition]
        # The receiver makes no difference, unless it is an argument.
        plain = function if UNBOUND in function.given else self._table.make(FUNCTION, definition)
        fits, demands = self._known_fits(plain, arguments.slots)
        return [fit for fit, wanted in zip(fits, demands, strict=False) if _meets(arguments, wanted)] or fits

    def _fitting(self, function: Value, slots: tuple[Slot, ...]) -> tuple[Sequence[Definition], Sequence[_Demands]]:
        """The signatures that have room for such arguments and, if they are several, what each demands of them."""
        definition: Definition = function.origin
        signatures = [found for found in map(definition.unit.definition, definition.shape.overloads) if found]
        fits = [
            fit
            for fit in signatures
            if fit.signature.required <= len(slots) and all(parameter_at(function, fit, slot)[0] for slot in slots)
        ]
        return fits or signatures, [self._demands(function, fit, slots) for fit in fits] if len(fits) > 1 else ()

    def _demands(self, function: Value, fit: Definition, slots: tuple[Slot, ...]) -> _Demands:
        demands = []
        for slot in slots:
            name, is_typed = parameter_at(function, fit, slot)
            if is_typed:
                kinds = {value.kind for value in self._inference.held(fit.unit, f"{fit.key}({name})")}
                demands += [(slot, STRING if kind == FUNCTION else FUNCTION) for kind in kinds if kinds in _PLAIN]
        return demands

    def _whatever_the_arguments(self, function: Value) -> Values | None:
        """What a function returns, if its arguments make no difference to that."""
        definition: Definition = function.origin
        if definition.shape.overloads or definition.shape.type_parameters:
            return None
        values = self._inference.held(definition.unit, f"{definition.key}()")
        unsettled = free_in(values).difference(function.given, [RECEIVER])
        if unsettled and (unsettled != {ANY_VARIABLE} or definition.has_typed_parameter()):
            return None
        return self._table.fill(values, function.given, close=True)

    def _filled(self, function: Value, fit: Definition, arguments: Arguments, key: str) -> Values:
        """The result or a parameter, with what its type variables mean in one call."""
        values = self._inference.held(fit.unit, key)
        free = free_in(values)
        return self._table.fill(values, self._infer(function, fit, arguments, free), close=True) if free else values

    def _constructed(self, cls: Value, arguments: Arguments) -> Values:
        definition: Definition = cls.origin
        variables, types = definition.shape.type_parameters, arguments.types()
        if variables and not types and arguments.slots and not definition.flags & IS_ALIAS:
            inferred: dict[str, Values] = {}
            for function in self.constructors(definition):
                for fit in self._fits(function, arguments) if function.kind == FUNCTION else ():
                    _, telling = self._known_telling((function, fit), arguments.slots)
                    self._match(telling, arguments, frozenset(variables), inferred)
            types = [self._inference.limited(inferred.get(name, NOTHING)) for name in variables]
            if definition.flags & IS_TUPLE:  # its length is unknown
                return self._table.make(OBJECT, definition, "", dict(zip(variables, types, strict=True))).alone
        return self._inference.instances(cls.alone, types)

    def _infer(
        self, function: Value, fit: Definition, arguments: Arguments, wanted: frozenset[str]
    ) -> dict[str, Values]:
        settled, telling = self._known_telling((function, fit), arguments.slots)
        if types := arguments.types():
            settled = settled | dict(zip(fit.shape.type_parameters, types, strict=False))
        if not telling or (wanted <= settled.keys() and ANY_VARIABLE not in wanted):
            return settled
        inferred: dict[str, Values] = {}
        self._match(telling, arguments, wanted, inferred)
        return {name: self._inference.limited(part) for name, part in inferred.items()} | settled

    def _telling(self, callee: tuple[Value, Definition], slots: tuple[Slot, ...]) -> tuple[dict[str, Values], _Telling]:
        """The type variables that the receiver has settled, and the slots that may tell of the others."""
        function, fit = callee
        own = fit.shape.type_parameters
        around = {name: part for name, part in function.given.items() if name not in own and name != UNBOUND}
        telling: _Telling = []
        for slot in slots:
            name, is_typed = parameter_at(function, fit, slot)
            if not is_typed:
                telling.append((slot, f"({name})", frozenset()))
            elif free_in(declared := self._inference.held(fit.unit, f"{fit.key}({name})")):
                declared = self._table.fill(declared, function.given)
                if variables := self._known_variables(declared):
                    telling.append((slot, declared, variables))
        return around, telling

    def _variables(self, declared: Values) -> frozenset[str]:
        """The type variables that an argument of this type may settle. A callback settles only those of its result."""
        parts = [self._returns(pattern) if pattern.kind == FUNCTION else pattern.alone for pattern in declared]
        return free_in(union(parts)) - {RECEIVER}

    def _returns(self, pattern: Value) -> Values:
        return self._table.fill(self._inference.held(pattern.origin.unit, f"{pattern.origin.key}()"), pattern.given)

    def _match(self, telling: _Telling, arguments: Arguments, wanted: frozenset[str], found: dict[str, Values]) -> None:
        for slot, declared, variables in telling:
            if isinstance(declared, str):
                if declared in wanted:
                    found[declared] = arguments.at(slot)
            elif wanted.isdisjoint(variables) and ANY_VARIABLE not in wanted and ANY_VARIABLE not in variables:
                continue
            elif actual := arguments.at(slot):
                for name, part in self._known_match(declared, actual).items():
                    found[name] = found[name] | part if name in found else part

    def _matched(self, declared: Values, actual: Values) -> dict[str, Values]:
        """A function's overloads repeat most of their types, and its calls most of their arguments."""
        found: dict[str, Values] = {}
        self._unify(declared, actual, found, 0)
        return found

    def _unify(self, declared: Values, actual: Values, found: dict[str, Values], depth: int) -> None:
        """Add to `found` what the type variables in `declared` must be for it to describe `actual`."""
        if not actual or depth > _MAX_UNIFY_DEPTH:
            return
        rest = set(actual)
        for pattern in self._as_functions(declared, actual):
            if pattern.kind == FUNCTION:
                callbacks = frozenset([value for value in actual if value.kind in (FUNCTION, CLASS, CLASS_PLACEHOLDER)])
                if callbacks and self._known_variables(pattern.alone):
                    result = self.result(callbacks, Arguments(self._inference))
                    for name, part in self._known_returns(pattern, (result, depth + 1)).items() if result else ():
                        found[name] = found.get(name, NOTHING) | part
                rest -= callbacks
            elif pattern.kind == OBJECT and pattern.free and ANY_VARIABLE not in pattern.free:
                rest -= {value for value in actual if self._unify_object(pattern, value, found, depth)}
        # In `T | list[T]`, the bare variable takes only what the other options do not.
        for pattern in declared:
            if pattern.kind in (PLACEHOLDER, CLASS_PLACEHOLDER) and pattern.name != RECEIVER:
                values = frozenset(rest)
                if pattern.kind == CLASS_PLACEHOLDER:
                    values = self._inference.instances(values, [])
                found[pattern.name] = found.get(pattern.name, NOTHING) | values

    def _unified_return(self, pattern: Value, question: tuple[Values, int]) -> dict[str, Values]:
        """What the result of a callback, met at some depth, tells of the type variables in a function type."""
        found: dict[str, Values] = {}
        self._unify(self._returns(pattern), question[0], found, question[1])
        return found

    def _as_functions(self, declared: Values, actual: Values) -> Collection[Value]:
        """A lambda that is given for an interface with one method stands for that method."""
        first = next(iter(actual))
        if all(value.kind in (FUNCTION, CLASS) for value in actual) and first.origin.unit.language.is_static:
            return self.callables(frozenset([value for value in declared if value.kind in (OBJECT, FUNCTION)]))
        return declared

    def _unify_object(self, pattern: Value, value: Value, found: dict[str, Values], depth: int) -> bool:
        members, wanted = self._inference.members, pattern.origin
        if wanted is self._names.builtin_class(wanted.unit, "Iterable"):
            elements = members.elements(value.alone)
            self._unify(union([*pattern.given.values()]), elements, found, depth + 1)
            return bool(elements)
        matches = [held for held in members.holders(value) if held.kind == OBJECT]
        matches = [held for held in matches if wanted in self._names.lineage(held.origin)]
        for held in matches:
            given = members.arguments_as(held, wanted)
            for name, part in pattern.given.items():
                if not wanted.flags & IS_TUPLE or name.isdigit():
                    self._unify(part, given.get(name, NOTHING), found, depth + 1)
        return bool(matches)
