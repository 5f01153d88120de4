"""Record a fact."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from tenure.model.errors import InvalidInputError
from tenure.model.facts import Fact, Kind, plain, quoted
from tenure.model.sessions import NOTED
from tenure.operations.declare import argument, operation, option
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class RememberRequest:
    """Save a fact for later sessions. Call when the user decides or corrects something, or you solve a hard error. A
    topic's new value supersedes the old.

    A plain sentence works too: "We moved from requests to httpx because of HTTP/2 (PR #412)" records a deprecation with
    its replacement, reason and evidence, and supersedes the facts that recommend requests. Saying the same again adds
    evidence to the fact that is there. Secrets are redacted. A text may have 10,000 characters.
    """

    text: str = argument("One fact. For a fix, quote the error.")
    kind: Kind | None = option("What sort of fact.")
    topic: str | None = option("What it settles, like http.client.", metavar="TOPIC")
    value: str | None = option("The topic's value, like httpx.", metavar="VALUE")
    why: str | None = option("The reason.")
    about: Sequence[str] = option("Symbols, files or packages.", (), metavar="NAME")
    scope: Sequence[str] = option("Globs that it is limited to.", (), metavar="GLOB")
    evidence: Sequence[str] = option("Commit, #PR, ticket, path or URL.", (), metavar="REF")
    since: str | None = option("When it became true, if not now.", metavar="TIME")
    supersedes: Sequence[str] = option("Ids that it replaces.", (), metavar="ID")
    replacement: str | None = option("What to use instead of `about`.", metavar="NAME")
    pattern: str | None = option("Code that it bans, as an ast-grep pattern.", metavar="CODE", tool=False)
    depends_on: Sequence[str] = option("Topics, or package:NAME, that it rests on.", (), metavar="TOPIC")
    then: str | None = option("Its value once that changes.", metavar="VALUE")
    when: str | None = option("Only if it changes to this.", metavar="VALUE")
    personal: bool = option("For this user, in every project.", False, reach="local")
    session: bool = option("A working note; survives compaction.", False, reach="local")
    base: str | None = option("A followed base, to tell every project.", metavar="NAME", reach="local")


@dataclass(frozen=True)
class RememberResult:
    fact: Fact
    is_new: bool
    """False if the fact was already there, and only gained evidence."""
    superseded: list[Fact]
    affected: list[Fact]
    """Dependents that took a new value or became uncertain."""
    similar: list[Fact]
    topics: list[str]
    """Existing topics that may be the one meant."""
    notices: list[str]

    def render(self) -> str:
        if self.fact.origin == "session":
            return f"{NOTED} [{self.fact.id}]: {quoted(self.fact.text, 200)}"
        lines = [f"{'Remembered' if self.is_new else 'Already known'}: {self.fact.line(200)}"]
        lines += listed("Superseded", self.superseded) + listed("Affected", self.affected)
        if self.superseded:
            lines.append(f"To undo: retract {self.fact.id}")
        lines += listed("Similar, and left in force (retire any that no longer hold)", self.similar)
        if self.topics:
            lines.append(f"Existing topics: {', '.join(map(plain, self.topics))}")
        return "\n".join(lines + self.notices)


@operation("remember", RememberRequest, tool="remember", effect="writes", reach="everywhere")
def remember(workspace: Workspace, request: RememberRequest) -> RememberResult:
    if request.base is not None and not request.base.strip():
        raise InvalidInputError("`base` is empty.", "Name a followed base, or leave it out.")
    if request.session:
        return _note(workspace, request)
    from tenure.memory import remember as writer
    from tenure.memory.drafts import Statement
    from tenure.memory.reader import open_memory

    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        said = {name: value for name, value in vars(request).items() if name != "session"}
        write = partial(writer.remember, memory, Statement(**said))
        if request.base:
            from tenure.following.writes import write_to

            done = write_to(memory, memory.followed_as(request.base), write)
        else:
            done = write()
    if request.pattern and request.pattern.strip():
        from tenure.checks.syntax import why_unusable

        done.notices += filter(None, [why_unusable(request.pattern, workspace.project)])
    return RememberResult(
        done.fact, done.is_new, done.superseded, done.affected, done.similar, done.topics, done.notices
    )


def _note(workspace: Workspace, request: RememberRequest) -> RememberResult:
    from tenure.sessions.notes import add_note

    described = ("text", "kind", "session", "topic", "value", "why", "about", "evidence")
    if lasting := [name for name, value in vars(request).items() if value and name not in described]:
        raise InvalidInputError(f"A session note cannot have `{lasting[0]}`.", "Leave out that, or `session`.")
    details = {
        request.topic or "value": request.value,
        "why": request.why,
        "about": ", ".join(request.about),
        "see": ", ".join(request.evidence),
    }
    aside = "; ".join(f"{name}: {value}" for name, value in details.items() if value)
    text = f"{request.text} ({aside})" if aside and request.text.strip() else request.text
    note, is_new = add_note(workspace.project, text, request.kind or "note", workspace.warn)
    return RememberResult(note, is_new, [], [], [], [], [])
