"""What stays of a session for good: one small JSON file. The format is described in docs/sessions.md."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from zlib import crc32

from tenure.model.errors import NewerFormatError, StorageError
from tenure.model.sessions import Session
from tenure.model.text import clipped
from tenure.model.times import instant_of
from tenure.repo import session_files
from tenure.repo.place import Place
from tenure.sessions.threads import Thread

FORMAT = 1
_WIDTH = 400
_NOTE_WIDTH = 1_000


@dataclass(kw_only=True)
class Digest:
    session: str = ""
    client: str = ""
    branch: str = ""
    head: str = ""
    started_at: str = ""
    ended_at: str = ""
    goal: str = ""
    requests: list[str] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    failing: list[str] = field(default_factory=list)
    last_reply: str = ""

    def thread(self) -> Thread:
        return Thread(**{each.name: getattr(self, each.name) for each in fields(Thread) if hasattr(self, each.name)})


def name_of(session: Session) -> str:
    """Names sort by when the session began. One that is resumed after its record has expired gets a second digest."""
    return f"{datetime.fromtimestamp(session.started, UTC):%Y%m%dT%H%M%S}-{crc32(session.id.encode()):08x}.json"


def digest_of(session: Session, thread: Thread) -> Digest:
    def first(texts: list[str], most: int, width: int = _WIDTH) -> list[str]:
        return [clipped(text, width) for text in texts[:most]]

    return Digest(
        session=session.id,
        client=session.client,
        branch=session.branch,
        head=session.head,
        started_at=instant_of(session.started),
        ended_at=instant_of(session.seen),
        goal=clipped(thread.goal, _NOTE_WIDTH),
        requests=first(thread.requests, 3),
        instructions=first(thread.instructions, 10),
        notes=first(thread.notes, 30, _NOTE_WIDTH),
        findings=first(thread.findings, 10),
        changed=first(thread.changed, 30),
        failing=first(thread.failing, 3),
        last_reply=clipped(thread.last_reply, _WIDTH),
    )


def save(place: Place, name: str, digest: Digest) -> None:
    text = json.dumps({"format": FORMAT, **asdict(digest)}, ensure_ascii=False, indent=1)
    session_files.write_digest(place, name, f"{text}\n".encode(errors="replace"))


def load(place: Place, name: str) -> Digest:
    path = session_files.digest_path(place, name)
    try:
        stored = json.loads(session_files.read_digest(place, name))
        if stored["format"] > FORMAT:
            raise NewerFormatError(f"{path} is in digest format {stored['format']}.", "Upgrade Tenure to read it.")
        digest = Digest(**{each.name: stored[each.name] for each in fields(Digest) if each.name in stored})
        for value, empty in zip(vars(digest).values(), vars(Digest()).values(), strict=True):
            if type(value) is not type(empty) or not all(isinstance(part, str) for part in value):
                raise ValueError("a field has the wrong type")
        datetime.fromisoformat(digest.ended_at)
    except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise StorageError(f"The digest {path} cannot be read: {error}.", "Mend it, or delete it.") from None
    return digest


def readable(place: Place, names: Iterable[str], warn: Callable[[str], None]) -> Iterator[tuple[str, Digest]]:
    """One that cannot be read is named in a warning, and left as it is."""
    for name in names:
        try:
            yield name, load(place, name)
        except StorageError as error:
            warn(str(error))
