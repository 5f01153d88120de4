"""Load JSON or YAML as plain data, with the line of each key that is a path."""

import json
import re
from typing import Any

from tenure.model.errors import ProjectError

_MAX_NESTING = 200
_PATH_KEY = re.compile(r'"(\\?/[^"\n]{0,1000})"\s*:|\n')

Loaded = tuple[Any, dict[str, int], str]
"""The data, the lines, and why there is only a part of it."""


def load_json(content: str) -> Loaded:
    depth = 0
    for bracket in re.sub(r'"(?>[^"\\]++|\\.)*+"?|[^"\[\]{}]++', "", content):
        depth += 1 if bracket in "[{" else -1
        if depth > _MAX_NESTING:
            raise ProjectError(f"nested more than {_MAX_NESTING} deep")
    try:
        data = json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        return None, {}, f"syntax error at line {error.lineno}"
    lines: dict[str, int] = {}
    line = 1
    for found in _PATH_KEY.finditer(content):
        if found[1]:
            lines.setdefault(found[1].replace("\\/", "/"), line)
        line += found[0].count("\n")
    return data, lines, ""


def load_yaml(content: str) -> Loaded:
    """From the parser's events, so that no tag is run and an alias is never expanded: it is the same object again."""
    import yaml

    top: list[Any] = []
    opened: list[tuple[Any, list[Any]]] = [(top, [])]  # each collection, and the key that awaits its value
    anchors: dict[str | None, Any] = {}
    lines: dict[str, int] = {}
    problem = ""
    try:
        for event in yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            value: Any
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
                continue
            if isinstance(event, yaml.AliasEvent):
                value = anchors.get(event.anchor)
            elif isinstance(event, yaml.ScalarEvent):
                value = anchors[event.anchor] = event.value
            elif isinstance(event, yaml.CollectionStartEvent):
                value = anchors[event.anchor] = {} if isinstance(event, yaml.MappingStartEvent) else []
            else:
                continue
            holder, key = opened[-1]
            if isinstance(holder, list):
                holder.append(value)
            elif key:
                holder[key.pop()] = value
            else:
                key.append(value if isinstance(value, str) else "")
                if len(opened) == 3 and event.start_mark:
                    lines.setdefault(key[0], event.start_mark.line + 1)
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((value, []))
                if len(opened) > _MAX_NESTING:
                    raise ProjectError(f"nested more than {_MAX_NESTING} deep")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = f"syntax error at line {mark.line + 1}" if mark else "a character that YAML does not allow"
    return next(iter(top), None), lines, problem
