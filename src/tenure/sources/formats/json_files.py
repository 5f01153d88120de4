"""JSON and JSON Lines: a transcript, a Jira or Slack export, or any records."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tenure.model.errors import InvalidInputError
from tenure.model.graph import Skipped
from tenure.model.resources import Resource
from tenure.sources.content import Content
from tenure.sources.formats import jira, records, slack, transcript
from tenure.sources.formats.fields import at, objects_at, parsed

_MOST_REPORTED = 5


def read(content: Content) -> Iterator[Resource | Skipped]:
    values, damaged = _values(content)
    objects = [(line, each) for line, value in values for each in _objects(value)]
    if objects and jira.is_issue(objects[0][1]):
        yield from (jira.from_json(each, content.name) for _, each in objects if jira.is_issue(each))
    elif objects and slack.is_message(objects[0][1]):
        yield from slack.read_messages(content.name, [each for _, each in objects])
    elif session := transcript.read(content):
        # A session that is still going may end in half a line.
        yield session
        return
    elif content.is_named or content.suffix != ".json":
        yield from records.read(content.name, objects)
    else:
        return
    if damaged:
        numbers = ", ".join(str(line) for line, _ in damaged[:_MOST_REPORTED])
        more = f" and {len(damaged) - _MOST_REPORTED:,} more" if len(damaged) > _MOST_REPORTED else ""
        yield Skipped(f"{content.name}, line {numbers}{more}", damaged[0][1])


def _values(content: Content) -> tuple[list[tuple[int | None, Any]], list[tuple[int, str]]]:
    """Each value with its line, if it has a line to itself; and the lines that hold none, with the reason."""
    lines = [(number, line) for number, line in enumerate(content.text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and not _is_json(lines[0][1]):
        try:
            return [(None, parsed(content.text))], []
        except InvalidInputError:
            if content.suffix == ".json":
                if content.is_named:
                    raise
                return [], []
    values: list[tuple[int | None, Any]] = []
    damaged = []
    for number, line in lines:
        try:
            value = parsed(line)
        except InvalidInputError as error:
            damaged.append((number, error.problem.replace("line 1 ", "")))
            continue
        if isinstance(value, dict | list):
            values.append((number, value))
        else:
            damaged.append((number, "It is not a JSON object."))
    return values, damaged


def _is_json(line: str) -> bool:
    with suppress(InvalidInputError):
        parsed(line)
        return True
    return False


def _objects(value: Any) -> list[dict[str, Any]]:
    """A list stands for its items, and a page of Jira's results for its issues."""
    listed = objects_at(value) or ([value] if isinstance(value, dict) else [])
    return [issue for each in listed for issue in (objects_at(each, "issues") if at(each, "issues") else [each])]
