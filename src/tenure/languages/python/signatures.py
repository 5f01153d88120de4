"""Whether a Python call fits a function's parameters, read from the source of both."""

import re
from collections.abc import Iterator
from inspect import Parameter, Signature
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import parts, text
from tenure.languages.python.annotations import last_name, parse

_KEEP_PARAMETERS = {"staticmethod", "classmethod", "abstractmethod", "override", "final", "cache", "lru_cache"}
_KEEP_PARAMETERS |= {"contextmanager", "asynccontextmanager"}
_WORD = re.compile(rb"[\w\x80-\xff]+")


class _Function(NamedTuple):
    signature: Signature
    decorators: set[str]


class _Call(NamedTuple):
    node: Node
    """What is called."""
    arguments: Node

    @property
    def callee(self) -> str:
        return text(self.node)

    def receivers(self) -> tuple[int, ...]:
        receiver = self.node.child_by_field_name("object")
        if receiver is None:
            return ()
        return (0, 1) if re.fullmatch(r"_*[A-Z]\w*|cls|klass|type|__class__", last_name(receiver)) else (1,)

    def misfit(self, function: _Function, receivers: int) -> str:
        return _misfit(function, self.arguments, receivers)


class Source:
    def __init__(self, content: bytes) -> None:
        self._lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
        self._root = parse(b"\n".join(self._lines).decode(errors="replace").encode())

    def names(self, line: int, wanted: set[str]) -> Iterator[Node]:
        for word in _WORD.finditer(b"".join(self._lines[line - 1 : line])):
            if word[0].decode(errors="replace") in wanted:
                node = self._root.descendant_for_point_range((line - 1, word.start()), (line - 1, word.end()))
                if node is not None and node.type == "identifier":
                    yield node

    def function(self, name: str, line: int) -> _Function | None:
        return _function(self, name, line)

    def call(self, names: set[str], line: int) -> _Call | None:
        found = [each for name in self.names(line, names) if (each := _call_of(name))]
        return _Call(*found[0]) if len(found) == 1 and _is_as_defined(found[0][0]) else None


def _call_of(name: Node) -> tuple[Node, Node] | None:
    above = name.parent
    callee = above if above is not None and above.child_by_field_name("attribute") == name else name
    call = callee.parent
    if call is None or call.has_error or call.child_by_field_name("function") != callee:
        return None
    arguments = call.child_by_field_name("arguments")
    return None if arguments is None else (callee, arguments)


def _is_as_defined(callee: Node) -> bool:
    """False if the function that makes the call assigns to the name that it calls."""
    scope = callee.parent
    while scope is not None and scope.type != "function_definition":
        scope = scope.parent
    return scope is None or not re.search(rf"(?m)^\s*{re.escape(text(callee))}\s*=", text(scope))


def _function(source: Source, leaf: str, line: int) -> _Function | None:
    """None if its parameters are not what its callers see, or cannot be read."""
    above = [name.parent for name in source.names(line, {leaf})]
    node = next((each for each in above if each is not None and each.type == "function_definition"), None)
    written = node.child_by_field_name("parameters") if node is not None else None
    if node is None or written is None or written.has_error:
        return None
    decorators = {last_name(part.named_child(0)) for part in parts(node.parent) if part.type == "decorator"}
    found: list[Parameter] = []
    by_keyword = False
    try:
        for part in parts(written):
            name = text(part.named_children[0] if part.type.endswith("_parameter") else part)
            if name == "/":
                found = [each.replace(kind=Parameter.POSITIONAL_ONLY) for each in found]
            elif name.startswith("*"):
                by_keyword = True
                rest = Parameter.VAR_KEYWORD if name.startswith("**") else Parameter.VAR_POSITIONAL
                found += [Parameter(name.lstrip("* "), rest)] if name != "*" else []
            else:
                kind = Parameter.KEYWORD_ONLY if by_keyword else Parameter.POSITIONAL_OR_KEYWORD
                found.append(Parameter(name, kind, default=None if "default" in part.type else Parameter.empty))
        return _Function(Signature(found), decorators) if decorators <= _KEEP_PARAMETERS else None
    except ValueError:  # Python would refuse these parameters too
        return None


def _misfit(function: _Function, arguments: Node, receivers: int) -> str:
    """Why a call must fail; empty if it may not."""
    receivers = 0 if "staticmethod" in function.decorators else 1 if "classmethod" in function.decorators else receivers
    given = parts(arguments) if arguments.type == "argument_list" else [arguments]
    keywords = {text(part.named_children[0]): None for part in given if part.type == "keyword_argument"}
    spread = sum(part.type in ("list_splat", "dictionary_splat") for part in given)
    places = [None] * (receivers + len(given) - len(keywords) - spread)
    try:
        (function.signature.bind_partial if spread else function.signature.bind)(*places, **keywords)
    except TypeError as error:
        return str(error)
    return ""
