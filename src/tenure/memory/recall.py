"""Answer a question from memory: what holds at one time, as it was known at another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from tenure.memory.base import Base
from tenure.memory.fold import fold
from tenure.memory.matching import Query
from tenure.memory.nearness import Place
from tenure.memory.projector import event_of, rank_of
from tenure.memory.records import Record
from tenure.memory.replacements import with_live_replacement
from tenure.memory.scopes import Scope, holds, is_narrower, scope_key
from tenure.memory.vocabulary import sentence_key, tidy_topic
from tenure.model.events import root_id
from tenure.model.facts import ENDED, UNSETTLED, Fact, plain, printable, quoted
from tenure.model.times import day

if TYPE_CHECKING:
    from tenure.memory.reader import Memory

_WEAKEST = 0.35
"""A match that scores less than this share of the best is left out."""
_FULL = 0.85
"""A match with this score lacks no word that matters."""
_THROUGH_PREDECESSOR = 0.9
_MOST_NOTICES = 3
_MOST_TOPICS = 5
_CLOSE = 0.65
_NOTICE_WIDTH = 160


@dataclass(frozen=True, kw_only=True)
class Question:
    query: str = ""
    topic: str = ""
    about: Sequence[str] = ()
    """Standard names."""
    kinds: Sequence[str] = ()
    as_of: str | None = None
    known_at: str | None = None
    history: bool = False
    limit: int = 20
    with_neighbours: bool = False
    lenient: bool = False
    """The query describes a task, so a fact need not have most of its words."""
    by_meaning: bool = False
    """Where no fact has all the query's words, the embedding model may be loaded to look further."""
    volunteered: bool = False
    """Nobody asked, so the facts that are only background are left out."""
    followed: bool | None = None
    """Only the followed bases, or only the others."""


@dataclass
class Answer:
    facts: list[Fact] = field(default_factory=list)
    omitted: int = 0
    """At least this many more facts match."""
    notices: list[str] = field(default_factory=list)


class Hit(NamedTuple):
    record: Record
    score: float
    search: "_Search"


def answer(memory: "Memory", question: Question) -> Answer:
    place = Place(question.about, memory.code, with_neighbours=question.with_neighbours) if question.about else None
    bases = memory.bases if question.followed is None else memory.followed if question.followed else memory.own
    searches: list[_Search] = []
    hits: list[Hit] = []
    for base in bases:
        with base.view.reading():
            if base.view.ids_starting("", 1):
                searches.append(_Search(base, question, place))
                hits += searches[-1].hits()
    if question.by_meaning and not (question.topic or question.known_at) and all(hit.score < _FULL for hit in hits):
        hits = [hit for search in searches for hit in search.hits_by_meaning(strictly=bool(hits))]
    if question.query and not place and not question.lenient:
        best = max((hit.score for hit in hits), default=0)
        hits = [hit for hit in hits if hit.score >= best * _WEAKEST]
    ordered = _without_repeats(_ordered(hits, question))
    is_timeline = question.history and question.topic
    shown = ordered[-question.limit :] if is_timeline else ordered[: question.limit]
    is_now = question.as_of is None and question.known_at is None
    facts: dict[str, Fact] = {}
    for search in searches:
        records = [hit.record for hit in shown if hit.search is search]
        for fact in memory.present(search.base, records, search.time, check_code=is_now):
            facts[fact.id] = with_live_replacement(fact, search.base.vocabulary.key, search.in_force)
    notices = list(dict.fromkeys(notice for search in searches for notice in search.notices))[:_MOST_NOTICES]
    omitted = len(ordered) - len(shown) + sum(search.unfetched for search in searches)
    found = [facts[hit.record.id] for hit in shown]
    if not is_timeline:
        found.sort(key=lambda fact: fact.status == "overridden")
    return Answer(found, omitted, notices + _hints(searches, shown, bool(notices)))


def _is_lore(record: Record) -> bool:
    """Whether it is the reason that some commit gave."""
    return record.background and record.fact.kind in ("decision", "fix")


def _ordered(hits: list[Hit], question: Question) -> list[Hit]:
    if question.history and question.topic:
        return sorted(hits, key=lambda hit: (hit.record.start, hit.record.end, hit.record.fact.recorded_at))
    newest_first = sorted(hits, key=lambda hit: (hit.record.start, hit.record.id), reverse=True)

    def rank(hit: Hit) -> tuple[bool, float, int]:
        fact = hit.record.fact
        # On a topic, its value comes before remarks on it, and the rule before its exceptions.
        tie = bool(fact.scope) + 2 * (not fact.value) if question.topic else rank_of(hit.record)
        return hit.record.standing in UNSETTLED, -round(hit.score, 3), tie

    return sorted(newest_first, key=rank)


def _without_repeats(hits: list[Hit]) -> list[Hit]:
    """Two branches may each have recorded the same sentence."""
    kept: dict[object, Hit] = {}
    own = {hit.record.id for hit in hits if not hit.search.base.name}
    for hit in hits:
        if hit.search.base.name and hit.record.id in own:
            continue
        fact = hit.record.fact
        same = (fact.kind, fact.why, fact.topic, fact.valid_to, *fact.scope, *fact.about, *fact.evidence)
        kept.setdefault(fact.id if fact.value else (sentence_key(fact.text), *same), hit)
    return list(kept.values())


def _hints(searches: list["_Search"], shown: list[Hit], has_notices: bool) -> list[str]:
    """What the reader should know about the limits of the answer."""
    if not shown:
        topics = sorted({topic for search in searches for topic in search.nearby_topics()})
        listed = ", ".join(map(plain, topics[:_MOST_TOPICS]))
        hints = [f"Topics with a similar name: {listed}."] if topics and not has_notices else []
        if unembedded := sum(search.unembedded for search in searches):
            hints.append(f"{unembedded:,} facts were matched by their words alone: `tenure embed` makes their vectors.")
        return hints
    if all(hit.search.meant and hit.score <= max(hit.search.meant.values()) for hit in shown):
        return ["Found by meaning, not by its words: check that it answers the question."]
    queries = [search.query for search in searches if search.query]
    unknown = [word for word in queries[0].unknown if all(word in each.unknown for each in queries)] if queries else []
    return [f"No fact mentions: {printable(', '.join(unknown))}."] if unknown else []


class _Search:
    """One question put to one base."""

    def __init__(self, base: Base, question: Question, place: Place | None) -> None:
        self.base = base
        self.question = question
        self.place = place
        self.time = question.as_of or base.now()
        self.topics = base.topics()
        self.query = (
            Query(question.query, base.vocabulary, base.view, lenient=question.lenient) if question.query else None
        )
        self.notices: list[str] = []
        self.unfetched = 0
        self.meant: dict[str, float] = {}
        """The similarity of each fact that matches by meaning alone."""
        self.unembedded = 0
        self._known: dict[str, Record | None] = {}
        self._candidates: list[Record] = []
        self._ends: dict[str, Record] = {}
        self._values_by_topic: dict[str, dict[Scope, list[Record]]] = {}

    def hits(self) -> list[Hit]:
        self._candidates = self._as_known(self._gather())
        return self._hits_among(self._candidates)

    def hits_by_meaning(self, *, strictly: bool) -> list[Hit]:
        """The same hits as before, and those in other words."""
        records = {record.id: record for record in self._candidates}
        if self.query and self.query.is_a_question:
            from tenure.memory.meaning import nearest

            near, self.unembedded = nearest(self.base, self.query, strictly=strictly)
            self.meant = {record.id: similarity for record, similarity in near if not self.query.score(record.fact)}
            records |= {record.id: record for record in self._as_known(record for record, _ in near)}
        return self._hits_among(records.values())

    def _hits_among(self, candidates: Iterable[Record]) -> list[Hit]:
        scores: dict[str, float] = {}
        scored = sorted(((self._score(record), record.start, record.id) for record in candidates), reverse=True)
        for score, _, name in scored:
            record = self._record(name)
            if score and record and record.standing != "retracted":
                for shown in self._answers_to(record):
                    share = 1 if shown.id == name else _THROUGH_PREDECESSOR
                    scores[shown.id] = max(score * share, scores.get(shown.id, 0))
        records = (record for name in scores if (record := self._record(name)) and self._applies(record))
        return [Hit(record, scores[record.id], self) for record in records]

    def _answers_to(self, record: Record) -> list[Record]:
        """What a match on this record gives: itself, its rivals too, what took its place, or only a notice."""
        question = self.question
        if question.history:
            return [record] if not question.as_of or record.start <= self.time else []
        if record.has_ended(self.time):
            record = self._last_successor(record)
        status = record.phase(self.time).status
        if status == "scheduled":
            if not question.as_of and record.standing == "counted":
                self._notice(f"From {day(record.start)}: {quoted(record.fact.text, _NOTICE_WIDTH)}", record)
            return []
        # One side of a contest is never shown alone, and a topic that ended may have been given a value since.
        asks_topic = record.standing == "counted" and record.fact.value and status in ("contested", *ENDED)
        if asks_topic and (values := self._values(record).get(scope_key(record.fact.scope))):
            return values
        if status in ENDED and record.standing == "counted":
            self._note_ending(record)
        return [] if status in ENDED else [record]

    def _gather(self) -> list[Record]:
        question, base = self.question, self.base
        if question.topic:
            members = self.topics.members(tidy_topic(question.topic))
            return base.keyed(f"topic:{key}" for key in members) or base.keyed(f"under:{key}" for key in members)
        near = self.place.records(base) if self.place else []
        if self.query and not self.query.asks_only_for_kinds:
            return near + base.records(self.query.candidates(None if question.history else self.time, question.limit))
        if self.place:
            return near
        if kinds := question.kinds or (self.query.kinds if self.query else ()):
            is_plain = not question.history and not question.known_at
            return base.keyed((f"kind:{kind}" for kind in kinds), not_ended_at=self.time if is_plain else "")
        if question.known_at:
            return Record.all_unpacked(base.view.all_bodies())
        time = None if question.history else self.time
        found: list[Record] = []
        for standing in ("counted", *UNSETTLED):
            bodies = base.view.ranked(standing, time, question.limit)
            found += Record.all_unpacked(bodies)
            self.unfetched += base.view.count(standing, time) - len(bodies) if len(bodies) == question.limit else 0
        return found

    def _as_known(self, records: Iterable[Record]) -> list[Record]:
        """The records; or, with `known_at`, what the events recorded by then made of the same facts."""
        found = {record.id: record for record in records}
        if self.question.known_at:
            found = self._refolded({record.root for record in found.values()}, self.question.known_at)
        self._known |= found
        return list(found.values())

    def _refolded(self, roots: set[str], known_at: str) -> dict[str, Record]:
        events = (event_of(row) for row in self.base.view.events_upstream(roots) if row.recorded_at <= known_at)
        records = fold(events, self.base.vocabulary, self.base.origin)
        self._known |= {record.id: record for record in records}
        return {record.id: record for record in records if record.root in roots}

    def _record(self, name: str) -> Record | None:
        if name not in self._known:
            self._as_known(self.base.records({name, root_id(name)}))
        return self._known.setdefault(name, None)

    def _score(self, record: Record) -> float:
        question, place = self.question, self.place
        if question.volunteered and record.background:
            return 0
        if (question.kinds and record.fact.kind not in question.kinds) or (place and not place.is_in_scope(record)):
            return 0
        words = self.query.score(record.fact, as_stored=not question.known_at) if self.query else 1
        if words and _is_lore(record) and self.query and not place:
            words *= self.query.bearing_of(record.fact)
        words = words or self.meant.get(record.id, 0)
        if not place or not words:
            return words
        nearness = place.nearness(record, self.base)
        # What holds everywhere holds here too, if it was asked for; what is about other code does not.
        is_asked_for = (question.query or question.topic) and not record.anchors
        return words * (nearness or (0.2 if is_asked_for else 0))

    def _last_successor(self, record: Record) -> Record:
        walked = {record.id}
        while record.has_ended(self.time) and (name := record.fact.superseded_by) and name not in walked:
            walked.add(name)
            following = self._ends.get(name) or self._record(name)
            if not following:
                break
            record = following
        self._ends |= dict.fromkeys(walked, record)
        return record

    def _values(self, record: Record) -> dict[Scope, list[Record]]:
        """The facts that give the same topic a value at the time asked about, by scope."""
        members = self.topics.members(record.fact.topic or "")
        if members[0] not in self._values_by_topic:
            ended = "" if self.question.known_at else self.time
            found = self._as_known(self.base.keyed((f"gives:{key}" for key in members), not_ended_at=ended))
            by_scope = self._values_by_topic[members[0]] = {}
            for each in found:
                if each.in_force(self.time):
                    by_scope.setdefault(scope_key(each.fact.scope), []).append(each)
        return self._values_by_topic[members[0]]

    def in_force(self, keys: list[str]) -> list[Fact]:
        """The facts with any of these keys that count at the time asked about."""
        found = self._as_known(self.base.keyed(keys, not_ended_at="" if self.question.known_at else self.time))
        return [record.fact for record in found if record.in_force(self.time)]

    def _applies(self, record: Record) -> bool:
        """False if, at every path asked about, the fact is out of scope or a narrower one overrides it."""
        place = self.place
        if not place or not place.paths or not record.fact.value or self.question.history:
            return not place or place.is_in_scope(record)
        own = scope_key(record.fact.scope)
        narrower = [scope for scope in self._values(record) if is_narrower(scope, own)]
        return any(holds(own, path) and not any(holds(scope, path) for scope in narrower) for path in place.paths)

    def _note_ending(self, record: Record) -> None:
        fact, reason = record.fact, printable(record.phase(self.time).reason or "")
        if fact.value:
            # The old value is not repeated, lest a careless reader use it.
            where = f" in {', '.join(map(plain, fact.scope))}" if fact.scope else ""
            self._notice(f"{plain(self.topics.name(fact.topic or ''))} has no value{where}; {reason}", record)
        else:
            self._notice(f"No longer true: {quoted(fact.text, _NOTICE_WIDTH)}; {reason}", record)

    def _notice(self, text: str, record: Record) -> None:
        self.notices.append(f"{text} [{record.id}]")

    def nearby_topics(self) -> set[str]:
        """Topics in force that are named like a question that found nothing."""
        base, topic = self.base, self.question.topic
        if self.question.known_at or self.place or (topic and self._candidates):
            return set()
        asked = set(base.vocabulary.words(topic or self.question.query))
        query = Query(topic, base.vocabulary, base.view) if topic else self.query
        records = [] if topic else list(self._candidates)
        records += base.records(query.look_alikes(self.time, (4 if topic else 12) * _MOST_TOPICS)) if query else []
        alike = [each for each in records if asked.intersection(base.vocabulary.words(each.fact.topic or ""))]
        alike += base.keyed((f"twin:{key}" for key in base.projector.twin_keys.of(topic)), limit=_MOST_TOPICS)
        names = {each.fact.topic for each in alike if each.fact.topic and each.in_force(self.time)}
        if topic and not names:
            names = _spelled_like(tidy_topic(topic), set(base.view.topics(self.time)))
        return set(map(self.topics.name, names))


def _spelled_like(asked: str, topics: set[str]) -> set[str]:
    """The topics that are, or have a part that is, a slip of the keys away."""
    from difflib import get_close_matches

    parts = {topic: {topic, *topic.split(".")} for topic in topics}
    close = get_close_matches(asked, set().union(*parts.values()), _MOST_TOPICS, _CLOSE)
    return {topic for topic in topics if parts[topic].intersection(close)}
