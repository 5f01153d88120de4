"""The uses that a deprecated thing needs for as long as it is kept: its own code, its exports and its tests."""

import re
from collections.abc import Sequence

from tenure.checks import outline
from tenure.checks.diff import Diff
from tenure.graph.view import is_front_file, module_name
from tenure.learning.deprecations.uses import Use
from tenure.memory.scopes import enclosing
from tenure.model.facts import Fact
from tenure.repo.paths import existing_path

_OF_OLD_THINGS = re.compile(r"(?i)deprecat|backwards?[ _-]?compat")
_EXPECTS_WARNING = re.compile(r"(?i)deprecat|\bwarns\b|assertWarns|(?:catch|filter|ignore)_?warnings")
_OPENS_TEST = re.compile(r"\s*(?:(?:async )?def test|(?:it|test)(?:\.\w+)*\()")
_OPENS_SUITE = re.compile(r"\s*(?:class|describe)\b")
_LONGEST_SHIM = 30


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
        if use.kind == "imports" and is_front_file(use.path):
            return True
        lines = self._diff.lines(use.path)
        statement = lines[outline.enclosing(lines, use.line)[-1]]
        listed = re.search(rf"(?s)\b__all__\b[^\])]*['\"]{re.escape(use.word)}['\"]", self._diff.after(use.path))
        is_passed = re.match(r"export (?:type )?[{*]|(?:module\.)?exports\b[\w.]* = (?:\{|[\w.]+;?$)", statement)
        return bool((is_passed and use.kind != "calls") or (use.kind == "imports" and listed))

    def _is_support(self, use: Use) -> bool:
        """What keeps it working: its class's mentions of a member, and a branch that warns of it by name."""
        path, _, name = use.name.partition("::")
        holder = name.partition("(")[0].rpartition(".")[0]
        if holder and use.kind != "calls" and f"{use.source}.".startswith(f"{path}::{holder}."):
            return True
        lines = self._diff.lines(use.path)
        bodies = (outline.block(lines, head) for head in outline.enclosing(lines, use.line)[:2])
        texts = ("\n".join(body) for body in bodies if len(body) <= _LONGEST_SHIM)
        warns = re.compile(rf"(?is)(?:warn|deprecat)\w*\(\s*f?['\"`][^()]*{re.escape(use.word.strip('_'))}\b")
        return any("deprecat" in text.replace(use.word, "").lower() and warns.search(text) for text in texts)

    def _is_its_test(self, use: Use) -> bool:
        """By the name of its file, its suite or itself, or because it expects a warning."""
        if use.kind == "imports":
            return True  # the uses say
        lines = self._diff.lines(use.path)
        heads = outline.enclosing(lines, use.line)
        test = next((at for at in heads if _OPENS_TEST.match(lines[at])), use.line)
        titles = [use.path.rpartition("/")[2]]
        titles += [lines[at] for at in heads if _OPENS_TEST.match(lines[at]) or _OPENS_SUITE.match(lines[at])]
        name = _words(re.findall(r"[\w$]+", use.name if "::" in use.name else module_name(use.name) or use.name)[-1])
        if any(name in _words(title) or _OF_OLD_THINGS.search(title) for title in titles):
            return True
        around = [line for at in heads for line in (*outline.preamble(lines, at), lines[at])]
        text = "\n".join([*around, *outline.block(lines, test)])
        return bool(_EXPECTS_WARNING.search(text.replace(use.word, "")))


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", text)).lower())
