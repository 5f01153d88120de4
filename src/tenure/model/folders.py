"""What the name of a folder says about the files in it."""

from typing import Final

ANY_FOLDER: Final = r"^(?:(?!src/\w+/(?:java|kotlin)/)[^/]*/)*?"
"""Starts a pattern for a folder at any depth. Those that only spell a package, as `com/example/` does, say nothing."""
