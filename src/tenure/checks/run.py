"""Check a diff against what the project has decided."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, get_args

from tenure.checks.boundaries import forbidden_imports
from tenure.checks.callers import broken_callers
from tenure.checks.deprecated import deprecated_dependencies, deprecated_uses
from tenure.checks.diff import Diff
from tenure.checks.enforced import Enforced, as_old
from tenure.checks.inspection import Inspection, Rule
from tenure.checks.patterns import banned_patterns, hard_coded_values
from tenure.checks.reverted import reverted_code
from tenure.memory.reader import Memory
from tenure.model.findings import Finding, Level
from tenure.model.progress import Progress, silent
from tenure.repo.checkouts import parents_to_be

_RULES: tuple[Rule, ...] = (
    deprecated_uses,
    deprecated_dependencies,
    forbidden_imports,
    banned_patterns,
    reverted_code,
    hard_coded_values,
)
_LEVELS = get_args(Level)


class Outcome(NamedTuple):
    findings: list[Finding]
    allowed: list[Finding]
    """The new ones that a comment lets through."""


def inspect(inspection: Inspection, merged: Sequence[Diff], progress: Progress = silent) -> Outcome:
    """`merged` are the diffs against the commits that are being merged. What comes from those is not new."""
    hits = _hits(inspection, progress)
    for other in merged:
        new_there = _hits(Inspection(other, inspection.enforced, is_hurried=inspection.is_hurried), progress)
        hits = {finding: is_new and new_there.get(finding, False) for finding, is_new in hits.items()}
    allowed = [finding for finding, is_new in hits.items() if is_new and inspection.is_allowed(finding)]
    shown = (
        each for each, is_new in hits.items() if (is_new or inspection.with_old) and not inspection.is_allowed(each)
    )
    return Outcome(ordered(each if hits[each] else as_old(each) for each in shown), allowed)


def _hits(inspection: Inspection, progress: Progress) -> dict[Finding, bool]:
    """Each finding, and whether it is new. A line is reported once for a fact, and once for a name."""
    hits: dict[Finding, bool] = {}
    seen: dict[object, Finding] = {}
    for rule in _RULES:
        for finding, is_new in rule(inspection):
            keys = [(finding.path, finding.line, each) for each in (finding.fact, finding.message.partition(". ")[0])]
            first = next((seen[key] for key in keys if key in seen), finding)
            seen |= dict.fromkeys(keys, first)
            hits[first] = hits.get(first, False) or is_new
    explained = {
        (finding.path, finding.line) for finding, is_new in hits.items() if is_new and finding.level == "error"
    }
    broken = broken_callers(inspection, progress)
    return hits | {finding: True for finding in broken if (finding.path, finding.line) not in explained}


def ordered(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (_LEVELS.index(each.level), each.path or "", each.line or 0, each.message))


def check_paths(memory: Memory, paths: Collection[str]) -> list[Finding]:
    """The errors and warnings that these files' changes since HEAD give. It is quick, and learns nothing."""
    project = memory.code.project
    inside = {path for path in paths if not path.startswith(("/", "../"))}
    if not project.git_dir or not inside:
        return []
    parents: list[str | None] = [*parents_to_be(project)]
    diffs = [Diff(project, memory.code.graph(), commit, inside) for commit in parents or [None]]
    return inspect(Inspection(diffs[0], Enforced(memory), is_hurried=True), diffs[1:]).findings
