"""Send a followed base what it lacks, and fetch what is new. Any number of processes may do so at once."""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tenure.following.client import Client, connect
from tenure.memory import codec
from tenure.memory.followed import FollowedBase
from tenure.model.errors import (
    InvalidInputError,
    NewerFormatError,
    RefusedError,
    StorageError,
    TenureError,
    UnavailableError,
)
from tenure.model.facts import printable
from tenure.repo.project import Project, make_private_folder
from tenure.store.event_log import Entry, Placement
from tenure.store.followed_log import Unsent

_MOST_SENT, _LARGEST_SENT = 200, 99_000
"""In one request: events, and their characters."""
_IN_A_HURRY = 250
"""Events in a page that even a slow line brings in time."""
_LONGEST_REASON = 500


@dataclass
class Exchanged:
    sent: int = 0
    received: int = 0
    refused: dict[str, str] = field(default_factory=dict)
    """The reason for each write that was refused this time."""
    failure: TenureError | None = None


def join(base: FollowedBase, project: Project) -> None:
    """Make the copy if there is none, and note that this clone uses it."""
    base.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private_folder(base.folder)
    base.copy.add_follower(os.fsencode(project.clone_folder))


def exchange(
    base: FollowedBase, project: Project, patience: float, *, is_hurried: bool = False, settle: Collection[str] = ()
) -> Exchanged:
    """Each request has `patience` seconds and, if hurried, none starts after as long. A failure is given back."""
    join(base, project)
    done = Exchanged()
    try:
        with connect(base.follow.address, patience) as client:
            turn = _Turn(base, client, done, time.monotonic() + patience if is_hurried else None)
            try:
                turn.send(settle)
            except UnavailableError as error:
                # A write that the server chokes on must not stop the reading too.
                if not turn.has_time:
                    raise
                done.failure = error
            turn.fetch()
    except (UnavailableError, RefusedError, InvalidInputError, NewerFormatError) as error:
        done.failure = error
    if done.failure:
        base.copy.note_failure(time.time(), str(done.failure))
    else:
        base.copy.note_success()
    # Folding now spares the next hook the work.
    base.catch_up()
    erase_remains(base)
    return done


class _Turn:
    def __init__(self, base: FollowedBase, client: Client, done: Exchanged, deadline: float | None) -> None:
        self.base, self.copy, self.client, self.done, self.deadline = base, base.copy, client, done, deadline
        self.has_time = True

    def _call(self, operation: str, **arguments: Any) -> dict[str, Any]:
        began, patience = time.monotonic(), self.client.patience
        try:
            return self.client.call(operation, arguments)
        finally:
            ended = time.monotonic()
            self.has_time = ended - began < patience and (self.deadline is None or ended < self.deadline)

    def send(self, settle: Collection[str]) -> None:
        for batch in _batches(self.copy.waiting()):
            ids = [each.id for each in batch]
            try:
                content = "\n".join(each.body for each in batch)
                reply = self._call("events add", content=content, settle=[id for id in ids if id in settle])
                refused = {ids[each["line"] - 1]: str(each["reason"]) for each in reply["refused"]}
                forgotten = [id for id in ids if id in reply["forgotten"]]
                self.done.sent += len(reply["added"])
            except RefusedError as error:
                refused, forgotten = dict.fromkeys(ids, error.problem), []
            except (LookupError, TypeError):
                raise self._garbled() from None
            if forgotten:
                self.copy.discard(forgotten)
            if refused := {id: printable(reason[:_LONGEST_REASON]) for id, reason in refused.items()}:
                self.copy.hold(refused)
                self.done.refused |= refused
            if not self.has_time:
                return

    def fetch(self) -> None:
        """What has arrived is kept page by page, so even a large base gets here by short turns."""
        while self.has_time:
            after, asked_at = self.copy.feed().cursor, time.time()
            reply = self._call("events list", after=after or None, limit=_IN_A_HURRY if self.deadline else None)
            events, cursor, has_more = reply.get("events"), reply.get("cursor"), reply.get("more")
            if not (isinstance(events, list) and isinstance(cursor, str) and cursor) or (has_more and cursor == after):
                raise self._garbled()
            entries = list(map(self._entry, events))
            if self.copy.receive(entries, after, cursor, is_afresh=bool(reply.get("afresh"))):
                self.done.received += len(entries)
                if not has_more:
                    self.copy.note_fetched(asked_at, cursor)
                    self._drop_idle_undoing(cursor)
                    return
                self.base.projector.progress(f"Fetching {self.base.name}", self.done.received, 0)

    def _drop_idle_undoing(self, cursor: str) -> None:
        """An `undo` names no fact, so the server refuses one whose fact it has forgotten. Nothing is left to undo."""
        undoing = {each.id: ids for each in self.copy.refused() if (ids := codec.from_log(each.body).undoes)}
        if not undoing:
            return
        with self.copy.writing():
            here = {each.id for each in self.copy.refused()}
            here |= {each.id for each in self.copy.entries(name for ids in undoing.values() for name in ids)}
            idle = [id for id, ids in undoing.items() if here.isdisjoint(ids)]
            # Another process may have begun to fetch afresh.
            if idle and self.copy.feed().cursor == cursor:
                self.copy.discard(idle)
                self.done.refused = {id: reason for id, reason in self.done.refused.items() if id not in idle}

    def _entry(self, content: Any) -> Entry:
        """A server's word is checked and redacted like anybody's."""
        try:
            event = codec.from_content(content)
        except NewerFormatError as error:
            raise codec.newer_format(f"An event of {self.base.name}", error) from None
        except InvalidInputError as error:
            raise InvalidInputError(f"An event of {self.base.name} cannot be read. {error.problem}") from None
        return Entry(event.id, event.type, event.subject, event.packed(), Placement())

    def _garbled(self) -> UnavailableError:
        return UnavailableError(f"{self.client.address.server} gave a reply that is not Tenure's.")


def _batches(unsent: Sequence[Unsent]) -> Iterator[list[Unsent]]:
    batch: list[Unsent] = []
    size = 0
    for each in unsent:
        if batch and (len(batch) == _MOST_SENT or size + len(each.body) > _LARGEST_SENT):
            yield batch
            batch, size = [], 0
        batch.append(each)
        size += len(each.body)
    if batch:
        yield batch


def erase_remains(base: FollowedBase) -> None:
    """Leave no byte of what was dropped. If another process is in the way, the next exchange does it."""
    if base.copy.feed().has_remains:
        from tenure.memory import meaning

        identity = base.copy.state()[0]
        with suppress(StorageError):
            base.scrub()
            meaning.sweep(base)
            base.copy.note_scrubbed(identity)
