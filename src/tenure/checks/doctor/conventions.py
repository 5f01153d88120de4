"""Whether the convention files are true, and are read."""

from collections.abc import Iterator
from contextlib import suppress

from tenure.agents.client import AGENTS
from tenure.agents.sync import leave_ignored, plan_sync
from tenure.briefing.wording import some
from tenure.checks.doctor.checkup import Check, Checkup, Problem, problem_of
from tenure.checks.drift import rule_file_drift
from tenure.model.errors import ProjectError
from tenure.model.findings import Finding
from tenure.model.generated import marks
from tenure.repo.edits import read_settings

_OVERRIDE = "AGENTS.override.md"
_MOST_CODEX_READS = 32 * 1024


def _block(checkup: Checkup) -> Iterator[Problem]:
    checkup.memory.count_in_force()  # Otherwise it fails for a reason that is already reported.
    try:
        plan = plan_sync(checkup.project, checkup.graph, (), lambda message: None).plan
    except ProjectError as error:
        yield problem_of(error, "warning")
        return
    leave_ignored(plan)
    if not marks(read_settings(checkup.project, AGENTS) or ""):
        yield Problem("note", "An agent without Tenure is told none of the team's facts.", "Run `tenure sync`.", AGENTS)
    elif plan.changes:
        what = f"Out of date: {some([change.path for change in plan.changes], 4)}."
        yield Problem("warning", what, "Run `tenure sync`.", plan.changes[0].path)
    yield from (Problem("warning", "`tenure sync` cannot write a file.", note) for note in plan.notes)


def _reach(checkup: Checkup) -> Iterator[Problem]:
    with suppress(ProjectError):
        text = read_settings(checkup.project, AGENTS)
        if text and (size := len(text.encode())) > _MOST_CODEX_READS:
            what = f"It has {size:,} bytes, and Codex reads only the first {_MOST_CODEX_READS:,}."
            yield Problem("warning", what, "Shorten it: move details into docs, or into facts.", AGENTS)
        if text and (read_settings(checkup.project, _OVERRIDE) or "").strip():
            what = f"Codex reads this file instead of {AGENTS}."
            yield Problem("note", what, f"Merge it into {AGENTS}, unless that is what you want.", _OVERRIDE)


def _drift(checkup: Checkup) -> list[Finding]:
    return rule_file_drift(checkup.memory)


CHECKS = (Check("agents-block", _block), Check("agents-file-is-read", _reach), Check("rule-file-drift", _drift))
