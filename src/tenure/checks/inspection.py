"""What every rule of `check` is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tenure.checks.allowance import Allowances
from tenure.checks.diff import Diff
from tenure.checks.enforced import Enforced, applies
from tenure.checks.novelty import Find, Novelty, find_words
from tenure.model.facts import Fact
from tenure.model.findings import Finding


class Hit(NamedTuple):
    finding: Finding
    is_new: bool


@dataclass
class Inspection:
    diff: Diff
    enforced: Enforced
    with_old: bool = False
    """Whether the files that have not changed are looked at too."""
    is_hurried: bool = False
    """Whether someone waits on it after each edit, so that reverted code is sought only where it was."""
    _novelties: dict[object, Novelty] = field(default_factory=dict)
    _allowances: dict[str, Allowances] = field(default_factory=dict)

    def paths(self, wanted: Callable[[str], bool]) -> list[str]:
        return self.diff.present(wanted) if self.with_old else self.diff.changed(wanted)

    def new_lines(self, fact: Fact, path: str, key: object, find: Find, *, has_namesake: bool = False) -> set[int]:
        """The lines on which what `find` finds is new. What comes from outside the fact's scope is new inside it."""
        key = key, has_namesake, *fact.scope
        if key not in self._novelties:
            self._novelties[key] = Novelty(self.diff, find, lambda each: applies(fact, each), has_namesake=has_namesake)
        return self._novelties[key].lines(path)

    def is_new_word(
        self, fact: Fact, path: str, line: int, word: str, *former: str, has_namesake: bool = False
    ) -> bool:
        """`former` are the words that it may have been before the diff."""
        has_namesake = has_namesake or len(self.diff.graph.named(word)) > 1
        return line in self.new_lines(fact, path, (word, *former), find_words(word, *former), has_namesake=has_namesake)

    def is_allowed(self, finding: Finding) -> bool:
        path = finding.path or ""
        if path not in self._allowances:
            self._allowances[path] = Allowances(self.diff.after(path) if path else "", path)
        return self._allowances[path].cover(finding)


Rule = Callable[[Inspection], Iterator[Hit]]
