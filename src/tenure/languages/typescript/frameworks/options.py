"""The options of a Vue component or a Pinia store, whose sections all become members of one object: `this`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.typescript.annotations import Annotations
from tenure.languages.typescript.frameworks.addresses import options_of
from tenure.languages.typescript.frameworks.site import dotted_value
from tenure.languages.typescript.scopes import Holder, Slot
from tenure.languages.typescript.syntax import FUNCTIONS, first_part, property_name, string_value, unwrapped
from tenure.model.summary import INSTANCE, IS_PROPERTY, MEMBER, UNKNOWN, Expr, Shape, call, either

_METHOD, _COMPUTED, _DATA, _SETUP, _GETTER, _SETTER, _HOOK = range(7)
_SECTIONS = {"methods": _METHOD, "actions": _METHOD, "computed": _COMPUTED, "getters": _COMPUTED, "watch": _HOOK}
_FUNCTIONS = {"data": _DATA, "state": _DATA, "setup": _SETUP}
_BEFORE_INSTANCE = ("beforeRouteEnter", "asyncData")


@dataclass(slots=True)
class _Option:
    name: str
    place: Node
    whole: Node
    value: Node


@dataclass(slots=True)
class Part:
    """A function among the options, which is still to be walked."""

    role: int
    instance: Holder
    option: _Option
    prefix: str
    """What it is named after, if the walk does not name it."""
    accessed: str = ""
    """The name of the computed value that it gets or sets."""


class Options:
    def __init__(self, walker: Annotations) -> None:
        self._walker = walker
        self.parts: dict[int, Part] = {}
        """By node id."""

    def read(self, options: Node, is_named: bool = False) -> Holder:
        """The instance, before its options are walked. If they are `is_named`, so is each section."""
        walker = self._walker
        instance, owner = walker.new_holder(f"{walker.frame.key}.<instance>"), walker.frame.owner
        for option in _options(options):
            name = option.name
            if name == "props":
                self._props(instance, option)
            elif name in _SECTIONS and option.value.type == "object":
                self._section(_SECTIONS[name], instance, option.value, f"{owner}.{name}" if is_named else owner)
            elif _is_function(option.value) and name not in _BEFORE_INSTANCE:
                self.parts[option.value.id] = Part(_FUNCTIONS.get(name, _HOOK), instance, option, owner)
        return instance

    def _section(self, role: int, instance: Holder, section: Node, prefix: str) -> None:
        for option in _options(section):
            if role == _HOOK:
                self._watcher(instance, option, prefix)
            else:
                self._member(role, instance, option, prefix)
        spread = [each for each in parts(section) if each.type == "spread_element" and role != _HOOK]
        lenders = [dotted_value(self._walker, first_part(each)) for each in reversed(spread)]
        instance.bases += [lender for lender in lenders if lender != UNKNOWN]

    def _member(self, role: int, instance: Holder, option: _Option, prefix: str) -> None:
        walker, value = self._walker, option.value
        instance.declared.add(option.name)
        if function := _function_in(value, may_be_wrapped=role == _METHOD):
            self.parts[function.id] = Part(role, instance, option, prefix)
        elif value.type != "object":  # a function from elsewhere, such as another component's
            walker.out.bind(instance.entry(option.name), dotted_value(walker, value))
        elif role == _COMPUTED:
            symbol = self._declare(option, "property", prefix)
            self._computed(instance, option.name, symbol)
            for each in _options(value):
                if each.name in ("get", "set") and _is_function(each.value):
                    role = _GETTER if each.name == "get" else _SETTER
                    self.parts[each.value.id] = Part(role, instance, each, symbol, option.name)

    def _watcher(self, instance: Holder, option: _Option, prefix: str) -> None:
        """A function, a method's name, an object with either as its `handler`, or a list of these."""
        for each in parts(option.value) if option.value.type == "array" else [option.value]:
            handler = options_of(each).get("handler", each)
            if function := _function_in(handler, may_be_wrapped=True):
                self.parts[function.id] = Part(_HOOK, instance, option, prefix)
            elif name := string_value(handler):
                self._walker.mention(handler, (MEMBER, instance.instance, name))

    def _props(self, instance: Holder, option: _Option) -> None:
        """All are one symbol, as the data are. One for each would be guessed at by every `row.name` in the project."""
        walker, outer = self._walker, self._walker.frame
        symbol = self._declare(option, "field", outer.owner)
        walker.frame = outer.inside(outer.key, symbol)
        self.add_props(instance, option.value, symbol)
        walker.frame = outer
        walker.mention(option.place, walker.out.bind(f"{instance.key}.$props", UNKNOWN, symbol))

    def add_props(self, instance: Holder, listed: Node, symbol: str = "") -> None:
        names = map(string_value, parts(listed)) if listed.type == "array" else ()
        found = dict.fromkeys(filter(None, names), UNKNOWN)
        for name, value in options_of(listed).items():
            found[name] = self._prop_type(options_of(value).get("type", value))
        for name, held in found.items():
            instance.declared.add(name)
            self._walker.out.bind(instance.entry(name), held, symbol)

    def _prop_type(self, node: Node) -> Expr:
        """A class, a list of classes, or `Object as PropType<T>`."""
        stated = node.named_children[-1] if node.type == "as_expression" else node
        if stated.type == "generic_type" and text(stated).startswith("PropType<"):
            return either(*self._walker.type_arguments(stated))
        classes = [dotted_value(self._walker, each) for each in (parts(node) if node.type == "array" else [node])]
        return either(*[(INSTANCE, cls, ()) for cls in classes if cls != UNKNOWN])

    def _declare(self, option: _Option, kind: str, prefix: str) -> str:
        symbol = self._walker.new_symbol(option.name, prefix)
        self._walker.declare_data(Slot(symbol=symbol, name=option.place, whole=option.whole), kind, option.whole)
        return symbol

    def _computed(self, instance: Holder, name: str, symbol: str) -> None:
        out, key = self._walker.out, instance.entry(name)
        out.bind(key, out.define(key, Shape(IS_PROPERTY, instance.key), symbol))

    def slot(self, part: Part, slot: Slot) -> Slot:
        """Where a part goes: it has a name, and the instance as its `this`."""
        walker, option, instance = self._walker, part.option, part.instance
        if not (slot.symbol and slot.name):
            symbol = walker.new_symbol(option.name, part.prefix)
            slot = Slot(slot.expected, walker.key_for(option.name), symbol, option.place, option.whole)
        if part.role == _SETUP:
            return slot.expecting(lambda: self._taking(instance.instance))
        slot = replace(slot, holder=instance, this=instance.instance)
        is_given_instance = part.role in (_COMPUTED, _GETTER, _DATA)
        return slot.expecting(lambda: self._taking(instance.instance)) if is_given_instance else slot

    def _taking(self, value: Expr) -> Expr:
        """The type of a function that is given `value`."""
        out, key = self._walker.out, self._walker.key_for("<type>")
        out.bind(f"{key}(0)", value)
        return out.define(key, Shape(parameters=("0",), typed=("0",)))

    def walked(self, part: Part, function: Expr, symbol: str) -> None:
        """Add to the instance what one part gives it."""
        out, instance, option = self._walker.out, part.instance, part.option
        if part.role == _METHOD:
            out.bind(instance.entry(option.name), function, symbol)
        elif part.role == _COMPUTED:
            self._computed(instance, option.name, symbol)
            out.bind(f"{instance.entry(option.name)}()", call(function))
        elif part.role in (_GETTER, _SETTER):
            out.use("calls", part.prefix, line_of(option.place), function)
            if part.role == _GETTER:
                out.bind(f"{instance.entry(part.accessed)}()", call(function))
        elif part.role in (_DATA, _SETUP):
            # What `setup` returns is mostly functions, which are symbols themselves.
            for name in _returned_names(option.value):
                value = (MEMBER, call(function), name)
                out.bind(instance.entry(name), value, symbol if part.role == _DATA else "")


def _options(node: Node) -> Iterator[_Option]:
    for whole in parts(node):
        if whole.type != "spread_element":
            place = whole.child_by_field_name("key") or whole.child_by_field_name("name") or whole
            yield _Option(property_name(place), place, whole, unwrapped(whole.child_by_field_name("value") or whole))


def _is_function(node: Node) -> bool:
    return node.type in FUNCTIONS or node.type == "method_definition"


def _function_in(node: Node, may_be_wrapped: bool) -> Node | None:
    """The function itself, or the one in `debounce(function () {})`, which passes `this` on."""
    if may_be_wrapped and node.type == "call_expression":
        node = first_part(node.child_by_field_name("arguments")) or node
    return node if _is_function(node) else None


def _returned_names(function: Node) -> list[str]:
    body = function.child_by_field_name("body")
    if body is not None and body.type == "statement_block":
        body = next((first_part(each) for each in parts(body) if each.type == "return_statement"), None)
    return [name for name in options_of(body and unwrapped(body)) if name != "..."]
