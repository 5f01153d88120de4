"""Paths in rule files that are not there.

Much that looks like a path is none: a module, a route, a ref, an example, another repository's file. So the test is
history: the project had the path, and has lost it.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from tenure.checks.drift.mentions import Mention
from tenure.checks.drift.past import Past
from tenure.memory.scopes import enclosing
from tenure.model.facts import plain
from tenure.model.findings import Finding
from tenure.repo.files import ignored_among
from tenure.repo.paths import existing_path

_LONGEST_PATH = 300
_PATH = re.compile(r"(?:\.\.?/)*[\w.][\w.@+/\[\]()-]*")
_SUFFIX = re.compile(r"\w\.[a-z][a-z0-9]{0,5}$")
_PLACE_IN_FILE = re.compile(r"(?:::[\w.:\[\]-]+|:[\w-]+(?:\(\))?|#[\w-]+)$")
_MADE_UP = re.compile(
    r"(?i)(?<![a-z])(?:foo|bar|baz|my|your|some|example|new|name|path|x+|y{4}|n{3,}|file|feature|specific)(?![a-z])|(?-i:Name|Here)|\.\.\."
)
_MAY_NOT_EXIST = re.compile(
    r"(?i)\b(?:e\.g|eg|example|such as|like|creat\w+|generat\w+|new|add\w*|writ\w+|output\w*|sav\w+|produc\w+"
    r"|if|optional\w*|planned|future|todo|will|would|repo|repository|branch|upstream|cop(?:y|ied)"
    r"|mkdir|touch|put|place)\b|\u2192"
)
_MOST_MOVES = 10


class _Names:
    """Files and their folders, by the last part of their paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.files = set(paths)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in {each for file in self.files for each in enclosing(file)}:
            self._by_name[posixpath.basename(path)].add(path)

    def ending(self, tail: str) -> list[str]:
        return sorted(
            path for path in self._by_name.get(posixpath.basename(tail), ()) if f"/{path}".endswith(f"/{tail}")
        )


class _Paths:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._now = _Names(past.present)
        self._stems = _Names(posixpath.splitext(path)[0] for path in past.present)

    @cached_property
    def _gone(self) -> _Names:
        return _Names(self._past.deleted)

    def finding(self, mention: Mention, written: str) -> Finding | None:
        folders = dict.fromkeys([posixpath.dirname(mention.file.path), mention.file.folder, ""])
        places = [posixpath.normpath(posixpath.join(folder, written)) for folder in folders]
        places = [place for place in places if not place.startswith("../") and place not in (".", "..")]
        if not places or any(existing_path(self._past.project, place) for place in places):
            return None
        tail = re.sub(r"^(?:\.\.?/)+", "", written).rstrip("/")
        lost = [place for place in places if place in self._gone.ending(place)]
        # A path from the root that has moved below another folder still ends as it did.
        is_anchored = bool(lost) and (mention.form == "link" or (bool(_SUFFIX.search(tail)) and "/" in tail))
        if not is_anchored and (self._now.ending(tail) or self._stems.ending(tail)):
            return None
        if lost := lost or [path for path in self._gone.ending(tail) if path.startswith(mention.file.folder)]:
            found = self._lost(mention, written, lost)
        else:
            found = self._never_there(mention, written, places)
        return (
            None
            if found and ignored_among(self._past.project, [*places, *(f"{p}/x" for p in places), *lost])
            else found
        )

    def _lost(self, mention: Mention, written: str, lost: list[str]) -> Finding | None:
        deleted = self._past.deleted
        inside = [
            (when[1], path, file)
            for file, when in deleted.items()
            for path in lost
            if f"{file}/".startswith(f"{path}/")
        ]
        time, path, file = max(inside)
        is_specific = (
            "/" in written.strip("./") and not _MAY_NOT_EXIST.search(mention.sentence) and not mention.is_warned_off
        )
        searched = written.rstrip("/").rpartition("/")[2] if mention.form == "tree" else written
        if not is_specific and time < self._past.written(mention, searched)[1]:
            return None
        commit = deleted[file][0]
        when = f" in commit {commit[:10]}" if commit else ""
        if now := self._followed(path, [each for at, folder, each in inside if folder == path and at == time]):
            if plain(now) in mention.sentence:
                return None
            return mention.finding("missing-path", f"{plain(written)} was moved{when}. Write {plain(now)} instead.")
        return mention.finding("missing-path", f"{plain(written)} was removed{when}. Update or delete the mention.")

    def _followed(self, path: str, files: list[str]) -> str:
        """Where a file is now. A folder is where most of its last files went."""
        places: Counter[str] = Counter()
        for file in files:
            now, below = file, file.removeprefix(path)
            for _ in range(_MOST_MOVES):
                if now in self._past.deleted:
                    now = self._past.renames(self._past.deleted[now][0]).get(now, "")
            if now in self._now.files and now.count("/") >= below.count("/"):
                places[now.rsplit("/", below.count("/"))[0] + "/" * bool(below)] += 1
        place, count = max(places.items(), key=lambda item: item[1], default=("", 0))
        return place if 2 * count >= len(files) else ""

    def _never_there(self, mention: Mention, written: str, places: list[str]) -> Finding | None:
        """Weaker evidence, so it must be a file in a folder that the project has, and be spoken of as existing."""
        if mention.form in ("tree", "word") or not _SUFFIX.search(written) or _MADE_UP.search(written):
            return None
        if mention.is_warned_off or _MAY_NOT_EXIST.search(mention.sentence):
            return None
        folders = [posixpath.dirname(place) for place in places if "/" in written.removeprefix("./")]
        if mention.form == "link" or any(folder and folder in self._now.ending(folder) for folder in folders):
            namesakes = self._now.ending(posixpath.basename(written))
            remedy = f"There is {plain(namesakes[0])}." if len(namesakes) == 1 else "Correct or delete it."
            return mention.finding("missing-path", f"{plain(written)} does not exist. {remedy}", "note")
        return None


def missing_paths(past: Past, mentions: Sequence[Mention]) -> Iterator[Finding]:
    named = [
        (mention, written) for mention in mentions if not mention.is_history for written in _written_paths(mention)
    ]
    if named:
        paths = _Paths(past)
        yield from filter(None, (paths.finding(mention, written) for mention, written in named))


def _written_paths(mention: Mention) -> Iterator[str]:
    words = [unquote(mention.text).lstrip("/")] if mention.form == "link" else mention.text.split()
    for before, word in zip(["", *words], words, strict=False):
        if len(word) > _LONGEST_PATH:
            continue
        word = _PLACE_IN_FILE.sub("", word.strip("\"',;"))
        # Of a glob, the folders before its first wildcard.
        word = re.sub(r"(?<=/)[^/]*[*{<].*", "", word)
        is_output = before in (">", ">>", "-o", "--output", "--out", "mkdir", "-p", "touch", "-rf", "rm")
        if _PATH.fullmatch(word) and not is_output and ("/" in word or _SUFFIX.search(word) or mention.form == "tree"):
            yield word
