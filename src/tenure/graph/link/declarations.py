"""The symbols that a name or a member stands for, whatever those hold."""

from collections.abc import Iterable

from tenure.graph.link.inference import Inference
from tenure.graph.link.marks import Target, symbols
from tenure.graph.link.mentions import Loose
from tenure.graph.link.names import Member
from tenure.graph.link.units import Unit
from tenure.graph.link.values import CLASS, FUNCTION, HAVE_LINEAGE, MODULE, PLACE, WHOLE_MEMBER, Value, Values
from tenure.model.summary import ARITY, DEFINITION, IS_ALIAS, IS_CLASS, IS_PROPERTY, Entry

# The role of a symbol: naming a property runs it, and calling a plain function runs nothing else.
OTHER, PROPERTY, PLAIN_FUNCTION = range(3)

Roles = dict[Target, int]
Declared = tuple[Roles, Loose]


class Declarations:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._names = inference.names

    def counting(self, unit: Unit, found: tuple[Member, ...]) -> Roles:
        """Of a member's declarations along a lineage, those that a use means."""
        if len(found) == 1 or not found[0][0].shape.whole or not unit.language.is_static:
            return _first_declared(found)
        twins = self._names.twins(found, unit)
        return {target: role for twin in twins or found[:1] for target, role in _first_declared([twin]).items()}

    def placed(self, unit: Unit, targets: Values, kind: str) -> Declared:
        """`targets` is what `Names` found."""
        roles: Roles = {}
        loose: Loose = []
        for target in targets:
            if target.kind == PLACE and target.origin.is_file:
                if (entry := target.origin.entry(target.name))[1]:
                    roles[target.origin.path, entry[1]] = _role(entry)
                else:
                    roles |= held_roles(self._inference.held(target.origin, target.name))
            elif target.kind == WHOLE_MEMBER:
                whole = frozenset([value for value in self._inference.whole(target.origin) if value.kind != MODULE])
                _add(roles, loose, self.member(unit, whole, target.name, kind))
        return roles, loose

    def member(self, unit: Unit, receivers: Values, name: str, kind: str) -> Declared:
        members = self._inference.members
        holders: list[Value] = []
        for receiver in receivers:
            holders += members.holders(receiver)
        roles: Roles = {}
        loose: Loose = []
        lacking = []
        is_built_in = False
        for holder in holders:
            if holder.kind == MODULE:
                exported = self._names.exported(holder.origin, name)
                _add(roles, loose, self.placed(unit, exported, kind))
                lacking += [] if exported else [holder.origin.path]
            elif holder.kind == FUNCTION:
                entry = holder.origin.unit.entry(f"{holder.origin.key}.{name}")
                if entry and entry[1] and holder.origin.unit.is_file:
                    roles[holder.origin.unit.path, entry[1]] = OTHER
            elif holder.kind not in HAVE_LINEAGE:
                continue
            elif found := members.declared(holder, name):
                roles |= self.counting(unit, found) or self._passed_on(holder, name)
                is_built_in = unit.language.is_static
            elif models := members.queried(holder):
                _add(roles, loose, self.member(unit, models, name, kind))
            elif found := members.below(holder, name):
                for member in found:
                    roles |= _first_declared([member])
            elif holder.origin.unit.is_file and holder.origin.symbol:
                lacking.append(f"{holder.origin.unit.path}::{holder.origin.symbol}")
        if not roles and not is_built_in:
            name = name.partition(ARITY)[0]
            for place in lacking:
                loose.append(("missing", name, place))
            if all(map(self._may_be_anything, holders)) and not name.startswith("__"):
                loose.append(("guess", name, kind))
        return roles, loose

    def _passed_on(self, holder: Value, name: str) -> Roles:
        """What a member that is no symbol itself holds, as in `{ save }`."""
        return held_roles(self._inference.members.of(holder.alone, name)) if holder.origin.unit.is_file else {}

    def _may_be_anything(self, holder: Value) -> bool:
        """A project's class that lacks a member may get it in a way that inference does not follow."""
        if holder.kind not in HAVE_LINEAGE:
            return holder.kind == FUNCTION and bool(holder.origin.shape.decorators)
        return holder.origin.unit.is_file and None not in self._names.lineage(holder.origin)


def held_roles(values: Values) -> Roles:
    """The functions and classes that something else holds."""
    return dict.fromkeys(symbols(values, FUNCTION, CLASS), OTHER)


def _add(roles: Roles, loose: Loose, more: Declared) -> None:
    roles |= more[0]
    loose += more[1]


def _first_declared(members: Iterable[Member]) -> Roles:
    for holder, _, entry in members:
        if entry[1]:
            return {(holder.unit.path, entry[1]): _role(entry)} if holder.unit.is_file else {}
    return {}


def _role(entry: Entry) -> int:
    written, _, shape = entry
    if shape is None or shape[0] & (IS_CLASS | IS_ALIAS):
        return OTHER
    return PROPERTY if shape[0] & IS_PROPERTY else PLAIN_FUNCTION if written[0] == DEFINITION else OTHER
