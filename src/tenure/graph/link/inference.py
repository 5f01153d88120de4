"""Work out what an expression may be. Members and calls, which lead back here, are in their own modules."""

from collections.abc import Callable

from tenure.graph.link.callers import Callers
from tenure.graph.link.calls import Arguments, Calls
from tenure.graph.link.members import Members
from tenure.graph.link.memo import Memo
from tenure.graph.link.names import Names
from tenure.graph.link.overloads import Overloads
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import (
    ABOVE,
    CLASS,
    CLASS_PLACEHOLDER,
    KNOWN,
    NOTHING,
    OBJECT,
    OUTSIDE,
    PLACE,
    PLACEHOLDER,
    RECEIVER,
    ROUTER,
    STRING,
    WHOLE_MEMBER,
    Value,
    Values,
    is_known,
    texts_in,
    union,
)
from tenure.model import summary
from tenure.model.summary import BUILTIN, IS_ALIAS, IS_CLOSURE, IS_TUPLE, SHARED_AS, WHOLE, Expr, spelled_out

FUEL = 8
"""How many fields, variables and results one inference may pass through."""
HOPS = 3
"""How many times in a row it may go from an untyped parameter to the function's callers."""
_FEW_VALUES = 8
_MAX_VALUES = 32
_MAX_TEXT = 1000


class Inference:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.table = names.table
        self.memo = Memo(names.units.recorder, FUEL, HOPS)
        self._held_at_cost = [
            self.memo.remembering(self._held, cost, NOTHING, is_guarded=not cost) for cost in range(3)
        ]
        self._known_literal = self.memo.remembering(self._literal, 0, NOTHING)
        self.members = Members(self)
        self.calls = Calls(self)
        self.callers = Callers(self)
        self.overloads = Overloads(self)
        self._receivers: dict[Definition, Values] = {}
        self._operators: dict[int, Callable[[Unit, Expr], Values]] = {
            KNOWN: lambda _, expr: expr[1],
            summary.NAME: self._name,
            summary.MEMBER: self._member,
            summary.CALL: self._call,
            summary.IMPORT: lambda unit, expr: self.load(names.imported(unit, expr[1], expr[2])),
            summary.BUILTIN: lambda unit, expr: self.load(names.builtin(unit, expr[1])),
            summary.DEFINITION: self._definition,
            summary.EITHER: lambda unit, expr: union([self.values(unit, option) for option in expr[1:]]),
            summary.FIRST: self._first,
            summary.ON: self._on,
            summary.INSTANCE: self._instance,
            summary.CLASS_OF: lambda unit, expr: self.table.classes_of(self.values(unit, expr[1])),
            summary.SELF: lambda unit, expr: self.receiver(unit.definition(expr[1])),
            summary.SUPER: self._super,
            summary.VARIABLE: self._variable,
            summary.PASSED: lambda unit, expr: self.callers.passed(unit.definition(expr[1]), expr[2]),
            summary.EXPECTED: lambda unit, expr: self.calls.expected(unit, expr[1], expr[2]),
            summary.PARAMETER: lambda unit, expr: self.calls.parameter(self.values(unit, expr[1]), expr[2]),
            summary.ELEMENT: lambda unit, expr: self.members.elements(self.values(unit, expr[1])),
            summary.ITEM: lambda unit, expr: self.members.item(self.values(unit, expr[1]), expr[2], expr[3]),
            summary.AWAITED: lambda unit, expr: self.members.awaited(self.values(unit, expr[1])),
            summary.TEXT: lambda unit, expr: self._string(expr[1]),
            summary.JOINED: self._joined,
            summary.REPLACED: self._replaced,
            summary.CONSTANT_OR: self._constant_or,
            summary.PLACED: lambda unit, expr: self._string(unit.rules.expand(expr[1], unit.path, names.units)),
            summary.ROUTER: self._router,
            summary.SHARED: self._shared,
        }

    def values(self, unit: Unit, expr: Expr) -> Values:
        return self._operators[expr[0]](unit, expr)

    def texts(self, unit: Unit, expr: Expr) -> list[str]:
        """The constants that an expression may be."""
        return texts_in(self.values(unit, expr))

    def held(self, unit: Unit, key: str) -> Values:
        """What an entry may hold."""
        # A plain local is assigned from earlier ones, so no circle is made of those alone. Nor has a prelude any.
        if "#" not in key:
            return self._held_at_cost[unit.is_file](unit, key)
        return self._held_at_cost[2 if "##" in key else unit.is_file and key.endswith("#type")](unit, key)

    def load(self, targets: Values) -> Values:
        """The values behind what `Names` found."""
        found = NOTHING
        for target in targets:
            if target.kind == PLACE:
                values = self.held(target.origin, target.name)
            elif target.kind == WHOLE_MEMBER:
                values = self.members.of(self.whole(target.origin), target.name)
            else:
                values = target.alone
            found = found | values if found else values
        return found

    def whole(self, module: Unit) -> Values:
        return self.held(module, module.language.export_prefix + WHOLE)

    def receiver(self, holder: Definition | None) -> Values:
        if holder is None:
            return NOTHING
        if holder.shape.whole and not holder.symbol:
            holder = next(iter(self.names.wholes(holder)), holder)
        if holder not in self._receivers:
            bound = self.table.make(OBJECT, holder).alone
            self._receivers[holder] = self.table.make(PLACEHOLDER, None, RECEIVER, {"": bound}).alone
        return self._receivers[holder]

    def instances(self, types: Values, arguments: list[Values]) -> Values:
        """The values of some classes, aliases or type variables."""
        found = NOTHING
        for value in types:
            if value.kind == CLASS:
                values = self._instances(value.origin, arguments)
            elif value.kind in (PLACEHOLDER, CLASS_PLACEHOLDER):
                values = self.table.make(PLACEHOLDER, None, value.name, value.given).alone
            elif value.kind == OUTSIDE and "()" not in value.name:
                values = self.table.make(OUTSIDE, None, f"{value.name}()").alone
            else:
                continue
            found = found | values if found else values
        return found

    def _instances(self, definition: Definition, arguments: list[Values]) -> Values:
        variables = definition.shape.type_parameters
        if not variables and not definition.flags & (IS_ALIAS | IS_TUPLE):
            return self.table.make(OBJECT, definition).alone
        given = dict.fromkeys(variables, NOTHING) | dict(zip(variables, arguments, strict=False))
        if definition.flags & IS_ALIAS:
            return self.table.fill(self.held(definition.unit, f"{definition.key}()"), given)
        if definition.flags & IS_TUPLE:
            given = dict.fromkeys(variables, union(arguments)) | {str(at): part for at, part in enumerate(arguments)}
        return self.table.make(OBJECT, definition, "", given).alone

    def _held(self, unit: Unit, key: str) -> Values:
        entry = unit.entry(key)
        if entry is None:
            return NOTHING
        values = self._operators[entry[0][0]](unit, entry[0])
        return values if len(values) <= _FEW_VALUES else self.limited(values)

    def limited(self, values: Values) -> Values:
        """The values, or if they are many something wider that covers them, or nothing."""
        if len(values) <= _FEW_VALUES:
            return values
        values = self._merged(values)
        if len(values) > _MAX_VALUES:
            values = frozenset([self._widened(value) for value in values])
        return values if len(values) <= _MAX_VALUES else NOTHING

    def _merged(self, values: Values) -> Values:
        """One instance for each class, with the type arguments of all."""
        found: set[Value] = set()
        by_class: dict[Definition, dict[str, Values]] = {}
        for value in values:
            if value.kind == OBJECT and value.given:
                given = by_class.setdefault(value.origin, {})
                for name, part in value.given.items():
                    given[name] = given.get(name, NOTHING) | part
            else:
                found |= self.table.primitive if value.kind == STRING else {value}
        for definition, given in by_class.items():
            found.add(self.table.make(OBJECT, definition, "", {n: self.limited(part) for n, part in given.items()}))
        return frozenset(found)

    def _widened(self, value: Value) -> Value:
        if value.kind == OUTSIDE:
            return self.table.make(STRING)
        if value.kind not in (OBJECT, CLASS) or value.origin.flags & (IS_ALIAS | IS_CLOSURE):
            return value
        own = [known for known in self.names.lineage(value.origin) if known and known.unit.is_file]
        return self.table.make(value.kind, own[-1]) if own else value

    def _name(self, unit: Unit, expr: Expr) -> Values:
        key = expr[1]
        if "#" in key or key[-1:] == ")":
            return self.held(unit, key)
        if found := self.names.find(unit, key):
            return self.load(found)
        return self.table.make(OUTSIDE, None, key).alone if unit.language.is_static else NOTHING

    def _member(self, unit: Unit, expr: Expr) -> Values:
        _, written, name = expr
        return self.members.of(written[1] if written[0] == KNOWN else self.values(unit, written), name, unit)

    def callees(self, unit: Unit, call: Expr, arguments: Arguments) -> Values:
        if unit.language.is_static:
            return self.overloads.callees(unit, call[1], arguments)
        return self.values(unit, call[1])

    def _call(self, unit: Unit, expr: Expr) -> Values:
        if unit.language.is_static:
            arguments = Arguments(self, unit, expr)
            callees = self.overloads.callees(unit, expr[1], arguments)
            return self.calls.result(callees, arguments) if callees else NOTHING
        callees = self.values(unit, expr[1])
        return self.calls.result(callees, Arguments(self, unit, expr)) if callees else NOTHING

    def _definition(self, unit: Unit, expr: Expr) -> Values:
        definition = unit.definition(expr[1])
        return self.table.defined(definition).alone if definition else NOTHING

    def _first(self, unit: Unit, expr: Expr) -> Values:
        assumed = NOTHING
        for option in expr[1:]:
            values = self._operators[option[0]](unit, option)
            if values and (not unit.language.is_static or is_known(values)):
                return values
            assumed = assumed or values
        return assumed

    def _on(self, unit: Unit, expr: Expr) -> Values:
        return self._first(unit, spelled_out((KNOWN, self.values(unit, expr[1])), expr[2]))

    def _instance(self, unit: Unit, expr: Expr) -> Values:
        _, written, arguments = expr
        if written[0] == BUILTIN and not arguments:  # such as the type of each literal
            return self._known_literal(self.names.prelude(unit), written)
        types = self._operators[written[0]](unit, written)
        if arguments and unit.language.embeds:  # an outside container may hand out the project's objects
            types = frozenset([value for value in types if value.kind != OUTSIDE])
        for value in types if arguments else ():
            if value.kind == CLASS and value.origin.shape.type_parameters:
                return self.instances(types, [self.limited(self.values(unit, each)) for each in arguments])
        return self.instances(types, [])

    def _literal(self, prelude: Unit, cls: Expr) -> Values:
        return self.instances(self.values(prelude, cls), [])

    def _super(self, unit: Unit, expr: Expr) -> Values:
        holder = unit.definition(expr[1])
        return self.table.make(ABOVE, holder).alone if holder else NOTHING

    def _variable(self, unit: Unit, expr: Expr) -> Values:
        return self.table.make(PLACEHOLDER, None, expr[1], {"": self.values(unit, expr[2])}).alone

    def _string(self, text: str | None) -> Values:
        return NOTHING if text is None else self.table.make(STRING, None, text).alone

    def _joined(self, unit: Unit, expr: Expr) -> Values:
        pieces = [self.values(unit, piece) for piece in expr[1:]]
        if not all(pieces):
            return NOTHING
        return self._string("".join([max(value.name for value in piece) for piece in pieces])[:_MAX_TEXT])

    def _replaced(self, unit: Unit, expr: Expr) -> Values:
        new = "".join(self.texts(unit, expr[3])[:1])
        return union([self._string(text.replace(expr[2], new)[:_MAX_TEXT]) for text in self.texts(unit, expr[1])])

    def _constant_or(self, unit: Unit, expr: Expr) -> Values:
        texts = self.texts(unit, expr[1])
        return self._string(texts[0] if len(texts) == 1 else expr[2])

    def _router(self, unit: Unit, expr: Expr) -> Values:
        if isinstance(expr[1], str):
            return self.table.make(ROUTER, unit, expr[1]).alone
        return frozenset([self.table.make(ROUTER, None, tag) for tag in self.texts(unit, expr[1])])

    def _shared(self, unit: Unit, expr: Expr) -> Values:
        key = SHARED_AS + expr[1]
        return union([self.held(other, key) for other in self.names.units.posting(SHARED_AS, expr[1], unit)])
