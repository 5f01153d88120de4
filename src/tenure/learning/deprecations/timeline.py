"""The stretches of history during which each marker stood, from what was noted of each commit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tenure.learning.deprecations.notes import ADDED, MOVED, RENAMED_FILE, WITHDRAWN, Placed
from tenure.model.history import Commit
from tenure.model.times import shifted

_SLIP_DAYS = 2
"""A marker that is back within this time was not withdrawn, only reverted and landed again."""
_MOVE_DAYS = 90
"""A move may take two commits, with a time between in which neither file has the marker."""


@dataclass(eq=False)
class Spell:
    marker: Placed
    """As it was last seen."""
    start: Commit | None
    """None if the commit that added it was not read."""
    end: Commit | None = None
    is_withdrawn: bool = False
    earlier: list["Spell"] = field(default_factory=list)
    """The times that it was withdrawn before."""


class Timeline:
    def __init__(self, notes: Iterable[tuple[Commit, Any]]) -> None:
        self._by_path: dict[str, dict[tuple[str, str], Spell]] = defaultdict(dict)
        self._alike: dict[tuple[str, str], list[Spell]] = defaultdict(list)
        for commit, events in notes:
            for kind, *details in events:
                if kind == RENAMED_FILE:
                    self._rename(*details)
                elif kind == MOVED:
                    self._move(commit, Placed(*details[0]), Placed(*details[1]))
                elif kind == ADDED:
                    self._add(commit, Placed(*details[0]))
                else:
                    self._end(commit, Placed(*details[0]), is_withdrawn=kind == WITHDRAWN)

    def spells(self) -> list[Spell]:
        """The latest of each marker that there ever was."""
        return [spell for spells in self._by_path.values() for spell in spells.values()]

    def find(self, marker: Placed) -> Spell | None:
        """A definition can be renamed without a touch to its marker, so a near miss in the same file will do."""
        here = self._by_path.get(marker.path, {})
        if spell := here.get(marker[1:3]):
            return spell
        leaf = marker.likeness[0].rpartition(".")[2]
        near = [
            spell
            for spell in here.values()
            if not spell.end and spell.marker.usage == marker.usage
            if spell.marker.likeness[0].rpartition(".")[2] == leaf and spell.marker.message == marker.message
        ]
        return near[0] if len(near) == 1 else None

    def _keep(self, spell: Spell) -> None:
        self._by_path[spell.marker.path][spell.marker[1:3]] = spell
        if spell not in (alike := self._alike[spell.marker.likeness]):
            alike.append(spell)

    def _drop(self, spell: Spell) -> None:
        self._by_path[spell.marker.path].pop(spell.marker[1:3], None)

    def _rename(self, old: str, new: str) -> None:
        for spell in self._by_path.pop(old, {}).values():
            if not spell.end or spell.is_withdrawn:  # what was removed never had the new path
                spell.marker = spell.marker._replace(path=new)
            self._keep(spell)

    def _move(self, commit: Commit, old: Placed, new: Placed) -> None:
        if spell := self.find(old):
            self._drop(spell)
            spell.marker, spell.end = new, None
            self._keep(spell)
        elif not self.find(new):
            self._keep(Spell(new, None))

    def _add(self, commit: Commit, marker: Placed) -> None:
        spell = self._by_path[marker.path].get(marker[1:3])
        if spell and spell.end and spell.is_withdrawn and commit.time > shifted(spell.end.time, days=_SLIP_DAYS):
            self._keep(Spell(marker, commit, earlier=[*spell.earlier, spell]))
        elif spell:
            spell.marker, spell.end, spell.start = marker, None, spell.start or commit
        else:
            starts = [
                each.start for each in self._alike[marker.likeness] if each.start and _is_copy(marker, each, commit)
            ]
            self._keep(Spell(marker, min(starts, key=lambda start: start.time, default=commit)))

    def _end(self, commit: Commit, marker: Placed, *, is_withdrawn: bool) -> None:
        spell = self.find(marker) or Spell(marker, None)
        self._drop(spell)
        spell.marker, spell.end, spell.is_withdrawn = marker, spell.end or commit, is_withdrawn
        self._keep(spell)


def _is_copy(marker: Placed, original: Spell, commit: Commit) -> bool:
    if original.end and (original.is_withdrawn or commit.time > shifted(original.end.time, days=_MOVE_DAYS)):
        return False
    has_same_file_name = marker.path.rpartition("/")[2] == original.marker.path.rpartition("/")[2]
    return marker.message == original.marker.message and (bool(marker.message) or has_same_file_name)
