"""Ruby's answers to what the indexer and the linker ask of a language."""

import posixpath
from collections.abc import Sequence

import tree_sitter_ruby

from tenure.languages.language import Tree
from tenure.languages.ruby import tables
from tenure.languages.ruby.routes import IN_ROUTES, RubyRoutes
from tenure.languages.walker.rules import WalkedRules

_LOAD_PATH = ("lib", "test", "spec", "")


class RubyRules(WalkedRules):
    """A specifier is a namespace, such as `rb:Shop::Admin/`, or what is required: with `./`, beside the file."""

    comment_starts = (b"#",)

    def locate(self, specifier: str, importer: str, tree: Tree) -> Sequence[str]:
        if specifier.startswith("rb:"):
            return super().locate(specifier, importer, tree)
        file, folder = f"{specifier.removesuffix('.rb')}.rb", posixpath.dirname(importer)
        if specifier.startswith("."):
            return [path] if tree.has_file(path := posixpath.normpath(posixpath.join(folder, file))) else []
        found = []
        for path in tree.ending("/".join(file.split("/")[-2:])):
            above, _, last = path.removesuffix(file).rstrip("/").rpartition("/")
            # Any gem's lib is on the load path, but only its own tests are.
            if f"/{path}".endswith(f"/{file}") and last in _LOAD_PATH and (last == "lib" or importer.startswith(above)):
                found.append(path)
        found = [path for path in found if path != importer]
        return sorted(found, key=lambda path: -len(posixpath.commonprefix([path, importer])))[:1]

    def submodule(self, module: str, name: str, tree: Tree) -> str | None:
        return None

    def package(self, specifier: str) -> str | None:
        return None if specifier.startswith(("rb:", ".")) else specifier.partition("/")[0]

    def expand(self, template: str, path: str, tree: Tree) -> str | None:
        return "" if template == IN_ROUTES and "/config/routes/" in f"/{path}" else None


RULES = RubyRules(tree_sitter_ruby.language(), RubyRoutes, tables.prelude())
