"""Run every check. One that breaks does not stop the others."""

from contextlib import ExitStack
from dataclasses import replace
from typing import get_args

from tenure.checks.doctor import connections, conventions, facts, following, layers, repository
from tenure.checks.doctor.checkup import CannotTellError, Check, Checkup, Problem, problem_of
from tenure.checks.doctor.outcome import Outcome
from tenure.model.errors import TenureError
from tenure.model.findings import Finding, Level
from tenure.model.progress import Progress
from tenure.model.secrets import redact
from tenure.repo.project import Project

CHECKS = tuple(
    check for part in (layers, facts, following, connections, conventions, repository) for check in part.CHECKS
)


def examine(project: Project, progress: Progress) -> tuple[list[Finding], list[Outcome]]:
    """The findings, the gravest first, and how each check ended."""
    findings: list[Finding] = []
    outcomes = []
    with ExitStack() as stack:
        checkup = Checkup(project, progress, stack)
        for done, check in enumerate(CHECKS):
            progress("Checking", done, len(CHECKS))
            try:
                found = findings_of(check, checkup)
            except CannotTellError as reason:
                outcomes.append(Outcome(check.rule, "skipped", str(reason)))
            else:
                outcomes.append(Outcome(check.rule, "failed" if found else "passed"))
                findings += found
    return sorted(dict.fromkeys(findings), key=lambda finding: get_args(Level).index(finding.level)), outcomes


def findings_of(check: Check, checkup: Checkup) -> list[Finding]:
    try:
        problems = list(check.run(checkup))
    except (TenureError, OSError) as error:
        problems = [problem_of(error)]
    found = (_finding(check.rule, each) if isinstance(each, Problem) else each for each in problems)
    # They quote rule files and settings.
    return [replace(each, message=redact(each.message)) for each in found]


def _finding(rule: str, problem: Problem) -> Finding:
    message = f"{problem.what} {problem.remedy}"
    return Finding(path=problem.path, level=problem.level, rule=rule, fact=problem.fact, message=message)
