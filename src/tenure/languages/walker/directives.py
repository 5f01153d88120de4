"""Parse past `#if` and its like, which grammars accept only between whole declarations."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from tenure.languages.decoding import BLANKS

_DIRECTIVE = re.compile(
    rb"^[ \t]*+#[ \t]*+(if|elif|elseif|else|endif|(?:end)?region|pragma|nullable|define|undef|error|warning)\b.*",
    re.MULTILINE,
)
_REST_OF_LINE = re.compile(rb"#.*")


def parse_branches(source: bytes, parse: Callable[[bytes], Node]) -> Node:
    """Read all the branches of each `#if`. Where together they are no program, read only the first."""
    blanked = bytearray(source)
    for found in _directives(source):
        blanked[found.start() : found.end()] = b" " * len(found[0])
    root = parse(bytes(blanked))
    if root.has_error and b"#el" in source:
        other = parse(_first_branches(source))
        return root if other.has_error else other
    return root


def _directives(source: bytes) -> Iterator[re.Match[bytes]]:
    """A search for the pattern would try it at every byte."""
    for line in _REST_OF_LINE.finditer(source):
        if found := _DIRECTIVE.match(source, source.rfind(b"\n", 0, line.start()) + 1):
            yield found


def _first_branches(source: bytes) -> bytes:
    kept, depth, skipped, start = bytearray(source), 0, 0, 0
    for found in _directives(source):
        kept[found.start() : found.end()] = b" " * len(found[0])
        if found[1] == b"if":
            depth += 1
        elif found[1] in (b"elif", b"elseif", b"else") and not skipped:
            skipped, start = depth, found.end()
        elif found[1] == b"endif":
            if skipped and skipped == depth:
                kept[start : found.start()] = source[start : found.start()].translate(BLANKS)
                skipped = 0
            depth -= 1
    return bytes(kept)
