"""Open the journal, and keep it within its bounds."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from tenure.model.errors import StorageError
from tenure.repo.place import Place
from tenure.sessions.recorder import Recorder
from tenure.store import session_journal
from tenure.store.session_journal import JOURNAL, Journal, JournalError

_MOST_SESSIONS = 200
_LARGEST_JOURNAL = 50_000_000
_DAY = 86_400
_WORK = ("request", "reply", "note", "changed")


def has_journal(place: Place) -> bool:
    return os.path.exists(os.path.join(place.folder, JOURNAL))


@contextmanager
def open_journal(place: Place, warn: Callable[[str], None] | None = None) -> Iterator[Journal]:
    """Given `warn`, a journal that is damaged is started again. Otherwise it is left as it is."""
    path = place.file(JOURNAL)
    try:
        try:
            journal = Journal(path)
        except JournalError as error:
            if not warn or not session_journal.is_damage(error):
                raise
            warn(f"{path} was damaged ({error}), and was started again. The digests of ended sessions are unharmed.")
            session_journal.discard(path)
            journal = Journal(path)
        with closing(journal):
            yield journal
    except JournalError as error:
        if not session_journal.is_damage(error):
            raise StorageError(f"Cannot use {path}: {error}.", "Check the free space, then try again.") from error
        if warn:
            session_journal.discard(path)
        remedy = "It is started again by the next hook. The digests of ended sessions are unharmed."
        raise StorageError(f"{path} is damaged: {error}.", remedy) from error


def finish(place: Place, recorder: Recorder, is_whole: bool = True) -> None:
    """Write a session's digest, as far as it has got. It is written again if the session goes on."""
    from tenure.sessions import digests
    from tenure.sessions.threads import thread_of

    journal, session = recorder.journal, recorder.session
    if recorder.is_on and journal.entries(session, *_WORK) and (thread := thread_of(journal, session)).has_work():
        digests.save(place, digests.name_of(session), digests.digest_of(session, thread))
    if is_whole:
        journal.update(session, digested=session.seen)


def prune(journal: Journal, keep_days: int) -> None:
    """Drop the oldest sessions. One that has no digest yet stays until it has."""
    sessions, oldest = journal.sessions(), time.time() - keep_days * _DAY
    for count in range(len(sessions), 0, -1):
        session = sessions[count - 1]
        if session.seen >= oldest and count <= _MOST_SESSIONS and (count == 1 or journal.size() <= _LARGEST_JOURNAL):
            return
        if session.digested >= session.seen:
            journal.drop(session)
