"""A project's source, divided into the areas that may each have their own patterns."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from tenure.graph.manifests import project_manifests
from tenure.graph.parts import ASIDE
from tenure.languages import language_of
from tenure.languages.decoding import decoded
from tenure.languages.language import Language
from tenure.languages.usage import Usage
from tenure.learning.deprecations.reading import Markers, marked_id
from tenure.learning.source import Study
from tenure.model.facts import Evidence
from tenure.model.graph import SourceFile, Symbol
from tenure.model.history import Commit
from tenure.model.lessons import Lesson
from tenure.model.times import clock
from tenure.repo.files import readable

_MOST_AREAS = 8
_LEAST_SHARE = 0.05
_MOST_READ = 1200
"""Of an area with more files, an even sample is counted."""
# Nobody writes these by hand, so they show no habit.
_MADE = re.compile(
    r"(?:^|/)(?:migrations|versions|_*generated_*|static|public|dist|build)/|\.(?:gen|generated|min|d)\.\w+$"
)
_SAYS_MADE = re.compile(r"(?i)@generated|auto-?generated|do not edit")


class Place(NamedTuple):
    path: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Step(NamedTuple):
    """What one commit did to the uses of one name."""

    commit: Commit
    by_path: dict[str, int]

    @property
    def by(self) -> int:
        return sum(self.by_path.values())


@dataclass
class Area:
    """The files of one language in one package."""

    folder: str
    language: Language
    usage: Usage
    files: list[SourceFile] = field(default_factory=list)
    tests: list[SourceFile] = field(default_factory=list)
    scope: Sequence[str] = ()
    """Empty if it is the project's only area."""

    @property
    def where(self) -> str:
        """To follow a noun."""
        return "" if not self.scope else f" in {self.folder}/" if self.folder else f" in {self.usage.title}"

    @cached_property
    def sample(self) -> list[SourceFile]:
        return evenly(self.files, _MOST_READ)

    @property
    def sampled(self) -> str:
        """To follow a count."""
        return " in a sample" if len(self.sample) < len(self.files) else ""


def evenly(files: Sequence[SourceFile], most: int) -> list[SourceFile]:
    return list(files[:: -(-len(files) // most) or 1])


class Survey:
    def __init__(self, study: Study) -> None:
        self.study, self.graph = study, study.graph
        self._texts: dict[str, str] = {}
        self._codes: dict[str, str] = {}
        self._markers = Markers(study.project, study.graph)
        self._marks: dict[str, list[str]] = {}

    @cached_property
    def areas(self) -> list[Area]:
        manifests = project_manifests(self.study.project, self.graph.listing)
        packages = {(each.folder, each.language) for each in manifests if each.name or each.dependencies}
        found: dict[tuple[str, str], Area] = {}
        for file in self.graph.files():
            language, folder = language_of(file.path), posixpath.dirname(file.path)
            if language and language.usage and is_habitual(file.path):
                while folder and (folder, language.name) not in packages:
                    folder = posixpath.dirname(folder)
                area = found.setdefault((folder, language.name), Area(folder, language, language.usage()))
                (area.tests if file.is_test else area.files).append(file)
        total, routed = sum(len(area.files) for area in found.values()), {route.path for route in self.routes}
        areas = [
            area
            for area in sorted(found.values(), key=lambda area: -len(area.files))
            if len(area.files) >= total * _LEAST_SHARE or any(file.path in routed for file in area.files)
        ][:_MOST_AREAS]
        for area in areas if len(areas) > 1 else ():
            suffixes = sorted({posixpath.splitext(file.path)[1] for file in area.files})
            is_alone = area.folder and sum(other.folder == area.folder for other in areas) == 1
            area.scope = [posixpath.join(area.folder, tail) for tail in (["**"] if is_alone else _globs(suffixes))]
        return areas

    @cached_property
    def routes(self) -> list[Symbol]:
        return self.graph.wired("route")

    def text(self, path: str) -> str:
        """Empty for a file that is generated, or cannot be read."""
        if path not in self._texts:
            text = decoded(readable(self.study.project, path) or b"")
            self._texts[path] = "" if _SAYS_MADE.search(text, 0, 300) else text
        return self._texts[path]

    def code(self, path: str, usage: Usage) -> str:
        if path not in self._codes:
            self._codes[path] = usage.code(self.text(path))
        return self._codes[path]

    def steps(self, part: str, name: str, area: Area, leaving_out: Iterable[str] = ()) -> list[Step]:
        """The commits that changed the number of a name's uses in an area, oldest first."""
        others = tuple(
            f"{each.folder}/" for each in self.areas if each.folder and not area.folder.startswith(each.folder)
        )
        left_out, steps = set(leaving_out), []
        for commit, by_path in self._timelines[part].get(name, ()):
            own = {
                path: by
                for path, by in by_path.items()
                if path.endswith(area.language.suffixes) and not path.startswith(others)
                if not left_out or self.study.history.path_now(path, commit.hash) not in left_out
            }
            steps += [Step(commit, own)] if own else []
        return steps

    def noted(self, part: str) -> Iterable[str]:
        return self._timelines[part].keys()

    @cached_property
    def _timelines(self) -> dict[str, dict[str, list[tuple[Commit, dict[str, int]]]]]:
        timelines: dict[str, Any] = defaultdict(lambda: defaultdict(list))
        for commit, note in self.study.history.notes("patterns"):
            for part, names in note.items():
                for name, by_path in names.items():
                    timelines[part][name].append((commit, by_path))
        return timelines

    def is_marked(self, symbol: Symbol) -> bool:
        """Whether a definition, or one around it, carries a marker of deprecation."""
        return any(f"{symbol.id}.".startswith((f"{id}.", f"{id}::")) for id in self._marked(symbol.path))

    def is_in_marked_code(self, place: Place) -> bool:
        marked = self.graph.symbols_by_id(self._marked(place.path)).values()
        return any(symbol.first_line <= (place.line or 1) <= symbol.last_line for symbol in marked)

    def marked_uses_around(self, place: Place) -> set[int]:
        """The lines on which the definition at a place uses deprecated code."""
        around = {
            each.id
            for each in self.graph.symbols_in(place.path)
            if each.first_line <= (place.line or 0) <= each.last_line and each.kind in ("function", "method")
        }
        edges = self.graph.edges_from_file(place.path) if place.line else ()
        near = (edge for edge in edges if edge.source in around or edge.line == place.line)
        return {
            edge.line
            for edge in near
            if "::" in edge.target and edge.target in self._marked(edge.target.partition("::")[0])
        }

    def _marked(self, path: str) -> list[str]:
        if path not in self._marks:
            markers = self._markers.of([path]).get(path, ())
            self._marks[path] = [marked_id(self.graph, path, marker) for marker in markers if not marker.usage]
        return self._marks[path]

    def lesson(
        self, area: Area, topic: str, value: str, text: str, example: Place | None, then: str = "", **more: Any
    ) -> Lesson:
        """A convention, as old as its example's file if no better date is given. `then` follows the example."""
        history = self.study.history
        versions = history.versions(example.path) if example and "recorded_at" not in more else ()
        since = versions[0].commit if versions else history.head
        evidence = [Evidence("file", str(example))] if example else []
        fields: dict[str, Any] = {"recorded_at": since.time if since else clock(), "scope": area.scope} | more
        return Lesson(
            kind="convention",
            subject=f"{topic} {value} {area.language.name} {area.folder}".strip(),
            text=f"{text}; see {example}{then}." if example else f"{text}{then}.",
            topic=topic,
            value=value,
            evidence=[*evidence, *fields.pop("evidence", ())],
            **fields,
        )


def is_habitual(path: str) -> bool:
    """Whether a file shows how the product is written today."""
    return not (ASIDE.search(path) or _MADE.search(path) or "deprecated" in posixpath.dirname(path).lower())


def _globs(suffixes: Iterable[str]) -> Iterator[str]:
    return (f"**/*{suffix}" for suffix in suffixes)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
