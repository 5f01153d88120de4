"""Cut lines at their headings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tenure.model.resources import Resource, Section
from tenure.sources.content import Content

_LONGEST_HEADING = 200


class Heading(NamedTuple):
    at: int
    """The index of its first line."""
    level: int
    text: str


def cut(lines: Sequence[str], headings: Iterable[Heading], pages: Sequence[int] | None = None) -> Iterator[Section]:
    """A section for each heading, cited by line. Given each line's page, it is cited by that, and ends with it."""
    starts = {heading.at: heading for heading in headings}
    turns = (at for at in range(1, len(pages)) if pages[at] != pages[at - 1]) if pages else ()
    bounds = sorted({0, *starts, *turns})
    above: list[Heading] = []
    for start, end in zip(bounds, [*bounds[1:], len(lines)], strict=True):
        if heading := starts.get(start):
            above = [*(each for each in above if each.level < heading.level), heading]
        first = next((at for at in range(start, end) if lines[at].strip()), None)
        if first is not None:
            path = " > ".join(" ".join(each.text.split())[:_LONGEST_HEADING] for each in above if each.text.strip())
            text = "\n".join(lines[first:end]).rstrip()
            yield Section(text, path, page=pages[first]) if pages else Section(text, path, line=first + 1)


def document(content: Content, sections: Iterable[Section], title: str = "") -> Resource:
    """With no title of its own, a document goes by its first heading."""
    sections = list(sections)
    title = " ".join(title.split()) or next((each.heading for each in sections if each.heading), "")
    return Resource(name=content.name, file=content.name, title=title[:_LONGEST_HEADING], sections=sections)
