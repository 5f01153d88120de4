"""Jira's issues, as its REST API gives them."""

import re
from collections.abc import Sequence
from typing import Any

from tenure.model.facts import Evidence
from tenure.model.resources import Resource, Section
from tenure.sources.formats.fields import at, objects_at, text_at, time_of

KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]*-\d+")

_INLINE = ("text", "mention", "emoji", "inlineCard", "status", "date")


def ticket(key: str, summary: str, sections: Sequence[Section], *, file: str, **fields: Any) -> Resource:
    """It is known by its key, so a later export updates it in place, whatever the file is called."""
    opening, *comments = sections
    url = fields.get("url")
    return Resource(
        name=key.upper(),
        key=f"jira:{key.upper()}",
        kind="ticket",
        title=summary,
        file=file,
        cited_as=[Evidence("ticket", key.upper()), *([Evidence("url", url)] if url else [])],
        sections=[opening if opening.text.strip() else opening._replace(text=summary), *comments],
        **fields,
    )


def is_issue(record: dict[str, Any]) -> bool:
    return bool(KEY.fullmatch(text_at(record, "key"))) and isinstance(record.get("fields"), dict)


def from_json(issue: dict[str, Any], file: str) -> Resource:
    key, fields = issue["key"], issue["fields"]
    site, is_address, _ = text_at(issue, "self").partition("/rest/api/")
    sections = [
        _section(fields, "description", "reporter"),
        *(_section(comment, "body", "author") for comment in objects_at(fields, "comment", "comments")),
    ]
    return ticket(
        key,
        text_at(fields, "summary"),
        sections,
        file=file,
        url=f"{site}/browse/{key}" if is_address else None,
        state=text_at(fields, "status", "name") or None,
        time=time_of(fields.get("updated")),
    )


def _section(record: dict[str, Any], text: str, person: str) -> Section:
    author = text_at(record, person, "displayName") or None
    return Section(_text(record.get(text)), author=author, time=time_of(record.get("created")))


def _text(rich: Any) -> str:
    """Version 2 of the API gives a string, and version 3 a tree."""
    pieces, waiting = [], [rich]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif (kind := at(node, "type")) in _INLINE:
            pieces.append(text_at(node, "text") or text_at(node, "attrs", "text") or text_at(node, "attrs", "url"))
        else:
            before, after = (
                ("```\n", "\n```\n") if kind == "codeBlock" else ("", "\n" if kind == "hardBreak" else "\n\n")
            )
            waiting += [after, *reversed(objects_at(node, "content")), before]
    return re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()
