"""From a set of events to facts. Pure, and independent of the order in which the events arrived."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tenure.memory.cascade import Cascade, Stretch, told
from tenure.memory.evidence import distinct
from tenure.memory.learned import BACKGROUND
from tenure.memory.lines import OUTLIVING, Line, Topics, gives_value, in_order, settle
from tenure.memory.records import Phase, Record
from tenure.memory.vocabulary import Vocabulary
from tenure.model.events import PACKAGE, Event, root_id
from tenure.model.facts import Evidence, Fact, Rule, plain, quoted
from tenure.model.times import NEVER, day, shown

TOPIC_EVENTS = "topics"
"""The node that every `merge` and `dismiss` leads to."""
OBSERVED = "observed"
"""The type of a stand-in event that gives a package's version in this tree. It is in no log."""


def fold(events: Iterable[Event], vocabulary: Vocabulary, origin: str = "remembered") -> list[Record]:
    """The facts that the events add up to."""
    events = in_order(events)
    forgotten = {event.subject for event in events if event.type == "forget"}
    events = [event for event in events if event.subject not in forgotten]
    observed = {event.name or "": event for event in events if event.type == OBSERVED}
    topics = Topics(events, vocabulary)
    lines = settle(events, topics, vocabulary)
    stretches = Cascade(lines, topics, vocabulary, observed).run()
    records = [record for line in lines.values() for record in _records(line, stretches[line], origin)]
    return records + [record for line in lines.values() if (record := _outliving(line, lines, vocabulary, origin))]


def links(event: Event, vocabulary: Vocabulary) -> set[tuple[str, str]]:
    """What the event makes depend on what, as (source, reader) pairs of ids and topics.

    Folding a node needs only the events upstream of it, and a change alters only what is downstream.
    """
    found = {(event.id, root_id(name)) for name in (*event.supersedes, *event.undoes)}
    found |= {(topic_node(topic, vocabulary), event.id) for topic in event.depends_on}
    found |= {(PACKAGE + name, event.id) for name in event.packages}
    if event.fact:
        found.add((event.id, event.subject))
        # A confirmation that supersedes does so only while its own fact stands.
        found |= {(event.subject, root_id(name)) for name in event.supersedes}
    if event.type == "remember" and gives_value(event):
        topic = topic_node(event.topic or "", vocabulary)
        found |= {(event.id, topic), (topic, event.id)}
    if event.type == "merge":
        one, other = (topic_node(topic or "", vocabulary) for topic in (event.topic, event.other_topic))
        found |= {(event.id, one), (one, other), (other, one)}
    if event.type in ("merge", "dismiss"):
        found.add((event.id, TOPIC_EVENTS))
    return found


def topic_node(topic: str, vocabulary: Vocabulary) -> str:
    return topic if topic.startswith(PACKAGE) else f"topic:{vocabulary.topic_key(topic)}"


def _records(line: Line, stretches: list[Stretch], origin: str) -> Iterator[Record]:
    written = _written(line, origin)
    events = (line.event, *line.confirmations)
    anchors = next((list(event.anchors) for event in reversed(events) if event.anchors), [])
    packages = {name: version for event in events for name, version in event.packages.items()}
    for stretch, following in zip(stretches, [*stretches[1:], None], strict=True):
        fact = written if stretch.id == written.id else _derived(written, stretch)
        phases = stretch.phases if line.standing == "counted" else [_unsettled(line)]
        if line.standing != "retracted" and stretch.end != NEVER:
            ending, successor = _ending(line, stretch, following)
            phases = [*phases, ending]
            fact = replace(fact, valid_to=shown(stretch.end), superseded_by=successor)
        is_stated = line.event.valid_from is not None
        is_background = line.is_learned and BACKGROUND in line.event.extra
        yield Record(fact, stretch.start, stretch.end, phases, anchors, packages, is_stated, is_background)
    for name, retraction in line.refused.items():
        void = Stretch(name, None, line.start, retraction.recorded_at)
        fact = replace(_derived(written, void), text=f"A value that a rule derived for {written.topic}")
        yield Record(fact, line.start, NEVER, [_retracted(line.start, retraction)])


def _outliving(line: Line, lines: dict[str, Line], vocabulary: Vocabulary, origin: str) -> Record | None:
    """After "from A to B" and then "to C", B is no longer the value, but A is still deprecated."""
    event, name = line.event, line.event.id + OUTLIVING
    if event.kind != "deprecation" or not event.about or line.standing != "counted" or name in line.refused:
        return None
    old = vocabulary.key(event.about[0])
    last, (end, cause) = line, line.outlived_until or (NEVER, event)
    walked = {line}
    while following := last.ended_by and lines.get(last.ended_by.id):
        if following.topic != line.topic or not following.value or following in walked:
            break
        walked.add(following)
        if following.value == old:
            end, cause = min((end, cause), (following.start, following.event), key=lambda ending: ending[0])
            break
        last = following
    if not (ender := line.ended_by):
        return None
    is_dropped = (
        ender.kind == "deprecation" and not ender.replacement and line.value in {*map(vocabulary.key, ender.about)}
    )
    if not is_dropped and (last is line or event.id in ender.supersedes):
        return None
    written = _written(line, origin)
    text, replacement = f"{', '.join(written.about)} is deprecated", None if last is line else last.event.value
    fact = replace(written, id=name, text=text, topic=None, value=None, replacement=replacement, also=[], rules=[])
    phases = [Phase(line.end, "current")]
    if end != NEVER:
        end = max(end, line.end)
        ending, successor = _ended(end, cause)
        phases.append(ending)
        fact = replace(fact, valid_to=shown(end), superseded_by=successor)
    return Record(fact, line.end, end, phases, list(event.anchors))


def _written(line: Line, origin: str) -> Fact:
    """The fact as it was written, with all that its confirmations added."""
    event, events = line.event, (line.event, *line.confirmations)
    rules = {rule.get("when"): Rule(rule["then"], rule.get("when")) for each in events for rule in each.rules}
    cited = distinct(citation for each in events for citation in each.evidence)
    why = next((each.why for each in events if each.why), None)
    added = dict.fromkeys(text for each in line.confirmations for text in (each.text, each.why) if text)
    return Fact(
        id=event.id,
        kind=next(each.kind for each in reversed(events) if each.kind),
        text=event.text or "",
        why=why,
        topic=event.topic,
        value=event.value,
        about=next((list(each.about) for each in reversed(events) if each.about), []),
        replacement=next((each.replacement for each in reversed(events) if each.replacement), None),
        scope=list(event.scope),
        evidence=[Evidence(citation["type"], citation["ref"]) for citation in cited],
        valid_from=shown(line.start),
        recorded_at=shown(event.recorded_at),
        origin=origin if origin != "remembered" else event.origin or origin,
        pattern=next((each.pattern for each in reversed(events) if each.pattern), None),
        depends_on=list(dict.fromkeys(topic for each in events for topic in each.depends_on)),
        rules=list(rules.values()),
        also=[text for text in added if text not in (event.text, why)],
        quote=event.quote,
    )


def _derived(written: Fact, stretch: Stretch) -> Fact:
    # The written text speaks of the old value, so none of it carries over.
    return replace(
        written,
        id=stretch.id,
        text=f"{written.topic} is {stretch.value}",
        why=told(stretch.chain) or None,
        value=stretch.value,
        valid_from=shown(stretch.start),
        recorded_at=shown(stretch.recorded_at),
        origin="personal" if written.origin == "personal" else "derived",
        pattern=None,
        also=[],
        quote=None,
    )


def _unsettled(line: Line) -> Phase:
    if line.retracted_by:
        return _retracted(line.start, line.retracted_by)
    if line.standing == "pending":
        return Phase(line.start, "pending", f"recorded on branch {plain(line.event.pending or '')}, not in this tree")
    return Phase(line.start, "proposed", "not yet confirmed")


def _retracted(start: str, cause: Event) -> Phase:
    verb = "undone" if cause.type == "undo" else "retracted"
    return Phase(start, "retracted", f"{verb} on {day(cause.recorded_at)}{_because(cause)}")


def _ending(line: Line, stretch: Stretch, following: Stretch | None) -> tuple[Phase, str | None]:
    end, cause = stretch.end, line.ended_by
    if following:
        return Phase(end, "superseded", f"superseded by {following.id}: {told(following.chain)}"), following.id
    assert cause, "only an event ends a fact"
    return _ended(end, cause)


def _ended(end: str, cause: Event) -> tuple[Phase, str | None]:
    if cause.type == "retire":
        return Phase(end, "retired", f"ended on {day(end)}{_because(cause)}"), None
    return Phase(end, "superseded", f"superseded by {cause.id} on {day(end)}"), cause.id


def _because(event: Event) -> str:
    return f": {quoted(event.why)}" if event.why else ""
