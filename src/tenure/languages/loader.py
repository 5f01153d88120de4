"""Load a language's code only when a file needs it, since every command starts by importing all the declarations."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from tenure.languages.language import Rules, Tree
    from tenure.languages.markers.signs import MarkedSource
    from tenure.languages.usage import Usage
    from tenure.model.manifest import Folder, Manifest


class Loader:
    """Its methods fit the fields of `Language`, for a package whose modules have the usual names."""

    def __init__(self, package: str) -> None:
        self._package = package

    def module(self, name: str) -> Any:
        return import_module(f"{self._package}.{name}")

    def rules(self) -> "Rules":
        return cast("Rules", self.module("rules").RULES)

    def read_markers(self, content: bytes, dialect: str) -> "MarkedSource":
        return cast("MarkedSource", self.module("rules").RULES.marked(content))

    def read_manifest(self, folder: "Folder") -> "Manifest":
        return cast("Manifest", self.module("manifest").read_manifest(folder))

    def offers(self, manifest: "Manifest", paths: Sequence[str], tree: "Tree") -> Iterable[tuple[str, str]]:
        return cast("Iterable[tuple[str, str]]", self.module("offers").offers(manifest, paths, tree))

    def usage(self) -> "Usage":
        return cast("Usage", self.module("usage").USAGE)
