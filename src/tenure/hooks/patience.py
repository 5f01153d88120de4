"""A hook does small jobs of indexing and learning, and leaves large ones to the next command or tool."""

import time

from tenure.hooks.hook import BusyError
from tenure.model.progress import Progress

_LONGEST_STAGE = 1.5
_LONGEST_WAIT = 1.0
_ENOUGH_TO_JUDGE = 0.08
"""Seconds of a stage, from which its length is foreseen."""
_FEW = 30
"""Items that are always worth trying."""


def impatient(until: float) -> Progress:
    """A listener to progress that raises `BusyError` if a stage will not end in time."""
    began: dict[str, tuple[float, int]] = {}

    def listen(stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        start, skipped = began.setdefault(stage, (now, done))
        spent = now - start
        if not total:
            if spent >= _LONGEST_WAIT / 2 and stage.startswith("Waiting"):
                raise BusyError
        elif spent >= _ENOUGH_TO_JUDGE and total - done > _FEW and done > skipped:
            foreseen = spent * (total - done) / (done - skipped)
            if foreseen > min(_LONGEST_STAGE, until - now):
                raise BusyError

    return listen
