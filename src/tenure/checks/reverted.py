"""The return of code that a revert took out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
        inside = {path: texts for path, texts in sides.items() if applies(fact, path)}
        if found := _returned(diff, reverted.get(fact.id, {}), inside):
            line, what = _line_of(diff, *found), "This brings back code that was reverted."
            yield Hit(inspection.enforced.finding(fact, "reverted-code", found[0], line, what), True)


def _returned(
    diff: Diff, lost: Mapping[str, Sequence[str]], sides: Mapping[str, tuple[str, str]]
) -> tuple[str, str] | None:
    """If enough of the lines are back: the file that has the most of them, and its first."""
    # The tests that came with a change say less than the change itself.
    homes = [home for home in lost if not diff.graph.is_test(home)] or list(lost)
    wanted = {home: list(dict.fromkeys(filter(None, map(_squeezed, lost[home])))) for home in homes}
    enough = max(1, min(_SHARE * len({line for lines in wanted.values() for line in lines}), _PLENTY))
    back: dict[str, str] = {}
    for (home, lines), (path, (before, after)) in product(wanted.items(), sides.items()):
        here = [line for line in lines if line in after and line not in before] if family(path) == family(home) else []
        if path == home or len(here) >= _FEWEST_ELSEWHERE:
            back |= dict.fromkeys(here, path)
    # What the project had all along has only been moved, or copied as such code is.
    for path in set(back.values()):
        if len(back) >= enough:
            others = (
                diff.changed_like(path) if path in homes else [p for p in diff.old_ids if family(p) == family(path)]
            )
            had = _had(diff, others, [line for line, place in back.items() if place == path])
            back = {line: place for line, place in back.items() if line not in had}
    if len(back) < enough:
        return None
    [(path, _)] = Counter(back.values()).most_common(1)
    return path, next(line for line, place in back.items() if place == path)


def _had(diff: Diff, paths: Sequence[str], lines: Sequence[str]) -> set[str]:
    """Those of the lines that these files had in the commit."""
    waiting = {line: line.split() for line in lines}
    for path in paths:
        text = diff.before(path) if path in diff.changed_like(path) else diff.read(path)
        if likely := [line for line, words in waiting.items() if all(word in text or word == '"' for word in words)]:
            squeezed = _squeezed(text)
            waiting = {line: words for line, words in waiting.items() if line not in likely or line not in squeezed}
    return set(lines) - waiting.keys()


def _squeezed(text: str) -> str:
    """Whatever a formatter may change is taken out, but for the breaks between words."""
    spaced = " ".join(re.findall(r"\w+|[^\s,;]", re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text).replace("'", '"')))
    return spaced and f" {spaced} "


def _line_of(diff: Diff, path: str, line: str) -> int:
    after = _squeezed(diff.after(path))
    left = after.index(line) + 1
    for number, text in enumerate(diff.lines(path)):
        left -= max(len(_squeezed(text)) - 1, 0)
        if left <= 0:
            return number
    return 1
