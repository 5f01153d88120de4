"""Members of values: along the inheritance order, with the receiver's type arguments filled in."""

from typing import TYPE_CHECKING

from tenure.graph.link.calls import Arguments
from tenure.graph.link.names import Member
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import (
    ABOVE,
    CLASS,
    CLASS_PLACEHOLDER,
    FUNCTION,
    HAVE_LINEAGE,
    MODULE,
    NOTHING,
    OBJECT,
    OUTSIDE,
    PLACEHOLDER,
    RECEIVER,
    UNBOUND,
    Value,
    Values,
    free_in,
    union,
)
from tenure.languages.language import Language
from tenure.model.marks import TABLE
from tenure.model.summary import (
    CLASS_SIDE,
    DEFINITION,
    IS_ALIAS,
    IS_CLOSURE,
    IS_PROPERTY,
    IS_TUPLE,
    QUERY,
    TAKES_RECEIVER,
)

if TYPE_CHECKING:
    from tenure.graph.link.inference import Inference

_MAX_BELOW = 4


class Members:
    def __init__(self, inference: "Inference") -> None:
        self._inference = inference
        self._names = inference.names
        self._table = inference.table
        memo = inference.memo
        self._known_member = memo.remembering(self._member, 0, NOTHING)
        self._known_decorated = memo.remembering(self._decorated, 1, NOTHING)
        self._known_inherited = memo.remembering(self._inherited, 1, None)
        self._known_elements = memo.remembering(self._elements, 1, NOTHING)
        self._known_below = self._names.memo.remembering(self._below, 0, ())

    def of(self, receivers: Values, name: str, unit: Unit | None = None) -> Values:
        found = NOTHING
        for receiver in receivers:
            if receiver.kind != OUTSIDE:
                values = self._known_member(receiver, name)
            elif unit is not None:
                values = self._inference.load(self._names.outside_member(unit, receiver, name))
            else:
                continue
            found = found | values if found else values
        return found

    def holders(self, receiver: Value) -> list[Value]:
        """The objects, classes and modules in which a value's members are looked for."""
        if receiver.kind == OBJECT:
            return [receiver]
        if receiver.kind == PLACEHOLDER:
            found = []
            for bound in receiver.bound:
                found += self.holders(bound)
            return found
        if receiver.kind == CLASS_PLACEHOLDER:
            return list(self._table.classes_of(receiver.bound))
        if receiver.kind == FUNCTION and receiver.origin.shape.decorators:
            return [receiver, *self._known_decorated(receiver.origin)]
        if receiver.kind == CLASS and receiver.origin.flags & IS_ALIAS:
            return list(self._table.classes_of(self._inference.instances(receiver.alone, [])))
        return [receiver]

    def declared(self, holder: Value, name: str) -> tuple[Member, ...]:
        """The declarations of a member in an object's or a class's own lineage."""
        if holder.kind == CLASS and _is_on_class_side(holder, name):
            return self._names.members(holder.origin, name + CLASS_SIDE) or self._names.lent(holder.origin, name)
        if holder.kind in (OBJECT, CLASS):
            return self._names.members(holder.origin, name)
        if holder.kind == ABOVE:
            return self._next(holder.origin, holder.origin, name)
        return ()

    def _next(self, definition: Definition, cls: Definition, name: str) -> tuple[Member, ...]:
        after = self._names.after(definition, cls)
        return tuple(found for found in self._names.members(cls, name) if found[0] in after)

    def _wrapped(self, module: Definition, name: str) -> tuple[Member, ...]:
        """What `super` means in a module, for each class that the module is prepended to."""
        found: dict[Definition, Member] = {}
        for cls in self._names.descendants(module):
            if cls in self._names.after(module, cls):
                found |= {member[0]: member for member in self._next(module, cls, name)[:1]}
        return tuple(found.values())

    def below(self, holder: Value, name: str) -> tuple[Member, ...]:
        """Where only subclasses have the member, as with a mixin or an unchecked cast: theirs, if they are few."""
        if holder.kind == ABOVE and holder.origin.unit.language.has_prepended:
            return self._wrapped(holder.origin, name)
        if holder.kind not in (OBJECT, CLASS) or holder.origin.unit.language.is_static:
            return ()
        if holder.kind == CLASS and _is_on_class_side(holder, name):
            name += CLASS_SIDE
        return self._known_below(holder.origin, name) if self._names.descendants(holder.origin) else ()

    def queried(self, holder: Value) -> Values:
        """The classes that a query is for."""
        if holder.kind != OBJECT or holder.origin.key != QUERY:
            return NOTHING
        return self._table.classes_of(union([*holder.given.values()]))

    def arguments_as(self, value: Value, ancestor: Definition) -> dict[str, Values]:
        """An object's type arguments, as those of one of its ancestors."""
        if value.origin is ancestor:
            return value.given
        if not ancestor.shape.type_parameters and not ancestor.flags & IS_CLOSURE:
            return {}
        if ancestor.shape.whole:  # a part may call the type parameters of its class by other names
            for whole in self._names.wholes(ancestor)[:1]:
                given = value.given if whole is ancestor else self.arguments_as(value, whole)
                parts = [given.get(name, NOTHING) for name in whole.shape.type_parameters]
                return dict(zip(ancestor.shape.type_parameters, parts, strict=False))
        inherited = self._known_inherited(value.origin, ancestor)
        if inherited is None:
            return dict.fromkeys(ancestor.shape.type_parameters, NOTHING)
        return {name: self._table.fill(part, value.given) for name, part in inherited.items()}

    def elements(self, iterables: Values) -> Values:
        return union([*map(self._known_elements, iterables)])

    def item(self, sequences: Values, position: int, method: str) -> Values:
        found = []
        for sequence in sequences:
            one = sequence.alone
            if sequence.kind == OBJECT and sequence.origin.flags & IS_TUPLE and str(position) in sequence.given:
                found.append(sequence.given[str(position)])
            else:
                found.append(self._called(one, method) if method else self.elements(one))
        return union(found)

    def awaited(self, values: Values) -> Values:
        found = []
        for value in values:
            inner = self._unwrapped(value, "Awaitable")
            found.append(value.alone if inner is None else self.awaited(inner))
        return union(found)

    def _member(self, receiver: Value, name: str) -> Values:
        found = NOTHING
        for holder in self.holders(receiver):
            if holder.kind == MODULE:
                values = self._inference.load(self._names.exported(holder.origin, name))
            elif holder.kind == FUNCTION:
                values = self._inference.held(holder.origin.unit, f"{holder.origin.key}.{name}")
            elif holder.kind in HAVE_LINEAGE:
                values = self._inherit(receiver, holder, name)
            else:
                continue
            found = found | values if found else values
        return self._inference.limited(found)

    def _inherit(self, receiver: Value, holder: Value, name: str) -> Values:
        found, declared = NOTHING, self.declared(holder, name)
        for member in declared:
            values = self.read(receiver, holder, member)
            found = found | values if found else values
            _, symbol, shape = member[2]
            # A field that is only ever None, or only appended to, leaves the question to the classes above.
            if shape is not None or (found and symbol):
                break
        if found:
            return found
        if models := self.queried(holder):
            return self.of(models, name)
        may_be_below = not declared or (holder.kind != ABOVE and receiver.name == RECEIVER)
        if may_be_below and (below := self.below(holder, name)):
            return union([self.read(receiver, holder, member) for member in below])
        return NOTHING

    def read(self, receiver: Value, holder: Value, member: Member) -> Values:
        owner, key, (written, _, _) = member
        if written[0] == DEFINITION:  # a method, which costs no fuel
            values = self._inference.values(owner.unit, written)
        else:
            values = self._inference.held(owner.unit, key)
        if free_in(values):
            values = self._table.fill(values, self._given(receiver, holder, owner))
        changed_by_reading = IS_PROPERTY | TAKES_RECEIVER if holder.kind == CLASS else IS_PROPERTY
        for value in values:
            if value.kind == FUNCTION and value.origin.flags & changed_by_reading:
                return self._as_read(values, holder, owner)
        return values

    def _as_read(self, values: Values, holder: Value, owner: Definition) -> Values:
        """A property gives its result, and a method that is reached through its class has no receiver yet."""
        found: set[Value] = set()
        for value in values:
            flags = value.origin.flags if value.kind == FUNCTION else 0
            if flags & IS_PROPERTY:
                found |= self._inference.calls.result(value.alone, Arguments(self._inference))
            elif flags & TAKES_RECEIVER and holder.kind == CLASS and value.origin.shape.holder == owner.key:
                found.add(self._table.make(FUNCTION, value.origin, "", {**value.given, UNBOUND: NOTHING}))
            else:
                found.add(value)
        return frozenset(found)

    def _given(self, receiver: Value, holder: Value, owner: Definition) -> dict[str, Values]:
        """What the receiver and the type variables mean in a member that `owner` declares."""
        if holder.kind == ABOVE:
            return {RECEIVER: self._inference.receiver(holder.origin)}
        this = (holder if receiver.kind == FUNCTION else receiver).alone
        if holder.kind == CLASS:
            return {RECEIVER: self._inference.instances(this, [])}
        given = self.arguments_as(holder, owner)
        # An object literal keeps the receiver of the method that made it.
        return {RECEIVER: this, **given} if owner.flags & IS_CLOSURE else {**given, RECEIVER: this}

    def _below(self, definition: Definition, name: str) -> tuple[Member, ...]:
        own = self._names.lineage(definition)
        tops = {}
        for descendant in self._names.descendants(definition):
            found = [member for member in self._names.members(descendant, name) if member[0] not in own]
            if found:
                tops[found[-1][0]] = found[-1]
        return tuple(tops.values()) if len(tops) <= _MAX_BELOW else ()

    def _inherited(self, definition: Definition, ancestor: Definition) -> dict[str, Values] | None:
        found: dict[str, Values] = {}
        own = self._names.with_parts(definition)
        for unit, base in [(part.unit, base) for part in own for base in part.shape.bases]:
            for parent in self._inference.values(unit, base):
                if parent.kind == OBJECT and ancestor in self._names.lineage(parent.origin):
                    for name, part in self.arguments_as(parent, ancestor).items():
                        found[name] = found.get(name, NOTHING) | part
        return found or None

    def _decorated(self, function: Definition) -> Values:
        """The objects that decorators put in a function's place, such as a command or a task."""
        current = self._table.defined(function).alone
        for decorator in function.shape.decorators:
            made = self._inference.calls.result(
                self._inference.values(function.unit, decorator), Arguments(self._inference, given=[current])
            )
            current = frozenset([value for value in made if value.kind == OBJECT]) or current
        return frozenset([value for value in current if value.kind == OBJECT])

    def _unwrapped(self, value: Value, wrapper: str) -> Values | None:
        """The type argument of the prelude's `wrapper`, if the value is one."""
        if value.kind != OBJECT:
            return None
        known = self._names.builtin_class(value.origin.unit, wrapper)
        if known is None or known not in self._names.lineage(value.origin):
            return None
        return self.arguments_as(value, known).get(known.shape.type_parameters[0], NOTHING)

    def _elements(self, iterable: Value) -> Values:
        found = []
        for holder in self.holders(iterable):
            if inner := self._unwrapped(holder, "Iterable"):
                found.append(inner)
            elif holder.kind == OBJECT and holder.origin.unit.is_file:
                found.append(self._iterated(iterable, holder.origin.unit.language))
        return union(found)

    def _iterated(self, iterable: Value, language: Language) -> Values:
        one = iterable.alone
        iterators = union([self._called(one, method) for method in language.iterator_methods]) or one
        found = [self._unwrapped(iterator, "Iterable") or NOTHING for iterator in iterators]
        return union(found) or union([self._called(iterators, method) for method in language.next_methods])

    def _called(self, receivers: Values, method: str) -> Values:
        return self._inference.calls.result(self.of(receivers, method), Arguments(self._inference))


def _is_on_class_side(cls: Value, name: str) -> bool:
    """Constants, and a model's table, are the same on both sides."""
    return bool(cls.origin.unit.language.has_class_side and not name[:1].isupper() and name != TABLE)
