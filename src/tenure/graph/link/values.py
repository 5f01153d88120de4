"""What an expression can turn out to be. Equal values are one object, so sets of them are cheap."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, Final

from tenure.graph.link.units import Definition
from tenure.model.summary import IS_ALIAS, IS_CLASS, IS_CLOSURE

OBJECT: Final = 1
"""An instance of the class `origin`, with its type arguments in `given`."""
FUNCTION: Final = 2
"""`origin`, with the receiver and the type variables around it in `given`."""
CLASS: Final = 3
"""The class or alias `origin` itself."""
MODULE: Final = 4
"""The unit `origin`."""
OUTSIDE: Final = 5
"""Something from outside the project, with its dotted `name`. An instance's name ends in `()`."""
STRING: Final = 6
"""The constant `name`; if that is empty, any primitive."""
PLACEHOLDER: Final = 7
"""The type variable `name`, which acts as its `bound` until a call or a receiver fills it."""
CLASS_PLACEHOLDER: Final = 8
"""The class of that."""
ABOVE: Final = 9
"""The receiver, seen from after the class `origin` in the inheritance order."""
PLACE: Final = 10
"""Not yet a value: the entry `name` of the unit `origin`."""
WHOLE_MEMBER: Final = 11
"""Not yet a value: the member `name` of what the unit `origin` exports as a whole."""
ROUTER: Final = 12
"""The router `name` of the unit `origin`, or of the whole project."""
HAVE_LINEAGE: Final = (OBJECT, CLASS, ABOVE)
"""The kinds whose members are sought along a class's inheritance order."""

KNOWN: Final = -1
"""(KNOWN, values): what the linker puts in place of an expression that it has worked out. No summary has it."""

RECEIVER: Final = "self"
UNBOUND: Final = "unbound"
"""In a method's `given`: it was reached through its class, so its first argument is the receiver."""
ANY_VARIABLE: Final = "*"

_MAX_DEPTH = 5
_MAX_SIZE = 60
_NO_NAMES: frozenset[str] = frozenset()
_NONE_GIVEN: "dict[str, Values]" = {}


class Value:
    __slots__ = ("alone", "depth", "free", "given", "kind", "name", "origin", "size")

    def __init__(self, kind: int, origin: Any, name: str, given: "dict[str, Values]") -> None:
        self.kind = kind
        self.origin = origin
        self.name = name
        self.given = given
        self.alone: Values = frozenset([self])
        """Most sets of values hold one. Sharing them spares making, hashing and comparing each anew."""
        self.depth = 0
        self.size = 1
        free = _NO_NAMES
        for values in given.values() if given else ():
            for value in values:
                if value.depth >= self.depth:
                    self.depth = value.depth + 1
                self.size += value.size
                free = free | value.free if value.free else free
        if kind in (PLACEHOLDER, CLASS_PLACEHOLDER):
            free |= {name}
        elif kind in (OBJECT, FUNCTION) and origin.flags & IS_CLOSURE and not given:
            free = frozenset({ANY_VARIABLE})
        self.free: frozenset[str] = free
        """The type variables that it mentions."""

    @property
    def bound(self) -> "Values":
        return self.given[""]


Values = frozenset[Value]
NOTHING: Final[Values] = frozenset()


def free_in(values: Values) -> frozenset[str]:
    """The type variables that any of the values mentions."""
    free = _NO_NAMES
    for value in values:
        if value.free:
            free = free | value.free if free else value.free
    return free


def union(groups: list[Values]) -> Values:
    return groups[0] if len(groups) == 1 else NOTHING.union(*groups) if groups else NOTHING


def texts_in(values: Values) -> list[str]:
    """The constants among the values."""
    return sorted([value.name for value in values if value.kind == STRING and value.name])


def is_known(values: Values) -> bool:
    """False if there is nothing but names that are only assumed to be from outside."""
    for value in values:  # noqa: SIM110 - a generator would triple the time
        if value.kind != OUTSIDE or value.name.endswith("()"):
            return True
    return False


class ValueTable:
    """Makes values."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Value] = {}
        self._filled: dict[tuple[frozenset[tuple[str, Values]], bool], dict[Values, Values]] = defaultdict(dict)
        self._shallow = cache(self._cut)
        self.primitive = self.make(STRING).alone

    def make(self, kind: int, origin: Any = None, name: str = "", given: Mapping[str, Values] | None = None) -> Value:
        identity = (kind, origin, name, frozenset(given.items())) if given else (kind, origin, name)
        value = self._known.get(identity)
        if value is None:
            value = Value(kind, origin, name, dict(given) if given else _NONE_GIVEN)
            # A list of lists of lists without end, or a builder whose type arguments grow with each call.
            if value.depth > _MAX_DEPTH or value.size > _MAX_SIZE:
                value = self._shallow(value, value.depth - 1)
            self._known[identity] = value
        return value

    def defined(self, definition: Definition) -> Value:
        return self.make(CLASS if definition.flags & (IS_CLASS | IS_ALIAS) else FUNCTION, definition)

    def fill(self, values: Values, given: Mapping[str, Values], close: bool = False) -> Values:
        """Replace type variables. With `close`, those not given become their bounds, except the receiver."""
        for value in values:
            if value.free:
                known = self._filled[frozenset(given.items()), close]
                return self._fill(values, given, close, known)
        return values

    def _fill(self, values: Values, given: Mapping[str, Values], close: bool, known: dict[Values, Values]) -> Values:
        """Each overload of a generic function repeats the same types, so what has been filled in is `known`."""
        if (found := known.get(values)) is not None:
            return found
        filled: set[Value] = set()
        for value in values:
            if not value.free:
                filled.add(value)
            elif value.kind in (PLACEHOLDER, CLASS_PLACEHOLDER):
                filled |= self._fill_placeholder(value, given, close)
            elif value.given:
                inner = {name: self._fill(part, given, close, known) for name, part in value.given.items()}
                filled.add(self.make(value.kind, value.origin, "", inner))
            else:
                filled.add(self.make(value.kind, value.origin, "", given))
        found = known[values] = filled.pop().alone if len(filled) == 1 else frozenset(filled)
        return found

    def settled(self, values: Values) -> Values:
        """The values with every type variable as its bound, for use far from where those variables mean anything."""
        return self.fill(values, {RECEIVER: NOTHING}, close=True)

    def classes_of(self, values: Values) -> Values:
        found = set()
        for value in values:
            if value.kind == OBJECT:
                found.add(self.make(CLASS, value.origin))
            elif value.kind == PLACEHOLDER:
                found.add(self.make(CLASS_PLACEHOLDER, None, value.name, value.given))
            elif value.kind == OUTSIDE and value.name.endswith("()"):
                found.add(self.make(OUTSIDE, None, value.name[:-2]))
        return frozenset(found)

    def _fill_placeholder(self, value: Value, given: Mapping[str, Values], close: bool) -> Values:
        found = given.get(value.name)
        if found is None and (not close or value.name == RECEIVER):
            return value.alone
        found = found or self.fill(value.bound, given, close)
        return found if value.kind == PLACEHOLDER else self.classes_of(found)

    def _cut(self, value: Value, depth: int) -> Value:
        if value.depth <= depth:
            return value
        given = {
            name: frozenset([self._shallow(part, depth - 1) for part in parts]) if depth else NOTHING
            for name, parts in value.given.items()
        }
        return self.make(value.kind, value.origin, value.name, given)
