"""The routes of a server, as one ASGI application."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any

from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from tenure.model.errors import UnavailableError
from tenure.operations.results import dump
from tenure.server.bodies import parse_arguments, read_body
from tenure.server.errors import SEE_ROUTES, MethodNotAllowedError, NotFoundError, UnauthorizedError
from tenure.server.gate import Gate
from tenure.server.guard import Guard, note
from tenure.server.logs import fault, log
from tenure.server.management import ACTIONS, WEBHOOK_PATH, Action
from tenure.server.openapi import document
from tenure.server.page.routes import page_routes
from tenure.server.remote_mcp import RemoteMcp
from tenure.server.rest import JSON, Rest
from tenure.server.service import Service
from tenure.server.webhook import deliver

Handler = Callable[[Request], Awaitable[ASGIApp]]

_SPENT = partial(UnauthorizedError, "This link has been used, or is from another run.", "Get one from `tenure ui`.")
_HEALTH_HOLDS = 1.0
"""Seconds for which the database is not asked again: anyone may ask for the health."""
_HEALTH_PATIENCE = 3.0


def build_app(service: Service) -> ASGIApp:
    rest, mcp = Rest(service), RemoteMcp(service)
    described = cache(lambda: dump(document(has_tree=bool(service.site.project))))
    by_path: dict[str, dict[str, Action[Any]]] = {}
    for action in ACTIONS.values():
        by_path.setdefault(action.path, {})[action.method] = action
    # Those marked open need no token, and give no stored data. Routes are tried in order, so the busiest come first.
    routes = [
        _route("/v1/bases/{base}/mcp", mcp.answer),
        _route(WEBHOOK_PATH, partial(deliver, service)),  # open: it is signed
        _route("/v1/bases/{base}/{operation:path}", rest.operate),
        _route("/healthz", _Health(service).answer),  # open
        *(_route(path, partial(rest.manage, actions)) for path, actions in by_path.items()),
        _route("/openapi.json", partial(_openapi, service, described)),
        _route("/metrics", partial(_metrics, service)),
        _route("/v1/session", partial(_session, service)),  # open: it takes a one-time code
        *(_route(route.path, partial(_page, route)) for route in page_routes()),  # open
    ]
    unknown = _AnyMethod(partial(_unknown, service))
    return Guard(service, Router(routes, redirect_slashes=False, default=unknown, lifespan=mcp.lifespan))


class _AnyMethod:
    """Starlette would refuse a wrong method before the token is checked, and in another form."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply = await self._handler(Request(scope, receive))
        await reply(scope, receive, send)


def _route(path: str, handler: Handler) -> Route:
    return Route(path, _AnyMethod(handler))


def _only(request: Request, *methods: str) -> None:
    if request.method not in methods:
        raise MethodNotAllowedError(request.method, ", ".join(methods))


class _Health:
    """Callers share one look at the database."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._look: asyncio.Task[Any] | None = None
        self._asked = 0.0

    async def answer(self, request: Request) -> Response:
        note(request, route="healthz")
        _only(request, "GET", "HEAD")
        if not self._look or (self._look.done() and time.monotonic() > self._asked + _HEALTH_HOLDS):
            self._asked = time.monotonic()
            self._look = asyncio.create_task(self._service.lanes.health.run(self._service.database.ping))
            self._look.add_done_callback(_log_failure)
        look = self._look
        await asyncio.wait([look], timeout=_HEALTH_PATIENCE)
        if not look.done() or look.exception():
            raise UnavailableError("The database is not healthy.")
        return Response(dump({"status": "ok"}), media_type=JSON)


def _log_failure(look: asyncio.Task[Any]) -> None:
    if not look.cancelled() and (error := look.exception()):
        log("unhealthy", "error", **fault(error))


async def _page(route: Route, request: Request) -> ASGIApp:
    note(request, route="page")
    _only(request, "GET", "HEAD")
    return route.app


async def _session(service: Service, request: Request) -> Response:
    """Trade the code in a link for a token, once: the link stays in the browser's history."""
    note(request, route="session")
    if request.method != "POST" or not service.codes:
        raise _SPENT()
    given = str(parse_arguments(await read_body(request, 1_000)).get("code")).encode(errors="replace")
    for code in list(service.codes):
        if secrets.compare_digest(code.encode(), given):
            return Response(dump({"token": service.codes.pop(code)}), media_type=JSON)
    raise _SPENT()


async def _openapi(service: Service, described: Callable[[], str], request: Request) -> Response:
    text = await Gate(service, request, "openapi").enter(service.lanes.reads, lambda caller: described())
    _only(request, "GET", "HEAD")
    return Response(text, media_type=JSON)


async def _metrics(service: Service, request: Request) -> Response:
    encode, media_type = choose_encoder(request.headers.get("accept", ""))
    gate = Gate(service, request, "metrics")
    text = await gate.enter(service.lanes.reads, lambda caller: encode(service.metrics.registry))
    _only(request, "GET", "HEAD")
    return Response(text, headers={"Content-Type": media_type})


async def _unknown(service: Service, request: Request) -> Response:
    await Gate(service, request, "other").enter(service.lanes.reads, id)
    raise NotFoundError("There is no such route.", SEE_ROUTES)
