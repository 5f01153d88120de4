"""The route that GitHub's webhook calls. Its signature takes the place of a token."""

import hmac
import re
from urllib.parse import unquote_to_bytes

from starlette.requests import Request
from starlette.responses import Response

from tenure.bases.hosted import hosted
from tenure.model.addresses import BASE_NAME
from tenure.model.errors import InvalidInputError, TenureError
from tenure.operations.results import dump
from tenure.server.bodies import parse_arguments, read_body
from tenure.server.errors import MethodNotAllowedError, RateLimitedError, UnauthorizedError
from tenure.server.guard import note
from tenure.server.rest import JSON
from tenure.server.service import Service
from tenure.sources.github.receiving import receive
from tenure.store.team import audit, webhooks
from tenure.store.team.bases import BaseRow

LARGEST_DELIVERY = 2_000_000
"""Bytes. GitHub limits a description or a comment to 65,536 characters, and a payload has at most three."""

FORM = "application/x-www-form-urlencoded"
_FIELD = b"payload="


async def deliver(service: Service, request: Request) -> Response:
    note(request, route="webhook")
    name, signature = request.path_params["base"], request.headers.get("x-hub-signature-256", "")
    address = request.client.host[:64] if request.client else ""
    if not re.fullmatch(r"sha256=[0-9a-f]{64}", signature) or not re.fullmatch(BASE_NAME, name):
        raise _refusal(service, address)
    if request.method != "POST":
        raise MethodNotAllowedError(request.method, "POST")
    body = await read_body(request, LARGEST_DELIVERY)
    lane = service.lanes.suspects if service.failure_rates.is_empty(address) else service.lanes.reads
    if not (base := await lane.run(lambda: _signed_for(service, name, body, signature))):
        raise _refusal(service, address)
    note(request, base=base.name)
    if not service.token_rates.take(f"webhook {base.id}"):
        raise RateLimitedError(f"A webhook may deliver {service.settings.rate:,} times a second.", "Redeliver it.")
    reply = await service.lanes.writes.run(lambda: _take(service, base, request, body, address))
    return Response(reply, media_type=JSON)


def _signed_for(service: Service, name: str, body: bytes, signature: str) -> BaseRow | None:
    """The work is the same whether or not there is such a base."""
    base, secret = webhooks.find_secret(service.database, name) or (None, "")
    expected = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
    return base if hmac.compare_digest(expected, signature) else None


def _take(service: Service, base: BaseRow, request: Request, body: bytes, address: str) -> str:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == FORM and body.startswith(_FIELD):
        body = unquote_to_bytes(body.removeprefix(_FIELD).partition(b"&")[0].replace(b"+", b" "))
    if not (event := request.headers.get("x-github-event")):
        raise InvalidInputError("The delivery has no X-GitHub-Event header.", "Let the proxy pass it on.")
    entry = audit.DueEntry(service.database, audit.Actor(None, "GitHub webhook", address), base, "ingest", None)
    receipt = receive(hosted(service.database, base, service.cache, audit=entry), event, parse_arguments(body))
    return dump(vars(receipt))


def _refusal(service: Service, address: str) -> TenureError:
    if not service.failure_rates.take(address):
        return RateLimitedError("Too many requests from this address were refused.", "Check the secret, and wait.")
    return UnauthorizedError(
        "X-Hub-Signature-256 is missing, or was not made with this base's secret.",
        "Give GitHub the secret from `tenure webhook create`.",
    )
