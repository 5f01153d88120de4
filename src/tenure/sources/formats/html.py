"""HTML. Each piece of text keeps the line that it has in the file."""

from collections.abc import Iterator
from html.parser import HTMLParser

from tenure.model.resources import Resource
from tenure.sources.content import Content
from tenure.sources.formats.outline import Heading, cut, document

_UNREAD = {"script", "style", "template", "svg", "nav", "noscript", "title"}
_INLINE = {"a", "abbr", "b", "code", "em", "i", "kbd", "mark", "s", "small", "span", "strong", "sub", "sup", "tt", "u"}
_LEVELS = {f"h{level}": level for level in range(1, 7)}


def read(content: Content) -> Iterator[Resource]:
    page = _Page()
    # A last tag flushes the text. `close` would too, but takes quadratic time over tags that never end.
    page.feed(f"{content.text}<p>")
    lines = [" ".join("".join(pieces).split()) for pieces in page.lines]
    headings = (Heading(at, level, "".join(words).strip().rstrip("¶#")) for at, level, words in page.headings)
    # A minified page has many sections on one line, so a heading starts a line of its own, under the same number.
    sections = (each._replace(line=page.numbers[(each.line or 1) - 1]) for each in cut(lines, headings))
    yield document(content, sections, page.title)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.lines: list[list[str]] = [[]]
        self.numbers = [1]
        self.headings: list[tuple[int, int, list[str]]] = []
        self._in_heading = False
        self._unread: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unread:
            return
        if tag in _UNREAD:
            self._unread = tag
        elif tag in _LEVELS:
            self._go_to(self.getpos()[0])
            self.lines.append([])
            self.numbers.append(self.numbers[-1])
            self.headings.append((len(self.lines) - 1, _LEVELS[tag], []))
            self._in_heading = True
        elif tag not in _INLINE:
            self._add(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unread:
            self._unread = None
        self._in_heading &= tag not in _LEVELS
        if tag not in _INLINE:
            self._add(" ")

    def handle_data(self, data: str) -> None:
        if self._unread == "title":
            self.title = self.title or data
        elif not self._unread:
            for offset, piece in enumerate(data.split("\n")):
                self._go_to(self.getpos()[0] + offset)
                self._add(f" {piece}" if offset else piece)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Some releases of Python raise on a stray `<![`, which a browser reads as a comment."""
        return self.parse_bogus_comment(i)

    def _add(self, piece: str) -> None:
        self.lines[-1].append(piece)
        if self._in_heading:
            self.headings[-1][2].append(piece)

    def _go_to(self, number: int) -> None:
        while self.numbers[-1] < number:
            self.lines.append([])
            self.numbers.append(self.numbers[-1] + 1)
