"""What needs no inference: where a name is declared, and how classes descend from each other."""

from typing import cast

from tenure.graph.link.memo import Memo
from tenure.graph.link.projects import Projects, nearness
from tenure.graph.link.units import Definition, Unit, Units
from tenure.graph.link.values import MODULE, NOTHING, OUTSIDE, PLACE, WHOLE_MEMBER, Value, Values, ValueTable, union
from tenure.languages.language import Language
from tenure.model.summary import (
    BUILTIN,
    DECLARES,
    DEFINITION,
    EITHER,
    EXTENDS,
    EXTENSION,
    FIRST,
    IMPORT,
    INSTANCE,
    IS_ALIAS,
    IS_CLASS,
    LENDERS,
    MEMBER,
    NAME,
    PART_OF,
    PREPENDED,
    PUBLIC,
    STARS,
    WHOLE,
    Entry,
    Expr,
    folder_namespace,
    options,
)

Lineage = tuple[Definition | None, ...]
"""A class and its ancestors, in the order in which members are looked for. None is any base from outside."""

Member = tuple[Definition, str, Entry]
"""The class that declares a member, its key there, and its entry."""

_ALL = ["*"]
_FUEL = 64
_MAX_DESCENDANTS = 200
_MAX_OUTSIDE_NAME = 120


class Names:
    """Answers are places, modules and outside things: see `values`."""

    def __init__(self, units: Units, table: ValueTable) -> None:
        self.units = units
        self.table = table
        self.memo = memo = Memo(units.recorder, _FUEL)
        self.projects = Projects(units, memo)
        self.find = memo.remembering(self._find, 1, NOTHING)
        self.exported = memo.remembering(self._exported, 1, NOTHING)
        self.modules = memo.remembering(self._modules, 0, ())
        self.members = memo.remembering(self._members, 0, ())
        self.descendants = memo.remembering(self._descendants, 0, ())
        self.wholes = memo.remembering(self._wholes, 1, ())
        self._known_lineage = memo.remembering(self._lineage, 1, ())
        self._known_classes = memo.remembering(self._held_classes, 1, set())
        self._known_homes = memo.remembering(units.homes_of, 0, None)
        self._known_stars = memo.remembering(self._stars, 0, [])
        self._known_namespaces = memo.remembering(self._seen_namespaces, 0, frozenset[Unit]())
        self._known_extensions = memo.remembering(self._extensions, 0, NOTHING)
        self._preludes: dict[str, Unit] = {}

    def lineage(self, definition: Definition) -> Lineage:
        return self._known_lineage(definition) or (definition,)

    def has_known_bases(self, definition: Definition) -> bool:
        return all(self._classes(definition.unit, base) for base in definition.shape.bases)

    def with_parts(self, definition: Definition) -> list[Definition]:
        """A class or a part, with the other parts of the same class."""
        if not definition.unit.language.has_parts:
            return [definition]
        wholes = {definition, *self.wholes(definition)}
        lineage = filter(None, self.lineage(definition))
        return [known for known in lineage if known in wholes or wholes.intersection(self.wholes(known))]

    def after(self, definition: Definition, cls: Definition) -> list[Definition]:
        """What follows a definition and its parts in the lineage of a class, which may be itself."""
        own = self.with_parts(definition)
        lineage = [known for known in self.lineage(cls) if known]
        start = lineage.index(definition) if definition.unit.language.has_prepended and definition in lineage else 0
        return [known for known in lineage[start:] if known not in own]

    def lent(self, definition: Definition, name: str) -> tuple[Member, ...]:
        """The declarations of a method that a class has from the modules which extend it."""
        for holder, key, _ in self.members(definition, LENDERS):
            for lender in sorted(self._known_classes(holder.unit, key), key=Definition.order):
                if found := self.members(lender, name):
                    return found
        return ()

    def twins(self, found: tuple[Member, ...], unit: Unit) -> list[Member]:
        """The first of these members, and those that other parts of its class declare too, as for another platform.
        A file that declares one means its own."""
        own = self.with_parts(found[0][0])
        twins = [member for member in found if member[0] in own and member[2][1]]
        return [member for member in twins if member[0].unit is unit] or twins

    def builtin(self, unit: Unit, name: str) -> Values:
        return self.find(self.prelude(unit), name)

    def builtin_class(self, unit: Unit, name: str) -> Definition | None:
        return self.prelude(unit).definition(name)

    def prelude(self, unit: Unit) -> Unit:
        name = unit.language.name
        return self._preludes.get(name) or self._preludes.setdefault(name, self.units.unit("", unit.language))

    def imported(self, unit: Unit, specifier: str, name: str) -> Values:
        modules = self.modules(unit, specifier)
        if not modules:
            if unit.rules.package(specifier) is None:
                return NOTHING
            outside = self.table.make(OUTSIDE, None, specifier)
            return self.outside_member(unit, outside, name) if name else outside.alone
        if not name:
            return union([self._whole(module) for module in modules])
        for module in modules:
            # A package that imports a name from itself can only mean its submodule.
            if found := (module is unit and self._submodule(module, name)) or self._seen_from(unit, module, name):
                return found
        return NOTHING

    def outside_member(self, unit: Unit, outside: Value, name: str) -> Values:
        if outside.name in unit.language.prelude_modules and (known := self.builtin(unit, name)):
            return known
        if unit.language.embeds and outside.name.endswith("()"):
            # With no subclasses, whatever comes of an outside object is from outside too.
            return self.table.make(OUTSIDE, None, outside.name[:-2]).alone
        if "()." in outside.name or len(outside.name) > _MAX_OUTSIDE_NAME:
            return NOTHING
        return self.table.make(OUTSIDE, None, f"{outside.name}.{name}").alone

    def static(self, unit: Unit, expr: Expr, in_classes: bool = False) -> Values | None:
        """What a dotted name declares; None if it takes inference to tell."""
        operator = expr[0]
        if operator == NAME:
            return self.find(unit, expr[1])
        if operator == IMPORT:
            return self.imported(unit, expr[1], expr[2])
        if operator == BUILTIN:
            return self.builtin(unit, expr[1])
        found: list[Values | None] = [None]
        if operator == EITHER and len(expr) > 1:
            found = [self.static(unit, option, in_classes) for option in expr[1:]]
        elif operator == MEMBER and (receivers := self.static(unit, expr[1], in_classes)):
            found = [self._static_member(unit, receiver, expr[2], in_classes) for receiver in receivers]
        return None if None in found else union(cast("list[Values]", found))

    def _static_member(self, unit: Unit, receiver: Value, name: str, in_classes: bool) -> Values | None:
        if receiver.kind == MODULE:
            return self.projects.usable(unit, self.exported(receiver.origin, name))
        if receiver.kind == OUTSIDE:
            return self.outside_member(unit, receiver, name)
        if in_classes and receiver.kind == PLACE:
            return self._follow(receiver.origin, f"{receiver.name}.{name}")
        return None

    def _find(self, unit: Unit, key: str) -> Values:
        """What a name means inside a file, through any imports."""
        if unit.entry(key) is not None or not unit.path:
            return self._follow(unit, key)
        starred = NOTHING if unit.language.export_prefix else self._starred(unit, key)
        return starred or self.builtin(unit, key)

    def _follow(self, unit: Unit, key: str) -> Values:
        """The entry itself, or what it names if it only passes a name on."""
        entry = unit.entry(key)
        if entry is None:
            return NOTHING
        found = None if entry[1] or entry[2] or "#" in key or key[-1:] == ")" else self.static(unit, entry[0])
        # Reading a local is free, so a circle through one must still pay for this entry.
        for value in found or ():
            if value.kind == PLACE and "#" in value.name:
                found = None
        return self.table.make(PLACE, unit, key).alone if found is None else found

    def _exported(self, module: Unit, name: str) -> Values:
        if module.language.has_namespaces and not module.is_file:
            places = self.units.declaring(DECLARES, module.path, name)
            return union([self._follow(*place) for place in places]) or self._submodule(module, name)
        prefix = module.language.export_prefix
        found = self._follow(module, prefix + name) or self._starred(module, name) or self._submodule(module, name)
        if found or not prefix:
            return found
        if name == module.language.default_export:
            return self._follow(module, prefix + WHOLE) or self.table.make(MODULE, module).alone
        return self.table.make(WHOLE_MEMBER, module, name).alone if module.entry(prefix + WHOLE) else NOTHING

    def _whole(self, module: Unit) -> Values:
        prefix = module.language.export_prefix
        whole = self._follow(module, prefix + WHOLE) if prefix else NOTHING
        return whole | {self.table.make(MODULE, module)}

    def _starred(self, unit: Unit, name: str) -> Values:
        stars = unit.entry(STARS)
        if stars is None or (unit.language.export_prefix and name == unit.language.default_export):
            return NOTHING
        if name.startswith(EXTENSION):
            seen = self.projects.usable(unit, self._known_extensions(self._known_namespaces(unit), name))
            return seen if unit.is_test or not seen else frozenset([each for each in seen if not each.origin.is_test])
        inner = around = NOTHING
        # A file may see dozens of namespaces, and most of the names that it seeks there are in one or none.
        homes = self._homes(unit.language, name)
        for star in self._known_stars(unit):
            if not isinstance(star, Unit):  # a path, which may pass through imports and end at a class
                within = [each for each in self.static(unit, star, in_classes=True) or () if each.kind != OUTSIDE]
                if found := union([self._static_member(unit, each, name, True) or NOTHING for each in within]):
                    return found
            elif not _may_have(star, homes):
                continue
            elif self._is_public(star, name) and (found := self._seen_from(unit, star, name)):
                if not star.language.has_namespaces or any(each.kind != MODULE for each in found):
                    return found | around if around else found
                inner = inner or found  # importing a namespace does not let those within it hide a type
                # Being in one does, but only where the inner one is built with this file. So both are kept.
                if not around and unit.entry(DECLARES + star.path):
                    around = found
        return inner

    def _homes(self, language: Language, name: str) -> frozenset[str] | None:
        """The only namespaces in which a name can mean anything; None if it may in any."""
        is_file = language.file_name_suffix and name.endswith(language.file_name_suffix)
        return self._known_homes(name) if language.has_namespaces and not is_file else None

    def _stars(self, unit: Unit) -> list[Unit | Expr]:
        """What a file takes names over from, the one that counts first."""
        stars = unit.entry(STARS)
        found: list[Unit | Expr] = []
        for star in reversed(options(stars[0])) if stars else ():
            found += [star] if star[0] != IMPORT or star[2] else self.modules(unit, star[1])
        return found

    def _seen_namespaces(self, unit: Unit) -> frozenset[Unit]:
        stars = unit.entry(STARS)
        return frozenset(each for star in (options(stars[0]) if stars else ()) for each in self.modules(unit, star[1]))

    def _extensions(self, namespaces: frozenset[Unit], name: str) -> Values:
        homes = self._known_homes(name)
        return union([self.exported(module, name) for module in namespaces if _may_have(module, homes)])

    def _seen_from(self, unit: Unit, module: Unit, name: str) -> Values:
        """Several programs in one repository may each declare a name in the same namespace. The nearest is meant."""
        found = self.exported(module, name)
        if module.is_file or not module.language.has_namespaces:
            return found
        found = self.projects.usable(unit, found)
        if not found:
            return found
        if len(found) == 1:
            [only] = found
            return found if unit.is_test or only.kind != PLACE or not only.origin.is_test else NOTHING
        ranked = {
            value: nearness(unit, value.origin) if value.kind == PLACE else 0
            for value in found
            if unit.is_test or value.kind != PLACE or not value.origin.is_test
        }
        nearest = max(ranked.values(), default=0)
        return frozenset([value for value, near in ranked.items() if near == nearest])

    def _is_public(self, module: Unit, name: str) -> bool:
        public, private = module.entry(PUBLIC), module.language.private_prefix
        listed = [option[1] for option in options(public[0])] if public else _ALL
        return name in listed or ("*" in listed and not (private and name.startswith(private)))

    def _submodule(self, module: Unit, name: str) -> Values:
        path = module.rules.submodule(module.path, name, self.units)
        return self.table.make(MODULE, self.units.unit(path, module.language)).alone if path else NOTHING

    def _modules(self, unit: Unit, specifier: str) -> tuple[Unit, ...]:
        paths = unit.rules.locate(specifier, unit.path, self.units) if unit.is_file else ()
        return tuple(self.units.unit(path, unit.language) for path in paths)

    def _classes(self, unit: Unit, expr: Expr) -> set[Definition]:
        """The classes that a base's expression names, through variables and aliases."""
        operator = expr[0]
        if operator == INSTANCE:
            return self._classes(unit, expr[1])
        if operator == FIRST and (unit.language.is_static or unit.language.has_namespaces):
            return next(filter(None, (self._classes(unit, option) for option in expr[1:])), set())
        if operator in (EITHER, FIRST):
            return {found for option in expr[1:] for found in self._classes(unit, option)}
        if operator == DEFINITION:
            definition = unit.definition(expr[1])
            if definition and definition.flags & IS_ALIAS:
                return self._known_classes(unit, f"{expr[1]}()")
            return {definition} if definition and definition.flags & IS_CLASS else set()
        classes: set[Definition] = set()
        for target in self.static(unit, expr, in_classes=True) or ():
            if target.kind == PLACE:
                classes |= self._known_classes(target.origin, target.name)
        if not classes and operator == MEMBER and unit.language.is_static:  # a nested class is inherited too
            for outer in self._classes(unit, expr[1]):
                for holder, key, _ in self.members(outer, expr[2])[:1]:
                    classes |= self._known_classes(holder.unit, key)
        return classes

    def _held_classes(self, unit: Unit, key: str) -> set[Definition]:
        entry = unit.entry(key)
        return self._classes(unit, entry[0]) if entry else set()

    def _lineage(self, definition: Definition) -> Lineage:
        own = [definition, *self._parts(definition)]
        parents: list[Definition] = []
        is_open = False
        for part in own:
            for base in part.shape.bases:
                found = [known for known in self._classes(part.unit, base) if known not in own]
                parents += sorted(found, key=Definition.order)
                is_open = is_open or not found
        if definition.shape.whole and not definition.symbol:
            parents += self.wholes(definition)
        lines = [self.lineage(parent) for parent in parents]
        if definition.unit.language.is_static:  # naming a base that another already has says nothing about the order
            parents = [parent for parent in parents if not any(parent in line[1:] for line in lines)]
        is_open = is_open or any(None in line for line in lines)
        inherited = [[known for known in line if known and known not in own] for line in lines]
        merged = inherited[0] if len(inherited) == 1 else _merge([*inherited, list(parents)])
        if definition.unit.language.embeds and len(parents) > 1:
            nearest = {part for parent in parents for part in self.with_parts(parent)}
            merged.sort(key=lambda known: known not in nearest)
        line = [*own, *merged]
        if definition.unit.language.has_prepended and (ahead := self._prepended(own)):
            line.sort(key=lambda known: known in own or known not in ahead)
        return (*line, None) if is_open else tuple(line)

    def _prepended(self, parts: list[Definition]) -> set[Definition | None]:
        modules = [known for part in parts for known in self._known_classes(part.unit, f"{part.key}.{PREPENDED}")]
        return {known for module in modules for known in self.lineage(module)}

    def _parts(self, definition: Definition) -> list[Definition]:
        if not definition.unit.language.has_parts or not definition.symbol:
            return []
        found: dict[Definition, None] = {}
        for namespace in ("", folder_namespace(definition.unit.path)):
            for unit, key in self.units.declaring(PART_OF, namespace, definition.name):
                entry = unit.entry(key) if unit.language is definition.unit.language else None
                for part in (unit.definition(option[1]) for option in (options(entry[0]) if entry else ())):
                    if part and part is not definition and definition in self.wholes(part):
                        found[part] = None
        return list(found)

    def _wholes(self, part: Definition) -> tuple[Definition, ...]:
        """The classes that a part adds to. A partial class is among its own."""
        found = self._classes(part.unit, part.shape.whole) if part.shape.whole else ()
        return tuple(sorted(found, key=Definition.order))

    def _members(self, definition: Definition, name: str) -> tuple[Member, ...]:
        """Every declaration of a member along the lineage, the one that counts first."""
        found = []
        for holder in self.lineage(definition):
            if holder is not None and (entry := holder.unit.entry(key := f"{holder.key}.{name}")):
                found.append((holder, key, entry))
        return tuple(found)

    def _descendants(self, definition: Definition) -> tuple[Definition, ...]:
        """The classes below this one, nearest first; none if they are too many to tell anything."""
        family = [definition]
        for parent in family if definition.unit.is_file else ():
            key = EXTENDS + parent.name
            for unit in self.units.posting(EXTENDS, parent.name, parent.unit):
                entry = unit.entry(key)
                for option in options(entry[0]) if entry else ():
                    child = unit.definition(option[1])
                    if child is not None and child not in family and parent in self.lineage(child):
                        family.append(child)
            if len(family) > _MAX_DESCENDANTS:
                return ()
        return tuple(family[1:])


def _may_have(module: Unit, homes: frozenset[str] | None) -> bool:
    """`homes` are those of a name. They say nothing of files."""
    return homes is None or module.is_file or module.path in homes


def _merge(lines: list[list[Definition]]) -> list[Definition]:
    """C3 linearisation. Where no order is consistent, the leftmost class goes first."""
    merged: list[Definition] = []
    while lines := [line for line in lines if line]:
        later = {known for line in lines for known in line[1:]}
        head = next((line[0] for line in lines if line[0] not in later), lines[0][0])
        merged.append(head)
        lines = [[known for known in line if known is not head] for line in lines]
    return merged
