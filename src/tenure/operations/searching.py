"""Put a search together: the feeds, the two retrievers, and what memory knows of the passages found."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from math import inf
from typing import get_args

from tenure.graph import Graph, open_graph
from tenure.learning.deprecations.names import Deprecated, deprecated_names
from tenure.learning.learn import open_learned_memory
from tenure.memory.citations import Citations, Ending, covers, sources
from tenure.memory.projector import last_name
from tenure.memory.reader import Memory
from tenure.memory.recall import Question
from tenure.memory.recall import answer as recalled
from tenure.model.deprecations import split_usage
from tenure.model.errors import ModelError
from tenure.model.facts import Fact, plain, quoted
from tenure.model.lessons import LEARNED
from tenure.model.nouns import counted
from tenure.model.passages import Area
from tenure.model.times import day, shown
from tenure.operations.feeds import open_feeds
from tenure.operations.search import Hit, SearchRequest, SearchResult
from tenure.operations.workspace import Workspace
from tenure.repo.project import Project
from tenure.search import shelves
from tenure.search.excerpts import best_line, excerpt
from tenure.search.indexing import with_index
from tenure.search.meaning import Compared
from tenure.search.model import absence, chosen_model
from tenure.search.passages import Passages, meaning_of
from tenure.search.query import Query
from tenure.search.ranking import Found, Ranking, lifted, varied, with_helpers
from tenure.search.showing import how_shown
from tenure.search.words import terms
from tenure.store.search_index import Entry, SearchIndex

_ENDED = -0.08
"""On the scale of the ranking's weights."""
_MOST_CITED = 200
_SUCCESSOR_WIDTH = 160
_MOST_FACTS = 3
_IN_PROSE = ("decision", "fix", "rejected")
"""These are learned from commits and decision records, which are among the hits."""


def answer(workspace: Workspace, request: SearchRequest) -> SearchResult:
    project, progress = workspace.project, workspace.progress
    with (
        open_graph(project, progress) as graph,
        open_learned_memory(project, workspace.warn, progress, graph) as memory,
        open_feeds(workspace, graph) as feeds,
    ):
        return with_index(project, graph, feeds, progress, lambda index: look(project, graph, index, memory, request))


def look(project: Project, graph: Graph, index: SearchIndex, memory: Memory, request: SearchRequest) -> SearchResult:
    """Search an index that has caught up."""
    areas = set(request.in_ or get_args(Area))
    # A served working tree shares its index with its user, whose sessions are in it.
    if project.is_served and project.has_tree and not (areas := areas - {"sessions"}):
        return SearchResult([], ["A server does not search the sessions of its working tree."])
    query, deprecated = Query(request.query), deprecated_names(memory)
    near, notices = _by_meaning(project, index, query)
    ranking = Ranking(index, query, near, areas, deprecated.__contains__)
    candidates = lifted(ranking.best(request.limit), lambda entry: _stood_for(entry, query, graph, deprecated))
    candidates = with_helpers(candidates, partial(_called, graph))
    best = _under_successors(candidates, request.limit, ranking, index, memory)
    scores = {found.entry: found.score for found in candidates}
    # A successor may have no word of the query, and yet is what the reader needs.
    ranked = [Found(entry, scores.get(entry, max(scores.values()))) for entry, _ in best]
    hits = [
        replace(_hit(_with_reason(entry, ranking, index), ending, ranking, deprecated), _shown=amount)
        for (entry, ending), amount in zip(best, how_shown(ranked, query, request.limit), strict=True)
    ]
    facts, more = ([], []) if request.in_ else _facts(memory, query)
    return SearchResult(hits, notices + more, facts)


def _facts(memory: Memory, query: Query) -> tuple[list[Fact], list[str]]:
    """What spares a call of `recall`. No learned habit says where something is."""
    question = Question(query=query.text, by_meaning=not query.asks_for_code and not query.is_name)
    found = recalled(memory, question).facts
    written = [fact for fact in found if fact.origin != LEARNED]
    learned = [] if written or query.asks_for_code else [fact for fact in found if _is_worth_adding(fact, query)][:1]
    more = len(written) - _MOST_FACTS
    return written[:_MOST_FACTS] + learned, [f"+{counted(more, 'fact')}: see `recall`."] if more > 0 else []


def _is_worth_adding(learned: Fact, query: Query) -> bool:
    """A deprecation says why only of what it names, though its paths and message share words with much else."""
    if learned.kind == "deprecation" and query.asks_for_reasons:
        names = (last_name(split_usage(name)[0]) for name in (*learned.about, learned.replacement) if name)
        return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", query.text) for name in names)
    return learned.kind not in _IN_PROSE


def _with_reason(entry: Entry, ranking: Ranking, index: SearchIndex) -> Entry:
    """Each passage of a long message is found by its subject, and the reason is mostly in the first."""
    if not entry.path.startswith("commit:") or ranking.rarity.keys() & terms(entry.text).split():
        return entry
    passages = index.entries(index.cited(entry.path, _MOST_CITED))
    return next(
        (each for _, each in sorted(passages.items()) if (each.path, each.title) == (entry.path, entry.title)), entry
    )


def _by_meaning(project: Project, index: SearchIndex, query: Query) -> tuple[Compared | None, list[str]]:
    """Never waits for a download or a backlog."""
    if not (model := chosen_model()):
        return None, ["By keyword only: embeddings are switched off."]
    if not query.terms:
        return None, []
    try:
        if not model.is_fetched:
            raise absence(model, is_served=project.is_served)
        with meaning_of(project, index, model) as meaning:
            near, pending = meaning.compare(query.for_model)
    except ModelError as error:
        return None, [f"By keyword only. {error}"]
    if not pending:
        return near, []
    lacking = f"{pending:,} of {Passages(index).count():,} passages have no vector yet"
    remedy = "`tenure embed` makes them" if project.has_tree else "The server makes them when it is idle"
    return near, [f"{'Partly by keyword' if near else 'By keyword only'}: {lacking}. {remedy}."]


def _stood_for(entry: Entry, query: Query, graph: Graph, deprecated: Deprecated) -> list[str]:
    """What a test calls, or what replaces deprecated code, unless the query asks for the test or names the code."""
    if not entry.symbol or (entry.leaf and re.search(rf"\b{re.escape(entry.leaf)}\b", query.text)):
        return []
    if entry.shelf == shelves.TESTS:
        return [] if query.asks_for_tests else _called(graph, entry.symbol)
    replacement = deprecated.replacements.get(entry.symbol)
    return [replacement] if replacement else []


def _called(graph: Graph, symbol: str) -> list[str]:
    return [edge.target for edge in graph.edges_from(symbol) if edge.kind == "calls"]


def _under_successors(
    candidates: Sequence[Found], limit: int, ranking: Ranking, index: SearchIndex, memory: Memory
) -> list[tuple[Entry, Ending | None]]:
    """The best hits. One whose decision has ended gives up its place to the passage that states the successor."""
    shortlist = varied(candidates, 3 * limit)
    citations = Citations(memory, (found.entry for found in shortlist))
    endings = {found.entry: ending for found in shortlist if (ending := citations.ending(found.entry))}
    heirs = {entry: _stating(ending, ranking, index, endings) for entry, ending in endings.items()}
    scored: dict[Entry, float] = {}
    for found in shortlist:
        scored[found.entry] = max(found.score + _ENDED * (found.entry in endings), scored.get(found.entry, -inf))
        if heir := heirs.get(found.entry):
            scored[heir] = max(found.score, scored.get(heir, -inf))
    ordered = varied(starmap(Found, scored.items()), limit)
    entries = dict.fromkeys(entry for found in ordered for entry in (heirs.get(found.entry), found.entry) if entry)
    return [(entry, endings.get(entry)) for entry in entries][:limit]


def _stating(ending: Ending, ranking: Ranking, index: SearchIndex, ended: dict[Entry, Ending]) -> Entry | None:
    """Of the passages that the successor cites first, the one that best answers the query."""
    for ref, line in sources(ending.successor) if ending.successor else ():
        for found in ranking.scored(index.cited(ref, _MOST_CITED)):
            if found.entry not in ended and (line is None or covers(found.entry, line)):
                return found.entry
    return None


def _hit(entry: Entry, ending: Ending | None, ranking: Ranking, deprecated: Deprecated) -> Hit:
    line, text = excerpt(entry, ranking.rarity)
    hit = Hit(
        source=shelves.AREAS[entry.shelf],
        path=entry.path,
        line=line,
        symbol=entry.symbol or None,
        text=text,
        page=entry.page,
        title=entry.title or entry.doc or None,
        time=entry.time and shown(entry.time),
        _best_line=best_line(text, entry.name, ranking.rarity),
    )
    if entry.kind and (holder := deprecated.holder(entry.symbol or entry.path)):
        replacement = deprecated.replacements[holder]
        return replace(hit, status="deprecated", reason=replacement and f"use {plain(replacement)}")
    if not ending:
        return hit
    when = f"on {day(ending.fact.valid_to)} " if ending.fact.valid_to else ""
    if not (successor := ending.successor):
        return replace(hit, status="retired", reason=f"{when}[{ending.fact.id}]")
    return replace(
        hit, status="superseded", reason=f"{when}by {quoted(successor.text, _SUCCESSOR_WIDTH)} [{successor.id}]"
    )
