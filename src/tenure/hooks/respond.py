"""From a payload to an answer. Nothing raises out of here: a failure goes to the log, and the answer so far stands."""

import json
import os
import time

from tenure.hooks import clients
from tenure.hooks.clients.client import Call, Client
from tenure.hooks.events import HANDLERS
from tenure.hooks.hook import Hook, Said, attempt
from tenure.model.errors import InvalidInputError, StorageError
from tenure.repo.place import Place, find_place
from tenure.sessions.keeping import open_journal
from tenure.sessions.settings import is_off
from tenure.store.session_journal import Journal

LARGEST_PAYLOAD = 50_000_000


class Response:
    def __init__(self, client: str, event: str, seconds: float = 60) -> None:
        self._named = client
        self._event = event
        self._until = time.monotonic() + seconds
        self._place: Place | None = None
        self._said = Said()
        self._call: Call | None = None
        self._readers: list[Client] = []

    def output(self) -> dict[str, object]:
        """The answer as it stands. Another thread may ask for it at any time."""
        answer: dict[str, object] = {}
        for client in self._readers if self._call else ():
            assert self._call
            answer |= client.answer(self._call, self._said.context(), self._said.notice)
        return answer

    @property
    def aside(self) -> str:
        """For standard error: a notice that the client's answer has no field for."""
        return "" if "systemMessage" in self.output() else self._said.notice

    def fail(self, message: str) -> None:
        from tenure.sessions import failures

        with attempt(lambda message: None):
            failures.log(self._place or self._find_place(None), self._named, self._event, message)

    def to_git(self, arguments: list[str]) -> None:
        with attempt(self.fail):
            if not is_off("TENURE_HOOKS") and (place := find_place(os.getcwd(), guess=False)):
                from tenure.hooks.git import learn

                self._place = place
                learn(place, self._event, arguments, self._until)

    def to_client(self, content: bytes) -> None:
        with attempt(self.fail):
            if not is_off("TENURE_HOOKS"):
                self._respond(content)

    def _respond(self, content: bytes) -> None:
        if self._named not in clients.NAMES or self._event not in HANDLERS:
            raise InvalidInputError("There is no such client or event.", "See `tenure-hook --help`.")
        named, payload = clients.load(self._named), _parsed(content)
        # Several clients also run Claude Code's hooks, with payloads of their own.
        client = clients.load(named.host(payload))
        call = client.read(self._event, payload)
        call.size, call.through = len(content), named.name
        self._readers, self._call = [named] if client.name == named.name else [named, client], call
        self._place = place = self._find_place(call)
        if not place:
            return
        hook = None
        try:
            with open_journal(place, self.fail) as journal:
                hook = self._hook(place, client, call, journal)
                HANDLERS[self._event](hook)
        except (StorageError, OSError) as error:
            self.fail(str(error))
            if not hook:  # What memory has to say does not depend on the journal.
                HANDLERS[self._event](self._hook(place, client, call, Journal(None)))

    def _hook(self, place: Place, client: Client, call: Call, journal: Journal) -> Hook:
        return Hook(place, client, call, journal, self._said, self.fail, self._until)

    def _find_place(self, call: Call | None) -> Place | None:
        """The agent's own folder tells worktrees apart. The client's project counts when the agent has wandered off."""
        folders = [call.folder, *call.roots] if call else []
        if not any(folders):
            folders = [os.getcwd()]
        for guess in (False, True) if call else (False,):
            for folder in reversed(folders) if guess else folders:
                if folder and (place := find_place(folder, guess=guess)):
                    return self._outermost(place, call.roots if call else [])
        return None

    def _outermost(self, place: Place, roots: list[str]) -> Place:
        """A step into a submodule does not leave the session's project."""
        for root in roots:
            if place.root.startswith(root + os.sep) and (outer := find_place(root, guess=False)):
                return place if outer.folder == place.folder else outer
        return place


def _parsed(content: bytes) -> dict[str, object]:
    if len(content) > LARGEST_PAYLOAD:
        raise InvalidInputError(f"Standard input is larger than the limit of {LARGEST_PAYLOAD:,} bytes.")
    try:
        payload = json.loads(content.decode(json.detect_encoding(content), errors="replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InvalidInputError(f"Standard input ({len(content):,} bytes) is not a JSON object.")
    return payload
