"""Migrations from a library or a tool. No one kind of evidence is enough, so each earns points."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from tenure.learning import statements
from tenure.learning.migrations.ledger import Ledger, Move, Swap, commits_of, last_run
from tenure.model.history import Commit
from tenure.model.times import shifted

_SURE, _WORTH_PROPOSING = 3, 2
_DAYS_BETWEEN, _DAYS_BETWEEN_TOOLS = 30, 500
"""How long after the removal a rival may arrive, and still be its successor. A tool is often used undeclared."""
_FILES_UNDER_WAY = 3
_SPLIT = 3
_FEW_ARRIVALS = 3
# These say whose package it is, or of what kind, and not what it does.
_GENERIC = re.compile(
    r"^@[^/]*/|\b(?:flask|django|fastapi|pytest|sphinx|react|vue|express|gulp|node|vite|python|py|js|plugin|and|core)\b"
)
_ADAPTER = re.compile(r"\b(?:loader|cli|plugin|preset|config|types)\b")
_LEAST_SHARED = 5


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
    came_back = {new: commit.time for commit, _, new in ledger.told}
    for commit, old, new in ledger.told:
        is_built_in = ledger.usage.built_in and ledger.usage.built_in.search(f"{old}(")
        is_known = is_built_in or old in ledger.declarations or ledger.importers(old)
        if not is_known and came_back.get(old, "") < commit.time:
            yield Move(old, new, [commit], is_sure=True)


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
        self.rivals |= {self.usage.backports[old]} if old in self.usage.backports else set()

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
        # Once it is over, it is plain when the old thing was taken up for the last time.
        gains = [step.commit.time for step in ledger.imports.get(old, ()) if step.by > 0 and not is_in_use]
        swaps = [swap for swap in best.swaps if swap.commit.time >= max(gains, default="")] or best.swaps
        commits = [*commits_of(swaps), *([self.removal] if self.removal else [])]
        successors = sum(each.files > 0 and not each.is_rival for *_, each in scored)
        if points < 2 * _SURE and not best.is_rival and successors >= _SPLIT and not self._took_most(best):
            points = 0  # it was taken apart, and has no one successor
        is_better_known = best.is_rival or (points >= _SURE and self._subjects_naming(best))
        if not (is_in_use or is_better_known) and (told := self._as_told()):
            points, new, commits = _SURE, told[1], [told[0], *commits[-1:]]
        if points < _WORTH_PROPOSING or _is_mistyped_pin(old, new):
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
        announced = statements.successor(self.removal.subject) if self.removal else ""
        for name in ledger.declared if announced else ():
            if statements.is_one_of(announced, [name]):
                found[name].spellings.add(name)
        for name in self.rivals:
            if name in found or self._could_take_over(name):
                found[name].is_rival = True
        for name, candidate in found.items():
            candidate.spellings |= _spellings(name, ledger)
        return ((name, candidate) for name, candidate in found.items() if name and name != self.old)

    def _could_take_over(self, rival: str) -> bool:
        """Whether a rival came after the old thing did, in time to replace it, and was still there."""
        steps = self.ledger.declarations.get(rival)
        if self.usage.is_standard(package := rival.partition(".")[0]):
            return self.removal is not None and bool(self.ledger.importers(package))
        if not (steps and self.removal) or self.ledger.are_apart(self.old, rival):
            return False
        came, left = steps[0].commit.time, self.removal.time
        stayed = rival in self.ledger.declared or steps[-1].commit.time > left
        days = _DAYS_BETWEEN_TOOLS if {self.old, rival} <= self.ledger.tools else _DAYS_BETWEEN
        return stayed and self.steps[0].commit.time < came <= shifted(left, days=days)

    def _finished(self, new: str, candidate: _Candidate) -> int:
        named = self._subjects_naming(candidate)
        if self._is_stated(candidate):
            return 2 * _SURE + bool(candidate.swaps) + candidate.is_rival
        if not self.steps or self.usage.is_standard(self.old):
            return 0  # nobody chose it, so that it is unused says nothing
        is_lone = candidate.came_with is not None and self._is_lone_swap(candidate.came_with)
        signs = candidate.is_rival + self._is_kin(new, candidate) + self._is_announced(candidate)
        points = _SURE * signs + is_lone * (1 + bool(candidate.swaps or named))
        points += bool(candidate.came_with and candidate.is_rival)
        shown = self._shown_by_files(candidate) + any(map(statements.adopts, named))
        # What the project has long used is on many a changed line, whatever the change is about.
        points += shown if points or self._is_newcomer(candidate) else min(shown, _WORTH_PROPOSING)
        return points - (self.old in self.ledger.declared)

    def _is_kin(self, new: str, candidate: _Candidate) -> bool:
        """Whether it is named like the old thing, as a fork is, or the same package in a new scope."""
        if "::" in new or not (candidate.came_with or self._is_newcomer(candidate)):
            return False
        if set(_ADAPTER.findall(self.old)) != set(_ADAPTER.findall(new)):
            return False
        # Among the many arrivals of a large commit, some share a stem by chance.
        is_singled_out = candidate.files or self._is_one_of_few(candidate)
        others = self.ledger.declarations.keys() - {self.old, new}
        return _is_variant(self.old, new) or bool(is_singled_out and _share_a_stem(self.old, new, others))

    def _is_announced(self, candidate: _Candidate) -> bool:
        """Whether a commit says that it goes over to this, and it is clear from what."""
        subjects = {swap.commit.subject for swap in candidate.swaps if swap.lines}
        if self.removal and len(self._departures(self.removal)) == 1:
            subjects.add(self.removal.subject)
        return any(statements.is_one_of(statements.successor(each), candidate.spellings) for each in subjects)

    def _is_one_of_few(self, candidate: _Candidate) -> bool:
        return bool(candidate.came_with and len(list(self.ledger.arrivals(candidate.came_with))) <= _FEW_ARRIVALS)

    def _shown_by_files(self, candidate: _Candidate) -> int:
        if not candidate.files:
            return 0
        is_most = 2 * candidate.files >= self._files_that_left(candidate.swaps)
        is_named = any(statements.mentions(swap.commit.subject, self.spellings) for swap in candidate.swaps)
        return 1 + is_most + (candidate.files > 1 or self._is_one_of_few(candidate) or is_named)

    def _is_newcomer(self, candidate: _Candidate) -> bool:
        """Whether it was first imported about when files began to go over to it. A built-in never is imported."""
        for swap in candidate.swaps[:1]:
            steps = self.ledger.imports.get(self.ledger.heading(swap.new))
            return not steps or steps[0].commit.time >= shifted(swap.commit.time, days=-_DAYS_BETWEEN)
        return False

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
        arrivals = list(self.ledger.arrivals(commit))
        return len(self._departures(commit)) == sum(self.usage.serves(name) not in arrivals for name in arrivals) == 1

    def _departures(self, commit: Commit) -> list[str]:
        """The dependencies that a commit dropped, without their plugins."""
        dropped = [name for name, by in self.ledger.notes[commit.hash].get("declared", {}).items() if by < 0]
        return [name for name in dropped if self.usage.serves(name) not in dropped]

    def _as_told(self) -> tuple[Commit, str] | None:
        """A successor that no import shows, such as a feature of the language, if the removal names it."""
        last_drops = [step.commit for step in self.ledger.drops.get(self.old, [])[-1:]]
        for commit in (self.removal, *last_drops) if self.removal else ():
            told = statements.successor(commit.subject)
            is_of_this = statements.says_replaced(commit.subject, self.spellings, [told])
            if is_of_this and not statements.mentions(told, self.spellings):
                return commit, told
        return None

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


def _is_mistyped_pin(old: str, new: str) -> bool:
    """`Pillow-7.0.0`, for `Pillow==7.0.0`."""
    return re.fullmatch(rf"{re.escape(new)}(?:[-.@]\d+){{2,}}", old) is not None


def _is_variant(old: str, new: str) -> bool:
    """Whether one name is the other with something added."""
    fewer, more = sorted((set(re.findall(r"[a-z]+", name.lower())) for name in (old, new)), key=len)
    return bool(fewer) and fewer <= more and (len(fewer) > 1 or len(more) <= 2)


def _share_a_stem(old: str, new: str, others: Container[str]) -> bool:
    """Leaving out the names of other dependencies, with which all their add-ons start."""
    words = (re.findall(r"[a-z][a-z0-9]*", _GENERIC.sub("", name.lower())) for name in (old, new))
    stems = ["".join(word for word in each if word not in others) for each in words]
    shared = sum(takewhile(bool, map(str.__eq__, *stems)))
    return shared >= _LEAST_SHARED or (shared > 2 and shared == min(map(len, stems)))
