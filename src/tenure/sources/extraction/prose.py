"""The sentences that a message's author wrote: not code, logs, quotations or a template's remarks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tenure.model.sentence_ends import sentence_spans

_FENCE = re.compile(r"\s*(```|~~~)(?!.*```)")
_NOT_PROSE = re.compile(
    r"\s*(?:>|\||#{1,6} |[-=~*_]{3,}\s*$|[$%] |[-*] \[[ xX]\]|</?(?:details|summary|img|pre)\b"
    r"|(?i:co-authored|signed-off|reviewed|acked)-by:)"
)
_CODE = re.compile(r"(?: {4}|\t)(?!\s*(?:[-*+]|\d+[.)]) )")
_BULLET = re.compile(r"\s*(?:[-*+\u2022]|\d{1,2}[.)]) +")
_CLOCK = r"[\[(]?(?:\d{4}-\d\d-\d\d[ T]?)?(?:\d\d?:\d\d(?::\d\d)?Z?(?: ?[AP]M)?)?[\])]?"
# "Name:", "[10:02] name:", "**Name** (reviewer):" or "<name>". A label such as "Decision:" is no name.
_SPEAKER = re.compile(
    rf"{_CLOCK} ?(?:<(?P<nick>[\w.-]{{1,30}})>|\**@?(?!(?i:decision|decided|agreed|resolved|convention|rule|policy|fix"
    rf"|root cause|cause|solution|rejected|preference|nit|todo"
    rf"|idea|proposal|suggestion|question|option|example|q|clos(?:ed|ing))\b"
    rf"|\w*(?:Error|Exception|Warning)\b)"
    rf"(?P<name>[^\W\d][\w.-]{{0,30}}(?: [A-Z][\w.'-]{{0,30}})?)\**+(?: [\[(][^\])\n]{{1,40}}[\])])?\**+:\**) +"
)
_LABEL = re.compile(r"#{1,6} +\**([^*:]{1,40})[*:\s]*|\**([^\W\d][^*:.]{1,40})[*:\s]*")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_SHORT_LINE = 50
"""A line shorter than this was not wrapped: its author ended it."""


class Sentence(NamedTuple):
    start: int
    end: int
    text: str
    """On one line."""
    speaker: str
    follows: bool
    """Only space parts it from the sentence before, so the two can be quoted as one."""
    listed_under: str = ""
    """The heading or label above the list, if this sentence opens one of its outermost items."""


def sentences(text: str) -> Iterator[Sentence]:
    text = _COMMENT.sub(lambda comment: re.sub(r"[^\n]", " ", comment[0]), text.replace("\xa0", " "))
    previous = 0
    for start, end, speaker, label in _paragraphs(text):
        for left, right in ((start + left, start + right) for left, right in sentence_spans(text[start:end])):
            follows = bool(previous) and text[previous:left].isspace()
            yield Sentence(left, right, " ".join(text[left:right].split()), speaker, follows, label)
            previous, label = right, ""


def _paragraphs(text: str) -> Iterator[tuple[int, int, str, str]]:
    fence, speaker, at = "", "", 0
    opened: int | None = None
    above = label = listed_under = ""
    for line in text.split("\n"):
        marker = _FENCE.match(line)
        is_code = fence or marker or (opened is None and _CODE.match(line))
        is_prose = bool(line.strip()) and not is_code and not _NOT_PROSE.match(line)
        bullet = _BULLET.match(line)
        named = _SPEAKER.match(line, bullet.end() if bullet else 0)
        is_wrapped = len(above) >= _SHORT_LINE and not above.endswith((".", "!", "?"))
        if named and is_wrapped and opened is not None and not speaker and not bullet:
            named = None
        is_apart = bullet or named or (len(above) < _SHORT_LINE and line[:1].isupper())
        if opened is not None and (not is_prose or is_apart):
            yield opened, at - 1, speaker, listed_under
            opened = None
        if is_prose and opened is None:
            lead = named or bullet
            opened = at + (lead.end() if lead else 0)
            speaker = named["nick"] or named["name"] if named else speaker
            listed_under = label if bullet and not line[0].isspace() else ""
        if line[:1].strip() and not bullet:
            labelled = _LABEL.fullmatch(line)
            label = (labelled[1] or labelled[2]).strip() if labelled else ""
        if marker and fence in ("", marker[1]):
            fence = "" if fence else marker[1]
        at, above = at + len(line) + 1, line.rstrip()
    if opened is not None:
        yield opened, len(text), speaker, listed_under
