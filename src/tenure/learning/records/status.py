"""Read what a decision record says of its standing: its status, its dates, and the records that it names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

Status = Literal["accepted", "proposed", "rejected", "ended", ""]

_SUPERSED = r"super[sc]ee?d"
_STATUSES: dict[Status, str] = {
    "ended": rf"{_SUPERSED}ed|deprecated|obsolete|replaced|retired|reverted|outdated|dead",
    "rejected": r"rejected|declined|withdrawn|abandoned|not accepted",
    "proposed": r"proposed|proposal|draft|pending|provisional|open|wip|on hold|deferred|postponed|undecided"
    r"|(?:in|under) (?:review|consideration|discussion|progress)|rfc",
    "accepted": r"accepted|approved|adopted|decided|implement\w+|active|final|done|complete\w*|agreed|amended|current",
}
_STATUS = re.compile(r"(?i)\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _STATUSES.items()) + r")\b")
RELATION = re.compile(
    rf"(?i)\b(?:(?P<by>{_SUPERSED}ed(?:[ _-]?by)?|(?:replaced|deprecated|obsoleted)[ _-]by)"
    rf"|(?P<over>{_SUPERSED}es|replaces|obsoletes|deprecates)"
    r"|amend(?:s|ed)|clarifie[sd]|supplement(?:s|ed)|extend(?:s|ed)|refine[sd]|relate[sd]|see also)\b"
)
_IN_PART = re.compile(r"(?i)\b(?:part(?:ly|ially|ial|s)?|some|these|those|sections?)\b")
_DENIED = re.compile(r"(?i)\b(?:not|never|no|be|if|when|once)\b[^.;,]*$")
TOLD = re.compile(rf"(?i)[\W_]*(?:(?:note|update|warning)\W+)?(?:this [\w ]{{0,30}}?)?(?:{_SUPERSED}e[sd]|replaced by)")
LINK = re.compile(r"!?\[([^\[\]]{0,300})\](?:\(<?([^()\s>]{0,300})[^()]{0,100}\)|\[[^\[\]]{0,100}\])")
RST_LINK = re.compile(r"(?::\w+:)?`([^`<>]{0,200})<([^`<>]{1,300})>`_{0,2}|:(?:doc|ref):`([^`]{1,300})`")
_NUMBER = re.compile(r"(?i)\bADR[ #_-]{0,2}(\d{1,8})\b|(?<![\w.#/-])(\d{1,8}-[a-z][\w-]*|0\d{1,4}(?![\w-]))")
BULLET = re.compile(r"(?:[-*+]|\d{1,2}[.)]) +")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(shape, re.IGNORECASE)
    for shape in (
        r"(?<!\d)(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?!\d)",
        rf"\b{_DAY}[ -]{_MONTH},?[ -](?P<y>\d{{4}})",
        rf"\b{_MONTH} {_DAY},? (?P<y>\d{{4}})",
        r"^(?P<y>20\d\d)(?P<m>\d\d)(?P<d>\d\d)-",
    )
]


class Mention(NamedTuple):
    """Another record, as this one names it."""

    is_successor: bool
    """Whether the other supersedes this one, and not the reverse."""
    is_partial: bool
    name: str
    """A link's target, a file's name or a number."""


def read_day(text: str) -> str:
    """The first date in a text. One such as 03/04/2024 is left unread."""
    for shape in _DATES:
        if found := shape.search(text):
            month = int(found["m"]) if found["m"].isdigit() else _MONTHS.index(found["m"].lower()) + 1
            with suppress(ValueError):
                return date(int(found["y"]), month, int(found["d"])).isoformat() if found["y"] > "1970" else ""
    return ""


def read_status(stated: Sequence[str]) -> tuple[Status, str, str]:
    """The status, the line that says it, and the date there. In a list of dated steps, the last counts."""
    found: list[tuple[Status, str, str]] = []
    for line in stated:
        bare = re.sub(r"~~.*?~~", "", LINK.sub("", line))
        for word in _STATUS.finditer(bare):
            status: Status = next(name for name in _STATUSES if word[name])
            before, day = bare[: word.start()], read_day(bare)
            if status == "ended" and _IN_PART.search(bare[: word.end() + 8]):
                status = "accepted"
            # Prose below the status uses these words in other senses.
            is_first = len(re.findall(r"[^\W\d_]{2,}", before)) <= (5 if not found else 2 if day else 0)
            is_update = status == "ended" and re.search(r"(?i)(?:[,;(>→]|\b(?:now|then|later|since)) *$", before)
            if (is_first or is_update) and not _DENIED.search(before) and (not found or day or status == "ended"):
                found.append((status, line, day if status == "ended" else ""))
    if not found:
        return "", "", ""
    days = [read_day(LINK.sub("", line)) for _, line, _ in found]
    if all(days):
        return found[max(range(len(found)), key=lambda at: (days[at], at))]
    return max((each for each in found if each[0] == "ended"), key=lambda each: each[2], default=found[0])


def read_mentions(lines: Sequence[str]) -> Iterator[Mention]:
    carried: tuple[bool, bool] | None = None
    for line in lines:
        masked = LINK.sub(lambda link: "_" * len(link[0]), line)  # a title may hold any word
        words = list(RELATION.finditer(masked))
        if not words and carried and BULLET.match(line):
            in_part = carried[1] or bool(_IN_PART.search(masked))
            yield from (Mention(carried[0], in_part, name) for name in _names(line))
        elif line:
            carried = None
        for word, following in zip(words, [*words[1:], None], strict=False):
            end = following.start() if following else len(line)
            end = min(end, stop.start()) if (stop := re.compile(r"\. +[A-Z]").search(masked, word.end())) else end
            start = masked.rfind(". ", 0, word.start()) + 1
            if (word["by"] or word["over"]) and not _DENIED.search(masked[start : word.start()]):
                kind = bool(word["by"]), bool(_IN_PART.search(masked[start:end]))
                names = list(_names(line[word.end() : end]))
                carried = None if names else kind
                yield from (Mention(*kind, name) for name in names)


def _names(text: str) -> Iterator[str]:
    for link in LINK.finditer(text):
        number = re.match(r"(?i)(?:ADR[ #_-]{0,2})?(\d{1,8})\b", link[1])
        yield f"{link[2] or ''} {number[1] if number else ''}".strip()
    for link in RST_LINK.finditer(text):
        yield link[2] or link[3]
    rest = RST_LINK.sub("", LINK.sub("", text))
    if re.fullmatch(r"""[\s:,"'\[\]#\d.]*""", rest):
        yield from re.findall(r"\d{1,8}", rest)
    else:
        yield from (found[1] or found[2] for found in _NUMBER.finditer(rest))
