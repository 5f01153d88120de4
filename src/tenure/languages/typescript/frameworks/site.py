"""What the frameworks' rules need to read off the syntax, without recording any use."""

import re

from tree_sitter import Node

from tenure.languages.builder import parts, text
from tenure.languages.typescript.patterns import member_of
from tenure.languages.typescript.scopes import Scopes
from tenure.languages.typescript.syntax import first_part, property_name, string_value, unwrapped
from tenure.model.marks import NO_TEXT
from tenure.model.summary import CONSTANT_OR, IMPORT, JOINED, MEMBER, TEXT, UNKNOWN, Expr

_DOTTED = re.compile(r"[\w$.]{1,200}")
_MAX_PIECES = 200
_MAX_PATHS = 16


def origin(value: Expr) -> tuple[str, str]:
    """The package that a value is imported from, and its name there; the name is empty for the package itself."""
    if value[0] == MEMBER and value[1][0] == IMPORT and value[1][2] == "default":
        return value[1][1], value[2]
    if value[0] == IMPORT:
        return value[1], "" if value[2] == "default" else value[2]
    return "", ""


def dotted_value(walker: Scopes, node: Node | None) -> Expr:
    """The value of `a.b.c`."""
    if node is None or node.end_byte - node.start_byte > 200 or not _DOTTED.fullmatch(dotted := text(node)):
        return UNKNOWN
    first, *rest = dotted.split(".")
    binding = walker.names.get(first)
    value = walker.frame.this if first == "this" else walker.read(binding) if binding else UNKNOWN
    for name in rest:
        value = member_of(value, name)
    return value


def option(node: Node | None, name: str) -> Node | None:
    """What an object literal gives for one key."""
    for pair in parts(node) if node is not None and node.type == "object" else ():
        if pair.type == "pair" and property_name(pair.named_children[0]) == name:
            return pair.child_by_field_name("value")
    return None


def pieces(node: Node) -> list[str | Node]:
    """A string as it is put together with templates and `+`: the literal text, and the nodes in between."""
    found: list[str | Node] = []
    waiting = [node]
    while waiting and len(found) < _MAX_PIECES:
        node = unwrapped(waiting.pop())
        if node.type in ("string_fragment", "escape_sequence"):
            found.append(" " if node.text in (rb"\n", rb"\t", rb"\r") else text(node).removeprefix("\\"))
        elif node.type in ("string", "template_string", "template_substitution") or (
            node.type == "binary_expression" and node.children[1].type == "+"
        ):
            waiting += reversed(parts(node))
        else:
            found.append(node)
    return found


def paths(walker: Scopes, node: Node | None) -> list[Expr]:
    """The URL path that a node writes, or each in a list. A part that is no constant shows as `{its_name}`."""
    listed = parts(node)[:_MAX_PATHS] if node is not None and node.type == "array" else [node]
    return [_path(walker, item) for item in listed]


def _path(walker: Scopes, node: Node | None) -> Expr:
    if node is None:
        return NO_TEXT
    if node.type == "regex":
        return (TEXT, text(first_part(node) or node).replace("\\", "").strip("^$"))
    if (literal := string_value(node)) is not None:
        return (TEXT, literal.rstrip("/"))
    found = [(TEXT, piece) if isinstance(piece, str) else _constant(walker, piece) for piece in pieces(node)]
    if found and found[-1][0] == TEXT:
        found[-1] = (TEXT, found[-1][1].rstrip("/"))
    return (JOINED, *found)


def _constant(walker: Scopes, node: Node) -> Expr:
    value = dotted_value(walker, node)
    return (CONSTANT_OR, value, f"{{{text(node).rpartition('.')[2] if value != UNKNOWN else 'value'}}}")
