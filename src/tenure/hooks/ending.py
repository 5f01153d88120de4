"""What is left behind by a session: a digest, proposed facts, and a reminder to commit what was remembered."""

import time
from collections.abc import Sequence
from contextlib import suppress

from tenure.hooks.hook import Hook
from tenure.model.errors import GitError
from tenure.model.facts import Evidence
from tenure.model.sessions import Session
from tenure.repo.event_files import MEMORY_FOLDER, EventFiles
from tenure.repo.place import Place
from tenure.sessions.checkpoint import checkpoint
from tenure.sessions.keeping import finish
from tenure.sessions.recorder import Recorder


def reminder(place: Place) -> str:
    """Empty if every memory file is committed."""
    files = EventFiles(place.project())
    if not place.git_dir or not (waiting := set(files.stamps())):
        return ""
    with suppress(GitError):  # There may be no commit yet.
        waiting -= files.in_commit("HEAD")
    count, verb = ("1 memory file", "is") if len(waiting) == 1 else (f"{len(waiting)} memory files", "are")
    text = f"Tenure: {count} in {MEMORY_FOLDER}/ {verb} not yet committed. Uncommitted memory does not reach the team."
    return text if waiting else ""


def write_digests(hook: Hook, sessions: Sequence[Session], until: float) -> None:
    """What is not done by `until` is left to the next session."""
    for session in sessions:
        recorder, is_whole = Recorder(hook.journal, session, hook.settings.record), True
        with hook.part():
            is_whole = checkpoint(hook.place, recorder, until)
        with hook.part():
            finish(hook.place, recorder, is_whole)
        if time.monotonic() > until:
            return


def propose(hook: Hook, sessions: Sequence[Session], until: float) -> int:
    """Keep what sounds like a lasting rule as a proposed fact, and say how many. Each message is read once."""
    count = 0
    for session in sessions if hook.settings.record else ():
        unread = [each for each in hook.journal.entries(session, "request", "reply") if each.number > session.extracted]
        if not unread:
            continue
        from tenure.sources.extraction.rules import claims_in

        claims = []
        for entry in sorted(unread, key=lambda each: each.number):
            claims += claims_in(entry.text, "user" if entry.kind == "request" else "agent")
            if time.monotonic() > until:
                break
        if claims:
            from tenure.hooks.patience import impatient
            from tenure.memory.reader import open_memory
            from tenure.sources.extraction.keep import keep

            with open_memory(hook.place.project(), progress=impatient(hook.until)) as memory:
                kept = keep(memory, claims, [Evidence("session", session.id)])
            count += len(kept.new)
        hook.journal.update(session, extracted=entry.number)
        if time.monotonic() > until:
            break
    return count
