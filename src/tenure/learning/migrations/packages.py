"""Migrations from a library or a tool. No one kind of evidence is enough, so each earns points."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tenure.learning import statements
from tenure.learning.migrations.ledger import Ledger, Move, Swap, commits_of, last_run
from tenure.model.history import Commit
from tenure.model.times import shifted

_SURE, _WORTH_PROPOSING = 3, 2
_DAYS_BETWEEN = 30
"""How long after the removal a rival may arrive, and still be its successor."""
_FILES_UNDER_WAY = 3
_SPLIT = 3


@dataclass
class _Candidate:
    spellings: set[str] = field(default_factory=set)
    swaps: list[Swap] = field(default_factory=list)
    is_rival: bool = False
    came_with: Commit | None = None
    """The commit that dropped the old thing, if it also took this up."""

    @property
    def files(self) -> int:
        return len({swap.path for swap in self.swaps if swap.lines})


def package_moves(ledger: Ledger) -> Iterator[Move]:
    left = {name for name, steps in ledger.declarations.items() if any(step.by < 0 for step in steps)}
    for old in sorted((left - ledger.declared) | {name for name in ledger.swaps if isinstance(name, str)}):
        if move := _Departure(ledger, old).move():
            yield move


class _Departure:
    """What history says of one package that the project has stopped using, or uses less."""

    def __init__(self, ledger: Ledger, old: str) -> None:
        self.ledger, self.usage, self.old = ledger, ledger.usage, old
        self.steps = ledger.declarations.get(old, [])
        self.swaps = last_run(ledger.swaps.get(old, []), ledger.imports.get(old, []))
        removals = [step.commit for step in self.steps if step.by < 0 and old not in ledger.declared]
        self.removal = removals[-1] if removals else None
        self.spellings = _spellings(old, ledger)
        self.rivals = {name for names in self.usage.jobs.values() if old in names for name in names} - {old}

    def move(self) -> Move | None:
        ledger, old = self.ledger, self.old
        served = self.usage.serves(old)
        if not (self.swaps or self.removal) or (served in ledger.declarations and served not in ledger.declared):
            return None  # a plugin goes with its tool
        is_in_use = bool(ledger.importers(old))
        is_gone = not is_in_use and old not in ledger.declared
        weigh = self._under_way if is_in_use else self._finished
        scored = [(weigh(new, each), each.files, self._is_live(new), new, each) for new, each in self._candidates()]
        points, _, _, new, best = max(scored, key=lambda row: row[:4], default=(0, 0, False, "", _Candidate()))
        commits = [*commits_of(best.swaps), *([self.removal] if self.removal else [])]
        successors = sum(each.files > 0 and not each.is_rival for *_, each in scored)
        if points < 2 * _SURE and not best.is_rival and successors >= _SPLIT and not self._took_most(best):
            points = 0  # it was taken apart, and has no one successor
        if points < _SURE and not is_in_use and (told := self._as_told()):
            points, new, commits = _SURE, told[1], [told[0], *commits]
        if points < _WORTH_PROPOSING:
            return None
        return Move(old, new, commits, points >= _SURE, old in ledger.tools, is_gone)

    def _candidates(self) -> Iterator[tuple[str, _Candidate]]:
        ledger, found = self.ledger, defaultdict[str, _Candidate](_Candidate)
        names = [ledger.name_of(swap.new) for swap in self.swaps]
        for swap, name in zip(self.swaps, _by_folder(names), strict=True):
            candidate = found[name]
            candidate.swaps.append(swap)
            candidate.spellings |= {swap.new.module, swap.new.name}
        for commit in [self.removal] if self.removal else commits_of(self.swaps):
            for name in ledger.arrivals(commit):
                if self.usage.serves(name) not in ledger.declarations or self.usage.serves(self.old):
                    found[name].came_with = commit
        for name in self.rivals:
            if name in found or self._could_take_over(name):
                found[name].is_rival = True
        for name, candidate in found.items():
            candidate.spellings |= _spellings(name, ledger)
        return ((name, candidate) for name, candidate in found.items() if name and name != self.old)

    def _could_take_over(self, rival: str) -> bool:
        """Whether a rival came after the old thing did, in time to replace it, and was still there."""
        steps = self.ledger.declarations.get(rival)
        if not (steps and self.removal):
            return False
        came, left = steps[0].commit.time, self.removal.time
        stayed = rival in self.ledger.declared or steps[-1].commit.time > left
        return stayed and self.steps[0].commit.time < came <= shifted(left, days=_DAYS_BETWEEN)

    def _finished(self, new: str, candidate: _Candidate) -> int:
        named = self._subjects_naming(candidate)
        if self._is_stated(candidate):
            return 2 * _SURE + bool(candidate.swaps) + candidate.is_rival
        if not self.steps or self.usage.is_standard(self.old):
            return 0  # nobody chose it, so that it is unused says nothing
        points = 3 * candidate.is_rival + any(map(statements.adopts, named))
        if candidate.files:
            points += 2 if 2 * candidate.files >= self._files_that_left(candidate.swaps) else 1
            points += candidate.files > 1 or bool(named)
        if candidate.came_with:
            is_lone = self._is_lone_swap(candidate.came_with)
            points += bool(candidate.files or candidate.is_rival or is_lone) + 2 * _is_alike(self.old, new)
            points += is_lone and bool(candidate.swaps or named)
        return points - (self.old in self.ledger.declared)

    def _under_way(self, new: str, candidate: _Candidate) -> int:
        """Rivals coexist. Only files that went from one to the other, and stayed, show that one is being left."""
        is_stated = self._is_stated(candidate)
        if not candidate.files or self.usage.is_standard(self.old) or not (candidate.is_rival or is_stated):
            return 0
        is_meant = is_stated or any(map(statements.replaces, self._subjects_naming(candidate)))
        files = (candidate.files > 1) + (candidate.files >= _FILES_UNDER_WAY)
        return 1 + files + is_meant + (is_stated and candidate.is_rival)

    def _subjects_naming(self, candidate: _Candidate) -> list[str]:
        subjects = {commit.subject for commit in (*commits_of(candidate.swaps), self.removal) if commit}
        return [subject for subject in subjects if statements.mentions(subject, candidate.spellings)]

    def _is_stated(self, candidate: _Candidate) -> bool:
        subjects = self._subjects_naming(candidate)
        return any(statements.says_replaced(subject, self.spellings, candidate.spellings) for subject in subjects)

    def _took_most(self, candidate: _Candidate) -> bool:
        return 2 * sum(swap.lines for swap in candidate.swaps) > sum(swap.lines for swap in self.swaps)

    def _files_that_left(self, swaps: Sequence[Swap]) -> int:
        return sum(step.by for step in self.ledger.drops[self.old] if step.commit.time >= swaps[0].commit.time)

    def _is_lone_swap(self, commit: Commit) -> bool:
        declared = self.ledger.notes[commit.hash]["declared"]
        steps = [by for name, by in declared.items() if self.usage.serves(name) not in declared]
        return sorted(by > 0 for by in steps) == [False, True]

    def _as_told(self) -> tuple[Commit, str] | None:
        """A successor that no import shows, such as a feature of the language, if the removal names it."""
        subject = self.removal.subject if self.removal else ""
        told = statements.successor(subject)
        is_of_this = statements.says_replaced(subject, self.spellings, [told])
        is_other = not statements.mentions(told, self.spellings)
        return (self.removal, told) if self.removal and is_of_this and is_other else None

    def _is_live(self, name: str) -> bool:
        return name in self.ledger.declared or name not in self.ledger.declarations


def _by_folder(names: Sequence[str]) -> list[str]:
    """Where a library gave way to many of the project's own files in one folder, that folder is its successor."""
    paths = {name.partition("::")[0] for name in names if "::" in name}
    counts = Counter(map(posixpath.dirname, paths))
    folders = [posixpath.dirname(name.partition("::")[0]) if "::" in name else "" for name in names]
    return [
        folder if folder and counts[folder] >= _SPLIT else name for name, folder in zip(names, folders, strict=True)
    ]


def _spellings(name: str, ledger: Ledger) -> set[str]:
    """The ways in which a subject may name a package, such as `biome` for `@biomejs/biome`."""
    last = re.split(r"[/:]", name)[-1]
    scope = name.partition("/")[0] if name.startswith("@") else last
    return {name, *ledger.usage.import_names(name), scope, *([last] if last not in ledger.declarations else [])}


def _is_alike(old: str, new: str) -> bool:
    """Whether one name is the other with something added, as when a package moves into a scope."""
    fewer, more = sorted((set(re.findall(r"[a-z]+", name.lower())) for name in (old, new)), key=len)
    return bool(fewer) and fewer <= more and (len(fewer) > 1 or len(more) <= 2)
