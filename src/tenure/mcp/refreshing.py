"""Keep the followed bases fresh between tool calls, for the hooks, which never ask a server themselves."""

import logging
import threading
import time
from collections.abc import Callable

from tenure.model.errors import TenureError
from tenure.repo.config import may_follow
from tenure.repo.project import Project

_FIRST_LOOK, _NEXT_LOOK = 2.0, 60.0
"""In seconds."""


def start_refreshing(locate: Callable[[], Project]) -> None:
    """It ends with the process. An exchange may be cut short at any point."""
    threading.Thread(target=_run, args=(locate,), daemon=True).start()


def _run(locate: Callable[[], Project]) -> None:
    time.sleep(_FIRST_LOOK)
    while True:
        try:
            if may_follow(project := locate()):
                from tenure.following.refresh import refresh

                refresh(project, lambda message: None)
        except (TenureError, OSError) as error:
            # The next tool call meets the same trouble, and says so.
            logging.getLogger(__name__).debug("The followed bases were not refreshed. %s", error)
        time.sleep(_NEXT_LOOK)
