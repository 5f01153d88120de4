"""Find the values in a file that have a token.

A colour is its token wherever it stands. A size is one only in a property of the token's own sort: `16px` of padding
is not the font size that happens to be as large.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tenure.learning.tokens.definitions import without_comments
from tenure.learning.tokens.lessons import stated_token
from tenure.learning.tokens.values import COLOR, MEASURE, canonical
from tenure.memory.scopes import holds, scope_key
from tenure.model.facts import Fact

# What a token's name says, and the properties that such a token is for. The first that fits counts.
_SORTS = [
    (re.compile(name), re.compile(properties))
    for name, properties in (
        (r"radius|radii|rounded|corner", r"border-.*radius"),
        (r"line-?height|leading", r"line-height"),
        (r"letter-?spacing|tracking", r"letter-spacing"),
        (r"weight", r"font-weight"),
        (r"shadow|elevation", r"(?:box|text)-shadow"),
        (r"\bz\b|z-?index|layer", r"z-index"),
        (r"duration|transition|motion|speed|eas(?:e|ing)|delay", r"(?:transition|animation).*"),
        (r"font|text|type|\bfs\b", r"font(?:-size|-family)?"),
        (r"border|stroke", r"(?:border|outline)(?!.*radius).*"),
        (r"spac(?:e|ing|er)|gap|gutter|padding|margin|inset", r"(?:padding|margin).*|(?:.*-)?gap"),
        (r"^(?:var )?(?:size|sizing|dimension)s?(?: \w{1,6})?$", r"(?:padding|margin).*|(?:.*-)?gap|width|height"),
    )
]
_COLOR_ROLES = [
    (re.compile(name), re.compile(properties))
    for name, properties in (
        (r"foreground|text|\bfg\b", r"color"),
        (r"background|surface|\bbg\b", r"background.*"),
        (r"border|outline|ring", r"(?:border|outline).*"),
    )
]
_TAKES_COLOR = re.compile(r"color|background|border|outline|shadow|fill|stroke|^bg|tint")
_DECLARATION = re.compile(r"""(?<![\w$@-])([$@]?[\w-]{1,60})["']?[ \t]*:[ \t]*""")
_CSS_VALUE = re.compile(r"(?>[^;{}\n]|(?<=[,(:])\s*\n){0,500}+(?![{])")
_SCRIPT_VALUE = re.compile(
    r""""([^"\n]{0,300})"|'([^'\n]{0,300})'|`([^`\n]{0,300})`|((?:\([^()\n]{0,80}\)|[^;,{}"'`\n]){0,300})"""
)
_NOT_A_LITERAL = re.compile(r"\b(?:var|url)\((?:[^()]|\([^()]{0,100}\)){0,300}\)")
_LINK = re.compile(r"(?i)(?:href|\bto|\bid|hash|anchor|selector\w*|target|\$)\W{0,4}$")
_TOO_COMMON = {"0", "1", "0px", "1px", "0rem", "0em", "1em", "0ms", "none", "normal", "inherit", "auto"}


class HardCoded(NamedTuple):
    line: int
    written: str
    token: str
    fact: Fact


class _Literal(NamedTuple):
    offset: int
    written: str
    property: str


def hard_coded(facts: Iterable[Fact], path: str, text: str, *, is_style_sheet: bool) -> list[HardCoded]:
    by_value: dict[str, list[tuple[str, Fact]]] = defaultdict(list)
    for fact in facts:
        if (token := stated_token(fact)) and holds(scope_key(fact.scope), path):
            by_value[canonical(token[1])].append((token[0], fact))
    if not by_value:
        return []
    code = _NOT_A_LITERAL.sub(lambda found: re.sub(r"[^\n]", "_", found[0]), without_comments(text))
    starts = [0, *(found.end() for found in re.finditer("\n", code))]
    found: list[HardCoded] = []
    covered = 0
    for literal in sorted(_literals(code, is_style_sheet), key=lambda each: (each.offset, -len(each.written))):
        value = canonical(literal.written)
        fitting = [each for each in by_value.get(value, ()) if _fits(each[0], literal)]
        if fitting and literal.offset >= covered and value not in _TOO_COMMON:
            name, fact = min(fitting, key=lambda each: _rank(each[0], literal.property, is_style_sheet))
            found.append(HardCoded(bisect_right(starts, literal.offset), literal.written, name, fact))
            covered = literal.offset + len(literal.written)
    return found


def _literals(code: str, is_style_sheet: bool) -> Iterator[_Literal]:
    defined: set[int] = set()
    for declared in _DECLARATION.finditer(code):
        value = (_CSS_VALUE if is_style_sheet else _SCRIPT_VALUE).match(code, declared.end())
        # In `@media (min-width: 768px)`, a custom property would not work.
        if value is None or (is_style_sheet and code[declared.start() - 1 : declared.start()] == "("):
            continue
        property = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", declared[1]).lower()
        start, written = value.start(value.lastindex or 0), value[value.lastindex or 0]
        colors = [_Literal(start + each.start(), each[0], property) for each in COLOR.finditer(written)]
        if property.startswith("--"):
            defined.update(each.offset for each in colors)
            continue
        if is_style_sheet or _TAKES_COLOR.search(property):
            yield from colors
        yield from (_Literal(start + each.start(), each[0], property) for each in MEASURE.finditer(written))
        if not COLOR.fullmatch(whole := written.partition("!")[0].rstrip()):
            yield _Literal(start, whole, property)
    for color in () if is_style_sheet else COLOR.finditer(code):
        before, after = code[max(color.start() - 30, 0) : color.start()], code[color.end() : color.end() + 1]
        is_alone = before[-1:] + after in ('""', "''", "``", "[]") and not _LINK.search(before)
        # `#123` is more often a ticket.
        is_short_number = len(color[0]) < 7 and color[0][1:].isdigit() and not _TAKES_COLOR.search(before.lower())
        # Outside a style, white and black are as likely to be for a canvas or an image.
        is_plain = canonical(color[0]) in ("#ffffff", "#000000") and after != "]"
        if is_alone and not is_short_number and not is_plain and color.start() not in defined:
            yield _Literal(color.start(), color[0], "")


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", name.lower())).replace("line ", "line-").replace("letter ", "letter-")


def _fits(token: str, literal: _Literal) -> bool:
    if COLOR.fullmatch(literal.written):
        return True
    properties = next((properties for name, properties in _SORTS if name.search(_words(token))), None)
    return properties is not None and properties.fullmatch(literal.property) is not None


def _rank(token: str, property: str, is_style_sheet: bool) -> tuple[bool, int, int, str]:
    """One that can be written there; then one meant for this property, or at least for no other; then the plainest."""
    roles = [properties for name, properties in _COLOR_ROLES if name.search(_words(token))]
    fit = 1 if not roles else 0 if roles[0].fullmatch(property) else 2
    return is_style_sheet and "var(" not in token, fit, len(token), token
