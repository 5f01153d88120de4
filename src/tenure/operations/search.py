"""Search code, documents, history and sessions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from textwrap import indent
from typing import Literal

from tenure.model.errors import InvalidInputError
from tenure.model.facts import Fact, printable, quoted
from tenure.model.passages import Area, Shown
from tenure.model.times import day
from tenure.operations.declare import argument, operation, option
from tenure.operations.workspace import Workspace

_TITLE_WIDTH, _TITLE_START = 100, 40
_LEAD_WIDTH, _FACT_WIDTH = 80, 200


@dataclass(frozen=True)
class SearchRequest:
    """Find code, docs, commits and past sessions by meaning, with the facts that match. Use when you lack the name:
    "where do we retry webhooks?", "why was payments split out?".

    The text quotes the hits that are likeliest to hold the answer, and names the others; a `limit` above 8 quotes more.
    The JSON result quotes all.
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
    _best_line: str = ""
    _shown: Shown = "passage"

    def render(self) -> str:
        # A heading says where a passage is, even if the passage has the same words.
        is_repeated = (self.symbol or self.time) and (self.title or "")[:_TITLE_START] in self.text
        head = self._head(quoted(self.title, _TITLE_WIDTH) if self.title and not is_repeated else "")
        # The margin keeps what a passage says from passing for a line of the reply.
        return f"{head}\n{indent(self.text, '  | ', lambda line: True)}"

    def _lead(self) -> str:
        """Enough to tell whether to go and read it. A definition's name may do; prose has none."""
        if self._shown == "place" and self.source == "code":
            return self._head("")
        words = self._best_line if self.source == "code" else self.title or self._best_line
        words = words or self.title or ("" if self.symbol else " ".join(self.text.split()))
        return self._head(words and quoted(words, _LEAD_WIDTH))

    def _head(self, title: str) -> str:
        place = self.path[: len("commit:") + 10] if self.path.startswith("commit:") else self.path
        head = [place + (f":{self.line}" if self.line else f" page {self.page}" if self.page else "")]
        if self.symbol:
            head.append(self.symbol.removeprefix(f"{self.path}::"))
        if self.time:
            head.append(day(self.time))
        if title:
            head.append(title)
        if self.status:
            head.append(": ".join(filter(None, (self.status.upper(), self.reason))))
        return printable(" ".join(head))


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    notices: list[str]
    """The limits of the answer, such as that it went by keyword alone."""
    facts: list[Fact] = field(default_factory=list)
    """The first few that `recall` would give, less those learned from prose. Empty if `in` is given."""

    def render(self) -> str:
        lines = [replace(fact, evidence=fact.evidence[:1]).line(_FACT_WIDTH) for fact in self.facts]
        leads: dict[str, int] = {}
        for hit in self.hits:
            if hit._shown == "passage":
                lines.append(hit.render())
            elif hit.line and hit.path in leads:
                lines[leads[hit.path]] += f", {hit._lead().removeprefix(printable(hit.path))}"
            else:
                leads[hit.path] = len(lines)
                lines.append(hit._lead())
        return "\n".join([*(lines or ["Nothing found."]), *self.notices])


@operation("search", SearchRequest, tool="search", reach="everywhere")
def search(workspace: Workspace, request: SearchRequest) -> SearchResult:
    from tenure.operations.searching import answer

    if not request.query.strip():
        raise InvalidInputError("The query is empty.", "Give a question, some words or an identifier.")
    return answer(workspace, request)
