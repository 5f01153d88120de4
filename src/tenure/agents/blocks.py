"""Put lines into a file that belongs to the user, in such a way that taking them out gives back the same bytes."""

import re
from collections.abc import Sequence

from tenure.model.errors import ProjectError
from tenure.model.generated import BLOCK_END, BLOCK_START, marks

_BYTE_ORDER_MARK = "\ufeff"


def newline_of(text: str) -> str:
    """The line end that the first line has."""
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def appended(text: str, lines: Sequence[str]) -> str:
    """The text, an empty line, and the lines. They end with a line end only if the text did."""
    newline = newline_of(text)
    added = newline.join(lines)
    if not text.removeprefix(_BYTE_ORDER_MARK):
        return text + added + newline
    return text + newline + added + newline if text.endswith(("\n", "\r")) else text + 2 * newline + added


def cut_out(text: str, start: int, end: int) -> str:
    """The text without these whole lines, nor the empty line that `appended` put before them."""
    newline, before, after = newline_of(text), text[:start], text[end:]
    if not text[start:end].endswith(("\n", "\r")):
        return before.removesuffix(2 * newline)
    is_after_gap = before.removesuffix(newline).endswith(("\n", "\r"))
    # The gap stays if it is all that would keep two paragraphs apart.
    return (before.removesuffix(newline) if is_after_gap and after[:1] in ("", "\n", "\r") else before) + after


def marked(lines: Sequence[str]) -> list[str]:
    return [BLOCK_START, "", *lines, "", BLOCK_END]


def says(text: str, lines: Sequence[str]) -> bool:
    """Whether a text is these lines but for white space, over which a formatter and `sync` must not fight."""
    return text.removeprefix(_BYTE_ORDER_MARK).split() == " ".join(lines).split()


def with_block(path: str, saved: str | None, lines: Sequence[str]) -> str:
    """The text with these lines as its one marked block, which stays where the user has put it."""
    text, block = saved or "", marked(lines)
    spans = block_spans(path, text)
    if not spans:
        return appended(text, block)
    # A merge may have left a second block.
    for start, end in reversed(spans[1:]):
        text = cut_out(text, start, end)
    start, end = spans[0]
    old = text[start:end].rstrip("\r\n")
    if says(old, block):
        return text
    return text[:start] + newline_of(old).join(block) + text[start + len(old) :]


def without_block(path: str, saved: str) -> str:
    for start, end in reversed(block_spans(path, saved)):
        saved = cut_out(saved, start, end)
    return saved


def block_spans(path: str, text: str) -> list[tuple[int, int]]:
    """Where each block is. Raises if a mark has lost its partner, since the user's text may then lie between two."""
    found = [mark for mark in marks(text) if mark.name != "generated"]
    for at, mark in enumerate(found):
        partner = found[at ^ 1].name if at ^ 1 < len(found) else None
        if (mark.name, partner) != (("end", "start") if at % 2 else ("start", "end")):
            line = len(re.findall(r"\r\n|\r|\n", text[: mark.start])) + 1
            missing = BLOCK_END if mark.name == "start" else BLOCK_START
            raise ProjectError(f"The mark at {path}:{line} has no {missing} to go with it.", "Add one, or delete it.")
    return [(start.start, end.end) for start, end in zip(found[::2], found[1::2], strict=True)]
