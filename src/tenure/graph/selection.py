"""Choose the tests that a change may fail. A missed test costs more than a needless one, so guesses count here."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tenure.graph.neighbours import DISPATCH, Neighbours
from tenure.graph.view import MEMBERS, PATHS_KEPT, guessed_names, module_name
from tenure.languages import language_of
from tenure.model.summary import INLINE_TEST
from tenure.store.index_reader import Node

MOST_EDGES = 5_000
"""A change that reaches further than this reaches most of its project."""

_EDGES_PER_NODE = 5
"""What it costs to look around a node."""
_MOST_WORDS = 8
_MOST_NAMESAKES = 2
_WEAK = 3
"""The length of a step that no edge proves; one along an edge has length 1."""
_EVERYDAY = frozenset(name for kind in (dict, list, set, str) for name in dir(kind))
"""On an unknown receiver, these are nearly always a built-in's, unless the file knows the class's own."""
_TEST_WORDS = re.compile(r"^tests?_|[._-](tests?|spec)$|(?<=[a-z\d])(Tests?|IT|Spec)$")


class NearTest(NamedTuple):
    path: str
    distance: int
    """The steps from the change. One that no edge proves counts as three."""
    resolved: bool
    """Whether resolved edges lead all the way."""
    route: str = ""
    """The id of a route that the change reaches, if the file holds its address."""


class Selection(NamedTuple):
    reached: list[NearTest]
    """Nearest first."""
    others: list[str]
    """If the walk had to stop: every other test file of the language, since none can be ruled out."""
    total: int


class _State(NamedTuple):
    runs: bool
    """Whether to run this is to run the change, as far as calls tell. Otherwise it only has a hold on it."""
    resolved: bool


def select_tests(
    near: Neighbours,
    changed: Sequence[Node],
    guessed: Sequence[Node] = (),
    most_edges: int = MOST_EDGES,
    users: Iterable[str] = (),
) -> Selection:
    """`guessed` are those that may use the change, though no edge says so. Among tests that are equally far, those
    named after its own files lead, and then those named after the files of its direct `users`."""
    return _Selector(near, most_edges, set(map(_subject_in, users))).select(changed, guessed)


def _subject_in(source: str) -> str:
    return module_name(source).rpartition(".")[2]


@lru_cache(PATHS_KEPT)
def _subject_of(test: str) -> str:
    return _TEST_WORDS.sub("", test[test.rfind("/") + 1 : test.rfind(".")])


def _language_name(path: str) -> str:
    return language.name if (language := language_of(path)) else ""


class _Selector:
    def __init__(self, near: Neighbours, most_edges: int, nearby: set[str]) -> None:
        self._nearby = nearby
        self._most_edges = most_edges
        self._near = near
        self._graph = near.graph
        self._tests = near.tests
        self._self_tested: set[str] = set()
        """The files with tests inside them, though their paths do not say so."""
        self._waiting: defaultdict[int, dict[int, _State]] = defaultdict(dict)
        self._done: dict[int, bool] = {}
        self._found: dict[int, NearTest] = {}
        self._guessed: set[tuple[str, bool]] = set()
        self._guessable: set[str] = set()
        self._holders: dict[int, int] = {}
        self._tests_using: dict[int, set[int]] = {}
        self._edges = 0

    def select(self, changed: Sequence[Node], guessed: Sequence[Node]) -> Selection:
        if any(language and language.has_inline_tests for language in map(language_of, {n.path for n in changed})):
            self._self_tested = self._graph.sources_with(INLINE_TEST).difference(self._tests.values())
        self._reach([node.key for node in guessed], _WEAK, _State(True, False))
        for node in changed:
            self._waiting[0][node.key] = _State(True, True)
            self._reach([node.key], 0, _State(True, True))
        self._spread()
        if not self._found and not self._waiting:
            # A file that only names it may have put it in a registry, to be found at run time.
            for key, distance in self._holders.items():
                self._reach([key], distance + _WEAK, _State(True, False))
            self._spread()
        is_used = self._found or self._waiting or len(self._done) > len(changed)
        if is_used and not any(test.resolved for test in self._found.values()):
            self._add_namesakes({node.path for node in changed if not node.is_test})
        return self._ranked([*changed, *guessed])

    def _add_namesakes(self, sources: set[str]) -> None:
        """The tests named after a file are near it, though a plugin's reach it only through a setting or a registry."""
        namesakes: dict[tuple[str, str], list[int]] = {
            (_subject_in(path), _language_name(path)): [] for path in sources
        }
        subjects = {subject for subject, _ in namesakes}
        for key, path in self._tests.items():
            if (subject := _subject_of(path)) in subjects:
                namesakes.get((subject, _language_name(path)), []).append(key)
        for key in (key for keys in namesakes.values() if len(keys) <= _MOST_NAMESAKES for key in keys):
            test = self._found.get(key) or NearTest(self._tests[key], _WEAK, False)
            self._found[key] = test._replace(distance=min(test.distance, _WEAK))

    def _spread(self) -> None:
        while self._waiting:
            distance = min(self._waiting)
            states = self._waiting[distance]
            states = {key: state for key, state in states.items() if self._done.get(key, -1) < state.runs}
            self._edges += _EDGES_PER_NODE * len(states)
            self._edges += self._near.cost_into(states) if self._edges <= self._most_edges else 0
            if distance and self._edges > self._most_edges:
                break
            del self._waiting[distance]
            self._done.update({key: state.runs for key, state in states.items()})
            self._expand(self._near.load(states), states, distance)

    def _ranked(self, changed: Sequence[Node]) -> Selection:
        paths = {node.path for node in changed}
        subjects = set(map(_subject_in, paths))
        leaves = {node.name.rpartition(".")[2].lower() for node in changed} if len(changed) <= _MOST_WORDS else set()
        words = [*leaves, *sorted(subjects.union(*(path.split("/")[1:-1] for path in paths)))[:_MOST_WORDS]]

        def likeness(path: str) -> tuple[bool, bool, int, str]:
            subject = _subject_of(path)
            return subject not in subjects, subject not in self._nearby, -sum(map(path.__contains__, words)), path

        reached = sorted(self._found.values(), key=lambda test: (test.distance, not test.resolved, likeness(test.path)))
        languages = set(map(_language_name, paths))
        rest = [path for key, path in self._tests.items() if key not in self._found] if self._waiting else []
        rest += self._self_tested.difference(test.path for test in reached) if self._waiting else []
        others = sorted((path for path in rest if _language_name(path) in languages), key=likeness)
        return Selection(reached, others, len(self._tests) + len(self._self_tested))

    def _reach(self, keys: Collection[int], distance: int, state: _State) -> None:
        # A test file is run whole, so only the files that import it can add anything.
        onward = self._graph.outside(keys, self._tests)
        for file in self._in_tests(keys) if len(onward) < len(keys) else ():
            old = self._found.get(file)
            if not old or (old.distance, not old.resolved) > (distance, not state.resolved):
                self._found[file] = NearTest(self._tests[file], distance, state.resolved)
                onward.append(file)
        for key in onward:
            if self._done.get(key, -1) < state.runs:
                level = self._waiting[distance]
                level[key] = max(state, level.get(key, state))

    def _expand(self, nodes: list[Node], states: dict[int, _State], distance: int) -> None:
        near = self._near
        for node in nodes if self._self_tested else ():
            if node.path in self._self_tested and node.kind == INLINE_TEST:
                test = NearTest(node.path, distance, states[node.key].resolved)
                self._found.setdefault(self._graph.key_beside(node.key), test)
        users: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
        for source, target, kind, _ in near.uses(nodes):
            users[target, kind].append(source)
        used = set()
        for (key, kind), sources in users.items():
            node, state = near[key], states[key]
            if kind == "overrides" or (kind == "imports" and node.name):
                if distance == 0:  # these break if its name or its signature changes
                    self._reach(sources, 1, _State(False, True))
                continue
            if kind != "handles" and (kind, node.kind) != (DISPATCH, "field"):
                used.add(key)
            if node.name:
                if kind == "references":
                    self._holders |= dict.fromkeys(self._graph.files_of(sources).intersection(sources), distance)
                self._reach(sources, distance + 1, _State(state.runs and kind in ("calls", DISPATCH), state.resolved))
            elif state.runs or node.is_test:
                self._reach(sources, distance + 1, state)
        if self._edges > self._most_edges:
            self._waiting.setdefault(distance + _WEAK, {})  # no test will be ruled out, so there is no need to guess
            return
        # One query for each kind of thing that the loop asks for.
        owners = near.load({self._graph.key_beside(node.key, node.name.rpartition(".")[0]) for node in nodes})
        near.load_ancestry(owners)
        names = {name for node in nodes if node.kind in MEMBERS for name in guessed_names(node.name)}
        self._guessable = self._graph.loose_names("guess", names)
        for node in nodes:
            self._beyond_edges(node, states[node.key], distance + _WEAK, is_used=node.key in used)

    def _beyond_edges(self, node: Node, state: _State, distance: int, *, is_used: bool) -> None:
        near = self._near
        runs, holds = _State(state.runs, False), _State(False, False)
        if not node.name:
            self._beyond_file(node, runs, distance, is_used=is_used)
            return
        if node.kind in MEMBERS and not (node.is_test and is_used):
            is_used = self._follow_guesses(node, runs, distance) or is_used
            if not is_used:  # its callers may hold it under a type that is too wide
                self._reach(near.loose("missing", node.name.rpartition(".")[2]), distance, runs)
        if state.runs and (language := language_of(node.path)) and node.name in language.run_on_load:
            files = near.load(self._graph.file_keys(node.path[: node.path.rfind("/") + 1]))
            beside = [file.key for file in files if posixpath.dirname(file.path) == posixpath.dirname(node.path)]
            self._reach(beside, distance, runs)
        owner = near.owner(node)
        if owner is None:
            return
        if state.runs and node.kind in ("class", "variable", "field") and distance > _WEAK:
            self._reach([owner.key], distance, runs)  # it is computed when what holds it is
        elif not owner.name:
            if not is_used and (node.is_decorated or self._is_handler(node)):
                self._reach([owner.key], distance, _State(True, False))  # importing its file registers it
        elif state.runs and near.runs_on_definition(node, owner):
            self._reach(self._graph.files_of(near.heirs(owner)), distance, runs)
        elif not is_used or near.implicit_owner(node, is_used=True) or self._graph.is_constructor(node.id):
            self._reach([owner.key], distance, holds)
        elif node.kind == "property" or near.extends_outside(owner):
            # The tests of its class may get to it by `getattr`, or through a library.
            if owner.key not in self._tests_using:
                self._tests_using[owner.key] = self._in_tests([link[0] for link in near.into([owner.key])])
            self._reach(self._tests_using[owner.key], distance, holds)

    def _follow_guesses(self, node: Node, state: _State, distance: int) -> bool:
        """Whether there are any that can be trusted to be all of its callers."""
        graph, names = self._graph, guessed_names(node.name)
        if names[0] in _EVERYDAY:
            file = graph.key_beside(node.key)
            knowing = graph.files_of([file, *(link[0] for link in self._near.into([file]))])
            guessers = self._near.loose("guess", names[0])
            strangers = set(graph.outside(graph.outside(guessers, self._tests), knowing))
            self._edges += len(guessers)
            self._reach([key for key in guessers if key not in strangers], distance, state)
            return False
        for name in names:
            if name in self._guessable and (name, state.runs) not in self._guessed:
                guessers = self._near.loose("guess", name)
                self._guessed.add((name, state.runs))
                self._edges += len(guessers)
                self._reach(guessers, distance, state)
        return any(name in self._guessable for name in names)

    def _in_tests(self, keys: Iterable[int]) -> set[int]:
        return self._graph.files_of(keys) & self._tests.keys()

    def _is_handler(self, node: Node) -> bool:
        return any(link[2] == "handles" for link in self._near.into([node.key]))

    def _beyond_file(self, file: Node, state: _State, distance: int, *, is_used: bool) -> None:
        folder, name = posixpath.split(file.path)
        if file.is_test and not is_used and file.key not in self._tests:
            # A runner or a framework finds it by its place.
            self._reach([key for key, path in self._tests.items() if path.startswith(f"{folder}/")], distance, state)
        elif state.runs and name.startswith("__init__."):
            # Importing any module of a package first runs this.
            self._reach(self._graph.file_keys(f"{folder}/"), distance, state)
