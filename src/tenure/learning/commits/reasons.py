"""Note the lines that a commit with a reason wrote, and find those that HEAD still has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from tenure.languages import language_of
from tenure.learning.commits import messages
from tenure.learning.commits.code import Head, code_lines, form_of, is_product
from tenure.learning.reverts.claims import claim_of
from tenure.learning.source import ReadBlob, Study
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson

# The reason for a wider change than this says little about any one symbol.
_MOST_FILES = 8
_MOST_LINES = 200
_MOST_LINES_UNEXPLAINED = 40
_MOST_SYMBOLS = 8

_CHORE = re.compile(
    r"(?i)(?:docs?|style|tests?|ci|chore\((?:deps[\w-]*|release)\)|build\(deps[\w-]*\))(?:\([^()]*\))?!?:"
    r"|(?:bump|release|merge|wip|fixup!|squash!|v?\d+\.\d+"
    r"|(?:re)?format|lint|prettier|pep ?8|flake8|version|undo)(?![\w-])"
    r"|.{0,40}\b(?:typos?|whitespace|code style|linting|linter|pre-commit|docstrings?|spelling)\b"
    r"|(?:update|upgrade) .{1,80} (?:from|to) v?\d+\.\d"
)
_FIX = re.compile(r"(?i)(?:[\w./-]{1,30}: )?(?:(?:bug|hot)?fix(?:e[sd]|ing)?|correct(?:ed)?|repair)\b")


def note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    """The reason, and by file the keys of each line of code that is new."""
    own = [
        change for change in changes if change.hunks and is_product(change.path) and "/migrations/" not in change.path
    ]
    if not own or len(own) > _MOST_FILES or _CHORE.match(commit.subject):
        return None
    if sum(len(hunk.added) for change in own for hunk in change.hunks) > 2 * _MOST_LINES:
        return None
    why, is_explicit = messages.reason(commit.body)
    is_explicit |= messages.has_reason(commit.subject)
    if not (is_explicit or messages.adds_to(commit.subject, why)) or ((claim := claim_of(commit)) and claim.is_sure):
        return None
    moved = {form_of(line) for change in changes for hunk in change.hunks for line in hunk.removed}
    files = {change.path: keys for change in own if (keys := _new_lines(change, moved, read))}
    most = _MOST_LINES if is_explicit else _MOST_LINES_UNEXPLAINED
    return {"why": why, "files": files} if 0 < sum(map(len, files.values())) <= most else None


def _new_lines(change: FileChange, moved: set[str], read: ReadBlob) -> list[list[int]]:
    added = {hunk.new_line + at for hunk in change.hunks for at in range(len(hunk.added))}
    lines = code_lines(read(change.blob)) if added else []
    forms, places = Counter(line.form for line in lines), Counter((line.form, line.above) for line in lines)
    # A line that the file has twice could later be taken for its twin.
    return [
        list(line.keys[: 2 if forms[line.form] == 1 else 1])
        for line in lines
        if line.number in added
        and places[line.form, line.above] == 1
        and (line.form not in moved or forms[line.form] > 1)
    ]


def learn(study: Study) -> Iterator[Lesson]:
    head = Head(study)
    claimed: set[tuple[str, int]] = set()
    subjects: set[str] = set()
    for commit, noted in reversed(study.history.notes("commits")):
        about = _bearers(head, commit, noted, claimed)
        text = messages.title(commit.subject)
        subject = f"commit {text} {noted['why'][:60]}"
        if about and text and subject not in subjects:
            subjects.add(subject)
            yield Lesson(
                kind="fix" if _FIX.match(text) else "decision",
                subject=subject,
                text=text,
                why=noted["why"] or None,
                about=about,
                evidence=messages.evidence(commit),
                recorded_at=commit.time,
                background=True,
            )


def _bearers(head: Head, commit: Commit, noted: Any, claimed: set[tuple[str, int]]) -> list[str]:
    """The symbols that have the commit's lines, if most of them are left. Of two commits, the later has a line."""
    left, written = 0, sum(map(len, noted["files"].values()))
    found = []
    for path, lines in noted["files"].items():
        file = head.file(path, commit.hash)
        numbers = [number for keys in lines if (number := file.find(keys)) and (file.path, number) not in claimed]
        claimed.update((file.path, number) for number in numbers)
        left += len(numbers)
        if 2 * len(numbers) > len(lines):
            found += [(file, number) for number in numbers]
    if 2 * left <= written:
        return []
    bearers = Counter[str]()
    for file, number in found:
        if not language_of(file.path):
            bearers[file.path] += 1
        elif symbol := file.symbol_at(number):
            bearers[symbol.id] += 1
    return [name for name, _ in bearers.most_common(_MOST_SYMBOLS)]
