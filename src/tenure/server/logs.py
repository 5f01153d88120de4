"""The log: one JSON object a line, on standard error. It never holds a token, an argument or a result."""

import json
import logging
import os
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tenure.model.errors import StorageError
from tenure.model.times import clock

_LOGGER = logging.getLogger("tenure.server")
_LEVELS = {"info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}
_MOST_WAITING = 20_000
_GATHER = 0.05
"""Seconds in which lines gather for one write."""


def log(event: str, level: str = "info", **details: Any) -> None:
    if _LOGGER.isEnabledFor(_LEVELS[level]):
        # Not `log`, which would walk the stack to find its caller.
        line = _line(event, level, details)
        _LOGGER.handle(logging.LogRecord(_LOGGER.name, _LEVELS[level], "", 0, line, (), None))


def fault(error: BaseException) -> dict[str, Any]:
    """What the log says of an error. Only a storage error's message is sure not to quote a request."""
    if isinstance(error, StorageError):
        return {"fault": type(error).__name__, "cause": error.problem}
    frames = traceback.extract_tb(error.__traceback__)
    return {"fault": type(error).__name__, "trace": [f"{at.filename}:{at.lineno} {at.name}" for at in frames]}


@contextmanager
def logging_to_standard_error(level: str) -> Iterator[None]:
    """The libraries' warnings take the same form."""
    writer = _Writer()
    logging.basicConfig(handlers=[writer], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _LOGGER.setLevel(_LEVELS[level])
    try:
        yield
    finally:
        writer.finish()


class _Writer(logging.Handler):
    """Writes from its own thread: if whoever reads the log stalls, the oldest lines are lost and requests go on."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[str] = deque(maxlen=_MOST_WAITING)
        self._has_lines = threading.Event()
        self._is_finished = False
        self._thread = threading.Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        self._lines.append(record.msg if record.name == _LOGGER.name else _library_line(record))
        if not self._has_lines.is_set():
            self._has_lines.set()

    def finish(self) -> None:
        self._is_finished = True
        self._has_lines.set()
        self._thread.join(1)

    def _write(self) -> None:
        while self._lines or not self._is_finished:
            self._has_lines.wait(1)
            time.sleep(_GATHER)
            self._has_lines.clear()
            data = "".join(f"{self._lines.popleft()}\n" for _ in range(len(self._lines))).encode()
            with suppress(OSError):
                while data:
                    data = data[os.write(2, data) :]


def _library_line(record: logging.LogRecord) -> str:
    error = record.exc_info[1] if record.exc_info else None
    # The MCP SDK's messages may quote the request that it refused.
    message = {} if record.name.startswith("mcp") else {"message": record.getMessage()}
    return _line(
        "library", record.levelname.lower(), {"logger": record.name, **message, **(fault(error) if error else {})}
    )


def _line(event: str, level: str, details: dict[str, Any]) -> str:
    return json.dumps({"time": clock(), "level": level, "event": event, **details})
