"""PHP's answers to what the indexer and the linker ask of a language."""

import posixpath
import re
from collections.abc import Sequence

import tree_sitter_php
from tree_sitter import Node

from tenure.languages.language import Tree
from tenure.languages.php import eloquent
from tenure.languages.php.routes import FILE_PREFIX, THIS_FILE, PhpRoutes
from tenure.languages.walker.rules import WalkedRules

_FOR_EDITORS = re.compile(
    rb"^(?: \* A helper file for (?:Laravel,|your Eloquent Models)|namespace PHPSTORM_META\b)", re.M
)
_HEAD = 400


class PhpRules(WalkedRules):
    """A specifier is a namespace, such as `php:App\\Models/`, or the path of a required file."""

    separator = "\\"
    comment_starts = (b"//", b"/*", b"#")

    def parse(self, source: bytes) -> Node:
        """An editor's stubs never run. They declare the framework's classes, and a twin of each model."""
        return super().parse(b"" if _FOR_EDITORS.search(source, 0, _HEAD) else source)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if specifier.startswith("php:"):
            # An empty namespace inside one of the project's is no package: its files are gone.
            outer = specifier.rpartition("\\")[0]
            return [specifier] if tree.has_namespace(specifier) or (outer and tree.has_namespace(f"{outer}/")) else []
        folder = importer
        while folder:  # a path that is not relative starts at the application's top, wherever that is
            folder = posixpath.dirname(folder)
            if tree.has_file(path := posixpath.normpath(posixpath.join(folder, specifier))):
                return [path]
            if specifier.startswith("."):
                break
        return []

    def package(self, specifier: str) -> str | None:
        return specifier[4:-1].partition("\\")[0] if specifier.startswith("php:") else ""

    def expand(self, template: str, path: str, tree: Tree) -> str | None:
        if template == FILE_PREFIX:
            return "/api" if f"/{path}".endswith("/routes/api.php") else "/"
        return path if template == THIS_FILE else next(iter(self.locate(template, path, tree)), None)


RULES = PhpRules(tree_sitter_php.language_php(), PhpRoutes, eloquent.prelude())
