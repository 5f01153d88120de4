"""Tell a revert by its message, and note what it took out and what it put back."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tenure.learning.commits.code import Line, code_lines, is_product, names_in
from tenure.learning.commits.messages import title
from tenure.learning.source import ReadBlob
from tenure.model.history import Commit, FileChange

_MOST_FILES = 20
_MOST_LINES = 60

_MENTION = re.compile(r"(?i)revert|reappl|roll(?:ed|ing)?[ -]?back|back(?:ed|ing)?[ -]?out|undo|undid")
_PREFIX = r"(?:\[[^\]]{1,30}\]:? ?|[\w#./ -]{1,20}(?:\([^()]{0,30}\))?!?: |[A-Z]{2,10}-\d+ |#?\d+ - )?"
_QUOTED = re.compile(rf"""(?i){_PREFIX}(revert|reapply)(?:ed|s)?:? (?:"(.*)"|"(.*)|'(.*)'$)""")
_VERB = re.compile(
    rf"(?i){_PREFIX}?(?:partial(?:ly)? )?(?:(?P<sure>revert(?:ed|s|ing)?)(?:\([^()]*\))?!?|roll(?:ed|ing)?[ -]?back"
    r"|back(?:ed|ing)?[ -]?out|undo|undid)(?::|\b)(?![_(.-]\w) ?(?P<what>.*)"
)
_ALSO = re.compile(r"(?i)(?:,| and|;|\.) +revert(?:ed)? (?!to\b|back\b)(?P<what>.+)")
_HASH = r"\b(?=[a-f]*\d)([0-9a-f]{7,64})\b"
_SAYS_SO = r"(?im)(?:^|(?<=\. ))(?:this (?:commit |PR |partially )?)?revert(?:s|ed)? "
_NAMES_COMMIT = re.compile(rf"{_SAYS_SO}(?:[^\n]{{0,80}}?\s)??{_HASH}")
_NAMES_PULL_REQUEST = re.compile(rf"{_SAYS_SO}(?:PR |pull request )?(?:[\w.-]+/[\w.-]+)?#(\d{{1,9}})\b")


class Claim(NamedTuple):
    """What a message says that its commit reverts."""

    tried: str
    """The change, in words. Empty if only the reverted commit can tell."""
    is_quoted: bool
    """Whether `tried` is the reverted commit's subject."""
    is_sure: bool
    """False for words that have other uses, such as "rollback", and for a revert among other changes."""
    commits: Sequence[str]
    pr: str | None


def claim_of(commit: Commit) -> Claim | None:
    if not _MENTION.search(commit.subject) and "evert" not in commit.body:
        return None
    subject = title(commit.subject)
    # A squash lists its steps, and a revert among them undid nothing that had landed.
    body = re.split(r"(?m)^\* ", commit.body)[0] if not _VERB.match(subject) else commit.body
    commits = _NAMES_COMMIT.findall(body)
    pr = next(iter(_NAMES_PULL_REQUEST.findall(body)), None)
    if quoted := _QUOTED.match(subject):
        tried = quoted[quoted.lastindex or 2]
        return Claim(f'Revert "{tried}"' if quoted[1].lower() == "reapply" else tried, True, True, commits, pr)
    if verb := _VERB.match(subject) or _ALSO.search(subject):
        what = verb["what"].strip(" :-")
        commits = commits or re.findall(_HASH, what)
        pr = pr or next(iter(re.findall(r"#(\d{1,9})\b", what)), None)
        is_sure = bool(verb.groupdict().get("sure") or commits)
        return Claim(what, False, is_sure, commits, pr)
    return Claim("", False, True, commits, pr) if commits or pr else None


def note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    claim = claim_of(commit) if len(commit.parents) == 1 else None
    if claim is None:
        return None
    own = [change for change in changes if change.hunks and is_product(change.path or change.old_path)]
    own.sort(key=lambda change: -sum(len(hunk.added) + len(hunk.removed) for hunk in change.hunks))
    files = [file for change in own[:_MOST_FILES] if (file := _file(change, read))]
    moves = [change[:2] for change in changes if change.old_path not in ("", change.path) and is_product(change.path)]
    return {"claim": claim, "files": files, "moves": moves[:_MOST_FILES]}


def _file(change: FileChange, read: ReadBlob) -> dict[str, Any] | None:
    before, after = code_lines(read(change.old_blob)), code_lines(read(change.blob))
    if [line.form for line in before] == [line.form for line in after]:
        return None
    out, back = _only_in(before, after), _only_in(after, before)
    names_before, names_after = names_in(before), names_in(after)
    hunks = change.hunks[:_MOST_LINES]

    def keys_at(spots: Iterable[int]) -> list[tuple[int, int]]:
        places = (bisect_right(after, spot, key=lambda line: line.number) for spot in spots)
        return [after[place - 1].keys for place in places if place]

    return {
        "path": change.path or change.old_path,
        "blob": change.blob,
        "is_deleted": not change.path,
        "out": [line.text for line in out],
        "back": [line.text for line in back],
        "names_out": sorted(names_in(out) - names_after)[:_MOST_LINES],
        "names_back": sorted(names_in(back) - names_before)[:_MOST_LINES],
        "at": keys_at(hunk.new_line for hunk in hunks),
        "before": keys_at(hunk.new_line - bool(hunk.added) for hunk in hunks),
    }


def _only_in(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    forms = {line.form for line in others}
    return list({line.form: line for line in lines if line.form not in forms}.values())[:_MOST_LINES]
