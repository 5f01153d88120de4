"""How a result or an error leaves the process: as JSON, or as text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import UTC, date, datetime
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any

from tenure.model.errors import NameLookupError, TenureError

_PLAIN = {str, int, float, bool, type(None)}
# Also what some readers take for a line end, what reorders text, and what a model reads but a person does not see.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u200b\u2028-\u202e\u2060-\u2069\U000e0000-\U000e007f]")


@dataclass(frozen=True)
class Export:
    """Records that are produced one at a time, so that a large export is never held whole. Iterate over it once."""

    records: Iterable[Any]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(to_json, self.records)

    def lines(self) -> Iterator[str]:
        """One line of JSON for each record."""
        return map(dump, self)

    def render(self) -> str:
        return "\n".join(self.lines())


def to_json(value: Any) -> Any:
    """A result as plain lists and dictionaries. A field `_x` is left out, and a field `from_` becomes `from`."""
    kind: type = type(value)
    if kind in _PLAIN:
        return value
    if kind is list:
        return list(map(to_json, value)) if value else []
    if (names := _field_names(kind)) is not None:
        return {key: item if type(item := getattr(value, name)) in _PLAIN else to_json(item) for key, name in names}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return value.as_posix()
    return [to_json(item) for item in (sorted(value) if isinstance(value, set | frozenset) else value)]


@cache
def _field_names(kind: type) -> list[tuple[str, str]] | None:
    """Each field's name in JSON and in Python, if this is a dataclass or a named tuple."""
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else getattr(kind, "_fields", None)
    return None if names is None else [(name.rstrip("_"), name) for name in names if not name.startswith("_")]


def dump(plain: Any) -> str:
    """One line of JSON. It is ASCII, so no terminal or line splitter can misread it."""
    import json

    return json.dumps(plain)


def printable(text: str) -> str:
    """Spell out control characters: text from a repository must not drive the terminal that shows it."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def error_to_json(error: TenureError) -> dict[str, Any]:
    """An error as the one object that a program reads."""
    kind = re.sub(r"(?<=.)(?=[A-Z])", "_", type(error).__name__.removesuffix("Error")).lower()
    candidates = {"candidates": error.candidates} if isinstance(error, NameLookupError) else {}
    return {"error": {"type": kind, "message": str(error), **candidates}}
