"""Keep the copies fresh with no daemon: a read first exchanges with each base that is due, but does not wait long."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from tenure.memory.followed import FollowedBase, log_of
from tenure.memory.standing import Standing, standing_of
from tenure.model.errors import StorageError, UnavailableError
from tenure.model.progress import Progress, silent
from tenure.repo.access import address_in_environment
from tenure.repo.config import TOKEN_VARIABLE, URL_VARIABLE
from tenure.repo.follows import follows
from tenure.repo.project import Project
from tenure.repo.user_config import user_settings

_FRESH_FOR = 60
_PATIENCE, _IN_A_JOB = 2.0, 30.0
_FIRST_REST, _LONGEST_REST = 10, 300
"""All in seconds."""


def fresh_for() -> int:
    settings = user_settings("following").only("refresh_seconds")
    seconds = settings.get("refresh_seconds", int)
    if seconds is not None and seconds < 0:
        raise settings.error("refresh_seconds cannot be negative.", "Give 0 to refresh before every read.")
    return _FRESH_FOR if seconds is None else seconds


def refresh(
    project: Project,
    warn: Callable[[str], None],
    progress: Progress = silent,
    *,
    is_gate: bool = False,
    is_offline: bool = False,
) -> None:
    """A gate, such as `check`, wants the latest however fresh the copy is, and says so if it cannot have it."""
    oldest = 0 if is_gate else fresh_for()
    began, deadline = time.time(), time.monotonic() + _PATIENCE
    if is_gate and os.environ.get(TOKEN_VARIABLE) and not address_in_environment():
        warn(f"{TOKEN_VARIABLE} is not used, because {URL_VARIABLE} does not say which base it is for.")
    # The one that has gone longest untried is first, so that a slow server starves no other.
    for standing in sorted(_standings(project), key=lambda each: max(each.feed.fetched_at, each.feed.failed_at)):
        follow = standing.follow
        # A job that names its base starts with no copy, and would rather wait than pass by default.
        is_job = follow.address == address_in_environment() and not is_offline
        is_patient = is_job and (is_gate or not (standing.is_whole or standing.feed.failures))
        is_due = not is_offline and _is_due(standing, oldest) and (is_patient or time.monotonic() < deadline)
        if is_due or (is_patient and not standing.is_whole):
            from tenure.following.exchange import exchange

            # A sandbox may forbid writing the copy. It is then read as it is, and its age shows.
            with suppress(StorageError, OSError), closing(FollowedBase(follow, warn, progress)) as base:
                exchange(base, project, _IN_A_JOB if is_patient else _PATIENCE, is_hurried=not is_patient)
                standing = standing_of(follow, base.copy)
        if is_job and is_gate and not standing.is_whole:
            why = standing.feed.problem or f"Check that {follow.folder} can be written."
            raise UnavailableError(f"The facts of {follow.name} could not be fetched.", why)
        for warning in standing.warnings(since=began if is_gate and not is_offline else 0):
            warn(warning)


def _standings(project: Project) -> Iterator[Standing]:
    for follow in follows(project):
        # Opening the memory says what is wrong with a copy that cannot be read.
        with suppress(StorageError), closing(log_of(follow)) as copy:
            yield standing_of(follow, copy)


def _is_due(standing: Standing, oldest: float) -> bool:
    feed, now = standing.feed, time.time()
    if feed.failures:
        rest = min(_FIRST_REST << min(feed.failures - 1, 10), _LONGEST_REST)
        return not 0 <= now - feed.failed_at < rest
    return bool(standing.waiting) or not 0 <= now - feed.fetched_at < oldest
