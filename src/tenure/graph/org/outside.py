"""What a repository uses and does not define: names from outside packages, and routes of other services."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from tenure.graph.addresses import at_any_host
from tenure.graph.link.inference import Inference
from tenure.graph.link.mentions import Mentions
from tenure.graph.link.units import Definition, Unit
from tenure.graph.link.values import CLASS, FUNCTION, OBJECT, OUTSIDE
from tenure.graph.org.offers import inference_for, module_key
from tenure.graph.view import Graph
from tenure.languages import BY_NAME
from tenure.model import summary
from tenure.model.marks import MARK
from tenure.model.outside_uses import DERIVED, RESULT
from tenure.model.summary import ARITY, IMPORT, STARS, Expr, Use, options
from tenure.store.index_writer import SummaryStore

_MOST_NAMES = 8
_MOST_CHAINS = 24
_DEEPEST = 24
_VALUES = (RESULT, DERIVED)
_DERIVING = (summary.ELEMENT, summary.ITEM, summary.PARAMETER)


class Chain(NamedTuple):
    specifier: str
    names: tuple[str, ...]
    is_starred: bool = False
    """Its first name may come from any of the modules whose names the file takes over."""

    def then(self, name: str) -> "Chain":
        is_repeat = name in _VALUES and self.names[-1:] in ((name,), (DERIVED,))
        return self if is_repeat else Chain(self.specifier, (*self.names, name), self.is_starred)


def outside_uses(graph: Graph) -> Iterator[tuple[str, int, str, str, tuple[str, ...]]]:
    """The id, line and kind of each use, with the key of its module and the names that lead on from that."""
    inference, summaries = inference_for(graph), graph.summaries()
    names, tracer = inference.names, _Tracer(inference, summaries)
    for file in filter(lambda file: graph.is_source(file.path), graph.files()):
        unit, starred = names.units.unit(file.path), set()
        uses = [use for use in summaries.uses(file.path) if use[0] != MARK]
        calls = [edge for edge in graph.edges_from_file(file.path) if edge.kind == "calls"]
        own = {(edge.line, edge.target.rpartition(".")[2]) for edge in calls}
        for kind, owner, line, chain in (*tracer.uses(unit, uses, own), *tracer.overrides(unit, graph)):
            if chain in starred or chain.names[-1:] in ((RESULT,), (DERIVED,)):
                continue
            if chain.is_starred:  # one place in each file, or each would be listed for every module that it may be in
                starred.add(chain)
            key = module_key(unit.language, chain.specifier)
            yield f"{file.path}::{owner}" if owner else file.path, line, kind, key, chain.names
        tracer.forget()


def outside_requests(graph: Graph) -> Iterator[tuple[str, int, str, str]]:
    """The id, line, method and address of each request that no code of the repository serves."""
    served = {
        (edge.source, edge.line)
        for route in graph.wired("route")
        if graph.is_source(route.path)  # a client may keep the description of another's API
        for edge in graph.edges_into(route.id)
    }
    for path, marks in graph.marks().items():
        for owner, line, (label, *fields) in marks:
            id = f"{path}::{owner}" if owner else path
            if label == "request" and (id, line) not in served:
                yield id, line, fields[0], at_any_host(fields[1])


class _Tracer:
    """Follows imports, declared types, assignments, results and bases, as far as the first thing from outside."""

    def __init__(self, inference: Inference, summaries: SummaryStore) -> None:
        self._summaries = summaries
        self._inference = inference
        self._names = inference.names
        self._held: dict[tuple[Unit, str], list[Chain]] = {}
        self._traced: dict[tuple[int, int], list[Chain]] = {}
        """By a receiver's identity and depth. Tracing it for each meaning of a call would double at each link."""
        self._mentions = cache(partial(Mentions, inference))
        self._imported = cache(self._import)
        self._stars = cache(lambda unit: sorted(self._find_stars(unit, set())))
        self._is_standard = cache(self._comes_with_language)

    def forget(self) -> None:
        self._held.clear()
        self._traced.clear()
        self._mentions.cache_clear()
        self._imported.cache_clear()
        self._names.units.recorder.take()

    def uses(self, unit: Unit, uses: list[Use], own: set[tuple[int, str]]) -> Iterator[tuple[str, str, int, Chain]]:
        """`own` has the line and the name of each call that the graph resolved, which need not be inferred again."""
        for kind, owner, line, expr in uses:
            expr = expr[1][1] if expr[0] == summary.PICKED else expr
            if expr[0] != summary.MEMBER or (line, _plain(expr[2])) not in own:
                yield from ((kind, owner, line, chain) for chain in self._chains(unit, expr, 0))

    def overrides(self, unit: Unit, graph: Graph) -> Iterator[tuple[str, str, int, Chain]]:
        """Any method of a class with a base from outside may override one."""
        for cls in unit.classes():
            bases = self._bases(cls, 0) if cls.symbol else []
            for name in {name.partition(ARITY)[0] for name in cls.methods()} if bases else ():
                if (method := graph.symbol(f"{unit.path}::{cls.symbol}.{name}")) and not graph.holds_tests(unit.path):
                    yield from (("overrides", method.name, method.line, each) for each in self._then(unit, bases, name))

    def _chains(self, unit: Unit, expr: Expr, depth: int) -> list[Chain]:
        operator, depth = expr[0], depth + 1
        if depth > _DEEPEST:
            return []
        if operator == summary.NAME:
            return self._name(unit, expr[1], depth)
        if operator == summary.MEMBER:
            return self._member(unit, expr[1], expr[2], depth)
        if operator == summary.ON:
            return self._chains(unit, summary.spelled_out(expr[1], expr[2]), depth - 1)
        if operator == IMPORT:
            return self._imported(unit, expr[1], expr[2])
        if operator in (summary.CALL, summary.INSTANCE):
            made = self._then(unit, self._chains(unit, expr[1], depth), RESULT)
            # Where any method may be another package's extension, that guess must not hide what an own one returns.
            if operator == summary.CALL and all(each.is_starred for each in made):
                return list(dict.fromkeys(self._returned(unit, expr[1], depth) + made))[:_MOST_CHAINS]
            return made
        if operator in _DERIVING:
            return self._then(unit, self._chains(unit, expr[1], depth), DERIVED)
        if operator == summary.EXPECTED:
            return self._chains(unit, expr[1][1], depth)
        if operator == summary.AWAITED:
            return self._chains(unit, expr[1], depth)
        found: list[Chain] = []
        for option in expr[1:] if operator in (summary.EITHER, summary.FIRST) else ():
            if operator == summary.FIRST and self._is_own(unit, option):
                return []
            found += self._chains(unit, option, depth)
        return list(dict.fromkeys(found))[:_MOST_CHAINS]

    def _returned(self, unit: Unit, callee: Expr, depth: int) -> list[Chain]:
        """What one of the repository's own functions hands on, such as a factory or a test's fixture."""
        mentions = self._mentions(unit)
        called = [each.origin for each in mentions.meaning(mentions.of(callee)) if each.kind == FUNCTION]
        keys = [(each.unit, f"{each.key}()") for each in called if each.unit.is_file]
        return sorted({chain for home, key in keys for chain in self._name(home, key, depth)})[:_MOST_CHAINS]

    def _is_own(self, unit: Unit, expr: Expr) -> bool:
        if expr[0] != IMPORT:
            return False
        return any(each.kind != OUTSIDE for each in self._names.imported(unit, expr[1], expr[2]))

    def _name(self, unit: Unit, key: str, depth: int) -> list[Chain]:
        if (unit, key) not in self._held:
            self._held[unit, key] = []  # a circle adds nothing
            entry, name = unit.entry(key), _plain(key)
            if entry:
                self._held[unit, key] = [] if entry[2] else self._chains(unit, entry[0], depth)
            elif name and self._stars(unit) and not self._names.find(unit, key):
                self._held[unit, key] = [Chain(star, (name,), True) for star in self._stars(unit)]
        return self._held[unit, key]

    def _member(self, unit: Unit, receiver: Expr, name: str, depth: int) -> list[Chain]:
        if receiver[0] == summary.SUPER:
            cls = unit.definition(receiver[1])
            is_own = not cls or any(holder is not cls for holder, _, _ in self._names.members(cls, name))
            return self._then(unit, self._bases(cls, depth), name) if cls and not is_own else []
        if (key := (id(receiver), depth)) not in self._traced:
            self._traced[key] = self._chains(unit, receiver, depth)
        chains, values = self._then(unit, self._traced[key], name), self._mentions(unit).values(receiver)
        for holder in (each for value in values for each in self._inference.members.holders(value)):
            if holder.kind in (OBJECT, CLASS) and holder.origin.unit.is_file:
                if found := self._names.members(holder.origin, name):
                    chains = chains + self._name(found[0][0].unit, found[0][1], depth)
                else:
                    chains = chains + self._then(unit, self._bases(holder.origin, depth), name)
        return sorted(set(chains))[:_MOST_CHAINS]

    def _bases(self, cls: Definition, depth: int) -> list[Chain]:
        lineage = self._names.lineage(cls)
        own = filter(None, lineage) if None in lineage else ()
        return [chain for each in own for base in each.shape.bases for chain in self._chains(each.unit, base, depth)]

    def _then(self, unit: Unit, chains: list[Chain], name: str) -> list[Chain]:
        if not chains or not (name := name if name in _VALUES else _plain(name)):
            return []
        # No repository offers the standard library, and most results are of that.
        kept = [
            each for each in chains if name not in _VALUES or not self._is_standard(unit.language.name, each.specifier)
        ]
        return [each.then(name) for each in kept if len(each.names) < _MOST_NAMES]

    def _import(self, unit: Unit, specifier: str, name: str) -> list[Chain]:
        plain = _plain(name)
        chain = [Chain(specifier, (plain,) if name else ())] if plain or not name else []
        modules = self._names.modules(unit, specifier)
        # Two repositories may each declare a part of one namespace.
        if _is_namespace(unit, specifier) and name:
            return [] if self._is_own(unit, (IMPORT, specifier, name)) else chain
        if not modules:
            return chain if unit.rules.package(specifier) else []
        passed = (module.entry(module.language.export_prefix + name) for module in modules[:1] if module.is_file)
        entry = next(passed, None) if name else None
        if entry and not entry[2] and modules[0] is not unit:  # a name or a client that another file passes on
            return self._name(modules[0], modules[0].language.export_prefix + name, _DEEPEST // 2)
        return []

    def _find_stars(self, unit: Unit, seen: set[Unit]) -> set[str]:
        seen.add(unit)
        stars = unit.entry(STARS)
        # Where a star only passes names on, the file itself sees none of them.
        written = list(options(stars[0])) if stars and not unit.language.export_prefix else []
        if unit.language.has_namespaces:
            imports = [use[3] for use in self._summaries.uses(unit.path) if use[0] == "imports"]
            written += [expr for expr in imports if expr[0] == IMPORT and _is_namespace(unit, expr[1])]
        found = set()
        for specifier in {star[1] for star in written if star[0] == IMPORT and not star[2]}:
            modules = self._names.modules(unit, specifier)
            if _is_namespace(unit, specifier) or (not modules and not unit.language.has_namespaces):
                found |= set() if self._is_standard(unit.language.name, specifier) else {specifier}
            found.update(*(self._find_stars(each, seen) for each in modules if each.is_file and each not in seen))
        return found

    def _comes_with_language(self, name: str, specifier: str) -> bool:
        language = BY_NAME[name]
        package = language.rules().package(specifier)
        return bool(package and language.usage and language.usage().is_standard(package))


def _is_namespace(unit: Unit, specifier: str) -> bool:
    return unit.language.has_namespaces and specifier.endswith("/") and ":" in specifier


def _plain(key: str) -> str:
    """The name that a key stands for. Empty if it is none that source code could write."""
    name = key.removeprefix(summary.EXTENSION).lstrip(":").partition(ARITY)[0]
    return name if name.rstrip("?!=").replace("$", "_").isidentifier() and not key.endswith(f"{ARITY}?") else ""
