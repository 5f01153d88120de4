"""Swift's answers to what the indexer and the linker ask of a language."""

import re
from collections.abc import Sequence
from pathlib import Path

import tree_sitter_swift
from tree_sitter import Node

from tenure.languages.language import Tree
from tenure.languages.swift import NAMESPACE
from tenure.languages.swift.declarations import SwiftDeclarations
from tenure.languages.walker.directives import parse_branches
from tenure.languages.walker.rules import WalkedRules

_EMPTY_ARGUMENT = re.compile(rb"\(\(\)\)(?<=\w\(\(\)\))")


class SwiftRules(WalkedRules):
    # A version of 100000 is how a declaration says that it is not deprecated yet.
    deprecating = re.compile(rb'@available(?=\([^()"]*\bdeprecated\b(?!: *100000))')

    def parse_as_given(self, source: bytes) -> Node:
        return parse_branches(source, super().parse_as_given)

    def reworded(self, source: bytes) -> bytes:
        """The grammar refuses the empty tuple as an argument, as in `.success(())`."""
        return _EMPTY_ARGUMENT.sub(b"(0 )", source)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if specifier == NAMESPACE:
            return [NAMESPACE]
        above, module = importer, self.package(specifier)
        while above:
            above = above.rpartition("/")[0]
            home = f"{above}/" if above else ""
            if any(tree.has_folder(f"{home}{sources}{module}") for sources in ("Sources/", "Tests/", "")):
                return [NAMESPACE]
        return []


RULES = SwiftRules(tree_sitter_swift.language(), SwiftDeclarations, Path(__file__).with_name("prelude.stub"))
