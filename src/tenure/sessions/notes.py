"""Notes that an agent or a person keeps for the length of a piece of work: `remember --session`."""

import time
from collections.abc import Callable

from tenure.model.errors import InvalidInputError
from tenure.model.events import new_id
from tenure.model.facts import Evidence, Fact
from tenure.model.sessions import NO_CLIENT
from tenure.model.times import instant_of
from tenure.repo.place import place_of
from tenure.repo.project import Project
from tenure.sessions.keeping import finish, open_journal, prune
from tenure.sessions.recorder import LONGEST_NOTE, Recorder
from tenure.sessions.settings import read_settings

_QUIET = 12 * 3600
"""Seconds without a hook, after which a session is not taken to be the one that is asking."""


def add_note(project: Project, text: str, kind: str, warn: Callable[[str], None]) -> tuple[Fact, bool]:
    """The note, and whether it is new.

    Neither a command nor a tool knows its session, so the note goes to the latest in this tree. If that is the wrong
    one, the hook that follows the call hands it over.
    """
    if not text.strip() or len(text) > LONGEST_NOTE:
        raise InvalidInputError(f"A session note has 1 to {LONGEST_NOTE:,} characters.", "Say it in a few sentences.")
    place, now = place_of(project), time.time()
    if not (settings := read_settings(place)).record:
        raise InvalidInputError(
            "Sessions are not recorded here, so the note was not kept.",
            "Leave out `session`, or see TENURE_SESSIONS and [sessions] in .tenure/config.toml.",
        )
    branch, head = place.position()
    with open_journal(place, warn) as journal, journal:
        live = (each for each in journal.sessions() if not each.ended and each.seen > now - _QUIET)
        own = (each for each in live if each.tree == place.root and (each.client != NO_CLIENT or each.branch == branch))
        session = next(own, None) or journal.begin(f"notes-{new_id()}", NO_CLIENT, place.root, now)
        known = {entry.text: entry for entry in journal.entries(session, "note")}
        recorder = Recorder(journal, session)
        kept = recorder.note(id := new_id(), text)
        if kept in known:
            id, now = known[kept].detail, known[kept].first
        else:
            recorder.save()
            journal.update(session, seen=now, branch=branch, head=head or session.head)
        if session.client == NO_CLIENT:  # There may be no hooks to do this.
            finish(place, recorder)
            prune(journal, settings.keep_days)
    when, source = instant_of(now), [Evidence("session", session.id)]
    note = Fact(id=id, kind=kind, text=kept, evidence=source, valid_from=when, recorded_at=when, origin="session")
    return note, kept not in known
