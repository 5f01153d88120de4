"""Go's answers to what the indexer and the linker ask of a language."""

import re
from collections.abc import Sequence
from pathlib import Path

import tree_sitter_go

from tenure.languages.decoding import decoded
from tenure.languages.go import modules
from tenure.languages.go.tables import GoTables
from tenure.languages.language import Tree
from tenure.languages.walker.rules import WalkedRules
from tenure.model.summary import Summary

_NEW_OF_A_VALUE = re.compile(rb"\bnew\((?!(?!\d)[\w.*]+\)|\[\w*\][\w.*]+\)|(?:map|chan|struct|func|interface)\b)")


class GoRules(WalkedRules):
    """A specifier is an import path, or HERE for the file's own package."""

    def reworded(self, source: bytes) -> bytes:
        """The grammar knows `new` only with a type. Under a name of the same length, it takes a value too."""
        return _NEW_OF_A_VALUE.sub(b"neW(", source)

    def extract(self, source: bytes, dialect: str) -> Summary:
        if dialect in ("go.mod", "go.work"):
            return Summary([], modules.settings(decoded(source)), [])
        return super().extract(source, dialect)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        return modules.locate(specifier, importer, tree)

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        return None

    def package(self, specifier: str) -> str | None:
        return "" if specifier == "C" else modules.package(specifier)


RULES = GoRules(tree_sitter_go.language(), GoTables, Path(__file__).with_name("prelude.stub"))
