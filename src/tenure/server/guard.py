"""What every request passes through: the checks of Host and Origin, the form of an error, the log and the metrics."""

import asyncio
import ipaddress
import os
import re
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tenure.model.errors import ForbiddenError, InvalidInputError, TenureError
from tenure.operations.results import dump, error_to_json
from tenure.server.errors import BusyError, MethodNotAllowedError, MisdirectedError, status_of
from tenure.server.logs import fault, log
from tenure.server.service import Service

_NOTES = "tenure.notes"
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::\d{1,5})?")
_HEADERS = {b"cache-control": b"no-store", b"x-content-type-options": b"nosniff"}


def note(request: Request, **details: Any) -> None:
    """Add to the request's line in the log. `route` also labels the metrics, so it must not be a caller's text."""
    request.scope[_NOTES].update(details)


class Hosts:
    """The names that this server answers to. A page on another site can reach it only under that site's name."""

    def __init__(self, bound: str, allowed: Iterable[str]) -> None:
        self._allowed = set()
        for name in allowed:
            if not (host := _host(name.strip().lower().rpartition("://")[2].rstrip("/"))):
                raise InvalidInputError(f"{name!r} is not a host's name.", "Give one like tenure.example.com.")
            self._allowed.add(host)
        self._names = {"localhost", bound.lower(), *self._allowed}
        self._is_public = not is_loopback(bound)

    def check(self, hosts: list[str], origins: list[str]) -> None:
        name = _host(hosts[0]) if len(hosts) == 1 else ""
        if not (name in self._names or is_loopback(name) or (self._is_public and _address(name))):
            remedy = "Start it with --allow-host NAME for each name that clients use."
            raise MisdirectedError("The server does not answer to the name in this Host header.", remedy)
        for scheme, _, authority in (origin.partition("://") for origin in origins):
            # A proxy may have put its own Host in place of the browser's.
            if scheme not in ("http", "https") or not (authority == hosts[0] or authority in self._allowed):
                raise ForbiddenError("The server takes no request from a page on another site.")


class Guard:
    def __init__(self, service: Service, inner: ASGIApp) -> None:
        self._service, self._inner = service, inner
        self._hosts = Hosts(service.settings.host, service.settings.allowed_hosts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._inner(scope, receive, send)
        started, status, request_id = time.perf_counter(), 0, os.urandom(8).hex()
        notes: dict[str, Any] = scope.setdefault(_NOTES, {"route": "other"})
        # Addresses that are typed or joined gain slashes. A redirect would lose the token, and GitHub follows none.
        scope["path"] = "/" + "/".join(filter(None, scope["path"].split("/")))

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *(_HEADERS | dict(message["headers"])).items(),
                    (b"x-request-id", request_id.encode()),
                ]
            await send(message)

        try:
            self._hosts.check(_values(scope, b"host"), _values(scope, b"origin"))
            await self._inner(scope, receive, sending)
        except (Exception, asyncio.CancelledError) as error:  # noqa: BLE001 - every request gets a reply
            shown = noted_error(self._service, scope, error)
            if not status:
                await error_reply(shown)(scope, receive, sending)
        seconds = time.perf_counter() - started
        self._service.metrics.observe(notes["route"], status, seconds)
        if not (notes["route"] == "healthz" and status == 200):
            address = scope["client"][0][:64] if scope.get("client") else None
            facts = {"id": request_id, "method": scope["method"][:16], "status": status, "ms": round(seconds * 1e3, 1)}
            log("request", "error" if "fault" in notes else "info", **facts, address=address, **notes)
        return None


def noted_error(service: Service, scope: Scope, error: BaseException) -> TenureError:
    """The error as the caller may see it. The request's line in the log gets the rest."""
    shown = service.shown(_translated(error))
    scope[_NOTES].update(fault(error) if status_of(shown) >= 500 else {}, error=error_to_json(shown)["error"]["type"])
    return shown


def error_reply(error: TenureError) -> Response:
    status = status_of(error)
    headers = {"Retry-After": "1"} if status in (429, 503) else {}
    if status == 401:
        headers["WWW-Authenticate"] = 'Bearer realm="tenure"'
    if isinstance(error, MethodNotAllowedError):
        headers["Allow"] = error.allowed
    return Response(dump(error_to_json(error)), status, headers, "application/json")


def is_loopback(host: str) -> bool:
    address = _address(host.strip("[]"))
    return address.is_loopback if address else host.lower() == "localhost"


def _translated(error: BaseException) -> BaseException:
    if isinstance(error, asyncio.CancelledError):
        return BusyError("The server stopped before it had an answer.", "Repeat a write only with its Idempotency-Key.")
    return error


def _values(scope: Scope, header: bytes) -> list[str]:
    return [value.decode("latin-1").lower() for name, value in scope["headers"] if name == header]


def _host(authority: str) -> str:
    found = _AUTHORITY.fullmatch(authority) if len(authority) < 270 else None
    return found[1] or found[2] if found else ""


@lru_cache(256)
def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
