"""Read one decision record: Nygard's form and adr-tools, MADR 2 to 4, log4brains, and what people make of them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from tenure.learning.commits.messages import clipped
from tenure.model.resources import Resource, Section
from tenure.sources import formats
from tenure.sources.content import Content

Status = Literal["accepted", "proposed", "rejected", "ended", ""]

_LONGEST_PART = 500
_LONGEST_LINE = 2_000

_SUPERSED = r"super[sc]ee?d"
_STATUSES: dict[Status, str] = {
    "ended": rf"{_SUPERSED}ed|deprecated|obsolete|replaced|retired|reverted|outdated|dead",
    "rejected": r"rejected|declined|withdrawn|abandoned|not accepted",
    "proposed": r"proposed|proposal|draft|pending|provisional|open|wip|on hold|deferred|postponed|undecided"
    r"|(?:in|under) (?:review|consideration|discussion|progress)|rfc",
    "accepted": r"accepted|approved|adopted|decided|implement\w+|active|final|done|complete\w*|agreed|amended|current",
}
_STATUS = re.compile(r"(?i)\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _STATUSES.items()) + r")\b")
_RELATION = re.compile(
    rf"(?i)\b(?:(?P<by>{_SUPERSED}ed(?:[ _-]?by)?|(?:replaced|deprecated|obsoleted)[ _-]by)"
    rf"|(?P<over>{_SUPERSED}es|replaces|obsoletes|deprecates)"
    r"|amend(?:s|ed)|clarifie[sd]|supplement(?:s|ed)|extend(?:s|ed)|refine[sd]|relate[sd]|see also)\b"
)
_IN_PART = re.compile(r"(?i)\b(?:part(?:ly|ially|ial|s)?|some|these|those|sections?)\b")
_DENIED = re.compile(r"(?i)\b(?:not|never|no|be|if|when|once)\b[^.;,]*$")
_FIELD = re.compile(r"(?i)(?:[-*+:>] ?)?[*_]{0,2}([a-z][a-z _-]{1,24}?)[*_]{0,2} ?:[*_]{0,2}(?:\s+(.*)|$)")
_TOLD = re.compile(
    rf"(?i)[\W_]*(?:(?:note|update|warning)\W+)?(?:this [\w ]{{0,30}}?)?(?:{_SUPERSED}e[sd]|replaced by)"
)
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\](?:\(<?([^()\s>]{0,300})[^()]{0,100}\)|\[[^\[\]]{0,100}\])")
_RST_LINK = re.compile(r"(?::\w+:)?`([^`<>]{0,200})<([^`<>]{1,300})>`_{0,2}|:(?:doc|ref):`([^`]{1,300})`")
_NUMBER = re.compile(r"(?i)\bADR[ #_-]{0,2}(\d{1,8})\b|(?<![\w.#/-])(\d{1,8}-[a-z][\w-]*|0\d{1,4}(?![\w-]))")
_NUMBERED = re.compile(
    r"(?i)^(?:\[?(?:ADR|decision)[ #_-]{0,2}\d+\]?[\s.:)\u2013\u2014-]*|\d+(?:[.:)]| -|(?<=\d{3})) +|title: +|n+\. )"
)
_PLACEHOLDER = re.compile(r"[{\[<][^|{\[<]*\||\w \| \w+ \| \w")
_CHOSEN = re.compile(r"""(?i)chosen option: ?((?:"[^"]*"|'[^']*')?.*?)(?:[,.]? because\b ?|\.?$)(.*)""")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:.*\n){1,100}?---")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_BULLET = re.compile(r"(?:[-*+]|\d{1,2}[.)]) +")
_NO_PROSE = re.compile(r"[|#]|!\[|\.\. |([=~^*_-])\1{2,}$|\[[^\]]*\]: |<\w[^>]*>$")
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


@dataclass(frozen=True)
class Record:
    title: str
    status: Status
    says: str
    """The status as it is written."""
    day: str
    """The date that it states; empty if it has none, or none that can be read only one way."""
    last_day: str
    """The date that it states beside an ending status."""
    decision: str
    why: str
    mentions: Sequence[Mention]
    has_decision: bool
    is_template: bool


def parse(path: str, content: bytes) -> Record:
    text = _COMMENT.sub("", Content(path, content).text)
    text = _FRONT_MATTER.sub(lambda front: re.sub(r"(?m)^\s*#.*\n|^\s*\n| +#(?: .*)?$", "", front[0]), text)
    document = next(each for each in formats.cut(Content(path, text)) if isinstance(each, Resource))
    parts: dict[str, list[str]] = {}
    for section in document.sections:
        names = [_name(heading) for heading in section.heading.split(" > ")]
        parts.setdefault(next((name for name in reversed(names) if name), ""), []).extend(_lines(section))
    top = [line for section in _top(document.sections) for line in _lines(section)]
    fields = dict(reversed(list(_fields(top))))
    headed = [section.heading.rpartition(" > ")[2] for section in document.sections]
    fields = dict(_fields(headed)) | fields  # as in "## Status: accepted"
    stated = [line for line in [fields.get("status", ""), *parts.get("status", [])] if line.strip()]
    status, says, last_day = _status(stated)
    told = [line for line in top if _TOLD.match(line)]
    related = [f"{name}: {value}" for name, value in fields.items() if _RELATION.match(name)]
    links = [line for line in parts.get("links", []) if _TOLD.match(line)]
    mentions = list(dict.fromkeys(_mentions([*related, "", *told, "", *stated, "", *links])))
    if status in ("accepted", "") and any(each.is_successor and not each.is_partial for each in mentions):
        status = "ended"
    decision = _opening(parts.get("decision") or parts.get("proposal") or [fields.get("decision", "")])
    why = _opening(parts.get("why") or parts.get("context") or [fields.get("context", "")])
    if chosen := _CHOSEN.fullmatch(decision):
        decision = f"chose {chosen[1]}"
        why = why if "see below" in chosen[2].lower() else chosen[2].lstrip(": ") or why
    dates = [fields.get(name, "") for name in ("date accepted", "accepted", "decided", "decision date", "date")]
    dates += [line for line in stated if _status([line])[0] == "accepted"] + parts.get("date", [])[:3]
    title = _NUMBERED.sub("", _plain(document.title.partition(" > ")[0])).strip()
    return Record(
        title=title,
        status=status,
        says=_plain(says),
        day=next(filter(None, map(read_day, [*dates, path.rpartition("/")[2]])), ""),
        last_day=last_day,
        decision=decision,
        why=why,
        mentions=mentions,
        has_decision="decision" in parts or "decision" in fields,
        is_template=bool(_PLACEHOLDER.search(" ".join(stated[:1])) or re.fullmatch(r"(?i)[{\[<].*[}\]>]|title", title)),
    )


def read_day(text: str) -> str:
    """The first date in a text. One such as 03/04/2024 is left unread."""
    for shape in _DATES:
        if found := shape.search(text[:_LONGEST_LINE]):
            month = int(found["m"]) if found["m"].isdigit() else _MONTHS.index(found["m"].lower()) + 1
            with suppress(ValueError):
                return date(int(found["y"]), month, int(found["d"])).isoformat() if found["y"] > "1970" else ""
    return ""


def _name(heading: str) -> str:
    """Which part of a record a heading starts; empty if it is none that matters, and "other" if it ends one."""
    words = re.sub(r"^[\W\d_]+|[\W_]+$", "", heading.lower())
    for name, shape in (
        ("status", r"(?:current )?(?:status|state)"),
        ("date", r"date"),
        ("decision", r"(?:the |final |proposed )?(?:decisions?|decision outcome|outcome|resolution|chosen \w+)"),
        ("proposal", r"proposal|(?:proposed )?solution"),
        ("why", r"rationale|justification|reasoning|why"),
        ("context", r"(?:context|background|problem)(?: and \w+)?(?: statement)?"),
        ("links", r"links|more information|related(?: \w+)?|references"),
        ("other", r"(?:\w+ )?consequences|confirmation|validation|.*(?:alternatives|options)(?: considered)?"),
    ):
        if re.fullmatch(shape, words):
            return name
    return ""


def _top(sections: Sequence[Section]) -> Iterator[Section]:
    """What comes before the context or the decision, where the fields stand."""
    for section in sections:
        if _name(section.heading.rpartition(" > ")[2]) in ("context", "decision", "proposal", "why", "other"):
            return
        yield section


def _lines(section: Section) -> list[str]:
    """Without its heading, and without code."""
    lines = [
        line.strip()[:_LONGEST_LINE] for line in re.sub(r"(?ms)^ *```.*?(?:^ *```|\Z)", "", section.text).split("\n")
    ]
    if section.heading:
        underline = next((at for at in (1, 2) if at < len(lines) and re.fullmatch(r"(\W)\1{2,}", lines[at])), 0)
        lines = lines[1 + underline * (not lines[0].startswith("#")) :]
    return [*lines, ""]


def _fields(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Names and values from front matter, bullets, plain lines and tables."""
    rows = [[cell.strip(" *_") for cell in line.strip("|").split("|")] for line in lines if line.startswith("|")]
    rows = [row for row in rows if any(cell.strip(":- ") for cell in row)]
    pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
    if len(rows) > 1 and (len(rows[0]) > 2 or {cell.lower() for cell in rows[0]} == {"status", "date"}):
        pairs = list(zip(rows[0], rows[-1], strict=False))
    for at, line in enumerate(lines):
        if found := _FIELD.fullmatch(line):
            value = found[2] or ""
            for item in lines[at + 1 : at + 10] if not value else ():
                if not _BULLET.match(item) or _FIELD.fullmatch(item):
                    break
                value += f" {item[2:]}"
            pairs.append((found[1], value))
    for name, value in pairs:
        if value := value.strip("\"' "):
            yield re.sub(r"[_-]", " ", name.lower().strip(": ")), value


def _status(stated: Sequence[str]) -> tuple[Status, str, str]:
    """The status, the line that says it, and the date there. In a list of dated steps, the last counts."""
    found: list[tuple[Status, str, str]] = []
    for line in stated:
        bare = re.sub(r"~~.*?~~", "", _LINK.sub("", line))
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
    dated = sorted((each for each in found if read_day(_LINK.sub("", each[1]))), key=lambda each: read_day(each[1]))
    ended = [each for each in found if each[0] == "ended"]
    return (
        dated[-1]
        if len(dated) == len(found) > 0
        else max(ended, key=lambda each: each[2], default=None) or (found or [("", "", "")])[0]
    )


def _mentions(lines: Sequence[str]) -> Iterator[Mention]:
    carried: tuple[bool, bool] | None = None
    for line in lines:
        masked = _LINK.sub(lambda link: "_" * len(link[0]), line)  # a title may hold any word
        words = list(_RELATION.finditer(masked))
        if not words and carried and _BULLET.match(line):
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
    for link in _LINK.finditer(text):
        number = re.match(r"(?i)(?:ADR[ #_-]{0,2})?(\d{1,8})\b", link[1])
        yield f"{link[2] or ''} {number[1] if number else ''}".strip()
    for link in _RST_LINK.finditer(text):
        yield link[2] or link[3]
    rest = _RST_LINK.sub("", _LINK.sub("", text))
    if re.fullmatch(r"""[\s:,"'\[\]#\d.]*""", rest):
        yield from re.findall(r"\d{1,8}", rest)
    else:
        yield from (found[1] or found[2] for found in _NUMBER.finditer(rest))


def _opening(lines: Sequence[str]) -> str:
    """The first paragraph, with what follows it if it only leads in."""
    text, previous, is_listing = "", "", False
    for line in lines:
        bullet = _BULLET.match(line)
        if not line or _NO_PROSE.match(line):
            if len(text) > 60 and not text.endswith((":", "because")) and not is_listing:
                break
            if text.endswith("."):
                break
        elif is_listing and not bullet and not previous:
            break
        else:
            joint = "; " if bullet and is_listing and not text.endswith((".", ";", ",", ":")) else " "
            text += joint + _plain(line[bullet.end() :] if bullet else line.removeprefix(">"))
            is_listing |= bool(bullet)
        previous = line
        if len(text) > _LONGEST_PART:
            break
    return clipped(text.strip(), _LONGEST_PART)


def _plain(text: str) -> str:
    text = _RST_LINK.sub(lambda link: link[1] or link[3] or link[2], _LINK.sub(r"\1", text))
    return " ".join(text.replace("**", "").replace("``", "`").split())
