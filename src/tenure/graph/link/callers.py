"""What a parameter with no declared type holds, going by the calls that the project makes."""

from typing import TYPE_CHECKING

from tenure.graph.link.calls import parameter_at, slots_of
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import NOTHING, Value, Values, union
from tenure.model.summary import CALLS_OF, HANDS_ON, MEMBER, Expr, options

if TYPE_CHECKING:
    from tenure.graph.link.inference import Inference

Site = tuple[Unit, Expr, Value]
"""A file, a call in it, and the function as that call sees it."""

_MAX_HEIRS = 12


class Callers:
    def __init__(self, inference: "Inference") -> None:
        self._inference = inference
        self._names = inference.names
        self._table = inference.table
        self._memo = memo = inference.memo
        self._known_callers = memo.remembering(self._callers, 0, ())
        self._known_sites = memo.remembering(self._sites, 0, {})

    def passed(self, function: Definition | None, parameter: str) -> Values:
        if function is None or not function.unit.is_file or function.parameter(parameter)[0] != parameter:
            return NOTHING
        return self._declared_above(function, parameter) or self._memo.hop(self._passed, function, parameter, NOTHING)

    def _overridden(self, function: Definition) -> list[Definition]:
        holder = function.unit.definition(function.shape.holder) if function.shape.holder else None
        if holder is None or not holder.shape.bases or function.name == function.unit.language.constructor:
            return []
        above = [owner.unit.definition(key) for owner, key, _ in self._names.members(holder, function.name)]
        return [method for method in above if method is not None and method is not function]

    def _declared_above(self, function: Definition, parameter: str) -> Values:
        """An override takes the types of the method that it overrides."""
        for method in self._overridden(function):
            if method.parameter(parameter) == (parameter, True):
                return self._table.settled(self._inference.held(method.unit, f"{method.key}({parameter})"))
        return NOTHING

    def _passed(self, function: Definition, parameter: str) -> Values:
        found = []
        for unit, call, callee in self._memo.without_hops(self._known_callers, function):
            for slot, written in slots_of(call):
                if parameter_at(callee, function, slot)[0] == parameter:
                    found.append(self._table.settled(self._inference.values(unit, written)))
        return self._inference.limited(union(found))

    def _callers(self, function: Definition) -> tuple[Site, ...]:
        """The calls that reach a function: directly, through a method that it overrides, or through a variable."""
        home, names = function.unit, {function.name}
        holder = home.definition(function.shape.holder) if function.shape.holder else None
        if holder is not None and function.name == home.language.constructor:
            heirs = self._names.descendants(holder)[:_MAX_HEIRS]
            names = {holder.name, *[heir.name for heir in heirs if not heir.unit.entry(f"{heir.key}.{function.name}")]}
        places = [(unit, CALLS_OF + name) for name in names for unit in self._names.units.posting(CALLS_OF, name, home)]
        if home.entry(HANDS_ON + (holder.name if holder and holder.name in names else function.name)):
            places.append((home, CALLS_OF))
        family = [function, *self._overridden(function)]
        found: list[Site] = []
        for unit, key in places:
            sites = self._known_sites(unit, key)
            found += [site for method in family for site in sites.get(method, ())]
        return (*found, *(self._dispatched(function, holder) if holder else ()))

    def _sites(self, unit: Unit, key: str) -> dict[Definition, list[Site]]:
        """The calls that a file lists under one key, by what they reach."""
        entry = unit.entry(key)
        found: dict[Definition, list[Site]] = {}
        reached: dict[Expr, list[Value]] = {}
        for call in options(entry[0]) if entry else ():
            if call[1] not in reached:
                reached[call[1]] = self._inference.calls.functions(self._inference.values(unit, call[1]))
            for function in reached[call[1]]:
                found.setdefault(function.origin, []).append((unit, call, function))
        return found

    def _dispatched(self, method: Definition, holder: Definition) -> list[Site]:
        """The calls in a class's lineage that pick a method by a prefix of its name, as a visitor does."""
        found = []
        for owner in self._names.lineage(holder) if "_" in method.name[1:] else ():
            entry = owner.unit.entry(f"{owner.key}.*") if owner else None
            for call in options(entry[0]) if entry else ():
                if owner and call[1][0] == MEMBER and method.name.startswith(call[1][2][:-1]):
                    found.append((owner.unit, call, self._table.defined(method)))
        return found
