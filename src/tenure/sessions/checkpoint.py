"""Take in what a session's transcript has gained: above all, what the agent said between its tool calls."""

import time

from tenure.repo.place import Place
from tenure.repo.session_files import lines_after
from tenure.sessions.recorder import Recorder
from tenure.sessions.tools import action_of
from tenure.sessions.transcripts import Turn, parsed, read_transcript, turns_in

_SAVED_EVERY = 500_000
"""Bytes. A hook that runs out of time leaves the rest to the next."""
_LARGEST_DOCUMENT = 20_000_000


def checkpoint(place: Place, recorder: Recorder, until: float = float("inf")) -> bool:
    """Whether the end was reached by `until`, on the monotonic clock."""
    session = recorder.session
    if not session.transcript or not recorder.is_on:
        return True
    reader = Recorder(recorder.journal, session)
    reader.time = session.started
    reached = session.transcript_read
    if session.transcript.endswith(".json"):  # one document, which is written afresh each time
        lines = (line for line, end in lines_after(session.transcript, 0) if end <= _LARGEST_DOCUMENT)
        turns = read_transcript(b"".join(lines).decode(errors="replace"))
        for turn in turns[reached if reached <= len(turns) else 0 :]:
            _take(place, reader, turn)
        _save(reader, len(turns))
        return True
    for line, end in lines_after(session.transcript, reached):
        record = parsed(line.decode("utf-8-sig", errors="replace"))
        if record is None and not line.endswith(b"\n"):
            break  # It is still being written.
        for turn in turns_in(record):
            _take(place, reader, turn)
        reached = end
        if (is_late := time.monotonic() > until) or reached - session.transcript_read > _SAVED_EVERY:
            _save(reader, reached)
            if is_late:
                return False
    _save(reader, reached)
    return True


def _take(place: Place, reader: Recorder, turn: Turn) -> None:
    reader.time = min(turn.time or reader.session.seen, reader.session.seen)
    if turn.role == "tool":
        action = action_of(place, "", turn.text, turn.arguments)
        reader.files("read", action.read)
        reader.files("changed", action.changed)
    else:
        {"user": reader.request, "assistant": reader.reply, "summary": reader.summary}[turn.role](turn.text)


def _save(reader: Recorder, reached: int) -> None:
    if reached != reader.session.transcript_read:
        with reader.journal:
            reader.save()
            reader.journal.update(reader.session, transcript_read=reached)
