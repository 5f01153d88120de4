"""The resources of an MCP server that the user names."""

import os
from base64 import b64decode
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, TextIO

from tenure.model.errors import TenureError
from tenure.model.facts import quoted
from tenure.model.graph import Skipped
from tenure.model.secrets import is_secret_file
from tenure.repo.project import Project, user_folder
from tenure.repo.user_config import Settings, user_settings
from tenure.sources import web
from tenure.sources.content import Content
from tenure.sources.visit import Item, Source, Visit

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import Client
    from mcp.types import Resource

MOST_RESOURCES = 100_000

_PATIENCE = 60
_NOT_TEXT = ("image/", "audio/", "video/", "font/")


def source(project: Project, written: str) -> Source:
    name = written.partition(":")[2]
    return Source(f"mcp:{name}", partial(_read, name))


def _settings(name: str) -> Settings:
    if "://" in name:
        return Settings("mcp", {"url": name})
    servers = user_settings("mcp")
    settings = servers.table(name).only("command", "env", "url", "token_env", "timeout")
    if ("url" in settings.values) == ("command" in settings.values):
        remedy = f"There are: {', '.join(servers.values)}." if servers.values and not settings.values else ""
        raise servers.error(f"a table [mcp.{name or 'NAME'}] must give either a command or a url.", remedy)
    return settings


def _read(name: str, visit: Visit) -> Iterator[Item]:
    from anyio.from_thread import start_blocking_portal

    settings = _settings(name)
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            with ExitStack() as stack:
                portal = stack.enter_context(start_blocking_portal())
                client = stack.enter_context(portal.wrap_async_context_manager(_connected(settings, log)))
                listed = _listed(portal, client)
                for done, resource in enumerate(listed):
                    visit.progress("Reading resources", done, len(listed))
                    yield from _contents(portal, client, resource, name)
        except Exception as error:
            cause = _cause(error)
            if isinstance(cause, TenureError):
                raise cause from None
            log.seek(0)
            last = [f"It printed {quoted(line, 300)}." for line in log.read().strip().splitlines()[-1:]]
            problem = f"The MCP server failed: {str(cause).rstrip('.') or type(cause).__name__}."
            raise web.EndpointError(problem, "".join(last)) from error


def _cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@asynccontextmanager
async def _connected(settings: Settings, log: TextIO) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    patience = settings.get("timeout", int) or _PATIENCE
    async with AsyncExitStack() as stack:
        if url := settings.get("url", str):
            token = web.credential(settings, "token_env", url)
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            http = httpx2.AsyncClient(headers=headers, timeout=patience, trust_env=not web.is_local(url))
            transport = streamable_http_client(url, http_client=await stack.enter_async_context(http))
        else:
            program, *arguments = settings.texts("command") or [""]
            passed = {name: os.environ[name] for name in settings.texts("env") if name in os.environ}
            # Started in the project, `npx` or `python -m` would run the repository's code.
            server = StdioServerParameters(command=program, args=arguments, env=passed, cwd=user_folder())
            transport = stdio_client(server, log)
        yield await stack.enter_async_context(Client(transport, read_timeout_seconds=patience))


def _listed(portal: "BlockingPortal", client: "Client") -> list["Resource"]:
    listed: list[Resource] = []
    cursor = None
    for _ in range(MOST_RESOURCES):
        page = portal.call(partial(client.list_resources, cursor=cursor))
        listed += page.resources
        if not page.next_cursor:
            return listed
        if page.next_cursor == cursor or len(listed) > MOST_RESOURCES:
            break
        cursor = page.next_cursor
    raise web.EndpointError(f"The MCP server's list does not end within the limit of {MOST_RESOURCES:,} resources.")


def _contents(portal: "BlockingPortal", client: "Client", resource: "Resource", server: str) -> Iterator[Item]:
    from mcp import ConnectionClosedError, MCPError
    from mcp.types import TextResourceContents

    name = f"mcp:{server}/{resource.uri}"
    if is_secret_file(resource.name) or is_secret_file(name):
        yield Skipped(name, "A file with such a name holds secrets, and is never read.")
    elif not (resource.mime_type or "").startswith(_NOT_TEXT):
        try:
            parts = portal.call(client.read_resource, str(resource.uri)).contents
            data = [x.text if isinstance(x, TextResourceContents) else b64decode(x.blob) for x in parts]
        except ConnectionClosedError:
            raise
        except (MCPError, ValueError) as error:
            yield Skipped(name, f"The MCP server could not read it: {str(error).rstrip('.')}.")
            return
        for number, (part, each) in enumerate(zip(parts, data, strict=True), 1):
            own = f"{name}/{part.uri if part.uri != resource.uri else number}" if number > 1 else name
            yield Content(own, each, part.mime_type or resource.mime_type or "")
