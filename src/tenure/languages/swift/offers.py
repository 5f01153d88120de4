"""The modules of a Swift package. They share one namespace, so each is taken to have all of its names."""

import re
from collections.abc import Iterator, Sequence

from tenure.languages.language import Tree
from tenure.languages.swift import NAMESPACE
from tenure.model.manifest import Manifest


def offers(manifest: Manifest, paths: Sequence[str], tree: Tree) -> Iterator[tuple[str, str]]:
    targets = {found[1] for path in paths if (found := re.search(r"(?:^|/)Sources/(\w+)/", path))}
    for target in filter(None, sorted(targets) or [manifest.name]):
        yield f"swift:{target}/", NAMESPACE
