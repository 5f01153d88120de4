"""The library of a crate."""

from collections.abc import Iterator, Sequence
from posixpath import join, normpath

from tenure.languages.language import Tree
from tenure.languages.rust.crates import crate_name
from tenure.model.manifest import Manifest


def offers(manifest: Manifest, paths: Sequence[str], tree: Tree) -> Iterator[tuple[str, str]]:
    root = normpath(join(manifest.folder, tree.setting(manifest.path, "library") or ""))
    if manifest.name and root in paths:
        yield tree.setting(manifest.path, "crate") or crate_name(manifest.name), root
