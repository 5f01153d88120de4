"""Read what `export events` wrote, a line at a time."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from tenure.memory import codec
from tenure.model.errors import InvalidInputError, NewerFormatError
from tenure.model.events import Event
from tenure.model.secrets import redact

LARGEST_IMPORT = 500_000_000
"""In bytes."""
PENDING = "pending"
"""The field that names the branch of an event which does not count in the tree that exported it."""


def read_events(stream: BinaryIO, name: str) -> Iterator[Event]:
    data = io.BufferedReader(_Limited(stream, name))
    text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)))
    try:
        for number, line in enumerate(iter(partial(text.readline, codec.LARGEST_EVENT + 1), ""), 1):
            if line.strip():
                yield _event(line.removesuffix("\n"), f"Line {number} of {name}")
    except UnicodeError:
        raise InvalidInputError(f"{name} is not UTF-8 text.", "Save it as UTF-8. Nothing was imported.") from None


class _Limited(io.RawIOBase):
    """A file that is too large is refused at once, and a pipe when it has given too much."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name, self._size = stream, name, 0
        with suppress(OSError):  # Not every stream is a file.
            self._check(os.fstat(stream.fileno()).st_size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._size += len(data)
        self._check(self._size)
        buffer[: len(data)] = data
        return len(data)

    def _check(self, size: int) -> None:
        if size > LARGEST_IMPORT:
            problem = f"{self._name} is larger than the limit of {LARGEST_IMPORT:,} bytes."
            raise InvalidInputError(problem, "Split it by lines.")


def _event(line: str, place: str) -> Event:
    try:
        content = codec.parsed(line)
        branch = content.pop(PENDING, None) if isinstance(content, dict) else None
        event = codec.from_content(content)
        if branch is not None and (not isinstance(branch, str) or not branch.isprintable()):
            raise InvalidInputError(f"`{PENDING}` must be the name of a branch.")
    except NewerFormatError as error:
        raise codec.newer_format(place, error) from None
    except InvalidInputError as error:
        remedy = "Nothing was imported. Each line must be one event, as `export events` prints them."
        raise InvalidInputError(f"{place}: {error.problem}", remedy) from None
    event.pending = branch and redact(branch[: codec.LONGEST_NAME])
    return event
