"""The rules that people wrote for coding agents."""

from collections.abc import Iterable, Sequence
from zlib import crc32

from tenure.learning.rule_files.files import rule_files
from tenure.learning.source import ReadBlob, Source, Study
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson


def _stamp(study: Study) -> str:
    found = rule_files(study.project, study.graph.listing.paths)
    return f"{crc32(ascii(found).encode())} {study.history.stamp('rule_files')}" if found else ""


def _learn(study: Study) -> Iterable[Lesson]:
    found = rule_files(study.project, study.graph.listing.paths, study.warn)
    if not found:
        return []
    from tenure.learning.rule_files.lessons import lessons

    return lessons(study, found)


def _note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    """Such a commit may give a rule its date. Any Markdown file may be included in a rule file."""
    return any(change.path.endswith((".md", ".mdc", "rules")) for change in changes) or None


SOURCE = Source(_stamp, _learn, _note)
