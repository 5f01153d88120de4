"""Start the MCP server and call it, as a client does."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile
from typing import TextIO

from tenure.repo.project import Project

_PATIENCE = 60


def mcp_failure(project: Project) -> str | None:
    """Why the call failed, or None. The server is this installation's, whatever command the project's settings give."""
    import asyncio

    # In a thread, since the caller may have an event loop of its own.
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as errors, ThreadPoolExecutor(1) as thread:
        failure = thread.submit(lambda: asyncio.run(asyncio.wait_for(_call(project, errors), _PATIENCE))).exception()
        errors.seek(0)
        printed = errors.read().strip().splitlines()
    while isinstance(failure, BaseExceptionGroup):
        failure = failure.exceptions[0]
    if isinstance(failure, TimeoutError):
        return f"no reply in {_PATIENCE} seconds"
    return " ".join([str(failure) or type(failure).__name__, *printed[-2:]]) if failure else None


async def _call(project: Project, errors: TextIO) -> None:
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    # With -P, a folder of the project that is named like a module is not imported.
    arguments = ["-P", "-m", "tenure", "-C", str(project.root), "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(stdio_client(server, errors), mode="legacy") as client:
        await client.list_tools()
        reply = await client.call_tool("recall", {"limit": 1})
    if reply.is_error or not reply.content:
        raise RuntimeError(" ".join(getattr(block, "text", "") for block in reply.content) or "an empty reply")
