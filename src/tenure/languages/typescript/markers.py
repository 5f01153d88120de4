"""The signs of deprecation in TypeScript and JavaScript: doc tags, comments, decorators, wrappers and warnings."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.decoding import decoded
from tenure.languages.markers.signs import (
    FILE,
    MOST_EXITS,
    RETURNS,
    WORTH_A_LOOK,
    Arguments,
    Definition,
    Sign,
    ancestors,
    by_name,
    line_span,
    nodes_at,
    run_around,
    word_pattern,
)
from tenure.languages.typescript import COMPONENTS, CONSTRUCTOR
from tenure.languages.typescript.components import split
from tenure.languages.typescript.declared import FUNCTIONS, declared_by, definition, parameter_names
from tenure.languages.typescript.syntax import parse, property_name, string_value, unwrapped

_MARGIN = re.compile(r"(?m)^[ \t]*(?:/\*+|\*+(?!/)|//+) ?|\*+/$")
_REPORTS = re.compile(
    r"(?i)_*(?:(?:warn|emit|log|show|print|report|util)_?)?deprecat(?:ed?|ion)(?:_?(?:warn\w*|notice))?"
)
_WRAPS = re.compile(r"(?i)(?:^|\.)_*deprecated?(?:\.function|_?(?:function|method|fn|alias))?$")
_WARNS = re.compile(r"(?i)warn(?:ing|once)?$")
_SAYS_SO = re.compile(r"(?i)\bdeprecat(?:ed|ion)")
_OF_THE_FILE = re.compile(r"@(?:module|file|fileoverview|packageDocumentation)\b|(?i:this (?:module|file))")
_PARAMETERS = ("formal_parameters", "object_pattern")


class Source:
    def __init__(self, content: bytes, dialect: str) -> None:
        self._source = decoded(content).encode()
        if dialect in COMPONENTS:
            self._source, dialect, _ = split(self._source)
        self._root = parse(self._source, dialect)
        self._with_leaf = cache(self._find_definitions)
        self._constants = cache(self._find_constants)
        self._exits = cache(_exits)

    def signs(self) -> Iterator[Sign]:
        done = 0
        for node in nodes_at(WORTH_A_LOOK, self._source.lower(), self._root):
            if node.start_byte >= done and node.type == "comment":
                run = run_around(node, _continues)
                done = run[-1].end_byte
                yield from _comment(run, self._source)
            elif node.start_byte >= done and node.type in ("identifier", "property_identifier"):
                done = node.end_byte
                yield from self._named(node)

    def definitions(self, name: str) -> list[Definition]:
        name += CONSTRUCTOR * name.endswith(".")
        return self._with_leaf(name.rpartition(".")[2]).get(name, []) if name else []

    def _find_definitions(self, leaf: str) -> dict[str, list[Definition]]:
        nodes = nodes_at(word_pattern([leaf]), self._source, self._root)
        return by_name(definition(owner) for node in nodes if (owner := declared_by(node)))

    def _find_constants(self, name: str) -> list[Node]:
        """The texts that variables of this name start with."""
        named = (each for each in nodes_at(word_pattern([name]), self._source, self._root) if text(each) == name)
        declarators = (above for each in named if (above := each.parent) and above.child_by_field_name("name") == each)
        values = (each.child_by_field_name("value") for each in declarators)
        return [each for each in values if each and each.type in ("string", "template_string", "binary_expression")]

    def calls(self, line: int, callees: set[str]) -> list[Arguments]:
        found = []
        for node in nodes_at(word_pattern(callees), self._source, self._root, *line_span(self._source, line)):
            above = node.parent
            if text(node) not in callees or above is None:
                continue
            if above.type in ("jsx_opening_element", "jsx_self_closing_element"):
                given = [each for each in parts(above) if each.type == "jsx_attribute"]
                found.append(Arguments([], {text(each.children[0]): text(each.children[-1]) for each in given}, True))
            elif call := _call_of(node):
                found.append(_arguments(call))
        return found

    def _named(self, node: Node) -> Iterator[Sign]:
        above, name = node.parent, text(node)
        is_receiver = above is not None and above.type == "member_expression" and above.children[0] == node
        call = _call_of(above.children[-1] if above is not None and is_receiver else node)
        outer = (call or node).parent
        if outer is not None and outer.type == "decorator":
            holder = _decorated(outer) if name.lower() == "deprecated" else None
            yield from [Sign("tag", holder, line_of(node), self._message(call) if call else "")] if holder else ()
            return
        if call is None or outer is None:
            return
        callee, given = text(call.children[0]), parts(call.child_by_field_name("arguments"))
        if callee.lower().endswith("deprecate.property") and len(given) > 1:
            member = f"{text(given[0])}.{string_value(given[1])}".removeprefix("module.").removeprefix("exports.")
            holder = Definition(member.replace(".prototype.", "."), "value", line_of(call))
            yield Sign("tag", holder, line_of(call), self._message(call))
        elif _WRAPS.search(callee) and outer.type != "expression_statement" and len(given) > 1:
            owner = outer.parent if outer.type == "arguments" else outer
            if owner is not None and (holder := definition(owner)) and "deprecat" not in holder.leaf.lower():
                yield Sign("tag", holder, line_of(call), self._message(call))
        elif not is_receiver or name.lower().startswith("deprecat"):
            yield from self._warning(call, name, given)

    def _warning(self, call: Node, callee: str, given: list[Node]) -> Iterator[Sign]:
        message = self._message(call)
        if _REPORTS.fullmatch(callee):
            is_warning = True
            if not message:
                return
        elif _WARNS.search(callee):
            is_warning = any("DeprecationWarning" in text(each) for each in given)
            if not is_warning and not _SAYS_SO.search(message):
                return
        else:
            return
        scope = next((each for each in ancestors(call) if each.type in FUNCTIONS), None)
        if holder := definition(scope) if scope else FILE:
            yield Sign(
                "warning" if is_warning else "log", holder, line_of(call), message, "", _tests(call, scope, self._exits)
            )

    def _message(self, call: Node) -> str:
        said = (self._words(each) for each in parts(call.child_by_field_name("arguments")))
        return next((each for each in said if " " in each and not re.fullmatch(r"\{[^{}]*\}", each)), "")

    def _words(self, node: Node, depth: int = 0) -> str:
        """The text that an expression gives, with what is only known at run time in braces."""
        node = unwrapped(node)
        if node.type in ("string", "template_string"):
            return re.sub(r"""\\(?:[nt\n]|(["'`]))""", lambda found: found[1] or " ", text(node)[1:-1]).replace(
                "${", "{"
            )
        if depth < 30 and node.type == "binary_expression" and node.children[1].type == "+":
            return "".join(self._words(each, depth + 1) for each in parts(node))
        if depth < 2 and node.type == "identifier":
            values = self._constants(text(node))
            if before := bisect(values, node.start_byte, key=lambda value: value.end_byte):
                return self._words(values[before - 1], depth + 1)
        return f"{{{re.sub(r'[^A-Za-z_.]+', ' ', text(node)[:40]).strip()}}}"


def _call_of(name: Node) -> Node | None:
    above = name.parent
    callee = above if above is not None and above.child_by_field_name("property") == name else name
    call = callee.parent
    if call is None or callee not in (call.child_by_field_name("function"), call.child_by_field_name("constructor")):
        return None
    return call


def _arguments(call: Node) -> Arguments:
    given = parts(call.child_by_field_name("arguments"))
    spread = next((at for at, each in enumerate(given) if each.type == "spread_element"), None)
    members = [member for each in map(unwrapped, given) if each.type == "object" for member in parts(each)]
    named = {
        property_name(member.child_by_field_name("key") or member.child_by_field_name("name") or member): text(
            member.child_by_field_name("value") or member
        )
        for member in members
        if member.type != "spread_element"
    }
    return Arguments([text(each) for each in given[:spread]], named, spread is not None)


def _tests(call: Node, scope: Node | None, exits_of: Callable[[Node], list[Node]]) -> list[str]:
    """The tests on the way to a call, the nearest first."""
    found: list[str] = []
    exits: list[str] = []
    below = call
    for above in ancestors(call):
        if above == scope:
            break
        test = above.child_by_field_name("condition")
        if test is not None and test != below:
            found.append(text(test) if below == above.child_by_field_name("consequence") else f"!{text(test)}")
        elif above.type == "binary_expression" and below == above.children[-1]:
            found.append(f"{text(above.children[0])} {above.children[1].type}")
        elif above.type in ("switch_statement", "catch_clause", "for_in_statement"):
            found.append(text(above).partition("\n")[0])
        elif above.type == "statement_block":
            exits += [
                "!" + text(each.named_children[0])[:200]
                for each in exits_of(above)
                if each.end_byte <= below.start_byte
            ]
        below = above
    return found or exits


def _exits(block: Node) -> list[Node]:
    """The statements by which a function may be left early."""
    guards = (
        each for each in block.named_children if each.type in ("if_statement", "switch_statement", "try_statement")
    )
    return [each for each in guards if RETURNS.search(each.text or b"")][:MOST_EXITS]


def _decorated(decorator: Node) -> Definition | None:
    above = decorator.parent
    if above is not None and above.type == "class_body":
        above = decorator.next_named_sibling
        while above is not None and above.type in ("decorator", "comment"):
            above = above.next_named_sibling
    return definition(above) if above is not None else None


def _trails(comment: Node) -> bool:
    before, after = comment.prev_sibling, comment.next_sibling
    leads = after is not None and after.is_named and after.start_point[0] == comment.end_point[0]
    is_doc = text(comment).startswith("/**") and (before is None or before.type in ("{", "(", "|"))
    return before is not None and before.end_point[0] == comment.start_point[0] and not leads and not is_doc


def _continues(before: Node | None, after: Node | None) -> bool:
    if before is None or after is None or line_of(after) != line_of(before) + 1:
        return False
    return all(each.type == "comment" and text(each).startswith("//") and not _trails(each) for each in (before, after))


def _comment(run: list[Node], source: bytes) -> Iterator[Sign]:
    first = run[0]
    # The tree may be of a mended source, in which comments have changed too.
    words = _MARGIN.sub("", source[first.start_byte : run[-1].end_byte].decode())
    is_doc = text(first).startswith("/**")
    if not is_doc and ("/**" in words or re.search(r"(?m)^[ \t]*\* ", words)):
        return  # code that is commented out, with its own documentation
    subject = first.prev_named_sibling if _trails(first) else run[-1].next_named_sibling
    while is_doc and subject is not None and subject.type == "comment" and not text(subject).startswith("/**"):
        # A remark may stand between, but what is commented out there took the documentation with it.
        if re.search(r"[;{}]\s*$", text(subject)):
            return
        subject = subject.next_named_sibling
    while subject is not None and subject.type == "decorator":
        subject = subject.next_named_sibling
    if first.parent is not None and first.parent.parent is None and _OF_THE_FILE.search(words):
        yield Sign("doc", FILE, line_of(first), words)
    elif subject is None or (not is_doc and line_of(subject) > run[-1].end_point[0] + 2 + _decorators(subject)):
        return
    elif first.parent is not None and first.parent.type in _PARAMETERS:
        function = next((each for each in ancestors(first, 4) if each.type in FUNCTIONS), None)
        holder, names = definition(function) if function else None, parameter_names(subject)
        if holder and names and names[0] in holder.parameters:
            yield Sign("doc", holder, line_of(first), words, names[0])
    else:
        for holder, parameter in _holders(subject):
            yield Sign("doc", holder, line_of(first), words, parameter)


def _decorators(node: Node) -> int:
    """The lines of the decorators that stand before a member, as its siblings."""
    first = node
    while (before := first.prev_named_sibling) is not None and before.type == "decorator":
        first = before
    return line_of(node) - line_of(first)


def _holders(node: Node) -> Iterator[tuple[Definition, str]]:
    """What a comment before this node documents."""
    clause = next((each for each in parts(node) if each.type == "export_clause"), None)
    if clause is not None and node.type == "export_statement":
        yield from ((holder, "") for each in parts(clause) if (holder := definition(each)))
        return
    inline = next((each for each in ancestors(node, 8) if each.type == "formal_parameters"), None)
    if inline is not None and inline.parent is not None and node.type == "property_signature":
        name = property_name(node.child_by_field_name("name") or node)
        if holder := definition(inline.parent):
            yield holder._replace(parameters=(*holder.parameters, name)), name
    elif holder := definition(node):
        yield holder, ""
