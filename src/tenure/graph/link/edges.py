"""Link one file: turn each of its uses into edges, or into a record of why there is none."""

import gc
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from tenure.graph.link.calls import Arguments
from tenure.graph.link.inference import KNOWN, Inference
from tenure.graph.link.marks import Marks, Resolved, Target, symbols
from tenure.graph.link.names import Member, Names
from tenure.graph.link.overrides import fitted, overrides
from tenure.graph.link.units import Summaries, Unit, Units
from tenure.graph.link.values import (
    ABOVE,
    CLASS,
    CLASS_PLACEHOLDER,
    FUNCTION,
    MODULE,
    OBJECT,
    PLACE,
    WHOLE_MEMBER,
    Value,
    Values,
    ValueTable,
)
from tenure.model.marks import MARK
from tenure.model.summary import (
    ARITY,
    CALL,
    DEFINITION,
    EITHER,
    EXTENSION,
    FIRST,
    IMPORT,
    IS_ALIAS,
    IS_CLASS,
    IS_PROPERTY,
    MEMBER,
    NAME,
    PICKED,
    Entry,
    Expr,
    Slot,
    Use,
)

_MAX_REMEMBERED = 250_000
_LINE = itemgetter(3)

# The role of a symbol: naming a property runs it, and calling a plain function runs nothing else.
_OTHER, _PROPERTY, _FUNCTION = range(3)


class Outcome:
    """What one use comes to."""

    __slots__ = ("by_callees", "by_slots", "edges", "loose")

    def __init__(self) -> None:
        self.edges: list[tuple[str, Target]] = []
        self.loose: list[tuple[str, str, str]] = []
        """A kind, a name and a detail. `guess`: a member of an unknown receiver, with the kind of use. `missing`: a
        name that is not where it was looked for, with that place. `package`: an outside package, with the specifier."""
        self.by_slots: dict[tuple[Slot, ...], list[tuple[str, Target]]] = {}
        """Among overloads: the edges of a call that fills these slots, where its arguments make no difference."""
        self.by_callees: dict[Values, list[tuple[str, Target]]] = {}


class Linked(NamedTuple):
    edges: list[tuple[str, str, Target, int]]
    """Kind, the symbol that uses, what it uses, and the line. Some may be repeated."""
    loose: dict[tuple[str, str, str, str], int]
    """The first line of each symbol, kind, name and detail."""
    lookups: set[int]
    marks: list[tuple[str, int, Resolved]]
    """The symbol that each is in, its line, and the mark."""


class Linker:
    """Links one file after another, and shares what it has inferred between them."""

    def __init__(self, summaries: Summaries) -> None:
        self._units = Units(summaries)
        self.inference = self._start()

    def link(self, path: str, uses: list[Use]) -> Linked:
        if len(self.inference.names.memo) + len(self.inference.memo) > _MAX_REMEMBERED:
            # No answer depends on what is remembered. Freeing most of it by hand leaves little for the collector.
            self.inference.memo.clear()
            self.inference.names.memo.clear()
            self._units.forget()
            self.inference = self._start()
            gc.collect()
        unit = self._units.unit(path)
        linked = _FileLinker(self.inference, unit).link(uses)
        if unit.is_test:  # few files look into a test
            unit.release()
        return linked

    def _start(self) -> Inference:
        return Inference(Names(self._units, ValueTable()))


class _FileLinker:
    def __init__(self, inference: Inference, unit: Unit) -> None:
        self.inference = inference
        self.names = inference.names
        self.marks = Marks(inference)
        self.unit = unit
        self._linked = Linked([], {}, set(), [])
        self._tables: dict[Expr, list[Target]] = {}
        self._known_values: dict[int | Expr, Values] = {}
        self._known_members: dict[tuple[Values, str, str], tuple[dict[Target, int], list[tuple[str, str, str]]]] = {}

    def link(self, uses: list[Use]) -> Linked:
        linked, path = self._linked, self.unit.path
        known: dict[tuple[str, Expr], Outcome] = {}
        for kind, owner, line, expr in uses:
            if kind == MARK:
                self._mark(owner, line, expr)
                continue
            call, expr = (expr[1], expr[1][1]) if expr[0] == PICKED else (None, expr)
            if expr[0] == MEMBER or expr[0] == FIRST:
                expr = self._reduced(expr)
            outcome = known.get((kind, expr))
            if outcome is None:
                outcome = known[kind, expr] = Outcome()
                self._resolve(kind, expr, outcome)
            for edge, target in self._picked(call, expr, outcome) if call and outcome.edges else outcome.edges:
                if edge == "calls" or target != (path, owner):
                    linked.edges.append((edge, owner, target, line))
            for loose in outcome.loose:
                linked.loose.setdefault((owner, *loose), line)
        for definition in self.unit.classes():
            # Line 0 stands for the method's own.
            found = overrides(self.names, definition, self.inference.overloads.may_override)
            linked.edges.extend(("overrides", own, other, 0) for own, other in found)
            linked.edges.extend(("inherits", definition.symbol, other, 0) for other in fitted(self.names, definition))
        if self.unit.language.has_namespaces:
            lines = {other: line for _, _, (other, _), line in sorted(linked.edges, key=_LINE, reverse=True) if line}
            linked.edges.extend(
                ("imports", "", (other, ""), at) for other, at in lines.items() if other not in (path, "")
            )
        linked.lookups.update(self.names.units.recorder.take())
        return linked

    def _reduced(self, expr: Expr) -> Expr:
        """With the values of its receivers in their place, so that the uses of one member of one type are equal."""
        if expr[0] == MEMBER:
            return (MEMBER, (KNOWN, self._values(expr[1])), expr[2])
        if expr[0] != FIRST:
            return expr
        reduced: list[Expr] = []
        for option in expr[1:]:
            if option[0] == MEMBER:
                # Which options have the same receiver as the first matters to `_declared`.
                is_as_first = expr[1][0] == MEMBER and option[1] == expr[1][1]
                reduced.append((MEMBER, (KNOWN, self._values(option[1]), is_as_first), option[2]))
            else:
                reduced.append(self._reduced(option))
        return (FIRST, *reduced)

    def _picked(self, call: Expr, callee: Expr, plain: Outcome) -> list[tuple[str, Target]]:
        """`plain` is what the call's reduced `callee` comes to, whatever the arguments."""
        arguments = Arguments(self.inference, self.unit, call)
        edges = plain.by_slots.get(arguments.slots)
        if edges is None:
            edges = self._pick(callee, arguments, plain)
            if not arguments.known:
                plain.by_slots[arguments.slots] = edges
        return edges

    def _pick(self, callee: Expr, arguments: Arguments, plain: Outcome) -> list[tuple[str, Target]]:
        overloads = self.inference.overloads
        is_by_position = callee[0] == MEMBER and len(plain.edges) == 1 and not arguments.has_keywords
        if is_by_position and overloads.is_one_symbol(self._values(callee[1]), callee[2]):
            return plain.edges
        callees = overloads.callees(self.unit, callee, arguments)
        edges = plain.by_callees.get(callees)
        if edges is None:
            edges = plain.by_callees[callees] = self._narrowed(callee, callees, plain)
        return edges

    def _narrowed(self, callee: Expr, callees: Values, plain: Outcome) -> list[tuple[str, Target]]:
        is_built_in = callees and all(each.kind == FUNCTION and not each.origin.unit.is_file for each in callees)
        # Overloads in several parts of a class are all in `plain`, though only the first part's are its value.
        is_spread = len(plain.edges) > 1 and all(each.kind == FUNCTION and each.origin.shape.holder for each in callees)
        if callees == self._values(callee) and not (callees and is_spread) and not (is_built_in and callee[0] == FIRST):
            return plain.edges
        return [("calls", target) for target in symbols(callees, FUNCTION)]

    def _mark(self, owner: str, line: int, mark: Expr) -> None:
        if mark[0] == "access" or (mark[0] == "table" and mark[2] == "model"):
            kind = mark[2] if mark[0] == "access" else "references"
            if mark[1] not in self._tables:
                self._tables[mark[1]] = self.marks.tables(self.unit, mark[1])
            self._linked.edges.extend([(kind, owner, table, line) for table in self._tables[mark[1]]])
        if mark[0] != "access" and not self.unit.is_test:  # the routes and tables that tests make are not the project's
            self._linked.marks.extend((owner, line, resolved) for resolved in self.marks.resolve(self.unit, mark))

    def _resolve(self, kind: str, expr: Expr, outcome: Outcome) -> None:
        if kind == "imports" and expr[0] == IMPORT:
            self._import(expr[1], expr[2], outcome)
            return
        declared = self._declared(expr, kind, outcome)
        if kind == "references" or (kind == "calls" and {*declared.values()} == {_FUNCTION}):
            for target, role in declared.items():
                outcome.edges.append(("calls" if role == _PROPERTY else kind, target))
            return
        values = self._values(expr)
        if not values and not declared:
            return
        reached = self._reached(values, outcome) if kind == "calls" else _symbols(values)
        outcome.edges.extend((kind, target) for target in reached)
        for target, role in declared.items():
            if target not in reached:  # a variable that holds what is called
                outcome.edges.append(("references" if reached and role != _PROPERTY else kind, target))

    def _values(self, expr: Expr) -> Values:
        """Each link of a chain of calls is a use of its own, and needs the values of all the links before it."""
        operator = expr[0]
        if operator == KNOWN:
            return expr[1]  # type: ignore[no-any-return]
        if operator == MEMBER and expr[1][0] == KNOWN:
            return self.inference.members.of(expr[1][1], expr[2], self.unit)
        # Hashing a long chain at each of its links would take the square of its length. The uses keep it alive.
        key = id(expr) if operator in (CALL, MEMBER) else expr
        values = self._known_values.get(key)
        if values is None:
            if operator == MEMBER:
                values = self.inference.members.of(self._values(expr[1]), expr[2], self.unit)
            else:
                values = self._result(expr) if operator == CALL else self.inference.values(self.unit, expr)
            self._known_values[key] = values
        return values

    def _result(self, call: Expr) -> Values:
        callee = self._reduced(call[1])
        callees = self._values(callee)
        if not callees:
            return callees
        arguments = Arguments(self.inference, self.unit, call)
        if self.unit.language.is_static:
            callees = self.inference.overloads.callees(self.unit, callee, arguments)
        return self.inference.calls.result(callees, arguments)

    def _reached(self, callees: Values, outcome: Outcome) -> set[Target]:
        reached: set[Target] = set()
        for callee in self.inference.calls.callables(callees):
            called = self.inference.members.holders(callee) if callee.kind == CLASS_PLACEHOLDER else [callee]
            reached |= _symbols(called)
            for cls in called:
                if cls.kind == CLASS and cls.origin.unit.is_file:
                    constructors = self.names.members(cls.origin, cls.origin.unit.language.constructor)
                    outcome.edges.extend(
                        ("references", target) for target in (self._counting(constructors) if constructors else ())
                    )
        return reached

    def _declared(self, expr: Expr, kind: str, outcome: Outcome) -> dict[Target, int]:
        """The symbols that an expression names, each with its role."""
        operator = expr[0]
        if operator == MEMBER:
            question = (self._values(expr[1]), expr[2], kind)
            known = self._known_members.get(question)
            if known is None:
                apart = Outcome()
                known = self._known_members[question] = self._members(*question, apart), apart.loose
            outcome.loose += known[1]
            return known[0]
        if operator == NAME and "#" not in expr[1] and not expr[1].endswith(")"):
            found = self.names.find(self.unit, expr[1])
            if not found:
                outcome.loose.append(("missing", expr[1].removeprefix(EXTENSION).partition(ARITY)[0], self.unit.path))
            return self._places(found, kind, outcome)
        if operator == IMPORT:
            found, language = self.names.imported(self.unit, expr[1], expr[2]), self.unit.language
            is_in_place = language.has_namespaces and not language.is_static  # no import stands for such a name
            if not found and is_in_place and self.names.modules(self.unit, expr[1]):
                outcome.loose.append(("missing", expr[2], self.unit.path))
            return self._places(found, kind, outcome)
        if operator == DEFINITION:
            return dict.fromkeys(_symbols(self.inference.values(self.unit, expr)), _OTHER)
        declared: dict[Target, int] = {}
        tried = outcome if operator == EITHER else Outcome()
        for option in expr[1:] if operator in (EITHER, FIRST) else ():
            if operator == FIRST and declared:
                break
            declared |= self._declared(option, kind, tried)
            if operator == FIRST and not declared and self._is_built_in_method(option):
                return declared
        if operator == FIRST and not declared and self.unit.language.has_namespaces:
            # An extension that is not there leaves a call on the same receiver as unknown as it was.
            is_one = expr[1][0] == expr[-1][0] == MEMBER and expr[1][1] == expr[-1][1] and self.unit.language.is_static
            outcome.loose.extend(loose for loose in tried.loose if loose[0] == "missing" or is_one)
            if expr[1][0] == MEMBER and not self._values(expr[1][1]):  # the receiver is unknown
                outcome.loose.extend(loose for loose in tried.loose[:1] if loose[0] == "guess")
        return declared

    def _is_built_in_method(self, expr: Expr) -> bool:
        is_method = self.unit.language.is_static and expr[0] == MEMBER and ARITY in expr[2]
        return is_method and any(value.kind == FUNCTION for value in self._values(expr))

    def _places(self, targets: Values, kind: str, outcome: Outcome) -> dict[Target, int]:
        declared: dict[Target, int] = {}
        for target in targets:
            if target.kind == PLACE and target.origin.is_file:
                if (entry := target.origin.entry(target.name))[1]:
                    declared[target.origin.path, entry[1]] = _role(entry)
                else:
                    declared |= dict.fromkeys(_symbols(self.inference.held(target.origin, target.name)), _OTHER)
            elif target.kind == WHOLE_MEMBER:
                whole = frozenset([value for value in self.inference.whole(target.origin) if value.kind != MODULE])
                declared |= self._members(whole, target.name, kind, outcome)
        return declared

    def _members(self, receivers: Values, name: str, kind: str, outcome: Outcome) -> dict[Target, int]:
        members = self.inference.members
        holders = [holder for receiver in receivers for holder in members.holders(receiver)]
        declared: dict[Target, int] = {}
        lacking = []
        for holder in holders:
            if holder.kind == MODULE:
                exported = self.names.exported(holder.origin, name)
                declared |= self._places(exported, kind, outcome)
                lacking += [] if exported else [holder.origin.path]
            elif holder.kind == FUNCTION:
                entry = holder.origin.unit.entry(f"{holder.origin.key}.{name}")
                if entry and entry[1] and holder.origin.unit.is_file:
                    declared[holder.origin.unit.path, entry[1]] = _OTHER
            elif found := members.declared(holder, name):
                declared |= self._counting(found) or self._passed_on(holder, name)
            elif models := members.queried(holder):
                declared |= self._members(models, name, kind, outcome)
            elif found := members.below(holder, name):
                for member in found:
                    declared |= _first_declared([member])
            elif holder.kind in (OBJECT, CLASS, ABOVE) and holder.origin.unit.is_file and holder.origin.symbol:
                lacking.append(f"{holder.origin.unit.path}::{holder.origin.symbol}")
        is_built_in = self.unit.language.is_static and any(members.declared(holder, name) for holder in holders)
        if not declared and not is_built_in:
            name = name.partition(ARITY)[0]
            outcome.loose.extend(("missing", name, place) for place in lacking)
            if all(self._may_be_anything(holder) for holder in holders) and not name.startswith("__"):
                outcome.loose.append(("guess", name, kind))
        return declared

    def _counting(self, found: tuple[Member, ...]) -> dict[Target, int]:
        if len(found) == 1 or not found[0][0].shape.whole or not self.unit.language.is_static:
            return _first_declared(found)
        twins = self.names.twins(found, self.unit)
        return {target: role for twin in twins or found[:1] for target, role in _first_declared([twin]).items()}

    def _passed_on(self, holder: Value, name: str) -> dict[Target, int]:
        """What a member that is no symbol itself holds, as in `{ save }`."""
        is_own = holder.origin.unit.is_file
        return dict.fromkeys(_symbols(self.inference.members.of(holder.alone, name)), _OTHER) if is_own else {}

    def _may_be_anything(self, holder: Value) -> bool:
        """A project's class that lacks a member may get it in a way that inference does not follow."""
        if holder.kind not in (OBJECT, CLASS, ABOVE):
            return holder.kind == FUNCTION and bool(holder.origin.shape.decorators)
        return holder.origin.unit.is_file and None not in self.names.lineage(holder.origin)

    def _import(self, specifier: str, name: str, outcome: Outcome) -> None:
        modules = self.names.modules(self.unit, specifier)
        if not modules:
            package = self.unit.rules.package(specifier)
            if package is None or (package != specifier and self.names.modules(self.unit, package)):
                outcome.loose.append(("missing", name, specifier))
            elif package:
                outcome.loose.append(("package", package, specifier))
            return
        found = self.names.imported(self.unit, specifier, name) if name else frozenset()
        submodules = [target.origin for target in found if target.kind == MODULE]
        outcome.edges.extend(("imports", (module.path, "")) for module in submodules or modules if module.is_file)
        outcome.edges.extend(("imports", target) for target in self._places(found, "references", outcome))
        if name and not found:
            outcome.loose.append(("missing", name, modules[0].path))


def _symbols(values: Iterable[Value]) -> set[Target]:
    return set(symbols(values, FUNCTION, CLASS))


def _first_declared(members: Iterable[Member]) -> dict[Target, int]:
    for holder, _, entry in members:
        if entry[1]:
            return {(holder.unit.path, entry[1]): _role(entry)} if holder.unit.is_file else {}
    return {}


def _role(entry: Entry) -> int:
    written, _, shape = entry
    if shape is None or shape[0] & (IS_CLASS | IS_ALIAS):
        return _OTHER
    return _PROPERTY if shape[0] & IS_PROPERTY else _FUNCTION if written[0] == DEFINITION else _OTHER
