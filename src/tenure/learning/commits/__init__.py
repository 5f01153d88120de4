"""Why the code is as it is: commit messages that give a reason, tied to the code that still bears their change."""

from collections.abc import Iterable, Sequence

from tenure.learning.source import ReadBlob, Source, Study
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson


def _stamp(study: Study) -> str:
    noted = study.history.stamp("commits")
    return noted and f"{noted} {study.history.head_hash}"


def _learn(study: Study) -> Iterable[Lesson]:
    from tenure.learning.commits.reasons import learn

    return learn(study)


def _note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    from tenure.learning.commits.reasons import note

    return note(commit, changes, read)


SOURCE = Source(_stamp, _learn, _note)
