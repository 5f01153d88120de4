"""What other repositories can import from this one, re-exports included."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tenure.graph.link.inference import Inference
from tenure.graph.link.marks import symbols
from tenure.graph.link.names import Names
from tenure.graph.link.units import Unit, Units
from tenure.graph.link.values import CLASS, FUNCTION, MODULE, OBJECT, PLACE, Values, ValueTable
from tenure.graph.parts import ASIDE
from tenure.graph.view import Graph
from tenure.languages import BY_NAME, language_of
from tenure.languages.language import Language
from tenure.model.graph import SourceFile
from tenure.model.manifest import Manifest
from tenure.model.summary import ARITY, DECLARES, IMPORT, IS_CLASS, STARS, options

_RECURSION = 50_000
"""Inference bounds its depth, but well above Python's default limit."""


class Offers(NamedTuple):
    modules: dict[str, list[str]]
    """The files or namespaces behind each module's key."""
    exports: dict[str, dict[str, list[str]]]
    """For each of those, the symbols, files or namespaces behind each name. The empty name is the module as a value."""
    results: Callable[[str], dict[str, list[str]]]
    """For a file: the classes of what each of its functions returns, and of what each variable holds, by name."""


def module_key(language: Language, specifier: str) -> str:
    """A specifier that means the same in every repository. A namespace already says which languages share it."""
    return specifier if specifier.endswith("/") and language.has_namespaces else f"{language.name}:{specifier}"


def inference_for(graph: Graph) -> Inference:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION))
    return Inference(Names(Units(graph.summaries()), ValueTable()))


def offers_of(graph: Graph, manifests: Sequence[Manifest]) -> Offers:
    if published := graph.published:
        keys, names = published.note("offers") or ({}, {})
        return Offers(keys, names, cache(lambda path: published.note("results", path) or {}))
    finder = _Finder(inference_for(graph))
    own = [file for file in graph.files() if language_of(file.path) and not file.is_test]
    modules: dict[str, set[str]] = {}
    waiting: list[Unit] = []
    for language, specifier, path in finder.entrances(own, manifests):
        unit = finder.units.unit(path, language)
        if not unit.is_test:
            modules.setdefault(module_key(language, specifier), set()).add(path)
            waiting.append(unit)
    exports: dict[str, dict[str, list[str]]] = {}
    for unit in waiting:
        if unit.path not in exports:
            exports[unit.path] = dict(finder.exports(unit, waiting))
    keys = {key: sorted(modules[key]) for key in sorted(modules)}
    return Offers(keys, dict(sorted(exports.items())), cache(finder.results))


class _Finder:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._names = inference.names
        self.units = inference.names.units

    def entrances(
        self, files: Sequence[SourceFile], manifests: Sequence[Manifest]
    ) -> Iterator[tuple[Language, str, str]]:
        for manifest in manifests:
            language = BY_NAME.get(manifest.language)
            if language and language.offers:
                home = f"{manifest.folder}/".lstrip("/")
                inner = [each.folder + "/" for each in manifests if each.language == manifest.language]
                others = tuple(folder for folder in inner if folder.startswith(home) and folder not in (home, "/"))
                paths = [file.path for file in files if file.language == language.name and file.path.startswith(home)]
                paths = [path for path in paths if not path.startswith(others) and not ASIDE.match(path[len(home) :])]
                yield from ((language, *found) for found in language.offers(manifest, paths, self.units))
        for file in files:
            language = BY_NAME[file.language]
            if language.has_namespaces and not language.offers:
                for key in self.units.summaries.entries(file.path):
                    if key.startswith(DECLARES) and "/" in key:
                        namespace = key[len(DECLARES) : key.rindex("/") + 1]
                        yield language, namespace, namespace

    def exports(self, module: Unit, reached: list[Unit]) -> Iterator[tuple[str, list[str]]]:
        """The modules that they lead to are added to `reached`."""
        names, language = self._names, module.language
        if language.export_prefix and module.is_file and (whole := self._ids(self._inference.whole(module), reached)):
            yield "", whole
        for name in sorted(self._candidates(module, set())):
            if ids := self._ids(names.exported(module, name), reached):
                yield name, ids

    def results(self, path: str) -> dict[str, list[str]]:
        unit, inference = self.units.unit(path), self._inference
        found: dict[str, set[str]] = {}
        for key, (_, symbol, shape) in self.units.summaries.entries(path).items():
            if symbol and not (shape and shape[0] & IS_CLASS):
                values = inference.held(unit, f"{key}()" if shape else key)
                holders = [holder for value in values for holder in inference.members.holders(value)]
                for home, name in symbols(holders, OBJECT, CLASS):
                    found.setdefault(symbol, set()).add(f"{home}::{name}")
        self.units.recorder.take()
        return {name: sorted(found[name]) for name in sorted(found)}

    def _candidates(self, module: Unit, seen: set[Unit]) -> set[str]:
        """More names than a module has."""
        seen.add(module)
        summaries, prefix = self.units.summaries, module.language.export_prefix
        if not module.is_file:
            start = DECLARES + module.path
            declared = {key[len(start) :] for key in summaries.posted_keys(start)}
            return {name for name in declared if name and "/" not in name and " " not in name and ARITY not in name}
        entries = summaries.entries(module.path)
        keys = [key.removeprefix(prefix).rpartition(".")[2] for key in entries] if prefix else entries
        found = {key for key in keys if key.replace("$", "_").isidentifier()}
        found |= {module.language.default_export} if prefix else set()
        for star in options(entries[STARS][0]) if STARS in entries else ():
            if star[0] == IMPORT and not star[2]:
                others = list(self._names.modules(module, star[1]))
            else:
                others = [each.origin for each in self._names.static(module, star) or () if each.kind == MODULE]
            found.update(*(self._candidates(other, seen) for other in others if other not in seen))
        return found

    def _ids(self, values: Values, reached: list[Unit]) -> list[str]:
        ids = set()
        for value in values:
            if value.kind == PLACE and not value.origin.is_file:
                continue
            if value.kind == PLACE and (entry := value.origin.entry(value.name)) and entry[1]:
                ids |= set() if value.origin.is_test else {f"{value.origin.path}::{entry[1]}"}
                continue
            held = self._inference.load(frozenset([value]))
            ids |= {f"{path}::{name}" for path, name in symbols(held, FUNCTION, CLASS)}
            modules = [each.origin for each in held if each.kind == MODULE]
            ids |= {module.path for module in modules}
            reached += modules
        return sorted(ids)
