"""How well a fact answers some words. A weak match scores nothing, so that no neighbour passes for an answer."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from functools import cache, cached_property, partial
from itertools import combinations
from math import fsum, log

from tenure.memory.messages import Message
from tenure.memory.projector import IN_A_NAME, searchable, spoken
from tenure.memory.vocabulary import Vocabulary, built_in
from tenure.model.facts import Fact
from tenure.model.lessons import LEARNED
from tenure.model.regex import regex
from tenure.store.projection import Candidate, Projection

# Words with which people ask. They help to rank, but a fact need not have them.
_ASKING = """abandon actually add allowed always anymore approach avoid best call change choose code codebase current
currently deal decide detail drop end exactly explain find get give go going handle happen help information keep know
land latest let like list look made make many mean moment move much need new ok okay overview pick policy prefer
problem project put reason really recommend record related remember replace right say see set ship show standard
status stop stuff summary supposed switch take team tell thing today try use used want way work write
engine framework library pattern provider strategy style system technology tool"""
_KIND_WORDS = {
    "convention": "convention rule guideline",
    "architecture": "architecture",
    "decision": "decision decide",
    "deprecation": "deprecation deprecated",
    "rejected": "rejected abandoned",
    "fix": "fix workaround",
    "preference": "preference",
    "note": "note",
}
_BROAD = regex(r"(?i)\b(?:everything|anything|all (?:about|we|that|our)|know about|overview|summar\w+)\b")
_CLAUSES = regex(r"(?i)[,;?]\s|\b(?:and|or)\b")
# All stack traces have these lines in common, so only the message tells one error from another.
_STACK_FRAME = regex(r'(?m)^ *Traceback \(most recent call last\):|^ {1,8}(?:File ".*", line \d+.*|at \S.*:\d+\)?\r?$)')
_ERROR = regex(r"(?i)(?:error|exception|fatal)\b[^:\n]{0,20}:")
_NOT_A_SUBJECT = regex(r"(?i)[\d\W]+\w{0,7}|true|false|yes|no|on|off|none|main|default")

_ASKING_WEIGHT = 0.25
_PASTED = 10
"""With more terms than this, a query is taken for pasted text, most of which no fact will have."""
_QUOTATION = 4
"""This many terms in a row, in the same order, are a quotation."""
_SUBJECT_AND_MORE = 3
"""With fewer terms, a query may only name some code, and all that touched it is an answer."""
_QUALIFIED = 2
"""A query that spells out `Class.method` is about that, whatever rare word another commit shares with it."""
_MOST_TERMS = 48
_FETCHED = 100
"""The facts fetched for one term or combination. It keeps the cost of a common word from growing with the memory."""
_SCORED_PER_SHOWN = 3
_RAREST = 6
_COMBINED = 4


class Query:
    """Some words, weighed against one projection."""

    def __init__(self, text: str, vocabulary: Vocabulary, view: Projection, *, lenient: bool = False) -> None:
        text = _STACK_FRAME.sub("", text).strip() or text
        self.text = text
        self._is_error = _ERROR.search(text) is not None
        self._vocabulary = vocabulary
        self._view = view
        self._sequence = vocabulary.words(text)
        total, self._counts = view.word_counts(set(self._sequence))
        terms = self._terms(text)
        asking, kind_words = _stemmed()
        self.kinds = {kind for kind, words in kind_words.items() if words.intersection(terms)}
        self._needed = set(terms) - asking or (set() if self.kinds else set(terms))
        self._weights = {
            term: log(2 + total / max(self._counts.get(term, 0), 1)) * (1 if term in self._needed else _ASKING_WEIGHT)
            for term in terms
        }
        self._total_weight = sum(self._weights.values())
        self._is_pasted = len(self._needed) > _PASTED
        self._is_lenient = lenient
        self._is_broad = _BROAD.search(text) is not None
        self._stored: dict[str, Candidate] = {}
        self._has_marks = False
        """Whether a stored candidate is marked if any of its names has a term of the query."""
        self._sufficing: dict[frozenset[str], bool] = {}
        clauses = [] if self._is_pasted else (set(self._terms(part)) & self._needed for part in _CLAUSES.split(text))
        self._clauses = [clause for clause in (self._needed, *clauses) if clause]
        self._runs = set(_runs(self._sequence))
        self.unknown = [] if self._is_pasted else self._unknown_words(text)
        """The words of the query that no fact has."""

    def _terms(self, text: str) -> list[str]:
        """An identifier counts whole if some fact has it, and otherwise by its parts."""
        found = self._vocabulary.terms(text)
        return [term for whole, parts in found for term in ([whole] if whole in self._counts else parts or [whole])]

    def _unknown_words(self, text: str) -> list[str]:
        missing = self._needed - self._counts.keys()
        words = dict.fromkeys(re.findall(r"\w+", text)) if missing else {}
        return [word for word in words if (terms := set(self._terms(word))) and terms <= missing]

    @property
    def asks_only_for_kinds(self) -> bool:
        return bool(self.kinds) and not self._needed

    @property
    def is_a_question(self) -> bool:
        """Whether other words could answer it. All errors, and all names of a kind, mean much the same to a model."""
        is_name = len(self.text.split()) == 1 and not self.text.rstrip("?").isalpha()
        return bool(self._needed) and not (self._is_error or self._is_pasted or is_name)

    def apart_from(self, sentence: str) -> tuple[str, str] | None:
        """The query's telling words and a sentence's, without those that they share. None if they share none."""
        words = self._vocabulary.words
        if not (shared := self._needed.intersection(words(sentence))):
            return None
        asked = (word for word in re.findall(r"\w+", self.text) if self._needed.intersection(words(word)) - shared)
        said = (word for word in re.findall(r"\w+", sentence) if shared.isdisjoint(words(word)))
        return " ".join(asked), " ".join(said)

    def candidates(self, time: str | None, limit: int) -> list[str]:
        """The ids of the facts worth scoring, of every status, but first those that hold at `time`."""
        known = self._by_rarity()[:_MOST_TERMS]
        common = [term for term in known if self._counts[term] > _FETCHED]
        searches: set[tuple[str, ...]] = {(term,) for term in known if term not in common[_COMBINED:]}
        searches.update(*(combinations(common[:_COMBINED], size) for size in (2, 3)), [tuple(common)] if common else [])
        if self._is_pasted:
            # An error message may be made of common words alone.
            runs = sorted(run for run in self._runs if all(self._counts.get(term, 0) > _FETCHED for term in run))
            searches.update(runs[:_MOST_TERMS])
        wanted = max(_SCORED_PER_SHOWN * limit, _FETCHED // 2)
        most, marks = max(wanted, _FETCHED), [IN_A_NAME + term for term in known]
        found: dict[str, Candidate] = {}
        too_few: set[tuple[str, ...]] = set()
        if len(common) <= _COMBINED and not self._is_pasted:
            # Each set of the common terms has a search of its own, so one that is too few need find only facts by name.
            too_few = {terms for terms in searches if terms[0] in common and not self._suffices(terms)}
        if too_few and len(by_name := self._view.marked([IN_A_NAME + term for term in common], most)) < most:
            searches -= too_few
            found = {row.id: row for row in by_name}
        found |= self._fetch(searches, time, most, marks, too_few)
        rows = [row for row in found.values() if self._is_pasted or row.is_marked or self._suffices(row.words.split())]
        self._stored |= found
        self._has_marks = len(known) < _MOST_TERMS
        ranked = self._ranked(rows, time)
        holding = [row for row in ranked if time and _holds(row, time)]
        return list(dict.fromkeys(row.id for row in (*holding[:wanted], *ranked[:wanted])))

    def look_alikes(self, time: str, limit: int) -> list[str]:
        """The ids of the facts that hold at `time` and share the most with the query's rarest words."""
        rarest = self._by_rarity()[:_RAREST]
        searches = {(term,) for term in rarest} | {tuple(rarest[at : at + 2]) for at in range(len(rarest))}
        found = self._fetch(searches, time, _FETCHED // 2).values()
        return [row.id for row in self._ranked([row for row in found if _holds(row, time)], time)][:limit]

    def _by_rarity(self) -> list[str]:
        return sorted(self._needed & self._counts.keys(), key=lambda term: (self._counts[term], term))

    def _fetch(
        self,
        searches: set[tuple[str, ...]],
        time: str | None,
        most: int,
        marks: Sequence[str] = (),
        by_name_only: Container[tuple[str, ...]] = (),
    ) -> dict[str, Candidate]:
        """The facts that have all the terms of any search. Each term of each costs a seek, so none is sought twice."""
        rare = [terms[0] for terms in searches if len(terms) == 1 and self._counts[terms[0]] <= most]
        rows = self._view.containing_any(rare, marks)
        exhausted = [{term} for term in rare]
        for terms in sorted(searches, key=len):
            if any(each.issubset(terms) for each in exhausted):
                continue
            search = partial(self._view.containing, terms, most, marks=marks, only_marked=terms in by_name_only)
            rows += (latest := search())
            if len(latest) < most:
                exhausted += [] if terms in by_name_only else [set(terms)]
            elif time and sum(_holds(row, time) for row in latest) < most / 2:
                rows += search(time)
        return {row.id: row for row in rows}

    def _ranked(self, rows: list[Candidate], time: str | None) -> list[Candidate]:
        def promise(row: Candidate) -> tuple[float, bool, int, str, str]:
            return self._weight(row.words.split()), not time or _holds(row, time), -len(row.words), row.start, row.id

        return sorted(rows, key=promise, reverse=True)

    def _weight(self, words: Iterable[str]) -> float:
        return fsum(map(self._weights.__getitem__, self._weights.keys() & words))

    def _suffices(self, words: Iterable[str]) -> bool:
        """Whether these words could make a fact an answer, though the query has none of its names. Not when pasted."""
        matched = frozenset(self._needed.intersection(words))
        if matched not in self._sufficing:
            is_quoted = any(run <= matched for run in self._needed_in_runs)
            self._sufficing[matched] = is_quoted or self._is_enough(matched, matched, titled=False)
        return self._sufficing[matched]

    def score(self, fact: Fact, *, as_stored: bool = True) -> float:
        """Zero if the fact is no answer. Otherwise higher is better, and about 1 means that it has every word."""
        if self.asks_only_for_kinds:
            return float(fact.kind in self.kinds)
        stored = self._stored.get(fact.id) if as_stored else None
        sequence = stored.words.split() if stored else self._vocabulary.words(searchable(fact))
        words = set(sequence)
        matched = self._needed & words
        if not matched:
            return 0
        quoted = len(self._runs.intersection(_runs(sequence))) if self._runs else 0
        named = titled = False
        if not stored or stored.is_marked or not self._has_marks:
            named = self._names(*fact.about, fact.replacement)
            titled = self._names(fact.topic, None if _NOT_A_SUBJECT.fullmatch(fact.value or "") else fact.value)
        if not (quoted or named or self._is_enough(matched, words, titled)):
            return 0
        if (fact.kind == "fix" or self._is_error) and self._is_another_error(fact):
            return 0
        focus = len(matched) / len(words)
        bonus = 0.15 * (named or titled) + 0.1 * focus + 0.1 * (fact.kind in self.kinds)
        quotation = (1 if fact.kind == "fix" else 0.5) * log(1 + quoted) / 2
        return self._weight(words) / self._total_weight * (1 + bonus) + quotation

    def bearing_of(self, fact: Fact) -> float:
        """What to multiply the score of a commit's reason by. The paths and names of all that it touched share a word
        with most questions, so its own message must bear on this one."""
        if self._is_lenient or self._is_pasted or self._is_error or len(self._needed) < _SUBJECT_AND_MORE:
            return 1
        words = self._vocabulary.words
        said = self._needed.intersection(words(" ".join([fact.text, fact.why or "", *map(str, fact.evidence)])))
        names = [name.rpartition("::")[2] for name in fact.about if self._names(name)]
        known = said.union(words(" ".join(names)))
        if said and names and any(len(known & clause) > len(clause) / 2 for clause in self._clauses):
            return _QUALIFIED if any("." in name and name in self.text for name in names) else 1
        return any(self._weight(known & clause) > self._weight(clause) / 2 for clause in self._clauses)

    @cached_property
    def _needed_in_runs(self) -> list[set[str]]:
        return [self._needed.intersection(run) for run in self._runs]

    @cached_property
    def _message(self) -> Message:
        return Message(self.text)

    def _is_another_error(self, fact: Fact) -> bool:
        asked = self._message
        return asked.names_something and asked.is_other_than(Message(_STACK_FRAME.sub("", searchable(fact))))

    def _names(self, *names: str | None) -> bool:
        """Whether the query has the whole of any of these names."""
        for name in filter(None, names):
            terms = set(self._terms(spoken(name)))
            if terms <= self._weights.keys() and terms & self._needed:
                return True
        return False

    def _is_enough(self, matched: Set[str], words: Set[str], titled: bool) -> bool:
        if self._is_lenient:
            return titled or len(matched) >= min(2, len(self._needed) // 2)
        if self._is_pasted:
            return len(matched) >= 3 and len(matched) > min(len(words), len(self._needed)) / 2
        for clause in self._clauses:
            share = len(clause & matched) / len(clause)
            if (
                share > 0.5
                or (share == 0.5 and (titled or self._is_broad))
                or (share >= 0.4 and len(clause & matched) >= 3)
            ):
                return True
        return False

    def overlap(self, fact: Fact) -> float:
        """How alike the query and a fact's own text are, from 0 to 1."""
        # A learned pattern ends with the path of an example, which says nothing of its meaning.
        text = fact.text.partition("; see ")[0] if fact.origin == LEARNED else fact.text
        words = set(self._vocabulary.words(f"{text} {fact.topic or ''} {fact.value or ''}"))
        shared = self._needed & words
        return len(shared) / min(len(self._needed), len(words)) if shared else 0


@cache
def _stemmed() -> tuple[set[str], dict[str, set[str]]]:
    """The asking words, and the words for each kind."""
    words = built_in().words
    kinds = {kind: set(words(text)) for kind, text in _KIND_WORDS.items()}
    return set(words(_ASKING)).union(*kinds.values()), kinds


def _runs(sequence: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(sequence[offset:] for offset in range(_QUOTATION)), strict=False)


def _holds(row: Candidate, time: str) -> bool:
    return row.start <= time < row.end and row.standing != "retracted"
