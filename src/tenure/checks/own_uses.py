"""The uses that a deprecated thing needs for as long as it is kept: its own code, its exports and its tests."""

import re
from collections.abc import Sequence

from tenure.checks.diff import Diff
from tenure.graph.view import module_name
from tenure.learning.deprecations.uses import Use
from tenure.memory.scopes import enclosing
from tenure.model.facts import Fact
from tenure.repo.paths import existing_path

_KNOWING = re.compile(r"(?i)deprecat|legacy|backwards?[ _-]?compat|\bwarns\b|assertWarns|(?:catch|filter)_?warnings")
_OPENS_TEST = re.compile(r"\s*(?:(?:async )?def test|(?:it|test)(?:\.\w+)*\()")
_MOST_LINES = 400


class OwnUses:
    def __init__(self, diff: Diff, facts: Sequence[Fact]) -> None:
        self._diff = diff
        self._deprecated = {
            name for fact in facts if fact.kind == "deprecation" and not fact.scope for name in fact.about
        }

    def has(self, fact: Fact, use: Use) -> bool:
        if fact.kind != "deprecation":
            return False
        if self._is_in_deprecated_code(use):
            return True
        if "::" not in use.name and not existing_path(self._diff.project, use.name):
            return False  # a test of another project's package is a use like any other
        if self._diff.graph.is_test(use.path):
            return self._is_its_test(use)
        return self._is_export(use) or self._is_support(use)

    def _is_in_deprecated_code(self, use: Use) -> bool:
        parts = use.source.partition("::")[2].split(".")
        holders = [f"{use.path}::{'.'.join(parts[:at])}" for at in range(1, len(parts) + 1)]
        return not self._deprecated.isdisjoint([*holders, *enclosing(use.path)])

    def _is_export(self, use: Use) -> bool:
        """A name that is passed on, so that old callers still find it."""
        if use.kind == "imports" and not use.path.rpartition(".")[0].endswith(module_name(use.path).rpartition(".")[2]):
            return True  # a package's front file
        statement = self._enclosing_lines(use.path, use.line)[-1]
        listed = re.search(rf"(?s)\b__all__\b[^\])]*['\"]{re.escape(use.word)}['\"]", self._diff.after(use.path))
        is_passed = re.match(r"export (?:type )?[{*]|(?:module\.)?exports\b[\w.]* = (?:\{|[\w.]+;?$)", statement)
        return bool((is_passed and use.kind != "calls") or (use.kind == "imports" and listed))

    def _is_support(self, use: Use) -> bool:
        """What keeps a deprecated member working: its class's mentions of it, and code beside it that warns of it."""
        path, _, name = use.name.partition("::")
        holder = name.partition("(")[0].rpartition(".")[0]
        if path != use.path:
            return False
        if holder and use.kind != "calls" and f"{use.source}.".startswith(f"{path}::{holder}."):
            return True
        return bool(_KNOWING.search("\n".join(self._enclosing_lines(use.path, use.line))))

    def _is_its_test(self, use: Use) -> bool:
        """By the name of its file, its suite or itself, or because it expects a warning."""
        if use.kind == "imports":
            return True  # the uses say
        lines = self._diff.lines(use.path)
        heads = self._enclosing(use.path, use.line)
        test = next((at for at in heads if _OPENS_TEST.match(lines[at])), use.line)
        decorators = [line for at in heads for line in self._decorators(lines, at)]
        if _KNOWING.search("\n".join([use.path, *decorators, *(lines[at] for at in heads), *self._block(lines, test)])):
            return True
        titles = [
            use.path.rpartition("/")[2],
            *(lines[at] for at in heads[1:] if re.match(r"\s*(?:class|describe)\b", lines[at]) or at == test),
        ]
        name = _words(re.findall(r"[\w$]+", use.name if "::" in use.name else module_name(use.name) or use.name)[-1])
        return any(name in _words(title) for title in titles)

    def _enclosing(self, path: str, line: int) -> list[int]:
        """A line, then each that opens a block around it, to judge by indentation."""
        lines, found = self._diff.lines(path), [line]
        for at in range(min(line, len(lines) - 1) - 1, 0, -1):
            if not _depth(lines[found[-1]]):
                break
            if lines[at].strip()[:1] not in "#/*)]}" and _depth(lines[at]) < _depth(lines[found[-1]]):
                found.append(at)
        return found

    def _enclosing_lines(self, path: str, line: int) -> list[str]:
        return [self._diff.line(path, at) for at in self._enclosing(path, line)]

    @staticmethod
    def _decorators(lines: list[str], at: int) -> list[str]:
        """The lines above one, back to the last blank line, if they start with a decorator or a comment."""
        start = at
        while start > 1 and at - start < 10 and lines[start - 1].strip():
            start -= 1
        return lines[start:at] if lines[start].lstrip().startswith(("@", "#", "//")) else []

    @staticmethod
    def _block(lines: list[str], at: int) -> list[str]:
        found = [lines[at]]
        for line in lines[at + 1 : at + _MOST_LINES]:
            if line.strip()[:1] not in ")" and _depth(line) <= _depth(lines[at]):
                break
            found.append(line)
        return found


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", text)).lower())
