"""MCP at /v1/bases/{base}/mcp: the way in. The SDK takes over a second to import, so that waits for its first use."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tenure.server.access import Caller
from tenure.server.bodies import shallow_text
from tenure.server.errors import MethodNotAllowedError
from tenure.server.gate import Gate
from tenure.server.operations import standing_of
from tenure.server.service import Service

CALLER = "tenure.caller"
"""The key in the ASGI scope under which the tools find the gate and the caller."""


class RemoteMcp:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._running: asyncio.Task[None] | None = None
        self._transport: asyncio.Future[ASGIApp]

    @asynccontextmanager
    async def lifespan(self, app: object) -> AsyncIterator[None]:
        self._transport = asyncio.Future()
        yield
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def answer(self, request: Request) -> ASGIApp:
        gate = Gate(self._service, request, "mcp")

        def admit(caller: Caller) -> Caller:
            standing_of(self._service, caller)
            return caller

        caller = await gate.enter(self._service.lanes.reads, admit)
        if request.method != "POST":
            raise MethodNotAllowedError(request.method, "POST")
        # As for REST, the body is JSON whatever its label or its byte-order mark. The SDK is stricter.
        body = shallow_text(await gate.body()).encode()
        headers = {b"accept": b"*/*"} | dict(request.scope["headers"]) | {b"content-type": b"application/json"}
        self._running = self._running or asyncio.create_task(self._run())
        transport = await asyncio.shield(self._transport)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def reply(scope: Scope, receive: Receive, send: Send) -> None:
            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            await transport({**scope, "headers": list(headers.items()), CALLER: (gate, caller)}, receive_again, send)

        return reply

    async def _run(self) -> None:
        try:
            tools = await asyncio.to_thread(import_module, "tenure.server.remote_tools")
            manager = tools.RemoteTools(self._service).session_manager()
        except Exception as error:  # noqa: BLE001 - each request that waits is told
            self._transport.set_exception(error)
            return
        async with manager.run():
            self._transport.set_result(manager.handle_request)
            await asyncio.Future()
