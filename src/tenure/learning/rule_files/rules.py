"""Which sentences of a rule file are rules. The rest describes the project, lists commands, or gives steps."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tenure.learning.rule_files.blocks import CODE_SPAN, Block, blocks
from tenure.model.sentence_ends import sentence_spans

_VERBS = (
    "add|adhere|annotate|apply|ask|assert|avoid|call|catch|check|choose|commit|declare|default to|define|derive"
    "|document|ensure|export|extract|favou?r|fix|follow|format|group|handle|implement|import|include|indent|keep"
    "|leave|limit|log|maintain"
    "|make|mark|match|minimi[sz]e|mirror|mock|name|omit|organi[sz]e|pass|pin|place|prefer|prefix|preserve"
    "|prioriti[sz]e|put|raise|remove|respect|return|reuse|run|separate|sort|split|stick|store|test|throw|treat|update|use"
    "|validate|verify|wrap|write"
)
_FIRM_OPENING = r"always|never|do not|don't|only use|must"
# Many of the verbs are nouns too: "Test files live in", "Log level is", "Use cases".
_AS_NOUN = (
    r"(?![\s]*(?:[:(/-]|$)| (?:of|cases?|is|are|and \w+:)\b"
    r"|(?: [\w/-]+){1,2}(?<!that)(?<!which)(?<!what)(?<!\bit)(?<!\bto)"
    r" (?:is|are|lives?|has|have|go|goes|comes?|uses?|runs?|can|may|will)\b)"
)
_OPENING = re.compile(
    rf"(?i)(?:(?:please|also|just|only|instead|then|so|strictly|generally),? )*"
    rf"(?:(?:{_FIRM_OPENING}|no(?! need| longer))\s"
    rf"|(?:use|avoid|prefer|keep|ensure) (?!cases?\b|of\b)|(?:{_VERBS})\b{_AS_NOUN})"
)
_MODAL = re.compile(
    r"(?i)\b(?:must|mustn't|shall|should(?! (?:see|now|print|show|output))|shouldn't|(?:is|are) (?:required|mandatory"
    r"|preferred|discouraged|not (?:allowed|permitted))|required for|forbidden|prohibited|we (?:always|never|prefer))\b"
)
_CLAUSE_START = re.compile(
    r"(?i)^(?:when|whenever|if|before|after|for|in|unless|to|while|where)\b[^.;]{1,160}?, (?=.)|^[^.:]{1,40}: (?=.)"
)
_LATER_CLAUSE = re.compile(
    rf"(?i)(?:[;\u2014\u2013]| --?|, so|, and|, but) ?(?:{_FIRM_OPENING}|use|prefer|avoid|keep) "
)
_FIRM = re.compile(r"(?i)\b(?:always|never|must|do not|don't|forbidden|prohibited|required|not allowed)\b")
_RULES_HEADING = re.compile(
    r"(?i)\b(?:rules?|conventions?|guidelines|style|standards|restrictions|constraints|principles)\b"
)
_NEGATIVE = re.compile(
    r"(?i)\W*(?:(?:what|things|patterns) (?:not to \w+|to avoid)|don'?ts?|do not|never(?: do)?|avoid|forbidden"
    r"|prohibited|anti-?patterns?|bad|wrong|incorrect|not allowed|common mistakes)(?: \w+){0,2}\W*"
)
_REFERENCE = re.compile(
    r"(?i)^`x`(?:(?:,| and| or| /) `x`)* ?(?:[-:#(\u2013\u2014\u2192]|$)|^[^.:`]{1,60}: `x`(?: \(.*\)| or `x`)?\.?$"
    r"|^(?:see|read|you are|this (?:file|document|guide))\b|\?$"
)
_LEANS_BACK = re.compile(
    r"(?i)^(?:\S+ ){0,3}(?:this|that|these|those|it|them|they|there|instead|otherwise|exception)\b"
)
_BEFORE_A_START = r"(?=\s+[A-Z`*])"
_BEFORE_AN_ORDER = rf"(?<![,:])\n(?=(?=[A-Z][a-z])(?i:{_FIRM_OPENING}|no|{_VERBS}) )"
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()]{1,300}\)")
_WHOLE = 400
"""An item of up to this many characters is one rule, however many sentences it has."""
_LONGEST_LEAD = 120


class Rule(NamedTuple):
    text: str
    line: int
    quote: str
    """Its own start, as the file has it."""
    headings: tuple[str, ...] = ()
    """Those that it stands under, the innermost first."""

    @property
    def is_firm(self) -> bool:
        return bool(_FIRM.search(CODE_SPAN.sub("", self.text)))


def rules_in(text: str) -> Iterator[Rule]:
    for block in blocks(text):
        if block.kind == "paragraph" or (block.kind in ("item", "step") and len(block.text) > _WHOLE):
            yield from (rule._replace(headings=block.headings) for rule in _of_prose(block))
        elif block.kind in ("item", "step"):
            yield from (rule._replace(headings=block.headings) for rule in _of_item(block))


def _of_item(block: Block) -> Iterator[Rule]:
    text, lead = tidy(block.text), _lead_in(block)
    if text.endswith(":") or (block.items and len(text.split()) < 4):
        yield from _with_items(block, text, 0)
        return
    parts = [_bare(part) for _, part in sentences(block.text)]
    is_among_rules = bool(_RULES_HEADING.search(block.heading)) or not block.is_in_section
    is_listed = is_among_rules and not _gathers(block.lead)
    if _REFERENCE.search(parts[0]) and not _FIRM.search(_bare(text)) and not _NEGATIVE.fullmatch(lead):
        return
    if block.kind == "step" and not is_among_rules and not _FIRM.search(_bare(text)):
        return  # it makes sense only in its procedure
    is_general = re.match(r"(?:All|Every) ", parts[0])
    if (
        any(map(_directs, parts))
        or is_general
        or _NEGATIVE.fullmatch(lead)
        or (is_listed and len(parts[0].split()) > 2)
    ):
        yield Rule(f"{lead}: {text}" if lead else text, block.line, block.text)


def _of_prose(block: Block) -> Iterator[Rule]:
    """Each sentence that directs is a rule, with the one that it leans on, and those that lean on it."""
    parts = sentences(block.text)
    groups: list[tuple[int, list[str]]] = []
    is_open = False
    for at, (offset, part) in enumerate(parts):
        bare = _bare(part)
        leans = bool(_LEANS_BACK.match(bare))
        if is_open and leans and len(" ".join(groups[-1][1])) < _WHOLE and not bare.endswith(":"):
            groups[-1][1].append(part)
        elif is_open := _directs(bare) and not _REFERENCE.search(bare):
            groups.append((parts[at - 1][0], [parts[at - 1][1], part]) if leans and at else (offset, [part]))
    lead = _lead_in(block)
    for offset, group in groups:
        text = tidy(" ".join(group))
        if text.endswith(":"):
            yield from _with_items(block, text, offset)
        elif lead or offset or not _LEANS_BACK.match(_bare(text)) or not block.heading:
            yield Rule(f"{lead}: {text}" if lead else text, block.line_at(offset), group[0])
        else:
            yield Rule(f"{tidy(block.heading)}: {text}", block.line, group[0])


def _with_items(block: Block, text: str, offset: int) -> Iterator[Rule]:
    """A rule that ends in a colon is whole only with its list."""
    if _gathers(block):
        whole = f"{text} {'; '.join(tidy(item.text).rstrip('.;,') for item in block.items)}"
        if len(whole) <= 2 * _WHOLE:
            yield Rule(whole, block.line_at(offset), block.text[offset:])


@lru_cache(maxsize=32)  # each of its items asks
def _gathers(block: Block | None) -> bool:
    """Whether it is a rule whose items are not rules themselves."""
    if not block or not block.items or _NEGATIVE.fullmatch(tidy(block.text)):
        return False
    if all(CODE_SPAN.fullmatch(item.text) for item in block.items) and not _FIRM.search(block.text):
        return False  # a list of commands
    last = _bare(sentences(block.text)[-1][1])
    return last.endswith(":") and _directs(last) and not any(_directs(_bare(item.text)) for item in block.items)


def _lead_in(block: Block) -> str:
    """The words above it that change its meaning, as "Never:" and "When you add a route:" do."""
    lead = _last_sentence(block.lead) if block.lead else ""
    is_label = (
        block.lead
        and len(block.lead.text) < _LONGEST_LEAD
        and len(block.lead.text.split()) < 4
        and not lead.endswith(".")
    )
    introduces = lead.endswith(":") or is_label
    if introduces and len(lead) <= _LONGEST_LEAD and not re.search(r"(?i)\b(?:these|following|below)\b", lead):
        return lead.rstrip(":")
    heading = tidy(block.heading)
    return heading.rstrip(":") if block.kind != "paragraph" and _NEGATIVE.fullmatch(heading) else ""


@lru_cache(maxsize=32)
def _last_sentence(block: Block) -> str:
    return tidy(sentences(block.text)[-1][1])[-2 * _LONGEST_LEAD :]


def _directs(bare: str) -> bool:
    clause = _CLAUSE_START.match(bare)
    is_order = _OPENING.match(bare) or (clause and _OPENING.match(bare, clause.end()))
    return len(bare.split()) > 1 and bool(is_order or _MODAL.search(bare) or _LATER_CLAUSE.search(bare))


def sentences(text: str) -> list[tuple[int, str]]:
    """Each with its offset."""
    masked = CODE_SPAN.sub(lambda match: "`" * len(match[0]), text)
    spans = sentence_spans(masked, when=_BEFORE_A_START, also=_BEFORE_AN_ORDER)
    return [(start, text[start:end]) for start, end in spans] or [(0, "")]


def tidy(text: str) -> str:
    """On one line, without emphasis, links' addresses or a check box."""
    parts = CODE_SPAN.split(_LINK.sub(r"\1", " ".join(text.split())))
    prose = [re.sub(r"\*\*|(?<!\w)__(?=\w+ )|(?<= )(\w+)__(?!\w)", r"\1", part) for part in parts[::3]]
    code = [f"`{part}`" for part in parts[2::3]]
    joined = "".join(part for pair in zip(prose, [*code, ""], strict=True) for part in pair)
    return re.sub(r"^\[[ xX]\] ", "", joined)


def _bare(text: str) -> str:
    """The words alone: code says nothing of whether a sentence directs."""
    plain = CODE_SPAN.sub("`x`", tidy(text)).replace("\u2019", "'").replace("*", "")
    return re.sub(r"^[^\w`]+", "", plain)
