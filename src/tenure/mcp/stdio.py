"""Serve one client on standard input and output, and end when it does."""

import asyncio
import gc
import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

from mcp.server.stdio import stdio_server

from tenure.mcp.calls import Calls
from tenure.mcp.idle import start_idling
from tenure.mcp.refreshing import start_refreshing
from tenure.mcp.server import INSTRUCTIONS, build_server
from tenure.mcp.tidying import share_one_heap
from tenure.model.errors import ProjectError, TenureError
from tenure.operations import catalog
from tenure.repo.project import Project, find_project

# Seconds. Clients wait about two after closing the pipe, and then kill the server.
_GRACE = 1.0


def serve(folder: str | None) -> NoReturn:
    """Serve the project that holds `folder`. Without one the server still starts, so that it can say why."""
    # Some clients pass `${workspaceFolder}` on without expanding it.
    chosen = folder if folder and not folder.startswith("${") else os.environ.get("CLAUDE_PROJECT_DIR")
    locate = _Locator(chosen or ".")
    try:
        locate()
        instructions = INSTRUCTIONS
    except TenureError as error:
        instructions = f"Tenure's tools will fail until the user mends this: {error}"
        print(f"Warning: {error}", file=sys.stderr)
    calls = Calls(locate)
    server = build_server(catalog.load_all(), calls, instructions)
    share_one_heap()
    start_idling(locate, calls.last_call)
    start_refreshing(locate)
    # Each full collection would walk the SDK's many objects, and hold up a reply.
    gc.freeze()
    gc.set_threshold(100_000)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: _leave(calls, 128 + number))
    try:
        asyncio.run(run())
    except* BrokenPipeError:
        pass  # The client left while a reply was being written.
    _leave(calls, 0)


class _Locator:
    """Checks where the project is for each call, since it may move or become a repository while the server runs."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._last: Project | None = None

    def __call__(self) -> Project:
        # Starting git is a good part of a quick call, and at the top of an ordinary checkout its answer is known.
        if (last := self._last) and last.git_dir == last.root / ".git":
            with suppress(OSError):
                if os.path.realpath(self._folder) == str(last.root) and (last.git_dir / "HEAD").is_file():
                    return replace(last)
        try:
            self._last = find_project(self._folder)
        except ProjectError as error:
            remedy = 'In the client\'s MCP settings, give the server the arguments ["-C", "PROJECT_FOLDER", "mcp"].'
            raise ProjectError(error.problem, remedy) from error
        return self._last


def _leave(calls: Calls, status: int) -> NoReturn:
    """Exit without waiting for threads: one may be reading standard input, or building an index that nobody wants."""
    calls.stop(_GRACE)
    os._exit(status)
