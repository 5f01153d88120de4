"""What awaits a decision, and the decisions about topics."""

from collections import defaultdict
from itertools import combinations, islice

from tenure.memory import codec
from tenure.memory.base import FILE, UNFILED, Base
from tenure.memory.lines import Topics
from tenure.memory.outcome import consequences
from tenure.memory.projector import ANCHORED, TROUBLED, Revision
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.remember import refuse_cycle
from tenure.memory.vocabulary import tidy_topic
from tenure.model.errors import InvalidInputError, UnknownNameError
from tenure.model.events import Event, new_id
from tenure.model.facts import UNSETTLED, Fact, Twins

AWAITING = ("contested", "uncertain", "stale", *UNSETTLED)
_MOST_PAIRS = 50
"""For one key. More topics than this allows are a family, not twins."""


def awaiting(memory: Memory) -> list[Fact]:
    """The facts that someone should settle, the most urgent first."""
    facts: list[Fact] = []
    for base in memory.bases:
        now = base.now()
        records = base.keyed([TROUBLED, ANCHORED], not_ended_at=now)
        # A followed base's proposals are for whoever feeds it.
        for standing in () if base.name else UNSETTLED:
            records += Record.all_unpacked(base.view.ranked(standing, now, -1))
        # Background follows the repository by itself, so nobody has to settle it.
        facts += memory.present(base, {record.id: record for record in records if not record.background}.values(), now)
    waiting = (fact for fact in facts if fact.status in AWAITING)
    return sorted(waiting, key=lambda fact: (AWAITING.index(fact.status), fact.topic or "", fact.valid_from))


def twin_topics(base: Base) -> list[Twins]:
    topics = base.topics()
    by_key: dict[str, set[str]] = defaultdict(set)
    for topic in set(base.view.topics(base.now())):
        for key in base.projector.twin_keys.of(topic):
            by_key[key].add(topics.name(topic))
    pairs = {pair for names in by_key.values() for pair in islice(combinations(sorted(names), 2), _MOST_PAIRS)}
    return [Twins(*pair) for pair in sorted(pairs) if topics.is_undecided(*pair)]


def merge(memory: Memory, topic: str, into: str) -> list[Fact]:
    """Make two topics one, from now on and for the past. Gives the facts that this changes."""
    base, topic, into = _holding(memory, topic, into)
    with base.writing():
        now, topics = base.now(), base.topics()
        if topics.key(topic) == topics.key(into):
            return []
        event = codec.checked(Event(id=new_id(), type="merge", recorded_at=now, topic=topic, other_topic=into))
        revisions = list(base.append([event], shared=base.shares))
        topics = base.topics()
        values = [record for record in base.giving(topics, into, now) if record.standing == "counted"]
        refuse_cycle(base, topics, into, [parent for record in values for parent in record.fact.depends_on], now)
    return _changed(memory, base, consequences(revisions, event.id, base.now())[1])


def dismiss(memory: Memory, topic: str, other: str) -> list[Fact]:
    """Say that two topics differ. If they were merged, that is undone."""
    base, topic, other = _holding(memory, topic, other)
    key = base.vocabulary.topic_key
    if key(topic) == key(other):
        raise InvalidInputError(f"{topic} and {other} are two spellings of one topic.", "Name two different topics.")
    with base.writing():
        now, topics = base.now(), base.topics()
        revisions: list[Revision] = []
        if merges := _merges_between(base, topics, topic, other):
            is_shared = any(base.source_of(name) in (FILE, UNFILED) for name in merges)
            revisions += base.append(
                [Event(id=new_id(), type="undo", recorded_at=now, undoes=merges)], shared=is_shared
            )
        if merges or topics.is_undecided(topic, other):
            event = Event(id=new_id(), type="dismiss", recorded_at=now, topic=topic, other_topic=other)
            base.append([codec.checked(event)], shared=base.shares)
    return _changed(memory, base, consequences(revisions, "", base.now())[1])


def _merges_between(base: Base, topics: Topics, topic: str, other: str) -> list[str]:
    if topics.key(topic) != topics.key(other):
        return []
    key = base.vocabulary.topic_key
    pairs = {each.id: {key(each.topic or ""), key(each.other_topic or "")} for each in topics.merges}
    direct = [name for name, pair in pairs.items() if pair == {key(topic), key(other)}]
    return direct or [name for name, pair in pairs.items() if key(topic) in pair]


def _holding(memory: Memory, *written: str) -> tuple[Base, str, str]:
    """The base that has both topics."""
    one, other = map(tidy_topic, written)
    missing = []
    for base in memory.own:
        topics = base.topics()
        absent = [
            topic
            for topic in (one, other)
            if not base.keyed((f"topic:{key}" for key in topics.members(topic)), limit=1)
        ]
        if not absent:
            return base, one, other
        missing.append(absent)
    raise UnknownNameError(f"No fact has the topic {min(missing, key=len)[0]}.", "Name two topics that `recall` shows.")


def _changed(memory: Memory, base: Base, records: list[Record]) -> list[Fact]:
    return memory.present(base, records, base.now(), check_code=False)
