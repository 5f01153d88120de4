"""Bring what is learned up to date with the repository. Each source runs only if its stamp has changed."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from hashlib import blake2b
from importlib import import_module

from tenure.graph import Graph, open_graph
from tenure.learning import examples
from tenure.learning.history import open_history
from tenure.learning.noted_graph import NotedGraph
from tenure.learning.source import History, Source, Study
from tenure.memory import learned
from tenure.memory.places import LESSONS
from tenure.memory.reader import Memory, open_memory
from tenure.model.errors import InvalidInputError, TenureError
from tenure.model.facts import plain
from tenure.model.lessons import Lesson
from tenure.model.progress import Progress, silent
from tenure.repo.history_messages import without_addresses
from tenure.repo.own_code import code_version
from tenure.repo.project import Project, make_private_folder
from tenure.store.lessons import LessonRow, LessonStore

# Modules of this package. Where two give the same lesson, the earlier one's is used.
SOURCES: tuple[str, ...] = (
    "deprecations",
    "commits.trailers",
    "commits",
    "migrations",
    "records",
    "reverts",
    "rule_files",
    "patterns",
    "tokens",
)

FEW_COMMITS = 300
"""Before the first `learn`, a read goes through history by itself only if no more than this many commits are unread."""
_FOLLOWING = "following-history"
"""A file that says that history was once read whole, so that reads keep up with it however much is new."""
_PACKING = b"2"
"""Raise it when the same lesson is to be stored differently."""

Warn = Callable[[str], None]


def catch_up(
    project: Project,
    graph: Graph,
    warn: Warn = lambda message: None,
    progress: Progress = silent,
    *,
    most: int | None = FEW_COMMITS,
) -> Sequence[str]:
    """Learn what is new, for every later read of memory. Gives sentences that say what was not read, and why."""
    sources = _sources()
    store = LessonStore(make_private_folder(project.tree_cache) / LESSONS)
    with closing(store), open_history(project, sources, progress, most=most) as history:
        study, known = Study(project, graph, history, warn), store.stamps()
        for name in known.keys() - sources.keys():
            store.update(name, "", {}, lambda id: None)
        for place, (name, source) in enumerate(sources.items()):
            stamp = f"{code_version('learning', 'languages')} {source.stamp(study)}"
            last, _, seal = known.get(name, "").partition("\n")
            if last != stamp or not _is_intact(study, source, seal):
                lessons = {lesson.id: lesson for lesson in source.learn(study)}
                seal = _seal(study, source, lessons.values())
                _keep(store, name, f"{stamp}\n{seal}", place, lessons, warn)
        if most is None:
            (make_private_folder(project.clone_cache) / _FOLLOWING).touch()
        return list(history.gaps) if most is None or (history.gaps and history.head) else []


def read_history(project: Project) -> AbstractContextManager[History]:
    """History as far as it has been read. No more is."""
    return open_history(project, _sources(), most=0)


def _sources() -> dict[str, Source]:
    return {name: import_module(f"tenure.learning.{name}").SOURCE for name in SOURCES}


def _seal(study: Study, source: Source, lessons: Iterable[Lesson]) -> str:
    """What the lessons rest on, beyond the stamp."""
    if source.follows_graph:
        return study.noted.seal()
    return examples.seal(study.project, lessons) if source.cites_examples else ""


def _is_intact(study: Study, source: Source, seal: str) -> bool:
    if source.follows_graph:
        return NotedGraph.answers_alike(study.graph, seal)
    return examples.is_intact(study.project, seal)


def _keep(store: LessonStore, name: str, stamp: str, place: int, lessons: dict[str, Lesson], warn: Warn) -> None:
    ended: dict[str | None, list[str]] = defaultdict(list)
    for id, lesson in lessons.items():
        ended[lesson.superseded_by].append(id)

    def row(id: str) -> LessonRow | None:
        lesson = lessons[id]
        lesson = replace(lesson, text=without_addresses(lesson.text), why=lesson.why and without_addresses(lesson.why))
        try:
            events = learned.packed(lesson, ended[id])
        except InvalidInputError as error:
            warn(f"The {lesson.kind} {plain(lesson.subject, 80)} was not learned. {error.problem}")
            return None
        # What holds for certain wins over what is doubted or has ended, whichever source gives it.
        return LessonRow(place + len(SOURCES) * (2 * lesson.proposed + bool(lesson.valid_to)), events)

    digests = {id: _digest((lesson, ended[id])) for id, lesson in lessons.items()}
    store.update(name, stamp, digests, row)


def _digest(content: object) -> str:
    return blake2b(ascii(content).encode(), digest_size=12, person=_PACKING).hexdigest()


@contextmanager
def open_learned_memory(
    project: Project, warn: Warn = lambda message: None, progress: Progress = silent, graph: Graph | None = None
) -> Iterator[Memory]:
    """Memory, once learning has caught up. If it cannot, what was written and what was learned before still answer."""
    if not project.has_tree:
        with open_memory(project, warn, progress, graph) as memory:
            yield memory
        return
    is_following = any(os.path.exists(each / _FOLLOWING) for each in (project.clone_folder, project.clone_cache))
    most = sys.maxsize if is_following else FEW_COMMITS
    with ExitStack() as stack:
        gaps: Sequence[str] = ()
        try:
            graph = graph or stack.enter_context(open_graph(project, progress))
            gaps = catch_up(project, graph, warn, progress, most=most)
        except TenureError as error:
            warn(f"Learned facts may be out of date. {error}")
        memory = stack.enter_context(open_memory(project, warn, progress, graph))
        memory.gaps = gaps
        yield memory
