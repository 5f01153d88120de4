"""The log of what went wrong in hooks, which must never show it to their client."""

import json
import time
from contextlib import suppress

from tenure.model.errors import TenureError
from tenure.model.secrets import redact
from tenure.repo import session_files
from tenure.repo.place import Place

_LONGEST = 500


def log(place: Place | None, client: str, event: str, message: str) -> None:
    """A log that cannot be written is no reason to fail."""
    if place:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        line = {"time": now, "client": client[:40], "event": event[:40], "message": redact(message[:5000])[:_LONGEST]}
        with suppress(OSError, TenureError):
            session_files.log_failure(place, json.dumps(line))


def described(error: BaseException) -> str:
    """An unforeseen error's own message may quote the session, so it is known by its place in the code instead."""
    if isinstance(error, TenureError | OSError):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    where = f" in {trace.tb_frame.f_globals.get('__name__')}, line {trace.tb_lineno}" if trace else ""
    return f"Unexpected {getattr(error, 'sqlite_errorname', type(error).__name__)}{where}."
