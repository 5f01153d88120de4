"""Propose facts from a discussion."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tenure.model.errors import InvalidInputError, TenureError
from tenure.model.facts import Evidence, Fact, plain
from tenure.model.nouns import counted
from tenure.model.resources import Resource, Spent
from tenure.operations.content import LONGEST_CONTENT, given_content
from tenure.operations.declare import argument, operation, option
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.sources.content import Content
    from tenure.sources.extraction.messages import Message
    from tenure.sources.extraction.rules import Claim

_MOST_FACTS = 200


@dataclass(frozen=True)
class ExtractRequest:
    """Propose the decisions, conventions, rejected approaches, fixes and preferences that a discussion states.

    It reads any file that `ingest` does. Cautious rules choose, unless your own config names a model endpoint. Each
    fact quotes its source, and stays in this clone, counting for nothing, until you confirm it. Running it again adds
    nothing. A server always goes by the rules.
    """

    file: str | None = argument(
        "The discussion, an ingested resource or source, or - for standard input. On a server, only what was ingested.",
        None,
    )
    evidence: Sequence[str] = option("Commit, #PR, ticket, path or URL for each fact to cite.", (), metavar="REF")
    rules: bool = option("Use the rules even if a model is set up.", False)
    max_tokens: int | None = option(
        "The most that a model may spend (20,000, or as configured).", minimum=1, reach="local"
    )
    content: str | None = option("The discussion itself, in place of a file.", metavar="TEXT", longest=LONGEST_CONTENT)
    name: str | None = option("What to call that content or standard input; its ending tells the format.")
    base64: bool = option("The content is in base64, as a PDF must be.", False)


@dataclass(frozen=True)
class ExtractResult:
    facts: list[Fact] = field(default_factory=list)
    """Newly proposed."""
    known: list[Fact] = field(default_factory=list)
    """What memory already had, in whatever status."""
    spent: Spent | None = None
    """None if no model is in use."""
    notices: list[str] = field(default_factory=list)

    def render(self) -> str:
        lines = [f"- {fact.line()}" for fact in self.facts]
        if lines:
            lines = [f"Proposed {counted(len(lines), 'fact')}; confirm or retract each:", *lines]
        if self.known:
            lines.append(f"Already known: {', '.join(fact.id for fact in self.known)}")
        lines = lines or ["Nothing to propose."]
        if spent := self.spent:
            lines.append(
                f"Spent {'about ' * spent.is_estimate}{spent.input_tokens + spent.output_tokens:,} of {spent.cap:,}"
                f" tokens on {plain(spent.model)}: {spent.input_tokens:,} in and {spent.output_tokens:,} out,"
                f" in {counted(spent.requests, 'request')}."
            )
        return "\n".join(lines + self.notices)


@operation("extract", ExtractRequest, effect="writes", reach="everywhere")
def extract(workspace: Workspace, request: ExtractRequest) -> ExtractResult:
    from tenure.operations.repeatable import claiming_last

    with claiming_last(workspace) as repeatable:
        return _extract(repeatable, request)


def _extract(workspace: Workspace, request: ExtractRequest) -> ExtractResult:
    from tenure.memory.drafts import cited
    from tenure.memory.reader import open_memory
    from tenure.sources.extraction.keep import keep
    from tenure.sources.extraction.messages import Message

    if (request.file is None) == (request.content is None):
        raise InvalidInputError("extract needs either `file` or `content`.")
    notices: list[str] = []
    messages = [Message(each, section) for each in _read(workspace, request, notices) for section in each.sections]
    new: dict[str, Fact] = {}
    known: dict[str, Fact] = {}
    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        given = [Evidence(**each) for each in cited(memory, request.evidence)]
        claims, spent = _claims(workspace, request, messages, notices)
        for done, (message, claim) in enumerate(claims):
            if len(new) == _MOST_FACTS:
                notices.append(f"One run proposes at most {_MOST_FACTS} facts. Run it again for more.")
                break
            workspace.progress("Proposing", done, len(claims))
            kept = keep(memory, [claim], [*given, *message.evidence(claim)], message.section.time)
            new |= {fact.id: fact for fact in kept.new}
            known |= {fact.id: fact for fact in kept.known if fact.id not in new}
    return ExtractResult(list(new.values()), list(known.values()), spent, notices)


def _read(workspace: Workspace, request: ExtractRequest, notices: list[str]) -> list[Resource]:
    from tenure.memory.resources import open_store
    from tenure.sources import formats, paths, removal
    from tenure.sources.cleaning import clean, clean_text

    file = request.file
    if file is not None and workspace.project.is_served:
        return _ingested(workspace, file)
    if file and file != "-" and not paths.is_file(workspace.project, file):
        with open_store(workspace.project) as store:
            if stored := removal.select(workspace.project, store.listed(), file):
                return store.resources(each.id for each in stored)
    try:
        found = list(formats.cut(_content(workspace, request)))
    except TenureError as error:
        what = file if file and file != "-" else request.name or "the discussion"
        raise type(error)(f"Cannot extract from {clean_text(what)}. {error.problem}", error.remedy) from None
    notices += [clean_text(f"Skipped {x.path}: {x.reason}") for x in found if not isinstance(x, Resource)]
    resources = [clean(each) for each in found if isinstance(each, Resource)]
    return [each if each.file != "-" else replace(each, file=None) for each in resources]


def _ingested(workspace: Workspace, name: str) -> list[Resource]:
    """The transcripts in a served working tree are its user's own."""
    from tenure.memory.resources import open_store
    from tenure.sources import removal

    project = workspace.project
    with open_store(project) as store:
        listed = [each for each in store.listed() if each.kind != "transcript" or not project.has_tree]
        return store.resources(each.id for each in removal.chosen(project, listed, [name]))


def _content(workspace: Workspace, request: ExtractRequest) -> "Content":
    from tenure.repo import outside
    from tenure.sources import paths
    from tenure.sources.content import LARGEST_CONTENT, Content

    if request.content is not None:
        return given_content(request.content, request.name or "-", request.base64)
    if request.file == "-":
        return Content(request.name or "-", outside.read(None, LARGEST_CONTENT))
    return paths.content_of(workspace.project, outside.locate(workspace.project, request.file or ""))


def _claims(
    workspace: Workspace, request: ExtractRequest, messages: Sequence["Message"], notices: list[str]
) -> tuple[list[tuple["Message", "Claim"]], Spent | None]:
    from tenure.repo.user_config import user_settings
    from tenure.sources.extraction.messages import by_rules

    if request.rules or workspace.project.is_served or not (settings := user_settings("extract")).values:
        return list(by_rules(messages)), None
    from tenure.sources.extraction import by_model
    from tenure.sources.extraction.endpoint import Endpoint

    with closing(Endpoint(settings, request.max_tokens)) as endpoint:
        answered = by_model.ask(endpoint, messages, workspace.progress)
    notices += answered.notices
    if answered.unquoted:
        notices.append(f"Dropped {answered.unquoted:,} of the model's facts, whose quotes are not in the discussion.")
    if answered.unread:
        notices.append("The rules read what the model did not.")
    return [*answered.claims, *by_rules(answered.unread)], endpoint.spent
