"""What one node of TypeScript or JavaScript defines, named as the graph names it, without a walk of the whole file."""

import re

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.markers.signs import Definition, ancestors, as_usage
from tenure.languages.typescript import CALL_SIGNATURE, CONSTRUCTOR
from tenure.languages.typescript.syntax import property_name, string_value, unwrapped

_SIGNATURES = ("function_signature", "method_signature", "abstract_method_signature", "call_signature")
_UNNAMED = ("arrow_function", "function_expression", "generator_function", "class")
FUNCTIONS = (
    *_SIGNATURES,
    *_UNNAMED[:-1],
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
)
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_TYPES = ("interface_declaration", "type_alias_declaration")
_VALUES: tuple[str, ...] = (
    "variable_declarator",
    "property_signature",
    "public_field_definition",
    "field_definition",
    "pair",
)
_VALUES += ("enum_declaration", "enum_assignment", "internal_module", "assignment_expression")
_NAMED = frozenset((*FUNCTIONS, *_CLASSES, *_TYPES, *_VALUES)) - frozenset(_UNNAMED)
_WRAPPERS: tuple[str, ...] = ("export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration")
_WRAPPERS += ("expression_statement",)
_DEFINES_PROPERTY = re.compile(r"(?:^|\.)(?:defineProperty|_*defineGetter_*)$")
_EXPORTS = re.compile(r"^(?:module\.)?exports(?:\.|$)")
_PATH = re.compile(r"[\w$]+(?:\.[\w$]+)*")


def declared_by(name: Node) -> Node | None:
    """The node that gives this name, if one does."""
    above = name.parent
    if above is None:
        return None
    if name.type == "shorthand_property_identifier" or above.type == "enum_body":
        return name
    if name.type == "string_fragment":
        return next((each for each in ancestors(name, 3) if each.type in ("call_expression", *_VALUES)), None)
    if above.type == "member_expression" and above.children[-1] == name:
        name, above = above, above.parent
    if above is not None and above.type == "export_specifier":
        return above if name == above.named_children[-1] else None
    return above if above is not None and above.type in _NAMED and _name_node(above) == name else None


def definition(node: Node) -> Definition | None:
    """Of a declaration, a member, a function, or a statement that holds one. None for what is local or has no name."""
    node = _declaration(node)
    if node.type == "export_specifier":
        return _exported(node)
    function = node if node.type in FUNCTIONS else None
    if node.type in _UNNAMED:
        node = _given_to(node) or node
    own, owners = _own_name(node), _owners(node)
    if own is None or owners is None:
        return None
    if own.startswith("this."):
        own = own.removeprefix("this.")
    elif node.type in ("assignment_expression", "call_expression") and owners:
        return None
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    function = function or (value if value is not None and value.type in FUNCTIONS else None)
    found = Definition(".".join([*owners, own]), "value", line_of(_name_node(node) or node))
    if node.type in _CLASSES or node.type in _TYPES:
        return found._replace(kind="class" if node.type in _CLASSES else "type")
    if function is None:
        return found
    written = parts(function.child_by_field_name("parameters")) or [
        each for each in [function.child_by_field_name("parameter")] if each
    ]
    names = [name for each in written for name in parameter_names(each)]
    # The keys of an object that is taken apart have no position.
    apart = next((at for at, each in enumerate(written) if text(each).startswith("{")), None)
    keys = [] if apart is None else parameter_names(written[apart])
    if apart is not None:
        names.insert(apart, "*")
    found = found._replace(kind="function", parameters=tuple(names), keys=tuple(keys))
    if _is_overload(node):
        required = sum(
            each.type == "required_parameter" and not text(each).startswith(("...", "this")) for each in written
        )
        found = found._replace(overload=as_usage(", ".join(map(text, written))), required=required)
    if any(each.type == "set" for each in node.children):
        return found._replace(kind="setter")
    return found._replace(kind="constructor") if own == CONSTRUCTOR else found


def parameter_names(node: Node) -> list[str]:
    """One name, or the keys of an object that is taken apart."""
    for field in ("pattern", "left", "key"):
        node = node.child_by_field_name(field) or node
    if node.type == "object_pattern":
        return [name for each in parts(node) for name in parameter_names(each)]
    return [] if node.type == "this" else [text(node).replace("...", "*")]


def _declaration(node: Node) -> Node:
    while node.type in _WRAPPERS:
        inner = [each for each in parts(node) if each.type != "decorator"]
        if not inner or (node.child_by_field_name("value") and inner[0].type not in _UNNAMED):
            break
        node = inner[0]
    return node


def _name_node(node: Node) -> Node | None:
    fields = ("name", "key", "property", "left")
    return next((found for field in fields if (found := node.child_by_field_name(field))), None)


def _given_to(value: Node) -> Node | None:
    """What takes an unnamed function or class as its value, perhaps through one wrapping call."""
    above = value.parent
    if above is not None and above.type == "arguments" and (call := above.parent) is not None:
        if _DEFINES_PROPERTY.search(text(call.children[0])):
            return call
        is_wrapper = re.search(r"(?:forwardRef|memo)$", text(call.children[0]))
        above = call.parent if is_wrapper else None
    return above if above is not None and above.type in (*_VALUES, "export_statement") else None


def _own_name(node: Node) -> str | None:
    if node.type == "export_statement":
        return "default" if node.child_by_field_name("value") else None
    if node.type == "call_signature":
        return CALL_SIGNATURE
    if node.type == "call_expression":
        given = parts(node.child_by_field_name("arguments"))
        callee = text(node.children[0])
        if not _DEFINES_PROPERTY.search(callee) or len(given) < 2:
            return None
        if callee.endswith("__"):
            return _member_name(f"{callee.rpartition('.')[0]}.{string_value(given[0])}")
        return _member_name(f"{text(given[0])}.{key}") if (key := string_value(given[1])) else None
    if node.type in ("shorthand_property_identifier", "property_identifier"):
        return text(node)
    name = _name_node(node) if node.type in _NAMED else None
    if name is None or name.type in ("object_pattern", "array_pattern"):
        return None
    if node.type != "assignment_expression":
        return property_name(name)
    if text(name) == "module.exports":
        value = node.child_by_field_name("right")
        own = value.child_by_field_name("name") if value is not None else None
        return text(own) if own is not None else "" if value is not None and value.type == "object" else "default"
    return _member_name(text(name))


def _member_name(written: str) -> str | None:
    name = _EXPORTS.sub("", written).replace(".prototype", "")
    return name if _PATH.fullmatch(name) else None


def _owners(node: Node) -> list[str] | None:
    """The names around a node, outermost first. None inside a function, or inside an argument."""
    names: list[str] = []
    on_this = node.type == "assignment_expression" and text(node.children[0]).startswith("this.")
    for above in ancestors(node):
        if above.type in FUNCTIONS:
            if not on_this:
                return None
            on_this = False
            if above.type == "method_definition":
                continue
        elif above.type == "arguments" and (call := above.parent) is not None:
            if not re.search(r"\.(?:freeze|assign|defineProperty)$", text(call.children[0])):
                return None
            if (own := _own_name(call)) is not None:
                return None if names else [own]
        if above.type in _NAMED and not (above.type == node.type == "assignment_expression" and not names):
            if (own := _own_name(above)) is None:
                return None
            names.append(own)
    return [name for name in reversed(names) if name]


def _is_overload(node: Node) -> bool:
    """Whether it is a signature beside another of the same name."""
    if node.type not in _SIGNATURES:
        return False
    outer = node
    while outer.parent is not None and outer.parent.type in _WRAPPERS:
        outer = outer.parent
    for step in ("prev_named_sibling", "next_named_sibling"):
        other = getattr(outer, step)
        while other is not None and other.type == "comment":
            other = getattr(other, step)
        other = _declaration(other) if other is not None else None
        if other is not None and other.type in _SIGNATURES and _own_name(other) == _own_name(node):
            return not any(each.type in ("get", "set") for each in node.children)
    return False


def _exported(specifier: Node) -> Definition:
    """`export { a as b }` retires the name `b`, and leaves `a` alone."""
    name = property_name(unwrapped(specifier.named_children[-1]))
    return Definition(name, "served", line_of(specifier))
