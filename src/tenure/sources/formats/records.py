"""Records from any tool: each JSON object is a resource."""

import json
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any, cast, get_args

from tenure.model.facts import Evidence
from tenure.model.graph import Skipped
from tenure.model.resources import Resource, ResourceKind, Section
from tenure.sources.formats.fields import objects_at, text_at, time_of

# The names that each field goes by, the likeliest first, in lower case and without underscores.
_TEXT = ("text", "body", "content", "message", "description", "comment", "note")
_TITLE = ("title", "subject", "summary", "name")
_ID = ("id", "key", "uuid", "number")
_URL = ("htmlurl", "weburl", "permalink", "url", "link")
_AUTHOR = ("author", "user", "from", "sender", "speaker")
_TIME = ("time", "timestamp", "createdat", "submittedat", "created", "date", "updatedat", "ts")
_REPLIES = ("comments", "reviews", "replies", "messages")


def read(file: str, records: Sequence[tuple[int | None, dict[str, Any]]]) -> Iterator[Resource | Skipped]:
    keys: set[str] = set()
    for place, (line, written) in enumerate(records, 1):
        record = _tidy(written)
        title, url, own_id = _first(record, _TITLE), _first(record, _URL), _first(record, _ID)
        replies = [_section(_tidy(reply), line) for name in _REPLIES for reply in objects_at(record, name)]
        opening = _section(record, line)
        if not opening.text and not replies:
            opening = opening._replace(text="\n".join(f"{name}: {value}" for name, value in _leaves(written)))
        # With no id, or one that was already used, a record is known by what it says.
        digest = blake2b(json.dumps(written, sort_keys=True).encode(), digest_size=8).hexdigest()
        key = own_id if own_id and own_id not in keys else digest
        if key in keys:
            continue
        keys.add(key)
        kind = _first(record, ("kind",))
        yield Resource(
            name=f"{file}#{own_id or line or place}",
            key=f"{file}#{key}",
            kind=cast(ResourceKind, kind) if kind in get_args(ResourceKind) else "document",
            title=title,
            url=url or None,
            file=file,
            state=_first(record, ("state", "status")).lower() or None,
            time=opening.time,
            cited_as=[
                Evidence(*each) for each in (("url", url), ("ticket", (kind == "ticket" and own_id) or "")) if each[1]
            ],
            sections=[opening, *replies],
        )


def _tidy(record: dict[str, Any]) -> dict[str, Any]:
    return {name.strip().lower().replace("_", ""): value for name, value in record.items()}


def _first(record: dict[str, Any], names: Sequence[str]) -> str:
    return next((text for name in names if (text := text_at(record, name).strip())), "")


def _section(record: dict[str, Any], line: int | None) -> Section:
    people = (text_at(record, name, part) for name in _AUTHOR for part in ("login", "name"))
    return Section(
        "\n\n".join(text for name in _TEXT if (text := text_at(record, name).strip())),
        line=line,
        url=_first(record, _URL) or None,
        author=_first(record, _AUTHOR) or next(filter(None, people), None),
        time=time_of(_first(record, _TIME)),
        is_packed=True,
    )


def _leaves(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each text, however deep, under the name of its field."""
    waiting: list[tuple[str, Any]] = [("", record)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed(value.items())
        elif isinstance(value, list):
            waiting += ((name, each) for each in reversed(value))
        elif isinstance(value, str) and value.strip():
            yield name, value
