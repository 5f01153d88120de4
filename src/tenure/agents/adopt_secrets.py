"""Find the credentials in a prototype's files, without spoiling code that only looks like one."""

import re
from typing import NamedTuple

from tenure.model.secrets import redact

_PRIVATE_KEY = re.compile(r"PRIVATE KEY[A-Z ]{0,10}-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}")
_CODE = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|.*[(\[{$].*|[A-Z]+\d*(?:_[A-Z]+\d*)+|(?:[A-Za-z]+\d*_){2,}\w*")
_LONG = 16
_VARIABLE = re.compile(r"^\ufeff?[ \t]*(?:export[ \t]+)?([A-Z_][A-Z0-9_]{0,80})[ \t]*=(?!=)", re.MULTILINE)


class Screened(NamedTuple):
    text: str
    masked: list[int]
    """The lines on which a credential was replaced."""
    doubtful: list[int]
    """The lines that may hold one, and were kept."""


def has_private_key(text: str) -> bool:
    return _PRIVATE_KEY.search(text) is not None


def screened(text: str, *, is_test: bool) -> Screened:
    """A provider's token is always masked. A value that is only named like a secret is, if it looks like one too."""
    if redact(text) == text:
        return Screened(text, [], [])
    lines, masked, doubtful = text.split("\n"), [], []
    for at, line in enumerate(lines):
        if "-----BEGIN" in line or (safe := redact(line)) == line:
            continue
        start, end = _shared(line, safe), len(line) - _shared(line[::-1], safe[::-1])
        value = line[start:end]
        if redact(value) != value or (not is_test and _looks_secret(value, line[end:])):
            lines[at] = safe
            masked.append(at + 1)
        elif not is_test:
            doubtful.append(at + 1)
    return Screened("\n".join(lines), masked, doubtful)


def _looks_secret(value: str, after: str) -> bool:
    """Not a label, a name in the code, or the password of a database on this machine."""
    if after.startswith("@"):
        return not re.match(r"@(?:localhost|127\.0\.0\.1|\w+[:/])", after)
    is_mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    if after.startswith(("'", '"')):
        return "{" not in value and " " not in value and (is_mixed or len(value) >= _LONG)
    return is_mixed and not _CODE.fullmatch(value)


def _shared(one: str, other: str) -> int:
    """How many characters both start with."""
    return next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))


def variables_in(text: str) -> list[str]:
    """The names that an env file sets. A quoted value may span lines, and none of those is taken for a name."""
    bare = re.sub(r"""=[ \t]*("[^"]*"|'[^']*')""", "=x", "\n".join(text.splitlines()))
    return list(dict.fromkeys(_VARIABLE.findall(bare)))
