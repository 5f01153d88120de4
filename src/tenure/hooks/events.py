"""What each event does. It records first, and imports what it needs to answer only if there may be an answer."""

from collections.abc import Callable

from tenure.hooks.hook import Hook
from tenure.model.sessions import NOTED
from tenure.model.text import storable
from tenure.store.session_journal import JournalError, is_damage

_MEMORY_FOLDER = ".tenure/memory"
_BELIEVED_AT_FIRST = 2
_CALLS_BETWEEN_COMPACTIONS = 4
_VOLUME_OF_A_CONTEXT = 400_000


def session_start(hook: Hook) -> None:
    from tenure.hooks import start

    if hook.is_echo():
        return
    if hook.call.source == "compact":
        hook.journal.update(hook.session, restored=hook.session.compactions)
        start.restore(hook)
    else:
        start.begin(hook)


def prompt(hook: Hook) -> None:
    from tenure.hooks.proposals import proposals_in

    hook.recorder.request(hook.call.text)
    _save(hook)
    with hook.part():
        if proposals := proposals_in(hook.call.text):
            from tenure.hooks.objections import object_to

            object_to(hook, proposals)
    _catch_up(hook)


def after_tool(hook: Hook) -> None:
    from tenure.sessions.tools import action_of

    call, recorder = hook.call, hook.recorder
    action, errors = action_of(hook.place, call.folder, call.tool, call.arguments), []
    if action.command:
        from tenure.sessions import outcomes

        outcome = outcomes.outcome(action.command, output := outcomes.ends(call.output), call.failed)
        errors = outcomes.error_lines(output) if outcome == outcomes.FAILED else []
        recorder.command(action.command, outcome, "\n".join(errors[:3]))
    changed = [] if call.failed and not action.command else action.changed
    recorder.files("read", [] if call.failed else action.read)
    recorder.files("changed", changed)
    if action.asked or "tenure " in action.command:
        _note_answer(hook, action.asked)
    _save(hook)
    if errors:
        with hook.part():
            from tenure.hooks.fixes import offer_fix

            offer_fix(hook, action.command, errors)
    if changed:
        with hook.part():
            from tenure.hooks.edits import review

            review(hook, changed)
    _catch_up(hook)


def pre_compact(hook: Hook) -> None:
    from tenure.sessions.checkpoint import checkpoint

    session = hook.session
    hook.journal.update(session, announcements=session.announcements + 1)
    if _will_compact(hook):
        hook.journal.update(session, compactions=session.compactions + 1)
    hook.recorder.summary(hook.call.text)
    _save(hook)
    checkpoint(hook.place, hook.recorder, hook.until - 1)


def stop(hook: Hook) -> None:
    hook.recorder.reply(hook.call.text)
    _save(hook)
    # The end of a turn is the last moment that most clients show. Git is asked only when the folder has changed.
    if (changed := hook.place.changed_at(_MEMORY_FOLDER)) and hook.first_time("reminder", changed):
        from tenure.hooks.ending import reminder

        hook.said.notice = reminder(hook.place)


def session_end(hook: Hook) -> None:
    from tenure.hooks import ending

    with hook.part():
        hook.said.notice = "" if hook.is_echo() else ending.reminder(hook.place)
    ending.write_digests(hook, [hook.session], hook.until - 1.5)
    if count := ending.propose(hook, [hook.session], hook.until - 1):
        proposed = f"Tenure: this session left {count} proposed fact{'s' * (count > 1)} for `tenure review`."
        hook.said.notice = f"{hook.said.notice}\n{proposed}".strip()


def _save(hook: Hook) -> None:
    """What could not be recorded is still answered, unless the journal is damaged and must be started again."""
    try:
        hook.recorder.save()
    except JournalError as error:
        if is_damage(error):
            raise
        hook.fail(f"An event was not recorded: {error}.")


def _note_answer(hook: Hook, asked: str) -> None:
    output = hook.call.output
    if note := output.partition(f"{NOTED} [")[2].partition("]")[0]:
        hook.journal.hand_over("note", storable(note), hook.session)
    # What a search of sessions gave is in the record already, and what was forgotten must not return to it.
    elif asked and not {"search", "forget", "export"}.intersection(asked.split()[:3]):
        hook.recorder.answer(asked, output)


def _will_compact(hook: Hook) -> bool:
    """A client that announces a compaction at every step is believed only once a context's worth has gone by."""
    session = hook.session
    return (
        not hook.client.announces_early
        or hook.call.source == "manual"
        or session.announcements <= _BELIEVED_AT_FIRST
        or session.calls >= _CALLS_BETWEEN_COMPACTIONS * session.announcements
        or session.volume >= _VOLUME_OF_A_CONTEXT
    )


def _catch_up(hook: Hook) -> None:
    """Say what an earlier event could not."""
    if not hook.can_say or hook.call.agent:
        return
    for text in hook.take("waiting"):
        hook.say(text)
    session = hook.session
    if session.restored < session.compactions and hook.first_time("restored", session.compactions):
        from tenure.hooks.start import restore

        hook.journal.update(session, restored=session.compactions)
        restore(hook)


HANDLERS: dict[str, Callable[[Hook], None]] = {
    "session-start": session_start,
    "prompt": prompt,
    "after-tool": after_tool,
    "pre-compact": pre_compact,
    "stop": stop,
    "session-end": session_end,
}
