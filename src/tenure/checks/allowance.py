"""The comment that lets one use through."""

import re
from collections.abc import Sequence

from tenure.checks.syntax import grammar_of, without_comments
from tenure.model.findings import Finding

RULES = {
    "deprecated": "A new use of a deprecated symbol, parameter, file or package.",
    "banned-pattern": "New code that matches a pattern which the project has banned.",
    "forbidden-import": "A new import of something that this part of the project must not import.",
    "rejected": "The return of a package that the project tried and rejected.",
    "reverted-code": "The return of code that was reverted.",
    "hard-coded-value": "A new hard-coded value that has a design token.",
    "broken-caller": "A use of something that the diff removed, renamed, or gave other parameters.",
    "stale-fact": "The diff changed the code that a recorded fact is about.",
    "ended-fact": "The diff ends a fact that holds at the ref.",
    "hidden-file": "The diff marks a file as generated or vendored, so that it is no longer checked.",
}

HINT = "To allow one, put `tenure: allow` and the reason in a comment on its line or the line above."

_ALLOW = re.compile(
    r"(?>.*?(?:#|//|/\*|--)).*?\btenure:\s*allow(?P<file>-file)?(?![\w-])(?:\[(?P<only>[^\]]*)\]?)?", re.I
)
_ONLY_COMMENT = re.compile(r"\s*\{?(?:#|//|/\*|<!--|--)")
_LIKE_A_COMMENT = re.compile(r"\s*(?:#(?!!?\[)|--)")
"""A directive, a private field or a selector. An attribute, like a comment, goes with the line below it."""
_SHORTEST_ID = 4


class Allowances:
    """Those of one file."""

    def __init__(self, text: str, path: str = "") -> None:
        self._by_line: dict[int, list[Sequence[str]]] = {}
        """The rules and ids that each names. Line 0 stands for the whole file."""
        lines = text.split("\n") if "tenure:" in text.lower() else []
        code = without_comments(path, text).split("\n") if lines and grammar_of(path) else []
        waiting: list[Sequence[str]] = []
        for number, line in enumerate(lines, 1):
            if "tenure:" in line.lower() and (found := _ALLOW.match(line[-1000:])):
                named = re.findall(r"[\w.-]+", (found["only"] or "").lower())
                (self._by_line.setdefault(0, []) if found["file"] else waiting).append(named)
            if waiting and (not _ONLY_COMMENT.match(line) or (code and _LIKE_A_COMMENT.match(code[number - 1]))):
                self._by_line[number], waiting = waiting, []

    def cover(self, finding: Finding) -> bool:
        def is_named(name: str) -> bool:
            return name == finding.rule or (len(name) >= _SHORTEST_ID and (finding.fact or "").startswith(name))

        comments = [*self._by_line.get(0, ()), *self._by_line.get(finding.line or 0, ())]
        return any(not named or any(map(is_named, named)) for named in comments)
