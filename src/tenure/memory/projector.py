"""Keep the projection equal to the fold of its events, by refolding only what a change can reach."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from tenure.memory import codec
from tenure.memory.fold import fold, links
from tenure.memory.records import Record
from tenure.memory.scopes import enclosing, fixed_folder, scope_key
from tenure.memory.twins import TwinKeys
from tenure.memory.vocabulary import Vocabulary, sentence_key
from tenure.model.deprecations import split_usage
from tenure.model.events import Event
from tenure.model.facts import Evidence, Fact
from tenure.model.progress import Progress, silent
from tenure.store.projection import UNLISTED, EventRow, FactRow, Link, Projection

# What an agent most needs to be told unasked comes first.
_RANKS = {"convention": 0, "deprecation": 0, "architecture": 1, "decision": 1, "rejected": 1}
_RANKS |= {"preference": 2, "note": 3}
_LAST_RANK = 4
PINNED = "pinned:"
"""Starts a link's source that names a package and the version that some event saw."""
TROUBLED = "troubled"
"""The key of each fact that is ever contested, uncertain or stale by the fold alone."""
ANCHORED = "anchored"
PATTERNED = "patterned"
ORIGIN = "origin:"
CITES = "cites:"
IN_A_NAME = "in a name:"
"""Starts a key for each word of what a fact is about, and of its replacement, topic and value."""
_REPORT_EVERY = 2_000

Item = TypeVar("Item")


class Seen(NamedTuple):
    """An event as one tree sees it."""

    event: Event
    source: str


class Revision(NamedTuple):
    """One fact before and after a change. Either may be missing."""

    before: Record | None
    after: Record | None


class TombstoneGoneError(Exception):
    """A `forget` has left the tree, and the events that it hid were not kept: only a rebuild finds them."""


def event_of(row: EventRow) -> Event:
    event = codec.from_log(row.body)
    event.pending = row.pending
    return event


def searchable(fact: Fact) -> str:
    """All of a fact that a query can match."""
    cited = (f"{item.type} {item.ref}" if item.type == "pr" else item.ref for item in fact.evidence)
    # A derived fact's reason names other topics, whose questions it does not answer.
    why = None if "." in fact.id and fact.value else fact.why
    parts = (fact.text, why, *fact.also, fact.topic, fact.value, *fact.about, fact.replacement, fact.pattern)
    return " \n ".join(filter(None, (*parts, *fact.scope, *cited)))


def cited(item: Evidence) -> tuple[str, int | None]:
    """Evidence as `type:ref`, and apart from that the line, if it names one in a file."""
    path, _, line = item.ref.rpartition(":")
    if item.type == "file" and path and line.isdecimal():
        return f"file:{path}", int(line)
    return f"{item.type}:{item.ref}", None


def rank_of(record: Record) -> int:
    """What someone took the trouble to write comes before all that was learned, of which there may be hundreds."""
    return _RANKS.get(record.fact.kind, _LAST_RANK) + (_LAST_RANK + 1) * record.is_learned


def last_name(name: str) -> str:
    """`save` for `models.py::Order.save`, and `models.py` for `app/models.py`."""
    path, _, symbol = name.partition("::")
    return symbol.rpartition(".")[2] if symbol else path.rpartition("/")[2]


def spoken(name: str) -> str:
    """A symbol as a sentence would name it."""
    return last_name(name) if "::" in name else name


class Projector:
    def __init__(self, view: Projection, vocabulary: Vocabulary, origin: str, progress: Progress = silent) -> None:
        self.view = view
        self.vocabulary = vocabulary
        self.origin = origin
        self.progress = progress
        self.twin_keys = TwinKeys(vocabulary)

    def apply(self, changes: Mapping[str, Seen | None]) -> Iterator[Revision]:
        """Add, replace or remove events, by id. Gives, lazily, the facts that changed."""
        touched, added = self._store(changes)
        return self._refold(self.view.downstream(touched), added) if touched else iter(())

    def apply_all(self, batches: Iterable[Mapping[str, Seen | None]]) -> None:
        """The same for any number of events. All are stored before any is folded, so that none is folded twice."""
        for changes in batches:
            self.view.put_off(self._store(changes)[0])
        done, total = 0, self.view.put_off_downstream()
        while dirty := self.view.take_put_off():
            self._refold(dirty, {})
            done += len(dirty)
            if total > _REPORT_EVERY:
                self.progress("Indexing facts", done, total)

    def _store(self, changes: Mapping[str, Seen | None]) -> tuple[set[str], dict[str, Event]]:
        """Gives the nodes from which to refold, and the events that are new."""
        old = {row.id: row for row in self.view.events(changes)}
        new = {name: seen for name, seen in changes.items() if seen}
        for name, row in old.items():
            kept = new.get(name)
            if row.type == "forget" and not (kept and (kept.event.type, kept.event.subject) == ("forget", row.subject)):
                raise TombstoneGoneError
        old |= self._hide_forgotten(new)
        rows = {name: row_of(seen) for name, seen in new.items()}
        same = {name for name, row in rows.items() if name in old and row[5:] == old[name][5:]}
        added = {name: seen.event for name, seen in new.items() if name not in same}
        unlinked = list(self._links(event_of(row) for name, row in old.items() if name not in same))
        self.view.update_events(
            old.keys() - rows.keys(), unlinked, (row for name, row in rows.items() if row != old.get(name))
        )
        self.view.link(self._links(added.values()))
        return (old.keys() - same) | added.keys() | {reader for _, reader, _ in unlinked}, added

    def counting(self, stage: str, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with progress reported if there are enough of them to wait for."""
        for done, item in enumerate(items, 1):
            yield item
            if done % _REPORT_EVERY == 0:
                self.progress(stage, done, 0)

    def _hide_forgotten(self, new: dict[str, Seen]) -> dict[str, EventRow]:
        """Drop from `new` each event about a forgotten fact, and give the stored ones that must go too."""
        stored = self.view.events_about({seen.event.subject for seen in new.values()})
        forgotten = {row.subject for row in stored if row.type == "forget"}
        forgotten |= {seen.event.subject for seen in new.values() if seen.event.type == "forget"}
        for name, seen in list(new.items()):
            if seen.event.subject in forgotten and seen.event.type != "forget":
                del new[name]
        return {row.id: row for row in stored if row.subject in forgotten and row.type != "forget"}

    def _links(self, events: Iterable[Event]) -> Iterator[Link]:
        for event in events:
            for source, reader in links(event, self.vocabulary):
                yield source, reader, event.id
            for name, version in event.packages.items():
                yield f"{PINNED}{name} {version or ''}", event.id, event.id

    def _refold(self, dirty: set[str], at_hand: Mapping[str, Event]) -> Iterator[Revision]:
        events = (at_hand.get(row.id) or event_of(row) for row in self.view.events_upstream(dirty))
        records = [record for record in fold(events, self.vocabulary, self.origin) if record.root in dirty]
        before = self.view.bodies_by_id(dirty)
        changed: dict[str, tuple[Record, str]] = {}
        for record in sorted(records, key=lambda record: record.start):
            if (body := record.packed()) == before.get(record.id):
                del before[record.id]
            else:
                changed[record.id] = record, body
        self.view.update_facts(list(before), self._rows(list(changed.values())))
        return (
            Revision(
                Record.unpacked(before[name]) if name in before else None, changed[name][0] if name in changed else None
            )
            for name in {**changed, **before}
        )

    def _rows(self, changed: list[tuple[Record, str]]) -> Iterator[FactRow]:
        for record, body in changed:
            fact = record.fact
            words = self.vocabulary.words(searchable(fact))
            interval = (record.start, record.end, record.standing)
            rank = UNLISTED if record.background else rank_of(record)
            yield FactRow(fact.id, record.root, *interval, rank, fact.topic, words, set(self._keys(record)), body)

    def _keys(self, record: Record) -> Iterator[str]:
        fact, key = record.fact, self.vocabulary.key
        yield f"said:{sentence_key(fact.text)}"
        yield f"kind:{fact.kind}"
        if fact.pattern:
            yield PATTERNED
        if record.is_learned or fact.quote:
            yield ORIGIN + fact.origin
        if fact.topic:
            topic = self.vocabulary.topic_key(fact.topic)
            yield f"topic:{topic}"
            yield from (f"twin:{twin}" for twin in self.twin_keys.of(fact.topic))
            parts = fact.topic.split(".")
            yield from (f"under:{self.vocabulary.topic_key('.'.join(parts[:at]))}" for at in range(1, len(parts)))
            if fact.value or fact.rules:
                yield f"gives:{topic}"
        yield from (f"names:{key(name)}" for name in (fact.value, fact.replacement) if name)
        for name in filter(None, (*fact.about, fact.replacement, fact.topic, fact.value)):
            yield from (IN_A_NAME + word for word in self.vocabulary.words(spoken(name)))
        for name in fact.about:
            yield f"about:{key(name)}"
            yield f"called:{last_name(name)}"
            if name.endswith(")"):
                yield f"usage of:{split_usage(name)[0]}"
            if "::" in name or "/" in name:
                yield from (f"within:{folder}" for folder in enclosing(name.partition("::")[0]) if folder)
        yield from (f"scope:{fixed_folder(glob)}" for glob in scope_key(fact.scope))
        yield from (CITES + cited(item)[0] for item in fact.evidence)
        for anchor in record.anchors:
            yield ANCHORED
            yield f"fingerprint:{anchor.get('fingerprint')}"
        if any(phase.status in ("contested", "uncertain", "stale") for phase in record.phases):
            yield TROUBLED


def row_of(seen: Seen) -> EventRow:
    event = seen.event
    return EventRow(event.id, event.type, event.subject, event.recorded_at, seen.source, event.pending, event.packed())
