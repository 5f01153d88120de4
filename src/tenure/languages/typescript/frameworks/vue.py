"""The walk over a file that uses Vue or Pinia. Other files pay nothing for what it looks out for."""

from collections.abc import Callable

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript.frameworks.options import Options
from tenure.languages.typescript.frameworks.site import dotted_value, origin
from tenure.languages.typescript.frameworks.walk import Walk
from tenure.languages.typescript.scopes import Holder, Slot
from tenure.languages.typescript.syntax import FUNCTIONS, unwrapped
from tenure.model.summary import BUILTIN, CALL, MEMBER, UNKNOWN, Expr, Shape, either

_PACKAGES = ("vue", "pinia", "#imports", "#app", "@vue/composition-api")
_TAKE_OPTIONS = ("defineComponent", "defineNuxtComponent", "createApp", "Vue", "extend", "component", "defineStore")
_SIGNS = (b"defineComponent", b"defineStore", b"oRefs(", b"createApp", b"Vue")


def may_use_vue(source: bytes) -> bool:
    return any(sign in source for sign in _SIGNS)


class VueWalk(Walk):
    def __init__(self, out: Builder, root: Node, is_typed: bool, is_component: bool) -> None:
        super().__init__(out, root, is_typed)
        self._is_component = is_component
        self._options = Options(self)
        self._instances: dict[int, Holder] = {}
        """By the node id of the call that is given their options."""
        self._exported_call = 0
        self._refs: set[Expr] = set()
        self._component: Holder | None = None
        self._props = UNKNOWN

    def in_markup(self, name: str) -> Expr | None:
        if self._component and self.out.is_bound(self._component.entry(name)):
            return (MEMBER, self._component.instance, name)
        return None if self._props == UNKNOWN or name in self.names else (MEMBER, self._props, name)

    def seen_in_markup(self, value: Expr) -> Expr:
        return (MEMBER, value, "value") if self._refs and self.out.value_of(value) in self._refs else value

    def export_value(self, name: str, place: Node, source: Node, whole: Node) -> Expr:
        """What a Vue file exports is its component's options, whatever function they are passed through."""
        if name == "default" and self._is_component:
            inner, outer = unwrapped(source), self.frame
            self._exported_call = inner.id
            if inner.type == "object":
                self.frame = outer.inside(outer.key, name)
                self._component = self._options.read(inner, is_named=True)
                self.frame = outer
        return super().export_value(name, place, source, whole)

    def calling(self, node: Node, function: Node, name: str, written: list[Node]) -> None:
        super().calling(node, function, name, written)
        is_exported = node.id == self._exported_call
        if not written or not (is_exported or self._takes_options(function, name)):
            return
        # The options may follow a name, and what follows them is something else.
        is_after_name = name in ("defineStore", "component") and len(written) > 1
        options = unwrapped(written[is_after_name])
        if options.type == "object":
            self._instances[node.id] = self._options.read(options)
            if is_exported:
                self._component = self._instances[node.id]

    def _takes_options(self, function: Node, name: str) -> bool:
        if name not in _TAKE_OPTIONS:
            return False
        written = self.word(function)
        is_global = written.partition(".")[0] not in self.names and written.startswith(("define", "Vue"))
        return is_global or origin(dotted_value(self, function))[0] in _PACKAGES

    def called(self, node: Node, function: Node, name: str, made: Expr, written: list[Node], value: Expr) -> Expr:
        instance = self._instances.pop(node.id, None)
        if name == "defineStore" and _is_from_vue(made[1], name):
            if instance:
                key = self.key_for("<store>")
                self.out.bind(f"{key}()", instance.instance)
                return self.out.define(key, Shape())
            # A store that a function sets up is what that returns.
            return either(value, *made[2][1:2]) if written[1:] and written[1].type in FUNCTIONS else value
        if name == "defineProps" and _is_from_vue(made[1], name):
            self._props = self.share(made[4][0] if made[4] else self._listed_props(written), "props")
            return self._props
        if name == "withDefaults" and _is_from_vue(made[1], name) and made[2]:
            return self.share(made[2][0])
        return super().called(node, function, name, made, written, value)

    def _listed_props(self, written: list[Node]) -> Expr:
        holder = self.new_holder()
        for listed in written[:1]:
            self._options.add_props(holder, listed)
        return holder.instance

    def function(self, node: Node, slot: Slot, entry: str = "") -> Expr:
        part = self._options.parts.pop(node.id, None)
        placed = self._options.slot(part, slot) if part else slot
        self.depth += 1
        value = super().function(node, placed, entry)
        self.depth -= 1
        if part:
            self._options.walked(part, value, placed.symbol)
            if placed.key != slot.key:  # it was no symbol to the object that holds it
                self.mention(node, value)
        return value

    def take_apart(self, pattern: Node | None, value: Expr, store: Callable[[Node, Expr], None]) -> None:
        """`const { user } = storeToRefs(store)` reads the store's members, and wraps each."""
        is_refs = value[0] == CALL and value[2] and _is_from_vue(value[1], "storeToRefs", "toRefs")
        if is_refs and pattern is not None and pattern.type == "object_pattern" and _is_flat(pattern):
            super().take_apart(pattern, value[2][0], lambda name, member: store(name, self._ref(member)))
        else:
            super().take_apart(pattern, value, store)

    def _ref(self, value: Expr) -> Expr:
        holder = self.new_holder()
        holder.bases.append(UNKNOWN)  # with an unknown base, its members are not guessed at
        self.out.bind(holder.entry("value"), value)
        self._refs.add(holder.instance)
        return holder.instance


def _is_from_vue(callee: Expr, *names: str) -> bool:
    """A macro is never imported, and a build may import the others."""
    package, name = ("vue", callee[1]) if callee[0] == BUILTIN else origin(callee)
    return name in names and package in _PACKAGES


def _is_flat(pattern: Node) -> bool:
    targets = [each.child_by_field_name("value") or each for each in parts(pattern)]
    return all(each.type in ("identifier", "shorthand_property_identifier_pattern") for each in targets)
