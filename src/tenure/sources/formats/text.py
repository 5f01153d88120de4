"""reStructuredText, AsciiDoc and plain text, whose headings are underlined or start with a mark."""

import re
from collections.abc import Iterator, Sequence

from tenure.model.generated import without_generated
from tenure.model.resources import Resource
from tenure.sources.content import Content
from tenure.sources.formats.outline import Heading, cut, document

_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+[ \t]*")
_MARKED = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_SHORTEST_RULE = 4
"""An underline may be shorter than its heading, if it has this many characters."""


def read(content: Content) -> Iterator[Resource]:
    lines = without_generated(content.text).split("\n")
    headings = [] if content.suffix in (".adoc", ".asciidoc") else list(_underlined(lines))
    yield document(content, cut(lines, headings or _marked(lines)))


def _underlined(lines: Sequence[str]) -> Iterator[Heading]:
    """As in reStructuredText, a style's level is set by the order in which the styles first appear."""
    levels: dict[tuple[str, bool], int] = {}
    free = 0
    for at in range(1, len(lines)):
        if at <= free or not _RULE.fullmatch(lines[at]):
            continue
        rule, title = lines[at].rstrip(), lines[at - 1].rstrip()
        if not title or _RULE.fullmatch(title) or len(rule) < min(len(title), _SHORTEST_RULE):
            continue
        has_overline = at - 2 >= free and lines[at - 2].rstrip() == rule
        start = at - 1 - has_overline
        if has_overline or (not title[0].isspace() and (start == free or not lines[start - 1].strip())):
            free = at + 1
            yield Heading(start, levels.setdefault((rule[0], has_overline), len(levels)), title)


def _marked(lines: Sequence[str]) -> Iterator[Heading]:
    for at, line in enumerate(lines):
        if (match := _MARKED.fullmatch(line)) and not (at and lines[at - 1].strip()):
            yield Heading(at, len(match[1]), match[2])
