"""Work off the backlog of vectors, for `embed` and for a server that is idle."""

import time
from contextlib import ExitStack
from math import inf

from tenure.graph import open_graph
from tenure.learning.learn import open_learned_memory
from tenure.memory import meaning as facts
from tenure.operations.embed import EmbedResult
from tenure.operations.feeds import open_feeds
from tenure.operations.workspace import Workspace
from tenure.search.erasure import sweep
from tenure.search.indexing import with_index
from tenure.search.model import chosen_model, fetch
from tenure.search.passages import Passages, meaning_of, vector_file
from tenure.store.search_index import SHELVES, SearchIndex

STAGE = "Embedding"

_SPARE = 20_000
"""The vectors of other branches and older code are kept, until there are this many more than twice the tree's."""


def work_off(workspace: Workspace, threads: int, seconds: float | None = None) -> EmbedResult:
    """Everything is saved between two reports of progress, so the caller may stop it by raising there."""
    project, progress = workspace.project, workspace.progress
    if not (model := chosen_model()):
        return EmbedResult(None)
    if not model.is_fetched:
        progress(f"Downloading {model.name}", 0, 0)
        fetch(model)
    with ExitStack() as stack:
        graph = stack.enter_context(open_graph(project, progress))
        memory = stack.enter_context(open_learned_memory(project, workspace.warn, progress, graph))
        feeds = stack.enter_context(open_feeds(workspace, graph))
        bases = [base for base in memory.bases if base.view.path]

        def run(index: SearchIndex) -> EmbedResult:
            index.unpin()  # held for minutes, it would keep `forget` from emptying the file's log
            meanings = [stack.enter_context(facts.meaning_of(base, model)) for base in bases]
            backlogs = [sorted(meaning.pending().items(), reverse=True) for meaning in meanings]
            meanings.append(stack.enter_context(meaning_of(project, index, model)))
            backlogs.append(sorted(meanings[-1].pending().items(), key=lambda item: (item[0] % SHELVES, item[0])))
            total = Passages(index).count() + sum(facts.Facts(base).count() for base in bases)
            deadline = time.monotonic() + (inf if seconds is None else seconds)
            done, wanted = 0, sum(map(len, backlogs))
            for meaning, backlog in zip(meanings, backlogs, strict=True):
                batches = meaning.work_off(backlog, threads)
                while time.monotonic() < deadline and (size := next(batches, 0)):
                    progress(STAGE, done := done + size, wanted)
            return EmbedResult(model.name, done, wanted - done, total)

        result = with_index(project, graph, feeds, progress, run)
        vectors = vector_file(project)
        stack.callback(vectors.close)
        is_crowded = result.embedded and vectors.count() > 2 * result.total + _SPARE
    if is_crowded:
        sweep(project)
    return result
