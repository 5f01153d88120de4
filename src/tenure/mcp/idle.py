"""While no tool is being called: give memory back, and make the missing vectors on one core."""

import logging
import threading
import time
from collections.abc import Callable

from tenure.mcp.tidying import tidy
from tenure.model.errors import TenureError
from tenure.operations.workspace import Workspace
from tenure.repo.project import Project
from tenure.search.model import chosen_model

_QUIET = 2.0
"""Seconds without a call before the work starts."""
_AFTER_A_ROUND = 30.0
_AFTER_A_FAILURE = 3_600.0
_TICK = 0.5


class _Interrupted(BaseException):
    """Unwinds the work from inside its progress callback."""


def start_idling(locate: Callable[[], Project], last_call: Callable[[], float]) -> None:
    """The work ends with the process, and loses at most a batch."""
    threading.Thread(target=_run, args=(locate, last_call), daemon=True).start()


def _run(locate: Callable[[], Project], last_call: Callable[[], float]) -> None:
    """After a whole round, it works again only once a call shows that someone is there."""
    due, served, tidied = time.monotonic() + _QUIET, -1.0, 0.0
    while True:
        time.sleep(_TICK)
        last = last_call()
        if last != tidied and time.monotonic() > last + _QUIET:
            tidy()
            tidied = last
        if last == served or time.monotonic() < max(due, last + _QUIET):
            continue
        try:
            rest = _AFTER_A_ROUND if _round(locate, last_call) else 0
        except _Interrupted:
            continue
        except (TenureError, OSError) as error:
            logging.getLogger(__name__).warning("Nothing is embedded for now. %s", error)
            rest = _AFTER_A_FAILURE
        due, served = time.monotonic() + rest, last


def _round(locate: Callable[[], Project], last_call: Callable[[], float]) -> bool:
    """False if there is nothing that it may work on."""
    before = last_call()
    if not chosen_model():
        return False
    project = locate()
    # A client may have been opened in any folder.
    if not (project.git_dir or project.tree_folder.exists()):
        return False
    from tenure.operations.embedding import RESUMABLE, work_off_unless_busy

    def give_way(stage: str, done: int, total: int) -> None:
        # Other stages would start again from nothing, and the call most likely needs them too.
        if stage in RESUMABLE and last_call() != before:
            raise _Interrupted

    work_off_unless_busy(Workspace(project, give_way))
    return True
