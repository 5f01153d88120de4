"""Add a table to a TOML settings file, or take it out, and leave every other byte as it was.

Each edit is made on the text, and is accepted only if the parser then sees that change and no other.
"""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from tenure.agents.blocks import appended, cut_out
from tenure.model.errors import ProjectError

_MOST_TRIES = 8


def tables(path: str, saved: str | None, group: str) -> dict[str, Any]:
    """The tables below `group`."""
    try:
        found = _parsed(saved or "").get(group, {})
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise ProjectError(f"{path} is not valid TOML: {cause}.", "Mend it first.") from None
    if not isinstance(found, dict):
        raise ProjectError(f"`{group}` in {path} is not a table.", "Mend it first.")
    return found


def with_table(path: str, saved: str | None, group: str, name: str, table: Mapping[str, Any]) -> str:
    """The text with the table `group.name`. One that is already there is the user's, and is kept."""
    text, present = saved or "", tables(path, saved, group)
    if name in present:
        return text
    pairs = [f"{key} = {json.dumps(value)}" for key, value in table.items()]

    def edits() -> Iterator[str]:
        yield appended(text, [f"[{group}.{name}]", *pairs])
        for inline in re.finditer(rf"""{group}["']?[ \t]*=[ \t]*\{{""", text):
            entry = f" {name} = {{ {', '.join(pairs)} }}{',' * bool(present)}"
            yield text[: inline.end()] + entry + text[inline.end() :]

    return _first_right(path, text, edits(), group, {**present, name: table})


def without_table(path: str, saved: str, group: str, name: str) -> str:
    """The text without the table `group.name` and those below it. Comments that follow it stay."""
    heading = rf"""\[[ \t]*["']?{group}["']?[ \t]*\.[ \t]*["']?{name}["']?[ \t]*(?:\.[^\]\n]*)?\]"""
    section = re.compile(rf"^\ufeff?([ \t]*{heading}.*(?:\n(?![ \t]*\[).*)*)", re.MULTILINE)

    def edits() -> Iterator[str]:
        text = saved
        for found in reversed(list(islice(section.finditer(saved), _MOST_TRIES))):
            lines = found[1].split("\n")
            while lines[-1].strip()[:1] in ("", "#"):
                lines.pop()
            text = cut_out(text, found.start(1), found.start(1) + len("\n".join(lines)) + 1)
        yield text
        for inline in re.finditer(rf" ?\b{name}[ \t]*=[ \t]*\{{[^{{}}\n]*\}},?", saved):
            yield saved[: inline.start()] + saved[inline.end() :]

    others = {key: value for key, value in tables(path, saved, group).items() if key != name}
    return _first_right(path, saved, edits(), group, others)


def _first_right(path: str, saved: str, edits: Iterable[str], group: str, wanted: Mapping[str, Any]) -> str:
    expected = _parsed(saved) | {group: wanted}
    for text in islice(edits, _MOST_TRIES):
        with suppress(ValueError):
            if {group: {}} | _parsed(text) == expected:
                return text
    raise ProjectError(
        f"`{group}` in {path} is written in a form that cannot be edited safely.",
        f"Give each server a heading of its own, such as [{group}.NAME].",
    )


def _parsed(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"), parse_float=str)  # as text, `nan` equals itself
