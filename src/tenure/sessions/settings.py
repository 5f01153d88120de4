"""Whether sessions are recorded, and for how long."""

import os
import re

from tenure.model.errors import ProjectError
from tenure.repo.place import Place
from tenure.store.session_journal import Journal

_CONFIG = ".tenure/config.toml"
_LARGEST_CONFIG = 100_000
_DAYS = 30
_MOST_DAYS = 3650


def is_off(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in ("off", "0", "false", "no")


class Settings:
    def __init__(self, record: bool = True, keep_days: int = _DAYS) -> None:
        self.record = record and not is_off("TENURE_SESSIONS")
        self.keep_days = keep_days


def read_settings(place: Place, cache: Journal | None = None) -> Settings:
    """Importing a TOML parser takes as long as all the rest of a hook, so its result is kept in the journal."""
    content = place.peek(_CONFIG, _LARGEST_CONFIG + 1).replace(b"\0", b"")  # UTF-16 must be refused, not overlooked
    if b"sessions" not in content or not re.search(rb"(?m)^[^#\n]*sessions", content):
        return Settings()
    from zlib import crc32

    stamp = f"{crc32(content)}"
    known, *values = (cache.notes().get("settings", "") if cache else "").split(" ")
    if known != stamp:
        values = [str(int(value)) for value in _parse(place)]
        if cache:
            cache.note("settings", " ".join([stamp, *values]))
    return Settings(values[0] == "1", int(values[1]))


def _parse(place: Place) -> tuple[bool, int]:
    from tenure.repo.config import read_config

    table = read_config(place.project()).get("sessions", {})
    if isinstance(table, dict) and table.keys() <= {"record", "keep_days"}:
        record, days = table.get("record", True), table.get("keep_days", _DAYS)
        if isinstance(record, bool) and type(days) is int and 1 <= days <= _MOST_DAYS:
            return record, days
    raise ProjectError(
        f"[sessions] in {_CONFIG} is not understood, so no session is recorded.",
        f"It takes `record = true` or `false`, and `keep_days`, from 1 to {_MOST_DAYS}.",
    )
