"""The one client of a Tenure server. A token goes to its own base's address only, and no redirect is followed."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from tenure.model.addresses import Address, parse_address
from tenure.model.errors import InvalidInputError, RefusedError, TenureError, UnavailableError
from tenure.model.facts import printable
from tenure.model.secrets import redact
from tenure.repo.access import Access, address_in_environment, find_access
from tenure.repo.config import TOKEN_VARIABLE, URL_VARIABLE
from tenure.repo.follows import find_follow, follows
from tenure.repo.project import Project
from tenure.sources import web

PATIENCE = 30.0
"""Seconds for one call."""
_TRY_LATER = (408, 425, 429)
_LONGEST_MESSAGE = 1_000


def address_of(project: Project, written: str | None) -> Address:
    """The base that a user means: by address, by the name that it is followed under, or else the only candidate."""
    if written:
        return parse_address(written) if "://" in written else find_follow(project, written).address
    if named := address_in_environment():
        return named
    followed = follows(project)
    if len(followed) == 1:
        return followed[0].address
    names = f"one of {', '.join(each.name for each in followed)}" if followed else "its address"
    raise InvalidInputError("Which base is meant?", f"Give {names}, or set {URL_VARIABLE} and {TOKEN_VARIABLE}.")


def connect(address: Address, patience: float = PATIENCE) -> "Client":
    """Use it in a `with`. An address for which the user has given no token is never contacted."""
    if access := find_access(address):
        return Client(access, patience)
    raise RefusedError(
        f"There is no token for {address.url}.",
        f"Run `tenure follow {address.url}`, or set {URL_VARIABLE} to that address and {TOKEN_VARIABLE} to the token.",
    )


class Client:
    def __init__(self, access: Access, patience: float = PATIENCE) -> None:
        self.address = address = access.address
        self.patience = patience
        self._token = access.token
        if address.server.startswith("http:") and not web.is_local(address.server) and not access.allow_http:
            raise RefusedError(
                f"A token is not sent to {address.server} in the clear.",
                "Use https. On a network that you trust, follow with --allow-http, or set TENURE_ALLOW_HTTP=1.",
            )
        self._server = web.Server(address.server, {"Authorization": f"Bearer {access.token}"}, access.token, patience)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def call(self, operation: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """An operation's JSON result. After an `UnavailableError`, a write may or may not have been made."""
        reply = self._ask(f"{self.address.url}/{operation.replace(' ', '/')}", dict(arguments))
        if reply.status == 200 and isinstance(reply.json, dict):
            return reply.json
        raise self._failure(reply)

    def _ask(self, url: str, body: dict[str, Any]) -> web.Reply:
        """In a thread, since no socket's timeout covers looking a name up, or headers that come a byte at a time."""
        answer: Future[web.Reply] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._server.ask(url, body=body))
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                answer.set_exception(error)

        thread = threading.Thread(target=ask, daemon=True)
        thread.start()
        thread.join(self.patience)
        try:
            return answer.result(0)
        except TimeoutError:
            raise UnavailableError(f"{self._server.host} did not answer within {self.patience:.3g} seconds.") from None
        except web.EndpointError as error:
            raise UnavailableError(error.problem) from None

    def _failure(self, reply: web.Reply) -> TenureError:
        host, status = self._server.host, reply.status
        error = reply.json.get("error") if isinstance(reply.json, dict) else None
        if not isinstance(error, dict) or not all(isinstance(error.get(key), str) for key in ("type", "message")):
            # A proxy or a network's sign-in page may well be gone later.
            what = "a redirect, which is not followed" if 300 <= status < 400 else "a reply that is not Tenure's"
            return UnavailableError(f"{host} gave {what} ({reply.summary}).", "Check the address and the network.")
        said = printable(redact(error["message"][:_LONGEST_MESSAGE]))
        said = said.partition(" Send `Authorization")[0]  # Advice for those who write their own requests.
        if status >= 500 or status in _TRY_LATER:
            return UnavailableError(f"{host} cannot answer now: {said}")
        remedy = (
            f"Give another token with `tenure follow {self.address.url} --token -`." if status in (401, 403) else ""
        )
        return RefusedError(f"{host} refused: {said}", remedy, status, error["type"])
