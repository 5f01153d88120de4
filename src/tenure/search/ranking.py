"""Fuse keyword and meaning, and rank with what the graph knows. Every weight is on the scale of a cosine."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import log
from typing import TYPE_CHECKING

from tenure.model.folders import ANY_FOLDER
from tenure.model.passages import Area
from tenure.search import shelves
from tenure.search.query import Query
from tenure.store.search_index import SHELVES, Entry, SearchIndex, bare

if TYPE_CHECKING:
    from tenure.search.meaning import Compared

_CANDIDATES = 150
"""From each of the two retrievers, at the least."""
_MOST_SCORED = 12_000
"""The rarest words choose about this many passages. The commoner words only add to their scores."""
_KEYWORD = 0.25
_UNEMBEDDED = (0.15, 0.45)
"""A passage without a vector is taken to be this near, plus this much of its keyword score."""
_LEAST_NEAR = 0.2
"""A passage that has no word of the query must be this near."""
_SATURATION = 2.2
"""FTS5's k1 + 1: what one term can add to BM25 at most, in units of its rarity."""

_KINDS = {"function": 0.1, "method": 0.1, "class": 0.05}
_NESTED = 0.03
_SIZE = 0.035
"""Times the logarithm of a size, up to these numbers of lines and of characters."""
_FULL_SIZE, _FULL_PROSE = 40, 300
_PROSE = {shelves.DOCS: 0.03, shelves.SESSIONS: 0.0, shelves.HISTORY: 0.0}
_ASKED_FOR = 0.1
_TEST = -0.18
_DATA = -0.1
_SIDESHOW = -0.12
_IMPORTS, _MANY_IMPORTS = -0.12, 8
_DEPRECATED = -0.15
_NAMED, _NAMED_ALONE, _OTHER_STYLE = 0.2, 0.5, 0.7
_QUOTED = 0.2
_SOLE_WORD = 0.4
"""To the model, a rare word is nearer to one that is spelt like it than to a long passage that has the word itself."""
_SAME_DOCUMENT, _SAME_FILE, _SAME_AREA = -0.03, -0.02, -0.005
"""For each hit already given, so that one long document or one area does not fill the list."""
_LEADING, _MATCHING, _AHEAD = 5, 30, 0.01
"""How many hits may give way, among how many their source must be, and by how much it then leads."""

_CALLERS, _HELPER = 3, 0.1
"""How many hits lend to the functions that they call, and how much."""

_SIDESHOW_FOLDER = re.compile(
    rf"{ANY_FOLDER}(?:examples?|samples?|demos?|bench(?:marks?)?|docs?|migrations|tests?[_-]\w+)/"
)
_FILLED = re.compile(r"(?m)^.")
_IMPORT = re.compile(
    r'(?m)^[ \t]*(?:(?:import|use|using|package|require\w*|#include)\b|from \S+ import|"\S+"$)|= require\('
)


@dataclass
class Found:
    entry: Entry
    score: float


class Ranking:
    """One query over one index. With no `near`, it goes by keyword."""

    def __init__(
        self,
        index: SearchIndex,
        query: Query,
        near: "Compared | None",
        areas: Container[Area],
        is_deprecated: Callable[[str], bool],
    ) -> None:
        self._index = index
        self._query = query
        self._near = near
        self._is_deprecated = is_deprecated
        self._bias = {shelf: self._bias_of(shelf) for shelf, area in shelves.AREAS.items() if area in areas}
        total, counts = index.frequencies(query.terms)
        self.rarity = {term: max(log((total - count + 0.5) / (count + 0.5)), 1e-6) for term, count in counts.items()}
        self._counts = {term: count for term, count in counts.items() if count}
        self._keyword: dict[int, float] = {}

    def _bias_of(self, shelf: int) -> float:
        query = self._query
        if shelf in _PROSE:
            is_unwanted = query.asks_for_code if shelf == shelves.DOCS else query.asks_for_the_present
            return _PROSE[shelf] + _ASKED_FOR * (query.asks_for_reasons - is_unwanted)
        if shelf == shelves.TESTS and not query.asks_for_tests:
            return _TEST
        return _DATA if shelf == shelves.DATA else 0

    def best(self, limit: int) -> list[Found]:
        """Candidates in no order, many more than `limit`: one for each symbol, or section of a document."""
        query, most = self._query, max(_CANDIDATES, 4 * limit)
        chosen = self._near.best(most, _LEAST_NEAR, self._bias, SHELVES) if self._near else []
        for name in query.names:
            named = self._index.defining(name.rpartition(".")[2], most)
            chosen += (number for number in named if number % SHELVES in self._bias)
        # A bias is a sum, and the index can only multiply; this is near enough to choose candidates by.
        weights = {shelf: 1 + 2 * bias for shelf, bias in self._bias.items()}
        terms = sorted(self._counts, key=self._counts.__getitem__)
        rare = sum(total <= _MOST_SCORED for total in accumulate(map(self._counts.__getitem__, terms)))
        self._keyword = self._index.matching(terms, terms[: rare or 1], weights, most, chosen)
        best: dict[object, Found] = {}
        for found in self.scored({*chosen, *self._keyword}):
            entry = found.entry
            best.setdefault(entry.symbol or (entry.path, entry.title or entry.line), found)
        return list(best.values())

    def scored(self, numbers: Iterable[int]) -> list[Found]:
        """Those of these passages that are in the areas asked for, the best first."""
        entries = self._index.entries(number for number in numbers if number % SHELVES in self._bias)
        near = self._near.of(list(entries)) if self._near else {}
        whole = _SATURATION * sum(self.rarity.values()) or 1
        found = []
        for number, entry in entries.items():
            keyword = self._keyword.get(number, 0) / whole
            score = near.get(number, _UNEMBEDDED[0] + _UNEMBEDDED[1] * keyword) + _KEYWORD * keyword
            score += _SOLE_WORD * (self._query.is_word and keyword > 0)
            is_deprecated = bool(entry.kind) and self._is_deprecated(entry.symbol or entry.path)
            score += self._bias[entry.shelf] + _standing(entry) + self._exactness(entry) + _DEPRECATED * is_deprecated
            found.append(Found(entry, score))
        return sorted(found, key=_order)

    def _exactness(self, entry: Entry) -> float:
        query, own, named = self._query, bare(f".{entry.name}"), 0.0
        for name in query.names if entry.leaf else ():
            # The query may go on to name the module, or leave out the class.
            if own.endswith(asked := bare(f".{name}")) or asked.endswith(own):
                named = max(named, 1 if name.rpartition(".")[2] == entry.leaf else _OTHER_STYLE)
        return named * (_NAMED_ALONE if query.is_name else _NAMED) + _QUOTED * query.is_quoted_in(entry.text)


def _standing(entry: Entry) -> float:
    """How likely a passage is to be what anyone looks for: definitions that do something, and prose with substance."""
    if not entry.kind:
        return _SIZE * log(min(len(entry.text) / _FULL_PROSE, 1) or 1)
    standing = _SIDESHOW if entry.shelf == shelves.SOURCE and _SIDESHOW_FOLDER.search(entry.path) else 0
    standing += _SIZE * log(min(entry.size or entry.text.count("\n") + 1, _FULL_SIZE))
    if not entry.symbol:  # a file's head names all that the file uses, and does none of it
        enough = min(_MANY_IMPORTS, len(_FILLED.findall(entry.text)) // 2 + 1)
        return standing + _IMPORTS * min(len(_IMPORT.findall(entry.text)) / enough, 1)
    if entry.name.endswith(("__", ".constructor")):
        return standing
    is_nested = entry.kind == "function" and "." in entry.name
    return standing + (_NESTED if is_nested else _KINDS.get(entry.kind, 0))


def lifted(found: Iterable[Found], stood_for: Callable[[Entry], Iterable[str]]) -> list[Found]:
    """A leading hit that only stands for some source gives way to the best of that source, if that matches too."""
    ordered = sorted(found, key=_order)
    source = {each.entry.symbol: each for each in ordered[:_MATCHING] if each.entry.shelf == shelves.SOURCE}
    scores: dict[Entry, float] = {}
    for each in ordered[:_LEADING]:
        if meant := [source[id] for id in stood_for(each.entry) if id in source]:
            best = min(meant, key=_order)
            scores.setdefault(best.entry, max(best.score, each.score + _AHEAD))
    return [Found(each.entry, scores.get(each.entry, each.score)) for each in ordered]


def with_helpers(found: Iterable[Found], called: Callable[[str], Iterable[str]]) -> list[Found]:
    """A leading hit may leave the work to a helper in its file. If that matches too it gains, but stays behind."""
    ordered = sorted(found, key=_order)
    ceilings: dict[tuple[str, str], float] = {}
    for each in ordered[:_CALLERS]:
        for id in called(each.entry.symbol) if each.entry.symbol and each.entry.shelf == shelves.SOURCE else ():
            ceilings.setdefault((each.entry.path, id), each.score - _AHEAD)

    def helped(each: Found) -> Found:
        ceiling = ceilings.get((each.entry.path, each.entry.symbol), each.score)
        return Found(each.entry, max(each.score, min(each.score + _HELPER, ceiling)))

    return list(map(helped, ordered))


def varied(found: Iterable[Found], limit: int) -> list[Found]:
    """The best, with a little less for each that is from the same place as one before it."""
    seen: Counter[object] = Counter()
    adjusted: list[tuple[float, int, Found]] = []
    for each in sorted(found, key=_order):
        area, path = shelves.AREAS[each.entry.shelf], each.entry.path
        repeats = _SAME_AREA * min(seen[area], 5) + (_SAME_FILE if each.entry.symbol else _SAME_DOCUMENT) * seen[path]
        seen.update((area, path))
        adjusted.append((-each.score - repeats, len(adjusted), each))
    return [each for _, _, each in sorted(adjusted)[:limit]]


def _order(found: Found) -> tuple[float, str, int, str]:
    """Ties do not depend on the order in which passages were indexed."""
    return -found.score, found.entry.path, found.entry.line or 0, found.entry.text
