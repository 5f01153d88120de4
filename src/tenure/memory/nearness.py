"""Which facts bear on a place in the code, and how closely."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tenure.memory.anchors import Code, renamed, without_parameter
from tenure.memory.base import Base
from tenure.memory.foreign import defined_here, spellings
from tenure.memory.projector import ANCHORED, last_name
from tenure.memory.records import Record
from tenure.memory.scopes import enclosing, holds, scope_key

ITSELF, INSIDE, AROUND, IN_SCOPE, NEIGHBOUR = 1.0, 0.8, 0.6, 0.5, 0.3
_MOST_NEIGHBOURS = 100
_MOST_FETCHED = 1_000


class Place:
    """Some symbols, files, folders or packages, by their standard names."""

    def __init__(self, names: Sequence[str], code: Code, *, with_neighbours: bool = False) -> None:
        self._code = code
        self.names = list(dict.fromkeys(map(without_parameter, names)))
        self._symbols = [name for name in self.names if "::" in name]
        self._wholes = [
            name for name in self.names if "::" not in name and (code.path(name) or "/" in name or "." in name)
        ]
        self.paths = sorted({name.partition("::")[0] for name in (*self._symbols, *self._wholes)})
        self._around = {folder for path in self.paths for folder in enclosing(path)}
        for symbol in self._symbols:
            path, _, qualified = symbol.partition("::")
            parts = qualified.split(".")
            self._around |= {f"{path}::{'.'.join(parts[:at])}" for at in range(1, len(parts))}
        self._inside = (
            *(f"{name}." for name in self._symbols),
            *(name + end for name in self._wholes for end in ("/", "::")),
        )
        self._with_neighbours = with_neighbours
        self._neighbours: set[str] = set()

    def records(self, base: Base) -> list[Record]:
        """The facts that may be near, of every status."""
        key = base.vocabulary.key
        own = {f"{role}:{key(name)}" for name in self.names for role in ("about", "names")}
        own |= {f"called:{last_name(name)}" for name in self.names} | {f"usage of:{name}" for name in self.names}
        if base.name:
            own |= {f"about:{key(name)}" for id in self._symbols_here() for name in spellings(id)}
        moved = self._keys_of_moved_code() if self.paths and base.view.keyed([ANCHORED], limit=1) else set()
        around = {f"scope:{folder}" for folder in self._around}
        around |= {f"about:{key(name)}" for name in (self._around | self._neighbours) - {""}}
        groups = (own, {f"within:{path}" for path in self.paths}, moved, around)
        return [record for keys in groups for record in base.keyed(keys, limit=_MOST_FETCHED)]

    def _symbols_here(self) -> list[str]:
        files = [name for name in self._wholes if not self._code.is_folder(name)]
        inside = (symbol.id for path in files for symbol in self._code.graph().symbols_in(path))
        return [*self._symbols, *islice(inside, _MOST_NEIGHBOURS)]

    def _keys_of_moved_code(self) -> set[str]:
        """Code that has moved here is still filed under its old path, but also under its name and its body."""
        graph = self._code.graph()
        symbols = [symbol for path in self.paths for symbol in graph.symbols_in(path)]
        if self._with_neighbours:
            self._neighbours = set(sorted(self._adjacent())[:_MOST_NEIGHBOURS])
            symbols += filter(None, map(graph.symbol, self._neighbours))
        if len(symbols) > _MOST_FETCHED or any(map(self._code.is_folder, self.paths)):
            return {ANCHORED}
        return {key for each in symbols for key in (f"fingerprint:{each.fingerprint}", f"called:{last_name(each.id)}")}

    def _adjacent(self) -> Iterable[str]:
        graph = self._code.graph()
        for name in self.names:
            yield from (edge.source for edge in graph.edges_into(name) if not edge.guess)
            yield from (edge.target for edge in graph.edges_from(name) if not edge.guess)

    def nearness(self, record: Record, base: Base) -> float:
        fact, key = record.fact, base.vocabulary.key
        if not self.is_in_scope(record):
            return 0
        moves = {anchor["name"]: self._code.locate(anchor).name for anchor in record.anchors}
        about = {without_parameter(name) for name in (*fact.about, *renamed(fact.about, moves))}
        if fact.base and self.paths:
            about |= set(map(without_parameter, defined_here(self._code.graph(), fact.about, fact.replacement)))
        loose = {key(name) for name in (*about, fact.value, fact.replacement) if name and "::" not in name}
        if about.intersection(self.names) or any(key(name) in loose for name in self.names):
            return ITSELF
        # A name that the graph did not know when it was written, or does not know now.
        if any(name in about for name in map(last_name, self._symbols)) or any(
            last_name(name) in self.names for name in about
        ):
            return INSIDE
        if any(name.startswith(self._inside) for name in about):
            return INSIDE
        if about & self._around:
            return AROUND
        if fact.scope and self.paths and scope_key(fact.scope):
            return IN_SCOPE
        return NEIGHBOUR if about & self._neighbours else 0

    def is_in_scope(self, record: Record) -> bool:
        scope = scope_key(record.fact.scope)
        return not self.paths or any(holds(scope, path) for path in self.paths)
