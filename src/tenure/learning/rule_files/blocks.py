"""A rule file as paragraphs, list items, table rows and fenced code, each with the words that introduce it."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)([^`]{1,500})\1(?!`)")

_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)|^</?[\w-]+>[ \t]*$", re.MULTILINE | re.DOTALL)
_BULLET = re.compile(r"^([ \t]*)[\u2022\u25e6\u25aa\u00b7\u2013]\s", re.MULTILINE)
_LONGEST_HEADING = 200


@dataclass(eq=False)
class Block:
    kind: Literal["paragraph", "item", "step", "row", "fence"]
    """A step is an item of a numbered list."""
    text: str
    line: int
    heading: str
    lead: "Block | None" = None
    """The paragraph or item that introduces its list, or that stands before its fence."""
    items: list["Block"] = field(default_factory=list)
    """Those that it introduces."""
    language: str = ""
    is_in_section: bool = True
    """False if no heading but the file's title stands above it."""
    headings: tuple[str, ...] = ()
    """Its own and those above that, the innermost first."""

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


@cache
def _parser() -> MarkdownIt:
    # In a plain-text rule file, an indented line is no code.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "code"])


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    heading, last, is_in_section = "", None, False
    lists: list[tuple[Block | None, bool]] = []
    """The lead of each list that is open, and whether it is numbered."""
    outline: dict[str, str] = {}
    tokens = _parser().parse(_BULLET.sub(r"\1- ", _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)))
    lines = text.split("\n")
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open":
            heading, last = tokens[at + 1].content[:_LONGEST_HEADING], None
            outline = {token.tag: heading} | {tag: words for tag, words in outline.items() if tag < token.tag}
            is_in_section = is_in_section or token.tag != "h1" or bool(found)
        elif token.type.endswith("_list_open"):
            lists.append((last, token.tag == "ol"))
        elif token.type.endswith("_list_close"):
            lists.pop()
            last = None
        elif token.type == "fence":
            found.append(Block("fence", token.content, line + 1, heading, last, language=token.info.strip().lower()))
        elif token.type == "tr_open":
            found.append(Block("row", lines[line - 1], line, heading))
        elif token.type == "paragraph_open":
            last = Block("paragraph", tokens[at + 1].content, line, heading, is_in_section=is_in_section)
            last.headings = tuple(outline.values())
            if lists and tokens[at - 1].type == "list_item_open":
                last.kind, last.lead = "step" if lists[-1][1] else "item", lists[-1][0]
                if last.lead:
                    last.lead.items.append(last)
            found.append(last)
    return found
