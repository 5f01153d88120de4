"""What a deprecation can be about.

Beside a whole symbol, file or package, it may be one way of using a symbol that itself lives on. That usage follows the
name in brackets:

    f(limit)          a parameter, or a key of an options object
    f(mode='old')     one value of a parameter
    f(mode=...)       some values of a parameter
    f(status, body)   one overload or form of call
    f(...)            some other use, which only the fact's text describes
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

SOME = "..."
REMOVED_SINCE = " was deprecated, and "
"""Stands in the text of each learned deprecation whose marker is no longer in the tree."""

_PARAMETER = re.compile(r"[\w$]+")


class Marker(NamedTuple):
    """A deprecation, as one file declares it."""

    name: str
    """Qualified, without the path. Empty for the whole file."""
    usage: str
    """Empty if the whole of it is deprecated."""
    line: int
    defined_at: int
    """The line of the definition's name. 0 for a name that the file serves without defining it."""
    message: str
    successors: Sequence[str] = ()
    """What the message says to use instead, as it is written there, the likeliest first. Another parameter of the
    same function is in brackets."""


class DeprecatedCode(NamedTuple):
    """Something deprecated that an answer shows."""

    id: str
    """With a usage in brackets if only that is deprecated."""
    replacement: str | None
    within: str | None = None
    """The deprecated class, file or folder, if it is deprecated only by being inside one."""
    scope: tuple[str, ...] = ()
    """Where it is deprecated, if not everywhere."""


class Place(NamedTuple):
    id: str
    """The symbol that the use is in."""
    path: str
    line: int


class Remaining(NamedTuple):
    """The uses that a deprecation still has."""

    fact: str
    total: int
    """Those that are certain, tests included. An import counts only in a file that has no other use."""
    in_tests: int
    files: int
    guesses: int
    """More uses of a member of that name, on receivers whose type is unknown."""
    replacement_uses: int | None
    """Outside tests. None if there is no replacement, or its uses cannot be found."""
    migrated: float | None
    """The replacement's share of the uses of both, outside tests."""
    uses: list[Place]
    """The first of them, those in tests last."""


def with_usage(name: str, usage: str) -> str:
    return f"{name}({usage})" if usage else name


def split_usage(name: str) -> tuple[str, str]:
    """A name without its usage, and the usage. The brackets in a path, such as `app/(shop)/page.ts`, are neither."""
    opens = name.find("(", max(name.find("::"), 0))
    if opens <= 0 or not name.endswith(")") or "/" in name[:opens].rpartition("::")[2]:
        return name, ""
    return name[:opens], name[opens + 1 : -1]


def wider(usage: str) -> list[str]:
    """The usages that take this one in: the parameter of which it is a value, and the whole."""
    parameter, is_value, _ = usage.partition("=")
    return ["", parameter] if is_value else [""] if usage else []


def is_parameter(usage: str) -> bool:
    return _PARAMETER.fullmatch(usage) is not None
