"""Report what a diff brings back, breaks or unsettles."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from tenure.model.findings import Finding
from tenure.model.nouns import counted
from tenure.operations.declare import operation, option
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class CheckRequest:
    """Call after editing and before committing. Finds new uses of deprecated or banned code, forbidden imports and
    broken callers.

    The working tree, untracked files included, is compared with HEAD. Old uses and moved lines are silent. The exit
    status is 1 if any finding is an error. To allow one, put `tenure: allow` in a comment on its line or above it.
    """

    against: str | None = option("Check the branch since this git ref, by that ref's facts.", metavar="REF")
    all: bool = option("List old uses too, as notes.", False)
    staged: bool = option("Check what is staged for the next commit, not the working tree.", False, tool=False)
    format: Literal["text", "github", "sarif"] = option("The form of the text.", "text", tool=False)
    limit: int = option("Most findings to print as text.", 50, minimum=1, tool=False)


@dataclass(frozen=True)
class CheckResult:
    findings: list[Finding]
    """Errors first."""
    allowed: list[Finding]
    """The new findings that a `tenure: allow` comment lets through."""
    _format: str
    _limit: int

    @property
    def has_errors(self) -> bool:
        return any(finding.level == "error" for finding in self.findings)

    def render(self) -> str:
        from tenure.checks import output

        if self._format == "sarif":
            return output.sarif(self.findings)
        if self._format == "github":
            return "\n".join(map(output.annotation, self.findings))
        return "\n".join([*output.text_lines(self.findings[: self._limit]), self._summary()])

    def _summary(self) -> str:
        from tenure.checks.allowance import HINT

        counts = Counter(finding.level for finding in self.findings)
        parts = [f"{', '.join(counted(count, level) for level, count in counts.items()) or 'No findings'}."]
        if len(self.findings) > self._limit:
            parts.append(f"The first {self._limit:,} are shown.")
        if self.allowed:
            parts.append(f"Allowed by a comment: {len(self.allowed):,}.")
        if any(each.level != "note" and each.fact and each.rule != "ended-fact" for each in self.findings):
            parts.append(HINT)
        return " ".join(parts)


@operation("check", CheckRequest, tool="check", reach="tree")
def check(workspace: Workspace, request: CheckRequest) -> CheckResult:
    from tenure.checks.trees import Check

    run = Check(workspace.project, workspace.warn, workspace.progress).run
    findings, allowed = run(against=request.against, staged=request.staged, with_old=request.all)
    return CheckResult(findings, allowed, request.format, request.limit)
