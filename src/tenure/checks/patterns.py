"""Code that matches a fact's pattern, and values that have a design token."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial

from tenure.checks.enforced import applies
from tenure.checks.inspection import Hit, Inspection
from tenure.checks.syntax import grammar_of, matches
from tenure.model.facts import plain, quoted


def banned_patterns(inspection: Inspection) -> Iterator[Hit]:
    patterns = [(fact, fact.pattern) for fact in inspection.enforced.bans if fact.pattern]
    paths = inspection.paths(lambda path: bool(grammar_of(path))) if patterns else []
    for path in paths:
        text = inspection.diff.after(path)
        for fact, pattern in patterns:
            find = partial(_found, pattern)
            if (offsets := matches(pattern, path, text) if applies(fact, path) else []) is None:
                what = f"This file is too long or deep to be searched for the banned pattern {quoted(pattern, 100)}."
                finding = inspection.enforced.finding(fact, "banned-pattern", path, 1, what, level="warning")
                yield Hit(finding, inspection.diff.differs(path))
            for line in _line_numbers(text, offsets or ()):
                what = f"This matches the banned pattern {quoted(pattern, 100)}."
                is_new = line in inspection.new_lines(fact, path, ("pattern", pattern), find)
                yield Hit(inspection.enforced.finding(fact, "banned-pattern", path, line, what), is_new)


def _found(pattern: str, path: str, text: str) -> list[int]:
    return matches(pattern, path, text) or []


def hard_coded_values(inspection: Inspection) -> Iterator[Hit]:
    from tenure.learning.tokens import bears_on, hard_coded

    paths = inspection.paths(bears_on)
    facts = inspection.enforced.having("kind:convention") if paths else []
    found_in = cache(lambda path, text: hard_coded(facts, path, text))

    def find(written: str, path: str, text: str) -> Iterator[int]:
        starts = [0, 0, *(match.end() for match in re.finditer("\n", text))]
        for each in found_in(path, text):
            if each.written.lower() == written:
                yield max(starts[each.line], text.find(each.written, starts[each.line]))

    for path in paths if facts else ():
        for each in found_in(path, inspection.diff.after(path)):
            value = each.written.lower()
            is_new = each.line in inspection.new_lines(each.fact, path, ("value", value), partial(find, value))
            what = f"{plain(each.written)} has a design token. Use {plain(each.token)}."
            finding = inspection.enforced.finding(each.fact, "hard-coded-value", path, each.line, what)
            yield Hit(finding, is_new)


def _line_numbers(text: str, offsets: Iterable[int]) -> Iterator[int]:
    line, last = 1, 0
    for offset in sorted(offsets):
        line, last = line + text.count("\n", last, offset), offset
        yield line
