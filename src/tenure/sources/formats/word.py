"""Word documents. A page is where Word last broke one, or where the author did."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from tenure.model.errors import InvalidInputError
from tenure.model.resources import Resource
from tenure.sources.content import Content
from tenure.sources.formats import archives
from tenure.sources.formats.outline import Heading, cut, document

LARGEST_EXPANDED = 200_000_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_BODY_TEXT = 9
"""The outline level that is no heading."""
_SPACES = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def read(content: Content) -> Iterator[Resource]:
    if content.bytes.startswith(_COMPOUND_FILE):
        raise InvalidInputError(
            "The document is encrypted, or is in Word's old format.", "Save a copy as .docx with no password."
        )
    with archives.opened(content.bytes, LARGEST_EXPANDED) as archive:
        names = set(archive.namelist())
        main = min((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), default=None)
        if main is None:
            raise InvalidInputError("It is not a Word document.", "Save it as .docx.")
        body = _parsed(archives.member(archive, main))
        styles = _parsed(archives.member(archive, "word/styles.xml")) if "word/styles.xml" in names else None
    levels = {} if styles is None else _heading_styles(styles)
    lines, pages, headings = list[str](), list[int](), list[Heading]()
    # Word also marks the page that follows a break, so counting both kinds would count it twice.
    is_laid_out = body.find(".//{*}lastRenderedPageBreak") is not None
    page, last_row = 1, None
    # A text box is written twice: once for Word, once for readers that lack it.
    etree.strip_elements(body, _FALLBACK, "{*}moveFrom")
    for paragraph in list(body.iter("{*}p")):
        pieces = _pieces(paragraph, is_laid_out)
        level = _value(paragraph, "pPr/outlineLvl") or levels.get(_value(paragraph, "pPr/pStyle"), "")
        is_heading = level.removeprefix("-").isdecimal() and int(level) != _BODY_TEXT
        row = next(paragraph.iterancestors("{*}tr"), None)
        for turn, piece in enumerate(pieces):
            page += bool(turn)
            if piece and row is not None and row is last_row and pages[-1] == page:
                lines[-1] += f" | {piece}"
            elif piece:
                headings += [Heading(len(lines), int(level), piece)] if is_heading and row is None else []
                lines += ["", piece]
                pages += [page, page]
                last_row = row
    yield document(content, cut(lines, headings, pages))


def _parsed(xml: bytes) -> Any:
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
    except etree.XMLSyntaxError as error:
        raise InvalidInputError(f"The document is damaged: {error.msg}.", "Save it again from Word.") from None


def _attribute(element: Any, name: str) -> str:
    return next((str(value) for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _value(element: Any, path: str) -> str:
    found = element.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return "" if found is None else _attribute(found, "val")


def _heading_styles(styles: Any) -> dict[str, str]:
    """The outline level of each style. Its id is in the author's language, but its name is always in English."""
    levels = {}
    for style in styles.iter("{*}style"):
        name = _value(style, "name").lower()
        numbered = re.fullmatch(r"heading ([1-9])", name)
        level = "-1" if name == "title" else str(int(numbered[1]) - 1) if numbered else _value(style, "pPr/outlineLvl")
        levels[_attribute(style, "styleId")] = level
    return levels


def _pieces(paragraph: Any, is_laid_out: bool) -> list[str]:
    """A paragraph's text on each page that it touches. Tracked insertions count, and deletions do not."""
    pieces: list[list[str]] = [[]]
    for run in paragraph.iter("{*}r"):
        for child in run if next(run.iterancestors("{*}p")) is paragraph else ():
            tag = str(child.tag).rpartition("}")[2]
            if tag == "lastRenderedPageBreak" if is_laid_out else tag == "br" and _attribute(child, "type") == "page":
                pieces.append([])
            else:
                pieces[-1].append(child.text or "" if tag == "t" else _SPACES.get(tag, ""))
    return ["".join(piece).strip() for piece in pieces]
