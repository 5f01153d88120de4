"""Which methods stand in for which: through a base class, or by having the shape that a protocol asks for."""

from collections.abc import Callable, Iterator

from tenure.graph.link.marks import Target
from tenure.graph.link.names import Member, Names
from tenure.graph.link.units import Definition
from tenure.model.summary import ASKS_FOR, options

Fits = Callable[[Member, Member], bool]
"""Whether one method takes the same types as another, where that matters."""


def overrides(names: Names, cls: Definition, fits: Fits) -> Iterator[tuple[str, Target]]:
    """Each method of a class that overrides another, with that one."""
    own_parts = names.with_parts(cls)
    above = [known for known in names.lineage(cls) if known and known.unit.is_file and known not in own_parts]
    for name in cls.methods():
        for holder, _, (_, symbol, _) in (*_inherited(names, cls, above, name, fits), *_asked_for(names, cls, name)):
            if symbol and (own := cls.unit.entry(f"{cls.key}.{name}")) and own[1]:
                yield own[1], (holder.unit.path, symbol)


def _inherited(names: Names, cls: Definition, ancestors: list[Definition], name: str, fits: Fits) -> list[Member]:
    """With several bases there may be several, but none that another of them already overrides."""
    above = [(base, key, entry) for base in ancestors if (entry := base.unit.entry(key := f"{base.key}.{name}"))]
    if above and (own := cls.unit.entry(key := f"{cls.key}.{name}")):
        above = [member for member in above if fits((cls, key, own), member)]
    return [
        member
        for member in above
        if not any(other[0] is not member[0] and member[0] in names.lineage(other[0]) for other in above)
    ]


def _asked_for(names: Names, cls: Definition, name: str) -> Iterator[Member]:
    for unit in names.units.posting(ASKS_FOR, name, cls.unit):
        entry = unit.entry(ASKS_FOR + name)
        for option in options(entry[0]) if entry else ():
            protocol = unit.definition(option[1])
            if protocol and protocol not in names.lineage(cls) and _fits(names, cls, protocol):
                yield from names.members(protocol, name)[:1]


def _fits(names: Names, cls: Definition, protocol: Definition) -> bool:
    """Whether a class has all of a protocol's methods, with parameters of the same names, or of the same number."""
    for name in protocol.methods():
        own, asked = names.members(cls, name), names.members(protocol, name)
        if not own or not asked:
            return False
        mine, theirs = (holder.unit.definition(key) for holder, key, _ in (own[0], asked[0]))
        wanted = theirs.signature.parameters if theirs else ()
        given = mine.signature.parameters if mine else wanted
        if len(given) != len(wanted) if cls.unit.language.is_static else given[: len(wanted)] != wanted:
            return False
    return True
