"""A fact as it is learned from the repository, before it joins memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tenure.model.events import marked_id
from tenure.model.facts import Evidence, Kind
from tenure.model.history import Commit

LEARNED = "learned"
"""The origin of every learned fact."""

_MARK = "l"
"""Starts a learned fact's id. The ids that Tenure gives to written facts never have this letter."""


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """Times are instants (see `times`). The other fields mean what they do in a `Fact`."""

    kind: Kind
    subject: str
    """With `kind`, it makes the id, which events may name. So it must outlast a rebuild, a rebase and a squash: no
    commit hash, line number or count. For a deprecation it is the name of the old thing."""
    text: str
    why: str | None = None
    topic: str | None = None
    value: str | None = None
    about: Sequence[str] = ()
    replacement: str | None = None
    pattern: str | None = None
    scope: Sequence[str] = ()
    evidence: Sequence[Evidence] = ()
    """The first of each type is the lesson's own source."""
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of the symbols in `about`, if the lesson is stale once one of them changes."""
    recorded_at: str
    """The time of the commit that it was learned from; of the file, if no commit has it."""
    valid_from: str | None = None
    """If it is not `recorded_at`."""
    valid_to: str | None = None
    """When it stopped holding, if it has."""
    superseded_by: str | None = None
    """The id of the lesson that took its place."""
    proposed: bool = False
    """The evidence is weak."""
    background: bool = False
    """It answers questions, but is never volunteered in a brief or a plain listing."""

    @property
    def id(self) -> str:
        return lesson_id(self.kind, self.subject)


def cited(commit: Commit | None) -> list[Evidence]:
    """A commit, and its pull request if it has one."""
    if commit is None:
        return []
    return [Evidence("commit", commit.hash), *([Evidence("pr", commit.pr)] if commit.pr else [])]


def lesson_id(kind: str, subject: str) -> str:
    return marked_id(_MARK, f"{kind} {subject}")


def is_lesson_id(name: str) -> bool:
    return name.startswith(_MARK)
