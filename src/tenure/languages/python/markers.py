"""The signs of deprecation in Python: decorators, docstrings, comments, warnings and a module's `__getattr__`."""

import inspect
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.markers.signs import (
    FILE,
    MOST_EXITS,
    RETURNS,
    WORTH_A_LOOK,
    Arguments,
    Definition,
    Sign,
    ancestors,
    as_usage,
    by_name,
    line_span,
    nodes_at,
    run_around,
    word_pattern,
)
from tenure.languages.python.annotations import last_name, parse
from tenure.languages.python.rules import decoded
from tenure.model.regex import regex

_DEFINITIONS = ("function_definition", "class_definition")
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_MARKS = regex(r"_*(?:[a-z]+_)?deprecated?(?:_?[a-z]++){0,3}", re.IGNORECASE)
_WRAPS = regex(r"(?i)deprecated?(?:_?(?:alias|function|func|method|class|property|attribute|attr))?$")
_REPORTS = regex(
    r"(?i)_*(?:(?:warn|emit|log|issue|show|report)\w*deprecat\w*|deprecat\w*(?:warn(?:ing)?|notice)|deprecat(?:ed?|ion))"
)
_HUSHES = regex(
    r"ignore|suppress|silen|allow|expect|skip|without|hide|uses_|handle|check|filter|catch|assert|call$|format|warning$"
    r"|(?:^|_)(?:no|not|non|un|is|get|has)_?deprec",
    re.IGNORECASE,
)
_ON_PARAMETERS = regex(r"arg|param|kw|option|positional|keyword|default", re.IGNORECASE)
_CATEGORY = regex(r"Deprecat\w*$|RemovedIn\w+Warning$")
_SAYS_SO = regex(r"\bdeprecated\b", re.IGNORECASE)
_SAYS_NOTHING_NEW = ("version", "since", "category", "stacklevel", "action", "deprecated_in", "removed_in")
_COMMENT_MARK = regex(r"^#+:? ?")
_PLACEHOLDER = regex(r"%(?:\(\w+\))?[sr]")


class Source:
    def __init__(self, content: bytes) -> None:
        self._source = decoded(content)
        self._root = parse(self._source)
        self._with_leaf = cache(self._find_definitions)
        self._assignments = cache(self._find_assignments)
        self._exits = cache(_exits)

    def signs(self) -> Iterator[Sign]:
        done = 0
        for node in nodes_at(WORTH_A_LOOK, self._source.lower(), self._root):
            if node.start_byte < done:
                continue
            if node.type == "comment":
                run = run_around(node, _continues)
                node = run[-1]
                yield from _comment(run)
            elif node.type == "string_content":
                node = node.parent or node
                yield from _docstring(node)
            elif node.type == "identifier":
                yield from self._named(node)
            else:
                continue
            done = node.end_byte

    def definitions(self, name: str) -> list[Definition]:
        if name.endswith("."):
            return [each for leaf in _CONSTRUCTORS for each in self.definitions(name + leaf)]
        return self._with_leaf(name.rpartition(".")[2]).get(name, []) if name else []

    def _find_definitions(self, leaf: str) -> dict[str, list[Definition]]:
        nodes = nodes_at(word_pattern([leaf]), self._source, self._root)
        return by_name(_definition(owner) for node in nodes if (owner := _defined_by(node)))

    def calls(self, line: int, callees: set[str]) -> list[Arguments]:
        nodes = nodes_at(word_pattern(callees), self._source, self._root, *line_span(self._source, line))
        return [_arguments(call) for node in nodes if text(node) in callees and (call := _call_of(node))]

    def _named(self, node: Node) -> Iterator[Sign]:
        name, above = text(node), node.parent
        if above is not None and above.type == "keyword_argument" and above.child_by_field_name("name") == node:
            value = above.child_by_field_name("value")
            if name == "deprecated" and value is not None and value.type in ("true", "string", "concatenated_string"):
                words = self._words(value) if value.type != "true" else ""
                call = above.parent.parent if above.parent else None
                yield from _tag(call, "" if re.fullmatch(r"[\d.]*", words) else words) if call else ()
            return
        call = _call_of(node)
        marks = _MARKS.fullmatch(name) is not None and not _HUSHES.search(name)
        whole = call or (above if above is not None and above.type == "attribute" else node)
        bearer = _bearer(whole) if marks else None
        if bearer and (bearer[0].type != "assignment" or _WRAPS.search(name)):
            if not _ON_PARAMETERS.search(name):
                yield from _tag(whole, self._message(call) if call else "")
            elif call:
                yield from _parameter_tags(call)
        elif call and call.parent is not None and call.parent.type == "expression_statement":
            yield from self._warning(call, name)

    def _warning(self, call: Node, callee: str) -> Iterator[Sign]:
        given = [each.child_by_field_name("value") or each for each in parts(call.child_by_field_name("arguments"))]
        categories = [last_name(each.child_by_field_name("function") or each) for each in given]
        message = self._message(call)
        if _REPORTS.fullmatch(callee):
            is_warning = True
            if not message:
                return
        elif callee.lstrip("_") in ("warn", "warning", "warn_explicit", "warn_external"):
            is_warning = any(map(_CATEGORY.search, categories))
            if not is_warning and not _SAYS_SO.search(message):
                return
            is_warning = is_warning or callee != "warning"
        else:
            return
        scope = next((each for each in ancestors(call) if each.type in (*_DEFINITIONS, "lambda")), None)
        holder = _definition(scope) if scope else FILE
        if holder is None or holder.kind == "class":
            return
        tests = _tests(call, scope, self._exits)
        sign = Sign("warning" if is_warning else "log", holder, line_of(call), message)
        if holder.leaf != "__getattr__":
            yield sign._replace(conditions=[each for each, _ in tests])
            return
        asked = holder.parameters[0] if holder.parameters else ""
        for name in next((names for _, test in tests if test and (names := self._served(test, asked))), ()):
            qualified = f"{holder.owner}.{name}".lstrip(".")
            said = re.sub(rf"\{{{re.escape(asked)}(!r)?\}}", lambda found: f"'{name}'" if found[1] else name, message)  # noqa: B023
            yield sign._replace(holder=Definition(qualified, "served", holder.line), message=said)

    def _served(self, test: Node, asked: str) -> list[str]:
        """The names for which a test in `__getattr__` holds."""
        sides = parts(test)
        if test.type in ("boolean_operator", "parenthesized_expression"):
            return [name for side in sides for name in self._served(side, asked)]
        if test.type != "comparison_operator" or len(sides) != 2 or text(sides[0]) != asked:
            return []
        value = self._assigned(sides[1]) or sides[1]
        if value.type == "call":
            value = next(iter(parts(value.child_by_field_name("arguments"))), value)
        options = (
            [value] if value.type == "string" else [each.child_by_field_name("key") or each for each in parts(value)]
        )
        return [name for each in options if each.type == "string" and (name := self._words(each)).isidentifier()]

    def _message(self, call: Node) -> str:
        given = parts(call.child_by_field_name("arguments"))
        keywords = {text(each.children[0]): each.children[-1] for each in given if each.type == "keyword_argument"}
        values = [each for each in given if each.type != "keyword_argument"]
        values += [value for key, value in keywords.items() if key not in _SAYS_NOTHING_NEW]
        said = [self._words(value) for value in values]
        sentence = next((each for each in said if " " in each.strip() and not re.fullmatch(r"\{[^{}]*\}", each)), "")
        successor = next((keywords[key] for key in ("replacement", "alternative", "use") if key in keywords), None)
        if successor is not None and successor.type == "string":
            return f"{sentence} Use `{self._words(successor)}` instead."
        return sentence or (
            said[0] if said and said[0].startswith("{") and last_name(call.children[0]) == "warn" else ""
        )

    def _words(self, node: Node, depth: int = 0) -> str:
        """The text that an expression gives, with what is only known at run time in braces."""
        kind, inner = node.type, parts(node)
        if depth < 8:
            if kind == "string":
                return "".join(_unescaped(each) for each in inner[1:-1])
            if kind in ("concatenated_string", "parenthesized_expression") or _operator(node) == "+":
                return "".join(self._words(each, depth + 1) for each in inner)
            if _operator(node) == "%":
                fillers = iter(parts(inner[1]) if inner[1].type == "tuple" else inner[1:])
                pattern = self._words(inner[0], depth + 1)
                return _PLACEHOLDER.sub(lambda _: f"{{{text(next(fillers, inner[1]))}}}", pattern)
            if kind == "call":
                given = parts(inner[-1])
                if last_name(inner[0]) == "format" and inner[0].type == "attribute":
                    return self._words(inner[0].children[0], depth + 1)
                if given and re.search(r"Warning$|^(?:_|dedent|gettext)$", last_name(inner[0])):
                    return self._words(given[0], depth + 1)
            if value := self._assigned(node):
                return self._words(value, depth + 1)
        return f"{{{' '.join(text(node).split())[:40].replace('{', '(').replace('}', ')')}}}"

    def _assigned(self, node: Node) -> Node | None:
        """What a name was last given, in the function that reads it or else outside any function."""
        if node.type != "identifier":
            return None
        assigned = self._assignments(text(node))
        near = assigned.get(_function_around(node), [])
        before = bisect(near, node.start_byte, key=lambda value: value.end_byte)
        return near[before - 1] if before else next(iter(assigned.get(None, ())), None)

    def _find_assignments(self, name: str) -> dict[Node | None, list[Node]]:
        found: dict[Node | None, list[Node]] = {}
        for node in nodes_at(word_pattern([name]), self._source, self._root):
            above = node.parent
            is_target = above is not None and above.type == "assignment" and above.children[0] == node
            if above is not None and is_target and text(node) == name and (value := above.child_by_field_name("right")):
                found.setdefault(_function_around(node), []).append(value)
        return found


def _operator(node: Node) -> str:
    return node.children[1].type if node.type == "binary_operator" and len(parts(node)) == 2 else ""


def _unescaped(node: Node) -> str:
    return re.sub(r"""\\(?:[nt\n]|(["']))""", lambda found: found[1] or " ", text(node))


def _function_around(node: Node) -> Node | None:
    return next((each for each in ancestors(node) if each.type == "function_definition"), None)


def _call_of(name: Node) -> Node | None:
    above = name.parent
    callee = above if above is not None and above.child_by_field_name("attribute") == name else name
    call = callee.parent
    return call if call is not None and call.type == "call" and call.children[0] == callee else None


def _arguments(call: Node) -> Arguments:
    given = parts(call.child_by_field_name("arguments"))
    named = {text(each.children[0]): text(each.children[-1]) for each in given if each.type == "keyword_argument"}
    spread = [at for at, each in enumerate(given) if each.type in ("list_splat", "dictionary_splat")]
    plain = [text(each) for each in given[: spread[0] if spread else None] if each.type != "keyword_argument"]
    return Arguments(plain, named, bool(spread))


def _tests(
    call: Node, scope: Node | None, exits_of: Callable[[Node, bool], list[Node]]
) -> list[tuple[str, Node | None]]:
    """The tests on the way to a call, the nearest first. Each comes with its node if the call needs it to hold."""
    found: list[tuple[str, Node | None]] = []
    exits: list[tuple[str, Node | None]] = []
    below = call
    for above in ancestors(call):
        if above == scope:
            break
        test = above.child_by_field_name("condition") or above.child_by_field_name("subject")
        if test is not None:
            holds = below == above.child_by_field_name("consequence")
            found.append((text(test), test) if holds else (f"not ({text(test)})", None))
        elif above.type in ("except_clause", "for_statement"):
            found.append((text(above).partition("\n")[0], None))
        elif above.type == "block":
            serves = _function_name(scope) == "__getattr__"
            for each in exits_of(above, serves):
                if each.end_byte <= below.start_byte:
                    guard = each.child_by_field_name("condition")
                    exits.append(
                        (f"not ({text(guard) if guard else ''})", guard if serves and _refuses(each) else None)
                    )
        below = above
    return found or exits


def _exits(block: Node, with_refusals: bool) -> list[Node]:
    """The statements by which a function may be left early."""
    compound = (
        each
        for each in block.named_children
        if each.type.endswith("_statement") and each.type != "expression_statement"
    )
    return [each for each in compound if RETURNS.search(each.text or b"") or (with_refusals and _refuses(each))][
        :MOST_EXITS
    ]


def _refuses(statement: Node) -> bool:
    return re.match(rb"if \w+ (?:!=|not in) ", statement.text or b"") is not None


def _function_name(node: Node | None) -> str:
    name = node.child_by_field_name("name") if node else None
    return text(name) if name else ""


def _defined_by(name: Node) -> Node | None:
    """The definition or assignment that gives this name."""
    above = name.parent
    if above is not None and above.type == "attribute" and above.children[-1] == name:
        name, above = above, above.parent
    if above is None or above.type not in (*_DEFINITIONS, "assignment"):
        return None
    return above if name in (above.child_by_field_name("name"), above.child_by_field_name("left")) else None


def _definition(node: Node) -> Definition | None:
    """None for what is local to a function."""
    around = [each for each in ancestors(node) if each.type in _DEFINITIONS]
    name = node.child_by_field_name("left" if node.type == "assignment" else "name")
    if name is not None and name.type == "attribute" and text(name.children[0]) == "self" and len(around) > 1:
        name, around = name.children[-1], around[1:]
    if name is None or name.type != "identifier" or any(each.type != "class_definition" for each in around):
        return None
    qualified = ".".join([*map(_function_name, reversed(around)), text(name)])
    if node.type != "function_definition":
        return Definition(qualified, "class" if node.type == "class_definition" else "value", line_of(name))
    whole = node.parent if node.parent is not None and node.parent.type == "decorated_definition" else None
    decorators = [last_name(each.named_child(0)) for each in parts(whole) if each.type == "decorator"]
    written = parts(node.child_by_field_name("parameters"))[bool(around) and "staticmethod" not in decorators :]
    found = Definition(qualified, "function", line_of(name), tuple(filter(None, map(_parameter_name, written))))
    if "overload" in decorators:
        required = sum(each.type in ("identifier", "typed_parameter") and text(each)[0] != "*" for each in written)
        found = found._replace(overload=as_usage(", ".join(map(text, written))), required=required)
    if "setter" in decorators or "deleter" in decorators:
        return found._replace(kind="setter")
    return found._replace(kind="constructor") if around and text(name) in _CONSTRUCTORS else found


def _parameter_name(node: Node) -> str:
    name = text(node.named_children[0] if node.type.endswith("_parameter") else node)
    return "" if name == "/" else name


def _bearer(node: Node) -> tuple[Node, str] | None:
    """The definition, and the parameter if any, that an expression decorates, annotates or gives a value to."""
    below = node
    for above in ancestors(node, 8):
        if above.type == "decorator" and above.parent is not None:
            decorated = above.parent.child_by_field_name("definition")
            # A decorator that declares an option of a command may retire that option alone.
            is_option = node.type == "call" and last_name(node.children[0]) in ("option", "argument", "parameter")
            return (decorated, "") if decorated is not None and below == node and not is_option else None
        if above.type == "assignment":
            is_direct = below == node or below.type == "type" or (below.type == "call" and below.children[0] == node)
            return (above, "") if is_direct and below != above.children[0] and node.type == "call" else None
        if above.type == "parameters" and above.parent is not None:
            return (above.parent, _parameter_name(below)) if node.type == "call" else None
        if above.type in ("block", "module", "lambda"):
            return None
        below = above
    return None


def _tag(node: Node, message: str) -> Iterator[Sign]:
    bearer = _bearer(node)
    holder = _definition(bearer[0]) if bearer else None
    # `deprecated = partial(deprecate, ...)` makes a marker, and is not marked by one.
    if bearer and holder and not (holder.kind == "value" and _MARKS.fullmatch(holder.leaf)):
        yield Sign("tag", holder, line_of(node), message, bearer[1])


def _parameter_tags(call: Node) -> Iterator[Sign]:
    """A decorator such as `deprecate_kwarg("old", "new")`."""
    bearer = _bearer(call)
    holder = _definition(bearer[0]) if bearer else None
    if (
        holder is None
        or not holder.parameters
        or re.search("(?i)positional|default|non_?keyword", text(call.children[0]))
    ):
        return
    given = _arguments(call)
    written = [*given.positional, *(value for key, value in given.named.items() if re.match("old|new|name", key))]
    names = [each[1:-1] for each in written if each[:1] in "'\"" and each[1:-1].isidentifier()]
    if names:
        is_renamed = len(names) > 1 and names[1] in holder.parameters and names[0] not in holder.parameters
        yield Sign("tag", holder, line_of(call), f"Use `{names[1]}` instead." if is_renamed else "", names[0])
        return
    for name, value in given.named.items():
        if name in holder.parameters:
            yield Sign("tag", holder, line_of(call), value.strip("'\"") if value[:1] in "'\"" else "", name)


def _docstring(node: Node) -> Iterator[Sign]:
    statement = node.parent
    if statement is None or statement.type != "expression_statement" or (body := statement.parent) is None:
        return
    before = statement.prev_named_sibling
    while before is not None and before.type == "comment":
        before = before.prev_named_sibling
    if before is not None:
        holder = _declared_in(before) if before.type == "expression_statement" else None
    elif body.parent is None:
        holder = FILE
    else:
        holder = _definition(body.parent) if body.parent.type in _DEFINITIONS else None
    if holder:
        words = "".join(map(text, parts(node)[1:-1]))
        blank = len(words) - len(words.lstrip())
        yield Sign("doc", holder, line_of(node) + words.count("\n", 0, blank), inspect.cleandoc(words))


def _declared_in(statement: Node) -> Definition | None:
    node = statement.child_by_field_name("definition") or statement
    if node.type == "expression_statement":
        node = node.children[0]
    return _definition(node) if node.type in (*_DEFINITIONS, "assignment") else None


def _trails(comment: Node) -> bool:
    before = comment.prev_sibling
    return before is not None and before.end_point[0] == comment.start_point[0]


def _continues(before: Node | None, after: Node | None) -> bool:
    if before is None or after is None or line_of(after) != line_of(before) + 1:
        return False
    return all(each.type == "comment" and not _trails(each) for each in (before, after))


def _comment(run: list[Node]) -> Iterator[Sign]:
    """A run of comments is about what follows it at once; one at the end of a line is about that line."""
    first = run[0]
    if _trails(first):
        subject = first.prev_named_sibling
        if first.parent is not None and first.parent.type in _DEFINITIONS:
            subject = first.parent
        elif subject is not None and subject.type in (*_DEFINITIONS, "decorated_definition"):
            return
    else:
        subject = run[-1].next_named_sibling
        if subject is not None and subject.type == "block":
            subject = subject.named_child(0)
        if subject is not None and line_of(subject) != line_of(run[-1]) + 1:
            subject = None
    words = "\n".join(_COMMENT_MARK.sub("", text(each)) for each in run)
    above = subject.parent if subject is not None else None
    if subject is None or above is None:
        if first.parent is not None and first.parent.parent is None and re.search(r"(?i)this (module|file)", words):
            yield Sign("doc", FILE, line_of(first), words)
    elif above.type == "parameters" and above.parent is not None:
        if (holder := _definition(above.parent)) and subject.type != "comment":
            yield Sign("doc", holder, line_of(first), words, _parameter_name(subject))
    elif holder := _declared_in(above if above.type == "decorated_definition" else subject):
        yield Sign("doc", holder, line_of(first), words)
