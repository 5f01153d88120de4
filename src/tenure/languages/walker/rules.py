"""The rules of a language whose imports name namespaces, which are known by what the files declare."""

import io
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from tree_sitter import Language, Node, Parser

from tenure.languages.builder import Builder
from tenure.languages.language import Tree
from tenure.languages.walker.declarations import Declarations
from tenure.model.summary import Summary


def decoded(source: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(source), "utf-8-sig", errors="replace").read()


class WalkedRules:
    """A specifier is a namespace, such as `jvm:org.shop/`. A language overrides what differs."""

    separator = "."
    comment_starts: tuple[bytes, ...] = (b"//", b"/*")

    def __init__(self, grammar: object, walker: Callable[[Builder], Declarations], prelude: Path) -> None:
        self._grammar = Language(grammar)
        self._walker = walker
        self._prelude = prelude

    def parse(self, source: bytes) -> Node:
        return Parser(self._grammar).parse(source).root_node

    def extract(self, source: bytes, dialect: str) -> Summary:
        text = decoded(source).encode()
        root = self.parse(text)
        return self._walker(Builder(text, root, self.comment_starts)).summarise(root)

    def prelude(self) -> Summary:
        return self._built_in

    @cached_property
    def _built_in(self) -> Summary:
        return self.extract(self._prelude.read_bytes(), "")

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
