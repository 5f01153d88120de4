"""The modules that installing a Python package lets others import."""

from collections.abc import Iterator, Sequence

from tenure.languages.language import Tree
from tenure.languages.python.modules import locate
from tenure.model.manifest import Manifest

_ROOTS = ("src", "lib")
_TOOLING = ("setup", "noxfile", "manage", "tasks", "fabfile")


def offers(manifest: Manifest, paths: Sequence[str], tree: Tree) -> Iterator[tuple[str, str]]:
    if not manifest.name and not manifest.path.endswith("setup.py"):
        return
    home = manifest.folder.split("/") if manifest.folder else []
    names: dict[str, None] = {}
    for path in paths:
        parts = path.rpartition(".")[0].split("/")
        starts = range(len(home), len(parts))
        # A namespace package has no __init__.py, so the top of the project is tried as well as the first that has.
        top = next((at for at in starts if tree.has_file("/".join([*parts[: at + 1], "__init__.py"]))), len(home))
        for start in (top, len(home)):
            inner = parts[start + (start == len(home) and parts[start] in _ROOTS) :]
            inner = inner[:-1] if inner[-1:] == ["__init__"] else inner
            if inner and all(map(str.isidentifier, inner)) and ".".join(inner) not in _TOOLING:
                names |= {".".join(inner[:end]): None for end in range(1, len(inner) + 1)}
    yield from ((name, module) for name in names for module in locate(name, manifest.path, tree))
