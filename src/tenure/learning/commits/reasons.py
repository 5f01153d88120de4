"""Note the lines that a commit with a reason wrote, and find those that HEAD still has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from tenure.languages import language_of
from tenure.learning.commits import messages
from tenure.learning.commits.code import Head, HeadFile, code_lines, forms_of, is_product
from tenure.learning.reverts.claims import claim_of
from tenure.learning.source import ReadBlob, Study
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson

# The reason for a wider change than this says little about any one symbol.
_MOST_FILES = 8
_MOST_LINES = 200
_MOST_LINES_UNEXPLAINED = 40
_MOST_SYMBOLS = 5

_CHORE = re.compile(
    r"(?i)(?:docs?|style|tests?|ci|chore\(release\))(?:\([^()]*\))?!?:"
    r"|(?:wip|fixup!|squash!|(?:release |version )?v?\d+\.\d+[.\d]*|reformat|lint|prettier|pep ?8|flake8|undo)(?![\w-])"
    r"|merge (?:branch|remote|pull|\S+ into)\b|.{0,40}\b(?:typos?|code style|linting|pre-commit|docstrings?|spelling)\b"
    r"|(?:.{0,25}: )?(?:bump|update) .{1,80} from \W{0,2}v?\d+\.\d+\.\d"
    r"|(?:.{0,25}: )?(?:bump|update) (?:the \S+ group|dependency)"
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
    why = "" if why.rstrip(".") in commit.subject else why
    is_explicit = (is_explicit and bool(why)) or messages.has_reason(commit.subject)
    if not (is_explicit or messages.adds_to(commit.subject, why)) or ((claim := claim_of(commit)) and claim.is_sure):
        return None
    moved = set(forms_of([line for change in changes for hunk in change.hunks for line in hunk.removed]))
    files = {change.path: keys for change in own if (keys := _new_lines(change, moved, read))}
    most = _MOST_LINES if is_explicit else _MOST_LINES_UNEXPLAINED
    return {"why": why, "files": files} if 0 < sum(map(len, files.values())) <= most else None


def _new_lines(change: FileChange, moved: set[bytes], read: ReadBlob) -> list[list[int]]:
    added = {hunk.new_line + at for hunk in change.hunks for at in range(len(hunk.added))}
    lines = code_lines(read(change.blob)) if added else []
    forms, places = Counter(line.form for line in lines), Counter((line.form, line.above, line.owner) for line in lines)
    # A line that the file has twice could later be taken for its twin.
    return [
        list(line.keys[: 2 if forms[line.form] == 1 else 1])
        for line in lines
        if line.number in added
        and places[line.form, line.above, line.owner] == 1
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
                about=list(about),
                fingerprints={name: fingerprint for name, fingerprint in about.items() if fingerprint},
                evidence=messages.evidence(commit),
                recorded_at=commit.time,
                background=True,
            )


def _bearers(head: Head, commit: Commit, noted: Any, claimed: set[tuple[str, int]]) -> dict[str, str]:
    """The symbols that have the commit's lines, with their fingerprints, if most of those lines are left."""
    left, written = 0, sum(map(len, noted["files"].values()))
    found = []
    for path, lines in noted["files"].items():
        file = head.file(path, commit.hash)
        placed = file.memo(f"reason {commit.hash} {path}", partial(_placed, file, lines)) if file.exists else []
        # Of two commits that wrote the same line, the later has it.
        placed = [each for each in placed if (file.path, each[0]) not in claimed]
        claimed.update((file.path, number) for number, _, _ in placed)
        left += len(placed)
        if 2 * len(placed) > len(lines):
            found += [(name, fingerprint) for _, name, fingerprint in placed if name]
    return dict(each for each, _ in Counter(found).most_common(_MOST_SYMBOLS)) if 2 * left > written else {}


def _placed(file: HeadFile, lines: Sequence[Sequence[int]]) -> list[tuple[int, str, str]]:
    """The number of each line that is left, and what it is part of: a symbol, or else a file that has none."""
    placed = []
    for number in filter(None, map(file.find, lines)):
        symbol = file.symbol_at(number)
        name = symbol.id if symbol else "" if language_of(file.path) else file.path
        placed.append((number, name, symbol.fingerprint if symbol else ""))
    return placed
