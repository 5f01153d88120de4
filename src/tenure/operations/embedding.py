"""Work off the backlog of vectors, for `embed` and for a server that is idle."""

import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from math import inf

from tenure.bases.hosted import HostedBase
from tenure.graph import open_graph
from tenure.learning.learn import open_learned_memory
from tenure.memory import meaning as facts
from tenure.memory.reader import open_memory
from tenure.operations.embed import EmbedResult
from tenure.operations.feeds import open_feeds
from tenure.operations.workspace import Workspace
from tenure.repo.project import make_private_folder
from tenure.search import indexing
from tenure.search.erasure import sweep
from tenure.search.hosted import unneeded
from tenure.search.meaning import Items
from tenure.search.model import absence, chosen_model, fetch
from tenure.search.passages import Passages, meaning_of, vector_file
from tenure.store import index_file
from tenure.store.search_index import SHELVES
from tenure.store.team.bases import read_base
from tenure.store.team.vectors import Kind, vectors_of

STAGE = "Embedding"
RESUMABLE = (indexing.STAGE, STAGE)
"""The stages that lose nothing by being stopped."""

_SPARE = 20_000
"""The vectors of other branches and older code are kept, until there are this many more than twice the tree's."""


def work_off(workspace: Workspace, threads: int, seconds: float | None = None) -> EmbedResult:
    """Everything is saved between two reports of progress, so the caller may stop it by raising there."""
    project, progress = workspace.project, workspace.progress
    if not (model := chosen_model()):
        return EmbedResult(None)
    if not model.is_fetched:
        if project.is_served:
            raise absence(model, is_served=True)
        progress(f"Downloading {model.name}", 0, 0)
        fetch(model)
    # These are closed before the long work, which must not keep others from erasing or rebuilding anything.
    with (
        open_graph(project, progress) as graph,
        open_learned_memory(project, workspace.warn, progress, graph),
        open_feeds(workspace, graph) as feeds,
    ):
        indexing.with_index(project, graph, feeds, progress, lambda index: index.digests_after(0))
    with ExitStack() as stack:
        index = stack.enter_context(closing(indexing.open_index(project.tree_cache / indexing.INDEX)))
        bases = [base for base in stack.enter_context(open_memory(project)).bases if base.view.path]
        meanings = [stack.enter_context(facts.meaning_of(base, model)) for base in bases]
        backlogs = [sorted(meaning.pending().items(), reverse=True) for meaning in meanings]
        meanings.append(stack.enter_context(meaning_of(project, index, model)))
        backlogs.append(sorted(meanings[-1].pending().items(), key=lambda item: (item[0] % SHELVES, item[0])))
        deadline = time.monotonic() + (inf if seconds is None else seconds)
        done, wanted = 0, sum(map(len, backlogs))
        for meaning, backlog in zip(meanings, backlogs, strict=True):
            batches = meaning.work_off(backlog, threads)
            while time.monotonic() < deadline and (size := next(batches, 0)):
                progress(STAGE, done := done + size, wanted)
        total = Passages(index).count() + sum(facts.Facts(base).count() for base in bases)
        if isinstance(project, HostedBase):
            _sweep_shared(project, {"facts": facts.Facts(bases[0]) if bases else None, "passages": Passages(index)})
            return EmbedResult(model.name, done, wanted - done, total)
        is_crowded = done and stack.enter_context(closing(vector_file(project))).count() > 2 * total + _SPARE
    if is_crowded:
        sweep(project)
    return EmbedResult(model.name, done, wanted - done, total)


def _sweep_shared(base: HostedBase, kinds: Mapping[Kind, Items | None]) -> None:
    for kind, items in kinds.items():
        vectors = vectors_of(base.database, base.row, kind)
        gone = unneeded(items, vectors) if items else ()
        # If the base has changed meanwhile, they may be those of what is new.
        if gone and read_base(base.database, base.row.id) == base.row:
            vectors.delete(gone)


class _BusyError(Exception):
    """Another server is at it."""


def work_off_unless_busy(workspace: Workspace) -> None:
    """On one core, however many servers run in this clone."""

    def give_up() -> None:
        raise _BusyError

    with suppress(_BusyError), index_file.locked(make_private_folder(workspace.project.clone_cache) / "idle", give_up):
        work_off(workspace, 1)
