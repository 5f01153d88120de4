"""Open the history that HEAD reaches. Each commit is read once in a clone, whatever is rebased or checked out."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

from tenure.learning.source import History, Source
from tenure.model.errors import GitError
from tenure.model.history import Commit, Version
from tenure.model.progress import Progress, silent
from tenure.repo.history_objects import Objects, head_hash
from tenure.repo.own_code import code_version
from tenure.repo.project import Project, make_private_folder
from tenure.store import index_file
from tenure.store.history_file import HistoryFile

_READERS = ("model/secrets.py", "repo/history_diffs.py", "repo/history_messages.py", "store/history_file.py")
_SHORTEST_HASH = 4


@contextmanager
def open_history(
    project: Project, sources: Mapping[str, Source], progress: Progress = silent, *, most: int | None
) -> Iterator[History]:
    """Read the new commits, unless there are more than `most`: then `gaps` says that they are unread."""
    with closing(Objects(project, head_hash(project))) as objects, ExitStack() as cleanup:
        if not objects.head:
            lack = "This branch has no commits" if project.git_dir else "This is no git repository"
            yield _Unread(objects, [f"{lack}, so there is no history to learn from."])
            return
        path = make_private_folder(project.clone_cache) / "history.db"
        version = _version(path, sources, objects)

        def opened() -> _Unread:
            file = cleanup.enter_context(closing(HistoryFile(path, version)))
            return _caught_up(file, version, objects, sources, progress, most)

        try:
            try:
                history = opened()
            except index_file.DamagedIndexError:
                cleanup.close()
                index_file.discard(path)
                history = opened()
        except GitError as error:
            history = _Unread(objects, [f"History cannot be read: {' '.join(error.remedy.split())}"])
        try:
            yield history
            history.save_memos()
        except index_file.DamagedIndexError:
            cleanup.close()
            index_file.discard(path)  # so that the next try starts afresh
            raise


def _version(path: Path, sources: Mapping[str, Source], objects: Objects) -> str:
    # With the folder's inode, a file that came inside someone's archive is not believed. Deepening a shallow clone
    # gives commits new parents.
    noting = sorted(name for name, source in sources.items() if source.note)
    code = code_version("learning", "languages"), code_version(*_READERS)
    parts = [code, path.parent.stat().st_ino, noting, sorted(objects.shallow)]
    return f"{crc32(repr(parts).encode()):08x}"


def _caught_up(
    file: HistoryFile,
    version: str,
    objects: Objects,
    sources: Mapping[str, Source],
    progress: Progress,
    most: int | None,
) -> "_Unread":
    file.pin()
    summary, arrivals = file.summary(objects.head), None
    if summary is None or most is None or 0 < summary["unread"] <= most:
        from tenure.learning.history_reading import catch_up

        file.unpin()
        summary, arrivals = catch_up(file, objects, sources, progress, most)
        file.pin()
    return _Read(objects, summary, file, version, arrivals)


class _Unread:
    """A history of which no commit has been read."""

    def __init__(self, objects: Objects, gaps: Sequence[str]) -> None:
        self._objects = objects
        self.head_hash = objects.head
        self.gaps = gaps

    @cached_property
    def head(self) -> Commit | None:
        from tenure.repo.history_messages import read_commits

        with suppress(GitError):
            if hash := self._objects.head:
                return self.commit(hash) or read_commits(self._objects, [hash])[0]
        return None

    def notes(self, source: str) -> Sequence[tuple[Commit, Any]]:
        return []

    def stamp(self, source: str) -> str:
        return ""

    def commit(self, hash: str) -> Commit | None:
        return None

    def blob(self, id: str) -> bytes | None:
        return self._objects.blob(id)

    def blob_at_head(self, path: str) -> str:
        return self._files.get(path, "")

    def last_commit(self, path: str) -> Commit | None:
        from tenure.repo.history_messages import last_change

        with suppress(GitError):
            found = last_change(self._objects, path) if self._objects.head and path else None
            return found and (self.commit(found.hash) or found)
        return None

    def versions(self, path: str) -> Sequence[Version]:
        return []

    def path_now(self, path: str, since: str) -> str:
        return path

    def memo(self, name: str, key: str, work: Callable[[], object]) -> Any:
        return json.loads(json.dumps(work()))

    def save_memos(self) -> None:
        pass

    def with_subject(self, subject: str) -> Sequence[Commit]:
        return []

    def of_pull_request(self, number: str) -> Commit | None:
        return None

    @cached_property
    def _files(self) -> dict[str, str]:
        return self._objects.files()


class _Read(_Unread):
    """The file also holds the commits of other branches, which `_arrivals` tells from those that HEAD reaches."""

    def __init__(
        self, objects: Objects, summary: Mapping[str, Any], file: HistoryFile, version: str, arrivals: bytes | None
    ) -> None:
        super().__init__(objects, summary["gaps"])
        self._summary, self._file, self._version, self._fresh_arrivals = summary, file, version, arrivals
        self._new_memos: list[tuple[str, str, str]] = []

    def notes(self, source: str) -> Sequence[tuple[Commit, Any]]:
        rows = self._file.notes(source)
        return [(self._placed(id, commit), json.loads(note)) for id, commit, note in rows if self._arrival(id)]

    def stamp(self, source: str) -> str:
        noted = self._summary["stamps"].get(source)
        return f"{self._version} {noted}" if noted else ""

    def commit(self, hash: str) -> Commit | None:
        is_hash = len(hash) >= _SHORTEST_HASH and hash.isalnum()
        found = self._reached(self._file.starting(hash.lower())) if is_hash else []
        return found[0] if len(found) == 1 else None

    def last_commit(self, path: str) -> Commit | None:
        if not self._summary["unread"]:
            for id, commit, _, _, blob in self._file.touches(path):
                if self._arrival(id) and blob and blob == self.blob_at_head(path):
                    return self._placed(id, commit)
        return super().last_commit(path)

    def versions(self, path: str) -> Sequence[Version]:
        found: list[Version] = []
        before = float("inf")
        while path:
            touches, name, path = self._file.touches(path), path, ""
            for id, commit, rank, old_path, blob in touches:
                if rank < before and self._arrival(id):
                    found.append(Version(self._placed(id, commit), name, blob))
                    if old_path not in ("", name):
                        path, before = old_path, rank
                        break
        return found[::-1]

    def path_now(self, path: str, since: str) -> str:
        while moves := [move for move in self._file.moves(path, since) if self._arrival(move[0])]:
            _, since, path = moves[0]
        return path

    def memo(self, name: str, key: str, work: Callable[[], object]) -> Any:
        key = f"{key} {crc32(repr(self.gaps).encode())}"  # what was unread may have been read since
        if (value := self._file.memo(name, key)) is None:
            self._new_memos.append((name, key, value := json.dumps(work())))
        return json.loads(value)

    def save_memos(self) -> None:
        if self._new_memos:
            self._file.unpin()
            self._file.save_memos(self._new_memos)

    def with_subject(self, subject: str) -> Sequence[Commit]:
        return self._reached(self._file.with_subject(subject))

    def of_pull_request(self, number: str) -> Commit | None:
        return next(iter(self._reached(self._file.of_pull_request(number))), None)

    def _reached(self, rows: Sequence[tuple[int, Commit]]) -> list[Commit]:
        return [self._placed(id, commit) for id, commit in rows if self._arrival(id)]

    def _placed(self, id: int, commit: Commit) -> Commit:
        merge = self._arrival(id)
        return commit if commit.pr or merge == id else commit._replace(pr=self._file.pull_request_of(merge))

    def _arrival(self, id: int) -> int:
        return self._arrivals[id] if id < len(self._arrivals) else 0

    @cached_property
    def _arrivals(self) -> Sequence[int]:
        saved = self._file.arrivals(self._objects.head) if self._fresh_arrivals is None else self._fresh_arrivals
        return memoryview(saved).cast("I")
