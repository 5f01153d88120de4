"""Which file a module is in, and which crate a name means.

A specifier is `crate`, a run of `super`, `mod:` or `path:` with the place of a child module, or the name of a crate.
"""

import posixpath
import tomllib
from collections.abc import Iterator
from posixpath import dirname, join

from tenure.languages.builder import setting
from tenure.languages.language import Tree
from tenure.languages.rust import MANIFEST
from tenure.model.errors import ProjectError
from tenure.model.manifest import dig
from tenure.model.summary import Summary

CHILD, AT_PATH = "mod:", "path:"
"""CHILD also starts the key under which a file says that it declares that module."""
STANDARD = ("std", "core", "alloc")
SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")

_ROOTS = ("lib.rs", "main.rs")
_TARGETS = ("bin", "test", "example", "bench")
_TARGET_FOLDERS = ("bin", "tests", "examples", "benches")
_DEEPEST = 32


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def dependency_tables(cargo: object, section: str) -> list[dict[str, object]]:
    """The section itself, and its like for each platform."""
    return [dig(each, dict, section) for each in (cargo, *dig(cargo, dict, "target").values())]


def read_cargo(text: str) -> Summary:
    """What resolution needs of a Cargo.toml."""
    try:
        cargo = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ProjectError(f"is not valid TOML: {error}") from error
    library = dig(cargo, str, "lib", "path") or "src/lib.rs"
    roots = [library, *(dig(target, str, "path") for kind in _TARGETS for target in dig(cargo, list, kind))]
    entries = {"library": setting(library), "roots": setting(tuple(map(posixpath.normpath, filter(None, roots))))}
    for name, wanted in dig(cargo, dict, "workspace", "dependencies").items():
        entries[f"workspace:{crate_name(name)}"] = setting(dig(wanted, str, "path"))
    for table in (table for section in SECTIONS for table in dependency_tables(cargo, section)):
        entries |= {f"crate:{crate_name(name)}": setting(dig(wanted, str, "path")) for name, wanted in table.items()}
    if own := dig(cargo, str, "lib", "name") or dig(cargo, str, "package", "name"):
        entries[f"crate:{crate_name(own)}"] = setting(".")
        entries["crate"] = setting(crate_name(own))
    return Summary([], entries, [])


def locate(specifier: str, importer: str, tree: Tree) -> str | None:
    if specifier.startswith(CHILD):
        return _child(specifier.removeprefix(CHILD), importer, tree)
    if specifier.startswith(AT_PATH):
        path = _within(dirname(importer), specifier.removeprefix(AT_PATH))
        return path if path.endswith(".rs") and tree.has_file(path) else None
    if not is_own(specifier):
        return _library(specifier, importer, tree)
    steps, found = _DEEPEST if specifier == "crate" else specifier.count("super"), importer
    for _ in range(steps):
        if not (parent := _parent(found, tree)):
            return found if specifier == "crate" else None
        found = parent
    return found


def is_own(specifier: str) -> bool:
    return ":" in specifier or specifier in ("crate", "super")


def _within(folder: str, path: str) -> str:
    return posixpath.normpath(join(folder, path))


def _manifests(path: str, tree: Tree) -> Iterator[str]:
    """Nearest first."""
    while path:
        path = dirname(path)
        if tree.has_file(manifest := join(path, MANIFEST)):
            yield manifest


def _stated_roots(path: str, tree: Tree) -> list[str]:
    manifest = next(_manifests(path, tree), "")
    return [_within(dirname(manifest), root) for root in tree.setting(manifest, "roots") or ()]


def _child(place: str, parent: str, tree: Tree) -> str | None:
    folder, name = posixpath.split(parent)
    is_front = name in (*_ROOTS, "mod.rs")
    # A crate's root has its children beside it, whatever it is called.
    for home in [folder] if is_front else [parent.removesuffix(".rs"), folder]:
        for path in (join(home, f"{place}.rs"), join(home, place, "mod.rs")):
            if path != parent and tree.has_file(path):
                return path if is_front or home != folder or not _parent(parent, tree) else None
    return None


def _parent(path: str, tree: Tree) -> str | None:
    """The file that declares this module. None for the root of a crate."""
    folder, name = posixpath.split(path)
    if name in _ROOTS or path in (stated := _stated_roots(path, tree)):
        return None
    folder, name = posixpath.split(folder) if name == "mod.rs" else (folder, name.removesuffix(".rs"))
    beside = [join(folder, "mod.rs"), f"{folder}.rs", *(join(folder, root) for root in _ROOTS)]
    beside += [root for root in stated if dirname(root) == folder]
    present = [each for each in beside if each != path and tree.has_file(each)]
    if declaring := next((each for each in present if tree.setting(each, CHILD + name)), None):
        return declaring
    # A macro or a `path` attribute may declare it. But each file in these folders is a crate of its own.
    return None if posixpath.basename(folder) in _TARGET_FOLDERS else next(iter(present), None)


def _library(name: str, importer: str, tree: Tree) -> str | None:
    manifests = [] if name in STANDARD else list(_manifests(importer, tree))
    if not manifests or tree.setting(manifests[0], f"crate:{name}") is None:
        return None
    for manifest, kind in [(manifests[0], "crate"), *((each, "workspace") for each in manifests)]:
        if place := tree.setting(manifest, f"{kind}:{name}"):
            folder = _within(dirname(manifest), place)
            root = _within(folder, tree.setting(_within(folder, MANIFEST), "library") or "src/lib.rs")
            return root if root.endswith(".rs") and tree.has_file(root) else None
    return None
