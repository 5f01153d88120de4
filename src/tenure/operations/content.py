"""Content that comes with a request, for a caller that has no files here."""

from base64 import b64decode
from typing import TYPE_CHECKING

from tenure.model.errors import InvalidInputError

if TYPE_CHECKING:
    from tenure.sources.content import Content

LONGEST_CONTENT = 50_000_000


def given_content(content: str, name: str, is_base64: bool) -> "Content":
    """The name is only a label: it is never opened or fetched."""
    from tenure.sources.content import Content

    try:
        return Content(name, b64decode("".join(content.split()), validate=True) if is_base64 else content)
    except ValueError:
        raise InvalidInputError("`content` is not valid base64.", "Leave out `base64` for plain text.") from None


def name_after(content: str) -> str:
    """For content that was given no name, so that it is kept once however often it is sent."""
    from hashlib import sha256

    return f"content-{sha256(content.encode()).hexdigest()[:12]}"
