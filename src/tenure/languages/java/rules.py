"""Java's answers to what the indexer and the linker ask of a language."""

import re
from pathlib import Path

import tree_sitter_java

from tenure.languages.java.declarations import JavaDeclarations
from tenure.languages.java.libraries import library_of
from tenure.languages.walker.rules import WalkedRules


class JavaRules(WalkedRules):
    deprecating = re.compile(rb"@(?:java\.lang\.)?Deprecated\b")

    def package(self, specifier: str) -> str | None:
        return library_of(super().package(specifier) or "")


RULES = JavaRules(tree_sitter_java.language(), JavaDeclarations, Path(__file__).with_name("prelude.stub"))
