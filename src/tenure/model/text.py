"""Fit text for storing and showing. Hooks use this on every call, so it imports nothing."""


def clipped(text: str, most: int) -> str:
    """At most this many characters, with a mark if any were cut."""
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def storable(text: str) -> str:
    """JSON can carry half of a character, and SQLite cannot."""
    return text.encode(errors="replace").decode().replace("\0", " ")
