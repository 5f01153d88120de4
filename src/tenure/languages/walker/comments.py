"""The comments that document a declaration."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder
from tenure.languages.walker.expressions import Expressions
from tenure.model.summary import UNKNOWN, Expr

# A pattern that starts with a known character is searched for several times as fast.
_OPENING_SIGNS = re.compile(r"\n[ \t]*+(?:/\*+!?|//[/!]?|#|\*(?!/))")
_CLOSING_SIGNS = re.compile(r"\*\**+/[ \t]*$", re.MULTILINE)
_FIRST_TAG = re.compile(r"\n\s*@\w")
_NEWLINE = ord("\n")
_DEEPEST_INDENT = 200
_LONGEST = 4_000
_NONE = (0, 0, -2)


class Comments(Expressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._comment = _NONE
        """The latest run: where it starts and ends, and its last row."""

    def comment(self, node: Node) -> Expr:
        """Remember a run of comments, which documents a declaration on the next line."""
        start, _, last = self._comment
        (row, column), begin, end = node.start_point, node.start_byte, node.end_byte
        if column <= _DEEPEST_INDENT and not self.source[begin - column : begin].strip():
            ends_line = self.source[end - 1] == _NEWLINE
            self._comment = start if row == last + 1 else begin, end, node.end_point[0] - ends_line
        return UNKNOWN

    def pass_comment_over(self, node: Node) -> None:
        """For an attribute that stands between a comment and its declaration."""
        start, end, last = self._comment
        if node.start_point[0] <= last + 1:
            self._comment = start, end, node.end_point[0]

    def forget_comment(self) -> None:
        self._comment = _NONE

    def comment_above(self, node: Node) -> tuple[int, int]:
        start, end, last = self._comment
        return (start, end) if node.start_point[0] - last in (0, 1) and end <= node.start_byte else (0, 0)

    def written_doc(self, node: Node) -> str:
        """The comments above a declaration, as they are."""
        start, end = self.comment_above(node)
        return self.source[start : min(end, start + _LONGEST)].decode(errors="replace") if end else ""

    def doc(self, node: Node) -> str:
        written = self.written_doc(node)
        return written and _FIRST_TAG.split(without_comment_signs(written), 1)[0]


def without_comment_signs(comment: str) -> str:
    words = _CLOSING_SIGNS.sub("", _OPENING_SIGNS.sub("\n", f"\n{comment}"))
    return words[1:].replace("<summary>", "").replace("</summary>", "")
