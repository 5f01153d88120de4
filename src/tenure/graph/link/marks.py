"""Resolve one file's marks to plain names. `graph.wiring` puts those of all the files together."""

from collections.abc import Iterable, Iterator
from typing import Any

from tenure.graph.link.inference import Inference
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import CLASS, FUNCTION, NOTHING, OBJECT, ROUTER, Value, Values, texts_in
from tenure.model.marks import ACTIONS, ADDRESS, ANY, FILTERS, Action, Router
from tenure.model.regex import regex
from tenure.model.summary import FIRST, JOINED, MEMBER, PLACED, Expr, options

Target = tuple[str, str]
"""A path, and the name of a symbol in it; the empty name is the file, and the empty path is that of a table."""

Resolved = tuple[Any, ...]

# A class on one of these serves only the methods that it defines. On any other outside base it may inherit more.
_BARE_VIEWS = {"View", "APIView", "MethodView", "Resource", "ViewSet", "HTTPEndpoint"}
_LEFT_OPEN = regex(r"(?i)\{\w*(?:path|url|uri|endpoint|route|resource|input)\}(?:\?.*|\{\w+\})?$")
_ABSOLUTE = regex(r"([\w{}]+:)?//")


class Marks:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._names = inference.names

    def resolve(self, unit: Unit, mark: Expr) -> Iterator[Resolved]:
        label = mark[0]
        if label == "prefix":
            yield from ((label, router, self._text(unit, mark[2]) or "") for router in self._routers(unit, mark[1]))
        elif label == "guard":
            before = symbols(self._inference.values(unit, mark[2]), FUNCTION, CLASS)
            yield from ((label, router, before) for router in self._routers(unit, mark[1]))
        elif label == "mount":
            parents, text = self._routers(unit, mark[1]), self._text(unit, mark[3]) or ""
            for child in self._routers(unit, mark[2]):
                yield from ((label, parent, child, text, mark[4]) for parent in parents or [None] if parent != child)
        elif label == "route":
            yield from self._routes(unit, *mark[1:])
        elif label == "request":
            yield from self._request(unit, *mark[1:])
        elif label == "table":
            yield from ((label, name, mark[2]) for _, name in tables(self._inference.values(unit, mark[1])))
        else:
            yield mark

    def _request(
        self,
        unit: Unit,
        method: str,
        path: Expr,
        base: Expr,
        callee: Expr,
        last: Expr,
        otherwise: str,
        is_foreign: bool,
    ) -> Iterator[Resolved]:
        inference = self._inference
        given = inference.texts(unit, base) or self._wrapped_bases(unit, callee)
        bases = given or [otherwise]
        if len(bases) > 1 or not bases[0] or any(value.kind == FUNCTION for value in inference.values(unit, last)):
            return
        if callee[0] == MEMBER and self._routers(unit, callee[1]):
            return
        for text in inference.texts(unit, path):
            if _ABSOLUTE.match(text) or (text[0] == "{" and (not given or bases[0] == "/")):
                yield ("request", method, text, is_foreign)
            elif given or "/" in text:
                yield ("request", method, f"{bases[0].rstrip('/')}/{text.lstrip('/')}", is_foreign)

    def _wrapped_bases(self, unit: Unit, callee: Expr) -> list[str]:
        """What the project's own function puts before the path that it is given."""
        functions = [value for value in self._inference.values(unit, callee) if value.kind == FUNCTION]
        homes = {value.origin.unit for value in functions if value.origin.unit.is_file}
        texts = [value.name for home in homes for value in self._inference.held(home, ADDRESS)]
        bases = {text[: end.start()].rstrip("/") or "/" for text in texts if (end := _LEFT_OPEN.search(text))}
        return sorted(bases - {"/"} or bases)

    def _routes(
        self,
        unit: Unit,
        router: Expr,
        methods: tuple[str, ...],
        path: Expr,
        handler: Expr,
        middleware: Expr,
        actions: tuple[Action, ...],
        is_sure: bool,
    ) -> Iterator[Resolved]:
        routers, text = self._routers(unit, router), self._text(unit, path)
        if text is None or not (routers or is_sure):
            return
        handlers = self._handlers(unit, handler)
        if handlers and all(value.kind == ROUTER for value in handlers):
            return  # it is a mount
        served: list[tuple[str, str, Target | None]] = [
            (method, "", target) for target in symbols(handlers, FUNCTION) for method in methods
        ]
        for cls in sorted((value.origin for value in handlers if _is_own_class(value)), key=Definition.order):
            served += self._class_handlers(cls, methods, actions)
        if middleware[0] == FILTERS:
            before = self._filters(unit, *middleware[1:])
        else:
            before = symbols(self._inference.values(unit, middleware), FUNCTION, CLASS)
        for home in routers or [None]:
            for method, suffix, target in served or [(method, "", None) for method in methods]:
                yield ("route", home, method, text + suffix, target, before)

    def _filters(self, unit: Unit, instance: Expr, action: str) -> list[Target]:
        found: set[Value] = set()
        for holder in self._inference.values(unit, instance):
            runs: dict[tuple[str, str], bool] = {}
            for _, _, (rules, _, _) in reversed(self._inference.members.declared(holder, FILTERS)):
                for _, (name, when, only, excepted, is_skip) in options(rules):
                    applies = action not in excepted and (only is None or action in only)
                    if applies or not is_skip:
                        runs[name, when] = applies and not is_skip
            for name, _ in filter(runs.__getitem__, runs):
                found |= self._inference.members.of(holder.alone, name)
        return symbols(found, FUNCTION)

    def _handlers(self, unit: Unit, expr: Expr) -> Values:
        """Of FIRST, the first option that is a router or has a name, so that a wrapped handler can be dug out."""
        if expr[0] != FIRST:
            return self._inference.values(unit, expr)
        for option in expr[1:]:
            values = self._inference.values(unit, option)
            if routers := frozenset([value for value in values if value.kind == ROUTER]):
                return routers
            if symbols(values, FUNCTION, CLASS):
                return values
        return NOTHING

    def _class_handlers(
        self, cls: Definition, methods: tuple[str, ...], actions: tuple[Action, ...]
    ) -> list[tuple[str, str, Target]]:
        found = []
        # Only a route that adds to the path serves those that the class adds.
        added = self._names.members(cls, ACTIONS) if any(suffix for _, _, suffix in actions) else ()
        for name, method, suffix in (*actions, *(each[1] for _, _, entry in added for each in options(entry[0]))):
            for owner, _, (_, symbol, shape) in self._names.members(cls, name)[:1]:
                if shape and symbol and owner.unit.is_file and (method in methods or ANY in methods):
                    found.append((method, suffix, (cls.unit.path, symbol if owner is cls else cls.symbol)))
        lineage = self._names.lineage(cls)
        bases = {base[1][-1] for known in lineage if known for base in known.shape.bases}
        if not found or (None in lineage and not bases & _BARE_VIEWS):
            suffixes = sorted({suffix for _, _, suffix in actions} or {""})
            found += [(method, suffix, (cls.unit.path, cls.symbol)) for method in methods for suffix in suffixes]
        return found

    def _routers(self, unit: Unit, expr: Expr) -> list[Router]:
        routers = {(value.origin.path if value.origin else "", value.name) for value in self._within(unit, expr)}
        return [*sorted(routers)]

    def _within(self, unit: Unit, expr: Expr) -> set[Value]:
        """The routers that a value is, or holds in lists and tuples."""
        found = set(waiting := list(self._inference.values(unit, expr)))
        for value in waiting:
            if value.kind == OBJECT and not value.origin.unit.is_file:
                inner = {part for parts in value.given.values() for part in parts} - found
                found |= inner
                waiting += inner
        return {value for value in found if value.kind == ROUTER}

    def _text(self, unit: Unit, expr: Expr) -> str | None:
        """None where a text that depends on the file's place has no meaning in this one."""
        texts = self._inference.texts(unit, expr)
        needs_place = PLACED in [part[0] for part in (expr[1:] if expr[0] == JOINED else [expr])]
        return texts[0] if texts else None if needs_place else ""


def tables(names: Values) -> list[Target]:
    return [("", f"table:{text}") for text in texts_in(names)]


def symbols(values: Iterable[Value], *kinds: int) -> list[Target]:
    """The project's symbols among some functions and classes."""
    found = set()
    for value in values:
        if value.kind in kinds and value.origin.symbol and value.origin.unit.is_file:
            found.add((value.origin.unit.path, value.origin.symbol))
    return sorted(found)


def _is_own_class(value: Value) -> bool:
    return bool(value.kind == CLASS and value.origin.unit.is_file and value.origin.symbol)
