"""Which HTTP client, logger and ORM are used, and whether through a module of the project's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tenure.learning.patterns import rivals
from tenure.learning.patterns.notes import LIBRARIES, libraries_in
from tenure.learning.patterns.rivals import Way
from tenure.learning.patterns.survey import Area, Place, Survey, is_habitual, line_at
from tenure.model.lessons import Lesson
from tenure.model.nouns import counted

_LEAST_USERS = 2
_LEAST_ADDED = rivals.Least(uses=3, commits=3)
"""One feature may bring a second library for its own needs."""
_LEAST_SHARE = 0.6
_WRAPPERS = {
    "http.client": re.compile(r"(?i)(?:http|client|api|curl|requests?|fetch(?:er)?|axios)(?:/index|/__init__)?\.\w+$"),
    "logging": re.compile(r"(?i)log(?:s|ger|ging)?(?:\.service|/index|/__init__)?\.\w+$"),
    "orm": re.compile(r"(?i)(?:db|database|prisma|knex)(?:\.service|/index|/__init__)?\.\w+$"),
}
_TELLING = re.compile(r"(?i)model|repositor|crud|service|client|controller|route|view")
"""Such files do everyday work, and so make better examples than scripts and set-up do."""


def library_lessons(survey: Survey, area: Area) -> Iterator[Lesson]:
    ways: dict[str, Way] = {}
    for file in area.sample:
        text = survey.text(file.path)
        for name in libraries_in(text, area.language, area.usage):
            ways.setdefault(name, Way(name, name)).users[file.path] = Place(file.path)
    for topic, what in LIBRARIES.items():
        own = [ways[name] for name in area.usage.jobs.get(topic, ()) if name in ways]
        for way in own:
            way.steps = survey.steps("packages", way.name, area)
        if settled := rivals.settle(own, _LEAST_ADDED):
            yield from _lessons(survey, area, topic, what, own, *settled)


def _lessons(
    survey: Survey, area: Area, topic: str, what: str, ways: list[Way], leader: Way, takeovers: list[rivals.Takeover]
) -> Iterator[Lesson]:
    total, sizes = len({user for way in ways for user in way.users}), {file.path: file.lines for file in area.files}
    text = f"The {what}{area.where} is `{leader.name}`"
    is_weak = len(leader.users) < max(_LEAST_USERS, _LEAST_SHARE * total) and not takeovers
    if wrapper := _wrapper(survey, topic, leader):
        text += f", through {wrapper.id}, which {counted(len(wrapper.users), 'file')} import"
        is_weak = is_weak and len(wrapper.users) < total
    else:
        text += f", in {len(leader.users):,} of the {total:,} files{area.sampled} that use any"
    shown = wrapper or leader
    telling = {path: place for path, place in shown.users.items() if _TELLING.search(path) and "index." not in path}
    shown = replace(shown, users=telling or shown.users)
    example = rivals.best_example(survey, shown, [each.old for each in takeovers], sizes)
    example = example if wrapper or not example else _first_use(survey, area, example.path, leader.name)
    lesson = survey.lesson(
        area,
        topic,
        leader.name,
        text,
        example,
        then=rivals.warning(takeovers, "file"),
        proposed=is_weak,
        **rivals.dates(leader, takeovers),
    )
    yield lesson
    # Whether a library is on its way out is for migrations to say: a newer rival alone does not end it.
    past = rivals.past_lessons(survey, area, lesson, takeovers, what)
    yield from (each for each in past if each.kind == "convention")


def _wrapper(survey: Survey, topic: str, library: Way) -> Way | None:
    """A module that is named for the job, and that far more files import than do the library."""
    graph, found = survey.graph, []
    for path in filter(_WRAPPERS[topic].search, library.users):
        edges = [edge for edge in graph.edges_into_file(path) if edge.path != path and not graph.is_test(edge.path)]
        edges = [edge for edge in edges if is_habitual(edge.path)]
        edges.sort(key=lambda edge: (edge.kind != "imports", -edge.line))
        found.append(Way(path, path, {edge.path: Place(edge.path, edge.line) for edge in edges}))
    best = max(found, key=lambda way: len(way.users), default=None)
    return best if best and len(best.users) > max(2 * len(library.users), _LEAST_USERS) else None


def _first_use(survey: Survey, area: Area, path: str, library: str) -> Place:
    """The line that first uses what a file imports from a library. Failing that, the import."""
    packages, text = tuple(area.usage.import_names(library)), survey.text(path)
    names = [each.local for each in area.usage.imports(text) if each.module.startswith(packages) and each.local]
    code = survey.code(path, area.usage)
    if found := re.search(rf"(?<![\w$.])(?:{'|'.join(map(re.escape, names or packages))})\b", code):
        return Place(path, line_at(code, found.start()))
    return Place(path, line_at(text, max(*(text.find(package) for package in packages), 0)))
