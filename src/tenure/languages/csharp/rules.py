"""C#'s answers to what the indexer and the linker ask of a language."""

import re
from collections.abc import Sequence
from pathlib import Path

import tree_sitter_c_sharp
from tree_sitter import Node

from tenure.languages.csharp import controllers, projects
from tenure.languages.csharp.declarations import CSharpDeclarations
from tenure.languages.language import Tree
from tenure.languages.walker.directives import parse_branches
from tenure.languages.walker.rules import WalkedRules
from tenure.model.summary import Summary


class CSharpRules(WalkedRules):
    deprecating = re.compile(
        rb"(?:(?<=[\[,])|(?<=, )|(?<=System\.)|(?<=\[)(?:property|field|method|event|type) ?: ?)"
        rb"Obsolete(?:Attribute)?\b(?=\s*[](,])"
    )

    def extract(self, source: bytes, dialect: str) -> Summary:
        return super().extract(source, dialect) if dialect in (".cs", "") else projects.summarise(source, dialect)

    def parse(self, source: bytes) -> Node:
        return parse_branches(source, super().parse)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if specifier == projects.USINGS:
            return projects.global_usings(importer, tree)
        return super().locate(specifier, importer, tree)

    def expand(self, template: str, path: str, tree: Tree) -> str | None:
        return controllers.unless_extended(template, tree)


RULES = CSharpRules(tree_sitter_c_sharp.language(), CSharpDeclarations, Path(__file__).with_name("prelude.stub"))
