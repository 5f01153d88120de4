"""Make facts of the markers in the tree, and of those that history once had."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from tenure.graph.view import is_front_file, module_name
from tenure.learning.deprecations.notes import Placed, takes_back
from tenure.learning.deprecations.reading import Markers, marked_id, may_deprecate
from tenure.learning.deprecations.successors import Successors
from tenure.learning.deprecations.timeline import Spell, Timeline
from tenure.learning.source import Study
from tenure.model.deprecations import REMOVED_SINCE, SOME, Marker, is_parameter, split_usage, wider, with_usage
from tenure.model.facts import Evidence
from tenure.model.graph import Symbol
from tenure.model.history import Commit
from tenure.model.lessons import Lesson, cited
from tenure.model.times import day, shifted
from tenure.repo import files, refs

_RECENT_DAYS = 3 * 365
"""What was removed before this is recalled, but not volunteered."""
_MOST_NAMES = 8


class _Standing(NamedTuple):
    """A marker in the tree."""

    id: str
    """With its usage."""
    marker: Marker
    placed: Placed


def lessons(study: Study) -> Iterator[Lesson]:
    return _Teacher(study).lessons()


class _Teacher:
    def __init__(self, study: Study) -> None:
        self._study, self._graph, self._history = study, study.graph, study.history
        self._markers = Markers(study.project, study.graph)
        self._successors = Successors(study.graph)
        self._timeline = Timeline(study.history.notes("deprecations"))
        self._versions = cache(study.history.versions)
        self._content = cache(self._read)
        self._id_now = cache(self._find_id)

    def lessons(self) -> Iterator[Lesson]:
        standing = [
            _Standing(
                with_usage(marked_id(self._graph, path, marker), marker.usage),
                marker,
                Placed(path, marker.name, marker.usage, marker.message, marker.successors),
            )
            for path, markers in sorted(self._markers.of().items())
            for marker in markers
        ]
        spells = {each.id: self._timeline.find(each.placed) for each in standing}
        for group in _groups(standing):
            yield self._current(group, [spells[each.id] for each in group])
            for spell in next((spell.earlier for each in group if (spell := spells[each.id])), ()):
                yield from self._withdrawn(spell, group[0].id, is_reissued=True)
        past: dict[tuple[str, str], list[Spell]] = defaultdict(list)
        for spell in self._timeline.spells():
            past[spell.marker.likeness].append(spell)
        told = {each.marker.message for each in self._timeline.spells() if each.marker.usage != SOME}
        accounted = {each.placed.likeness for each in standing}
        # A form of call is named after the marker's wording, which may have changed unseen.
        reworded = {name for name, usage in accounted if not is_parameter(usage)}
        for (name, usage), alike in past.items():
            is_vague = bool(usage) and not is_parameter(usage)
            is_covered = any((name, each) in accounted for each in (usage, *wider(usage)))
            is_covered |= any((name, each) in past for each in wider(usage)[1:])
            is_covered |= usage == SOME and (alike[0].marker.message in told or not _says_which(alike[0].marker))
            if not is_covered and not (is_vague and name in reworded and not any(each.end for each in alike)):
                yield from self._past(alike)

    # In the tree

    def _current(self, group: Sequence[_Standing], spells: Sequence[Spell | None]) -> Lesson:
        first = group[0]
        starts = [spell.start for spell in spells if spell and spell.start]
        start = min(starts, key=lambda commit: commit.time) if starts else self._first_seen(first.placed)
        best = max(group, key=lambda each: (bool(each.marker.successors), bool(each.marker.message))).marker
        text = _sentence(first.id, best.message)
        if start is None and self._history.gaps:
            text += " (It may be older than its date: not all of history has been read.)"
        return Lesson(
            kind="deprecation",
            subject=first.id,
            text=text,
            about=[each.id for each in group[:_MOST_NAMES]],
            replacement=self._successors.of(first.id, best.successors),
            evidence=[
                *cited(start),
                *(Evidence("file", f"{each.placed.path}:{each.marker.line}") for each in group[:_MOST_NAMES]),
            ],
            recorded_at=start.time if start else refs.modified_at(self._study.project, first.placed.path),
        )

    def _first_seen(self, marker: Placed) -> Commit | None:
        """For a marker that came without a telling word in its commit, such as one more name in a table."""

        def has_it(path: str, blob: str) -> bool:
            found = self._markers.of_blob(path, blob, self._history.blob) if blob else []
            return any(each[:2] == marker[1:3] for each in found)

        versions = self._versions(marker.path)
        if not versions or not has_it(marker.path, self._history.blob_at_head(marker.path)):
            return None
        at = bisect_left(versions, True, key=lambda version: has_it(version.path, version.blob))
        return versions[at].commit if at < len(versions) else None

    # No longer in the tree

    def _past(self, alike: list[Spell]) -> Iterator[Lesson]:
        """Markers of one name. Copies, and the several places that served it, give one fact."""
        alike.sort(key=lambda spell: (_rank(spell.marker), spell.marker[:3]))
        reverted = [spell for spell in alike if spell.end and takes_back(spell.end)]
        removed = [spell for spell in alike if spell not in reverted and self._is_gone(spell)]
        withdrawn = [spell for spell in alike if (spell.is_withdrawn or spell in reverted) and spell not in removed]
        withdrawn.sort(key=lambda spell: self._graph.symbol(split_usage(self._id_now(spell))[0]) is not None)
        for spell in {each.start and each.start.hash: each for each in withdrawn}.values():
            yield from self._withdrawn(spell, self._id_now(spell))
        # Where an ended copy is known, one that seems to stand was only lost sight of.
        for group in _same_thing([spell for spell in removed if spell.end] or removed):
            yield self._removed(group)

    def _withdrawn(self, spell: Spell, id: str, *, is_reissued: bool = False) -> Iterator[Lesson]:
        if not is_reissued:
            for earlier in spell.earlier:
                yield from self._withdrawn(earlier, id, is_reissued=True)
        if spell.start and spell.end and spell.start.time < spell.end.time:
            yield Lesson(
                kind="deprecation",
                subject=f"{id} until {day(spell.end.time)}" if is_reissued else id,
                text=f"{_spoken(id)} was deprecated, and that was withdrawn on {day(spell.end.time)}.",
                why=spell.marker.message or None,
                about=[id],
                evidence=[*cited(spell.start), *cited(spell.end)],
                recorded_at=spell.start.time,
                valid_to=spell.end.time,
                background=True,
            )

    def _removed(self, group: Sequence[Spell]) -> Lesson:
        start = min((each.start for each in group if each.start), key=lambda commit: commit.time, default=None)
        end = max((each.end for each in group if each.end), key=lambda commit: commit.time, default=None)
        last = [each for each in group if not (each.end and end) or day(each.end.time) == day(end.time)]
        ids = list(dict.fromkeys(map(self._id_now, last)))
        best = max(group, key=lambda each: (bool(each.marker.successors), bool(each.marker.message))).marker
        head = self._history.head
        assert head is not None
        # What lost its marker first went at some later time.
        when = f"was removed on {day(end.time)}" if end and not last[0].is_withdrawn else "has been removed"
        if best.usage and not is_parameter(best.usage):
            when = f"may no longer work: its marker {f'went on {day(end.time)}' if end else 'has gone'}"
        lesson = Lesson(
            kind="deprecation",
            subject=ids[0],
            text=f"{_spoken(ids[0])}{REMOVED_SINCE}{when}.",
            why=best.message or None,
            about=ids[:_MOST_NAMES],
            replacement=self._successors.of(ids[0], best.successors),
            evidence=list(dict.fromkeys([*cited(start), *cited(end)])),
            recorded_at=(start or end or head).time,
        )
        is_old = end is not None and end.time < shifted(head.time, days=-_RECENT_DAYS)
        is_private = best.name.rpartition(".")[2].startswith("_") and len(ids) == 1 and not best.usage
        is_moot = best.usage == SOME or (bool(best.usage) and self._graph.symbol(split_usage(ids[0])[0]) is None)
        return replace(lesson, background=is_old or is_private or is_moot)

    def _find_id(self, spell: Spell) -> str:
        path, name, usage = spell.marker[:3]
        if last := spell.end or spell.start:
            # A file that was split or renamed since is not where anyone would look for it.
            now = self._history.path_now(path, last.hash)
            is_same = now.rpartition("/")[2] == path.rpartition("/")[2] or self._graph.symbol(f"{now}::{name}")
            path = now if is_same else path
        # A member's uses are found through its class, wherever that is now.
        owner = name.rpartition(".")[0]
        is_astray = owner and usage != SOME and not self._graph.symbol(f"{path}::{owner}")
        if is_astray and len(owners := self._namesakes(owner)) == 1:
            path = owners[0].path
        if (
            usage not in ("", SOME)
            and not self._graph.symbol(f"{path}::{name}")
            and len(namesakes := self._namesakes(name)) == 1
        ):
            path = namesakes[0].path
        return with_usage(f"{path}::{name}" if name else path, usage)

    def _namesakes(self, name: str) -> list[Symbol]:
        return [
            each
            for each in self._graph.named(name.rpartition(".")[2])
            if each.name == name and may_deprecate(each.path)
        ]

    def _is_gone(self, spell: Spell) -> bool:
        """Whether it can be called removed: neither it nor a namesake that it may have become is there."""
        id, usage = split_usage(self._id_now(spell))
        path, _, name = id.partition("::")
        if not name:
            return not self._graph.symbols_by_id([path, f"{path.rpartition('.')[0]}/__init__.py"])
        symbol = self._graph.symbol(id)
        if usage and not is_parameter(usage):
            # An unnamed use of what is itself gone tells nobody anything.
            return not spell.is_withdrawn and (usage != SOME or symbol is not None)
        # The graph lacks some names, and clips long signatures. The file is read only if history leaves a doubt.
        is_in_doubt = spell.is_withdrawn or not spell.end
        if usage:
            is_taken = symbol and re.search(rf"[(,{{*]\s*{re.escape(usage)}\s*[,:=?)}}]", symbol.signature)
            return not is_taken and not (is_in_doubt and self._mentions(path, usage))
        if symbol or (is_in_doubt and self._mentions(path, name.rpartition(".")[2])):
            return False
        namesakes = {each.id for each in self._namesakes(name)}
        return not namesakes or self._successors.of(id, spell.marker.successors) in namesakes

    def _mentions(self, path: str, word: str) -> bool:
        return word.encode() in self._content(path)

    def _read(self, path: str) -> bytes:
        return (files.readable(self._study.project, path) or b"") if self._graph.symbol(path) else b""


def _says_which(marker: Placed) -> bool:
    """Whether the message tells what use it was, and is not about the whole module."""
    module = re.escape(module_name(marker.path).rpartition(".")[2])
    return "{" not in marker.message and not re.search(rf"\b{module}\W? (?:module )?(?:is|has|will)\b", marker.message)


def _rank(marker: Placed) -> tuple[bool, bool, bool]:
    """Of a thing's names, the public one in its own module comes first."""
    is_stub = re.search(r"\.pyi$|\.d\.\w+$", marker.path) is not None
    return marker.name.rpartition(".")[2].startswith("_"), is_front_file(marker.path), is_stub


def _groups(standing: Sequence[_Standing]) -> Iterator[list[_Standing]]:
    """The markers that speak of one thing: its definition, its stub, and the names under which it is served."""
    wholes = {each.marker.name.rpartition(".")[2] for each in standing if not each.marker.usage}
    alike: dict[object, list[_Standing]] = defaultdict(list)
    for each in sorted(standing, key=lambda each: _rank(each.placed)):
        if each.marker.usage != SOME:
            alike[each.placed.likeness].append(each)
        # A warning in one function may be about something that has a marker of its own.
        elif wholes.isdisjoint(re.findall(r"(\w+)[`'\"] (?:\w+ )?is deprecated", each.marker.message)):
            alike[each.marker.message or each.id].append(each)
    for members in alike.values():
        groups: list[list[_Standing]] = []
        for each in members:
            group = next((group for group in groups if any(_is_one(each, other) for other in group)), None)
            groups.append([each]) if group is None else group.append(each)
        yield from groups


def _is_one(one: _Standing, other: _Standing) -> bool:
    paths = sorted((one.placed.path, other.placed.path), key=len)
    if one.marker.usage == SOME:
        return True
    if not (one.marker.defined_at and other.marker.defined_at):
        folders = [path.rpartition("/")[0] for path in paths]
        return folders[1].startswith(folders[0]) or one.marker.message == other.marker.message
    stems = {re.sub(r"(?:\.d)?\.\w+$", "", path) for path in paths}
    return len(stems) == 1 and one.marker.name == other.marker.name


def _same_thing(spells: Sequence[Spell]) -> list[list[Spell]]:
    groups: list[list[Spell]] = []
    for spell in spells:
        for group in groups:
            if any(spell.marker.message == each.marker.message or spell.end == each.end for each in group):
                group.append(spell)
                break
        else:
            groups.append([spell])
    return groups


def _spoken(deprecated: str) -> str:
    """As the subject of a sentence."""
    id, usage = split_usage(deprecated)
    name = id.partition("::")[2] or f"The module {id}"
    if name == "default":
        name = f"The default export of {id.partition('::')[0]}"
    if is_parameter(usage):
        return f"The parameter {usage} of {name}"
    if usage.endswith(f"={SOME}"):
        return f"Passing some values as {usage.partition('=')[0]} to {name}"
    return f"One use of {name}" if usage == SOME else with_usage(name, usage.rstrip(", "))


def _sentence(deprecated: str, message: str) -> str:
    """The marker's own words, if they say by themselves what is deprecated."""
    id, usage = split_usage(deprecated)
    name = (id.partition("::")[2] or id).rpartition(".")[2].lstrip("_")
    subject, says_so, _ = message.partition(" deprecated")
    if says_so and usage:
        return f"In {id.partition('::')[2]}: {message}"
    if says_so and name in subject:
        return message
    rest = re.sub(r"(?i)^\W*deprecated\b(?:\W+|$)", "", message).strip()
    return f"{_spoken(deprecated)} is deprecated{' ' if rest.startswith('since') else ': ' if rest else '.'}{rest}"
