"""Deprecations: what the code marks as deprecated, since when, what to use instead, and where it is still used."""

from collections.abc import Iterable, Sequence

from tenure.learning.source import ReadBlob, Source, Study
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson


def _stamp(study: Study) -> str:
    return f"{study.graph.stamp} {study.history.stamp('deprecations')} {len(study.history.gaps)}"


def _learn(study: Study) -> Iterable[Lesson]:
    from tenure.learning.deprecations.lessons import lessons

    return lessons(study)


def _note(commit: Commit, changes: Sequence[FileChange], read_blob: ReadBlob) -> object:
    from tenure.learning.deprecations.notes import note

    return note(commit, changes, read_blob)


SOURCE = Source(_stamp, _learn, _note)
