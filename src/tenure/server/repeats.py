"""The header Idempotency-Key: a write that comes again is not made again, and gets its first reply."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from tenure.model.errors import InvalidInputError, TenureError, UnavailableError
from tenure.server.errors import KeyReusedError
from tenure.server.service import Service
from tenure.store.team import requests
from tenure.store.team.bases import BaseRow, lock_base
from tenure.store.team.requests import Claim, RepeatedError

KEY_FORM = r"[!-~]{1,200}"
_MOST_LOCAL_REPLIES = 1_000
_WAITS = (0.02, 0.05, 0.1, 0.2, 0)
"""Seconds between looks for the reply to a write that another thread or replica has just made."""


class Replayed(NamedTuple):
    """The reply that a write was given the first time."""

    reply: str


class KeyedWrite:
    """One attempt at a write that has a key."""

    def __init__(self, service: Service, base: BaseRow, key: str, operation: str, arguments: Mapping[str, Any]) -> None:
        if not re.fullmatch(KEY_FORM, key):
            raise InvalidInputError("The Idempotency-Key cannot be used.", "Give 1 to 200 visible ASCII characters.")
        digest = hashlib.sha256(json.dumps([operation, arguments], sort_keys=True).encode()).hexdigest()
        self.claim = Claim(key, digest, os.urandom(8).hex())
        self._database, self._base = service.database, base
        self._local_replies = service.local_replies if service.site.tree_of(base) else None

    def once(self, write: Callable[[], Any]) -> Any:
        """The write's result; or `Replayed`, if another attempt has made it."""
        if earlier := self.earlier():
            return earlier
        try:
            return write() if self._local_replies is None else self._write_to_tree(write)
        except TenureError as error:
            # Of two attempts at once, the loser may fail in any way, because of what the winner did.
            if not isinstance(error, UnavailableError) and (earlier := self.earlier()):
                return earlier
            raise

    def earlier(self) -> Replayed | None:
        for wait in _WAITS:
            found = requests.earlier(self._database, self._base.id, self.claim.key)
            if not found:
                return None
            if found.digest != self.claim.digest:
                raise KeyReusedError("This Idempotency-Key was used for another request.", "Give each write its own.")
            if reply := found.reply if self._local_replies is None else self._local_replies.get(self.claim.key):
                return Replayed(reply)
            time.sleep(wait)
        state = "was made, but its reply is not kept" if self._local_replies is None else "was begun, and has no reply"
        raise RepeatedError(f"The write with this Idempotency-Key {state}.", "Read the base to see what it did.")

    def keep(self, reply: str | None) -> bool:
        """In a transaction. False if the key is another attempt's, so that this one found nothing left to change."""
        database, base = self._database, self._base
        if lock_base(database, base.id).identity != base.identity:
            reply = None  # It may quote what has been erased since.
        if self._local_replies is not None and reply:
            self._local_replies[self.claim.key], reply = reply, None
            if len(self._local_replies) > _MOST_LOCAL_REPLIES:
                self._local_replies.popitem(last=False)
        if requests.keep_reply(database, base.id, self.claim, reply):
            return True
        with suppress(RepeatedError):
            requests.take(database, base.id, self.claim)  # A write that changed nothing has not taken it.
        return requests.keep_reply(database, base.id, self.claim, reply)

    def _write_to_tree(self, write: Callable[[], Any]) -> Any:
        """A working tree's memory is not in this database, so the key cannot be taken with the write, only before."""
        requests.take(self._database, self._base.id, self.claim)
        try:
            return write()
        except BaseException:
            requests.release(self._database, self._base.id, self.claim)
            raise
