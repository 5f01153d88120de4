"""Link one file: turn each of its uses into edges, or into a record of why there is none."""

import gc
from collections.abc import Iterable
from typing import NamedTuple

from tenure.graph.link.declarations import PLAIN_FUNCTION, PROPERTY, Declarations, Declared, held_roles
from tenure.graph.link.inference import Inference
from tenure.graph.link.marks import Marks, Resolved, Target, symbols, tables
from tenure.graph.link.mentions import Edges, Loose, Mention, Mentions
from tenure.graph.link.names import Names
from tenure.graph.link.overrides import fitted, overrides
from tenure.graph.link.units import Summaries, Unit, Units
from tenure.graph.link.values import ABOVE, CLASS, CLASS_PLACEHOLDER, FUNCTION, KNOWN, MODULE, Value, Values, ValueTable
from tenure.model.graph import DELEGATES
from tenure.model.marks import MARK
from tenure.model.summary import (
    ARITY,
    DEFINITION,
    EITHER,
    EXTENSION,
    FIRST,
    IMPORT,
    MEMBER,
    NAME,
    ON,
    PICKED,
    Expr,
    Use,
    spelled_out,
)

_MAX_REMEMBERED = 250_000


class Linked(NamedTuple):
    edges: list[tuple[str, str, Target, int]]
    """Kind, the symbol that uses, what it uses, and the line. Some may be repeated."""
    loose: dict[tuple[str, str, str, str], int]
    """The first line of each symbol, kind, name and detail."""
    use_lookups: set[int]
    class_lookups: set[int]
    """The further ones that finding the overrides made."""
    marks: list[tuple[str, int, Resolved]]
    """The symbol that each is in, its line, and the mark."""


class Linker:
    """Links one file after another, and shares what it has inferred between them."""

    def __init__(self, summaries: Summaries) -> None:
        self._units = Units(summaries)
        self._start()

    def link(self, path: str, uses: list[Use], reached: Iterable[tuple[str, int]] = ()) -> Linked:
        """`reached` are the files that the edges of any other uses lead to, each with the line."""
        if len(self.inference.names.memo) + len(self.inference.memo) > _MAX_REMEMBERED:
            # No answer depends on what is remembered. Freeing most of it by hand leaves little for the collector.
            self.inference.memo.clear()
            self.inference.names.memo.clear()
            self._units.forget()
            self._start()
            gc.collect()
        unit = self._units.unit(path)
        linked = _FileLinker(self.inference, self._declarations, unit).link(uses, reached)
        if unit.is_test:  # few files look into a test
            unit.release()
        return linked

    def _start(self) -> None:
        self.inference = Inference(Names(self._units, ValueTable()))
        self._declarations = Declarations(self.inference)


class _FileLinker:
    def __init__(self, inference: Inference, declarations: Declarations, unit: Unit) -> None:
        self.inference = inference
        self.names = inference.names
        self.marks = Marks(inference)
        self.unit = unit
        self._declarations = declarations
        self._mentions = Mentions(inference, unit)
        self._linked = Linked([], {}, set(), set(), [])
        self._is_one_symbol: dict[Mention, bool] = {}
        self._narrowed_edges: dict[tuple[Mention, Values], Edges] = {}

    def link(self, uses: list[Use], reached: Iterable[tuple[str, int]]) -> Linked:
        linked, path = self._linked, self.unit.path
        mention_of, add_edge = self._mentions.of, linked.edges.append
        overridden, recorder = self._link_classes(), self.names.units.recorder
        of_classes = recorder.take()
        for kind, owner, line, expr in uses:
            if kind == MARK:
                self._mark(owner, line, expr)
                continue
            call = expr[1] if expr[0] == PICKED else None
            mention = mention_of(call[1] if call else expr)
            outcome = mention.outcomes.get(kind)
            if outcome is None:
                outcome = mention.outcomes[kind] = self._resolve(kind, mention)
            edges, loose = outcome
            if edges:
                for edge, target in self._picked(mention, call, edges) if call else edges:
                    if edge == "calls" or target[1] != owner or target[0] != path:
                        add_edge((edge, owner, target, line))
                        if target in overridden.get(owner, ()) and self._is_on_object(call[1] if call else expr):
                            linked.loose.setdefault((owner, DELEGATES, target[1].rpartition(".")[2], ""), line)
            for why, name, detail in loose:
                linked.loose.setdefault((owner, why, name, detail), line)
        if self.unit.language.has_namespaces:
            self._imply_imports(reached)
        of_uses = recorder.take()
        return Linked(linked.edges, linked.loose, of_uses, of_classes - of_uses, linked.marks)

    def _link_classes(self) -> dict[str, set[Target]]:
        """Add the edges that no use stands for, and give what each method overrides. Line 0 is the symbol's own."""
        edges, overridden = self._linked.edges, dict[str, set[Target]]()
        for definition in self.unit.classes():
            for own, other in overrides(self.names, definition, self.inference.overloads.may_override):
                edges.append(("overrides", own, other, 0))
                overridden.setdefault(own, set()).add(other)
            edges.extend(("inherits", definition.symbol, other, 0) for other in fitted(self.names, definition))
        return overridden

    def _is_on_object(self, expr: Expr) -> bool:
        """Whether a member is taken from an object, which may be of any subclass, and not from `super` or a class."""
        if expr[0] == ON:
            expr = spelled_out(expr[1], expr[2])
        if expr[0] in (FIRST, EITHER):
            return any(self._is_on_object(option) for option in expr[1:] if self._declared(option, "calls")[0])
        return expr[0] == MEMBER and any(each.kind not in (ABOVE, CLASS) for each in self._mentions.values(expr[1]))

    def _imply_imports(self, reached: Iterable[tuple[str, int]]) -> None:
        """Where files need not import each other, the first use of one counts as its import."""
        lines: dict[str, int] = {}
        for other, line in [*reached, *[(target[0], line) for _, _, target, line in self._linked.edges]]:
            if line and (other not in lines or line < lines[other]):
                lines[other] = line
        own = (self.unit.path, "")
        self._linked.edges.extend([("imports", "", (other, ""), at) for other, at in lines.items() if other not in own])

    def _picked(self, callee: Mention, call: Expr, plain: Edges) -> Edges:
        """`plain` is what the `callee` comes to, whatever the arguments."""
        if callee.expr[0] == MEMBER and len(plain) == 1 and not call[3]:
            if callee not in self._is_one_symbol:
                _, (_, receivers), name = callee.expr
                self._is_one_symbol[callee] = self.inference.overloads.is_one_symbol(receivers, name)
            if self._is_one_symbol[callee]:
                return plain
        callees = self._mentions.callees(callee, call)
        edges = self._narrowed_edges.get((callee, callees))
        if edges is None:
            edges = self._narrowed_edges[callee, callees] = self._narrowed(callee, callees, plain)
        return edges

    def _narrowed(self, callee: Mention, callees: Values, plain: Edges) -> Edges:
        narrowed = [("calls", target) for target in symbols(callees, FUNCTION)]
        if narrowed == plain:
            return plain
        # A property's accessors have no symbols, so the choice among them leaves the nearest declaration as it is.
        if callees and all(map(_is_accessor, callees | self._mentions.meaning(callee))):
            return plain
        is_built_in = callees and all(each.kind == FUNCTION and not each.origin.unit.is_file for each in callees)
        # Overloads in several parts of a class are all in `plain`, though only the first part's are its value.
        is_spread = len(plain) > 1 and all(each.kind == FUNCTION and each.origin.shape.holder for each in callees)
        is_narrower = (callees and is_spread) or (is_built_in and callee.expr[0] == FIRST)
        if not is_narrower and callees == self._mentions.meaning(callee):
            return plain
        return narrowed

    def _mark(self, owner: str, line: int, mark: Expr) -> None:
        if mark[0] == "access" or (mark[0] == "table" and mark[2] == "model"):
            kind = mark[2] if mark[0] == "access" else "references"
            for table in tables(self._mentions.values(mark[1])):
                self._linked.edges.append((kind, owner, table, line))
        if mark[0] != "access" and not self.unit.is_test:  # the routes and tables that tests make are not the project's
            self._linked.marks.extend((owner, line, resolved) for resolved in self.marks.resolve(self.unit, mark))

    def _resolve(self, kind: str, mention: Mention) -> tuple[Edges, Loose]:
        expr = mention.expr
        if kind == "imports" and expr[0] == IMPORT:
            return self._import(expr[1], expr[2])
        roles, loose = self._declared(expr, kind)
        edges: Edges = []
        if kind == "references" or (kind == "calls" and {*roles.values()} == {PLAIN_FUNCTION}):
            for target, role in roles.items():
                edges.append(("calls" if role == PROPERTY else kind, target))
        elif (values := self._mentions.meaning(mention)) or roles:
            reached = self._reached(values, edges) if kind == "calls" else symbols(values, FUNCTION, CLASS)
            for target in reached:
                edges.append((kind, target))
            for target, role in roles.items():
                if target not in reached:  # a variable that holds what is called
                    edges.append(("references" if reached and role != PROPERTY else kind, target))
        return edges, loose

    def _reached(self, callees: Values, edges: Edges) -> list[Target]:
        """What a call runs. The constructors that it runs on the way are added to `edges`."""
        called = []
        for callee in self.inference.calls.callables(callees):
            called += self.inference.members.holders(callee) if callee.kind == CLASS_PLACEHOLDER else [callee]
        for cls in called:
            if cls.kind == CLASS and cls.origin.unit.is_file:
                found = self.names.members(cls.origin, cls.origin.unit.language.constructor)
                for target in self._declarations.counting(self.unit, found) if found else ():
                    edges.append(("references", target))
        return symbols(called, FUNCTION, CLASS)

    def _declared(self, expr: Expr, kind: str) -> Declared:
        """The symbols that an expression names, each with its role."""
        operator, unit = expr[0], self.unit
        if operator == MEMBER:
            return self._declarations.member(unit, self._receivers(expr), expr[2], kind)
        if operator == FIRST:
            return self._first_declared(expr, kind)
        if operator == NAME and "#" not in expr[1] and not expr[1].endswith(")"):
            if not (found := self.names.find(unit, expr[1])):
                return {}, [("missing", expr[1].removeprefix(EXTENSION).partition(ARITY)[0], unit.path)]
        elif operator == IMPORT:
            if not (found := self.names.imported(unit, expr[1], expr[2])):
                is_in_place = unit.language.has_namespaces and not unit.language.is_static  # no import stands for it
                is_missing = is_in_place and self.names.modules(unit, expr[1])
                return {}, [("missing", expr[2], unit.path)] if is_missing else []
        elif operator == DEFINITION:
            return held_roles(self.inference.values(unit, expr)), []
        elif operator == EITHER:
            each = [self._declared(option, kind) for option in expr[1:]]
            roles = {target: role for some, _ in each for target, role in some.items()}
            return roles, [one for _, loose in each for one in loose]
        else:
            return {}, []
        return self._declarations.placed(unit, found, kind)

    def _first_declared(self, expr: Expr, kind: str) -> Declared:
        tried: Loose = []
        for option in expr[1:]:
            roles, loose = self._declared(option, kind)
            if roles or (not loose and option[0] == MEMBER and self._is_built_in_method(option)):
                return roles, []
            tried += loose
        if not self.unit.language.has_namespaces:
            return {}, []
        # An extension that is not there leaves a call on the same receiver as unknown as it was.
        is_one = expr[1][0] == expr[-1][0] == MEMBER and expr[1][1] == expr[-1][1] and self.unit.language.is_static
        kept = [loose for loose in tried if loose[0] == "missing" or is_one]
        if expr[1][0] == MEMBER and not self._receivers(expr[1]):
            kept += [loose for loose in tried[:1] if loose[0] == "guess"]
        return {}, kept

    def _receivers(self, member: Expr) -> Values:
        receivers: Values = member[1][1] if member[1][0] == KNOWN else self._mentions.values(member[1])
        return receivers

    def _is_built_in_method(self, expr: Expr) -> bool:
        if not (self.unit.language.is_static and ARITY in expr[2]):
            return False
        values = self.inference.members.of(self._receivers(expr), expr[2], self.unit)
        return bool(values) and any(value.kind == FUNCTION for value in values)

    def _import(self, specifier: str, name: str) -> tuple[Edges, Loose]:
        modules = self.names.modules(self.unit, specifier)
        if not modules:
            package = self.unit.rules.package(specifier)
            if package is None or (package != specifier and self.names.modules(self.unit, package)):
                return [], [("missing", name, specifier)]
            return [], [("package", package, specifier)] if package else []
        found = self.names.imported(self.unit, specifier, name) if name else frozenset()
        submodules = [target.origin for target in found if target.kind == MODULE]
        roles, loose = self._declarations.placed(self.unit, found, "references")
        files = [(module.path, "") for module in submodules or modules if module.is_file]
        if name and not found:
            loose = [("missing", name, modules[0].path)]
        return [("imports", target) for target in (*files, *roles)], loose


def _is_accessor(value: Value) -> bool:
    return value.kind == FUNCTION and value.origin.unit.is_file and not value.origin.symbol
