"""Rust's answers to what the indexer and the linker ask of a language."""

import re
from collections.abc import Sequence
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Parser

from tenure.languages.builder import Builder
from tenure.languages.decoding import decoded
from tenure.languages.language import Tree
from tenure.languages.rust import MANIFEST, crates
from tenure.languages.rust.declarations import RustDeclarations
from tenure.languages.rust.expressions import MACROS
from tenure.languages.walker.rules import WalkedRules
from tenure.model.summary import Summary


class RustRules(WalkedRules):
    deprecating = re.compile(rb"#\[\s*(?:cfg_attr\([^\]]{0,200}?,\s*)?deprecated\b")

    def __init__(self) -> None:
        super().__init__(tree_sitter_rust.language(), self._walk, Path(__file__).with_name("prelude.stub"))

    def _walk(self, out: Builder) -> RustDeclarations:
        return RustDeclarations(out, Parser(self._grammar))

    def extract(self, source: bytes, dialect: str) -> Summary:
        return crates.read_cargo(decoded(source)) if dialect == MANIFEST else super().extract(source, dialect)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if specifier == MACROS:
            return super().locate(specifier, importer, tree)
        return [found] if (found := crates.locate(specifier, importer, tree)) else []

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        return None

    def package(self, specifier: str) -> str | None:
        return None if crates.is_own(specifier) else specifier


RULES = RustRules()
