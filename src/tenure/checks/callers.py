"""The uses that a diff breaks."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tenure.checks import outline
from tenure.checks.diff import Diff
from tenure.checks.inspection import Inspection
from tenure.model.facts import plain, printable
from tenure.model.findings import Finding
from tenure.model.progress import Progress

if TYPE_CHECKING:
    from tenure.graph.broken import BrokenUse

_EXPECTS_FAILURE = re.compile(r"(?i)raises\w*\((?:Type|Attribute|Import|ModuleNotFound)Error|@ts-expect-error")
_LONGEST_HEADER = 60


def broken_callers(inspection: Inspection, progress: Progress) -> Iterator[Finding]:
    diff, graph = inspection.diff, inspection.diff.graph
    if not diff.commit:
        return
    only = list(filter(graph.is_source, {*graph.listing.paths, *diff.old_ids} if diff.only is None else diff.only))
    if not only or (inspection.is_hurried and not any(_may_break(diff, path) for path in only)):
        return
    from tenure.graph import changes

    found = changes.diff(graph, diff.project, diff.commit, progress, only)
    moved = {each.id: each.now for each in found.changes if each.now}
    # A name that a file passed on is lost there too, and the line needs saying only once.
    once = {
        (use.path, use.line, use.missing.rpartition("::")[2]): use
        for use in sorted(found.broken, key=lambda use: use.missing in moved)
    }
    for use in once.values():
        if _is_meant_to_fail(diff, use) or _is_served(diff, use):
            continue
        if use.problem:
            message = f"This call no longer fits {plain(use.missing)}: {printable(use.problem)}."
        elif use.missing in moved:
            message = f"{plain(use.missing)} is now {plain(moved[use.missing])}. Use that."
        else:
            message = f"{plain(use.missing)} was removed, and this still uses it."
        yield Finding(path=use.path, line=use.line, level="error", rule="broken-caller", message=message)


def _is_meant_to_fail(diff: Diff, use: "BrokenUse") -> bool:
    lines = diff.lines(use.path)
    around = [*(lines[at] for at in outline.enclosing(lines, use.line)[:3]), diff.line(use.path, use.line - 1)]
    return bool(_EXPECTS_FAILURE.search("\n".join(around)))


def _is_served(diff: Diff, use: "BrokenUse") -> bool:
    """Whether the module or class that lost a name now makes it on request, as one that is deprecated often is."""
    path, _, name = use.missing.partition("::")
    holder, dot, leaf = name.rpartition(".")
    serves = not use.problem and diff.graph.symbol(f"{path}::{holder}{dot}__getattr__")
    return bool(serves and re.search(rf"['\"]{re.escape(leaf)}['\"]", diff.after(path)))


def _may_break(diff: Diff, path: str) -> bool:
    """A test that parses nothing: a function has another header, or a name on a lost line is missed somewhere."""
    before, lines = diff.before(path), diff.lines(path)
    if not before or not diff.after(path):
        return bool(before)
    lost = Counter(before.split("\n")) - Counter(lines)
    if any(diff.graph.missing(word) for word in set(re.findall(r"[\w$]+", " ".join(lost)))):
        return True
    old_names = set(re.findall(r" ([\w$]+) ?[(\[<]", before))
    for symbol in diff.graph.symbols_in(path):
        if symbol.kind in ("function", "method") and symbol.name.rpartition(".")[2] in old_names:
            after_name = lines[symbol.line : symbol.line + _LONGEST_HEADER]
            length = next((at for at, line in enumerate(after_name, 1) if line.rstrip().endswith((":", "{"))), 1)
            if "\n".join(lines[symbol.first_line : symbol.line + length]) not in before:
                return True
    return False
