"""The notes of one language, filed by the thing that they are about, beside what HEAD has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from tenure.graph.parts import ASIDE
from tenure.graph.view import Graph, module_name
from tenure.languages import language_of
from tenure.languages.decoding import decoded
from tenure.languages.language import Language
from tenure.languages.manifests import manifest_language
from tenure.languages.usage import Usage
from tenure.learning.migrations.notes import OWN, declared_in, defined_in, tool_of
from tenure.learning.source import Study
from tenure.model.graph import Symbol
from tenure.model.history import Commit


class Thing(NamedTuple):
    """What an import takes."""

    package: str
    """The outside package, by its dependency's name if it ever was one. Empty for own code and for built-ins."""
    module: str
    """For own code, only the last part. Empty for a built-in."""
    name: str
    is_own: bool


class Step(NamedTuple):
    commit: Commit
    by: int
    """How many more manifests or files have the thing. Negative for fewer."""


class Swap(NamedTuple):
    commit: Commit
    old: Thing
    new: Thing
    member: str
    path: str
    lines: int


class Move(NamedTuple):
    """A migration as it was made. Its successor may have been left since."""

    old: str
    new: str
    commits: Sequence[Commit]
    """The one that began it comes first."""
    is_sure: bool
    is_tool: bool = False
    is_gone: bool = True


class Ledger:
    """Packages are filed under their names, and own things under themselves."""

    def __init__(self, study: Study, language: Language, usage: Usage, notes: Sequence[tuple[Commit, Any]]) -> None:
        self.study, self.language, self.usage = study, language, usage
        self.graph = study.noted
        self.notes = {commit.hash: note for commit, note in notes}
        self.declarations: dict[str, list[Step]] = defaultdict(list)
        self.imports: dict[str | Thing, list[Step]] = defaultdict(list)
        self.drops: dict[str | Thing, list[Step]] = defaultdict(list)
        self.swaps: dict[str | Thing, list[Swap]] = defaultdict(list)
        self.undefined: dict[str, list[tuple[Commit, str]]] = defaultdict(list)
        self.told = [(commit, str(old), str(new)) for commit, note in notes for old, new in note.get("told", ())]
        self.tools: set[str] = set()
        self._lock_folders: dict[str, set[str]] = defaultdict(set)
        self._things: dict[str, Thing] = {}
        for commit, note in notes:
            for name, by in note.get("declared", {}).items():
                self.declarations[name].append(Step(commit, by))
            self.tools.update(note.get("dev", ()))
            for tool, folders in note.get("folders", {}).items():
                self._lock_folders[tool].update(folders)
        for commit, note in notes:
            self._file(commit, note)

    def _file(self, commit: Commit, note: Any) -> None:
        for steps, noted, join in ((self.imports, "imported", sum), (self.drops, "dropped", max)):
            together = defaultdict(list)
            for key, by in note.get(noted, {}).items():
                together[self.heading(self.thing(key))].append(by)
            for heading, each in together.items():
                steps[heading].append(Step(commit, join(each)))
        for old_key, new_key, member, path, lines in note.get("swaps", ()):
            old, new = self.thing(old_key), self.thing(new_key)
            if self.heading(old) != self.heading(new) and old.name not in note.get("renamed", ()):
                self.swaps[self.heading(old)].append(Swap(commit, old, new, member, path, lines))
        for name, path in note.get("undefined", {}).items():
            self.undefined[name].append((commit, path))

    @staticmethod
    def heading(thing: Thing) -> str | Thing:
        return thing.package or thing

    def thing(self, key: str) -> Thing:
        if key not in self._things:
            module, _, name = key.rpartition(" ")
            package = "" if module.startswith(OWN) or not module else self.usage.package(module) or ""
            if module and (not package or self._is_own(package)):
                self._things[key] = Thing("", module.replace("/", ".").rpartition(".")[2], name, True)
            else:
                self._things[key] = Thing(self._dependency(package), module, name, False)
        return self._things[key]

    def _is_own(self, package: str) -> bool:
        is_outside = (
            self.usage.is_standard(package)
            or package in self._imported_now
            or self._dependency(package) in self.declarations
        )
        return package in self._own_names or (package in self._folders and not is_outside)

    def _dependency(self, package: str) -> str:
        # Of two that give the same import, the later one has taken over: only its manifest can tell of the other.
        return package if self.usage.is_standard(package) else self._providers.get(package, package)

    @cached_property
    def _providers(self) -> dict[str, str]:
        ordered = sorted(
            self.declarations, key=lambda name: (name in self.declared, self.declarations[name][-1][0].time)
        )
        known = [name for names in self.usage.jobs.values() for name in names]
        providers = {package: name for name in (*known, *ordered) for package in self.usage.import_names(name)}
        return providers | {name: name for name in ordered}

    @cached_property
    def _imported_now(self) -> set[str]:
        return self.graph.packages()

    @cached_property
    def _folders(self) -> set[str]:
        return {part for path in self.graph.paths() for part in module_name(path).split(".")}

    @cached_property
    def _own_names(self) -> set[str]:
        from tenure.graph.manifests import manifests_of

        manifests = manifests_of(self.study.graph, self.study.project)
        names = {name for each in manifests if each.name for name in self.usage.import_names(each.name.lower())}
        return names - self._imported_now

    @cached_property
    def declared(self) -> set[str]:
        """The dependencies and tools that any manifest asks for at HEAD."""
        history, names = self.study.history, set()
        for path in filter(history.blob_at_head, self.study.graph.listing.paths):
            found = tool_of(path)
            if manifest_language(path) == self.language.name:
                listed = declared_in(path, history.blob(history.blob_at_head(path)))
                if listed is None:
                    return set(self.declarations)  # a manifest that cannot be read has dropped nothing
                found += listed
            names |= {dependency.name for language, dependency in found if language == self.language.name}
        return names

    def importers(self, package: str) -> set[str]:
        """The files that import a package at HEAD."""
        names = {name for name in (package, *self.usage.import_names(package)) if self._dependency(name) == package}
        spellings = [name for name in sorted(self._imported_now) if self.usage.package(name) in names]
        paths = {path for name in spellings for path in self.graph.importers(name)}
        return {path for path in paths if language_of(path) is self.language and self._had(path, names)}

    def users(self, symbol: Symbol) -> set[str]:
        """The other files that use a symbol at HEAD, tests and examples aside."""
        paths = {path for _, path in self.graph.users(symbol.id)} - {symbol.path}
        paths = {path for path in paths if not Graph.is_test(path) and not ASIDE.search(path)}
        return {path for path in paths if self._had(path, {symbol.name})}

    def _had(self, path: str, words: set[str]) -> bool:
        """Whether a file of the working tree had one of these at HEAD too."""
        history = self.study.history
        at_head = history.blob_at_head(path)
        if not at_head or at_head == self.graph.digest(path):
            return bool(at_head)
        text = decoded(history.blob(at_head) or b"")
        return any(
            not words.isdisjoint((each.name, self.usage.package(each.module))) for each in self.usage.imports(text)
        )

    def namesakes(self, thing: Thing) -> list[Symbol]:
        named = self.graph.named(thing.name)
        return [each for each in named if each.name == thing.name and language_of(each.path) is self.language]

    def symbols(self, thing: Thing) -> list[Symbol]:
        """The definitions of an own thing's name that are in a module, or below a folder, of the name it gives."""
        return [each for each in self.namesakes(thing) if thing.module in ("", *module_name(each.path).split("."))]

    def name_of(self, thing: Thing) -> str:
        """What to call a successor. Empty if it is own code that cannot be told."""
        if not thing.is_own:
            is_vague = thing.package and not self.usage.is_standard(thing.package)
            return thing.package if is_vague else thing.module or thing.name
        if thing.name:
            moved = self.former_id(thing) or thing.name[:1].isupper()
            found = self.symbols(thing) or [each for each in self.namesakes(thing) if moved and not each.is_test]
            return found[0].id if len(found) == 1 else "" if found else self.former_id(thing)
        paths = [path for path in self.graph.paths() if module_name(path).rpartition(".")[2] == thing.module]
        return paths[0] if len(paths) == 1 else ""

    def former_id(self, thing: Thing) -> str:
        """The id that an own thing had when its definition was removed."""
        paths = (path for _, path in reversed(self.undefined.get(thing.name, ())))
        return next((f"{path}::{thing.name}" for path in paths if thing.module in module_name(path).split(".")), "")

    def id_at_head(self, thing: Thing) -> str:
        """The id of an own thing whose removal is not yet committed."""
        history = self.study.history
        for path in self.study.graph.listing.paths:
            if thing.module in path and module_name(path).rpartition(".")[2] == thing.module:
                blob = history.blob_at_head(path) if language_of(path) is self.language else ""
                is_edited = blob and blob != self.graph.digest(path)
                if is_edited and thing.name in defined_in(decoded(history.blob(blob) or b""), self.usage):
                    return f"{path}::{thing.name}"
        return ""

    def are_apart(self, one: str, other: str) -> bool:
        """Whether two tools' lock files show that they only ever served separate parts of the project."""
        pairs = list(product(self._lock_folders[one], self._lock_folders[other]))
        return bool(pairs) and not any(a.startswith(b) or b.startswith(a) for a, b in pairs)

    def arrivals(self, commit: Commit) -> Iterator[str]:
        """The dependencies that a commit added."""
        return (name for name, by in self.notes[commit.hash].get("declared", {}).items() if by > 0)


def last_run(swaps: Sequence[Swap], imports: Sequence[Step]) -> list[Swap]:
    """The swaps since the old thing was last being taken up. A stray new use here and there does not count."""
    for at, first in enumerate(swaps):
        relapses = sum(step.by for step in imports if step.by > 0 and step.commit.time > first.commit.time)
        if relapses <= len({swap.path for swap in swaps[at:]}) // 2:
            return list(swaps[at:])
    return []


def commits_of(swaps: Sequence[Swap]) -> list[Commit]:
    return list({swap.commit.hash: swap.commit for swap in swaps}.values())
