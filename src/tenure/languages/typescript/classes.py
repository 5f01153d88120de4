"""Whatever has members: classes, interfaces, enums, object types and object literals."""

from collections.abc import Callable

from tree_sitter import Node

from tenure.languages.builder import Builder, parts, text
from tenure.languages.typescript import CALL_SIGNATURE, CONSTRUCTOR, INDEX_SIGNATURE, jsdoc
from tenure.languages.typescript.annotations import Annotations
from tenure.languages.typescript.functions import first_known, held
from tenure.languages.typescript.scopes import MAX_ITEMS, Binding, Holder, Slot
from tenure.languages.typescript.syntax import FUNCTIONS, first_part, keyed, modifiers, property_name, unwrapped
from tenure.model.summary import (
    ASKS_FOR,
    CALL,
    CLASS_OF,
    DEFINITION,
    IMPORT,
    INSTANCE,
    IS_CLASS,
    IS_CLOSURE,
    IS_TUPLE,
    ITEM,
    MEMBER,
    NAME,
    PRIMITIVE,
    SELF,
    TEXT,
    UNKNOWN,
    VARIABLE,
    Expr,
    builtin,
    either,
)

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
PLAIN_OBJECT = builtin("PlainObject")
"""An object that holds nothing of the project's."""


class Classes(Annotations):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self._accessors: dict[tuple[str, str], str] = {}
        """The symbols of object literals' methods, which a getter and its setter share."""
        self.fillers |= {"class": self.class_, "object": self._object, "object_type": self._object_type}

    def class_(self, node: Node, slot: Slot) -> Expr:
        """A class or an interface. Those that share a name are one."""
        outer, mark = self.frame, self.mark()
        body, own_name = node.child_by_field_name("body"), node.child_by_field_name("name")
        if slot.name is None:
            name = self.word(own_name) if own_name else "<class>"
            slot = Slot(None, f"{outer.key}.{name}", self.new_symbol(name), own_name or node.child(0), node)
        holder = self._named_holder(slot)
        frame = self.frame = outer.inside(holder.key, holder.symbol)
        if own_name and node.type == "class":
            binding = Binding(self.word(own_name), (DEFINITION, holder.key), holder=holder)
            self.enter(self.types, binding.name, self.enter(self.names, binding.name, binding))
        holder.type_parameters = self.type_parameters(node) or holder.type_parameters
        start = node.start_byte
        for part in node.named_children:
            if part.type == "decorator":
                self.value(part)
                start = part.end_byte
            elif part.type in ("class_heritage", "extends_type_clause"):
                self._heritage(part, holder)
        frame.holder, frame.this, frame.maker = holder, (SELF, holder.key), None
        self._members(body, holder, holder.symbol)
        self.leave(mark)
        self.frame = outer
        kind = "interface" if node.type == "interface_declaration" else "class"
        if kind == "interface" and not holder.bases and _is_contract(body):
            for name in holder.methods:
                self.out.bind(ASKS_FOR + name, (DEFINITION, holder.key))
        self.declare(slot, kind, start, body.start_byte if body else node.end_byte)
        return (DEFINITION, holder.key)

    def _named_holder(self, slot: Slot) -> Holder:
        earlier = slot.binding.holder if slot.binding else None
        if earlier and earlier.symbol == slot.symbol:
            return earlier
        holder = self.new_holder(slot.key, slot.symbol)
        # Only the prelude can mean the built-in tuple by this name.
        is_tuple = holder.key == "Tuple" and self.out.source.startswith(b"// prelude")
        holder.flags = IS_CLASS | (IS_CLOSURE * self.frame.is_local) | (IS_TUPLE * is_tuple)
        if slot.binding:
            slot.binding.holder = holder
        return holder

    def _heritage(self, node: Node, holder: Holder) -> None:
        for part in parts(node):
            if part.type == "implements_clause":
                self._heritage(part, holder)
            elif part.type in ("type_identifier", "nested_type_identifier", "generic_type"):
                name = part.named_children[0] if part.type == "generic_type" else part
                self.extend(holder, name, self.type_name(self.word(name))[0], self.type_arguments(part))
            elif written := part.child_by_field_name("value") if part.type == "extends_clause" else part:
                base, arguments = self.callee(written)[0], self.type_arguments(part)
                holder.base_name = self.extend(holder, written, base, arguments, first=True)
                # A mixin, `Timestamped(Base)`, builds on the classes that it is given.
                while written.type == "call_expression" and (given := parts(written.child_by_field_name("arguments"))):
                    written = given[0]
                    if written.type == "identifier" and (binding := self.names.get(self.word(written))):
                        holder.bases.append((INSTANCE, self.read(binding), ()))

    def callee(self, node: Node) -> tuple[Expr, str, Node]:
        raise NotImplementedError

    def extend(self, holder: Holder, node: Node, base: Expr, arguments: tuple[Expr, ...], first: bool = False) -> str:
        """Give a class a base, and return the base's own name."""
        name = own_name(base) or self.word(node)[-80:].rpartition(".")[2]
        holder.bases.insert(0 if first else len(holder.bases), (INSTANCE, base, arguments))
        self.out.subclass(name, holder.key)
        self.use("inherits", node, base)
        return name

    def _members(self, body: Node | None, holder: Holder, prefix: str) -> None:
        decorators: list[Node] = []
        for node in body.named_children if body else ():
            kind = node.type
            if kind == "decorator":
                decorators.append(node)
            elif kind in _METHODS or kind in _FIELDS:
                self._member(node, holder, prefix, decorators)
                decorators = []
            elif kind in ("call_signature", "construct_signature"):
                entry = f"{holder.key}.{CALL_SIGNATURE}"
                self.function(node, Slot(key=entry, name=node, holder=holder), entry)
            elif kind == "index_signature":
                holder.items.append(self.field(node, "type"))
            elif kind == "class_static_block":
                this, self.frame.this = self.frame.this, (DEFINITION, holder.key)
                self.children(node)
                self.frame.this = this
            else:
                self.value(node)

    def _member(self, node: Node, holder: Holder, prefix: str, decorators: list[Node]) -> None:
        place = node.child_by_field_name("name") or node.child_by_field_name("property")
        if place is None:
            self.children(node)
            return
        name, marks, outer = property_name(place), modifiers(node, place), self.frame
        entry = holder.entry(name)
        symbol = self.reserve_symbol(f"{prefix}.{name}") if prefix else ""
        this = (CLASS_OF, (SELF, holder.key)) if "static" in marks else outer.this
        slot = Slot(None, entry, symbol, place, node, holder, this)
        self.frame = outer.inside(entry, symbol)
        self.frame.this = this
        self.walk_key(place)
        for decorator in decorators + (node.children_by_field_name("decorator") if "decorator" in marks else []):
            self.value(decorator)
        if node.type in _FIELDS:
            self._field(node, name, slot, holder)
        else:
            self.depth += 1
            value = self.function(node, slot, entry)
            self.depth -= 1
            self.out.bind(entry, UNKNOWN if "set" in marks else value, symbol)
            holder.declared.add(name)
            if name != CONSTRUCTOR:
                holder.methods[keyed(name)] = None
        self.frame = outer

    def _field(self, node: Node, name: str, slot: Slot, holder: Holder) -> None:
        written, source = node.child_by_field_name("type"), node.child_by_field_name("value")
        declared = self.value(written) if written else self.stated_types(node).get(jsdoc.OWN, UNKNOWN)
        value = self.named_value(source, slot.expecting(lambda: declared))
        is_function = source is not None and unwrapped(source).type in FUNCTIONS
        if is_function or (written is not None and (first_part(written) or written).type == "function_type"):
            holder.methods[keyed(name)] = None
        if declared != UNKNOWN:
            holder.declared.add(name)
        self.declare_data(slot, "field", slot.name or node)
        self.out.bind(slot.key, self.stored(name, source, held(declared, value)), slot.symbol)

    def stored(self, name: str, source: Node | None, value: Expr) -> Expr:
        """What a variable, field or property holds, once the frameworks have added what they know."""
        return value

    def named_value(self, source: Node | None, slot: Slot) -> Expr:
        """The value of a variable or field. In `name = wrap(() => ...)`, the name also stands for that function."""
        inner = source
        while slot.symbol and inner is not None and inner.type == "call_expression" and _may_wrap(inner):
            inner = next(reversed(parts(inner.child_by_field_name("arguments"))), None)
        if inner is source or inner is None or inner.type not in FUNCTIONS:
            return self.value(source, slot)
        wrapped = Binding("")
        self.planned[inner.id] = Slot(symbol=slot.symbol, binding=wrapped)
        value = self.value(source, slot)
        return either(value, (DEFINITION, wrapped.function_key)) if wrapped.function_key else value

    def enum(self, node: Node, slot: Slot) -> Expr:
        holder, outer = self._named_holder(slot), self.frame
        body = node.child_by_field_name("body")
        for part in parts(body):
            place = part.child_by_field_name("name") or part
            name = self.key_name(place)
            member = Slot(symbol=f"{slot.symbol}.{name}", name=place, whole=part)
            self.frame = outer.inside(holder.key, member.symbol)
            value = self.value(part.child_by_field_name("value"), Slot(name=place))
            self.out.bind(holder.entry(name), value if value[0] == TEXT else PRIMITIVE, member.symbol)
            self.declare_data(member, "field", part)
        self.frame = outer
        self.declare(slot, "enum", node.start_byte, body.start_byte if body else node.end_byte)
        return (DEFINITION, holder.key)

    def _object_type(self, node: Node, slot: Slot) -> Expr:
        inner = parts(node)
        if not inner:
            return UNKNOWN
        mapped = next((part for part in inner[0].named_children if part.type == "mapped_type_clause"), None)
        if mapped is not None:
            return self._mapped_type(inner[0], mapped)
        holder = self.new_holder()
        self._members(node, holder, slot.symbol)
        return holder.instance

    def _mapped_type(self, node: Node, clause: Node) -> Expr:
        mark, keys = self.mark(), clause.child_by_field_name("type")
        name = self.word(clause.child_by_field_name("name") or clause)
        source = self.value(first_part(keys) if keys and keys.type == "index_type_query" else keys)
        self.enter(self.types, name, Binding(name, (VARIABLE, name, PRIMITIVE)))
        self.field(clause, "alias")
        value = self.field(node, "type")
        self.leave(mark)
        # `{[K in keyof T]: T[K]}` has the members of T.
        keeps_members = keys is not None and keys.type == "index_type_query" and f"[{name}]" in self.word(node)
        return source if keeps_members else builtin("Record", PRIMITIVE, value)

    def _object(self, node: Node, slot: Slot) -> Expr:
        holder = self.new_holder()
        expected = self.once(slot.expected)
        values, spread = [], []
        for part in node.named_children:
            kind = part.type
            if kind == "spread_element":
                spread.append(self.value(first_part(part)))
            elif kind == "shorthand_property_identifier":
                values.append(self.put(holder, self.word(part), self.value(part)))
            elif place := part.child_by_field_name("key" if kind == "pair" else "name"):
                values.append(self._property(part, place, holder, slot, expected))
            else:
                self.value(part)
        # As bases, what is spread gives way to the object's own methods; but only a base with a name is followed.
        if spread and holder.methods:
            holder.bases += [part for part in reversed(spread) if part[0] != CALL]
        others = spread and [part for part in spread[:MAX_ITEMS] if part not in holder.bases]
        if holder.methods and expected and expected() != UNKNOWN:
            holder.bases.append(expected())
        values = [value for value in values if value != UNKNOWN]
        if slot.name is not None and values:
            holder.items += values
        elif slot.name is None and not values and not holder.bases:
            del self.holders[holder.key]
            return either(*others) if others else PLAIN_OBJECT
        return either(holder.instance, *others)

    def _property(self, node: Node, place: Node, holder: Holder, home: Slot, wanted: Callable[[], Expr] | None) -> Expr:
        """One member of an object literal. A function is a symbol if it is a method, or if the object has a name."""
        name, is_method = self.key_name(place), node.type == "method_definition"
        source = node if is_method else node.child_by_field_name("value")
        kind = unwrapped(source).type if source else ""
        expected = (lambda: _member_type(wanted(), name)) if wanted else None
        is_named = bool(home.symbol) or home.name is not None
        if not is_method and not (kind in FUNCTIONS and is_named):
            prefix = f"{home.symbol}.{name}".lstrip(".") if is_named and kind == "object" else ""
            this = holder.instance if kind in FUNCTIONS else None
            constant = place if home.name is not None and kind in ("string", "object") else None
            value = self.value(source, Slot(expected, "", prefix, constant, this=this))
            return self.put(holder, name, value if home.name is None else self.stored(name, source, value))
        marks = modifiers(node, place)
        twin = self._accessors.get((holder.key, name))
        symbol = twin or self.new_symbol(name, home.symbol if is_named else None)
        self._accessors[holder.key, name] = symbol
        slot = Slot(expected, holder.entry(name), symbol, place, node, holder, holder.instance)
        self.depth += 1
        value = self.function(node, slot) if is_method else self.value(source, slot)
        self.depth -= 1
        holder.methods[keyed(name)] = None
        # Whoever is given the object may call its methods.
        self.mention(place, self.out.bind(slot.key, UNKNOWN if "set" in marks else value, symbol))
        return (NAME, slot.key)

    def put(self, holder: Holder, name: str, value: Expr) -> Expr:
        if value in (UNKNOWN, PLAIN_OBJECT, PRIMITIVE):
            return UNKNOWN
        return self.out.bind(holder.entry(name), value)

    def once(self, expected: Callable[[], Expr] | None) -> Callable[[], Expr] | None:
        if expected is None:
            return None
        known: list[Expr] = []

        def shared() -> Expr:
            if not known:
                known.append(self.share(expected()))
            return known[0]

        return shared


def _is_contract(body: Node | None) -> bool:
    """Whether an interface has enough methods that whatever has them all is meant to implement it."""
    methods = [member for member in parts(body) if member.type == "method_signature"]
    return len({text(method.named_children[0]) for method in methods}) > 1


def _may_wrap(call: Node) -> bool:
    """Not so `items.map(...)`."""
    function = call.named_children[0]
    return function.type != "member_expression" or (function.text or b"").startswith(b"React.")


def _member_type(wanted: Expr, name: str) -> Expr:
    if wanted == UNKNOWN:
        return UNKNOWN
    return first_known((MEMBER, wanted, keyed(name)), (ITEM, wanted, -1, INDEX_SIGNATURE))


def own_name(target: Expr) -> str:
    """The name that something imported or reached as a member has at home."""
    name: str = target[2] if target[0] in (IMPORT, MEMBER) else ""
    return "" if name == "default" else name
