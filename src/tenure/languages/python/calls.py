"""Python's calls, and the strings that hold a query or the name of what is called."""

import builtins
import re

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, parts
from tenure.languages.python.annotations import kind_id, last_name, string_value
from tenure.languages.python.expressions import IDENTIFIER, Expressions
from tenure.languages.python.frameworks import routes, tables
from tenure.languages.python.frameworks.site import Call
from tenure.languages.sql.statements import HOLE, QUERY_WORDS, query_marks
from tenure.model.summary import (
    CALL,
    CLASS_OF,
    DEFINITION,
    ELEMENT,
    EXPECTED,
    FIRST,
    IMPORT,
    MEMBER,
    NAME,
    PRIMITIVE,
    SUPER,
    Expr,
    builtin,
    either,
)

BUILTIN_NAMES = frozenset(dir(builtins)) | {"__file__", "__path__", "WindowsError"}
_BETWEEN = {"comment", "line_continuation"}
_PLAIN = frozenset(map(kind_id, ("identifier", "attribute", "call", "string", "integer", "list")))
_ATTRIBUTE, _GENERATOR = kind_id("attribute"), kind_id("generator_expression")
_SPECIAL = {"super", "type", "getattr", "cast"}
_ADDS_ONE = {"append": 0, "appendleft": 0, "add": 0, "insert": 1, "put": 0}
_TELL_MORE = {*_ADDS_ONE, "format", "__init__", "extend", "setdefault"}
_MAY_BE_SQL = re.compile(rb"""[a-zA-Z]{0,2}["']+[\s\\(]*(?:%b)\s""" % QUERY_WORDS.encode(), re.I)
_FRAMEWORK_CALLS = routes.CALLS | tables.CALLS


class Calls(Expressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._handlers |= {"call": self._call, "string": self._string}

    def _call(self, node: Node) -> Expr:
        # Picking children costs far less than listing them.
        function, listed = node.child(0) or node, node.child(node.child_count - 1) or node
        count = listed.named_child_count
        if listed.kind_id == _GENERATOR:
            written = [listed]
        else:
            written = listed.named_children if count > 1 else [listed.named_child(0) or listed] if count else []
        callee, name, place = self.callee(function)
        if name in _SPECIAL and (special := self._special_call(callee, name, parts(listed))) is not None:
            return special
        # To link such a call, all that the container holds would be inferred.
        if callee[0] != MEMBER or callee[1][0] != NAME or callee[1][1] not in self.containers:
            self.out.use("calls", self.scope.owner, place.start_point[0] + 1, callee)
        if not written and name not in _FRAMEWORK_CALLS:
            return (CALL, callee, (), (), ())
        arguments: list[Expr] = []
        keywords: list[tuple[str, Expr]] = []
        lambdas: list[tuple[int | str, Expr]] = []
        spread = False
        for argument in written:
            if argument.kind_id in _PLAIN and not spread:
                arguments.append(self.value(argument))
                continue
            kind = argument.type
            if kind in _BETWEEN:
                continue
            slot: int | str = len(arguments)
            if kind == "keyword_argument":
                slot = self.word(argument.child(0) or argument)
                argument = argument.child(argument.child_count - 1) or argument
                kind = argument.type
            value = self.value(argument)
            spread = spread or kind in ("list_splat", "dictionary_splat")
            if isinstance(slot, str):
                keywords.append((slot, value))
            elif not spread:
                arguments.append(value)
            if kind == "lambda" and value[0] == DEFINITION:
                lambdas.append((slot, value))
        made = (CALL, callee, tuple(arguments), tuple(keywords), ())
        for slot, value in lambdas:
            self.out.bind(f"{value[1]}#type", (EXPECTED, made, slot))
        if written:
            self._offer_arguments(function, name, made)
        if name in _FRAMEWORK_CALLS:
            replaced = _FRAMEWORK_CALLS[name](Call(self, node, name, made))
            return self.share(replaced) if replaced else made
        return made

    def callee(self, function: Node) -> tuple[Expr, str, Node]:
        """What is called, its name, and the node of that name. Being called is not also a mention."""
        kind = function.kind_id
        if kind == IDENTIFIER:
            name = self.source[function.start_byte : function.end_byte].decode()
            return self.local(name) or (NAME, name), name, function
        if kind == _ATTRIBUTE:
            place = function.child(function.child_count - 1) or function
            receiver, name = self.value(function.child(0)), self.source[place.start_byte : place.end_byte].decode()
            return (CLASS_OF, receiver) if name == "__class__" else (MEMBER, receiver, name), name, place
        return self.value(function), "", function

    def _special_call(self, callee: Expr, name: str, written: list[Node]) -> Expr | None:
        if callee[0] == NAME and callee[1] == name:
            if name == "super" and self.scope.holder:
                return (SUPER, self.scope.holder.key)
            if name == "type" and len(written) == 1:
                return (CLASS_OF, self.value(written[0]))
            if name == "getattr" and len(written) > 1:
                return self._getattr(written)
        if name == "cast" and len(written) == 2 and self._is_typing(callee):
            return (FIRST, self.annotation(written[0]), self.value(written[1]))
        return None

    def _is_typing(self, callee: Expr) -> bool:
        root = callee[1] if callee[0] == MEMBER else callee
        return root[0] == NAME and self.imported.get(root[1], "").startswith("typing")

    def _getattr(self, written: list[Node]) -> Expr:
        receiver, _, *default = [self.value(argument) for argument in written]
        if name := string_value(written[1]):
            value = (MEMBER, receiver, name)
            self.out.mention(self.scope.owner, written[1], value)
            return either(value, *default)
        return either(*default)

    def _offer_arguments(self, function: Node, name: str, made: Expr) -> None:
        callee, arguments, holder = made[1], made[2], self.scope.holder
        names = [name]
        if callee[0] == MEMBER and name not in _TELL_MORE:
            if name.startswith("assert") and not (holder and name in holder.methods):
                return  # unittest's own, and a third of all the calls in many a project
        elif callee[0] == MEMBER:
            container = function.named_children[0]
            if name == "format" and container.type == "string":
                self._dispatch_by_name(container)
            if name == "__init__":
                names = holder.base_names if holder and callee[1][0] == SUPER else [last_name(container)]
            elif len(arguments) == _ADDS_ONE.get(name, -2) + 1:
                self._fill(container, callee[1], builtin("Bag", arguments[-1]))
            elif name == "extend" and arguments:
                self._fill(container, callee[1], builtin("Bag", (ELEMENT, arguments[0])))
            elif name == "setdefault" and len(arguments) == 2:
                self._fill(container, callee[1], builtin("Items", *arguments))
        elif callee[0] == CLASS_OF and holder:
            names = [holder.owner.rpartition(".")[2]]
        elif not name or (callee[0] != DEFINITION and callee[0] != IMPORT and self.local(name) is not None):
            names = [""]
            if holder and self.scope.dispatches:
                self.out.bind(holder.key_for("*"), (CALL, self.scope.dispatches, *made[2:]))
        elif name in self.imported:
            names = [self.imported[name].rpartition(".")[2]]
        elif name in BUILTIN_NAMES and not self.out.is_bound(name):
            return
        for called in names:
            self.out.call_site(called, made)

    def _string(self, node: Node) -> Expr:
        start = node.start_byte
        if self.source[start] not in b"\"'":  # only a prefixed string can interpolate
            self.children(node)
            self._dispatch_by_name(node)
        if _MAY_BE_SQL.match(self.source, start):
            self._query(node)
        return PRIMITIVE

    def _query(self, node: Node) -> None:
        joined = node.parent if node.parent and node.parent.type == "concatenated_string" else None
        if joined is None or joined.start_byte == node.start_byte:
            pieces = [part for string in (parts(joined) or [node]) for part in string.named_children[1:-1]]
            query = "".join(HOLE if piece.type == "interpolation" else self.word(piece) for piece in pieces)
            for mark in query_marks(re.sub(r"\\[nt\n]", " ", query).replace("\\", "")):
                self.out.mark(self.scope.owner, line_of(node), mark)
