"""Read JSON that somebody else wrote, whose fields may be missing or of any type."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from tenure.memory.dates import parse_time
from tenure.model.errors import InvalidInputError
from tenure.model.times import instant, shifted

_DAY_AND_CLOCK = re.compile(
    r"(\d{1,4}[-/. ]\w{1,9}\.?[-/. ]\d{1,4}|\w{3,9}\.? \d\d?, \d{4})(?:,? (\d\d?):(\d\d)(?::\d\d)? ?(?:([AaPp])[Mm])?)?"
)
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
    """The instant for a date, or for seconds or milliseconds since 1970. What could be two days gives none."""
    text = str(written).strip()
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(?:\.\d+)?", text):
            return instant(datetime.fromtimestamp(float(text) / (1000 if float(text) > _MILLISECONDS_FROM else 1), UTC))
        if re.match(r"[12]\d{3}-", text):
            return instant(datetime.fromisoformat(text))
    dated = _DAY_AND_CLOCK.fullmatch(text)
    if not dated or not (start := _day(dated[1])):
        return None
    hour = int(dated[2]) % 12 + 12 * (dated[4].lower() == "p") if dated[4] else int(dated[2] or 0)
    return shifted(start, hours=hour, minutes=int(dated[3] or 0))


@lru_cache(maxsize=10_000)
def _day(written: str) -> str | None:
    """Reading a date is slow, and an export has many times on few days."""
    with suppress(InvalidInputError):
        if short := re.fullmatch(r"(\d\d?)[/-]([A-Za-z]{3})[/-](\d\d)", written):
            written = f"{short[1]} {short[2]} 20{short[3]}"
        return parse_time(written, "date")
    return None
