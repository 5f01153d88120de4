"""Kotlin's answers to what the indexer and the linker ask of a language."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import tree_sitter_kotlin

from tenure.languages.java import rules as java
from tenure.languages.kotlin.declarations import KotlinDeclarations
from tenure.model.summary import Summary

if TYPE_CHECKING:
    from tenure.languages.markers.signs import MarkedSource

_BROKEN_HEADER = re.compile(
    rb"(class(?<!\wclass)[ \t]+\w+(?:<[^\n]{1,300}>)?)"
    rb"((?:\s*+(?:@[\w.]+(?:\([^()]{0,300}\))?|public|private|protected|internal|actual)){0,8}+\s*+constructor\()"
)


def _with_whole_headers(source: bytes) -> bytes:
    """Formatters put a primary constructor on a line of its own, which the grammar refuses. Lines keep their count."""
    return _BROKEN_HEADER.sub(
        lambda found: (
            found[1] + b" " + b" ".join(found[2].split()) + b"\n" * found[2].count(b"\n")
            if b"\n" in found[2]
            else found[0]
        ),
        source,
    )


class KotlinRules(java.JavaRules):
    deprecating = re.compile(rb"@(?:kotlin\.)?Deprecated\b")

    def extract(self, source: bytes, dialect: str) -> Summary:
        return super().extract(_with_whole_headers(source), dialect)

    def marked(self, source: bytes) -> "MarkedSource":
        return super().marked(_with_whole_headers(source))

    def prelude(self) -> Summary:
        return self._with_javas

    @cached_property
    def _with_javas(self) -> Summary:
        return Summary([], java.RULES.prelude().entries | super().prelude().entries, [])


RULES = KotlinRules(tree_sitter_kotlin.language(), KotlinDeclarations, Path(__file__).with_name("prelude.stub"))
