"""Bring what a source yields into the store: add, update in place, and remove what it no longer has."""

import time
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from tenure.model.errors import StorageError, TenureError
from tenure.model.graph import Skipped
from tenure.model.resources import Resource, resource_id
from tenure.model.version import __version__
from tenure.sources import formats
from tenure.sources.cleaning import clean, clean_text
from tenure.sources.content import Content
from tenure.sources.visit import Item, Source, Visit
from tenure.store.resource_tables import ResourceTables

_BATCH = 500
_BATCH_SECONDS = 2
"""The most work that is lost if the process is killed."""


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    finished: int = 0
    """The sources that were read to their end, and were not all failures."""

    def skip(self, name: str, reason: object) -> None:
        self.skipped.append(Skipped(clean_text(name), clean_text(str(reason))))


class Ingestion:
    """One source's visit. `before_saving` sees each batch first, so that what it does is never lost to a crash."""

    def __init__(
        self,
        store: ResourceTables,
        source: Source,
        visit: Visit,
        tally: Tally,
        before_saving: Callable[[list[Resource]], None],
        revive: bool,
    ) -> None:
        self._store, self._source, self._visit, self._tally = store, source, visit, tally
        self._before_saving, self._revive = before_saving, revive
        self._name = clean_text(source.name)
        self._batch: list[Resource] = []
        self._saved_at = time.monotonic()
        self._seen: set[str] = set()
        self._files: set[str] = set()
        self._unread: set[str] = set()
        """What could not be read this time keeps the resources that it had."""
        self._forgotten = () if revive else store.forgotten()
        self._cursor = store.cursor(self._name)
        visit.cursor = {} if visit.full else deepcopy(self._cursor)
        visit.stamp = self._stamp

    def run(self) -> None:
        skipped = len(self._tally.skipped)
        try:
            for item in self._source.read(self._visit):
                for resource in self._resources(item):
                    self._take(resource)
                if time.monotonic() - self._saved_at > _BATCH_SECONDS:
                    self._save(with_cursor=True)
        except StorageError:
            raise
        except TenureError as error:
            self._save(with_cursor=True)
            self._tally.skip(self._name, error)
            return
        except KeyboardInterrupt:
            self._save(with_cursor=False)
            raise
        self._save(with_cursor=True)
        if self._visit.is_complete:
            self._remove_unseen()
        self._tally.finished += bool(self._seen) or not self._visit.is_complete or skipped == len(self._tally.skipped)

    def _stamp(self, key: str) -> str | None:
        return None if self._visit.full else self._store.stamp(resource_id(key))

    def _resources(self, item: Item) -> Iterator[Resource]:
        name = item.path if isinstance(item, Skipped) else item.name
        try:
            for each in self._cut(item) if isinstance(item, Content) else [item]:
                if isinstance(each, Resource):
                    yield each
                else:
                    self._unread.add(clean_text(name))
                    self._tally.skip(*each)
        except StorageError:
            raise
        except TenureError as error:
            self._unread.add(clean_text(name))
            self._tally.skip(name, error)

    def _cut(self, content: Content) -> Iterable[Resource | Skipped]:
        """A document whose bytes are the same is not cut again."""
        self._files.add(clean_text(content.name))
        stamp = f"{__version__} {blake2b(content.bytes, digest_size=16).hexdigest()}"
        if self._stamp(content.name) == stamp:
            self._seen.add(resource_id(content.name))
            self._tally.unchanged += 1
            return
        is_empty = True
        for each in formats.cut(replace(content, private=self._visit.private)):
            is_empty &= isinstance(each, Resource) and not each.sections
            yield replace(each, stamp=stamp) if isinstance(each, Resource) and each.name == content.name else each
        # A failed export leaves an empty file, which must not pass for an order to remove everything.
        if is_empty and (content.is_named or not content.data.strip()):
            yield Skipped(content.name, "It has no text.")

    def _take(self, resource: Resource) -> None:
        resource = clean(resource)
        if resource.id in self._forgotten:
            self._tally.skip(resource.name, "It was forgotten. To take it again, give `revive`.")
        elif resource.sections:
            self._seen.add(resource.id)
            self._batch.append(resource)
            if len(self._batch) >= _BATCH:
                self._save(with_cursor=False)

    def _save(self, *, with_cursor: bool) -> None:
        """The cursor is saved only between items, when all that it has passed is in the batch."""
        batch, self._batch = self._batch, []
        has_moved = with_cursor and self._visit.cursor != self._cursor
        if batch or has_moved:
            self._before_saving(batch)
            with self._store.writing():
                # Another process may have forgotten one meanwhile.
                forgotten = () if self._revive else self._store.forgotten()
                changes = self._store.put_all(self._name, [each for each in batch if each.id not in forgotten])
                if has_moved:
                    self._cursor = deepcopy(self._visit.cursor)
                    self._store.set_cursor(self._name, self._cursor)
            for change in changes:
                setattr(self._tally, change, getattr(self._tally, change) + 1)
        self._saved_at = time.monotonic()

    def _remove_unseen(self) -> None:
        # A file that was read whole speaks for all that came from it, whichever source brought that.
        gone = [
            each.id
            for each in self._store.brought_by(self._name, self._files)
            if each.id not in self._seen and not self._was_unread(each.file or each.name)
        ]
        if gone:
            with self._store.writing():
                self._store.remove(gone)
                self._store.set_cursor(self._name, self._cursor)
            self._tally.removed += gone

    def _was_unread(self, name: str) -> bool:
        parts = name.split("/")
        return any("/".join(parts[:end]) in self._unread for end in range(1, len(parts) + 1))
