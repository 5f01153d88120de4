"""`brief`: what an agent needs first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tenure.model.tokens import estimate_tokens
from tenure.operations.declare import operation, option
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class BriefRequest:
    """Call first: the project's parts, its test and lint commands, and the facts in force.

    With a task or files, it adds the patterns to follow, what to avoid, the files to start from and the tests to run.
    """

    task: str | None = option("What you are about to do; adds the files to start from.", metavar="TEXT")
    files: Sequence[str] = option("Files that you will work on.", (), flag="--file", metavar="PATH")
    budget: int = option("Most tokens.", 1000, metavar="TOKENS", minimum=50, maximum=100_000)


@dataclass(frozen=True)
class BriefResult:
    """`tokens` is an estimate. `start_from` and `tests` hold the files that the text suggests, best first."""

    text: str
    tokens: int
    start_from: list[str]
    tests: list[str] = field(default_factory=list)

    def render(self) -> str:
        return self.text


@operation("brief", BriefRequest, tool="brief", reach="everywhere")
def brief(workspace: Workspace, request: BriefRequest) -> BriefResult:
    from tenure.briefing.compose import compose

    task = (request.task or "").strip()
    text, start_from, tests = compose(
        workspace.project, task, request.files, request.budget, workspace.progress, workspace.warn
    )
    return BriefResult(text, estimate_tokens(text), start_from, tests)
