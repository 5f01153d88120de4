"""Where the working tree still uses what a deprecation is about."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from tenure.graph import Graph
from tenure.graph.broken import broken_by
from tenure.graph.view import is_front_file, module_name
from tenure.languages import LANGUAGES, language_of
from tenure.languages.language import Language
from tenure.learning.deprecations.arguments import has_own, passed_for, picks_overload
from tenure.learning.deprecations.mentions import Mention, Mentions, dotted
from tenure.learning.deprecations.reading import parsed
from tenure.memory.foreign import defined_here, is_distinct
from tenure.memory.scopes import holds, scope_key
from tenure.model.deprecations import SOME, is_parameter, split_usage
from tenure.model.facts import Fact
from tenure.model.graph import Edge, Symbol
from tenure.repo import files
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.languages.markers.signs import Arguments, MarkedSource

_STRENGTH = ("calls", "inherits", "overrides", "imports")
_MOST_DOORS = 3
"""How many modules in a row may pass a name on."""


class Use(NamedTuple):
    path: str
    line: int
    source: str
    """The id of the symbol that it is in."""
    name: str
    """Which of the fact's names it uses."""
    kind: str
    """That of an edge."""
    certain: bool = True
    """False if only a member's name matches, because the receiver's type is unknown."""
    word: str = ""
    """The identifier that stands for it on that line."""


Paths = Collection[str] | None


class Uses:
    """Keeps what it has read, so make one for each request."""

    def __init__(self, graph: Graph, project: Project) -> None:
        self._graph, self._project = graph, project
        self._edges_from = cache(self._edges_by_target)
        self._mentions = Mentions(graph)
        self._contents = cache(lambda path: files.readable(self._project, path) or b"")
        self._source = cache(self._parse)
        self._doors = cache(self._find_doors)

    def of(self, fact: Fact, paths: Paths = None) -> list[Use]:
        """One for each line and name, in these files or in all. What is inside the deprecated thing is left out."""
        scope = scope_key(fact.scope)
        names = [*fact.about, *(defined_here(self._graph, fact.about, fact.replacement) if fact.base else ())]
        wholes = [name for name in names if not split_usage(name)[1]]
        inside = tuple(name + separator for name in wholes for separator in (".", "::", "/"))
        found = [use for name in names for use in self.of_name(name, paths, fact.replacement or "")]
        if fact.base:
            imported = {use[:2]: use for name in fact.about for use in self._of_imported(name, paths, fact.replacement)}
            listed = {use[:2] for use in found}
            found += [use for place, use in imported.items() if place not in listed]
        return [
            use
            for use in sorted(found)
            if use.source not in wholes and not use.source.startswith(inside) and holds(scope, use.path)
        ]

    def of_name(self, name: str, paths: Paths = None, replacement: str = "") -> list[Use]:
        id, usage = split_usage(name)
        found = self._of_usage(id, usage, paths) if usage else self._of_whole(id, paths, replacement)
        best: dict[tuple[str, int], Use] = {}
        for use in sorted(found, key=lambda use: (not use.certain, (*_STRENGTH, use.kind).index(use.kind))):
            best.setdefault(use[:2], use._replace(name=name))
        return sorted(best.values())

    def _of_whole(self, id: str, paths: Paths, replacement: str = "") -> Iterator[Use]:
        path, is_symbol, name = id.partition("::")
        leaf = name.rpartition(".")[2]
        if is_symbol and paths is not None and not any(self._may_use(each, id, leaf) for each in paths):
            return
        symbol = self._graph.symbol(id)
        if symbol and symbol.kind != "file":
            yield from self._of_symbol(symbol, paths)
        elif is_symbol:
            yield from self._of_undefined(path, name, paths)
        elif symbol or id in self._folders:
            yield from self._of_files(id, paths)
        elif self._graph.is_source(id) and "/" in id:
            yield from self._of_lost_file(id, paths)
        else:
            yield from self._of_outside(id, paths, replacement)
            if is_parameter(id):
                yield from self._of_undefined("", id, paths)
        if is_symbol and "." in name and (symbol is None or symbol.kind == "field"):
            yield from self._of_option(id.rpartition(".")[0], leaf, paths)

    def _may_use(self, path: str, id: str, leaf: str) -> bool:
        if id in self._edges_from(path) or leaf in self._mentions.by_leaf(path):
            return True
        return "." in id.partition("::")[2] and leaf.encode() in self._contents(path)

    # What the graph has

    def _edges_into(self, id: str, paths: Paths) -> list[Edge]:
        if paths is None:
            return self._graph.edges_into(id)
        return [edge for path in paths for edge in self._edges_from(path).get(id, ())]

    def _edges_by_target(self, path: str) -> dict[str, list[Edge]]:
        found = defaultdict(list)
        for edge in self._graph.edges_from_file(path):
            found[edge.target].append(edge)
        return dict(found)

    def _of_symbol(self, symbol: Symbol, paths: Paths) -> Iterator[Use]:
        leaf, language = symbol.name.rpartition(".")[2], language_of(symbol.path)
        for edge in self._edges_into(symbol.id, paths):
            if language and language.has_prototypes and edge.source.partition("::")[2] == symbol.name:
                continue  # a definition refers to its prototype
            # An assignment that defines a member also mentions it.
            if edge.path != symbol.path or not symbol.first_line <= edge.line <= symbol.last_line:
                word = self._word(edge, leaf) if paths is not None else leaf
                yield Use(edge.path, edge.line, edge.source, symbol.id, edge.kind, word=word)
        for guess in self._graph.guesses_into(symbol):
            if paths is None or guess.path in paths:
                yield Use(guess.path, guess.line, guess.source, symbol.id, guess.kind, certain=False, word=leaf)

    def _word(self, edge: Edge, leaf: str) -> str:
        return next(
            (each.word for each in self._mentions.by_leaf(edge.path).get(leaf, ()) if each.line == edge.line), leaf
        )

    def _of_files(self, place: str, paths: Paths) -> Iterator[Use]:
        own = [path for path in self._graph.listing.paths if path == place or path.startswith(f"{place}/")]
        if paths is None:
            edges = [edge for path in own for edge in self._graph.edges_into_file(path)]
        else:
            edges = [edge for path in paths for group in self._edges_from(path).values() for edge in group]
        inside = set(own)
        for edge in edges:
            path, _, name = edge.target.partition("::")
            if path in inside and edge.path not in inside:
                word = (name or module_name(path)).rpartition(".")[2]
                yield Use(edge.path, edge.line, edge.source, place, edge.kind, word=word)

    @cached_property
    def _folders(self) -> set[str]:
        folders = {path.rpartition("/")[0] for path in self._graph.listing.paths if self._graph.is_source(path)}
        return {folder[:at] for folder in folders for at, letter in enumerate(f"{folder}/") if letter == "/"}

    # What it has not: names that are gone, that a module only serves, or that are outside the project

    def _of_undefined(self, path: str, name: str, paths: Paths) -> Iterator[Use]:
        """With no path, a name that may have been anywhere."""
        owner, _, leaf = name.rpartition(".")
        if self._graph.published:
            for use in broken_by(self._graph, f"{path}::{name}") if path else ():
                yield Use(use.path, use.line, use.id, "", "imports" if use.id == use.path else "references", word=leaf)
            return
        ends = [end for end in self._graph.missing(leaf) if paths is None or end.path in paths]
        if owner:
            lacking = {end.source for end in ends if end.detail == f"{path}::{owner}"}
            guessed = {end.source for end in self._graph.loose_named("guess", leaf)} if self._graph.symbol(path) else ()
            for user in {each.partition("::")[0] for each in (*lacking, *guessed)}:
                for each in self._mentions.by_leaf(user).get(leaf, ()) if paths is None or user in paths else ():
                    if each.is_member and each.specifier is None and (each.source in lacking or each.source in guessed):
                        yield _use(user, each, certain=each.source in lacking)
            return
        doors = self._doors(path) if path else set()
        stem = module_name(path).rpartition(".")[2]
        users = {
            end.path
            for end in ends
            if "::" not in end.detail
            if not path or end.detail in doors or re.search(rf"(?:^|[./]){re.escape(stem)}(?:\.\w+)?$", end.detail)
        }
        users |= {edge.path for door in doors for edge in self._edges_into(door, paths)}
        for user in users | ({path} if path and (paths is None or path in paths) else set()):
            # A package may have hundreds of importers, and reading one is much quicker than unpacking its summary.
            for each in self._mentions.by_leaf(user).get(leaf, ()) if leaf.encode() in self._contents(user) else ():
                is_own = each.specifier is None and not each.is_member and (user == path or not path)
                is_imported = each.specifier is not None and not self._is_outside(user, each.specifier)
                if (is_own or is_imported) and not self._leads_elsewhere(user, each, path):
                    yield _use(user, each)

    def _leads_elsewhere(self, user: str, mention: Mention, path: str) -> bool:
        """Whether the name is a live one there. A module may retire its own export of a name that lives on."""
        edges, leaf = self._edges_from(user), mention.names[-1]
        if not any(
            edge.line == mention.line for id, group in edges.items() if id.endswith(f"::{leaf}") for edge in group
        ):
            return False
        imports = [
            each.line for each in self._mentions.of(user) if each.kind == "imports" and each[4:6] == mention[4:6]
        ]
        return not any(edge.line in imports for edge in edges.get(path, ()))

    def _find_doors(self, path: str) -> set[str]:
        """A file, and the entrances of the packages around it that may pass its names on."""
        doors = newest = {path}
        for _ in range(_MOST_DOORS):
            importers = {edge.path for door in newest for edge in self._graph.edges_into(door)}
            newest = {each for each in importers - doors if self._passes_on(each)}
            doors = doors | newest
        return doors

    def _passes_on(self, path: str) -> bool:
        return is_front_file(path) or not self._graph.symbols_in(path)

    def _is_outside(self, user: str, specifier: str) -> bool:
        return any(end.detail == specifier for end in self._graph.loose_in("package", user))

    def _of_lost_file(self, path: str, paths: Paths) -> Iterator[Use]:
        *folders, stem = module_name(path).split(".")
        for user in self._graph.with_missing(stem) if paths is None else paths:
            if not any(stem in each.names or stem in (each.specifier or "") for each in self._mentions.of(user)):
                continue
            broken = self._graph.loose_in("missing", user)
            specifiers = {end.detail for end in broken if dotted(end.detail.removesuffix(".js"))[-1:] == [stem]}
            is_submodule = any(end.name == stem and module_name(end.detail).split(".") == folders for end in broken)
            for each in self._mentions.of(user):
                if each.specifier in specifiers or (is_submodule and each.specifier and each.names[:1] == (stem,)):
                    yield _use(user, each)

    def _of_outside(self, name: str, paths: Paths, replacement: str) -> Iterator[Use]:
        """A package, or something in one. `datetime.utcnow` may leave out what stands between the two."""
        # A fork or a rebuild, such as psycopg2 for psycopg2-binary, is imported by the same name.
        wanted: dict[Language | None, list[list[str]]] = {None: []}
        for language in LANGUAGES if paths is None else filter(None, set(map(language_of, paths))):
            spellings = self._import_names(name, language) - self._import_names(replacement, language)
            wanted[language] = [dotted(each) for each in spellings if dotted(each)]
        users = paths
        if users is None:
            starts = {each[0] for listed in wanted.values() for each in listed}
            packages = [each for each in self._graph.packages() if starts.intersection(dotted(each)[:1])]
            users = {end.path for package in packages for end in self._graph.importers_of(package)}
        for user in users:
            own = wanted[language_of(user)]
            # An organisation may deprecate a thousand things, of which a file has none.
            for each in self._mentions.of(user) if any(parts[0] in self._mentions.roots(user) for parts in own) else ():
                if each.specifier is not None:
                    whole = [*dotted(each.specifier), *each.names]
                    if any(_names(whole, parts) for parts in own) and self._is_outside(user, each.specifier):
                        yield _use(user, each)

    def _of_imported(self, name: str, paths: Paths, replacement: str | None) -> Iterator[Use]:
        """Another project's symbol, known by its own name or by its place there, that comes here in some package."""
        home, _, qualified = name.removesuffix("()").rpartition("::")
        parts = qualified.split(".")
        if not re.fullmatch(r"[\w$.]+", qualified) or not (home or is_distinct(qualified)) or self._graph.symbol(home):
            return
        homes, successor = set(dotted(home.replace("-", "_"))), dotted(replacement or "")
        for user in self._importers if paths is None else paths:
            for each in (
                self._mentions.by_leaf(user).get(parts[-1], ()) if parts[-1].encode() in self._contents(user) else ()
            ):
                package = dotted(each.specifier or "")
                whole = [*package, *each.names]
                is_named = whole[-len(parts) :] == parts and not (successor and _names(whole, successor))
                is_from_there = is_distinct(qualified) or any(word.replace("-", "_") in homes for word in package)
                if each.specifier and is_named and is_from_there and self._is_outside(user, each.specifier):
                    yield _use(user, each)._replace(name=name)

    @cached_property
    def _importers(self) -> set[str]:
        return {end.path for package in self._graph.packages() for end in self._graph.importers_of(package)}

    @staticmethod
    def _import_names(package: str, language: Language) -> set[str]:
        """Each language has its own way from a package's name to its imports, which is wrong for the others."""
        normal = re.sub("[-_]+", "-", package.lower())
        return {package, *(language.usage().import_names(normal) if language.usage and package else ())}

    # Parameters and forms of call

    def _of_usage(self, id: str, usage: str, paths: Paths) -> Iterator[Use]:
        parameter, is_value, value = usage.partition("=")
        if usage == SOME or value == SOME:
            return
        callers = self._callers(id, paths)
        if not callers:
            return
        path, _, name = id.partition("::")
        source = self._source(path) if name else None
        definitions = [*source.definitions(name), *source.definitions(f"{name}.")] if source else []
        for use, arguments in self._calls(callers):
            if not is_parameter(parameter):
                if picks_overload(arguments, usage, definitions):
                    yield use
                continue
            passed = passed_for(arguments, parameter, definitions)
            if passed is not None and (not is_value or passed.strip("'\"") == value.strip("'\"")):
                yield use._replace(word=parameter if parameter in arguments.named else use.word)

    def _callers(self, id: str, paths: Paths) -> list[Use]:
        found = [use for use in self._of_whole(id, paths) if use.kind in ("calls", "references")]
        if not self._graph.is_constructor(id):
            return found
        # A call of a class, or of an heir that adds no constructor, only mentions the constructor.
        lines = {use[:2] for use in found if use.kind == "references"}
        called = [
            _use(path, each)
            for path in {path for path, _ in lines}
            for each in self._mentions.of(path)
            if each.kind == "calls" and (path, each.line) in lines and each.word.lstrip("_")[:1].isupper()
        ]
        leaf = id.rpartition(".")[0].rpartition(".")[2].rpartition("::")[2]
        by_line = defaultdict(list)
        for use in called:
            by_line[use[:2]].append(use)
        sure = [use for group in by_line.values() for use in group if len(group) == 1 or use.word == leaf]
        unmentioned = lines - by_line.keys()  # a call that picks among overloads is no plain mention
        of_class = self._of_whole(id.rpartition(".")[0], paths) if unmentioned else ()
        made = [use for use in of_class if use[:2] in unmentioned]
        return sure + [use for use in (*found, *made) if use.kind == "calls"]

    def _calls(self, callers: Iterable[Use]) -> Iterator[tuple[Use, "Arguments"]]:
        for use in callers:
            word = next(
                (each.word for each in self._mentions.by_leaf(use.path).get(use.word, ()) if each.line == use.line), ""
            )
            if source := self._source(use.path):
                yield from ((use._replace(kind="calls"), each) for each in source.calls(use.line, {word or use.word}))

    def _of_option(self, owner: str, key: str, paths: Paths) -> Iterator[Use]:
        """A field is also used where it is given by name: to its class, or to a function that takes its type."""
        leaf = re.split(r"\.|::", owner)[-1]
        takers = self._graph.symbols_by_id({edge.source for edge in self._graph.edges_into(owner)}).values()
        takes = re.compile(rf"\(.*\b{re.escape(leaf)}\b.*\)")
        ids = [each.id for each in takers if each.kind in ("function", "method") and takes.search(each.signature)]
        for id in (owner, *ids):
            callers = [use for use in self._callers(id, paths) if key.encode() in self._contents(use.path)]
            for use, arguments in self._calls(callers):
                source = self._source(id.partition("::")[0]) if key in arguments.named else None
                # A parameter of that name is the function's own.
                if source and not any(has_own(each, key) for each in source.definitions(id.partition("::")[2])):
                    yield use._replace(word=key)

    def _parse(self, path: str) -> "MarkedSource | None":
        return parsed(path, self._contents(path))


def _use(path: str, mention: Mention, *, certain: bool = True) -> Use:
    return Use(path, mention.line, mention.source, "", mention.kind, certain, mention.word)


def _names(whole: list[str], wanted: list[str]) -> bool:
    if whole[: len(wanted)] == wanted:
        return True
    return len(wanted) > 1 and whole[0] == wanted[0] and whole[-len(wanted) :] == wanted
