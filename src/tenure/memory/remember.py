"""Write a fact, and settle there and then what it replaces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tenure.memory import codec
from tenure.memory.base import Base
from tenure.memory.drafts import Draft, Statement
from tenure.memory.evidence import distinct
from tenure.memory.lines import Topics, gives_value
from tenure.memory.matching import Query
from tenure.memory.outcome import Outcome, outcome
from tenure.memory.projector import Revision, event_of, searchable, spoken
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.revise import confirm_in_place, rivals_of
from tenure.memory.scopes import covers, scope_key
from tenure.memory.sentences import Migration, is_member, recommends
from tenure.memory.vocabulary import sentence_key
from tenure.model.errors import InvalidInputError
from tenure.model.events import Citation, Event, root_id
from tenure.model.facts import Evidence, Fact, Rule, plain
from tenure.model.times import day, shifted

_RECENT_SEEN = 8
"""Naming more than the latest keeps the order when a reviewer deletes a fact in between."""
_ALIKE = 0.5
_MOST_SIMILAR = 3
_MOST_TOPICS = 5
_MOST_MENTIONS = 2_000
_DAYS_BEHIND = 90
"""A fact with no date of its own may have been written this long after a move by someone who had not heard of it."""


def remember(memory: Memory, statement: Statement) -> Outcome:
    draft = Draft(memory, statement)
    base = draft.base
    named = [_find_in(memory, base, name) for name in statement.supersedes]
    for other, record in named:
        if other is not base and other.name:
            raise InvalidInputError(
                f"{record.id} belongs to the followed base {other.name}.",
                f"To replace it for everyone, give {other.name} as `base`. To differ here, give its topic a value.",
            )
        if other is not base and base.name:
            raise InvalidInputError(f"{record.id} is not a fact of {base.name}.", "Retire it instead.")
    if any(other is not base for other, _ in named):
        raise InvalidInputError(
            "Personal and project facts cannot supersede each other.", "Retire the old one instead."
        )
    for _, record in named:
        if record.standing == "retracted":
            raise InvalidInputError(
                f"{record.id} was {record.phases[0].reason}, so there is nothing to supersede.",
                "Leave it out, or find the fact in force with `recall`.",
            )
        if record.has_ended(base.now()) and record.end <= draft.event.start:
            draft.notices.append(f"{record.id} had already ended: {record.phases[-1].reason}.")
    # Renewing anchors may wait for the index, so it is not done under the lock.
    for twin in _Write(draft, base.now()).twins():
        if twin.anchors:
            memory.code.graph()
    with base.writing():
        write = _Write(draft, base.now())
        fact_id, revisions = write.run([record for _, record in named])
    result = outcome(memory, base, fact_id, revisions, write.event.start)
    result.is_new = fact_id == write.event.id
    result.notices += draft.notices
    _suggest(memory, draft, write, result)
    if base is memory.project:
        result.notices += _departures(memory, result.fact)
    return result


def _find_in(memory: Memory, base: Base, written: str) -> tuple[Base, Record]:
    """Where two bases have one id, the one that is written to is meant."""
    other, record = memory.find(written)
    return next(((base, each) for each in base.records([record.id])), (other, record))


def _departures(memory: Memory, fact: Fact) -> Iterator[str]:
    """The followed facts that the project now overrides on this topic."""
    for base in memory.followed if fact.topic and fact.value else ():
        now = base.now()
        for other in memory.present(base, base.giving(base.topics(), fact.topic or "", now), now):
            if other.status == "overridden":
                yield (
                    f"{base.name} has {plain(other.value or '', 100)} ({other.id}). That is overridden in this project"
                    " alone; `base` changes it for everyone."
                )


class _Write:
    """The decisions that need the latest state, and so are taken under the lock."""

    def __init__(self, draft: Draft, now: str) -> None:
        self.draft = draft
        self.base = draft.base
        self.key = draft.base.vocabulary.key
        self.now = now
        self.event = replace(draft.event, recorded_at=now)
        self.scope = scope_key(self.event.scope)
        self.topics = draft.base.topics()
        self.spared: list[Record] = []
        """Facts that name what a migration replaces, but that it cannot be sure to supersede."""
        self.later: set[str] = set()
        """The ids of the facts that a migration is too early to supersede."""

    def run(self, named: Sequence[Record]) -> tuple[str, Iterable[Revision]]:
        if gives_value(self.event):
            refuse_cycle(self.base, self.topics, self.event.topic or "", self.event.depends_on, self.now)
        replaced = [*named, *self._migrate(named)]
        if self.event.proposed and (known := self._saying_the_same()):
            return known[0].id, ()
        twins = self.twins()
        if twins and not any(record.id != twins[0].id for record in replaced):
            return twins[0].id, self._restate(twins[0])
        event, lessons = self.event, self._take_over_lessons()
        event.supersedes = list(dict.fromkeys(record.id for record in (*replaced, *twins, *lessons)))
        if gives_value(event):
            event.saw = self._seen()
            # Rules that were stated before there was a value are meant for it.
            for row in reversed(self.base.view.events_about(x.root for x in self._values() if not x.fact.value)):
                earlier = event_of(row)
                event.rules = [*earlier.rules, *event.rules]
                event.depends_on = list(dict.fromkeys([*earlier.depends_on, *event.depends_on]))
                event.packages = {**earlier.packages, **event.packages}
        event.premises = list(self._premises())
        return event.id, self.base.append([codec.checked(event)], shared=self.base.shares and not event.proposed)

    def _in_scope(self, records: Iterable[Record]) -> list[Record]:
        return [record for record in records if scope_key(record.fact.scope) == self.scope]

    def _values(self) -> list[Record]:
        """The facts that give the statement's topic a value, where and when the statement begins."""
        start = self.event.start
        found = self.base.giving(self.topics, self.event.topic or "", start)
        return [record for record in self._in_scope(found) if record.in_force(start)]

    # A stated replacement

    def _migrate(self, named: Sequence[Record]) -> list[Record]:
        """The facts that recommend what the statement replaces."""
        migration, vocabulary = self.draft.migration, self.base.vocabulary
        if not migration:
            return []
        mentions = self._mentions(migration)
        limits = set() if self.scope else set(vocabulary.words(migration.qualifier))
        is_limited = bool(migration.qualifier and not self.scope)
        recommending = [
            record
            for record in self._in_scope(mentions)
            if self._recommends(record, migration)
            # "For HTTP" does not limit the claim for a fact that is itself about HTTP.
            and (not is_limited or (limits and limits <= set(vocabulary.words(searchable(record.fact)))))
        ]
        later = [record for record in recommending if self._outlasts_move(record) and record not in named]
        replaced = [record for record in recommending if record not in later]
        self._explain_dates([record for record in replaced if record not in named], later)
        self.later = {record.id for record in later}
        self.spared = [record for record in mentions if record not in replaced]
        if not is_limited:
            self.event = replace(self.draft.as_deprecation(), recorded_at=self.now)
        elif not self.draft.statement.kind:
            self.event.kind = "decision"
        if is_limited and not recommending:
            self.draft.notices.append(
                f"{migration.qualifier!r} may limit this, so it superseded nothing. Give `scope` or `supersedes`."
            )
        # On the topic of a later value, the move takes its place in the history.
        topics = self._topics_set_to_old(replaced, migration) or self._topics_set_to_old(later, migration)
        if self.event.topic and not is_limited and not self._values():
            topics = {self.event.topic}
        if not migration.new:
            return replaced
        if len(topics) == 1 and not self.event.value and self.event.topic in (None, *topics):
            self.event.topic, self.event.value = topics.pop(), spoken(migration.new)
        # An earlier deprecation loses only its value, which the topic sees to, unless this is the way back.
        return [each for each in replaced if each.fact.kind != "deprecation" or self._is_reversed(each, migration)]

    def _outlasts_move(self, record: Record) -> bool:
        """Whether a fact is later than the move, and so is not what the move left behind."""
        is_dated = record.stated or record.id != record.root
        return record.start > (self.event.start if is_dated else shifted(self.event.start, days=_DAYS_BEHIND))

    def _explain_dates(self, replaced: Sequence[Record], later: Sequence[Record]) -> None:
        moved, notices = day(self.event.start), self.draft.notices
        for record in [each for each in replaced if day(each.start) > moved][:_MOST_SIMILAR]:
            notices.append(
                f"{record.id} was recorded on {day(record.start)}, soon after this change of {moved}, and has no date"
                " of its own, so it is taken to have been out of date."
            )
        for record in later[:_MOST_SIMILAR]:
            notices.append(
                f"{record.id} dates from {day(record.start)}, after this change of {moved}, so it stays in force."
                " If it is out of date, say this again with that id in `supersedes`."
            )

    def _topics_set_to_old(self, records: Sequence[Record], migration: Migration) -> set[str | None]:
        return {record.fact.topic for record in records if self.key(record.fact.value or "") in self._old(migration)}

    def _old(self, migration: Migration) -> set[str]:
        return {self.key(migration.old), self.key(spoken(migration.old))}

    def _mentions(self, migration: Migration) -> list[Record]:
        base, old = self.base, spoken(migration.old)
        keys = {f"{role}:{self.key(name)}" for role in ("names", "about") for name in (migration.old, old)}
        found = base.keyed({*keys, f"called:{old}"}, not_ended_at=self.now)
        if words := base.vocabulary.words(old):
            found += base.records(row.id for row in base.view.containing(words, _MOST_MENTIONS, self.now))
        return list({record.id: record for record in found if record.in_force(self.now)}.values())

    def _recommends(self, record: Record, migration: Migration) -> bool:
        fact, key = record.fact, self.key
        old, spellings = self._old(migration), self.base.vocabulary.spellings(spoken(migration.old))
        if fact.kind in ("rejected", "fix"):
            return False
        if fact.kind == "deprecation":
            leads_to_old = key(spoken(fact.replacement or "")) in old
            return key(fact.value or "") in old or (leads_to_old and self._is_reversed(record, migration))
        if fact.value:
            return key(fact.value) in old or is_member(fact.value, spellings)
        return recommends(fact.text, spellings)

    def _is_reversed(self, deprecation: Record, migration: Migration) -> bool:
        return self.key(spoken(migration.new)) in {self.key(spoken(name)) for name in deprecation.fact.about}

    # Saying the same again

    def twins(self) -> list[Record]:
        """The written facts in force that already say this."""
        return [record for record in self._saying_the_same() if not record.is_learned]

    def _take_over_lessons(self) -> list[Record]:
        """The learned facts that say this too. They may vanish with their source, so the event keeps what they add.

        One that gives a topic its value stays, because its counts and its example keep up with the code.
        """
        event = self.event
        lessons = [] if gives_value(event) else [record for record in self._saying_the_same() if record.is_learned]
        for record in lessons:
            cited = [Citation(type=item.type, ref=item.ref) for item in record.fact.evidence]
            event.evidence = distinct([*event.evidence, *cited])[: codec.MOST_ITEMS]
            event.replacement = event.replacement or record.fact.replacement
            event.valid_from = event.valid_from or record.start
        return lessons

    def _saying_the_same(self) -> list[Record]:
        event, key = self.event, self.key
        if gives_value(event):
            holding = self._values()
            return [each for each in holding if not event.value or key(each.fact.value or "") == key(event.value)]
        keys = [f"said:{sentence_key(event.text or '')}"]
        if event.kind == "deprecation" and event.about:
            keys.append(f"about:{key(event.about[0])}")
        found = self._in_scope(self.base.keyed(keys, not_ended_at=self.now))
        return [record for record in found if record.in_force(max(self.now, event.start)) and self._is_same(record)]

    def _is_same(self, record: Record) -> bool:
        event, fact, key = self.event, record.fact, self.key
        about, other = set(map(key, event.about)), set(map(key, fact.about))
        if event.topic and self.topics.key(event.topic) != self.topics.key(fact.topic or ""):
            return False
        if event.kind == fact.kind == "deprecation" and about:
            return about == other and (not event.replacement or key(event.replacement) == key(fact.replacement or ""))
        is_same_kind = not self.draft.statement.kind or event.kind == fact.kind
        is_same_text = sentence_key(fact.text) == sentence_key(event.text or "")
        return is_same_kind and is_same_text and (not about or not other or about == other)

    def _restate(self, twin: Record) -> Iterable[Revision]:
        """Add to the fact whatever is new in the statement."""
        event, fact, words = self.event, twin.fact, self.base.vocabulary.words
        known = set(words(searchable(fact)))
        is_derived = twin.id != twin.root
        news = Event(
            id=event.id,
            type="confirm",
            recorded_at=self.now,
            valid_from=event.valid_from,
            kind=self.draft.statement.kind if self.draft.statement.kind != fact.kind else None,
            text=event.text if set(words(event.text or "")) - known and not is_derived else None,
            why=event.why if event.why not in (fact.why, *fact.also) else None,
            about=[name for name in event.about if name not in fact.about],
            anchors=[anchor for anchor in event.anchors if anchor["name"] not in fact.about],
            replacement=None if fact.replacement else event.replacement,
            pattern=event.pattern if event.pattern != fact.pattern else None,
            evidence=[each for each in event.evidence if Evidence(each["type"], each["ref"]) not in fact.evidence],
            depends_on=[topic for topic in event.depends_on if topic not in fact.depends_on],
            rules=[rule for rule in event.rules if is_derived or Rule(**rule) not in fact.rules],
            packages={name: version for name, version in event.packages.items() if name not in twin.packages},
            supersedes=[rival.id for rival in rivals_of(self.base, twin, event.start)],
        )
        return confirm_in_place(self.draft.memory, self.base, twin, news, only_if_needed=True)

    # What the writer knew

    def _seen(self) -> list[str]:
        giving = self.base.giving(self.topics, self.event.topic or "")
        values = self._in_scope(record for record in giving if not record.is_learned)
        rows = self.base.view.events({record.root for record in values})
        events = sorted((event_of(row) for row in rows if row.pending is None), key=lambda event: event.recorded_at)
        covered = {root_id(name) for event in events for name in (*event.saw, *event.supersedes)}
        wanted = {record.root for record in values if record.in_force(self.event.start)}
        wanted |= {event.id for event in events[-_RECENT_SEEN:]}
        return [event.id for event in events if event.id in wanted or event.id not in covered][-codec.MOST_IDS :]

    def _premises(self) -> Iterator[str]:
        for topic in self.event.depends_on:
            for record in self.base.giving(self.topics, topic, self.event.start):
                is_written = record.id == record.root and not record.is_learned
                if (
                    is_written
                    and record.in_force(self.event.start)
                    and covers(scope_key(record.fact.scope), self.scope)
                ):
                    yield record.id


def refuse_cycle(base: Base, topics: Topics, topic: str, depends_on: Sequence[str], now: str) -> None:
    """Refuse to make `topic` depend, through any number of steps, on itself."""
    reached_from: dict[str, str] = {}
    waiting = [(parent, topic) for parent in depends_on]
    while waiting:
        parent, child = waiting.pop()
        if topics.key(parent) == topics.key(topic):
            path = [child]
            while topics.key(path[-1]) != topics.key(topic):
                path.append(reached_from[topics.key(path[-1])])
            raise InvalidInputError(
                f"That would make a cycle: {' depends on '.join(map(plain, [*reversed(path), parent]))}.",
                "Drop one of these dependencies.",
            )
        if topics.key(parent) not in reached_from:
            reached_from[topics.key(parent)] = child
            facts = [record.fact for record in base.giving(topics, parent, now) if record.standing == "counted"]
            waiting += [(above, parent) for fact in facts for above in fact.depends_on]


def _suggest(memory: Memory, draft: Draft, write: _Write, result: Outcome) -> None:
    """Offer the near matches and the existing topics, which only the caller can settle."""
    base, fact, topics, now = draft.base, result.fact, write.topics, draft.base.now()
    if not result.is_new:
        return
    query = Query(f"{fact.text} {fact.topic or ''} {fact.value or ''}", base.vocabulary, base.view)
    twin_keys = base.projector.twin_keys.of(fact.topic or "")
    twins = base.keyed((f"twin:{key}" for key in twin_keys), not_ended_at=now, limit=50)
    twins = [each for each in twins if topics.is_undecided(fact.topic or "", each.fact.topic or "")]
    overlaps = [
        (query.overlap(record.fact), record) for record in base.records(query.look_alikes(now, 5 * _MOST_SIMILAR))
    ]
    alike = [record for overlap, record in sorted(overlaps, key=lambda pair: -pair[0]) if overlap >= _ALIKE]
    listed = {fact.id, *(each.id for each in (*result.superseded, *result.affected))}
    if draft.migration:  # An earlier step in a chain of replacements still holds.
        old_name = write.key(draft.migration.old)
        listed |= {each.id for each in write.spared if write.key(each.fact.replacement or "") == old_name}
    near = {
        record.id: record
        for record in (*twins, *write.spared, *alike)
        if record.id not in listed and record.start <= now < record.end and record.standing != "retracted"
    }
    result.similar = memory.present(base, list(near.values())[:_MOST_SIMILAR], now, check_code=False)
    names = (topics.name(record.fact.topic) for record in near.values() if record.fact.topic)
    result.topics = [name for name in dict.fromkeys(names) if name != fact.topic][:_MOST_TOPICS]
    if fact.status == "superseded" and fact.superseded_by not in write.later:
        result.notices.append(
            f"This is history: {fact.superseded_by} holds from {day(fact.valid_to or '')}."
            " To replace that one, name it in `supersedes`."
        )
    dropped = {topic for old in result.superseded if fact.value and old.topic == fact.topic for topic in old.depends_on}
    if dropped := dropped - set(fact.depends_on):
        result.notices.append(f"The old value depended on {', '.join(map(plain, sorted(dropped)))}; this one does not.")
