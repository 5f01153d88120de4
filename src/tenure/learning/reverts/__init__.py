"""Rejected approaches: changes that were reverted, and have not come back."""

from collections.abc import Iterable, Sequence

from tenure.learning.source import History, ReadBlob, Source, Study
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson


def _stamp(study: Study) -> str:
    noted = study.history.stamp("reverts")
    return noted and f"{noted} {study.history.head_hash}"


def _learn(study: Study) -> Iterable[Lesson]:
    from tenure.learning.reverts.standing import standing

    return standing(study)


def _note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    from tenure.learning.reverts.claims import note

    return note(commit, changes, read)


def reverted_lines(history: History) -> dict[str, dict[str, list[str]]]:
    """By a lesson's id, and then by a file's path at HEAD: the lines of code that were taken out and are still gone."""
    from tenure.learning.reverts.standing import lines_gone

    return lines_gone(history)


SOURCE = Source(_stamp, _learn, _note)
