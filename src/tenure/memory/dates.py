"""Times as people type them. What could mean two days is refused."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from tenure.model.errors import InvalidInputError
from tenure.model.times import clock, day, instant

_LONGEST = 80
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_AGO = re.compile(r"(?i)(?:\d+|an?|one|two|three|four|five|six) \w+ ago|last (?:week|month|year)|in \d+ [a-z]+")
_DAYS = re.compile(r"(?i)today|yesterday|tomorrow")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOW = "Write it as 2024-03-01, or 2024-03-01T09:30:00Z."


def exact_time(text: str) -> str | None:
    """The time that ISO 8601, or a date with its year first, gives. A bare date means its start, in UTC."""
    text = text.strip()
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.fullmatch(text):
            return _bounded(datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1)))
        return _bounded(datetime.fromisoformat(text.upper()))
    return None


def parse_time(text: str, field: str) -> str:
    text = " ".join(text.split())
    if text.lower() == "now":
        return clock()
    if exact := exact_time(text):
        return exact
    if weekday := _last_weekday(text):
        return weekday
    is_relative = _AGO.fullmatch(text) or _DAYS.match(text)
    if len(text) > _LONGEST or _YEAR_FIRST.fullmatch(text) or re.match(r"\d{4}-\d\d-\d\dT", text):
        readings = []
    elif year_first := re.match(r"\d{4}\W(\d*)", text):
        readings = _readings(text, "YMD") if int(year_first[1] or 0) <= 12 else []
    elif re.match(r"\d\d?([-/.])\d\d?\1\d\d(?!\d)", text):
        readings = _readings(text, "DMY", "MDY", "YMD")
    else:
        readings = _readings(text, "DMY", "MDY")
    if readings and not is_relative and not re.search(r"\d{4}|\d\d?([-/.])\d\d?\1\d\d", text):
        raise InvalidInputError(f"`{field}` is ambiguous: {text!r} names no year.", _HOW)
    if len(readings) > 1:
        raise InvalidInputError(f"`{field}` is ambiguous: {text!r} may be {' or '.join(map(day, readings))}.", _HOW)
    if not readings:
        raise InvalidInputError(f"`{field}` is not a date: {text[:_LONGEST]!r}.", _HOW)
    return f"{day(readings[0])}T00:00:00.000000Z" if _DAYS.fullmatch(text) else readings[0]


def _last_weekday(text: str) -> str | None:
    """The start of the latest such day before today, for "last Tuesday" or "last tue"."""
    match = re.fullmatch(r"last ([a-z]{3,})", text.lower())
    today = datetime.fromisoformat(day(clock()))
    for number, name in enumerate(_WEEKDAYS):
        if match and name.startswith(match[1]):
            return instant(today - timedelta(days=(today.weekday() - number) % 7 or 7))
    return None


def _readings(text: str, *orders: str) -> list[str]:
    import dateparser

    settings = {
        "TIMEZONE": "UTC",
        "TO_TIMEZONE": "UTC",
        "RELATIVE_BASE": datetime.now(UTC).replace(tzinfo=None),
        "PREFER_DAY_OF_MONTH": "first",
        "PREFER_MONTH_OF_YEAR": "first",
        "PARSERS": ["relative-time", "absolute-time"],
    }
    if not _AGO.fullmatch(text) and not _DAYS.match(text):
        settings |= {"REQUIRE_PARTS": ["month"], "PARSERS": ["absolute-time"]}
    found = set()
    for order in orders:
        with suppress(ValueError, OverflowError):
            if moment := dateparser.parse(text, languages=["en"], settings=settings | {"DATE_ORDER": order}):
                found.add(_bounded(moment))
    return sorted(found)


def _bounded(moment: datetime) -> str:
    if not 1000 < moment.year < 8999:
        raise ValueError("no fact is that old, or that far off")
    return instant(moment)
