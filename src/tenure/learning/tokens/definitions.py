"""Read the tokens that a file defines."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tenure.learning.tokens.values import HSL_PARTS
from tenure.model.errors import ProjectError

_MOST_DEPTH = 32
_LONGEST_VALUE = 200
_COMMENT_OR_STRING = re.compile(r"""("[^"\n]*"|'[^'\n]*')|/\*.*?(?:\*/|\Z)|(?<![:(\w])//[^\n]*""", re.DOTALL)
_PIECE = re.compile(r"""((?>"[^"\n]*"|'[^'\n]*'|[^{};])*+)([{};]|\Z)""")
_CUSTOM_PROPERTY = re.compile(r"\s*(--[\w-]+)\s*:(.*?)(?:!important\s*+)?", re.DOTALL)
_GLOBAL = re.compile(r"(?i)(?::where\()?(?::root|:host|html|body)\)?|@theme(?: [\w ]+)?")
_ALIAS = re.compile(r"\{([^{}]+)\}")
_VARIABLE = re.compile(r"var\((--[\w-]+)\)")


class Token(NamedTuple):
    name: str
    """As it is written where it is used: `var(--brand)`, or `color.brand`."""
    value: str
    """As CSS, with aliases followed."""
    line: int
    description: str = ""
    deprecation: str | None = None


def without_comments(text: str) -> str:
    """Every offset is kept."""
    return _COMMENT_OR_STRING.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def custom_properties(text: str) -> list[Token]:
    """Those that hold for the whole page. A component's own, and a theme's overrides, are no tokens."""
    found: dict[str, tuple[str, int]] = {}
    is_global: list[bool | None] = [None]
    line = 1
    for piece, end in _PIECE.findall(without_comments(text)):
        if end == "{":
            selectors = [" ".join(each.split()) for each in piece.split(",")]
            is_plain = is_global[-1] is None and selectors[0].startswith(("@layer", "@supports"))
            is_global.append(None if is_plain else is_global[-1] is None and any(map(_GLOBAL.fullmatch, selectors)))
        elif is_global[-1] and len(piece) < 10 * _LONGEST_VALUE and (declared := _CUSTOM_PROPERTY.fullmatch(piece)):
            found.setdefault(
                declared[1], (" ".join(declared[2].split()), line + piece.count("\n", 0, declared.start(1)))
            )
        if end == "}" and len(is_global) > 1:
            is_global.pop()
        line += piece.count("\n")
    tokens = []
    for name, (value, line) in found.items():
        for _ in range(_MOST_DEPTH):
            if (alias := _VARIABLE.fullmatch(value)) and alias[1] in found:
                value = found[alias[1]][0]
        if HSL_PARTS.fullmatch(value):
            tokens.append(Token(f"hsl(var({name}))", f"hsl({value})", line))
        elif 0 < len(value) <= _LONGEST_VALUE:
            tokens.append(Token(f"var({name})", value, line))
    return tokens


class TokenFile:
    """A file in the format of the W3C Design Tokens Community Group: 2025.10, or a draft with plain strings."""

    def __init__(self, content: bytes) -> None:
        self._text = content.decode(json.detect_encoding(content), errors="replace")
        try:
            self._document = json.loads(self._text) if '"$value"' in self._text else {}
        except (ValueError, RecursionError) as error:
            raise ProjectError(str(error) if isinstance(error, ValueError) else "it is nested too deeply") from None
        self.unread: list[str] = []
        """The sizes and durations, among those asked for, that are no number with a unit."""
        self.nodes = dict(_nodes(self._document, (), None))
        """Each token by its dotted name, with the `$deprecated` of its groups."""

    def tokens(self, known: Mapping[str, Any]) -> Iterator[Token]:
        """`known` has the nodes of all the project's files, since an alias may lead to any of them."""
        at, line = 0, 1
        for name, node in self.nodes.items():
            key = json.dumps(name.rpartition(".")[2], ensure_ascii=False)
            if found := re.compile(rf"{re.escape(key)}\s*:\s*\{{").search(self._text, at, at + 100_000):
                at, line = found.end(), line + self._text.count("\n", at, found.start())
            value = _css(self._followed(node, known, [_MOST_DEPTH * 4]))
            deprecated, description = node.get("$deprecated"), node.get("$description")
            if not value and isinstance(node.get("$value"), dict) and "unit" in node["$value"]:
                self.unread.append(name)
            if 0 < len(value) <= _LONGEST_VALUE:
                yield Token(
                    name,
                    value,
                    line,
                    description if isinstance(description, str) else "",
                    deprecated if isinstance(deprecated, str) else "" if deprecated is True else None,
                )

    def _followed(self, value: Any, known: Mapping[str, Any], fuel: list[int]) -> Any:
        """With each alias replaced. A circle of them runs out of fuel, and gives None."""
        fuel[0] -= 1
        if fuel[0] < 0:
            return None
        if isinstance(value, str) and (alias := _ALIAS.fullmatch(value)):
            name = alias[1].removesuffix(".$root")
            return self._followed(self.nodes.get(name) or known.get(name), known, fuel)
        if isinstance(value, list):
            return [self._followed(each, known, fuel) for each in value]
        if not isinstance(value, dict):
            return value
        if "$value" in value:
            return self._followed(value["$value"], known, fuel)
        if isinstance(value.get("$ref"), str):
            return self._followed(_pointed_at(self._document, value["$ref"]), known, fuel)
        return {key: self._followed(each, known, fuel) for key, each in value.items()}


def _nodes(group: Any, path: tuple[str, ...], deprecated: object) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(group, dict) and len(path) < _MOST_DEPTH:
        deprecated = group.get("$deprecated", deprecated)
        if "$value" in group or "$ref" in group:
            yield from [(".".join(path), group | {"$deprecated": deprecated})] if path else ()
            return
        for name, member in group.items():
            if name == "$root" and isinstance(member, dict) and "$value" in member:
                yield from _nodes(member, path, deprecated)
            elif not name.startswith("$"):
                yield from _nodes(member, (*path, name), deprecated)


def _pointed_at(document: Any, pointer: str) -> Any:
    if not pointer.startswith("#/"):
        return None
    for step in (part.replace("~1", "/").replace("~0", "~") for part in pointer[2:].split("/")):
        members = {str(at): each for at, each in enumerate(document)} if isinstance(document, list) else document
        document = members.get(step) if isinstance(members, dict) else None
    return document


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e9


def _css(value: Any) -> str:
    """Empty for what has no one CSS value, such as a set of typographic settings."""
    if isinstance(value, str):
        return " ".join(value.split())
    if _is_number(value):
        return f"{value:g}"
    if isinstance(value, list):
        parts = list(map(_css, value))
        is_curve = len(value) == 4 and all(map(_is_number, value))
        return "" if not all(parts) else f"cubic-bezier({', '.join(parts)})" if is_curve else ", ".join(parts)
    if not isinstance(value, dict):
        return ""
    if "unit" in value:
        measure = f"{_css(value.get('value'))}{_css(value['unit'])}".lower()
        return measure if re.fullmatch(r"-?[\d.]+(?:[a-z]+|%)", measure) else ""
    if "offsetX" in value:
        parts = [_css(value.get(key)) for key in ("offsetX", "offsetY", "blur", "spread", "color")]
        return "inset " * (value.get("inset") is True) + " ".join(parts) if all(parts) else ""
    return _color(value)


def _color(value: Mapping[str, Any]) -> str:
    space, parts, alpha, hex = (value.get(key) for key in ("colorSpace", "components", "alpha", "hex"))
    alpha = alpha if isinstance(alpha, int | float) and 0 <= alpha < 1 else None
    if isinstance(hex, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", hex):
        return hex + ("" if alpha is None else f"{int(alpha * 255 + 0.5):02x}")
    if not isinstance(space, str) or not isinstance(parts, list) or len(parts) != 3:
        return ""
    parts = [each if _is_number(each) else 0 for each in parts]
    if space == "srgb":
        return _color(
            {"hex": "#" + "".join(f"{int(min(max(each, 0), 1) * 255 + 0.5):02x}" for each in parts), "alpha": alpha}
        )
    unit = "%" if space in ("hsl", "hwb") else ""
    inside = f"{parts[0]:g} {parts[1]:g}{unit} {parts[2]:g}{unit}" + ("" if alpha is None else f" / {alpha:g}")
    return (
        f"{space}({inside})" if space in ("hsl", "hwb", "lab", "lch", "oklab", "oklch") else f"color({space} {inside})"
    )
