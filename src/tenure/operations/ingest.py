"""Add, update, list and remove resources."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from tenure.model.errors import InvalidInputError, TenureError
from tenure.model.facts import Fact, plain, quoted
from tenure.model.graph import Skipped
from tenure.model.nouns import counted
from tenure.model.resources import Listed, Resource
from tenure.operations.content import LONGEST_CONTENT, given_content, name_after
from tenure.operations.declare import argument, operation, option
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.sources.visit import Source

_MOST_SHOWN = 20


@dataclass(frozen=True)
class IngestRequest:
    """Add documents, pull requests, tickets and chats to what `search` covers. Run it again to update them.

    A source is a file, a folder, github:OWNER/NAME, mcp:SERVER, or one that a plug-in adds. Files may be Markdown,
    reStructuredText, text, HTML, PDF, DOCX, a Slack or Jira export, an agent's transcript or JSON Lines. What cannot be
    read is named with its cause, and the rest goes on. Resources stay in this clone and never go into git. The
    repository's own docs are searched without this.
    """

    sources: Sequence[str] = argument(
        "What to read, or - for standard input. On a server, only what to list or remove.", (), metavar="SOURCE"
    )
    list: bool = option("List the resources instead, of these sources or of all.", False)
    remove: bool = option("Remove these sources or resources instead.", False)
    since: str | None = option("From GitHub, only what has changed since then.", metavar="TIME", reach="local")
    full: bool = option("Read everything again, and drop what was deleted on GitHub.", False, reach="local")
    wait: int = option(
        "The most seconds to wait for a rate limit.", 60, metavar="SECONDS", maximum=86_400, reach="local"
    )
    private: bool = option("Take Slack's private channels and direct messages too.", False)
    revive: bool = option("Take even what was forgotten.", False)
    content: str | None = option("The content itself, in place of a source.", metavar="TEXT", longest=LONGEST_CONTENT)
    name: str | None = option("What to call that content or standard input; its ending tells the format.")
    base64: bool = option("The content is in base64, as a PDF must be.", False)


@dataclass(frozen=True)
class IngestResult:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    """Each file or source that was not read, or not to its end, with the cause."""
    facts: list[Fact] = field(default_factory=list)
    """The rejections that closed pull requests propose."""
    resources: list[Listed] = field(default_factory=list)
    """Those that were listed, or removed by name."""
    _task: str = "ingest"

    def render(self) -> str:
        if self._task == "list":
            return "\n".join(_listing(self.resources)) or "No resources."
        if self._task == "remove":
            return f"Removed {counted(self.removed, 'resource')}."
        counts = {"added": self.added, "updated": self.updated, "unchanged": self.unchanged, "removed": self.removed}
        summary = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
        lines = [f"Resources: {summary}." if summary else "Nothing new.", *_problems(self.skipped)]
        return "\n".join(lines + listed("Proposed (confirm or retract each)", self.facts))


def _problems(skipped: Sequence[Skipped]) -> list[str]:
    lines = [f"Skipped {each.path}: {each.reason}".replace("\n", " ") for each in skipped[:_MOST_SHOWN]]
    return lines + ([f"Skipped {len(skipped) - _MOST_SHOWN:,} more: --json has all."] if skipped[_MOST_SHOWN:] else [])


def _listing(resources: Sequence[Listed]) -> list[str]:
    sources = [(source, list(group)) for source, group in groupby(resources, lambda each: each.source)]
    lines = []
    for source, group in sources:
        shown = group if len(sources) == 1 else group[:_MOST_SHOWN]
        lines.append(f"{plain(source)}: {counted(len(group), 'resource')}")
        lines += [f"  {x.id} {plain(x.name)} {quoted(x.title, 80) if x.title else ''}".rstrip() for x in shown]
        lines += [f"  and {len(group) - len(shown):,} more: name the source to see all"] if shown != group else []
    return lines


@operation("ingest", IngestRequest, effect="writes", reach="everywhere")
def ingest(workspace: Workspace, request: IngestRequest) -> IngestResult:
    from tenure.memory.resources import open_store
    from tenure.operations.repeatable import claiming_last
    from tenure.sources import removal

    has_content = request.content is not None
    if request.list + request.remove + has_content > 1 or (has_content and request.sources):
        raise InvalidInputError("Give only one of `list`, `remove` and `content`; and `content` without `sources`.")
    if request.list:
        with open_store(workspace.project) as store:
            every = store.listed()
        found = removal.chosen(workspace.project, every, request.sources) if request.sources else every
        return IngestResult(resources=found, _task="list")
    if workspace.project.is_served and not (has_content or request.remove):
        raise InvalidInputError("A server reads no file and fetches nothing.", "Send `content`, with its `name`.")
    if not has_content and not (request.sources and all(map(str.strip, request.sources))):
        raise InvalidInputError("ingest needs `sources`:", "a file, a folder, github:OWNER/NAME or mcp:SERVER.")
    if request.remove:
        removed = removal.remove(workspace.project, request.sources)
        return IngestResult(removed=len(removed), resources=removed, _task="remove")
    with claiming_last(workspace) as repeatable:
        return _read(repeatable, request)


def _read(workspace: Workspace, request: IngestRequest) -> IngestResult:
    from tenure.memory.dates import parse_time
    from tenure.memory.reader import open_memory
    from tenure.memory.resources import open_store
    from tenure.sources.ingest import Ingestion, Tally
    from tenure.sources.visit import Visit

    since = parse_time(request.since, "since") if request.since else None
    tally, facts = Tally(), list[Fact]()

    def propose(batch: list[Resource]) -> None:
        if pull_requests := [each for each in batch if each.kind == "pull_request"]:
            from tenure.sources.rejections import settle

            with open_memory(workspace.project, workspace.warn) as memory:
                facts.extend(settle(memory, pull_requests))

    with open_store(workspace.project, to_write=True) as store:
        for written in dict.fromkeys(request.sources or ["-"]):
            try:
                source = _source(workspace, request, written)
            except TenureError as error:
                tally.skip(written, error)
                continue
            wishes = {"since": since, "full": request.full, "private": request.private, "wait": request.wait}
            visit = Visit(**wishes, progress=workspace.progress, warn=workspace.warn)  # type: ignore[arg-type]
            Ingestion(store, source, visit, tally, propose, request.revive).run()
    if not (tally.finished or tally.added or tally.updated or tally.unchanged):
        raise InvalidInputError("\n".join(["Nothing was ingested.", *_problems(tally.skipped)]))
    return IngestResult(tally.added, tally.updated, tally.unchanged, len(tally.removed), tally.skipped, facts)


def _source(workspace: Workspace, request: IngestRequest, written: str) -> "Source":
    from tenure.repo import outside
    from tenure.sources.content import LARGEST_CONTENT, Content
    from tenure.sources.registry import source_for
    from tenure.sources.visit import Source

    if written != "-":
        return source_for(workspace.project, written)
    if not (name := (request.name or "").strip()) and request.content is not None:
        name = name_after(request.content)
    if not name:
        raise InvalidInputError("Content with no file needs `name`.", "The same name later updates it.")
    if request.content is None:
        content = Content(name, outside.read(None, LARGEST_CONTENT))
    else:
        content = given_content(request.content, name, request.base64)
    return Source(name, lambda visit: [content])
