"""Add an entry to a JSON settings file, and leave every other byte of it as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from tenure.model.errors import ProjectError

_BYTE_ORDER_MARK = "\ufeff"
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    start: int
    end: int


def with_entry(path: str, saved: str | None, keys: Sequence[str], value: Any) -> str:
    """The file's text with `value` below `keys`. An entry that is already there is the user's, and is kept."""
    mark = _BYTE_ORDER_MARK if saved and saved.startswith(_BYTE_ORDER_MARK) else ""
    text = (saved or "").removeprefix(mark)
    text = text if text.strip() else "{}\n"
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise ProjectError(f"{path} is not valid JSON: {cause}.", "Nothing was changed. Mend it first.") from None
    start = len(text) - len(text.lstrip())
    for depth, key in enumerate(keys):
        if text[start] != "{":
            what = f"`{keys[depth - 1]}` in {path}" if depth else path
            raise ProjectError(f"{what} is not a JSON object.", "Nothing was changed. Mend it first.")
        members = _members(text, start)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return mark + _inserted(text, start, members, depth, {key: value})
        start = members[key].start
    return mark + text


def _members(text: str, start: int) -> dict[str, _Member]:
    """Where the values are in the valid JSON object that opens at `start`."""
    decoder = json.JSONDecoder()
    members = {}
    at = _skip(text, start + 1)
    while text[at] != "}":
        key, at = decoder.raw_decode(text, at)
        at = _skip(text, at)
        members[key] = _Member(at, decoder.raw_decode(text, at)[1])
        at = _skip(text, members[key].end)
    return members


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _inserted(text: str, start: int, members: dict[str, _Member], depth: int, entry: dict[str, Any]) -> str:
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    step = indented[1] if indented else "  "
    margin = ("\r\n" if "\r\n" in text else "\n") + step * depth
    lines = json.dumps(entry, indent=step).splitlines()[1:-1]
    added = "".join(margin + line for line in lines)
    if members:
        end = max(member.end for member in members.values())
        return f"{text[:end]},{added}{text[end:]}"
    return text[: start + 1] + added + margin + text[_skip(text, start + 1) :]
