"""Where the working tree still uses what a deprecation is about."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from tenure.graph import Graph
from tenure.graph.broken import broken_by
from tenure.graph.view import module_name
from tenure.languages import LANGUAGES, language_of
from tenure.languages.language import Language
from tenure.learning.deprecations.reading import parsed
from tenure.memory.foreign import defined_here, is_distinct
from tenure.memory.scopes import holds, scope_key
from tenure.model.deprecations import SOME, is_parameter, split_usage
from tenure.model.facts import Fact
from tenure.model.graph import Edge, Symbol
from tenure.model.summary import BUILTIN, IMPORT, MEMBER, NAME, Entry, Expr, options
from tenure.repo import files
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.languages.markers.signs import Arguments, Definition, MarkedSource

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


class _Mention(NamedTuple):
    """A use as its own file sees it."""

    kind: str
    source: str
    line: int
    word: str
    specifier: str | None
    """The module that it comes from, if it is imported or is a member of what is."""
    names: tuple[str, ...]
    """From that module down. Otherwise only its own name."""
    is_member: bool


Paths = Collection[str] | None


class Uses:
    """Keeps what it has read, so make one for each request."""

    def __init__(self, graph: Graph, project: Project) -> None:
        self._graph, self._project = graph, project
        self._edges_from = cache(self._edges_by_target)
        self._mentions = cache(self._read_mentions)
        self._by_leaf = cache(self._mentions_by_leaf)
        self._roots = cache(self._find_roots)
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
        if id in self._edges_from(path) or leaf in self._by_leaf(path):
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
        leaf = symbol.name.rpartition(".")[2]
        for edge in self._edges_into(symbol.id, paths):
            # An assignment that defines a member also mentions it.
            if edge.path != symbol.path or not symbol.first_line <= edge.line <= symbol.last_line:
                word = self._word(edge, leaf) if paths is not None else leaf
                yield Use(edge.path, edge.line, edge.source, symbol.id, edge.kind, word=word)
        for guess in self._graph.guesses_into(symbol):
            if paths is None or guess.path in paths:
                yield Use(guess.path, guess.line, guess.source, symbol.id, guess.kind, certain=False, word=leaf)

    def _word(self, edge: Edge, leaf: str) -> str:
        return next((each.word for each in self._by_leaf(edge.path).get(leaf, ()) if each.line == edge.line), leaf)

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
                for each in self._by_leaf(user).get(leaf, ()) if paths is None or user in paths else ():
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
            for each in self._by_leaf(user).get(leaf, ()) if leaf.encode() in self._contents(user) else ():
                is_own = each.specifier is None and not each.is_member and (user == path or not path)
                is_imported = each.specifier is not None and not self._is_outside(user, each.specifier)
                if (is_own or is_imported) and not self._leads_elsewhere(user, each, path):
                    yield _use(user, each)

    def _leads_elsewhere(self, user: str, mention: _Mention, path: str) -> bool:
        """Whether the name is a live one there. A module may retire its own export of a name that lives on."""
        edges, leaf = self._edges_from(user), mention.names[-1]
        if not any(
            edge.line == mention.line for id, group in edges.items() if id.endswith(f"::{leaf}") for edge in group
        ):
            return False
        imports = [each.line for each in self._mentions(user) if each.kind == "imports" and each[4:6] == mention[4:6]]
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
        is_entrance = not module_name(path).endswith(path.rpartition("/")[2].rpartition(".")[0])
        return is_entrance or not self._graph.symbols_in(path)

    def _is_outside(self, user: str, specifier: str) -> bool:
        return any(end.detail == specifier for end in self._graph.loose_in("package", user))

    def _of_lost_file(self, path: str, paths: Paths) -> Iterator[Use]:
        *folders, stem = module_name(path).split(".")
        for user in self._graph.with_missing(stem) if paths is None else paths:
            if not any(stem in each.names or stem in (each.specifier or "") for each in self._mentions(user)):
                continue
            broken = self._graph.loose_in("missing", user)
            specifiers = {end.detail for end in broken if _dotted(end.detail.removesuffix(".js"))[-1:] == [stem]}
            is_submodule = any(end.name == stem and module_name(end.detail).split(".") == folders for end in broken)
            for each in self._mentions(user):
                if each.specifier in specifiers or (is_submodule and each.specifier and each.names[:1] == (stem,)):
                    yield _use(user, each)

    def _of_outside(self, name: str, paths: Paths, replacement: str) -> Iterator[Use]:
        """A package, or something in one. `datetime.utcnow` may leave out what stands between the two."""
        # A fork or a rebuild, such as psycopg2 for psycopg2-binary, is imported by the same name.
        wanted: dict[Language | None, list[list[str]]] = {None: []}
        for language in LANGUAGES if paths is None else filter(None, set(map(language_of, paths))):
            spellings = self._import_names(name, language) - self._import_names(replacement, language)
            wanted[language] = [_dotted(each) for each in spellings if _dotted(each)]
        users = paths
        if users is None:
            starts = {each[0] for listed in wanted.values() for each in listed}
            packages = [each for each in self._graph.packages() if starts.intersection(_dotted(each)[:1])]
            users = {end.path for package in packages for end in self._graph.importers_of(package)}
        for user in users:
            own = wanted[language_of(user)]
            # An organisation may deprecate a thousand things, of which a file has none.
            for each in self._mentions(user) if any(parts[0] in self._roots(user) for parts in own) else ():
                if each.specifier is not None:
                    whole = [*_dotted(each.specifier), *each.names]
                    if any(_names(whole, parts) for parts in own) and self._is_outside(user, each.specifier):
                        yield _use(user, each)

    def _of_imported(self, name: str, paths: Paths, replacement: str | None) -> Iterator[Use]:
        """Another project's symbol, known by its own name or by its place there, that comes here in some package."""
        home, _, qualified = name.removesuffix("()").rpartition("::")
        parts = qualified.split(".")
        if not re.fullmatch(r"[\w$.]+", qualified) or not (home or is_distinct(qualified)) or self._graph.symbol(home):
            return
        homes, successor = set(_dotted(home.replace("-", "_"))), _dotted(replacement or "")
        for user in self._importers if paths is None else paths:
            for each in self._by_leaf(user).get(parts[-1], ()) if parts[-1].encode() in self._contents(user) else ():
                package = _dotted(each.specifier or "")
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

    def _read_mentions(self, path: str) -> list[_Mention]:
        if self._graph.symbol(path) is None:
            return []
        if self._graph.published:
            return [_published_mention(path, *use) for use in self._graph.published.note("uses", path) or ()]
        entries, uses = self._graph.summary_parts(path)
        found = []
        for kind, owner, line, expr in uses:
            if expr and expr[0] in (NAME, MEMBER, IMPORT, BUILTIN):
                word = (expr[2] or expr[1]) if expr[0] in (MEMBER, IMPORT) else re.split(r"[#.]", expr[1])[-1]
                specifier, names = _origin(expr, entries) or (None, (word,))
                source = f"{path}::{owner}" if owner else path
                found.append(_Mention(kind, source, line, word, specifier, names, expr[0] == MEMBER))
        return found

    def _find_roots(self, path: str) -> set[str]:
        """The first word of each name that a file takes from a module."""
        origins = {(each.specifier, each.names[:1]) for each in self._mentions(path) if each.specifier is not None}
        return {word for specifier, names in origins for word in [*_dotted(specifier), *names][:1]}

    def _mentions_by_leaf(self, path: str) -> dict[str, list[_Mention]]:
        found = defaultdict(list)
        for each in self._mentions(path):
            found["".join(each.names[-1:])].append(each)
        return dict(found)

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
                if _picks_overload(arguments, usage, definitions):
                    yield use
                continue
            passed = _passed(arguments, parameter, definitions)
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
            for each in self._mentions(path)
            if each.kind == "calls" and (path, each.line) in lines and each.word.lstrip("_")[:1].isupper()
        ]
        leaf = id.rpartition(".")[0].rpartition(".")[2].rpartition("::")[2]
        by_line = defaultdict(list)
        for use in called:
            by_line[use[:2]].append(use)
        sure = [use for group in by_line.values() for use in group if len(group) == 1 or use.word == leaf]
        return sure + [use for use in found if use.kind == "calls"]

    def _calls(self, callers: Iterable[Use]) -> Iterator[tuple[Use, "Arguments"]]:
        for use in callers:
            word = next((each.word for each in self._by_leaf(use.path).get(use.word, ()) if each.line == use.line), "")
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
                if source and not any(_has_own(each, key) for each in source.definitions(id.partition("::")[2])):
                    yield use._replace(word=key)

    def _parse(self, path: str) -> "MarkedSource | None":
        return parsed(path, self._contents(path))


def _use(path: str, mention: _Mention, *, certain: bool = True) -> Use:
    return Use(path, mention.line, mention.source, "", mention.kind, certain, mention.word)


def _published_mention(path: str, source: str, line: int, kind: str, module: str, names: list[str]) -> _Mention:
    """A published graph keeps only those of what is outside."""
    language = language_of(path)
    specifier = module.removeprefix(f"{language.name}:") if language and not module.endswith("/") else module
    named = tuple(names[1:] if names[:1] == ["default"] else names)
    return _Mention(kind, source, line, (specifier, *named)[-1], specifier, named, len(names) > 1)


def _origin(expr: Expr, entries: Mapping[str, Entry], depth: int = 0) -> tuple[str, tuple[str, ...]] | None:
    """The module that an expression is taken from, and the names that lead from it."""
    if expr[0] == IMPORT:
        return expr[1], (expr[2],) if expr[2] not in ("", "default") else ()
    if expr[0] == MEMBER and (origin := _origin(expr[1], entries, depth)):
        return origin[0], (*origin[1], expr[2])
    if expr[0] == NAME and expr[1] in entries and not depth:
        imports = (each for each in options(entries[expr[1]][0]) if each[0] == IMPORT)
        return next((_origin(each, entries, 1) for each in imports), None)
    return None


def _dotted(name: str) -> list[str]:
    return [part for part in re.split(r"[./]", name.removeprefix("node:")) if part]


def _names(whole: list[str], wanted: list[str]) -> bool:
    if whole[: len(wanted)] == wanted:
        return True
    return len(wanted) > 1 and whole[0] == wanted[0] and whole[-len(wanted) :] == wanted


def _has_own(definition: "Definition", name: str) -> bool:
    return name in definition.parameters and name not in definition.keys


def _passed(arguments: "Arguments", parameter: str, definitions: Sequence["Definition"]) -> str | None:
    """What a call gives for a parameter, as it is written."""
    if parameter in arguments.named:
        return arguments.named[parameter]
    taken = definitions[-1].parameters if definitions else ()
    if parameter in taken and not any(each.startswith("*") for each in taken[: taken.index(parameter)]):
        return next(iter(arguments.positional[taken.index(parameter) :]), None)
    return None


def _picks_overload(arguments: "Arguments", usage: str, definitions: Sequence["Definition"]) -> bool:
    """Only if the number and the names of the arguments fit no other overload: types are not checked."""
    labelled = [each for each in definitions if arguments.named and set(arguments.named) <= set(each.parameters)]
    if labelled and not arguments.is_open:
        count = len(arguments.positional) + len(arguments.named)
        return [each.overload for each in labelled if each.fits(count)] == [usage]
    fitting = [each.overload for each in definitions if each.fits(len(arguments.positional))]
    is_plain = not arguments.is_open and not (arguments.named and not arguments.positional)
    return is_plain and fitting == [usage]
