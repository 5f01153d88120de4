"""Instants, as fixed-width UTC text that sorts in time order."""

from datetime import UTC, datetime, timedelta

NEVER = "9999-12-31T23:59:59.999999Z"
"""The end of an interval that has not ended."""
LAST_SECOND = 253_402_300_799
"""Of the year 9999, since 1970. A commit can claim a later one."""


def instant(moment: datetime) -> str:
    """A time without a zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="microseconds") + "Z"


def instant_of(seconds: float) -> str:
    """From seconds since 1970."""
    return instant(datetime.fromtimestamp(min(seconds, LAST_SECOND), UTC))


def clock() -> str:
    return instant(datetime.now(UTC))


def shifted(time: str, **by: float) -> str:
    return instant(datetime.fromisoformat(time) + timedelta(**by))


def shown(time: str) -> str:
    """ISO 8601, without a fraction that is zero."""
    return time.replace(".000000Z", "Z")


def day(time: str) -> str:
    return time[:10]
