"""Choose the tests that a change may fail. A missed test costs more than a needless one, so guesses count here."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tenure.graph.neighbours import DISPATCH, Neighbours
from tenure.graph.view import MEMBERS, guessed_names, module_name
from tenure.languages import language_of
from tenure.store.index_reader import Node

MOST_EDGES = 8_000
"""A change that reaches further than this reaches most of its project."""

_WEAK = 3
"""The length of a step that no edge proves; one along an edge has length 1."""
_EVERYDAY = frozenset(name for kind in (dict, list, set, str) for name in dir(kind))
"""On an unknown receiver, these are nearly always a built-in's, unless the file knows the class's own."""
_TEST_WORDS = re.compile(r"^tests?_|[._-](tests?|spec)$")


class NearTest(NamedTuple):
    path: str
    distance: int
    """The steps from the change. One that no edge proves counts as three."""
    resolved: bool
    """Whether resolved edges lead all the way."""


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


def select_tests(near: Neighbours, changed: Sequence[Node], most_edges: int = MOST_EDGES) -> Selection:
    return _Selector(near).select(changed, most_edges)


class _Selector:
    def __init__(self, near: Neighbours) -> None:
        self._near = near
        self._graph = graph = near.graph
        self._tests = {key: path for key, path in graph.test_files().items() if graph.holds_tests(path)}
        self._waiting: defaultdict[int, dict[int, _State]] = defaultdict(dict)
        self._done: dict[int, bool] = {}
        self._found: dict[int, NearTest] = {}
        self._guessed: dict[tuple[str, bool], bool] = {}
        self._edges = 0

    def select(self, changed: Sequence[Node], most_edges: int) -> Selection:
        for node in changed:
            self._waiting[0][node.key] = _State(True, True)
            self._reach([node.key], 0, _State(True, True))
        while self._waiting:
            distance = min(self._waiting)
            states = self._waiting[distance]
            states = {key: state for key, state in states.items() if self._done.get(key, -1) < state.runs}
            self._edges += self._near.cost_into(states)
            if distance and self._edges > most_edges:
                break
            del self._waiting[distance]
            self._done.update({key: state.runs for key, state in states.items()})
            self._expand(self._near.load(states), states, distance)
        subjects = {word for node in changed for word in module_name(node.path).split(".")[-1:]}
        folders = {word for node in changed for word in node.path.split("/")[1:-1]}

        def likeness(path: str) -> tuple[bool, int, str]:
            stem = _TEST_WORDS.sub("", posixpath.splitext(posixpath.basename(path))[0])
            return stem not in subjects, -len((subjects | folders).intersection(re.split("[/_.]", path))), path

        reached = sorted(self._found.values(), key=lambda test: (test.distance, not test.resolved, likeness(test.path)))
        languages = {language_of(node.path) for node in changed}
        rest = [path for key, path in self._tests.items() if key not in self._found] if self._waiting else []
        others = sorted((path for path in rest if language_of(path) in languages), key=likeness)
        return Selection(reached, others, len(self._tests))

    def _reach(self, keys: Iterable[int], distance: int, state: _State) -> None:
        tests, found, file_of = self._tests, self._found, self._graph.key_beside
        for key in keys:
            file = file_of(key)
            if file in tests:
                # A test file is run whole, so only the files that import it can add anything.
                key, old = file, found.get(file)
                if old and (old.distance, not old.resolved) <= (distance, not state.resolved):
                    continue
                found[file] = NearTest(tests[file], distance, state.resolved)
            if self._done.get(key, -1) < state.runs:
                level = self._waiting[distance]
                level[key] = max(state, level.get(key, state))

    def _expand(self, nodes: list[Node], states: dict[int, _State], distance: int) -> None:
        near = self._near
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
            if kind != "handles":
                used.add(key)
            if node.name:
                self._reach(sources, distance + 1, _State(state.runs and kind in ("calls", DISPATCH), state.resolved))
            elif state.runs or node.is_test:
                self._reach(sources, distance + 1, state)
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
        owner = near.owner(node)
        if owner is None:
            return
        if state.runs and node.kind in ("class", "variable", "field") and distance > _WEAK:
            self._reach([owner.key], distance, runs)  # it is computed when what holds it is
        elif not owner.name:
            if not is_used and (node.is_decorated or self._is_handler(node)):
                self._reach([owner.key], distance, _State(True, False))  # importing its file registers it
        elif state.runs and near.runs_on_definition(node, owner):
            self._reach(map(self._graph.key_beside, near.heirs(owner)), distance, runs)
        elif not is_used or near.implicit_owner(node, is_used=True) or self._graph.is_constructor(node.id):
            self._reach([owner.key], distance, holds)
        elif node.kind == "property" or near.extends_outside(owner):
            # The tests of its class may get to it by `getattr`, or through a library.
            self._reach(self._in_tests(link[0] for link in near.into([owner.key])), distance, holds)

    def _follow_guesses(self, node: Node, state: _State, distance: int) -> bool:
        """Whether there are any that can be trusted to be all of its callers."""
        graph, names = self._graph, guessed_names(node.name)
        if names[0] in _EVERYDAY:
            file = graph.key_beside(node.key)
            knowing = {file, *self._tests, *(graph.key_beside(link[0]) for link in self._near.into([file]))}
            guessers = graph.guessers(names[0])
            self._edges += len(guessers)
            self._reach([key for key in guessers if graph.key_beside(key) in knowing], distance, state)
            return False
        for name in names:
            if (name, state.runs) not in self._guessed:
                guessers = graph.guessers(name)
                self._guessed[name, state.runs] = bool(guessers)
                self._edges += len(guessers)
                self._reach(guessers, distance, state)
        return any(self._guessed[name, state.runs] for name in names)

    def _in_tests(self, keys: Iterable[int]) -> list[int]:
        return [key for key in keys if self._graph.key_beside(key) in self._tests]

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
