"""The deprecations of any walked language: in the comments above a declaration, and in its attributes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from tenure.languages.builder import line_of
from tenure.languages.markers.signs import MAX_SIGNS, Arguments, Definition, Sign, as_usage, by_name
from tenure.languages.walker.comments import without_comment_signs
from tenure.languages.walker.notes import Noted, Notes
from tenure.model.deprecations import SOME

_LONGEST = 8_000
_CALLABLE = ("function", "method")
_DATA = ("field", "variable", "property")
_PIECE = re.compile(rb'(?:\b(\w+)\s*[=:]\s*)?"((?>[^"\\]|\\.)*+)"|\bnameof\(([\w.]++)\)|[][()]', re.DOTALL)
_CONTINUED = re.compile(rb"\\\n\s*")
_TRAILING = re.compile(rb"[ \t,;]*+//++(.{0,400}?(?i:deprecat).{0,400})")
_VERSIONS = (b"since", b"introduced", b"obsoleted", b"DiagnosticId", b"UrlFormat")
_SUCCESSORS = (b"renamed", b"replacement", b"expression")


class WalkedSource:
    """`attribute` matches an attribute that deprecates, up to its arguments."""

    def __init__(self, source: bytes, notes: Notes, attribute: re.Pattern[bytes] | None) -> None:
        self._source, self._notes, self._attribute = source, notes, attribute
        counts = Counter(each.symbol for each in notes.declarations if each.kind in _CALLABLE)
        self._defined = [(each, self._definition(each, counts[each.symbol] > 1)) for each in notes.declarations]
        self._by_name = by_name(definition for _, definition in self._defined)

    def signs(self) -> Iterator[Sign]:
        for _, sign in zip(range(MAX_SIGNS), self._signs(), strict=False):
            yield sign

    def definitions(self, name: str) -> Sequence[Definition]:
        return self._by_name.get(name, ())

    def calls(self, line: int, callees: set[str]) -> Sequence[Arguments]:
        return [
            Arguments([SOME] * count, dict.fromkeys(keywords, SOME), is_open=False)
            for place, count, keywords in self._notes.calls
            if line_of(place) == line and self._word(place) in callees
        ]

    def _definition(self, noted: Noted, is_overloaded: bool) -> Definition:
        line = line_of(noted.place)
        if noted.kind not in _CALLABLE:
            return Definition(noted.symbol, "value" if noted.kind in _DATA else "class", line)
        listed = self._source[noted.place.end_byte : noted.header_end].decode(errors="replace")
        overload = as_usage(listed.partition("(")[2].rpartition(")")[0]) if is_overloaded else ""
        return Definition(noted.symbol, "function", line, noted.parameters, overload, noted.required)

    def _signs(self) -> Iterator[Sign]:
        by_symbol = {noted.symbol: definition for noted, definition in self._defined}
        for kind, symbol, line, message in self._notes.deprecations:
            if symbol in by_symbol:
                yield Sign(kind, by_symbol[symbol], line, message)
        for noted, definition in self._defined:
            start, end = noted.comment
            comment = self._source[start : min(end, start + _LONGEST)]
            if b"deprecat" in comment.lower():
                words = without_comment_signs(comment.decode(errors="replace"))
                yield Sign("doc", definition, self._line(start), words)
            if after := noted.kind in _DATA and _TRAILING.match(self._source, noted.whole.end_byte):
                yield Sign("doc", definition, self._line(after.start()), after[1].decode(errors="replace"))
            if found := self._attribute_of(noted):
                yield Sign("tag", definition, self._line(found.start()), self._message(found.end()))

    def _line(self, at: int) -> int:
        return self._source.count(b"\n", 0, at) + 1

    def _attribute_of(self, noted: Noted) -> re.Match[bytes] | None:
        first = noted.whole
        while (before := first.prev_named_sibling) and before.type == "attribute_item":
            first = before
        for found in (
            self._attribute.finditer(self._source, first.start_byte, noted.header_end) if self._attribute else ()
        ):
            passed = self._source[noted.place.start_byte : found.start()]
            if passed.count(b"(") <= passed.count(b")"):  # or else it stands on a parameter
                return found
        return None

    def _word(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def _message(self, at: int) -> str:
        """The strings among an attribute's arguments, less those that give a version."""
        follows = self._source[at : at + _LONGEST].lstrip(b" ")
        depth, said = int(not follows.startswith(b"(")), list[bytes]()
        for piece in _PIECE.finditer(follows) if follows.startswith((b"(", b"=", b",")) else ():
            if piece[3]:
                said.append(b"`%b`" % piece[3])
            elif piece[2] is None:
                depth += 1 if piece[0] in b"([" else -1
                if depth <= 0:
                    break
            elif piece[1] in _SUCCESSORS or follows[: piece.start()].endswith(b"ReplaceWith("):
                if said and said[-1][-1:].isalnum():
                    said[-1] += b"."
                said.append(b"Use `%b` instead." % piece[2].partition(b"(")[0])
            elif piece[1] not in _VERSIONS:
                said.append(_CONTINUED.sub(b"", piece[2]).replace(b'\\"', b'"').strip())
        return b" ".join(said).decode(errors="replace")
