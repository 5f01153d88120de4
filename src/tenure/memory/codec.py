"""Events to and from their stored form. Everything that enters memory, from anywhere, is checked and redacted here."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from math import isfinite
from typing import Any

from tenure.memory.evidence import citations
from tenure.model.errors import InvalidInputError, NewerFormatError
from tenure.model.events import FIELDS, FORMAT, Event
from tenure.model.facts import EVIDENCE_TYPES, KINDS, printable
from tenure.model.regex import regex
from tenure.model.secrets import REDACTED, is_secret_value, redact
from tenure.model.times import instant, shown

LONGEST_TEXT = 10_000
LONGEST_NAME = 1_000
MOST_ITEMS = 100
MOST_IDS = 1_000
LARGEST_EVENT = 1_000_000
"""In bytes."""

Content = dict[str, Any]

MIGRATIONS: dict[int, Callable[[Content], Content]] = {}
"""For each earlier format, how to turn one of its events into the next format. Stored events are never rewritten."""

_REQUIRED = {
    "remember": ("kind", "text"),
    "confirm": ("fact",),
    "retire": ("fact",),
    "retract": ("fact",),
    "forget": ("fact",),
    "undo": ("undoes",),
    "merge": ("topic", "other_topic"),
    "dismiss": ("topic", "other_topic"),
    "snapshot": ("name",),
}
_ID = regex(r"[a-z0-9][a-z0-9-]{3,63}")
_FACT_ID = regex(rf"{_ID.pattern}(?:\.[a-z0-9]{{1,16}})?")
_RESERVED = ("format", "pending")
_TIMES = ("recorded_at", "valid_from", "valid_to")


def to_file(event: Event) -> bytes:
    """The readable form that is committed."""
    return json.dumps(to_content(event), ensure_ascii=False, indent=2).encode() + b"\n"


def to_content(event: Event) -> Content:
    content = {"format": FORMAT, **event.content()}
    return content | {name: shown(content[name]) for name in _TIMES if name in content}


def from_bytes(data: bytes | str) -> Event:
    """Read an event that anyone may have written or edited."""
    return from_content(parsed(data))


def parsed(data: bytes | str) -> Any:
    if len(data) > LARGEST_EVENT:
        raise InvalidInputError(f"It is larger than the limit of {LARGEST_EVENT:,} bytes.")
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        if re.search(r"(?m)^<{7}", error.doc):
            raise InvalidInputError("It holds git's conflict markers.") from None
        raise InvalidInputError(f"It is not JSON: {error.msg} at line {error.lineno}, column {error.colno}.") from None
    except UnicodeError:
        raise InvalidInputError("It is not UTF-8 text.") from None
    except (RecursionError, ValueError):
        raise InvalidInputError("It is nested too deeply, or holds too long a number.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Content:
    content = dict(pairs)
    if len(content) < len(pairs):
        raise InvalidInputError("It gives one field twice.")
    return content


def from_log(packed: str) -> Event:
    """Read an event that Tenure itself stored, in this or an earlier release."""
    content = json.loads(packed)
    return Event.of(content) if content["format"] == FORMAT else from_content(content)


def checked(event: Event) -> Event:
    """A new event as it may be stored."""
    stored = from_content({"format": FORMAT, **event.content()})
    if len(to_file(stored)) > LARGEST_EVENT:
        raise InvalidInputError(f"The fact is larger than the limit of {LARGEST_EVENT:,} bytes.", "Shorten it.")
    return stored


def from_content(content: Any) -> Event:
    if not isinstance(content, dict):
        raise InvalidInputError("It is not a JSON object.")
    content = {name: value for name, value in _migrated(content).items() if value not in (None, "", [], {})}
    for name in _RESERVED:
        content.pop(name, None)
    for name in [name for name in content if name not in _READERS]:
        _refuse_misspelling(name, content)
    clean = {redact(name): _READERS.get(name, _unknown)(name, value) for name, value in content.items()}
    clean = {name: value for name, value in clean.items() if value not in ("", [])}
    for name in ("id", "type", "recorded_at", *_REQUIRED.get(clean.get("type", ""), ())):
        if not clean.get(name):
            raise InvalidInputError(f"`{name}` is missing or empty.")
    if clean["type"] == "remember" and "topic" not in clean and ("value" in clean or "rules" in clean):
        raise InvalidInputError("A value needs a topic.", "Give `topic` too, such as http.client.")
    if "value" in clean and is_secret_value(clean.get("topic", ""), clean["value"]):
        secret, clean["value"] = clean["value"], REDACTED
        clean |= {name: clean[name].replace(secret, REDACTED) for name in ("text", "why") if name in clean}
    return Event.of(clean)


def _migrated(content: Content) -> Content:
    version = content.get("format")
    if type(version) is int and version > FORMAT:
        raise NewerFormatError(f"is in memory format {version}, and this release reads formats up to {FORMAT}.")
    if type(version) is not int or not all(step in MIGRATIONS for step in range(version, FORMAT)):
        raise InvalidInputError(f"`format` must be a format number, such as {FORMAT}.")
    for step in range(version, FORMAT):
        content = MIGRATIONS[step](content)
    return content


def newer_format(where: object, error: NewerFormatError) -> NewerFormatError:
    """The refusal, now that its place is known."""
    return NewerFormatError(f"{where} {error.problem}", "Upgrade Tenure. Nothing was changed.")


def _refuse_misspelling(name: str, content: Content) -> None:
    from difflib import get_close_matches

    if meant := get_close_matches(name.lower(), [field for field in FIELDS if field not in content], 1, 0.8):
        raise InvalidInputError(f"`{printable(name)}` is not a field; `{meant[0]}` is.")


Reader = Callable[[str, Any], Any]


def _text(limit: int) -> Reader:
    def read(name: str, value: Any) -> str:
        if type(value) in (int, bool):
            value = json.dumps(value)
        if not isinstance(value, str):
            raise InvalidInputError(f"`{name}` must be text, in quotes.")
        if len(value) > limit:
            raise InvalidInputError(
                f"`{name}` has {len(value):,} characters, and the limit is {limit:,}.",
                "Keep the point, and cite the rest as evidence.",
            )
        if re.search("[\0\ud800-\udfff]", value):
            raise InvalidInputError(f"`{name}` holds a NUL, or bytes that are not UTF-8.")
        return redact(value.replace("\r\n", "\n").strip())[:limit]

    return read


_name = _text(LONGEST_NAME)


def _time(name: str, value: Any) -> str:
    try:
        time = instant(datetime.fromisoformat(value.strip()))
    except (ValueError, AttributeError, OverflowError):
        time = ""
    if not "1000" <= time < "9000":
        raise InvalidInputError(f"`{name}` must be an ISO 8601 time, such as 2024-03-01 or 2024-03-01T09:30:00Z.")
    return time


def _shaped(shape: re.Pattern[str]) -> Reader:
    def read(name: str, value: Any) -> str:
        if not isinstance(value, str) or not shape.fullmatch(value):
            raise InvalidInputError(f"`{name}` must hold an id, of lower-case letters and digits.")
        return value

    return read


def _one_of(*choices: str) -> Reader:
    def read(name: str, value: Any) -> str:
        if not isinstance(value, str) or value.strip().lower() not in choices:
            raise InvalidInputError(f"`{name}` must be one of {', '.join(choices)}.")
        return value.strip().lower()

    return read


def _list(item: Reader, limit: int = MOST_ITEMS) -> Reader:
    def read(name: str, value: Any) -> list[Any]:
        items = value if isinstance(value, list | tuple) else [value]
        if len(items) > limit:
            raise InvalidInputError(f"`{name}` has {len(items):,} items, and the limit is {limit:,}.")
        return [clean for each in items if (clean := item(name, each))]

    return read


def _object(required: dict[str, Reader], **optional: Reader) -> Reader:
    readers = required | optional

    def read(name: str, value: Any) -> Content:
        if not isinstance(value, dict) or not all(str(value.get(key) or "").strip() for key in required):
            raise InvalidInputError(f"Each item of `{name}` must be an object with {' and '.join(required)}.")
        present = {key: each for key, each in value.items() if each not in (None, "", [])}
        clean = {redact(key): readers.get(key, _unknown)(f"{name}.{key}", each) for key, each in present.items()}
        return {key: each for key, each in clean.items() if each not in (None, "", [])}

    return read


_citation = _object({"type": _one_of(*EVIDENCE_TYPES), "ref": _text(2 * LONGEST_NAME)})


def _evidence(name: str, value: Any) -> list[Any]:
    items = _list(lambda name, each: citations(_name(name, each)) if isinstance(each, str) else [each])(name, value)
    return [_citation(name, each) for item in items for each in item]


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InvalidInputError(f"`{name}` must be true or false.")
    return value


def _packages(name: str, value: Any) -> dict[str, str | None]:
    if not isinstance(value, dict) or len(value) > 2 * MOST_ITEMS:
        raise InvalidInputError(f"`{name}` must be an object of at most {2 * MOST_ITEMS} names and versions.")
    return {_name(name, key): None if each is None else _name(name, each) for key, each in value.items()}


def _unknown(name: str, value: Any, depth: int = 0) -> Any:
    shown_name = printable(name[:LONGEST_NAME])
    if depth > 8:
        raise InvalidInputError(f"`{shown_name}` is nested more than 8 deep.")
    if isinstance(value, dict):
        return {_name(shown_name, key): _unknown(name, each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_unknown(name, each, depth + 1) for each in value]
    _name("a field's name", name)
    if isinstance(value, float) and not isfinite(value):
        return str(value)  # JSON has no such number, and other programs read what is written
    return _text(LONGEST_TEXT)(shown_name, value) if isinstance(value, str) else value


_READERS: dict[str, Reader] = {
    "id": _shaped(_ID),
    "type": _one_of(*_REQUIRED),
    "fact": _shaped(_FACT_ID),
    "kind": _one_of(*KINDS),
    "evidence": _evidence,
    "rules": _list(_object({"then": _name}, when=_name)),
    "proposed": _flag,
    "anchors": _list(_object({"name": _name}, fingerprint=_name, twins=_list(_name), unique=_flag, gone=_flag)),
    "packages": _packages,
    **dict.fromkeys(_TIMES, _time),
    **dict.fromkeys(("text", "why", "pattern", "quote"), _text(LONGEST_TEXT)),
    **dict.fromkeys(("topic", "other_topic", "value", "replacement", "origin", "name", "commit"), _name),
    **dict.fromkeys(("about", "scope", "depends_on"), _list(_name)),
    **dict.fromkeys(("supersedes", "saw", "premises", "undoes"), _list(_shaped(_FACT_ID), MOST_IDS)),
}
