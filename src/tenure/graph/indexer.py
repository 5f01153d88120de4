"""Bring the index up to date with the working tree. A full build is this same code with every file new.

There are two transactions. The first stores the new summaries and marks each file that must be linked again; the
second links those. A run that is killed between them leaves marks that the next one finishes.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tenure.graph import jobs
from tenure.graph.link import lookups
from tenure.languages import reader_of
from tenure.model.errors import ProjectError
from tenure.model.graph import Skipped
from tenure.model.progress import Progress
from tenure.repo import files, watch
from tenure.repo.project import Project
from tenure.store import index_file
from tenure.store.index_writer import IndexWriter, StoredFile

if TYPE_CHECKING:
    from tenure.graph.workers import Workers

# Starting a worker costs about as much as this many files.
_FILES_TO_EXTRACT_PER_WORKER = 16
_FILES_TO_LINK_PER_WORKER = 60
_FILES_TO_LINK_PER_STARTED_WORKER = 12
_BATCH_BYTES = 100_000
_BATCH_FILES = 24
_LINKED_BEFORE_INDEXES = 0.9
"""SQLite makes an index at once more quickly than row by row. It does so while the workers link the last files."""


class Work(NamedTuple):
    """What an update had to do."""

    extracted: int = 0
    linked: tuple[str, ...] = ()


class _Changed(NamedTuple):
    path: str
    stamp: str
    digest: str


class Indexer:
    def __init__(self, project: Project, index: Path, writer: IndexWriter, progress: Progress) -> None:
        self._project = project
        self._index = index
        self._writer = writer
        self._progress = progress
        self._workers: Workers | None = None
        self._stored: dict[str, StoredFile] = {}
        self._present: set[str] = set()
        self._changed: set[int] = set()
        """The lookups whose answers have changed."""
        self._linked_from: dict[str, str] = {}
        """The summary that a file's rows came from, if no lookup of its uses has changed."""
        self._posted: Counter[tuple[str, bool]] = Counter()
        """How many files each posting has gained."""
        self._extracted = 0

    def update(self) -> tuple[files.Listing, Work]:
        with closing(self):
            return self._update()

    def _update(self) -> tuple[files.Listing, Work]:
        listing, readable, is_kept = self._list()
        started, statuses = time.time_ns(), files.statuses(self._project, readable)
        # A hash of numbers is the same in every process.
        overall = hash(tuple(status or 0 for status in statuses))
        if is_kept and overall == self._writer.overall_stamp():
            return listing, Work()
        stamps, known = files.stamps_from(self._project, readable, statuses, started), self._writer.stamps()
        suspects = {path: stamp for path, stamp in stamps.items() if not stamp or known.get(path) != stamp}
        gone = known.keys() - stamps.keys()
        # A large file that came last would keep one worker busy, and the others idle.
        large = {path for path, status in zip(readable, statuses, strict=True) if status and status[2] > _BATCH_BYTES}
        suspects = {path: suspects[path] for path in sorted(suspects, key=lambda path: (path not in large, path))}
        if suspects or gone:
            with self._writer.transaction():
                self._writer.keep_overall_stamp(None)
                self._read(suspects, gone)
        unlinked = self._writer.unlinked()
        if unlinked or self._writer.is_unwired():
            with self._writer.transaction():
                self._link(unlinked)
        if is_kept and all(stamps.values()):
            self._writer.keep_overall_stamp(overall)
        return listing, Work(self._extracted, tuple(unlinked))

    def _list(self) -> tuple[files.Listing, list[str], bool]:
        """The project's files, those of them that a language reads, and whether this is the list that was kept."""
        changed: int | None = 0
        if last := self._writer.last_listing():
            root, watched, paths, left_out, readable = last
            if root == str(self._project.root) and (changed := watch.changed_at(watched)) is None:
                return files.Listing(paths, [Skipped(*item) for item in left_out]), readable, True
        started = time.time_ns()
        listing = files.list_files(self._project)
        readable = [path for path in listing.paths if reader_of(path)]
        if not last and not self._writer.stamps():  # a first build: the workers start while this process prepares it
            workers, count = self._pool(len(readable) // _FILES_TO_EXTRACT_PER_WORKER)
            if workers:
                workers.start(count)
        is_too_new = changed and changed > started - files.SETTLED_NS
        if not is_too_new and (watched := watch.start(self._project, listing, started)):
            left_out = [tuple(item) for item in listing.left_out]
            self._writer.keep_listing((str(self._project.root), watched, listing.paths, left_out, readable))
        return listing, readable, False

    def close(self) -> None:
        if self._workers is not None:
            self._workers.close()

    def _read(self, suspects: dict[str, str], gone: set[str]) -> None:
        self._stored = self._writer.files()
        self._present = set(self._stored)
        self._writer.unskip([*gone, *suspects])
        for path in gone:
            self._remove(path)
        waiting: dict[str, list[_Changed]] = {}
        batches = self._batches(suspects, waiting)
        workers, count = self._pool(len(suspects) // _FILES_TO_EXTRACT_PER_WORKER)
        for extracted in workers.map(jobs.extract, batches, count) if workers else map(jobs.extract, batches):
            for language, entries in extracted.preludes.items():
                self._writer.keep_prelude(language, entries)
            for key, summary in extracted.summaries.items():
                self._extracted += 1
                if not isinstance(summary, str):
                    self._writer.add_summary(key, summary)
                for changed in waiting.pop(key):
                    if isinstance(summary, str):
                        self._skip(changed.path, changed.stamp, summary)
                    else:
                        self._put(changed, key)
        if self._stored:
            self._changed.update(lookups.changed_by_listing(set(self._stored), self._present))
            self._changed.update(self._changed_postings())
            stale = self._writer.unlink_askers(self._changed)
            stored = self._stored.items()
            self._linked_from = {path: old.summary for path, old in stored if old.is_linked and old.id not in stale}
            if self._extracted:
                self._writer.prune_summaries()

    def _batches(self, suspects: dict[str, str], waiting: dict[str, list[_Changed]]) -> Iterator[jobs.Batch]:
        """Settle each file whose content is known already, and yield the rest to be extracted."""
        batch, size, met = jobs.Batch([], []), 0, set[str]()
        read = files.reader(self._project)
        for done, (path, stamp) in enumerate(suspects.items(), 1):
            self._progress("Reading files", done, len(suspects))
            try:
                content = read(path)
            except ProjectError as error:
                self._skip(path, stamp, error.problem)
                continue
            reader = reader_of(path)
            assert reader is not None
            changed = _Changed(path, stamp, files.blob_id(content))
            key = f"{changed.digest} {reader[0].name} {reader[1]}"
            old = self._stored.get(path)
            if old is not None and old.summary == key:
                if old.stamp != stamp:
                    self._writer.restamp(old.id, stamp)
            elif key in waiting:
                waiting[key].append(changed)
            elif self._writer.has_summary(key):
                self._put(changed, key)
            else:
                waiting[key] = [changed]
                batch.files.append((key, reader[0].name, reader[1], content))
                size += len(content)
                if (language := reader[0].name) not in met and reader[1] in reader[0].suffixes:
                    met.add(language)
                    batch.preludes.extend([] if self._writer.has_prelude(language) else [language])
            if size > _BATCH_BYTES or len(batch.files) >= _BATCH_FILES:
                yield batch
                batch, size = jobs.Batch([], []), 0
        if batch.files:
            yield batch

    def _put(self, changed: _Changed, key: str) -> None:
        writer, path = self._writer, changed.path
        reader, old = reader_of(path), self._stored.get(path)
        assert reader is not None
        symbols, posted, problem = writer.head(key)
        is_test = reader[0].is_test(path)
        before = writer.entries(path) if old else {}
        file = writer.put_file(path, changed.stamp, changed.digest, key, reader[0].name, is_test, problem)
        writer.put_symbols(file, symbols)
        self._post(file, is_test, lookups.placed(posted, path), lookups.placed(lookups.postings(before), path))
        self._present.add(path)
        if old:
            self._changed.update(lookups.changed_by_edit(path, before, writer.entries(path)))

    def _skip(self, path: str, stamp: str, reason: str) -> None:
        self._remove(path)
        self._writer.skip(path, stamp, reason)

    def _remove(self, path: str) -> None:
        old = self._stored.get(path)
        if old is not None:
            before = self._writer.entries(path)
            self._changed.update(lookups.changed_by_edit(path, before, {}))
            self._post(old.id, old.is_test, set(), lookups.placed(lookups.postings(before), path))
            self._writer.remove_file(old.id)
            self._present.remove(path)

    def _post(self, file: int, is_test: bool, now: set[str], before: set[str]) -> None:
        self._writer.post(file, is_test, now - before, before - now)
        if self._stored:
            for key in now ^ before:
                self._posted[key, bool(is_test)] += 1 if key in now else -1

    def _changed_postings(self) -> Iterator[int]:
        for (key, in_tests), gained in self._posted.items():
            enough = lookups.most_posted(key) + 1 + max(gained, 0)
            # A name that was too common before and still is gives the same answer.
            if len(self._writer.posted(key, in_tests, enough)) < enough:
                yield lookups.of_posting(lookups.as_asked(key), in_tests)

    def _link(self, paths: list[str]) -> None:
        share = _FILES_TO_LINK_PER_STARTED_WORKER if self._workers else _FILES_TO_LINK_PER_WORKER
        workers, count = self._pool(len(paths) // share)
        if workers:
            results = workers.share(partial(jobs.link, self._index), paths, count)
            # Otherwise closing the index would do this, with every core but one idle.
            workers.meanwhile(lambda: index_file.empty_log(self._index))
        else:
            batches = (paths[start : start + _BATCH_FILES] for start in range(0, len(paths), _BATCH_FILES))
            results = map(jobs.LinkJob(self._writer, self._linked_from).run, batches)
        done, has_indexes = 0, False
        for linked in results:
            for rows in linked:
                self._writer.put_links(rows)
            done += len(linked)
            self._progress("Linking", done, len(paths))
            if not has_indexes and done >= _LINKED_BEFORE_INDEXES * len(paths):
                self._writer.make_indexes()
                has_indexes = True
        self._writer.renew_stamp()
        if self._writer.is_unwired():
            from tenure.graph.wiring import wire

            self._writer.put_wiring(*wire(self._writer.marks()))

    def _pool(self, worth: int) -> tuple["Workers | None", int]:
        """The workers, and how many to use, if the work is worth more than one."""
        if worth < 2:
            return None, 1
        from tenure.graph.workers import Workers, core_count

        count = min(worth, core_count())
        if count > 1 and self._workers is None:
            self._workers = Workers()
        return self._workers if count > 1 else None, count
