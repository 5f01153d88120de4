"""Kotlin's answers to what the indexer and the linker ask of a language."""

import re
from functools import cached_property
from pathlib import Path

import tree_sitter_kotlin

from tenure.languages.java import rules as java
from tenure.languages.kotlin.declarations import KotlinDeclarations
from tenure.model.summary import Summary


class KotlinRules(java.JavaRules):
    deprecating = re.compile(rb"@(?:kotlin\.)?Deprecated\b")

    def prelude(self) -> Summary:
        return self._with_javas

    @cached_property
    def _with_javas(self) -> Summary:
        return Summary([], java.RULES.prelude().entries | super().prelude().entries, [])


RULES = KotlinRules(tree_sitter_kotlin.language(), KotlinDeclarations, Path(__file__).with_name("prelude.stub"))
