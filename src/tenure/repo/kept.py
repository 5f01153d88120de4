"""A small JSON value, kept in the private folder to save working it out again. Any trouble with it is a miss."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any


def kept_value(path: Path, key: str) -> Any:
    """None unless it was kept under this key."""
    if os.path.isfile(path):
        with suppress(OSError, ValueError, TypeError, RecursionError):
            known, value = json.loads(path.read_bytes())
            return value if known == key else None
    return None


def keep_value(path: Path, key: str, value: object) -> None:
    """Each writer makes a file of its own, and one that is cut short is no JSON."""
    with suppress(OSError):
        path.unlink(missing_ok=True)
        with open(path, "x", encoding="ascii") as file:
            file.write(json.dumps([key, value]))
