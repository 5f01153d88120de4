"""Which methods stand in for which: through a base class, a subclass that joins them, or a protocol's shape."""

from collections.abc import Callable, Iterator

from tenure.graph.link.marks import Target
from tenure.graph.link.names import Member, Names
from tenure.graph.link.units import Definition
from tenure.model.summary import ASKS_FOR, IS_INTERFACE, SPELLED, options

Fits = Callable[[Member, Member], bool]
"""Whether one method takes the same types as another, where that matters."""
_Fitting = dict[tuple[Definition, Definition], bool]
"""Whether each class that has been tried has all the methods of a protocol."""


def overrides(names: Names, cls: Definition, fits: Fits) -> Iterator[tuple[str, Target]]:
    """Each method of a class that overrides another, with that one."""
    if not (methods := cls.methods()):
        return
    language = cls.unit.language
    above = [] if language.embeds else [known for known in names.after(cls, cls) if known.unit.is_file]
    has_protocols = language.embeds or not language.is_static  # any other compiler makes a class name its interfaces
    fitting: _Fitting = {}
    joined = _joined(names, cls)
    for name in methods:
        found = _inherited(names, cls, above, name, fits) if above else []
        for others in joined.get(name, ()):
            found += _inherited(names, cls, list(others), name, fits)
        if has_protocols:
            found += _asked_for(names, cls, name, fitting)
        for holder, _, (_, symbol, _) in found:
            if symbol and (own := cls.unit.entry(f"{cls.key}.{name}")) and own[1]:
                yield own[1], (holder.unit.path, symbol)


def fitted(names: Names, cls: Definition) -> set[Target]:
    """The interfaces that a class implements without saying so, where that is the language's only way."""
    if not (cls.unit.language.embeds and cls.symbol) or _is_protocol(cls):
        return set()
    lineage = names.lineage(cls)
    methods = {name for known in lineage if known and known.unit.is_file for name in known.methods()}
    asking = {protocol for name in methods for protocol in _asking(names, cls, name)}.difference(lineage)
    return {(protocol.unit.path, protocol.symbol) for protocol in asking if _fits(names, cls, protocol)}


def _inherited(names: Names, cls: Definition, ancestors: list[Definition], name: str, fits: Fits) -> list[Member]:
    """With several bases there may be several, but none that another of them already overrides."""
    above = [(base, key, entry) for base in ancestors if (entry := base.unit.entry(key := f"{base.key}.{name}"))]
    if not above:
        return above
    if own := cls.unit.entry(key := f"{cls.key}.{name}"):
        above = [member for member in above if fits((cls, key, own), member)]
    return [member for member in above if not any(_is_below(names, other[0], member[0]) for other in above)]


def _is_below(names: Names, cls: Definition, other: Definition) -> bool:
    """The parts of one class are each in the other's lineage, and neither is below the other."""
    return cls is not other and other in names.lineage(cls) and cls not in names.lineage(other)


def _joined(names: Names, cls: Definition) -> dict[str, set[tuple[Definition, ...]]]:
    """By method: the classes whose own it stands in for only in a subclass. So a mixin's does for those of the bases
    after it, and an inherited one for those of the interfaces that the subclass adds."""
    found: dict[str, set[tuple[Definition, ...]]] = {}
    language = cls.unit.language
    if language.embeds or any(part.flags & IS_INTERFACE for part in names.with_parts(cls)):
        return found
    own, methods = names.lineage(cls), set(cls.methods())
    for heir in names.descendants(cls):
        lineage = [known for known in names.lineage(heir) if known and known.unit.is_file]
        later = () if language.is_static else lineage[lineage.index(cls) :]
        by_name: dict[str, list[Definition]] = {}
        for other in lineage:
            if other not in own and (other.flags & IS_INTERFACE or other in later) and cls not in names.lineage(other):
                for name in methods.intersection(other.methods()):
                    if not other.flags & IS_INTERFACE or _implementer(names, heir, name) is cls:
                        by_name.setdefault(name, []).append(other)
        for name, others in by_name.items():
            found.setdefault(name, set()).add(tuple(others))
    return found


def _implementer(names: Names, cls: Definition, name: str) -> Definition | None:
    return next((holder for holder, _, _ in names.members(cls, name) if not holder.flags & IS_INTERFACE), None)


def _asked_for(names: Names, cls: Definition, name: str, known: _Fitting) -> Iterator[Member]:
    def fitting(own: Definition, protocol: Definition) -> bool:
        if (own, protocol) not in known:
            known[own, protocol] = _fits(names, own, protocol)
        return known[own, protocol]

    embeds = cls.unit.language.embeds
    for protocol in _asking(names, cls, name):
        if not embeds:
            fits = protocol not in names.lineage(cls) and fitting(cls, protocol)
        else:
            is_alike = not _is_protocol(cls) and _is_alike(
                (cls, f"{cls.key}.{name}"), (protocol, f"{protocol.key}.{name}")
            )
            fits = is_alike and any(fitting(each, protocol) for each in _borrowing(names, cls, name))
        if fits:
            yield from names.members(protocol, name)[:1]


def _asking(names: Names, cls: Definition, name: str) -> Iterator[Definition]:
    for unit in names.units.posting(ASKS_FOR, name, cls.unit):
        entry = unit.entry(ASKS_FOR + name) if unit.language is cls.unit.language else None
        yield from filter(None, (unit.definition(option[1]) for option in (options(entry[0]) if entry else ())))


def _is_protocol(cls: Definition) -> bool:
    entries = (cls.unit.entry(ASKS_FOR + name) for name in cls.methods()[:1])
    return any(option[1] == cls.key for entry in entries if entry for option in options(entry[0]))


def _borrowing(names: Names, part: Definition, name: str) -> Iterator[Definition]:
    """The classes whose method this is. One that embeds another may fit an interface that the other does not."""
    for whole in names.wholes(part):
        yield whole
        for heir in names.descendants(whole):
            if any(member[0] is part for member in names.members(heir, name)[:1]):
                yield heir


def _fits(names: Names, cls: Definition, protocol: Definition) -> bool:
    """Whether a class has all of a protocol's methods."""
    for asking in filter(None, names.lineage(protocol) if cls.unit.language.embeds else [protocol]):
        for name in asking.methods():
            own, asked = names.members(cls, name), names.members(protocol, name)
            if not own or not asked or not _is_alike(own[0][:2], asked[0][:2]):
                return False
    return True


def _is_alike(own: tuple[Definition, str], asked: tuple[Definition, str]) -> bool:
    """Whether two methods have the same types; failing those, parameters of the same names, or of the same number."""
    mine, theirs = (holder.unit.definition(key) for holder, key in (own, asked))
    wanted = theirs.signature.parameters if theirs else ()
    if not own[0].unit.language.is_static:
        return mine is None or mine.signature.parameters[: len(wanted)] == wanted
    spelled = [holder.unit.entry(key + SPELLED) for holder, key in (own, asked)]
    if all(spelled):
        return spelled[0] == spelled[1]
    return mine is not None and len(mine.signature.parameters) == len(wanted)
