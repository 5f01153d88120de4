"""Markdown and MDX."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt

from tenure.model.front_matter import split_front_matter
from tenure.model.generated import without_generated
from tenure.model.resources import Resource
from tenure.sources.content import Content
from tenure.sources.formats.outline import Heading, cut, document

_TITLE = re.compile(r"(?m)^title: (.*)")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_ANCHOR = re.compile(r"\{ ?#[\w-]+ ?\}|</?[a-z][^<>]*[\"/]>|</\w+>")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable("inline")


def read(content: Content) -> Iterator[Resource]:
    text = without_generated(content.text)
    # The line that closes front matter would make a heading of the line above it.
    front, body = split_front_matter(text)
    title = _TITLE.search(front)
    headings = [
        Heading(opening.map[0], int(opening.tag[1]), _ANCHOR.sub("", _LINK.sub(r"\1", inline.content)))
        for opening, inline in pairwise(_parser().parse(body))
        if opening.type == "heading_open" and opening.map and not opening.level
    ]
    yield document(content, cut(text.split("\n"), headings), title[1].strip("'\" ") if title else "")
