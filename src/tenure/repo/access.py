"""The tokens that this user holds for servers. Having one for an address is what allows Tenure to contact it."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tenure.model.addresses import EXAMPLE, Address, parse_address
from tenure.model.errors import InvalidInputError
from tenure.repo.config import TOKEN_VARIABLE, URL_VARIABLE
from tenure.repo.project import user_folder

_LONGEST_TOKEN = 1_000


class Access(NamedTuple):
    address: Address
    token: str
    allow_http: bool = False
    """The user accepts that the token crosses a network in the clear."""

    def __repr__(self) -> str:
        return f"Access({self.address.url!r})"


def folder_name(address: Address) -> str:
    """Tells one base from every other, and is safe as the name of a file."""
    from hashlib import sha256

    return f"{sha256(address.url.encode()).hexdigest()[:20]}-{address.base.replace('.', '-')}"


def token_path(address: Address) -> Path:
    return user_folder() / "tokens" / f"{folder_name(address)}.json"


def tidy_token(written: str, source: str) -> str:
    token = written.strip().removeprefix("\ufeff")
    if not token or len(token) > _LONGEST_TOKEN or " " in token or not (token.isascii() and token.isprintable()):
        raise InvalidInputError(
            f"{source} does not hold a token.", "Give only the one word that `tenure token create` printed."
        )
    return token


def typed_token(question: str | None) -> str:
    """From the terminal, which does not show it; or, with no question, from standard input."""
    if question:
        from getpass import getpass

        with suppress(EOFError):
            return tidy_token(getpass(question), "The answer")
    data = sys.stdin.buffer.read(4 * _LONGEST_TOKEN) if sys.stdin and not question else b""
    return tidy_token(data.decode(json.detect_encoding(data), errors="replace"), "Standard input")


def allows_http(address: Address) -> bool:
    """Whether the user said so when they last gave a token for it."""
    with suppress(InvalidInputError):
        return bool((kept := kept_access(address)) and kept.allow_http)
    return False


def is_exposed(address: Address) -> bool:
    """Whether the kept token's permissions have been widened. Windows keeps a user's folder private by other means."""
    path = token_path(address)
    return os.name == "posix" and path.exists() and bool(path.stat().st_mode & 0o077)


def address_in_environment() -> Address | None:
    written = os.environ.get(URL_VARIABLE, "").strip()
    try:
        return parse_address(written) if written else None
    except InvalidInputError:
        raise InvalidInputError(
            f"{URL_VARIABLE} is not the address of a base.", f"Set it to one such as {EXAMPLE}, or unset it."
        ) from None


def find_access(address: Address) -> Access | None:
    """The environment's token is for the environment's server alone, and for its other bases only if none is kept."""
    kept, named = kept_access(address), address_in_environment()
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and named and named.server == address.server and (named == address or not kept):
        allow_http = os.environ.get("TENURE_ALLOW_HTTP") == "1" or bool(kept and kept.allow_http)
        return Access(address, tidy_token(token, TOKEN_VARIABLE), allow_http)
    return kept


def kept_access(address: Address) -> Access | None:
    path = token_path(address)
    try:
        kept = json.loads(path.read_bytes())
        token = tidy_token(kept["token"], str(path))
        return Access(address, token, kept.get("allow_http") is True) if kept["url"] == address.url else None
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InvalidInputError(
            f"{path} is damaged.", f"Give the token again: `tenure follow {address.url} --token -`."
        ) from None


def keep_access(access: Access) -> None:
    """Nobody else can read the file at any moment. Each address has its own, so no write can undo another."""
    from tempfile import mkstemp

    path = token_path(access.address)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            json.dump({"url": access.address.url, "token": access.token, "allow_http": access.allow_http}, file)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def drop_access(address: Address) -> None:
    token_path(address).unlink(missing_ok=True)
