"""The packages that other modules can import."""

from collections.abc import Iterator, Sequence
from posixpath import dirname

from tenure.languages.language import Tree
from tenure.model.manifest import Manifest
from tenure.model.summary import folder_namespace


def offers(manifest: Manifest, paths: Sequence[str], tree: Tree) -> Iterator[tuple[str, str]]:
    for path in paths if manifest.name else ():
        inner = dirname(path)[len(manifest.folder) :].strip("/")
        if "internal" not in inner.split("/"):
            yield f"{manifest.name}/{inner}".rstrip("/"), folder_namespace(path)
