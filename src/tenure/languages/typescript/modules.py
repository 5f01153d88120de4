"""Where an import leads: a relative path, an alias from tsconfig.json or Vite, or a package of the same repository."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from posixpath import commonprefix, dirname, join, normpath
from typing import Any

from tenure.languages.language import Tree
from tenure.languages.paths import folders_above
from tenure.languages.typescript import COMPONENTS

VITE_ALIASES = "<aliases>"
"""The entry in which a Vite configuration has its aliases."""

_TYPED = (".ts", ".tsx", ".js", ".jsx", ".d.ts")
_UNTYPED = (".js", ".jsx", ".ts", ".tsx", ".d.ts")
_RARE = (".mjs", ".cjs", ".mts", ".cts")
_SOURCES = {
    ".js": _TYPED,
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_BUILT_SUFFIX = re.compile(r"(\.(esm?|cjs|umd|min)){0,4}(\.d\.[cm]?ts|\.[cm]?js)$")
_BUILD_FOLDERS = re.compile(r"^((dist|build|lib|out|esm?|cjs|commonjs|types|umd)(-\w+)?/)+")
_PACKAGE = re.compile(r"(@[\w.-]+/)?\w[\w.:-]*")
_ASSET = re.compile(r"\.(json|node|wasm|s?css|less|svg|png|jpe?g|gif|webp|ico|html|mdx?|txt|astro)$")
_MAX_CONFIGURATIONS = 16
_VITE_FILES = ("vite.config.js", "vite.config.mjs", "vite.config.ts", "vite.config.mts")


def locate(specifier: str, importer: str, tree: Tree) -> Sequence[str]:
    specifier = specifier.partition("?")[0]
    suffixes = _UNTYPED if importer.endswith(("js", "jsx")) else _TYPED
    find = _folder if specifier.endswith(("/", ".")) else _file_or_folder
    if specifier in (".", "..") or specifier.startswith(("./", "../")):
        found = find(_join(dirname(importer), specifier), suffixes, tree)
    elif specifier.startswith("node:"):
        found = None
    else:
        paths = _bundled(specifier, importer, tree)
        paths = paths if specifier.startswith("/") else chain(_aliases(specifier, importer, tree), paths)
        found = next(filter(None, (find(path, suffixes, tree) for path in paths)), None)
        found = found or _in_package(specifier, importer, tree)
    return [found] if found else []


def submodule(module: str, name: str, tree: Tree) -> str | None:
    return None


def package(specifier: str) -> str | None:
    found = _PACKAGE.match(specifier.removeprefix("npm:"))
    if found:
        return found[0]
    return "" if _ASSET.search(specifier.partition("?")[0]) else None


def _join(folder: str, path: str) -> str:
    joined = normpath(join(folder, path.replace("\\", "/")))
    return "" if joined == "." else joined


def _file(path: str, suffixes: tuple[str, ...], tree: Tree) -> str | None:
    stem, dot, suffix = path.rpartition(".")
    if dot + suffix in (*_TYPED, *_RARE):
        # TypeScript imports a source file by the name of its output.
        options = [stem + source for source in _SOURCES.get(dot + suffix, ())]
        options = [path, *options] if suffixes is _UNTYPED else [*options, path]
    elif dot + suffix in COMPONENTS:
        options = [path, f"{path}.ts", f"{path}.js"]  # Svelte keeps shared state in `name.svelte.ts`
    else:
        options = [path + source for source in (*suffixes, *_RARE, ".vue")]
    return next(filter(tree.has_file, options), None)


def _folder(path: str, suffixes: tuple[str, ...], tree: Tree) -> str | None:
    if path and not tree.has_folder(path):
        return None
    entries = tree.setting(join(path, "package.json"), "entries") or ()
    return _source_of(path, entries, tree) or _file(join(path, "index"), suffixes, tree)


def _file_or_folder(path: str, suffixes: tuple[str, ...], tree: Tree) -> str | None:
    return _file(path, suffixes, tree) or _folder(path, suffixes, tree)


def _matches(patterns: Sequence[tuple[str, Sequence[str]]], specifier: str) -> list[str]:
    """The targets of the exact key or, failing that, of the pattern with the longest start."""
    best: list[str] = []
    longest = -1
    for pattern, targets in patterns:
        start, star, end = pattern.partition("*")
        if pattern == specifier:
            return list(targets)
        if star and len(start) > longest and specifier.startswith(start) and specifier[len(start) :].endswith(end):
            middle = specifier[len(start) : len(specifier) - len(end)]
            best, longest = [target.replace("*", middle) for target in targets], len(start)
    return best


def _aliases(specifier: str, importer: str, tree: Tree) -> Iterator[str]:
    """What `paths` and `baseUrl` make of a specifier, in the nearest configuration and those that it refers to."""
    if specifier == "$lib" or specifier.startswith("$lib/"):  # SvelteKit states it in a file that git ignores
        homes = (folder for folder in folders_above(importer) if tree.has_file(join(folder, "package.json")))
        yield _join(next(homes, ""), f"src/{specifier[1:]}")
    names = (join(folder, name) for folder in folders_above(importer) for name in ("tsconfig.json", "jsconfig.json"))
    nearest = next((path for path in names if tree.setting(path, "extends") is not None), None)
    if nearest is None:
        return
    referred = [_join(dirname(nearest), path) for path in tree.setting(nearest, "references")[:_MAX_CONFIGURATIONS]]
    for configuration in (nearest, *[path for path in referred if path.endswith(".json")]):
        base_home, base = _option(configuration, "baseUrl", tree)
        paths_home, paths = _option(configuration, "paths", tree)
        start = paths_home if base is None else _join(base_home, base)
        for target in _matches(paths or (), specifier):
            if target.startswith("${configDir}"):
                yield _join(dirname(configuration), target.replace("${configDir}", "."))
            else:
                yield _join(start, target)
        if base is not None:
            yield _join(start, specifier)


def _bundled(specifier: str, importer: str, tree: Tree) -> Iterator[str]:
    """What the first alias that fits makes of a specifier, in the Vite configuration of the importer's package."""
    if not any(map(tree.ending, _VITE_FILES)):
        return
    for folder in folders_above(importer):
        if configuration := next(filter(tree.has_file, (join(folder, name) for name in _VITE_FILES)), None):
            for pattern, target in tree.setting(configuration, VITE_ALIASES) or ():
                if fitting := _matches([(pattern, [target or ""])], specifier):
                    yield from [_join(folder, fitting[0])] if target else ()
                    break
        if configuration or tree.has_file(join(folder, "package.json")):
            return


def _option(configuration: str, key: str, tree: Tree) -> tuple[str, Any]:
    """A compiler option, and the folder of the file that sets it."""
    waiting = [configuration]
    for _ in range(_MAX_CONFIGURATIONS):
        if not waiting:
            break
        path = waiting.pop()
        if (value := tree.setting(path, key)) is not None:
            return dirname(path), value
        waiting += filter(None, (_extended(base, path, tree) for base in tree.setting(path, "extends") or ()))
    return "", None


def _extended(base: str, configuration: str, tree: Tree) -> str | None:
    if base.startswith("."):
        path = _join(dirname(configuration), base)
    elif found := _package_folder(base, configuration, tree):
        path = _join(found[0], found[1] if found[1] != "." else "tsconfig")
    else:
        return None
    return path if path.endswith(".json") else f"{path}.json"


def _package_folder(specifier: str, importer: str, tree: Tree) -> tuple[str, str] | None:
    """The folder of the nearest package that a specifier names, and the rest of the specifier as `./rest`."""
    name = _PACKAGE.match(specifier)
    if name is None:
        return None
    named = [path for path in tree.ending("package.json") if tree.setting(path, "name") == name[0]]
    nearest = max(named, key=lambda path: commonprefix([path, importer]).count("/"), default=None)
    return None if nearest is None else (dirname(nearest), "." + specifier[name.end() :].rstrip("/"))


def _in_package(specifier: str, importer: str, tree: Tree) -> str | None:
    if specifier.startswith("#"):
        for folder in folders_above(importer):
            if (imports := tree.setting(join(folder, "package.json"), "imports")) is not None:
                return _source_of(folder, _matches(imports, specifier), tree)
        return None
    found = _package_folder(specifier, importer, tree)
    if found is None:
        return None
    folder, rest = found
    manifest = join(folder, "package.json")
    targets = _matches(tree.setting(manifest, "exports") or (), rest)
    targets += [*tree.setting(manifest, "entries"), "index"] if rest == "." else [rest]
    return _source_of(folder, targets, tree)


def _source_of(folder: str, targets: Sequence[str], tree: Tree) -> str | None:
    """The source file behind the first of a package's targets that has one. Most targets name build output."""
    if not targets:
        return None
    configuration = join(folder, "tsconfig.json")
    output, root = (_option(configuration, key, tree)[1] for key in ("outDir", "rootDir"))
    options: list[str] = []
    for target in (_join("", target) for target in targets):
        stem = _BUILT_SUFFIX.sub("", target)
        inner = _BUILD_FOLDERS.sub("", stem.removeprefix(f"{_join('', output)}/") if output else stem)
        built_from = [_join(folder, join(home, inner)) for home in (root or "src", "src", "source", "lib", "")]
        options += [*built_from, _join(folder, target)] if inner != stem else [_join(folder, target), *built_from]
    found = (_file(path, _TYPED, tree) or _file(join(path, "index"), _TYPED, tree) for path in dict.fromkeys(options))
    declarations = None
    for path in filter(None, found):
        if ".d." not in path[-7:]:
            return path
        declarations = declarations or path
    return declarations
