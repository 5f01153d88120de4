"""Run tool calls in threads, and answer before the client gives up, even if the work is not done."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent import futures
from typing import Any, NamedTuple

from tenure.mcp.tools import tool_names
from tenure.model.commands import called
from tenure.model.errors import TenureError
from tenure.operations.declare import AnyOperation
from tenure.operations.execute import execute
from tenure.operations.results import printable
from tenure.operations.workspace import Workspace
from tenure.repo.project import Project

PATIENCE = 45.0
"""Seconds. Codex and the TypeScript SDK give up after 60, whatever progress they are sent."""
_REPORT_EVERY = 0.25
_REPLY_KEPT = 120.0
"""Seconds after an overdue write has ended in which the same call is taken for its repeat."""

Report = Callable[[float, float | None, str], Awaitable[None]]


class Reply(NamedTuple):
    """What a tool says."""

    text: str
    is_error: bool = False

    def with_warnings(self, warnings: Iterable[str]) -> "Reply":
        lines = [self.text.rstrip("\n"), *(f"Warning: {warning}" for warning in dict.fromkeys(warnings))]
        return Reply(printable("\n".join(lines)), self.is_error)


class _Position(NamedTuple):
    stage: str = ""
    done: int = 0
    total: int = 0
    before: int = 0
    """The steps of earlier stages: MCP wants one number that only rises."""

    def __str__(self) -> str:
        return f"{self.stage}: {self.done:,} of {self.total:,}" if self.total else self.stage


class _Stopped(BaseException):
    """Unwinds an operation from inside its progress callback."""


class _Job:
    """One operation at work."""

    def __init__(self, locate: Callable[[], Project], operation: AnyOperation, arguments: Mapping[str, Any]) -> None:
        self.reply: futures.Future[Reply] = futures.Future()
        self.position = _Position()
        self.stop = threading.Event()
        self.ended_at = 0.0
        threading.Thread(target=self._work, args=(locate, operation, arguments), daemon=True).start()

    def _work(self, locate: Callable[[], Project], operation: AnyOperation, arguments: Mapping[str, Any]) -> None:
        warnings: list[str] = []
        try:
            with called(tool_names()):
                workspace = Workspace(locate(), self._advance, warnings.append)
                reply = Reply(execute(operation, workspace, arguments).render())
        except TenureError as error:
            reply = Reply(str(error), is_error=True)
        except _Stopped:
            reply = Reply("The server is stopping.", is_error=True)
        except Exception as bug:
            logging.getLogger(__name__).exception("%s failed", operation.name)
            reply = Reply(f"Tenure has a bug: {bug!r}. The trace is in the server's log.", is_error=True)
        self.ended_at = time.monotonic()
        self.reply.set_result(reply.with_warnings(warnings))

    def _advance(self, stage: str, done: int, total: int) -> None:
        if self.stop.is_set():
            raise _Stopped
        last = self.position
        ended = 0 if stage == last.stage else max(last.done, last.total) + 1
        self.position = _Position(stage, done, total, last.before + ended)


class Calls:
    """The calls of one server. `locate` finds the project anew for each, or raises to say why there is none."""

    def __init__(self, locate: Callable[[], Project], patience: float = PATIENCE) -> None:
        self._locate = locate
        self._patience = patience
        self._jobs: list[_Job] = []
        self._overdue: dict[str, _Job] = {}
        self._last_call = 0.0

    def locate(self) -> Project:
        return self._locate()

    def last_call(self) -> float:
        """When a call was last made, on the monotonic clock; now, if one is running."""
        return self._last_call if all(job.reply.done() for job in self._jobs) else time.monotonic()

    async def answer(self, operation: AnyOperation, arguments: Mapping[str, Any], report: Report) -> Reply:
        """The operation's reply or, if it takes too long, a request to ask again. The work goes on meanwhile."""
        key = json.dumps([operation.name, arguments], sort_keys=True)
        self._last_call = time.monotonic()
        self._drop_replies(ended_by=self._last_call - _REPLY_KEPT)
        job = self._overdue.pop(key, None)
        # A repeated write must not happen twice. A read that has finished meanwhile may be stale.
        if job is None or (job.reply.done() and operation.effect == "reads"):
            if operation.effect != "reads":
                self._drop_replies(ended_by=self._last_call)  # This write may undo what they report.
            job = _Job(self._locate, operation, arguments)
            self._jobs = [*(other for other in self._jobs if not other.reply.done()), job]
        waiting = asyncio.wrap_future(job.reply)
        deadline = time.monotonic() + self._patience
        reported = 0
        while time.monotonic() < deadline:
            await asyncio.wait([waiting], timeout=_REPORT_EVERY)
            if waiting.done():
                return waiting.result()
            at = self._position(job)
            if at.before + at.done > reported:
                reported = at.before + at.done
                await report(reported, at.before + at.total if at.total else None, str(at))
        self._overdue[key] = job
        where = f" ({at})" if (at := self._position(job)).stage else ""
        return Reply(f"No answer yet: Tenure is still working{where}. Repeat this call to wait for it.", is_error=True)

    def _drop_replies(self, ended_by: float) -> None:
        self._overdue = {
            key: job for key, job in self._overdue.items() if not job.reply.done() or job.ended_at > ended_by
        }

    def _position(self, job: _Job) -> _Position:
        """A job that has reported nothing is most likely waiting for another that builds the index."""
        running = (other.position for other in (job, *self._jobs) if not other.reply.done())
        return next((position for position in running if position.stage), job.position)

    def stop(self, grace: float) -> None:
        """Ask unfinished work to unwind, and wait for that at most `grace` seconds."""
        for job in self._jobs:
            job.stop.set()
        futures.wait([job.reply for job in self._jobs], timeout=grace)
