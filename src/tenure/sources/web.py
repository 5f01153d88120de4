"""HTTP, for the hosts that the user names. A credential goes to its own origin only, and never in the clear."""

import os
import time
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2

from tenure.model.errors import InvalidInputError, TenureError
from tenure.model.facts import quoted
from tenure.model.secrets import REDACTED, redact
from tenure.model.version import __version__
from tenure.repo.user_config import Settings
from tenure.sources.formats.fields import parsed, text_at

LARGEST_REPLY = 50_000_000


class EndpointError(TenureError):
    """A server cannot be reached, refused, or gave a reply that cannot be used."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    links: Mapping[Any, Mapping[str, str]]
    json: Any
    """None if the body is not JSON."""
    summary: str
    """The status, with the server's own words."""


def origin(url: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc and url.isprintable():
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    raise InvalidInputError(f"{quoted(redact(url), 200)} is not an http or https address without a password in it.")


def is_local(url: str) -> bool:
    host = origin(url)[1]
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def credential(settings: Settings, key: str, url: str, *usual: str) -> str | None:
    """The secret in the variable that a setting names, or else in one of the usual ones."""
    named = settings.get(key, str)
    if named is not None and not named.isidentifier():
        raise settings.error(f"{key} must be the name of an environment variable.", "Keep the secret itself there.")
    found = next(filter(None, (os.environ.get(name, "").strip() for name in ([named] if named else usual))), None)
    if named and not found:
        raise settings.error(f"{key} names a variable that is not set.", "Set it, then try again.")
    if found and not (found.isascii() and found.isprintable()):
        raise InvalidInputError(f"The credential for {origin(url)[1]} has characters that no header can hold.")
    if found and origin(url)[0] != "https" and not is_local(url):
        raise InvalidInputError(f"A credential is not sent to {origin(url)[1]} in the clear.", "Use https.")
    return found


class Server:
    """One origin. Requests for any other, by a link or a redirect, are refused."""

    def __init__(self, url: str, headers: Mapping[str, str], secret: str | None, patience: float) -> None:
        self._origin = origin(url)
        self.host = urlsplit(url).netloc
        self._secret, self._patience = secret, patience
        headers = {"User-Agent": f"tenure/{__version__}", **headers}
        # A proxy has no business with this machine's own servers.
        self._client = httpx2.Client(headers=headers, timeout=patience, trust_env=not is_local(url))

    def close(self) -> None:
        self._client.close()

    def ask(self, url: str, *, body: Any = None, headers: Mapping[str, str] | None = None) -> Reply:
        """GET, or POST if there is a body. Any status is a reply."""
        if origin(url) != self._origin:
            raise EndpointError(f"{self.host} pointed to another host, {origin(url)[1]}, which is not followed.")
        deadline, content = time.monotonic() + self._patience, bytearray()
        try:
            with self._client.stream("GET" if body is None else "POST", url, json=body, headers=headers) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > LARGEST_REPLY:
                        raise EndpointError(f"{self.host} sent more than the limit of {LARGEST_REPLY // 10**6} MB.")
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
        except httpx2.TimeoutException:
            raise EndpointError(f"{self.host} did not answer within {self._patience:g} seconds.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise EndpointError(
                f"Cannot reach {self.host}: {str(error).rstrip('.') or type(error).__name__}."
            ) from None
        text = content.decode(errors="replace")
        text = text.replace(self._secret, REDACTED) if self._secret and response.is_error else text
        try:
            value = parsed(text)
        except InvalidInputError:
            value = None
        said = text_at(value, "message") or text_at(value, "error", "message") or text_at(value, "error")
        summary = f"HTTP {response.status_code} {quoted(redact(said), 300) if said else response.reason_phrase}"
        return Reply(response.status_code, response.headers, response.links, value, summary.strip())
