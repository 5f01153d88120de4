"""The bare grammars, apart from Tenure's use of them: what its speed is compared with, and its calls are drawn from."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from tree_sitter import Language, Node, Parser

# By suffix: the grammar's package after `tree_sitter_`, and the function that gives it.
_GRAMMARS = {
    ".py .pyi": "python:language",
    ".ts .mts .cts": "typescript:language_typescript",
    ".tsx": "typescript:language_tsx",
    ".js .jsx .mjs .cjs": "javascript:language",
    ".go": "go:language",
    ".java": "java:language",
    ".cs": "c_sharp:language",
    ".rs": "rust:language",
    ".rb .rake": "ruby:language",
    ".php": "php:language_php",
    ".kt .kts": "kotlin:language",
    ".swift": "swift:language",
    ".c": "c:language",
    ".h .cc .cpp .cxx .hh .hpp .hxx": "cpp:language",
}
_BY_SUFFIX = {suffix: grammar for suffixes, grammar in _GRAMMARS.items() for suffix in suffixes.split()}

# No grammar uses another's name for something that is not a call.
_CALLS = {
    "call",
    "call_expression",
    "function_call_expression",
    "invocation_expression",
    "member_call_expression",
    "method_invocation",
    "new_expression",
    "nullsafe_member_call_expression",
    "object_creation_expression",
    "scoped_call_expression",
}


@cache
def parser_for(suffix: str) -> Parser | None:
    package, _, function = _BY_SUFFIX.get(suffix.lower(), "").partition(":")
    return Parser(Language(getattr(import_module(f"tree_sitter_{package}"), function)())) if package else None


def calls_in(file: Path) -> Iterator[Node]:
    """The file's calls, in a fixed order."""
    parser = parser_for(file.suffix)
    waiting = [parser.parse(file.read_bytes()).root_node] if parser else []
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.named_children)
        if node.type in _CALLS:
            yield node
