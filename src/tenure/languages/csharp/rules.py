"""C#'s answers to what the indexer and the linker ask of a language."""

import re
from collections.abc import Sequence
from pathlib import Path

import tree_sitter_c_sharp
from tree_sitter import Node

from tenure.languages.csharp import projects
from tenure.languages.csharp.declarations import CSharpDeclarations
from tenure.languages.language import Tree
from tenure.languages.walker.rules import WalkedRules
from tenure.model.summary import Summary

_DIRECTIVE = re.compile(
    rb"^[ \t]*+#[ \t]*+(if|elif|else|endif|(?:end)?region|pragma|nullable|define|undef|line|error|warning)\b.*",
    re.MULTILINE,
)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class CSharpRules(WalkedRules):
    deprecating = re.compile(rb"(?:(?<=[\[,])|(?<=, )|(?<=System\.))Obsolete(?:Attribute)?\b(?=\s*[](,])")

    def extract(self, source: bytes, dialect: str) -> Summary:
        return super().extract(source, dialect) if dialect in (".cs", "") else projects.summarise(source, dialect)

    def parse(self, source: bytes) -> Node:
        """Read all the branches of each `#if`. Where together they are no program, read only the first."""
        root = super().parse(_DIRECTIVE.sub(lambda found: b" " * len(found[0]), source))
        if root.has_error and b"#el" in source:
            other = super().parse(_first_branches(source))
            return root if other.has_error else other
        return root

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if specifier == projects.USINGS:
            return projects.global_usings(importer, tree)
        return super().locate(specifier, importer, tree)


def _first_branches(source: bytes) -> bytes:
    kept, depth, skipped, start = bytearray(source), 0, 0, 0
    for found in _DIRECTIVE.finditer(source):
        kept[found.start() : found.end()] = b" " * len(found[0])
        if found[1] == b"if":
            depth += 1
        elif found[1] in (b"elif", b"else") and not skipped:
            skipped, start = depth, found.end()
        elif found[1] == b"endif":
            if skipped and skipped == depth:
                kept[start : found.start()] = source[start : found.start()].translate(_BLANKS)
                skipped = 0
            depth -= 1
    return bytes(kept)


RULES = CSharpRules(tree_sitter_c_sharp.language(), CSharpDeclarations, Path(__file__).with_name("prelude.stub"))
