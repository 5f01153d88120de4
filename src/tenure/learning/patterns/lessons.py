"""Every pattern of every area."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tenure.learning.patterns import auth
from tenure.learning.patterns.errors import error_lessons
from tenure.learning.patterns.libraries import library_lessons
from tenure.learning.patterns.notes import LIBRARIES
from tenure.learning.patterns.style import style_lessons
from tenure.learning.patterns.survey import Survey
from tenure.learning.source import Study
from tenure.model.lessons import Lesson


def learn(study: Study) -> Iterator[Lesson]:
    survey = Survey(study)
    finders = (auth.auth_lessons, library_lessons, error_lessons, style_lessons)
    lessons = [(area, lesson) for area in survey.areas for find in finders for lesson in find(survey, area)]
    scopes = defaultdict(set)
    for area, lesson in lessons:
        scopes[lesson.topic].add(tuple(area.scope))
    for area, lesson in lessons:
        # What only one area does at all needs no scope, and a decision written without one then replaces it.
        is_sole = lesson.topic in (auth.TOPIC, *LIBRARIES) and len(scopes[lesson.topic]) == 1
        yield replace(lesson, scope=()) if is_sole and lesson.scope == area.scope else lesson
