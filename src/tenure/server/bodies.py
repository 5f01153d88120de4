"""Read a request's body within the limits of size, time and nesting."""

import asyncio
import json
import re
from itertools import accumulate
from typing import Any

from starlette.requests import ClientDisconnect, Request

from tenure.model.errors import InvalidInputError
from tenure.server.errors import TooLargeError, TooSlowError
from tenure.server.settings import BODY_PATIENCE, DEEPEST_NESTING, MOST_VALUES

# The closing quote is optional, or a text that lacks it would be scanned again from each escaped quote.
_STRING = re.compile(r'"[^"\\]*+(?>\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[][{}]")


def declared_size(request: Request) -> int | None:
    """None if the body comes in chunks."""
    return None if "transfer-encoding" in request.headers else int(request.headers.get("content-length", 0))


async def read_body(request: Request, limit: int) -> bytes:
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise InvalidInputError("The server takes no Content-Encoding.", "Send the body uncompressed.")
    _check_size(declared_size(request) or 0, limit)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_PATIENCE) as timeout:
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body), limit)
                if chunk:
                    timeout.reschedule(asyncio.get_running_loop().time() + BODY_PATIENCE)
    except (TimeoutError, ClientDisconnect):
        raise TooSlowError("The request's body stopped before its end.", "Send it again.") from None
    return bytes(body)


def parse_arguments(body: bytes) -> dict[str, Any]:
    """An empty body is a request with no arguments."""
    text = shallow_text(body)
    try:
        arguments = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise InvalidInputError(f"The body is not JSON: {error}.", "Send one JSON object.") from None
    if not isinstance(arguments, dict):
        raise InvalidInputError("The body is not a JSON object.", 'Send the arguments by name, as in {"query": "…"}.')
    return arguments


def shallow_text(body: bytes) -> str:
    """The body as text, if parsing it would take neither a deep stack nor many times its size in memory."""
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeError:
        raise InvalidInputError("The body is not UTF-8 text.", "Send JSON in UTF-8.") from None
    skeleton, strings = _STRING.subn("", text, 2 * MOST_VALUES)
    if strings == 2 * MOST_VALUES or sum(map(skeleton.count, ",[]{}")) > 2 * MOST_VALUES:
        raise TooLargeError(f"The body has more than {MOST_VALUES:,} values.", "Send fewer.")
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(skeleton))
    if max(depths, default=0) > DEEPEST_NESTING:
        raise InvalidInputError(f"The body is nested more than {DEEPEST_NESTING} deep.", "Arguments are a flat object.")
    return text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise InvalidInputError(f"The body gives {name[:80]!r} twice.", "Give it once.")
        found[name] = value
    return found


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"The body is larger than this route's limit of {limit:,} bytes.", "Send it in parts.")
