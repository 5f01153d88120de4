"""What a model is told when it has no context: at the start of a session, and after a compaction."""

import time
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from tenure.briefing.budget import Section
from tenure.hooks import changes, ending
from tenure.hooks.hook import BusyError, Hook
from tenure.hooks.knowledge import is_new_commit, listed
from tenure.hooks.patience import impatient
from tenure.hooks.wording import fitted, thread_text
from tenure.memory.reader import open_memory
from tenure.memory.records import Record
from tenure.model.facts import IN_FORCE, plain
from tenure.model.sessions import Session
from tenure.model.tokens import CHARACTERS_PER_TOKEN
from tenure.repo import refs
from tenure.repo.session_files import digest_stamps
from tenure.sessions import digests
from tenure.sessions.checkpoint import checkpoint
from tenure.sessions.keeping import prune
from tenure.sessions.threads import Thread, thread_of

_BRIEF = 1000
"""In tokens."""
_OPEN_WORK, _FACTS_AGAIN = 3_000, 1_200
"""In bytes."""
_MOST_DIGESTS = 200
_LATEST = 20
_FILES_IN_FOCUS = 5
_MOST_FACTS = 12


class _Last(NamedTuple):
    """The last session that did any work."""

    client: str
    seen: float
    head: str
    thread: Thread
    session: Session | None = None


def begin(hook: Hook) -> None:
    journal, own = hook.journal, hook.session
    if hook.place.git_dir and not own.head:
        journal.update(own, head=refs.position(hook.place.project())[1])
    # A session that died cannot be told from one that is still going, so each is finished as far as it has got.
    unfinished = [each for each in journal.sessions() if each.digested < each.seen and each.number != own.number]
    ending.write_digests(hook, unfinished, time.monotonic() + 1)
    last = None
    with hook.part():
        last = _last(hook)
        if last:
            _offer_open_work(hook, last)
    since = _since(hook, last)
    told = len(hook.said.parts)
    _brief(hook, min(_BRIEF, (hook.room - changes.ROOM) // CHARACTERS_PER_TOKEN))
    # The brief goes first, though it is made later: if time runs out on it, the open work is still said.
    hook.said.parts = hook.said.parts[told:] + hook.said.parts[:told]
    with hook.part():
        hook.say(changes.changes_since(hook, since) if since else "")
    with hook.part():
        hook.say(ending.reminder(hook.place))
    with hook.part():
        ending.propose(
            hook, [each for each in journal.sessions()[:_LATEST] if each.number != own.number], time.monotonic() + 1
        )
    with hook.part():
        prune(journal, hook.settings.keep_days)


def restore(hook: Hook) -> None:
    hook.journal.update(hook.session, volume=0)
    with hook.part():
        checkpoint(hook.place, hook.recorder, time.monotonic() + 1)
    thread = thread_of(hook.journal, hook.session)
    if hook.settings.record and thread != Thread():
        heading = "This session so far, as Tenure recorded it. `tenure search --in sessions` finds the rest."
        hook.say(thread_text(heading, thread, hook.room - _FACTS_AGAIN, is_brief=False))
    # The facts went with the rest of the context.
    with hook.part(), open_memory(hook.place.project(), progress=impatient(hook.until)) as memory:
        facts = memory.in_force(_MOST_FACTS, paths=[*thread.changed, *thread.read][:_FILES_IN_FOCUS])
        beyond = max(memory.count_in_force() - len(facts), 0)
        section = Section("Facts in force:", listed(facts, 200), 1, "+{} not shown: see `recall`", beyond)
        hook.say(fitted([section], min(hook.room, 2 * _FACTS_AGAIN)))


def _last(hook: Hook) -> _Last | None:
    if not hook.settings.record:
        return None
    own, sessions = hook.session, hook.journal.sessions()
    for session in sorted(sessions, key=lambda each: -(hook.before[0] if each.number == own.number else each.seen)):
        is_here = session.branch == own.branch and (own.branch != "HEAD" or session.tree == own.tree)
        if is_here and (thread := thread_of(hook.journal, session)).has_work():
            seen, head = hook.before if session.number == own.number else (session.seen, session.head)
            return _Last(session.client, seen, head, thread, session)
    names = sorted(digest_stamps(hook.place), reverse=True)[:_MOST_DIGESTS]
    for _, digest in digests.readable(hook.place, names, hook.fail):
        if digest.branch == own.branch:
            return _Last(
                digest.client, datetime.fromisoformat(digest.ended_at).timestamp(), digest.head, digest.thread()
            )
    return None


def _since(hook: Hook, last: _Last | None) -> changes.Since | None:
    """The last session with work on this branch, or else any in this tree."""
    if last:
        return changes.Since(last.seen, last.head)
    others = (each for each in hook.journal.sessions() if each.number != hook.session.number)
    other = next((each for each in others if each.tree == hook.place.root), None)
    return changes.Since(other.seen, other.head) if other else None


def _offer_open_work(hook: Hook, last: _Last) -> None:
    own = hook.session
    if last.session and last.session.number < own.number:
        hook.journal.update(own, follows=last.session.number)
    where = f" on {plain(own.branch)}" if own.branch else ""
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(last.seen))
    heading = f"## The last session{where} ({plain(last.client)}, {when})\nThe user may go on with this, or may not."
    hook.say(thread_text(heading, last.thread, _OPEN_WORK, is_brief=True))


def _brief(hook: Hook, tokens: int) -> None:
    from tenure.briefing.compose import compose

    with hook.part():
        is_new_commit(hook)  # A brief learns what is new.
        try:
            project, progress = hook.place.project(), impatient(hook.until)
            hook.say(compose(project, "", (), tokens, progress, lambda _: None, is_hurried=True).text)
        except BusyError:
            hook.say(_without_index(hook))


def _without_index(hook: Hook) -> str:
    lines = ["Tenure's index of this project is not ready, so there is no brief yet. `tenure brief` makes both."]
    with suppress(BusyError), open_memory(hook.place.project(), progress=impatient(hook.until)) as memory:
        for base in memory.bases:
            now = base.now()
            records = map(Record.unpacked, base.view.ranked("counted", now, _MOST_FACTS))
            facts = memory.present(base, records, now, check_code=False)
            lines += listed(fact for fact in facts if fact.status in IN_FORCE)
    return "\n".join(lines)
