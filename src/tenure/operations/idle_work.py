"""Make the keyword indexes and vectors that a server's bases lack, in the time that requests leave."""

import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tenure.bases.hosted import HostedBase, hosted
from tenure.graph import open_graph
from tenure.model.errors import TenureError
from tenure.model.version import __version__
from tenure.operations.embedding import RESUMABLE, work_off, work_off_unless_busy
from tenure.operations.feeds import open_feeds
from tenure.operations.workspace import Workspace
from tenure.repo import model_files
from tenure.repo.project import Project
from tenure.search.indexing import with_index
from tenure.search.model import Model, chosen_model, fetch
from tenure.store.team import vectors
from tenure.store.team.bases import BaseRow, all_bases, find_base
from tenure.store.team.database import Database

_TURN = 20
"""Seconds for one base, so that a large backlog does not keep the others waiting."""
_LAPSE = 300
"""Seconds after which the turn of a replica that was killed goes to another."""


class _InterruptedError(Exception):
    """A request has come."""


def index_bases(database: Database, cache: Path, is_idle: Callable[[], bool], done: dict[int, object]) -> None:
    """Bring this replica's keyword indexes up to date, so that a search need not. `done` is kept between calls."""
    for row in _in_any_order(database):
        state = row.identity, row.resources, row.graph
        if (row.resources or row.graph) and done.get(row.id) != state:
            workspace = _giving_way(base := hosted(database, row, cache), is_idle)
            done[row.id] = state  # If it fails, the others go first.
            try:
                with open_graph(base) as graph, open_feeds(workspace, graph) as feeds:
                    with_index(base, graph, feeds, workspace.progress, lambda index: None)
            except _InterruptedError:
                del done[row.id]
                return


def embed_bases(database: Database, cache: Path, is_idle: Callable[[], bool]) -> None:
    """One turn for each base that has changed. One that fails does not keep the others from theirs."""
    rows = [row for row in _in_any_order(database) if row.revision or row.resources or row.graph]
    if not rows or not (model := _fetched_model()):
        return
    maker, done = f"{__version__} {model_files.identity(model.folder)}", vectors.embedded_states(database)
    failures = []
    for listed in rows:
        if not is_idle():
            break
        if done.get(listed.id) != _state(listed, maker) and (row := find_base(database, listed.name)):
            try:
                _take_turn(hosted(database, row, cache), maker, is_idle)
            except TenureError as error:
                failures.append(error)
    if failures:
        raise failures[0]


def embed_tree(project: Project, is_idle: Callable[[], bool]) -> bool:
    """Whether it came to the end."""
    with suppress(_InterruptedError):
        if _fetched_model():
            work_off_unless_busy(_giving_way(project, is_idle))
        return True
    return False


def _in_any_order(database: Database) -> list[BaseRow]:
    """A busy replica gets through only a few, which must not always be the same."""
    rows = all_bases(database)
    return random.sample(rows, len(rows))


def _take_turn(base: HostedBase, maker: str, is_idle: Callable[[], bool]) -> None:
    if not vectors.take_turn(base.database, base.row.id, _LAPSE):
        return
    is_done = False
    try:
        with suppress(_InterruptedError):
            is_done = not work_off(_giving_way(base, is_idle), 1, _TURN).pending
    finally:
        vectors.end_turn(base.database, base.row.id, _state(base.row, maker) if is_done else "")


def _state(row: BaseRow, maker: str) -> str:
    return f"{maker} {row.identity} {row.revision} {row.resources} {row.graph}"


def _fetched_model() -> Model | None:
    if (model := chosen_model()) and not model.is_fetched:
        fetch(model)
    return model


def _giving_way(project: Project, is_idle: Callable[[], bool]) -> Workspace:
    def give_way(stage: str, done: int, total: int) -> None:
        if stage in RESUMABLE and not is_idle():
            raise _InterruptedError

    return Workspace(project, give_way)
