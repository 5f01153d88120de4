"""The return of code that a revert took out."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from tenure.checks.diff import Diff, family
from tenure.checks.enforced import applies
from tenure.checks.inspection import Hit, Inspection
from tenure.model.lessons import LEARNED

_SHARE = 0.6
"""So much of what the revert took out must be back."""
_PLENTY = 20
"""Or so many lines, of a large change."""
_FEWEST_ELSEWHERE = 4
"""Fewer lines than this are the same code only in the same file."""


def reverted_code(inspection: Inspection) -> Iterator[Hit]:
    diff = inspection.diff
    facts = [fact for fact in inspection.enforced.bans if fact.kind == "rejected" and fact.origin == LEARNED]
    if inspection.is_hurried and diff.only:
        facts = [fact for fact in facts if any(name.partition("::")[0] in diff.only for name in fact.about)]
    if not facts:
        return
    from tenure.learning.learn import read_history
    from tenure.learning.reverts import reverted_lines

    with read_history(inspection.enforced.home) as history:
        reverted = reverted_lines(history)
    families = {family(path) for fact in facts for path in reverted.get(fact.id, ())}
    sides = {
        path: (_squeezed(diff.before(path)), _squeezed(diff.after(path)))
        for path in diff.changed(lambda path: family(path) in families)
    }
    for fact in facts:
        lost = {home: _distinct(lines) for home, lines in reverted.get(fact.id, {}).items()}
        returns = []
        for (home, lines), (path, (before, after)) in product(lost.items(), sides.items()):
            if family(path) == family(home) and applies(fact, path):
                back = [line for line in lines if line in after and line not in before]
                if len(back) >= (1 if path == home else _FEWEST_ELSEWHERE) and (back := _not_moved(diff, path, back)):
                    returns.append((len(back), path, back))
        # The tests that came with a change say less than the change itself.
        telling = [lines for home, lines in lost.items() if not diff.graph.is_test(home)] or list(lost.values())
        wanted = {line for lines in telling for line in lines}
        count = len(wanted.intersection(line for _, _, back in returns for line in back))
        if count and count >= min(_SHARE * len(wanted), _PLENTY):
            _, path, back = max(each for each in returns if wanted.intersection(each[2]))
            line, what = _line_of(diff, path, back[0]), "This brings back code that was reverted."
            yield Hit(inspection.enforced.finding(fact, "reverted-code", path, line, what), True)


def _distinct(lines: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_squeezed, lines))))


def _not_moved(diff: Diff, path: str, lines: list[str]) -> list[str]:
    others = [_squeezed(diff.before(each)) for each in diff.changed_like(path)]
    return [line for line in lines if not any(line in text for text in others)]


def _squeezed(text: str) -> str:
    """Whatever a formatter may change is taken out, but for the breaks between words."""
    spaced = " ".join(re.findall(r"\w+|[^\s,;]", re.sub(r"(?m)^\s*(?:#|//).*", "", text).replace("'", '"')))
    return spaced and f" {spaced} "


def _line_of(diff: Diff, path: str, line: str) -> int:
    after = _squeezed(diff.after(path))
    left = after.index(line) + 1
    for number, text in enumerate(diff.lines(path)):
        left -= max(len(_squeezed(text)) - 1, 0)
        if left <= 0:
            return number
    return 1
