"""How the hooks and the session store are doing, for `doctor`."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tenure.model.errors import TenureError
from tenure.model.sessions import NO_CLIENT
from tenure.model.times import clock, instant_of, shifted
from tenure.repo import session_files
from tenure.repo.place import Place, place_of
from tenure.repo.project import Project
from tenure.sessions import digests
from tenure.sessions.keeping import has_journal, open_journal
from tenure.sessions.settings import is_off, read_settings

_RECENT_DAYS = 7


@dataclass(frozen=True)
class Failure:
    time: str
    client: str
    event: str
    message: str


@dataclass(frozen=True)
class Health:
    recording: bool
    problem: str | None
    """What is wrong with the settings, the journal or a digest, and its remedy."""
    sessions: int
    digests: int
    last_heard: dict[str, str]
    """When each client's hook last fired."""
    log: Path
    failures: list[Failure]
    """Those of the last week, the oldest first."""


def health(project: Project) -> Health:
    place, problems = place_of(project), list[str]()
    recording, sessions = False, []
    try:
        recording = read_settings(place).record and not is_off("TENURE_HOOKS")
        if has_journal(place):
            with open_journal(place) as journal:
                sessions = journal.sessions()
                if not journal.is_sound():
                    problems.append(f"The session journal in {place.folder} is damaged. Delete sessions.db.")
    except TenureError as error:
        problems.append(str(error))
    kept = sum(1 for _ in digests.readable(place, session_files.digest_stamps(place), problems.append))
    heard = {each.client: instant_of(each.seen) for each in reversed(sessions) if each.client != NO_CLIENT}
    log = Path(place.folder, session_files.FAILURES)
    return Health(recording, next(iter(problems), None), len(sessions), kept, heard, log, _failures(place))


def _failures(place: Place) -> list[Failure]:
    failures, since = [], shifted(clock(), days=-_RECENT_DAYS)
    for line in session_files.logged_failures(place):
        with suppress(ValueError, TypeError):
            if (failure := Failure(**json.loads(line))).time >= since:
                failures.append(failure)
    return failures
