"""Java's answers to what the indexer and the linker ask of a language."""

from pathlib import Path

import tree_sitter_java

from tenure.languages.java.declarations import JavaDeclarations
from tenure.languages.walker.rules import WalkedRules

RULES = WalkedRules(tree_sitter_java.language(), JavaDeclarations, Path(__file__).with_name("prelude.stub"))
