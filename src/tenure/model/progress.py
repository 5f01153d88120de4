"""How long work tells a surface where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done in it, and its total."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
