"""Rank the source files by how well they fit the words of a task."""

import math
import posixpath
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from tenure.memory.vocabulary import Vocabulary
from tenure.model.graph import Symbol

_MOST_TERMS = 40
_SHORTLIST = 40
_SATURATION, _LENGTH_PENALTY = 1.2, 0.5  # BM25's k1 and b
# What a word earns, beside at most 1 for being in the text, by being in a name.
_IN_FILE_NAME, _IN_FOLDER_NAME, _IN_SYMBOL_NAME, _IS_SYMBOL_NAME = 1.0, 0.5, 0.5, 0.5
_ASIDE = 0.7
_WEAKEST_SHARE_OF_BEST = 0.35
_WEAKEST_SHARE_OF_TASK = 0.2
_UNKNOWN_WORD = 0.1
# Words that say what to do, not where.
_VERBS = (
    "add allow bug change chore ensure feat feature fix implement improve make new refactor remove support update use"
)


class Match(NamedTuple):
    """A file that fits a task, with the definitions in it that fit best."""

    path: str
    symbols: list[Symbol]


def rank_files(
    task: str,
    paths: Iterable[str],
    aside: Container[str],
    read: Callable[[str], bytes | None],
    symbols_in: Callable[[str], Sequence[Symbol]],
) -> list[Match]:
    """The files that fit, best first. Those `aside`, such as examples, count for less.

    A weak match is left out, so there may be none.
    """
    vocabulary = Vocabulary()
    terms = _terms(vocabulary, task)
    if not terms:
        return []
    counts, lengths = {}, {}
    for path in paths:
        content = (read(path) or b"").lower().replace(b"_", b"")
        counts[path] = {term: sum(map(content.count, spellings)) for term, spellings in terms.items()}
        lengths[path] = len(content)
    rarity = {term: _rarity(sum(1 for count in counts.values() if count[term]), len(counts)) for term in terms}
    average = sum(lengths.values()) / (len(lengths) or 1) or 1
    scores = {}
    for path, count in counts.items():
        folder, name = (set(vocabulary.words(part)) for part in posixpath.split(posixpath.splitext(path)[0]))
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[path] / average)
        scores[path] = sum(
            rarity[term]
            * (
                count[term] / (count[term] + damping)
                + (_IN_FILE_NAME if term in name else _IN_FOLDER_NAME if term in folder else 0)
            )
            for term in terms
        )
    matches = []
    for path in sorted(filter(scores.__getitem__, scores), key=lambda path: (-scores[path], path))[:_SHORTLIST]:
        fitting = sorted(_fitting(vocabulary, symbols_in(path), rarity), key=lambda pair: (-pair[0], pair[1].line))
        scores[path] += fitting[0][0] if fitting else 0
        scores[path] *= _ASIDE if path in aside else 1
        matches.append(Match(path, [symbol for score, symbol in fitting if score >= fitting[0][0] / 2]))
    matches.sort(key=lambda match: -scores[match.path])
    # A task says much that no file does, such as "cleanup". Such a word is the rarest of all, yet points nowhere.
    known = {term for term in terms if any(count[term] for count in counts.values())}
    whole = sum(rarity[term] * (1 if term in known else _UNKNOWN_WORD) for term in terms)
    floor = max(max(scores.values(), default=0) * _WEAKEST_SHARE_OF_BEST, whole * _WEAKEST_SHARE_OF_TASK)
    return [match for match in matches if scores[match.path] >= floor]


def _terms(vocabulary: Vocabulary, task: str) -> dict[str, set[bytes]]:
    """Each stem of the task, with the ways in which it starts a word in the source."""
    ignored = set(vocabulary.words(_VERBS))
    stems = [stem for stem in dict.fromkeys(vocabulary.words(task)) if len(stem) > 1 and stem not in ignored]
    # The stemmer turns `retry` into `retri`.
    return {
        stem: {stem.encode(), f"{stem[:-1]}y".encode() if stem.endswith("i") else stem.encode()}
        for stem in stems[:_MOST_TERMS]
    }


def _rarity(holders: int, files: int) -> float:
    return math.log(1 + (files - holders + 0.5) / (holders + 0.5))


def _fitting(
    vocabulary: Vocabulary, symbols: Sequence[Symbol], rarity: dict[str, float]
) -> Iterable[tuple[float, Symbol]]:
    for symbol in symbols:
        owner, _, name = symbol.name.rpartition(".")
        words = vocabulary.words(name)
        if symbol.kind != "file" and (shared := rarity.keys() & words):
            shared |= rarity.keys() & vocabulary.words(owner)
            score = _IN_SYMBOL_NAME * sum(rarity[term] for term in sorted(shared))
            yield score + _IS_SYMBOL_NAME * rarity.get(words[0], 0), symbol
