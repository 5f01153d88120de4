"""The rules of a language whose imports name namespaces, which are known by what the files declare."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tree_sitter import Language, Node

from tenure.languages.builder import Builder
from tenure.languages.decoding import as_utf8
from tenure.languages.language import Tree
from tenure.languages.parsing import parse_once
from tenure.languages.walker.declarations import Declarations
from tenure.languages.walker.notes import Notes
from tenure.model.errors import ProjectError
from tenure.model.summary import DEFINITION, IS_CLASS, IS_TUPLE, Shape, Summary

if TYPE_CHECKING:
    from tenure.languages.markers.signs import MarkedSource

_TUPLE = ((DEFINITION, "Tuple"), "Tuple", tuple(Shape(IS_CLASS | IS_TUPLE, type_parameters=("T",))))
"""A class that no prelude could write: it takes one type argument for each place."""


class WalkedRules:
    """A specifier is a namespace, such as `jvm:org.shop/`. A language overrides what differs."""

    separator = "."
    comment_starts: tuple[bytes, ...] = (b"//", b"/*")
    deprecating: re.Pattern[bytes] | None = None
    """Matches an attribute that deprecates, up to its arguments."""

    def __init__(self, grammar: object, walker: Callable[[Builder], Declarations], prelude: Path | Summary) -> None:
        self._grammar = Language(grammar)
        self._walker = walker
        self._prelude = prelude

    def parse(self, source: bytes) -> Node:
        root = self.parse_as_given(source)
        return self.parse_as_given(mended) if root.has_error and (mended := self.reworded(source)) != source else root

    def parse_as_given(self, source: bytes) -> Node:
        return parse_once(self._grammar, source).root_node

    def reworded(self, source: bytes) -> bytes:
        """What to parse instead, if the grammar refuses a file. Every byte keeps its place."""
        return source

    def extract(self, source: bytes, dialect: str) -> Summary:
        text = as_utf8(source)
        root = self.parse(text)
        return self._walker(Builder(text, root, self.comment_starts)).summarise(root)

    def marked(self, source: bytes) -> "MarkedSource":
        from tenure.languages.walker.markers import WalkedSource

        text = as_utf8(source)
        root = self.parse(text)
        walker = self._walker(Builder(text, root, ()))
        notes = walker.notes = Notes()
        try:
            walker.summarise(root)
        except (LookupError, ValueError, RecursionError) as error:  # the tree of a broken file can have any shape
            raise ProjectError(f"could not be analysed: {type(error).__name__}") from error
        return WalkedSource(text, notes, self.deprecating)

    def prelude(self) -> Summary:
        return self._built_in

    @cached_property
    def _built_in(self) -> Summary:
        summary = self.extract(self._prelude.read_bytes(), "") if isinstance(self._prelude, Path) else self._prelude
        return summary._replace(entries={"Tuple": _TUPLE} | summary.entries)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        return [specifier] if tree.has_namespace(specifier) else []

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        outer = module.removesuffix("/")
        inner = f"{outer}{'' if outer.endswith(':') else self.separator}{name}/"
        return inner if outer != module and tree.has_namespace(inner) else None

    def package(self, specifier: str) -> str | None:
        return specifier.partition(":")[2].removesuffix("/")

    def expand(self, template: str, path: str, tree: Tree) -> str | None:
        return None
