"""Run native code that may stall or crash in a process of its own, since nothing can interrupt it in this one."""

import faulthandler
import signal
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

from tenure.model.errors import StorageError

Result = TypeVar("Result")


def apart(seconds: float, work: Callable[..., Result], *arguments: object) -> Result | None:
    """None if it took longer than that, or crashed."""
    from tenure.graph.workers import Workers

    with closing(Workers()) as workers:
        try:
            result: Result = next(workers.map(_within, [(seconds, work, arguments)], 1))
        except StorageError:
            return None
    return result


def _within(job: tuple[float, Callable[..., Any], tuple[object, ...]]) -> Any:
    """The process ends itself, so it does so even if its parent has been killed."""
    seconds, work, arguments = job
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)  # Processor time, so that a busy machine gives the same answer.
    else:
        faulthandler.dump_traceback_later(seconds, exit=True)
    return work(*arguments)
