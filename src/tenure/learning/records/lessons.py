"""Join a project's decision records: which supersedes which, and from when to when each held."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from posixpath import dirname
from urllib.parse import unquote

from tenure.learning.records.parsing import Record, parse
from tenure.learning.source import Study
from tenure.memory.anchors import looks_like_code
from tenure.memory.evidence import citations_in
from tenure.model.errors import TenureError
from tenure.model.facts import Evidence, Kind
from tenure.model.history import Commit, Version
from tenure.model.lessons import Lesson, cited, lesson_id
from tenure.model.times import NEVER, clock, day, shifted
from tenure.repo import files, refs
from tenure.repo.paths import existing_path

_MOST_VERSIONS = 30
_MOST_NAMES = 5


class _File:
    """A record with its past."""

    def __init__(self, study: Study, path: str, record: Record) -> None:
        self.study, self.path, self.record = study, path, record
        self.stem = _stem(path)
        self.subject = f"record {self.stem}"
        self.successors: list[_File] = []
        self.predecessors: list[_File] = []

    @property
    def kind(self) -> Kind:
        return "rejected" if self.record.status == "rejected" else "decision"

    @cached_property
    def source(self) -> Commit | None:
        """The first commit in which it was more than a proposal; if there is none, the first."""
        settled = (commit for commit, then in self._past() if then.status != "proposed")
        if self.record.status != "proposed" and (commit := next(settled, None)):
            return commit
        return self._versions[0].commit if self._versions else self.study.history.last_commit(self.path)

    @cached_property
    def recorded_at(self) -> str:
        return self.source.time if self.source else refs.modified_at(self.study.project, self.path)

    @cached_property
    def start(self) -> str:
        """Whatever it says itself, it held by the time that another record gave way to it."""
        arrived = self._versions[0].commit.time if self._versions else NEVER
        marks = [each.ending.time for each in self.predecessors if each.ending and each.ending.time >= arrived]
        start, mark = self._own_start(), min(marks, default=NEVER)
        return mark if day(mark) < day(start) else start

    def _own_start(self) -> str:
        """The date in the text, unless that was edited later, or is earlier than that of what it supersedes."""
        stated = self.record.day
        if stated > day(shifted(self.recorded_at, days=1)):
            stated = next((then.day for commit, then in self._past() if commit == self.source), stated)
        is_mistyped = any(stated < each.record.day <= day(each.recorded_at) for each in self.predecessors)
        if not stated or stated > day(clock()) or (is_mistyped and self.source):
            return self.recorded_at
        return _instant(stated)

    @cached_property
    def ending(self) -> Commit | None:
        """The commit since which it has said that it is over."""
        ending = None
        for commit, then in self._past() if self.record.status == "ended" else ():
            ending = (ending or commit) if then.status == "ended" else None
        return ending

    @property
    def end(self) -> str | None:
        """Where there is a successor, that one's start is the end."""
        if self.successors or self.record.status != "ended":
            return None
        if self.record.last_day:
            return max(self.start, _instant(self.record.last_day))
        return max(self.start, self.ending.time if self.ending else self._last_changed())

    def _last_changed(self) -> str:
        history = self.study.history
        is_committed = history.blob(history.blob_at_head(self.path)) == files.read_file(self.study.project, self.path)
        commit = history.last_commit(self.path) if is_committed else None
        return commit.time if commit else refs.modified_at(self.study.project, self.path)

    @cached_property
    def _versions(self) -> Sequence[Version]:
        """The first and the last few, if there are many."""
        versions, half = self.study.history.versions(self.path), _MOST_VERSIONS // 2
        return [*versions[:half], *versions[half:][-half:]]

    def _past(self) -> Iterator[tuple[Commit, Record]]:
        for commit, path, blob in self._versions:
            if content := self.study.history.blob(blob):
                with suppress(TenureError):
                    yield commit, parse(path, content)


def learn(study: Study, candidates: Mapping[str, bool]) -> list[Lesson]:
    found = []
    for path, is_kept in sorted(candidates.items()):
        try:
            record = parse(path, files.read_file(study.project, path))
        except TenureError as error:
            if is_kept and error.problem != "a symbolic link" and existing_path(study.project, path):
                study.warn(f"The decision record {path} was not read: {error}")
            continue
        # Elsewhere, a numbered file may be anything.
        is_record = (record.has_decision or record.status) if is_kept else (record.has_decision and record.status)
        if is_record and not record.is_template:
            found.append(_File(study, path, record))
    stems = Counter(file.stem for file in found)
    for file in found:
        if stems[file.stem] > 1:
            file.subject = f"record {file.path}"
    _join(found)
    return [_lesson(file) for file in found]


def _join(found: Sequence[_File]) -> None:
    """Either record may say that one supersedes the other. If either says "in part", the old one stays in force."""
    whole, partial = dict[tuple[_File, _File], None](), set[tuple[_File, _File]]()
    for file in found:
        for mention in file.record.mentions:
            if other := _named(mention.name, file, found):
                pair = (file, other) if mention.is_successor else (other, file)
                if mention.is_partial:
                    partial.add(pair)
                else:
                    whole[pair] = None
    for old, new in sorted(whole, key=lambda pair: pair[0].path):  # in a circle, the earlier record gives way
        holds = new.record.status not in ("proposed", "rejected")
        if holds and (old.record.status == "ended" or (old, new) not in partial) and not _leads_to(new, old):
            old.successors.append(new)
            new.predecessors.append(old)


def _leads_to(start: _File, goal: _File) -> bool:
    seen, waiting = set[_File](), [start]
    while waiting:
        seen.add(file := waiting.pop())
        waiting += [each for each in file.successors if each not in seen]
    return goal in seen


def _named(name: str, source: _File, found: Sequence[_File]) -> _File | None:
    """Links break and numbers repeat: the file's name is tried first, then its words, then its number."""
    target, _, numbered = name.partition(" ")
    stem = _stem(unquote(target).partition("#")[0].rstrip("/"))
    is_elsewhere = "://" in target
    number = None if is_elsewhere else _number(stem) or _number(numbered)
    others = [file for file in found if file is not source]
    for alike in (
        [file for file in others if file.stem == stem],
        [file for file in others if _words(stem) and _words(file.stem) == _words(stem) and not is_elsewhere],
        [file for file in others if number and _number(file.stem) == number],
    ):
        near = [file for file in alike if dirname(file.path) == dirname(source.path)] or alike
        if len(near) == 1:
            return near[0]
    return None


def _stem(path: str) -> str:
    return re.sub(r"\.[a-z]{2,8}$", "", path.rpartition("/")[2].lower())


def _number(stem: str) -> str | None:
    found = re.match(r"(?:adr[_ -]?)?(\d{1,8})(?!\d)", stem)
    return found and str(int(found[1]))


def _words(stem: str) -> str:
    return re.sub(r"^(?:adr)?[\d_ -]*", "", stem)


def _instant(day: str) -> str:
    return f"{day}T00:00:00.000000Z"


def _lesson(file: _File) -> Lesson:
    record = file.record
    title = (record.title or _words(file.stem).replace("-", " ") or file.stem).rstrip(".")
    text = f"{title}: {record.decision}" if record.decision else title
    if record.status == "rejected":
        text = f"Rejected proposal: {title}"
    successor = min(file.successors, key=lambda each: (each.start, each.path), default=None)
    evidence = [Evidence("file", file.path), *cited(file.source)]
    named = citations_in(f"{record.decision} {record.why}")
    evidence += [Evidence(**each) for each in named if each["type"] == "ticket" and not each["ref"].startswith("ADR")]
    return Lesson(
        kind=file.kind,
        subject=file.subject,
        text=text,
        why=(record.decision if record.status == "rejected" else "") or record.why or None,
        about=_about(file.study, record.decision) if record.status != "rejected" else (),
        evidence=evidence,
        recorded_at=file.recorded_at,
        valid_from=file.start,
        valid_to=file.end,
        superseded_by=lesson_id(successor.kind, successor.subject) if successor else None,
        proposed=record.status == "proposed" and not successor,
    )


def _about(study: Study, decision: str) -> list[str]:
    """The symbols and files that a decision names in backticks."""
    names = []
    for written in re.findall(r"`([\w./:-]{3,200})(?:\(\))?`", decision):
        if looks_like_code(written):
            found = study.graph.find(written)
            names += [found[0].id if len(found) == 1 else existing_path(study.project, written)]
    return list(dict.fromkeys(filter(None, names)))[:_MOST_NAMES]
