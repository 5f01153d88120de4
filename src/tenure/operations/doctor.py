"""`doctor`: check the set-up, the memory and the rule files."""

from collections import Counter
from dataclasses import dataclass

from tenure.checks.doctor.outcome import Outcome
from tenure.model.facts import printable
from tenure.model.findings import Finding
from tenure.operations.declare import operation
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class DoctorRequest:
    """Check the memory, the agents' settings, the hooks and the rule files, and give the remedy for each fault.

    It changes none of the project's files, and runs no command that they name. It exits with status 1 if a finding
    is an error, so it can serve as the checklist before a release.
    """


@dataclass(frozen=True)
class DoctorResult:
    findings: list[Finding]
    checks: list[Outcome]

    @property
    def has_errors(self) -> bool:
        return any(finding.level == "error" for finding in self.findings)

    def render(self) -> str:
        lines = []
        for finding in self.findings:
            place = ":".join(str(part) for part in (finding.path, finding.line) if part)
            lines.append(printable(f"{finding.level} [{finding.rule}] {f'{place}: ' * bool(place)}{finding.message}"))
        for reason in dict.fromkeys(check.reason for check in self.checks if check.reason):
            lines.append(
                f"Skipped, as {reason}: {', '.join(each.rule for each in self.checks if each.reason == reason)}."
            )
        grave = {finding.rule for finding in self.findings if finding.level != "note"}
        counts = Counter(
            "with a note" if check.status == "failed" and check.rule not in grave else check.status
            for check in self.checks
        )
        ends = ", ".join(
            f"{counts[end]} {end}" for end in ("passed", "failed", "with a note", "skipped") if counts[end]
        )
        return "\n".join([*lines, f"{len(self.checks)} checks: {ends}."])


@operation("doctor", DoctorRequest)
def doctor(workspace: Workspace, request: DoctorRequest) -> DoctorResult:
    from tenure.checks.doctor.run import examine

    return DoctorResult(*examine(workspace.project, workspace.progress))
