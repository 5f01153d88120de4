"""List commits, and read their messages without the people in them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tenure.model.history import Commit
from tenure.model.secrets import redact
from tenure.model.times import LAST_SECOND, instant_of
from tenure.repo.history_objects import Objects

_LONGEST_MESSAGE = 20_000
_LONGEST_SUBJECT = 500

_PERSON_LINE = re.compile(
    r"(?im)^[ \t*>-]{0,8}(?:[a-z -]{2,30}[- ](?:by|with)|b?cc|(?:co-?)?authors?|committer|reviewers?|thanks(?:-to)?)"
    r":[ \t].*\n?"
)
_PERSON_TRAILER = re.compile(r"(?m)^[A-Za-z-]{2,30}: [^<>\n]{0,100}<[^\s<>@]+@[^\s<>]+>[ \t]*(?:\n|\Z)")
_ADDRESS = re.compile(r"<?(?<![\w.+%\[\]-])[\w.+%\[\]-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w-])>?")
_NO_ADDRESS = re.compile(r"git@.*|.*@\d+x\.\w+|.*@v?\d+\.[\w.-]*")  # a remote, an image, a version
_FORK = re.compile(r"^(Merge pull request #\d+) (?:from|in) .*")
_PULL_REQUEST = re.compile(
    r"^Merge (?:pull request|PR) #(\d{1,9})\b|^Merged PR (\d{1,9}):"
    r"|\((?:pull request )?[#!](\d{1,9})\)(?: ?\[[\w ]{1,20}\])?\.?$"
)
_MERGE_REQUEST = re.compile(r"(?m)^See merge request \S*!(\d{1,9})\s*$")


class Link(NamedTuple):
    """A commit's place in history."""

    hash: str
    parents: Sequence[str]
    seconds: int


def newest_commits(objects: Objects, most: int) -> list[str]:
    return objects.run("rev-list", f"--max-count={most}", objects.head).decode().split()


def list_commits(objects: Objects, known: Iterable[str] = ()) -> list[Link]:
    """The commits that HEAD reaches and the known ones do not, parents first."""
    options = ("--topo-order", "--reverse", "--timestamp", "--parents", "--ignore-missing", "--stdin")
    printed = objects.run("rev-list", *options, asked=[objects.head, *(f"^{hash}" for hash in known)])
    rows = map(str.split, printed.decode().splitlines())
    return [Link(hash, parents, min(int(seconds), LAST_SECOND)) for seconds, hash, *parents in rows]


def read_commits(objects: Objects, hashes: Iterable[str]) -> list[Commit]:
    return _logged(objects, "--no-walk=unsorted", "--stdin", asked=hashes)


def last_change(objects: Objects, path: str) -> Commit | None:
    """The newest commit that changed a file or folder."""
    return next(iter(_logged(objects, "--max-count=1", objects.head, "--", f":(literal){path}")), None)


def without_addresses(text: str) -> str:
    if "@" not in text:
        return text
    return _ADDRESS.sub(lambda found: found[0] if _NO_ADDRESS.fullmatch(found[0]) else "[address]", text)


def parse_commit(hash: str, parents: Sequence[str], seconds: int, message: str) -> Commit:
    if len(message) > _LONGEST_MESSAGE:  # trailers are at the end
        half = _LONGEST_MESSAGE // 2
        message = redact(message[: half * 2])[:half].rpartition("\n")[0] + "\n" + message[-half:].partition("\n")[2]
    subject, _, body = redact(message).replace("\r\n", "\n").strip().partition("\n")
    if ":" in body:
        body = _PERSON_TRAILER.sub("", _PERSON_LINE.sub("", body))
    subject = _FORK.sub(r"\1", without_addresses(subject).strip())[:_LONGEST_SUBJECT]
    found = _PULL_REQUEST.search(subject) or _MERGE_REQUEST.search(body)
    pr = found[found.lastindex or 1] if found else None
    return Commit(hash, tuple(parents), instant_of(seconds), subject, without_addresses(body).strip(), pr)


def _logged(objects: Objects, *arguments: str, asked: Iterable[str] = ()) -> list[Commit]:
    # Git stops printing a message at a zero byte, so none can be inside one.
    printed = objects.run("log", "-z", "--encoding=UTF-8", "--format=0%ct %H %P%n%B", *arguments, asked=asked)
    commits = []
    for entry in printed.decode(errors="replace").split("\0")[:-1]:
        header, _, message = entry.partition("\n")
        seconds, hash, *parents = header.split()
        commits.append(parse_commit(hash, parents, int(seconds) if seconds.isdigit() else 0, message))
    return commits
