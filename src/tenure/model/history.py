"""Commits, as learning reads them. Authors are never read."""

from collections.abc import Sequence
from typing import NamedTuple


class Commit(NamedTuple):
    hash: str
    parents: Sequence[str]
    time: str
    """The committer's, as an instant."""
    subject: str
    body: str
    """Without the trailers that name people, and without e-mail addresses."""
    pr: str | None = None
    """The number of the pull request that brought it in."""


class Hunk(NamedTuple):
    """One run of changed lines, with no context."""

    old_line: int
    new_line: int
    removed: Sequence[str]
    added: Sequence[str]


class FileChange(NamedTuple):
    """One file in a commit. A side on which the file does not exist has an empty path and blob id."""

    old_path: str
    path: str
    old_blob: str
    blob: str
    hunks: Sequence[Hunk]


class Version(NamedTuple):
    """A file as a commit left it. The blob id is empty if the commit deleted it."""

    commit: Commit
    path: str
    blob: str
