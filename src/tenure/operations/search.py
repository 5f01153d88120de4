"""Search code, documents, history and sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Literal

from tenure.model.errors import InvalidInputError
from tenure.model.facts import printable, quoted
from tenure.model.passages import Area
from tenure.model.times import day
from tenure.operations.declare import argument, operation, option
from tenure.operations.workspace import Workspace

_TITLE_WIDTH, _TITLE_START = 100, 40


@dataclass(frozen=True)
class SearchRequest:
    """Find code, docs, commits and past sessions by meaning and keyword. Use when you do not know the name: ask "where
    do we retry failed webhooks?" or "why was payments split out?".

    Punctuation in the query is never syntax. Until `embed` has made the vectors, it answers by keyword and says so.
    """

    query: str = argument("A question, words or an identifier.")
    in_: Sequence[Area] = option("Only these.", ())
    limit: int = option("Most hits.", 8, minimum=1, maximum=200)


@dataclass(frozen=True, kw_only=True)
class Hit:
    source: Area
    path: str
    """A file of the project, an outside file, a URL, `commit:HASH` or `session:ID`."""
    line: int | None
    """Where `text` starts."""
    symbol: str | None
    text: str
    page: int | None = None
    title: str | None = None
    """The headings above a passage, a subject line, or the first paragraph of a symbol's documentation."""
    time: str | None = None
    status: Literal["deprecated", "superseded", "retired"] | None = None
    reason: str | None = None
    """When its decision ended, and what took its place."""

    def render(self) -> str:
        place = self.path[: len("commit:") + 10] if self.path.startswith("commit:") else self.path
        head = [place + (f":{self.line}" if self.line else f" page {self.page}" if self.page else "")]
        if self.symbol:
            head.append(self.symbol.removeprefix(f"{self.path}::"))
        if self.time:
            head.append(day(self.time))
        # A heading says where a passage is, even if the passage has the same words.
        is_repeated = (self.symbol or self.time) and (self.title or "")[:_TITLE_START] in self.text
        if self.title and not is_repeated:
            head.append(quoted(self.title, _TITLE_WIDTH))
        if self.status:
            head.append(": ".join(filter(None, (self.status.upper(), self.reason))))
        # The margin keeps what a passage says from passing for a line of the reply.
        return f"{printable(' '.join(head))}\n{indent(self.text, '  | ', lambda line: True)}"


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    notices: list[str]
    """The limits of the answer, such as that it went by keyword alone."""

    def render(self) -> str:
        return "\n".join([*(map(Hit.render, self.hits) if self.hits else ["Nothing found."]), *self.notices])


@operation("search", SearchRequest, tool="search", reach="everywhere")
def search(workspace: Workspace, request: SearchRequest) -> SearchResult:
    from tenure.operations.searching import answer

    if not request.query.strip():
        raise InvalidInputError("The query is empty.", "Give a question, some words or an identifier.")
    return answer(workspace, request)
