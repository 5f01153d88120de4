"""Sessions as search sees them: the records of recent ones, and the digests of those whose records have expired."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from tenure.model.errors import StorageError
from tenure.model.passages import Feed, Passage
from tenure.model.sessions import Session
from tenure.model.times import instant_of
from tenure.repo.place import Place, place_of
from tenure.repo.project import Project
from tenure.repo.session_files import digest_stamps
from tenure.sessions import digests
from tenure.sessions.keeping import has_journal, open_journal
from tenure.store.session_journal import Journal

_TITLES = {
    "request": "The user said",
    "reply": "The agent said",
    "finding": "Finding",
    "instruction": "The user's instruction",
    "note": "Note",
    "summary": "Summary at a compaction",
    "command": "Command",
    "error": "Error",
    "answer": "Tenure answered",
    "changed": "Files changed",
    "read": "Files read",
}


@contextmanager
def open_feed(project: Project, graph: object, warn: Callable[[str], None]) -> Iterator[Feed]:
    """A session's key is the name of its digest, whether or not it has one yet."""
    place = place_of(project)
    with ExitStack() as stack:
        try:
            journal = stack.enter_context(open_journal(place, warn)) if has_journal(place) else None
        except StorageError as error:
            warn(str(error))
            journal = None
        recent = {digests.name_of(session): session for session in (journal.sessions() if journal else [])}

        def stamps() -> dict[str, str]:
            known = journal.stamps(_TITLES) if journal else {}
            return digest_stamps(place) | {
                key: known[each.number] for key, each in recent.items() if each.number in known
            }

        def passages(keys: Sequence[str]) -> Iterator[tuple[str, Iterable[Passage]]]:
            for key in keys:
                recorded = list(_recorded(journal, recent[key])) if journal and key in recent else []
                yield key, recorded or _digested(place, key, warn)

        yield Feed(area="sessions", stamps=stamps, passages=passages, version="1")


def _passage(session: str, text: str, title: str, time: str) -> Passage:
    return Passage(text, f"session:{session}", title=title, time=time, cited_as=[f"session:{session}"])


def _recorded(journal: Journal, session: Session) -> Iterator[Passage]:
    entries = journal.entries(session, *_TITLES)
    talk = "\n".join(entry.text for entry in entries if entry.kind in ("request", "reply")).replace("**", "")
    for entry in entries:
        # A sentence that was picked out stands alone only when its message is no longer kept.
        if entry.kind in ("changed", "read") or (entry.kind in ("finding", "instruction") and entry.text in talk):
            continue
        text = {
            "command": f"{entry.text} ({entry.detail})",
            "answer": f"{entry.detail}\n{entry.text}",
            "note": f"{entry.text} [{entry.detail}]",
        }.get(entry.kind, entry.text)
        yield _passage(session.id, text, _TITLES[entry.kind], instant_of(entry.first))
    for kind in ("changed", "read"):
        if paths := [entry.text for entry in entries if entry.kind == kind]:
            yield _passage(session.id, "\n".join(paths), _TITLES[kind], instant_of(session.seen))


def _digested(place: Place, key: str, warn: Callable[[str], None]) -> Iterator[Passage]:
    for _, digest in digests.readable(place, [key], warn):
        parts = {
            "Goal": [digest.goal],
            _TITLES["request"]: digest.requests,
            _TITLES["instruction"]: digest.instructions,
            _TITLES["note"]: digest.notes,
            _TITLES["finding"]: digest.findings,
            _TITLES["changed"]: ["\n".join(digest.changed)],
            _TITLES["error"]: digest.failing,
            _TITLES["reply"]: [digest.last_reply],
        }
        titles = {text: title for title, texts in parts.items() for text in texts if text}
        yield from (
            _passage(digest.session, text, f"Digest > {title}", digest.ended_at) for text, title in titles.items()
        )
