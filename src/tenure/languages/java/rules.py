"""Java's answers to what the indexer and the linker ask of a language."""

import re
from pathlib import Path

import tree_sitter_java

from tenure.languages.decoding import BLANKS
from tenure.languages.java.declarations import JavaDeclarations
from tenure.languages.java.libraries import library_of
from tenure.languages.java.walker import PACKAGE
from tenure.languages.language import Tree
from tenure.languages.walker.rules import WalkedRules

_BEFORE_DOTS = re.compile(rb"@[\w.]{1,200}?[ ]?(?=\.\.\.)")


class JavaRules(WalkedRules):
    deprecating = re.compile(rb"@(?:java\.lang\.)?Deprecated\b")

    def reworded(self, source: bytes) -> bytes:
        """The grammar refuses `String @Nullable ... names`."""
        return _BEFORE_DOTS.sub(lambda found: found[0].translate(BLANKS), source)

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        """The functions at the top of `Prices.kt` are, for Java, the methods of `PricesKt`."""
        files = tree.ending(f"{name.removesuffix('Kt')}.kt") if name.endswith("Kt") else ()
        found = next((path for path in files if tree.setting(path, PACKAGE) == module), None)
        return found or super().submodule(module, name, tree)

    def package(self, specifier: str) -> str | None:
        return library_of(super().package(specifier) or "")


RULES = JavaRules(tree_sitter_java.language(), JavaDeclarations, Path(__file__).with_name("prelude.stub"))
