"""The log: one JSON object a line, on standard error. It never holds a token, an argument or a result."""

import json
import logging
import sys
import traceback
from typing import Any

from tenure.model.errors import StorageError
from tenure.model.times import clock


def log(event: str, level: str = "info", **details: Any) -> None:
    line = json.dumps({"time": clock(), "level": level, "event": event, **details})
    try:
        sys.stderr.write(f"{line}\n")
    except (OSError, ValueError):
        return  # A full disk or a closed pipe must not fail the request.


def fault(error: BaseException) -> dict[str, Any]:
    """What the log says of an error. Only a storage error's message is sure not to quote a request."""
    if isinstance(error, StorageError):
        return {"fault": type(error).__name__, "cause": error.problem}
    frames = traceback.extract_tb(error.__traceback__)
    return {"fault": type(error).__name__, "trace": [f"{at.filename}:{at.lineno} {at.name}" for at in frames]}


class _Libraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        # The MCP SDK's warnings may quote the message that it refused.
        message = {} if record.name.startswith("mcp") else {"message": record.getMessage()}
        log("library", record.levelname.lower(), logger=record.name, **message, **(fault(error) if error else {}))


def take_over_logging() -> None:
    """Put the libraries' warnings into the same form."""
    logging.basicConfig(handlers=[_Libraries()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
