"""One call of a hook: its session, and what it may say."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from zlib import crc32

from tenure.hooks.clients.client import Call, Client
from tenure.model.errors import TenureError
from tenure.model.sessions import CLOSING, OPENING, Entry, Session
from tenure.repo.place import Place
from tenure.sessions.recorder import LIMITS, Recorder
from tenure.sessions.settings import Settings, read_settings
from tenure.sessions.speech import without_live_tags
from tenure.store.session_journal import Journal, JournalError

_ECHO = 10
"""Seconds within which the same event, through another client's settings, is taken for the same."""
_WORKING = ("session-start", "prompt", "after-tool")


class BusyError(TenureError):
    """The work would keep the user waiting. It is left to the next command or tool, and is no failure."""

    def __init__(self) -> None:
        super().__init__("There is too much to do for a hook.")


@contextmanager
def attempt(fail: Callable[[str], None]) -> Iterator[None]:
    """One part of a hook. If it fails, the others go on."""
    try:
        yield
    except BusyError:
        pass
    except Exception as error:  # noqa: BLE001 - a hook must fail open
        from tenure.sessions.failures import described

        fail(described(error))


class Said:
    def __init__(self) -> None:
        self.parts: list[str] = []
        """For the model."""
        self.notice = ""
        """For the user."""

    def context(self) -> str:
        text = without_live_tags("\n\n".join(self.parts))
        return text and f"{OPENING}\n{text}\n{CLOSING}"


class Hook:
    def __init__(
        self,
        place: Place,
        client: Client,
        call: Call,
        journal: Journal,
        said: Said,
        fail: Callable[[str], None],
        until: float,
    ) -> None:
        self.place = place
        self.client = client
        self.call = call
        self.journal = journal
        self.said = said
        self.fail = fail
        self.until = until
        """When the process will be ended, on the monotonic clock."""
        self.settings = Settings(record=False)
        with journal:
            with attempt(fail):
                self.settings = read_settings(place, journal)
            self.session = self._session()
            self.before = (self.session.seen, self.session.head)
            """When the session was last heard from, and at which commit."""
            self._arrive()
        self.recorder = Recorder(journal, self.session, self.settings.record)

    def _session(self) -> Session:
        id, now, root = self.call.session, time.time(), self.place.root
        if not id:  # Such a client has one session at a time in a tree.
            prefix = f"{self.client.name}@"
            own = (each for each in self.journal.sessions() if each.id.startswith(prefix) and each.tree == root)
            last = next(own, None)
            goes_on = last and (self.call.event != "session-start" or self.call.source in ("resume", "compact"))
            id = last.id if last and goes_on else f"{prefix}{time.time_ns()}"
        return self.journal.begin(id, self.client.name, root, now)

    def _arrive(self) -> None:
        session, call = self.session, self.call
        values: dict[str, str | float] = {"seen": time.time(), "ended": call.event == "session-end"}
        if self.client.name != "claude":  # which any client may pass for
            values["client"] = self.client.name
        if call.transcript and call.transcript != session.transcript and not call.agent and self.settings.record:
            values |= {"transcript": call.transcript, "transcript_read": 0}
        # The user may switch branch before closing the client, and that does not move the work.
        if call.event in _WORKING or not session.branch:
            branch, head = self.place.position()
            values |= {"tree": self.place.root, "branch": branch}
            values |= {"head": head} if head or branch != session.branch else {}
        if call.event in _WORKING:
            values |= {"calls": session.calls + 1, "volume": session.volume + call.size}
        self.journal.update(session, **values)

    def part(self) -> AbstractContextManager[None]:
        return attempt(self.fail)

    @property
    def can_say(self) -> bool:
        return self.call.is_heard and self.call.event in self.client.injects

    @property
    def room(self) -> int:
        """The bytes that may still be said."""
        return self.client.cap - len(self.said.context().encode(errors="replace")) - 2 * len(CLOSING) - 10

    def say(self, text: str) -> None:
        """Give text to the model now or, if this event cannot, at the next one that can."""
        if not self.can_say:
            self.keep("waiting", [text[: LIMITS["waiting"][1]]] if text else [])
            return
        content = text.encode(errors="replace")
        if len(content) > self.room:
            content = content[: max(self.room, 0)].rpartition(b"\n")[0]
        if content:
            self.said.parts.append(content.decode())

    def keep(self, kind: str, texts: Iterable[str], detail: str = "") -> list[str]:
        """Set these aside for a later hook. Gives those that were not there yet, which no parallel hook is given."""
        now = time.time()
        with self.journal:
            entries = (Entry(kind, text, detail, 0, now, now) for text in texts)
            new = [entry.text for entry in entries if self.journal.add(self.session, entry, renew=False)]
            self.journal.trim(self.session, {kind: LIMITS[kind][0]})
        return new

    def take(self, kind: str) -> list[str]:
        """What was set aside, which is then gone."""
        if not self.journal.entries(self.session, kind):
            return []
        with self.journal:
            self.journal.remove(entries := self.journal.entries(self.session, kind))
        return [entry.text for entry in entries]

    def key(self, *parts: object) -> str:
        """A subagent shares the session, but not its context."""
        text = ascii((self.call.agent, *parts)).encode()
        return f"{crc32(text):08x}{crc32(text[::-1]):08x}"

    def first_time(self, *parts: object, detail: str = "") -> bool:
        """True once in a session. If the journal cannot tell, it is better said twice than never."""
        try:
            return bool(self.keep("told", [self.key(*parts)], detail))
        except JournalError:
            return True

    def is_echo(self) -> bool:
        """Whether this event has just been answered through another client's settings."""
        key, now = self.key(self.call.event), time.time()
        with self.journal:
            for entry in self.journal.entries(self.session, "told"):
                if entry.text == key and entry.detail != self.call.through and now - entry.last < _ECHO:
                    return True
            self.journal.add(self.session, Entry("told", key, self.call.through, 0, now, now))
        return False
