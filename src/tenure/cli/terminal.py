"""Progress, warnings and questions, all on standard error."""

import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

import click

from tenure.operations.results import printable

if TYPE_CHECKING:
    from rich.progress import Progress

# Seconds. Work that ends before the first showing shows nothing, and does not pay for importing rich.
_FIRST_BAR, _NEXT_BAR = 0.3, 0.1
_FIRST_LINE, _NEXT_LINE = 1.0, 5.0


class Terminal:
    """The user's side of one command: a bar on a terminal, and a plain line now and then in a log."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._draws = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._due = clock() + (_FIRST_BAR if self._draws else _FIRST_LINE)
        self._bar: Progress | None = None
        self._stage = ""
        self.can_ask = bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        was_drawing = self._bar is not None
        self.clear()
        if was_drawing and raised:
            from rich.console import Console

            # A console that was interrupted in the middle of drawing holds back all that it is given afterwards.
            Console(stderr=True).show_cursor()

    def progress(self, stage: str, done: int, total: int) -> None:
        """Show how far the work is, if it is time to."""
        if self._stage != stage:
            self.clear()
        if self._clock() < self._due and not (self._draws and self._stage not in ("", stage)):
            return
        self._stage = stage
        self._due = self._clock() + (_NEXT_BAR if self._draws else _NEXT_LINE)
        if self._draws:
            self._draw(stage, done, total)
        else:
            print(f"{stage}: {done:,} of {total:,}" if total else f"{stage}...", file=sys.stderr)

    def warn(self, message: str) -> None:
        """Show a warning."""
        self.clear()
        print(f"Warning: {printable(message)}", file=sys.stderr)

    def confirm(self, question: str) -> bool:
        """Ask a question whose default answer is no."""
        self.clear()
        return click.confirm(printable(question), err=True)

    def clear(self) -> None:
        """Take the bar off the screen."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _draw(self, stage: str, done: int, total: int) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

            columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
            )
            self._bar.add_task(stage, total=total or None)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total or None, refresh=True)
