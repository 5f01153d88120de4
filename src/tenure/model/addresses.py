"""Where a base on a server is."""

import re
from typing import NamedTuple

from tenure.model.errors import InvalidInputError
from tenure.model.facts import quoted
from tenure.model.secrets import redact

BASE_NAME = r"[a-z0-9][a-z0-9._-]{0,62}"
EXAMPLE = "https://tenure.example.com/v1/bases/acme"

_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9_][a-z0-9._-]*|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?(?P<path>/[\w./~-]*)?",
    re.IGNORECASE | re.ASCII,
)
_LONGEST = 500
_USUAL_PORTS = {"http": 80, "https": 443}


class Address(NamedTuple):
    server: str
    """Scheme, host, any unusual port and any prefix that a proxy adds, spelled one way and with no last slash."""
    base: str

    @property
    def url(self) -> str:
        return f"{self.server}/v1/bases/{self.base}"


def parse_address(written: str) -> Address:
    """From SERVER/v1/bases/NAME or, for short, SERVER/NAME. Nothing is allowed that two parsers could read two ways."""
    found = _URL.fullmatch(written.strip()) if len(written) <= _LONGEST else None
    if found:
        scheme, parts = found["scheme"].lower(), [part for part in (found["path"] or "").split("/") if part]
        port = int(found["port"] or _USUAL_PORTS[scheme])
        if parts[-4:-2] == ["v1", "bases"] and parts[-1] == "mcp":
            parts.pop()
        *prefix, base = parts or [""]
        prefix = prefix[:-2] if prefix[-2:] == ["v1", "bases"] else prefix
        is_plain = not {".", ".."} & {*prefix} and "v1" not in [*prefix, base][-2:]
        if is_plain and re.fullmatch(BASE_NAME, base) and 0 < port < 2**16:
            host = found["host"].lower() + ("" if port == _USUAL_PORTS[scheme] else f":{port}")
            return Address("/".join([f"{scheme}://{host}", *prefix]), base)
    raise InvalidInputError(
        f"{quoted(redact(written), 200)} is not the address of a base.", f"Give one such as {EXAMPLE}."
    )
