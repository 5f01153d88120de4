"""Add to a JSON settings file, or take from it, and leave every other byte of it as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from tenure.model.errors import ProjectError

Syntax = Literal["strict", "comments", "comments and trailing commas"]
Keys = Sequence[str | int]

_BYTE_ORDER_MARK = "\ufeff"
_BETWEEN = re.compile(r"[\s,:]*")
# Neither an open string nor an open comment can fail to match, so no text is scanned twice.
_STRING = r'"(?>[^"\\\r\n]|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_STRING_OR_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_REST_OF_LINE = re.compile(r"[ \t]*(?=[\r\n])")


class _Item(NamedTuple):
    """A member of an object, with its key, or an element of a list."""

    key: str | int
    start: int
    value: int
    end: int


class JsonSettings:
    """The text of one file. Each change gives a new object, and `without` undoes `with_value` byte for byte."""

    def __init__(self, path: str, saved: str | None, syntax: Syntax = "strict") -> None:
        self.path, self.syntax = path, syntax
        text = saved or ""
        # The same text at the same offsets, first with no comments, and then as plain JSON.
        code = " " + text[1:] if text.startswith(_BYTE_ORDER_MARK) else text
        code = _STRING_OR_COMMENT.sub(_blanked, code) if syntax != "strict" else code
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if not code.strip():
            empty = ("" if text.endswith("\n") or code == text or text == _BYTE_ORDER_MARK else self._newline) + "{}"
            text, code = text + empty + self._newline, code + empty + self._newline
        self.text, self._code = text, code
        self._plain = _STRING_OR_TRAILING_COMMA.sub(_blanked, code) if "commas" in syntax else code
        try:
            self._content = json.loads(self._plain)
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
            raise ProjectError(f"{path} is not valid JSON: {cause}.", "Mend it first.") from None
        self.get((), dict)

    def get(self, keys: Sequence[str], kind: type = object) -> Any:
        """The value below `keys`, or None if there is none. Raises if the file has another shape."""
        value: Any = self._content
        for depth in range(len(keys) + 1):
            wanted: Any = dict if depth < len(keys) else kind
            if not isinstance(value, wanted):
                what = f"`{keys[depth - 1]}` in {self.path}" if depth else self.path
                raise ProjectError(f"{what} is not a JSON {'list' if wanted is list else 'object'}.", "Mend it first.")
            if depth < len(keys):
                if keys[depth] not in value:
                    return None
                value = value[keys[depth]]
        return value

    def with_value(self, keys: Sequence[str], value: Any) -> "JsonSettings":
        """With `value` below `keys`. What is already there is the user's, and is kept."""
        self.get(keys)
        for depth, key in enumerate(keys):
            if key not in self.get(keys[:depth]):
                for inner in reversed(keys[depth + 1 :]):
                    value = {inner: value}
                return self._inserted(keys[:depth], f"{json.dumps(key)}: ", value)
        return self

    def with_element(self, keys: Sequence[str], value: Any) -> "JsonSettings":
        """With `value` at the end of the list below `keys`."""
        return self.with_value(keys, [value]) if self.get(keys, list) is None else self._inserted(keys, "", value)

    def without(self, keys: Keys) -> "JsonSettings":
        """Without the value below `keys`, nor the lists and objects that held nothing else."""
        opening = self._opening(keys[:-1])
        items, closing = self._items(opening)
        at = max(number for number, item in enumerate(items) if item.key == keys[-1])
        item, text = items[at], self.text
        after = self._code.find(",", item.end, items[at + 1].start if item != items[-1] else closing)
        comma = after if after >= 0 or not at else self._code.find(",", items[at - 1].end)
        cuts = [(self._margin_before(item), item.end), *([(comma, comma + 1)] if comma >= 0 else [])]
        for start, end in sorted(cuts, reverse=True):
            text, closing = text[:start] + text[end:], closing - (end - start)
        if text[opening + 1 : closing].strip():
            return self._with_text(text)
        return self.without(keys[:-1]) if len(keys) > 1 else self._with_text(text[: opening + 1] + text[closing:])

    @property
    def is_empty(self) -> bool:
        """Whether there is no setting and no comment."""
        return self.text.removeprefix(_BYTE_ORDER_MARK).strip() == "{}"

    def _with_text(self, text: str) -> "JsonSettings":
        return JsonSettings(self.path, text, self.syntax)

    def _opening(self, keys: Keys) -> int:
        at = self._skip(0)
        for key in keys:
            at = {item.key: item for item in self._items(at)[0]}[key].value
        return at

    def _items(self, opening: int) -> tuple[list[_Item], int]:
        """What is in the list or object that opens here, and where it closes."""
        decoder, items = json.JSONDecoder(), list[_Item]()
        at = self._skip(opening + 1)
        while self._plain[at] not in "]}":
            key, value = decoder.raw_decode(self._plain, at) if self._plain[opening] == "{" else (len(items), at)
            value = self._skip(value)
            items.append(_Item(key, at, value, decoder.raw_decode(self._plain, value)[1]))
            at = self._skip(items[-1].end)
        return items, at

    def _skip(self, at: int) -> int:
        between = _BETWEEN.match(self._plain, at)
        return between.end() if between else at

    def _indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _inserted(self, keys: Keys, label: str, value: Any) -> "JsonSettings":
        text, opening = self.text, self._opening(keys)
        items, closing = self._items(opening)
        if items and not re.search(r"[\r\n]", text[opening:closing]):
            end = items[-1].end
            return self._with_text(f"{text[:end]}, {label}{json.dumps(value)}{text[end:]}")
        indented = re.search(r'^([ \t]+)"', self._plain, re.MULTILINE)
        step, outer = indented[1] if indented else "  ", self._indent(opening)
        inner = self._indent(items[-1].start) if items and "\n" in text[opening : items[-1].start] else outer + step
        added = "".join(self._newline + inner + line for line in (label + json.dumps(value, indent=step)).split("\n"))
        # After any comment, which stays beside what it speaks of.
        tail = len(text[:closing].rstrip())
        if tail == opening + 1:
            return self._with_text(text[:tail] + added + self._newline + outer + text[closing:])
        tail = rest.end() if (rest := _REST_OF_LINE.match(text, tail)) else tail
        end = items[-1].end if items else tail
        if "," in self._code[end:closing]:
            return self._with_text(f"{text[:tail]}{added},{text[tail:]}")
        return self._with_text(text[:end] + "," * bool(items) + text[end:tail] + added + text[tail:])

    def _margin_before(self, item: _Item) -> int:
        """Where the white space starts that goes with an item."""
        start = len(self.text[: item.start].rstrip(" \t"))
        if not self.text.endswith("\n", 0, start):
            return start
        line_end = start - (2 if self.text.endswith("\r\n", 0, start) else 1)
        # Joining two lines would put what follows the item into a comment.
        follows_comment = "//" in self.text[self.text.rfind("\n", 0, line_end) + 1 : line_end]
        is_followed = not _REST_OF_LINE.match(self.text, item.end + self.text.startswith(",", item.end))
        return item.start if follows_comment and is_followed else line_end


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0]
