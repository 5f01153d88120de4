"""Read one decision record: Nygard's form and adr-tools, MADR 2 to 4, log4brains, and what people make of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tenure.learning.commits.messages import clipped
from tenure.learning.records.status import (
    BULLET,
    LINK,
    RELATION,
    RST_LINK,
    TOLD,
    Mention,
    Status,
    read_day,
    read_mentions,
    read_status,
)
from tenure.model.resources import Resource, Section
from tenure.sources import formats
from tenure.sources.content import Content

_LONGEST_RECORD = 100_000
_LONGEST_PART = 500
_LONGEST_LINE = 2_000

_FIELD = re.compile(r"(?i)(?:[-*+:>] ?)?[*_]{0,2}([a-z][a-z _-]{1,24}?)[*_]{0,2} ?:[*_]{0,2}(?:\s+(.*)|$)")
_NUMBERED = re.compile(
    r"(?i)^(?:\[?(?:ADR|decision)[ #_-]{0,2}\d+\]?[\s.:)\u2013\u2014-]*|\d+(?:[.:)]| -|(?<=\d{3})) +|title: +|n+\. )"
)
_PLACEHOLDER = re.compile(r"[{\[<][^|{\[<]*\||\w \| \w+ \| \w")
_CHOSEN = re.compile(r"""(?i)chosen option: ?((?:"[^"]*"|'[^']*')?.*?)(?:[,.]? because\b ?|\.?$)(.*)""")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:.*\n){1,100}?---")
_NO_FIELD = re.compile(r"(?m)^[ \t]*+(?:#.*)?\n|(?<! ) ++#(?: .*)?$")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_NO_PROSE = re.compile(r"[|#]|!\[|\.\. |([=~^*_-])\1{2,}$|\[[^\]]*\]: |<\w[^>]*>$")
_BODY = ("context", "decision", "proposal", "why", "other")
"""The fields stand before the first of these parts."""


@dataclass(frozen=True)
class Record:
    title: str
    status: Status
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
    text = _COMMENT.sub("", Content(path, content).text[:_LONGEST_RECORD].replace("\xa0", " "))
    text = _FRONT_MATTER.sub(lambda front: _NO_FIELD.sub("", front[0]), text)
    document = next(each for each in formats.cut(Content(path, text)) if isinstance(each, Resource))
    # A title such as "Caching options" starts no part.
    heading = next((section.heading for section in document.sections if section.heading), "")
    heading = "" if _name(heading) in ("status", "context", "decision") else heading
    parts: dict[str, list[str]] = {}
    top: list[str] = []
    for section in document.sections:
        names = [_name(each) for each in section.heading.split(" > ") if each != heading]
        lines = _lines(section)
        parts.setdefault(next(filter(None, reversed(names)), ""), []).extend(lines)
        if parts.keys().isdisjoint(_BODY):
            top += lines
    fields = dict(reversed(list(_fields(top))))
    headed = [section.heading.rpartition(" > ")[2] for section in document.sections]
    fields = dict(_fields(headed)) | fields  # as in "## Status: accepted"
    stated = [line for line in [fields.get("status", ""), *parts.get("status", [])] if line.strip()]
    status, _, last_day = read_status(stated)
    told = [line for line in top if TOLD.match(line)]
    related = [f"{name}: {value}" for name, value in fields.items() if RELATION.match(name)]
    links = [line for line in parts.get("links", []) if TOLD.match(line)]
    mentions = list(dict.fromkeys(read_mentions([*related, "", *told, "", *stated, "", *links])))
    if status in ("accepted", "") and any(each.is_successor and not each.is_partial for each in mentions):
        status = "ended"
    decision = _opening(parts.get("decision") or parts.get("proposal") or [fields.get("decision", "")])
    why = _opening(parts.get("why") or parts.get("context") or [fields.get("context", "")])
    if chosen := _CHOSEN.fullmatch(decision):
        decision = f"chose {chosen[1]}"
        why = why if "see below" in chosen[2].lower() else chosen[2].lstrip(": ") or why
    dates = [fields.get(name, "") for name in ("date accepted", "accepted", "decided", "decision date", "date")]
    dates += [line for line in stated if read_status([line])[0] == "accepted"] + parts.get("date", [])[:3]
    title = _NUMBERED.sub("", _plain(fields.get("title") or heading)).strip()
    return Record(
        title=title,
        status=status,
        day=next(filter(None, map(read_day, [*dates, path.rpartition("/")[2]])), ""),
        last_day=last_day,
        decision=decision,
        why=why,
        mentions=mentions,
        has_decision="decision" in parts or "decision" in fields,
        is_template=bool(_PLACEHOLDER.search(" ".join(stated[:1])) or re.fullmatch(r"(?i)[{\[<].*[}\]>]|title", title)),
    )


def _name(heading: str) -> str:
    """Which part of a record a heading starts; empty if it is none that matters, and "other" if it ends one."""
    words = re.sub(r"^[\W\d_]+|[\W_]+$", "", heading.lower())
    for name, shape in (
        ("status", r"(?:current )?(?:status|state)"),
        ("date", r"date"),
        (
            "decision",
            r"(?:the |final |proposed )?(?:decisions?(?: outcome| made|\W*\d*:.*)?|outcome|resolution|chosen .*)",
        ),
        ("proposal", r"proposal|(?:proposed )?solution"),
        ("why", r"rationale|justification|reasoning|why"),
        ("context", r"(?:context|background|problem)(?: and \w+)?(?: statement)?"),
        ("links", r"links|more information|related(?: \w+)?|references"),
        ("other", r"(?:\w+ )?consequences|confirmation|validation|.*(?:alternatives|options)(?: considered)?"),
    ):
        if re.fullmatch(shape, words):
            return name
    return ""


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
                if not BULLET.match(item) or _FIELD.fullmatch(item):
                    break
                value += f" {item[2:]}"
            pairs.append((found[1], value))
    for name, value in pairs:
        if value := value.strip("\"' "):
            yield re.sub(r"[_-]", " ", name.lower().strip(": ")), value


def _opening(lines: Sequence[str]) -> str:
    """The first paragraph, with what follows it if it only leads in."""
    text, previous, is_listing = "", "", False
    for line in lines:
        bullet = BULLET.match(line)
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
    text = RST_LINK.sub(lambda link: link[1] or link[3] or link[2], LINK.sub(r"\1", text))
    return " ".join(text.replace("**", "").replace("``", "`").split())
