"""Find the deprecation notices in a comment or a documentation string."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tenure.languages.markers import wording
from tenure.model.regex import regex

_TAG = regex(r"[@\\]deprecated?\b[:.]?", re.IGNORECASE)
_DIRECTIVE = regex(r"\.\. deprecated(?:-removed)? ?::(?: *v?\d[\w.]*)*|!!! +deprecated\b|:deprecated:", re.IGNORECASE)
_NOTE = regex(r"\.\. [\w-]+::(?: *v?\d[\w.]*)?|!!! +\w+")
_ENTRY = regex(
    r":(?:param|arg|keyword|ivar|var)\s++(?:[^:]*\s)?\**([\w$]+):"
    r"|@(?:param|arg|property|prop)\s+(?:\{.{0,300}?\}\s+)?\[?(?:[\w$]+\.)*([\w$]+)(?:=[^\]]*)?\]?(?: +-)?"
    r"|(?:[-*] +)?[*`]*([\w$]+)[*`]*(?: *\([^)]*\))? *(?::(?!:)| -+ )"
)
_FIELD = regex(r"[@\\]\w|:[a-z]+[ :](?!`)|\.\. |!!! |```|>>> ")
_SECTION = regex(r"(?:Args|Arguments|Parameters|Params|Keyword Arg\w+|Attributes|Other Parameters|Options):?$")
_OTHER_SECTION = regex(r"(?:Returns?|Raises|Yields|Examples?|Usage|See Also|Warns):?$")
_INLINE_TAG = regex(r"(?<=\s)(?=@deprecated\b)")


class Notice(NamedTuple):
    kind: Literal["tag", "directive", "opening", "statement"]
    """An `opening` starts with the word; a `statement` is a sentence which says that something is deprecated."""
    message: str
    entry: str
    """The parameter or attribute in whose description it stands."""
    offset: int
    """Lines from the top."""


class _Block(NamedTuple):
    offset: int
    entry: str
    lines: list[str]


def notices(doc: str, parameters: Sequence[str]) -> Iterator[Notice]:
    """`doc` has no comment marks, and keeps its indentation."""
    for block in _blocks(doc, parameters):
        text = " ".join(block.lines)
        if "deprecat" not in text.lower():
            continue
        if tag := _TAG.match(text) or _DIRECTIVE.match(text):
            kind: Literal["tag", "directive"] = "tag" if tag.re.pattern == _TAG.pattern else "directive"
            yield Notice(kind, wording.tidy(text[tag.end() :]).lstrip("-: "), block.entry, block.offset)
            continue
        note = _NOTE.match(text)
        said = wording.sentences(wording.tidy(text[note.end() if note else 0 :]))
        for at, sentence in enumerate(said):
            # A note on what changed in a version is about a part, unless it says otherwise.
            if wording.opens_as_notice(sentence) and not (note and "version" in note[0] and len(sentence) > 12):
                yield Notice("opening", " ".join(said[at:]), block.entry, block.offset)
                break
            if wording.states_deprecation(sentence):
                yield Notice("statement", " ".join(said[at:]), block.entry, block.offset)


def _blocks(doc: str, parameters: Sequence[str]) -> Iterator[_Block]:
    """Paragraphs, tags and directives, each with the entry that it belongs to."""
    block: _Block | None = None
    entry, entry_depth, block_depth, section, section_depth = "", 0, 0, "", 0
    in_fence = after_gap = False
    for offset, line in enumerate(doc.split("\n")):
        words, depth = line.strip(), len(line) - len(line.lstrip())
        in_fence ^= words.count("```") % 2 == 1
        if in_fence or not words.strip("-=`"):
            after_gap = True
            continue
        if _SECTION.match(words) or _OTHER_SECTION.match(words):
            section, section_depth, entry, after_gap = words, depth, "", True
            continue
        if section.endswith(":") and depth <= section_depth:
            section = ""
        is_inside = bool(entry) and (depth > entry_depth or not (after_gap or _FIELD.match(words) or section))
        described = None if entry and depth > entry_depth else _ENTRY.match(words)
        if described and described[3] and not (_SECTION.match(section) or described[3] in parameters):
            described = None
        is_body = block is not None and depth > block_depth and block.lines[0].startswith((".. ", "!!! "))
        is_body = is_body or (block is not None and _TAG.match(block.lines[0]) is not None)
        if described:
            entry, entry_depth, words = described[described.lastindex or 0], depth, words[described.end() :].strip()
        elif not is_inside:
            entry = ""
        # Under `name : type`, the description starts on the next line.
        starts = described or _FIELD.match(words) or (after_gap and not is_body) or wording.opens_as_notice(words)
        if is_body and not described and not _FIELD.match(words):
            starts = False
        for at, piece in enumerate(_INLINE_TAG.split(words)):
            if block is None or starts or at:
                if block:
                    yield block
                block, block_depth = _Block(offset, entry, []), depth
            is_example = _OTHER_SECTION.match(section) and not _FIELD.match(piece)
            block.lines.append("" if is_example else piece)
        after_gap = False
    if block:
        yield block
