"""A reply that points to another operation names it as its reader can call it: as a command, or as an MCP tool."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_NAMES: ContextVar[Mapping[str, str]] = ContextVar("names")


def command(name: str) -> str:
    """An operation's name, in backticks."""
    return _NAMES.get({}).get(name, f"`{name}`")


@contextmanager
def called(names: Mapping[str, str]) -> Iterator[None]:
    """Meanwhile, in this thread, these operations go by other names."""
    token = _NAMES.set(names)
    try:
        yield
    finally:
        _NAMES.reset(token)
