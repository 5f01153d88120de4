"""Lessons as stand-in events, which are in no log, so that the one fold gives learned facts too."""

from collections.abc import Iterator, Sequence

from tenure.memory import codec
from tenure.model.events import Anchor, Citation, Event
from tenure.model.lessons import LEARNED, Lesson

BACKGROUND = "background"
_ENDING = "-end"


def packed(lesson: Lesson, supersedes: Sequence[str]) -> str:
    """The lesson's events, checked and redacted like any others, one to a line."""
    stated = Event(
        id=lesson.id,
        type="remember",
        recorded_at=lesson.recorded_at,
        kind=lesson.kind,
        text=lesson.text[: codec.LONGEST_TEXT],
        why=lesson.why and lesson.why[: codec.LONGEST_TEXT],
        topic=lesson.topic,
        value=lesson.value,
        about=lesson.about[: codec.MOST_ITEMS],
        replacement=lesson.replacement,
        pattern=lesson.pattern,
        scope=lesson.scope,
        evidence=[Citation(type=item.type, ref=item.ref) for item in lesson.evidence[: codec.MOST_ITEMS]],
        valid_from=lesson.valid_from or lesson.recorded_at,
        anchors=[Anchor(name=name, fingerprint=each) for name, each in lesson.fingerprints.items()][: codec.MOST_ITEMS],
        proposed=lesson.proposed,
        origin=LEARNED,
        supersedes=supersedes[: codec.MOST_IDS],
        extra={BACKGROUND: True} if lesson.background else {},
    )
    events = [stated]
    if end := lesson.valid_to:
        known = max(end, lesson.recorded_at)
        events.append(Event(id=lesson.id + _ENDING, type="retire", recorded_at=known, fact=lesson.id, valid_to=end))
    return "\n".join(codec.checked(event).packed() for event in events)


def by_id(lesson_id: str, lines: str) -> Iterator[tuple[str, str]]:
    """The events that `packed` gave."""
    return zip((lesson_id, lesson_id + _ENDING), lines.split("\n"), strict=False)
