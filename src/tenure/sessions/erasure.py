"""Take what was forgotten out of the sessions: their records, their digests, and what search has made of them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from tenure.model.errors import StorageError
from tenure.model.sentence_ends import split_sentences
from tenure.repo import session_files
from tenure.repo.place import Place, place_of
from tenure.repo.project import Project
from tenure.sessions import digests
from tenure.sessions.checkpoint import checkpoint
from tenure.sessions.keeping import has_journal, open_journal
from tenure.sessions.recorder import Recorder
from tenure.sessions.settings import read_settings
from tenure.sessions.speech import words
from tenure.store.session_journal import Journal

_COMMON = frozenset(
    "the and for that this with from are was were has have had not but you our its use uses used using should must"  # noqa: SIM905
    " always never all any can will into when then than they them don't".split()
)
_SHARE = 0.7
"""A sentence that has this much of a forgotten one's words is taken to say it."""
_SHORTEST_PREFIX = 4
_CUT = 6
"""This many words in a row are known for the forgotten text, even where the rest of it was cut off."""


class _Forgotten:
    """A record is expendable, so this errs towards erasing."""

    def __init__(self, id: str, texts: Iterable[str]) -> None:
        said = [sentence for text in texts for line in text.splitlines() for sentence in split_sentences(line)]
        lists = [found for sentence in said if (found := words(sentence))]
        self._bags = [bag for found in lists if len(bag := {word for word in found if len(word) > 2} - _COMMON) > 1]
        self._phrases = {
            " ".join(found[at : at + _CUT]) for found in lists for at in range(max(len(found) - _CUT, 0) + 1)
        }
        # A key, a host or an account number is worth erasing wherever it stands.
        tokens = (token for sentence in said for token in re.findall(r"\w[\w.@-]{6,}\w", sentence))
        self._tokens = {
            id,
            *(token for token in tokens if re.search(r"\d", token) and not re.match(r"\d{4}-\d\d-", token)),
        }

    def is_in(self, text: str) -> bool:
        found = words(text.replace("\\n", " "))
        spaced, bag = f" {' '.join(found)} ", set(found)
        return (
            any(token in text for token in self._tokens)
            or any(f" {phrase} " in spaced for phrase in self._phrases)
            or any(len(own & bag) >= len(own) * _SHARE for own in self._bags)
        )

    def without(self, text: str) -> str:
        if not self.is_in(text):
            return text
        # A line of Tenure's goes whole: after the fact's text come its reason and its sources.
        lines = (line for line in text.split("\n") if not (self.is_in(line) and re.search(r"\[[\w.]{8,40}, ", line)))
        kept = "\n".join(" ".join(part for part in split_sentences(line) if not self.is_in(part)) for line in lines)
        # The forgotten sentence may have been broken over lines.
        return "" if any(f" {phrase} " in f" {' '.join(words(kept))} " for phrase in self._phrases) else kept.strip()


def find_note(project: Project, prefix: str) -> tuple[str, str] | None:
    """The id and the text of the session note whose id starts so."""
    place = place_of(project)
    if len(prefix) < _SHORTEST_PREFIX or not has_journal(place):
        return None
    with open_journal(place) as journal:
        notes = (note for session in journal.sessions() for note in journal.entries(session, "note"))
        found = {(note.detail, note.text) for note in notes if note.detail.startswith(prefix)}
    return found.pop() if len(found) == 1 else None


def erase(project: Project, id: str, texts: Iterable[str]) -> list[str]:
    """Erase whatever names the fact or says what it said. Gives warnings of what could not be reached."""
    place, forgotten = place_of(project), _Forgotten(id, texts)
    warnings: list[str] = []
    if not has_journal(place) and not session_files.digest_stamps(place):
        return warnings
    if has_journal(place):
        try:
            with open_journal(place, warnings.append) as journal:
                _erase_records(place, journal, forgotten)
                journal.scrub()
        except StorageError as error:
            warnings.append(f"The session records may still hold it. {error}")
    _erase_digests(place, forgotten, warnings.append)
    from tenure.search.erasure import erase as erase_from_search

    # All of it: search may still hold a record that has since been trimmed. It reads the rest again.
    erase_from_search(project, "sessions")
    return warnings


def _erase_records(place: Place, journal: Journal, forgotten: _Forgotten) -> None:
    is_on = read_settings(place).record
    for session in journal.sessions():
        # What a transcript holds is taken in first, or a later checkpoint would bring the words back.
        with suppress(OSError):
            checkpoint(place, Recorder(journal, session, is_on))
        with journal:
            for entry in journal.entries(session):
                text, detail = forgotten.without(entry.text), forgotten.without(entry.detail)
                if (text, detail) == (entry.text, entry.detail):
                    continue
                entry.text, entry.detail = text, detail
                if text and (detail or entry.kind != "note"):
                    journal.rewrite(entry)
                else:
                    journal.remove([entry])


def _erase_digests(place: Place, forgotten: _Forgotten, warn: Callable[[str], None]) -> None:
    session_files.remove_drafts(place)
    for name, digest in digests.readable(place, session_files.digest_stamps(place), warn):
        lists = {
            field: list(filter(None, map(forgotten.without, value)))
            for field, value in vars(digest).items()
            if isinstance(value, list)
        }
        rest = replace(digest, goal=forgotten.without(digest.goal), last_reply=forgotten.without(digest.last_reply))
        vars(rest).update(lists)
        if rest != digest:
            digests.save(place, name, rest)
