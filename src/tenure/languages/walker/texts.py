"""Strings whose content matters: the constants that routes are made of, and SQL."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of
from tenure.languages.sql.statements import HOLE, QUERY_WORDS, query_marks
from tenure.model.summary import CONSTANT_OR, JOINED, TEXT, Expr

Piece = str | Expr
"""A part of a string: written text, or a value that is joined to it or filled in."""

MAY_BE_QUERY = re.compile(
    rb"""[@$a-zA-Z#]{0,3}["'`]{1,8}+(?>[\s\\(]|--.*)*+(?i:%b)(?:\s|\\[nt])""" % QUERY_WORDS.encode()
)
"""Matches at the start of a string literal, and so spares reading the others."""


def joined(pieces: Sequence[Piece], unknown: str = HOLE) -> Expr:
    """One constant. A value that turns out to be no constant is written as `unknown`."""
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return (TEXT, pieces[0])
    texts = [(TEXT, piece) if isinstance(piece, str) else (CONSTANT_OR, piece, unknown) for piece in pieces]
    return texts[0] if len(texts) == 1 else (JOINED, *texts)


def mark_query(out: Builder, owner: str, node: Node, pieces: Sequence[Piece], *, is_in_test: bool = False) -> None:
    """If the string is SQL, credit `owner` with the tables that it names. A test adds none to the project."""
    for mark in query_marks("".join([piece if isinstance(piece, str) else HOLE for piece in pieces])):
        if mark[0] == "access" or not is_in_test:
            out.mark(owner, line_of(node), mark)
