"""How ready search is, without catching up, downloading or embedding."""

from contextlib import closing, suppress
from typing import NamedTuple

from tenure.repo.project import Project
from tenure.search.indexing import INDEX, open_index
from tenure.search.model import chosen_model
from tenure.search.passages import Passages, meaning_of
from tenure.store import index_file


class SearchState(NamedTuple):
    model: str | None
    """None if embeddings are switched off."""
    is_fetched: bool
    passages: int
    """Those that should have a vector, as of the last search. Zero before the first."""
    pending: int


def search_state(project: Project) -> SearchState:
    model, path = chosen_model(), project.tree_cache / INDEX
    passages = pending = 0
    if path.exists():
        with suppress(index_file.DamagedIndexError), closing(open_index(path)) as index:
            passages = Passages(index).count()
            pending = passages if model else 0
            if model and model.is_fetched:
                with meaning_of(project, index, model) as meaning:
                    pending = len(meaning.pending())
    return SearchState(model.name if model else None, bool(model and model.is_fetched), passages, pending)
