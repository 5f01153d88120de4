"""PDF, cited by page. Headings come from the bookmarks, or else from the size of the type."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium

from tenure.model.errors import InvalidInputError
from tenure.model.graph import Skipped
from tenure.model.resources import Resource
from tenure.sources.content import Content
from tenure.sources.formats.outline import Heading, cut, document

MOST_PAGES = 5_000

_HEADING_SCALE = 1.15
_LONGEST_HEADING = 120
_ENCRYPTED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_OCR = "Run it through OCR first, such as with ocrmypdf."

_one_at_a_time = threading.Lock()
"""PDFium may not be called from two threads at once, even for different documents."""


class _Line(NamedTuple):
    text: str
    page: int
    height: int


def read(content: Content) -> Iterator[Resource | Skipped]:
    try:
        with _one_at_a_time, closing(pdfium.PdfDocument(content.bytes)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise InvalidInputError(f"It has {len(pdf):,} pages, and the limit is {MOST_PAGES:,}.", "Split it.")
            lines, scanned = _lines(pdf)
            headings = list(_bookmarked(pdf, lines)) or list(_large(lines))
            title = pdf.get_metadata_value("Title")
    except (pdfium.PdfiumError, UnicodeError) as error:
        if getattr(error, "err_code", None) in _ENCRYPTED:
            raise InvalidInputError("The PDF is encrypted.", "Save a copy with no password.") from None
        raise InvalidInputError("The PDF is damaged, or is not a PDF.", "Export or download it again.") from None
    if not lines:
        raise InvalidInputError("The PDF has no text: it is scanned, or blank.", _OCR)
    if scanned:
        pages = ", ".join(map(str, scanned[:10])) + (", ..." if len(scanned) > 10 else "")
        yield Skipped(f"{content.name}, page {pages}", f"Scanned, with no text. {_OCR}")
    yield document(content, cut([each.text for each in lines], headings, [each.page for each in lines]), title)


def _lines(pdf: pdfium.PdfDocument) -> tuple[list[_Line], list[int]]:
    """The text, and the numbers of the pages that have only pictures."""
    lines, scanned = [], []
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as letters:
            text = letters.get_text_range()
            if not text.strip() and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned.append(number)
            for match in re.finditer(r"\S[^\r\n]*", text):
                first = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(letters, match.start())
                _, bottom, _, top = letters.get_charbox(first, loose=True) if first >= 0 else (0, 0, 0, 0)
                # U+FFFE stands for a hyphen that only ends a line.
                lines.append(_Line(match[0].replace("\ufffe", ""), number, round(top - bottom)))
    return lines, scanned


def _bookmarked(pdf: pdfium.PdfDocument, lines: Sequence[_Line]) -> Iterator[Heading]:
    on_page: dict[int, dict[str, int]] = {}
    for at, line in enumerate(lines):
        on_page.setdefault(line.page, {"": at}).setdefault(_letters(line.text), at)
    for bookmark in pdf.get_toc():
        target, title = bookmark.get_dest(), bookmark.get_title()
        index = target.get_index() if target else None
        if index is not None and (places := on_page.get(index + 1)):
            yield Heading(places.get(_letters(title), places[""]), bookmark.level, title)


def _letters(text: str) -> str:
    """A heading without its number, which its bookmark may lack."""
    return re.sub(r"[\W\d]", "", text).casefold()


def _large(lines: Sequence[_Line]) -> Iterator[Heading]:
    sizes = Counter[int]()
    for line in lines:
        sizes[line.height] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    for at, line in enumerate(lines):
        if line.height > body * _HEADING_SCALE and len(line.text) <= _LONGEST_HEADING and line.text[0].isalnum():
            yield Heading(at, -line.height, line.text)
