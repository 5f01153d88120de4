"""The answers of C and C++ to what the indexer and the linker ask of a language."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from pathlib import Path

from tree_sitter import Node

from tenure.languages.c import HEADERS
from tenure.languages.c.directives import CDirectives
from tenure.languages.c.preprocessor import without_annotations, without_conditions
from tenure.languages.c.repairs import reworded
from tenure.languages.language import Tree
from tenure.languages.walker.rules import WalkedRules
from tenure.model.summary import Summary

# Each starts with a known character, and so is searched for ten times as fast.
_ONLY_CPP = (
    re.compile(rb"\n[ \t]*+(?:(?:class|namespace|using) +\w|template *<|#include <\w+>|public:)"),
    re.compile(rb"std::(?<!\wstd::)"),
)
_INCLUDE_FOLDERS = ("", "include", "inc", "src")


class CRules(WalkedRules):
    """A specifier is a namespace, or an include with its opening `"` or `<`."""

    deprecating = re.compile(
        rb"\[\[\s*(?:\w+::)?deprecated\b|\b__(?:attribute__|declspec)\s*\([\w\s,(]{0,80}?(?:__)?deprecated(?:__)?"
        rb"|\b(?:[A-Z\d_]{1,40}_)?DEPRECATED[A-Z_]*\b(?=\s*[\w(;])"
    )

    def __init__(self, is_cpp: bool, is_header: bool) -> None:
        self._is_cpp = is_cpp
        grammar = import_module("tree_sitter_cpp" if is_cpp else "tree_sitter_c").language()
        walker = partial(CDirectives, is_cpp=is_cpp, is_header=is_header)
        super().__init__(grammar, walker, Path(__file__).with_name("prelude.stub"))

    def parse(self, source: bytes) -> Node:
        return super().parse(reworded(without_annotations(without_conditions(source)), is_cpp=self._is_cpp))

    def extract(self, source: bytes, dialect: str) -> Summary:
        return WalkedRules.extract(reader(source, dialect), source, dialect)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if not specifier.startswith(('"', "<")):
            return super().locate(specifier, importer, tree)
        is_quoted, name = specifier[0] == '"', posixpath.normpath(specifier[1:].replace("\\", "/"))
        if is_quoted and tree.has_file(beside := posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))):
            return [beside]
        # The build's include folders are unknown, so the nearest file with this ending is taken.
        found = [path for path in tree.ending("/".join(name.split("/")[-2:])) if f"/{path}".endswith(f"/{name}")]
        if not is_quoted:  # `<time.h>` is not the project's util/time.h
            found = [path for path in found if path[: -len(name) - 1].rpartition("/")[2] in _INCLUDE_FOLDERS]
        found = [path for path in found if path != importer]
        return sorted(found, key=lambda path: (-len(posixpath.commonpath([path, importer])), len(path)))[:1]

    def package(self, specifier: str) -> str | None:
        is_outside = specifier[0] == "<" or (specifier[0] == '"' and "/" in specifier and specifier[1] != ".")
        return specifier[1:].partition("/")[0].partition(".")[0] if is_outside else None


_rules = cache(CRules)


def reader(source: bytes, dialect: str) -> CRules:
    """A `.h` file may be in either language."""
    is_cpp = any(sign.search(b"\n" + source) for sign in _ONLY_CPP) if dialect == ".h" else dialect != ".c"
    return _rules(is_cpp, dialect in HEADERS)


RULES = _rules(False, False)
