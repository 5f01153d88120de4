"""The addresses that code puts together, as texts in which each unknown part is `{its_name}`."""

import re

from tree_sitter import Node

from tenure.languages.builder import parts, text
from tenure.languages.typescript.frameworks.site import dotted_value, pieces
from tenure.languages.typescript.scopes import Scopes
from tenure.languages.typescript.syntax import property_name, unwrapped
from tenure.model.marks import ADDRESS
from tenure.model.summary import BUILTIN, CONSTANT_OR, FIRST, INSTANCE, JOINED, MEMBER, TEXT, UNKNOWN, Expr

_MAX_BYTES = 600
_MAX_DEPTH = 6
_WRITTEN = ("string", "template_string", "binary_expression", "ternary_expression", "member_expression")
_HOLDS_ADDRESS = re.compile(
    rb"""["'`}](?:/[\w$"'`]|https?://)|env\.\w*(?:URL|URI|API|HOST|BASE|ENDPOINT|ORIGIN)|^new URL\("""
)
_STARTS_QUERY = re.compile(rb"""["'`]\?""")
_LAST_NAME = re.compile(r"(\w+)\W*$")


def may_be_address(source: bytes, node: Node) -> bool:
    start, end = node.start_byte, node.end_byte
    if end - start > _MAX_BYTES or (node.type not in _WRITTEN and not source.startswith(b"new URL(", start)):
        return False
    return bool(_HOLDS_ADDRESS.search(source[start:end]))


def address(walker: Scopes, node: Node, depth: int = 0) -> Expr:
    found = [(TEXT, piece) if isinstance(piece, str) else _part(walker, piece, depth) for piece in pieces(node)]
    return found[0] if len(found) == 1 else (JOINED, *found)


def _part(walker: Scopes, node: Node, depth: int) -> Expr:
    kind = node.type
    if node.end_byte - node.start_byte > _MAX_BYTES or depth > _MAX_DEPTH:
        return (TEXT, "{value}")
    if kind == "binary_expression" and node.children[1].type in ("||", "??"):
        # A default shows what a setting looks like.
        first, last = unwrapped(node.children[0]), unwrapped(node.children[-1])
        return address(walker, last if may_be_address(walker.out.source, last) else first, depth + 1)
    if _STARTS_QUERY.search(node.text or b"") and kind == "ternary_expression":
        return (TEXT, "?")
    if kind in ("call_expression", "new_expression"):
        return _made(walker, node, depth)
    if kind == "ternary_expression":
        return (TEXT, "{value}")
    name = _LAST_NAME.search(text(node))
    binding = walker.names.get(text(node))
    # What one caller passes for a parameter says nothing of what the others do.
    value = UNKNOWN if binding and binding.is_parameter else dotted_value(walker, node)
    hole = f"{{{name[1] if name else 'value'}}}"
    return (TEXT, hole) if value == UNKNOWN else (CONSTANT_OR, (FIRST, (MEMBER, value, ADDRESS), value), hole)


def _made(walker: Scopes, node: Node, depth: int) -> Expr:
    function = node.child_by_field_name("function") or node.child_by_field_name("constructor") or node
    given = parts(node.child_by_field_name("arguments"))
    name, receiver = text(function).rpartition(".")[2], function.child_by_field_name("object")
    if name in ("URL", "Request") and given:
        base = [address(walker, given[1], depth + 1)] if name == "URL" and len(given) > 1 else []
        return (JOINED, *base, address(walker, given[0], depth + 1))
    if name in ("toString", "replace") and receiver is not None:
        return address(walker, receiver, depth + 1)
    return (TEXT, f"{{{name if name.isidentifier() else 'value'}}}")


def carrier(walker: Scopes, value: Expr) -> Expr:
    """An object that only carries an address, so that inference takes it wherever the real value goes."""
    holder = walker.new_holder()
    holder.bases.append((INSTANCE, (BUILTIN, ADDRESS), ()))  # with an unknown base, its members are not guessed at
    walker.out.bind(holder.entry(ADDRESS), value)
    return holder.instance


def options_of(node: Node | None) -> dict[str, Node]:
    """What an object literal gives for each key. What it spreads is under `...`."""
    found = {}
    for part in parts(node) if node is not None and node.type == "object" else ():
        if part.type == "spread_element":
            found["..."] = part
        else:
            key = part.child_by_field_name("key") or part.child_by_field_name("name") or part
            found[property_name(key)] = part.child_by_field_name("value") or part
    return found
