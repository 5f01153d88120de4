"""Kotlin's answers to what the indexer and the linker ask of a language."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import tree_sitter_kotlin

from tenure.languages.decoding import as_utf8
from tenure.languages.java import rules as java
from tenure.languages.kotlin.declarations import KotlinDeclarations
from tenure.languages.kotlin.repairs import reworded, with_annotated_declarations, with_whole_headers
from tenure.model.summary import Summary

if TYPE_CHECKING:
    from tenure.languages.markers.signs import MarkedSource


class KotlinRules(java.JavaRules):
    deprecating = re.compile(rb"@(?:kotlin\.)?Deprecated\b")

    def reworded(self, source: bytes) -> bytes:
        return reworded(source)

    def extract(self, source: bytes, dialect: str) -> Summary:
        if dialect != ".kts":  # a script may well annotate an expression
            source = with_annotated_declarations(as_utf8(source))
        return super().extract(with_whole_headers(source), dialect)

    def marked(self, source: bytes) -> "MarkedSource":
        return super().marked(with_whole_headers(with_annotated_declarations(as_utf8(source))))

    def prelude(self) -> Summary:
        return self._with_javas

    @cached_property
    def _with_javas(self) -> Summary:
        return Summary([], java.RULES.prelude().entries | super().prelude().entries, [])


RULES = KotlinRules(tree_sitter_kotlin.language(), KotlinDeclarations, Path(__file__).with_name("prelude.stub"))
