"""Variables and assignments, with what JavaScript builds from them: prototypes, methods and CommonJS exports."""

from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript import EXPORT, jsdoc
from tenure.languages.typescript.annotations import item_of
from tenure.languages.typescript.calls import Calls
from tenure.languages.typescript.expressions import EXPORTS, MODULE
from tenure.languages.typescript.functions import first_known, held
from tenure.languages.typescript.scopes import NOWHERE, Binding, Holder, Slot
from tenure.languages.typescript.syntax import FUNCTIONS, keyed, unwrapped
from tenure.model.summary import (
    AWAITED,
    BUILTIN,
    DEFINITION,
    IMPORT,
    IS_CLASS,
    MEMBER,
    SELF,
    STARS,
    TEXT,
    UNKNOWN,
    WHOLE,
    Expr,
    builtin,
    either,
)

_DEFINITIONS = FUNCTIONS | {"class"}
_NAMED = ("object", "string", "template_string")
_EMPTY = ("array", "new_expression")
_OBJECT = (BUILTIN, "Object")
_PROMISE = (BUILTIN, "Promise")
_FILLS = frozenset({"push", "unshift", "add", "set"})
_JOINS = frozenset({"inherits", "setPrototypeOf", "assign"})
_MIXERS = [(IMPORT, package, "") for package in ("merge-descriptors", "utils-merge", "object-assign")]


class Assignments(Calls):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self.exported: dict[str, Node] = {}
        self._prefixes: dict[str, str] = {}
        """What the methods that are added to each nameless object are named after."""
        self.handlers |= {
            "lexical_declaration": lambda node: self.variables(node, node),
            "variable_declaration": lambda node: self.variables(node, node),
            "assignment_expression": self._assignment,
            "augmented_assignment_expression": self._assignment,
        }

    def variables(self, node: Node, whole: Node) -> Expr:
        declarators = parts(node)
        is_constant = self.out.source.startswith(b"const", node.start_byte)
        for declarator in declarators:
            target, source = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
            span = whole if len(declarators) == 1 else declarator
            if target is None:
                self.value(declarator)
            elif target.type == "identifier":
                self._variable(declarator, target, span, is_constant)
            else:
                value = first_known(self.field(declarator, "type"), self.value(source))
                self.take_apart(target, value, partial(self._settle_part, span))
        return UNKNOWN

    def binding(self, name: Node) -> Binding:
        """The binding that a declaration was given when its block was entered; a new one where syntax is broken."""
        spelled = self.word(name)
        found = self.names.get(spelled)
        return (found.wide or found) if found else self.enter(self.names, spelled, Binding(spelled))

    def _settle_part(self, whole: Node, name: Node, value: Expr) -> None:
        binding = self.binding(name)
        symbol = "" if _is_import(value) else binding.symbol
        self.declare_data(Slot(symbol=symbol, name=name, whole=whole), "variable", whole)
        self.settle(binding, value, symbol)
        if value[0] == IMPORT:
            self._note_import(binding, value)

    def _note_import(self, binding: Binding, value: Expr) -> None:
        """What `require` gives is read like any import, and leaves its name free for `exports.name = ...`."""
        binding.value, binding.is_mentioned = value, True
        self.symbols_taken.pop(binding.symbol, None)

    def _variable(self, node: Node, name: Node, whole: Node, is_constant: bool) -> None:
        binding, outer = self.binding(name), self.frame
        source = node.child_by_field_name("value")
        kind = unwrapped(source).type if source else ""
        start = (source or node).start_byte
        is_import = self.out.source.startswith(b"require(", start) and kind.endswith("_expression")
        symbol = "" if is_import else binding.symbol
        if symbol:
            self.frame = outer.inside(binding.key, symbol)
        declared = binding.declared = self.field(node, "type") if self.is_typed else UNKNOWN
        if kind in _DEFINITIONS or symbol:
            slot = self.slot_of(binding, name, whole)
        else:
            slot = Slot(symbol=f"{outer.owner}.{binding.name}".lstrip("."), name=name) if kind in _NAMED else NOWHERE
        value = self.named_value(source, slot if declared == UNKNOWN else slot.expecting(lambda: declared))
        self.frame = outer
        if is_import and not _is_import(value) and binding.symbol:
            symbol, slot = binding.symbol, self.slot_of(binding, name, whole)
        if symbol and kind not in _DEFINITIONS:
            self.declare_data(slot, "variable", name)
        binding.is_open = declared == UNKNOWN and not _is_import(value)
        if binding.is_open:
            binding.holder = binding.holder or self.holder_of(value)
        if not binding.key and declared == UNKNOWN and (not is_constant or kind in _EMPTY):
            self.give_entry(binding, is_data=kind not in _DEFINITIONS)
        value = held(declared, value) if self.is_typed else self._with_stated(whole, value)
        value = self.stored(binding.name, source, value)
        if kind in _DEFINITIONS:
            symbol, binding.is_mentioned = slot.symbol, True
            if not binding.key and value[0] != DEFINITION:
                self.give_entry(binding)
        self.settle(binding, value, symbol)
        if value[0] == IMPORT and is_import:
            self._note_import(binding, value)

    def _with_stated(self, whole: Node, value: Expr) -> Expr:
        stated = self.stated_types(whole)
        return either(stated[jsdoc.OWN], value) if jsdoc.OWN in stated else value

    def _assignment(self, node: Node) -> Expr:
        target, source = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or source is None:
            return self.children(node)
        operator = node.child_by_field_name("operator")
        if operator is not None and operator.type not in ("||=", "??=", "&&="):
            return self.primitive(node)
        if target.type == "member_expression":
            self.assigning(target, source)
            return self._assign_member(node, target, source)
        if target.type == "subscript_expression":
            container = target.child_by_field_name("object")
            receiver = self.value(container)
            self.field(target, "index")
            value = self.share(self.value(source, Slot(lambda: item_of(receiver, None))))
            if container is not None and (holder := self._extended(container, may_create=False)):
                holder.items.append(value)
            return value
        binding = self.names.get(self.word(target)) if target.type == "identifier" else None
        value = self.value(source, Slot(lambda: binding.declared) if binding else NOWHERE)
        value = value if self.holder_of(value) else self.share(value)
        self.take_apart(target, value, self.store)
        return value

    def assigning(self, target: Node, source: Node) -> None:
        """A member is about to be given a value."""

    def store(self, target: Node, value: Expr) -> None:
        """Assign to a name that is already declared."""
        self.value(target)
        binding = self.names.get(self.word(target)) if target.type == "identifier" else None
        if binding is not None and binding.wide is not None:
            binding.value, binding = self.read(binding.wide), binding.wide
        if binding is not None and binding.declared == UNKNOWN:
            self._widen(binding, value)

    def _widen(self, binding: Binding, value: Expr) -> None:
        known = self.read(binding)
        if binding.key:
            self.out.bind(binding.key, value)
        else:
            binding.value = self.share(either(known, value), binding.name)

    def _assign_member(self, node: Node, target: Node, source: Node) -> Expr:
        container, place = target.child_by_field_name("object"), target.child_by_field_name("property")
        if container is None or place is None:
            return self.children(node)
        receiver, name = self.value(container), self.word(place)
        if receiver == EXPORTS or (receiver == MODULE and name == "exports"):
            return self.export_value(WHOLE if receiver == MODULE else name, place, source, node)
        if name == "prototype" and (holder := self._prototype(container)):
            value = self.value(source, Slot(symbol=holder.symbol, name=place))
            holder.bases.append(value)
            return value
        is_function = unwrapped(source).type in _DEFINITIONS
        holder = self._extended(container, may_create=is_function or not self.is_typed)
        if not (holder and is_function) or self.frame.owner:  # a file does not use a method by defining it
            self.mention(place, (MEMBER, receiver, keyed(name)))
        if holder is None or name in holder.declared or name == "constructor":
            return self.value(source, Slot(lambda: (MEMBER, receiver, keyed(name))))
        return self._add_member(holder, container, place, source, node)

    def _add_member(self, holder: Holder, container: Node, place: Node, source: Node, whole: Node) -> Expr:
        name, is_this = self.word(place), container.type == "this"
        is_function = unwrapped(source).type in _DEFINITIONS
        prefix = holder.symbol or self._prefixes.get(holder.key, "")
        if not prefix and not is_this:
            binding = self.names.get(self.word(container))
            local = f"{self.frame.owner}.{self.word(container)}".lstrip(".")
            prefix = self._prefixes[holder.key] = (binding.symbol if binding else "") or local
        is_alias = source.type == "assignment_expression" and _last_value(source).type in FUNCTIONS
        is_symbol = prefix and (is_function or is_alias or (is_this and holder.symbol))
        symbol = self.reserve_symbol(f"{prefix}.{name}") if is_symbol else ""
        slot = Slot(None, holder.entry(name), symbol, place, whole, holder)
        value = self.value(source, slot) if is_function else self._with_stated(whole, self.value(source))
        if is_function:
            holder.methods[name] = None
        elif name not in holder.methods:
            self.declare_data(slot, "method" if is_alias else "field", whole)
        read = self.out.bind(slot.key, value, symbol if is_function or name not in holder.methods else "")
        if is_function and self.frame.is_local:
            self.mention(place, read)
        return value

    def this(self, node: Node) -> Expr:
        frame = self.frame
        if frame.this == UNKNOWN and frame.maker is not None and frame.maker.name[:1].isupper():
            frame.holder = self._constructed(frame.maker)
            frame.this = (SELF, frame.holder.key)
        return super().this(node)

    def _extended(self, container: Node, may_create: bool) -> Holder | None:
        """What an assignment to a member of `container` adds to."""
        kind = container.type
        if kind == "this":
            return self.frame.holder
        if (
            kind == "member_expression"
            and self.word(container.child_by_field_name("property") or container) == "prototype"
        ):
            return self._prototype(container.child_by_field_name("object"))
        binding = self.names.get(self.word(container)) if kind == "identifier" else None
        if binding is None:
            return None
        if binding.holder is None and binding.function_key and binding.name[:1].isupper() and not self.is_typed:
            self._constructed(binding)
        elif binding.holder is None and (binding.is_open or binding.function_key) and may_create:
            binding.holder = self.new_holder()
            self._widen(binding, binding.holder.instance)
        return binding.holder

    def _prototype(self, name: Node | None) -> Holder | None:
        binding = self.names.get(self.word(name)) if name is not None and name.type == "identifier" else None
        if binding is None or (binding.value is not None and binding.value[0] == IMPORT):
            return None
        return binding.holder or self._constructed(binding)

    def _constructed(self, binding: Binding) -> Holder:
        """The class of what a plain function makes with `new`. The function has its members too, as statics."""
        if binding.holder is None:
            symbol = binding.symbol or binding.function_symbol
            binding.holder = self.new_holder(binding.function_key or f".{binding.name}", symbol)
            binding.holder.flags = IS_CLASS
            self._widen(binding, (DEFINITION, binding.holder.key))
        return binding.holder

    def export_value(self, name: str, place: Node, source: Node, whole: Node) -> Expr:
        """`export default value`, `module.exports = value` or `exports.name = value`."""
        outer, inner = self.frame, unwrapped(source)
        kind, is_whole = inner.type, name in (WHOLE, "default")
        own = inner.child_by_field_name("name") if kind in _DEFINITIONS and is_whole else None
        if kind in ("identifier", "member_expression", "assignment_expression", "unary_expression") or (
            self.out.source.startswith(b"require(", inner.start_byte) and kind == "call_expression"
        ):
            slot = NOWHERE
        elif kind == "object" and name == WHOLE:
            slot = Slot(name=place)
        else:
            spelled = self.word(own) if own else "default" if is_whole else name
            symbol = self.new_symbol(spelled, "")
            slot = Slot(None, f"{EXPORT}.{spelled}", symbol, own or place, whole, this=None if is_whole else EXPORTS)
            self.frame = outer.inside(slot.key, symbol)
        value = self.named_value(source, slot)
        self.frame = outer
        if kind not in _DEFINITIONS:
            self.declare_data(slot, "variable", whole)
        if name == WHOLE and value[0] == IMPORT and not value[2]:
            self.out.bind(STARS, value)
        self.export(name, place, value, slot.symbol)
        return value

    def export(self, name: str, place: Node, value: Expr, symbol: str = "") -> None:
        self.exported.setdefault(name, place)
        self.out.bind(EXPORT + keyed(name), value, symbol)

    def built(self, function: Node, name: str, made: Expr, written: list[Node]) -> Expr | None:
        if name in _FILLS and made[1][0] == MEMBER and made[2]:
            self._fill(function.child_by_field_name("object"), name, made)
        elif len(made[2]) > 1 and (name in _JOINS or (made[1][0] == IMPORT and made[1] in _MIXERS)):
            self._join(name, made, written)
        elif name == "all" and made[1][:2] == (MEMBER, _PROMISE) and made[2] and made[2][0][:2] == builtin("Tuple")[:2]:
            return builtin("Promise", builtin("Tuple", *[(AWAITED, place) for place in made[2][0][2]]))
        elif name == "create" and made[1] == (MEMBER, _OBJECT, name) and made[2] and made[2][0] != UNKNOWN:
            holder = self.new_holder()
            holder.bases.append(made[2][0])
            return holder.instance
        return None

    def _fill(self, container: Node | None, method: str, made: Expr) -> None:
        """Note what is put into a container with no declared type."""
        receiver, arguments, holder = made[1][1], made[2], self.frame.holder
        if arguments[-1] == UNKNOWN or arguments[-1][0] == TEXT or container is None:
            return
        contents = builtin("Items", *arguments[:2]) if method == "set" else builtin("Bag", arguments[0])
        if container.type == "identifier":
            binding = self.names.get(self.word(container))
            if binding is not None and binding.key and binding.is_open and (not self.is_typed or method == "push"):
                self.out.bind(binding.key, contents)
        elif holder and receiver[0] == MEMBER and receiver[1][0] == SELF and not self.is_typed:
            self.out.bind(f"{holder.key}.{receiver[2]}", contents)

    def _join(self, name: str, made: Expr, written: list[Node]) -> None:
        """`util.inherits(A, B)`, `Object.setPrototypeOf(a, b)` and `Object.assign(a, b)` pass members on."""
        callee, arguments = made[1], made[2]
        if name == "inherits" and (holder := self._prototype(written[0])):
            outer, self.frame = self.frame, self.frame.inside(holder.key, holder.symbol)
            self.extend(holder, written[1], arguments[1], ())
            self.frame = outer
        elif callee in _MIXERS or (callee[0] == MEMBER and callee[1] == _OBJECT):
            if arguments[0] == EXPORTS:
                self.out.bind(EXPORT + WHOLE, either(*arguments[1:]))
            elif holder := self._extended(written[0], may_create=True):
                holder.bases += arguments[1:]


def _last_value(node: Node) -> Node:
    """`c` in `a = b = c`."""
    while node.type == "assignment_expression":
        node = node.named_children[-1]
    return node


def _is_import(value: Expr) -> bool:
    while value[0] == MEMBER:
        value = value[1]
    return bool(value[0] == IMPORT)
