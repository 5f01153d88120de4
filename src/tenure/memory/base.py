"""One base of memory: its log, the files in the working tree, and the projection that follows both.

Locks are taken in one order, the log's and then the projection's, and no reader waits for the first while it holds the
second.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tenure.memory import codec
from tenure.memory.fold import TOPIC_EVENTS
from tenure.memory.learned import by_id
from tenure.memory.lines import Topics
from tenure.memory.packages import Packages, observe
from tenure.memory.places import LESSONS, LOG, PROJECTION, personal_folder
from tenure.memory.projector import ORIGIN, Projector, Revision, Seen, TombstoneGoneError, event_of
from tenure.memory.records import Record
from tenure.memory.vocabulary import Vocabulary, built_in
from tenure.model.errors import InvalidInputError, NewerFormatError, ProjectError, StorageError
from tenure.model.events import Event
from tenure.model.facts import printable
from tenure.model.lessons import LEARNED, is_lesson_id
from tenure.model.progress import Progress, silent
from tenure.model.times import clock, shifted
from tenure.model.version import __version__
from tenure.repo import refs
from tenure.repo.config import is_initialised, read_aliases
from tenure.repo.event_files import MEMORY_FOLDER, EventFiles, path_of
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder
from tenure.store.batches import in_batches
from tenure.store.durable import discard
from tenure.store.event_log import Entry, EventLog, Log, Placement
from tenure.store.lessons import LessonStore
from tenure.store.projection import Projection
from tenure.store.projection_file import ProjectionError

if TYPE_CHECKING:
    from tenure.bases.hosted import HostedBase

_PROJECTION_VERSION = 8
"""Raise it when the fold, the words or the keys change."""

# Where a tree gets an event from.
FILE = "file"
PRIVATE = "private"
"""The log, and it has never had a file."""
UNFILED = "unfiled"
"""The log: its file was written in this tree, never committed, and is gone."""
ELSEWHERE = "elsewhere"
"""The log: its file is on another branch or in another tree."""
LESSON = "lesson"
"""What was learned from the repository. The log and the files win over it."""

_PROBLEMS_SHOWN = 10


def built_by(aliases: Mapping[str, Sequence[str]]) -> str:
    """What a projection must have been made with, to be believed."""
    return json.dumps([__version__, _PROJECTION_VERSION, aliases])


class Base:
    """A project's memory; or with no project that of another `log`, folded in `folder`; or else the user's own."""

    host: "HostedBase | None" = None
    """The base on a server that this is the memory of."""
    name = ""
    """What the project calls it, if it is a followed base."""

    def __init__(
        self,
        project: Project | None,
        warn: Callable[[str], None],
        progress: Progress = silent,
        *,
        log: Log | None = None,
        folder: Path | None = None,
        view: Projection | None = None,
    ) -> None:
        self.project = project
        self.warn = warn
        self.is_personal = not project and not log
        self.origin = "personal" if self.is_personal else "remembered"
        self._aliases = read_aliases(project) if project else {}
        self.vocabulary = Vocabulary(self._aliases) if self._aliases else built_in()
        self.files = EventFiles(project) if project else None
        self.folder = folder or (project.tree_cache if project else personal_folder())
        self._view_path = self.folder / PROJECTION
        self._log_folder = project.clone_folder if project else self.folder
        self.log = log or EventLog(self._log_folder / LOG)
        self.lessons = LessonStore(self.folder / LESSONS)
        self.view = view or Projection(None)
        self.projector = Projector(self.view, self.vocabulary, self.origin, progress)
        self._unwritten: list[Event] = []
        self._packages: Packages | None = None
        self._lessons_revision = ""

    def close(self) -> None:
        self.log.close()
        self.lessons.close()
        self.view.close()

    def scrub(self) -> None:
        """Leave no byte of what was erased, in the log or in this projection."""
        self.log.scrub()
        self.catch_up()
        self.view.scrub()

    # Catching up

    def catch_up(self) -> None:
        """Bring the projection up to date with the log, the event files, the lessons and the manifests."""
        self._packages = None
        self._adopt_log_from_before_git()
        stamps = self.files.stamps() if self.files else {}
        self._lessons_revision = self.lessons.revision()
        is_empty = not stamps and not self._lessons_revision and not self.log.state()[0]
        self._recovering(lambda: self._catch_up(stamps), None if is_empty else self._view_path)
        problems = self.view.problems() if self.files else []
        for problem in problems[:_PROBLEMS_SHOWN]:
            self.warn(problem)
        if len(problems) > _PROBLEMS_SHOWN:
            self.warn(f"{len(problems) - _PROBLEMS_SHOWN} more files in {MEMORY_FOLDER} cannot be read; see `review`.")

    def _recovering(self, work: Callable[[], None], path: Path | None) -> None:
        """Do the work on the projection at `path`; if that is damaged, on a new one; failing that, in memory."""
        self.view.mend = None
        for attempt in (path, path, None):
            try:
                if attempt and self.view.path != attempt:
                    self.view.reopen(make_private_folder(attempt.parent) / attempt.name)
                work()
                break
            except StorageError as error:
                if not attempt or (not isinstance(error, ProjectionError) and self.view.path == attempt):
                    raise
                self.view.reopen(None)
                if isinstance(error, ProjectionError) and error.is_damaged:
                    with suppress(StorageError):
                        discard(attempt)
        self.view.mend = self._mend

    def _mend(self) -> None:
        path = self.view.path
        self.view.reopen(None)
        if path:
            with suppress(StorageError):
                discard(path)
        self.catch_up()

    def _catch_up(self, stamps: Mapping[str, str]) -> None:
        if not self._is_current() or not all(stamps.values()) or (self.files and stamps != self.view.stamps()):
            with self.view.writing():
                self._follow(stamps)
        if self.project and self.files:
            self._note_commits(self.files)
            if observed := observe(self.project, self.view, self.packages):
                with self.view.writing():
                    self._follow(None)
                    self.projector.apply(observed)

    def _expected_notes(self) -> dict[str, str]:
        identity, revision = self.log.state()
        maker = built_by(self._aliases)
        return {"built by": maker, "log": identity, "revision": str(revision), "lessons": self._lessons_revision}

    def _is_current(self) -> bool:
        return self.view.notes() == self._expected_notes()

    def _follow(self, stamps: Mapping[str, str] | None) -> None:
        """Apply what changed in the log and, given their stamps, in the files. The projection is locked."""
        self.log.refresh()
        notes, expected = self.view.notes(), self._expected_notes()
        if notes == expected and stamps is None:
            return
        # A projection that was built before the log existed is still good.
        is_same = notes.get("built by") == expected["built by"] and notes.get("log") in ("", expected["log"])
        if is_same and self.log.continues(int(notes["revision"])):
            with suppress(TombstoneGoneError):
                self._apply(stamps, int(notes["revision"]), has_learned=notes["lessons"] != expected["lessons"])
                self.view.note(expected)
                return
        self.view.reset(expected)
        self._apply(self.files.stamps() if self.files and stamps is None else stamps, 0, has_learned=True)

    def _apply(self, stamps: Mapping[str, str] | None, revision: int, *, has_learned: bool) -> None:
        self.projector.apply_all(self._changes(stamps, revision, has_learned=has_learned))

    def _changes(
        self, stamps: Mapping[str, str] | None, revision: int, *, has_learned: bool
    ) -> Iterator[dict[str, Seen | None]]:
        """Batch by batch. Each is stored before the next is asked for."""
        touched = self.projector.counting("Reading events", self._touched(stamps, revision))
        for batch in in_batches(touched, lambda each: len(each[1].body) if each[1] else 0):
            yield self._as_seen(dict(batch), stamps)
            # A lesson shows again where its adopted copy has stopped counting.
            has_learned = has_learned or any(is_lesson_id(name) for name, _ in batch)
        if has_learned:
            yield self._changed_lessons()

    def _touched(self, stamps: Mapping[str, str] | None, revision: int) -> Iterator[tuple[str, Entry | None]]:
        """The id of each event whose entry or file has changed, with its entry."""
        known = {} if stamps is None else self.view.stamps()
        files = {name for name, stamp in (stamps or {}).items() if not stamp or known.get(name) != stamp}
        files |= known.keys() - (stamps or {}).keys()
        for entry in self.log.changed_since(revision):
            files.discard(entry.id)
            yield entry.id, entry
        for names in in_batches(files, len):
            entries = {entry.id: entry for entry in self.log.entries(names)}
            yield from ((name, entries.get(name)) for name in names)

    def _as_seen(self, entries: Mapping[str, Entry | None], stamps: Mapping[str, str] | None) -> dict[str, Seen | None]:
        changes: dict[str, Seen | None] = {}
        files: list[tuple[str, str, str | None]] = []
        for name, entry in entries.items():
            # The stamps may be older than the lock, so the file itself says whether it is there.
            has_no_file = entry and entry.placement.tree is None and stamps is not None and name not in stamps
            event, problem = (None, None) if has_no_file or not self.files else self._read(name, entry)
            if event or problem:
                files.append((name, (stamps or {}).get(name, ""), problem))
            if problem and entry:
                event = self._logged(entry)
            changes[name] = Seen(event, FILE) if event else self._seen_in_log(entry) if entry else None
        self.view.update_files(entries, files)
        return changes

    def _changed_lessons(self) -> dict[str, Seen | None]:
        wanted = {name: body for id, lines in self.lessons.events().items() for name, body in by_id(id, lines)}
        held = {row.id: row.body for row in self.view.events_from(LESSON)}
        names = {name for name in wanted.keys() | held.keys() if wanted.get(name) != held.get(name)}
        written = {row.id for row in self.view.events(names) if row.source not in (LESSON, ELSEWHERE)}
        return {
            name: Seen(codec.from_log(wanted[name]), LESSON) if name in wanted else None for name in names - written
        }

    def _read(self, name: str, entry: Entry | None) -> tuple[Event | None, str | None]:
        """The event in a file, or why it cannot be used, or neither if there is no file."""
        assert self.files
        try:
            content = self.files.read(name, codec.LARGEST_EVENT + 1)
            event = codec.from_bytes(content)
            if event.id == name:
                return event, None
            cause = f"Its name does not match its id, {event.id}."
        except (FileNotFoundError, NotADirectoryError):
            return None, None
        except NewerFormatError as error:
            raise codec.newer_format(path_of(name), error) from None
        except (InvalidInputError, ProjectError) as error:
            cause = error.problem
        except OSError as error:
            cause = f"{error.strerror}."
        remedy = "This clone's copy is used. Mend the file, or delete it and run `tenure share`."
        return None, printable(f"{path_of(name)} was skipped. {cause} {remedy if entry else 'Mend it, or delete it.'}")

    def _logged(self, entry: Entry) -> Event:
        try:
            return codec.from_log(entry.body)
        except NewerFormatError as error:
            raise codec.newer_format(f"An event in {self.log.shown}", error) from None

    def _seen_in_log(self, entry: Entry) -> Seen:
        event, placement = self._logged(entry), entry.placement
        if placement.tree is None:
            return Seen(event, PRIVATE)
        if placement.tree == self._tree and not placement.committed:
            return Seen(event, UNFILED)
        # What was forgotten here is forgotten on every branch.
        event.pending = None if event.type == "forget" else placement.branch
        return Seen(event, ELSEWHERE)

    @cached_property
    def _tree(self) -> str:
        return refs.tree_identity(self.project, create=False) if self.project else ""

    def _note_commits(self, files: EventFiles) -> None:
        """A missing file that was ever committed was left behind or rejected, not cleaned away: it stops counting."""
        entries = self.log.entries(row.id for row in self.view.events_from(UNFILED))
        branches = files.committed(after=entries[0].placement.head) if entries else {}
        placed = {
            entry.id: entry._replace(
                placement=entry.placement._replace(committed=True, branch=branches[entry.id] or entry.placement.branch)
            )
            for entry in entries
            if entry.id in branches
        }
        if placed:
            # Noted in the log if it can be written, because git may later drop the commit.
            with suppress(StorageError), self.log.writing():
                for entry in placed.values():
                    self.log.place([entry.id], entry.placement)
            with self.view.writing():
                self._follow(None)
                still_missing = (row.id for row in self.view.events(placed) if row.source == UNFILED)
                self.projector.apply({name: self._seen_in_log(placed[name]) for name in still_missing})

    def _adopt_log_from_before_git(self) -> None:
        relative = f"{TENURE_FOLDER}/local/{LOG}"
        project = self.project
        if not project or not project.git_dir or not os.path.exists(project.root / relative):
            return
        if refs.came_with_the_repository(project):
            return
        earlier = EventLog(project.inside(relative))
        make_private_folder(self._log_folder)
        with self.log.writing():
            try:
                self.log.append(list(earlier.changed_since(0)))
            finally:
                earlier.close()
        with suppress(StorageError):
            discard(earlier.path)
            discard(earlier.path.with_name(PROJECTION))

    # Reading

    def now(self) -> str:
        """The clock, moved on past any event from a clock that runs up to a day ahead of it."""
        time = clock()
        latest = self.view.latest_before(shifted(time, days=1))
        return shifted(latest, microseconds=1) if latest >= time else time

    def packages(self) -> Packages:
        """The manifests, read at most once for each catch-up: finding them lists the whole working tree."""
        assert self.project
        self._packages = self._packages or Packages(self.project)
        return self._packages

    def topics(self) -> Topics:
        # Most bases have no such event, and a recursive query costs much to start.
        rows = self.view.events_upstream([TOPIC_EVENTS]) if self.view.has_upstream(TOPIC_EVENTS) else []
        return Topics(list(map(event_of, rows)), self.vocabulary)

    def records(self, ids: Iterable[str]) -> list[Record]:
        return Record.all_unpacked(self.view.bodies(ids))

    def keyed(self, keys: Iterable[str], *, not_ended_at: str = "", limit: int = -1) -> list[Record]:
        return Record.all_unpacked(self.view.keyed(keys, not_ended_at=not_ended_at, limit=limit))

    def giving(self, topics: Topics, topic: str, not_ended_at: str = "") -> list[Record]:
        """The facts that give a topic a value, in any scope."""
        return self.keyed((f"gives:{key}" for key in topics.members(topic)), not_ended_at=not_ended_at)

    def learned(self) -> list[Record]:
        """Every fact that came from the repository, with any status."""
        return self.keyed([ORIGIN + LEARNED])

    def source_of(self, event_id: str) -> str:
        """Where this tree gets an event from. Empty if it does not have it."""
        return next((row.source for row in self.view.events([event_id])), "")

    def is_shared(self, event_id: str) -> bool:
        """Whether what is written about an event gets a file: it goes where the event is."""
        source = self.source_of(event_id)
        return self.shares if source == LESSON else source in (FILE, UNFILED)

    # Writing

    @property
    def shares(self) -> bool:
        """Whether what is remembered here gets a file."""
        return bool(self.project and is_initialised(self.project))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Read and write with no other writer in between. All of it is durable afterwards, or none of it."""
        make_private_folder(self._log_folder)
        self._unwritten = []
        is_durable = False
        with self.log.writing():
            self._recovering(self._follow_log, self._view_path)
            try:
                with self.view.writing():
                    self._follow(None)
                    yield
                    self.view.note(self._expected_notes())
                    self.log.commit()
                    is_durable = True
                    self._write_files()
            except ProjectionError:
                if not is_durable:
                    raise

    def _follow_log(self) -> None:
        if not self._is_current():
            with self.view.writing():
                self._follow(None)

    def append(self, events: Sequence[Event], *, shared: bool) -> Iterator[Revision]:
        """Write new events, inside `writing`, and give the facts that they changed."""
        placement = self._here() if shared else Placement()
        self._unwritten += events if shared else []
        return self.projector.apply(self._add_to_log([(event, placement) for event in events]))

    def take_all(self, batches: Iterable[Sequence[tuple[Event, Placement]]]) -> None:
        """Add events to the log as they are placed, inside `writing`, and write no file."""
        self.projector.apply_all(map(self._add_to_log, batches))

    def _add_to_log(self, placed: Sequence[tuple[Event, Placement]]) -> dict[str, Seen]:
        entries = [Entry(event.id, event.type, event.subject, event.packed(), where) for event, where in placed]
        self.log.append(entries)
        return {entry.id: self._seen_in_log(entry) for entry in entries}

    def publish(self, ids: Sequence[str]) -> Iterator[Revision]:
        """Give events of the log a file in this tree, inside `writing`."""
        self.log.place(ids, self._here())
        seen = {entry.id: self._seen_in_log(entry) for entry in self.log.entries(ids)}
        self._unwritten += [each.event for each in seen.values()]
        return self.projector.apply(seen)

    def adopt(self, fact_id: str, *, shared: bool) -> Iterator[Revision]:
        """Copy a learned fact into the log, inside `writing`, so that it outlasts its source."""
        [row] = self.view.events([fact_id])
        return self.append([replace(event_of(row), supersedes=(), extra={})], shared=shared)

    def _here(self) -> Placement:
        assert self.project
        self._tree = refs.tree_identity(self.project, create=True)
        return Placement(self._tree, *refs.position(self.project))

    def _write_files(self) -> None:
        for event in self._unwritten:
            assert self.files
            try:
                self.files.write(event.id, codec.to_file(event))
            except (OSError, StorageError, ProjectError) as error:
                cause = error.strerror if isinstance(error, OSError) else error.problem.rstrip(".")
                self.warn(
                    f"Cannot write {path_of(event.id)}: {cause}. It is safe in this clone's log;"
                    " run `tenure share` when the file can be written."
                )
                return
