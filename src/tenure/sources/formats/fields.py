"""Read JSON that somebody else wrote, whose fields may be missing or of any type."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from tenure.model.errors import InvalidInputError
from tenure.model.times import instant

_MILLISECONDS_FROM = 10**11


def parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise InvalidInputError("Its JSON is nested too deeply.") from None
    except ValueError as error:
        raise InvalidInputError(f"It is not valid JSON: {error}.") from None


def at(value: Any, *path: str) -> Any:
    """What is at the end of a path of keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str:
    found = at(value, *path)
    return str(found) if type(found) in (str, int, float) else ""


def objects_at(value: Any, *path: str) -> list[dict[str, Any]]:
    found = at(value, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def time_of(written: object) -> str | None:
    """The instant for ISO 8601, or for seconds or milliseconds since 1970. Anything else gives none, never a guess."""
    text = str(written).strip()
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(?:\.\d+)?", text):
            return instant(datetime.fromtimestamp(float(text) / (1000 if float(text) > _MILLISECONDS_FROM else 1), UTC))
        if re.match(r"[12]\d{3}-", text):
            return instant(datetime.fromisoformat(text))
    return None
