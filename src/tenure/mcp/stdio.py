"""Serve one client on standard input and output, and end when it does."""

import asyncio
import gc
import os
import signal
import sys
from functools import partial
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
    locate = partial(_locate, chosen or ".")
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


def _locate(folder: str) -> Project:
    try:
        return find_project(folder)
    except ProjectError as error:
        remedy = 'In the client\'s MCP settings, give the server the arguments ["-C", "PROJECT_FOLDER", "mcp"].'
        raise ProjectError(error.problem, remedy) from error


def _leave(calls: Calls, status: int) -> NoReturn:
    """Exit without waiting for threads: one may be reading standard input, or building an index that nobody wants."""
    calls.stop(_GRACE)
    os._exit(status)
