"""Read what changed in a repository since the last visit, the newest first."""

from collections.abc import Iterator
from contextlib import closing

from tenure.model.graph import Skipped
from tenure.model.resources import Resource
from tenure.repo.project import Project
from tenure.sources.formats.fields import text_at, time_of
from tenure.sources.github import hosts, threads
from tenure.sources.github.client import Client, RefusedError
from tenure.sources.github.threads import Json
from tenure.sources.visit import Item, Source, Visit

_LISTS = {"pulls": "Reading pull requests", "issues": "Reading issues"}
_MOST_FAILURES = 3
"""In a row. More mean that the fault is not one pull request's."""
_SWITCHED_OFF = 410
_TOO_LARGE = 422


def source(project: Project, written: str) -> Source:
    repository = hosts.repository_for(project, written)

    def read(visit: Visit) -> Iterator[Item]:
        # A fork has the name of the repository whose pull requests its commits mention.
        names = {each.name.lower() for each in hosts.remotes(project)}
        is_own = not names or repository.name.lower() in names
        with closing(Client(hosts.access(repository.host), repository.path, visit.wait, visit.warn)) as client:
            yield from _Reading(client, repository, visit, is_own).items()

    return Source(str(repository), read)


class _Reading:
    """A change moves an item to the front of its list. So paging from the front may repeat an item, but misses none.

    The cursor moves only when a list is done. A visit that was cut short lists again, and reads only what it lacks.
    """

    def __init__(self, client: Client, repository: hosts.Repository, visit: Visit, is_own: bool) -> None:
        self._client, self._repository, self._visit, self._is_own = client, repository, visit, is_own
        self._failures = 0

    def items(self) -> Iterator[Item]:
        visit, cursor = self._visit, self._visit.cursor
        if visit.since and visit.since != cursor.get("since"):
            cursor.clear()
            cursor["since"] = visit.since
        visit.is_complete = visit.full and not visit.since
        for name in _LISTS:
            try:
                yield from self._list(name)
            except RefusedError as error:
                if error.status != _SWITCHED_OFF:
                    raise

    def _list(self, name: str) -> Iterator[Item]:
        earlier = self._visit.cursor.get(name, {})
        floor = max(earlier.get("newest", ""), self._visit.cursor.get("since", ""))
        reached, is_whole, done = dict[str, str | None](), True, set[str]()
        for page in self._client.pages(f"{name}?state=all&sort=updated&direction=desc", earlier.get("etag")):
            times = [time_of(item.get("updated_at")) or "" for item in page.items]
            reached = reached or {"newest": max([earlier.get("newest", ""), *times]), "etag": page.etag}
            for item, time in zip(page.items, times, strict=True):
                key, stamp = threads.key_of(self._repository, item), text_at(item, "updated_at")
                is_listed_elsewhere = name == "issues" and "pull_request" in item
                if time < floor or is_listed_elsewhere or key in done or type(item.get("number")) is not int:
                    continue
                done.add(key)
                self._visit.progress(_LISTS[name], len(done), 0)
                # Times are in whole seconds, so the newest of the last visit may have changed again within its own.
                if self._visit.stamp(key) != stamp or time == earlier.get("newest"):
                    found = self._attempt(name, item)
                    is_whole &= isinstance(found, Resource)
                    yield found
            if min(times, default="") < floor:
                break
        if reached and is_whole:
            self._visit.cursor[name] = reached

    def _attempt(self, name: str, item: Json) -> Resource | Skipped:
        try:
            found = self._pull_request(item) if name == "pulls" else self._issue(item)
        except RefusedError as error:
            self._failures += 1
            if self._failures >= _MOST_FAILURES:
                raise
            return Skipped(f"{self._repository.path}#{item['number']}", str(error))
        self._failures = 0
        return found

    def _issue(self, item: Json) -> Resource:
        comments = [] if item.get("comments") == 0 else self._client.items(f"issues/{item['number']}/comments")
        return threads.issue(self._repository, item, comments, is_own=self._is_own)

    def _pull_request(self, item: Json) -> Resource:
        own = f"pulls/{item['number']}"
        talk = map(self._client.items, (f"issues/{item['number']}/comments", f"{own}/reviews", f"{own}/comments"))
        details = threads.Details(*talk, *map(self._changes, (f"{own}/commits", f"{own}/files")))
        return threads.pull_request(self._repository, item, details, is_own=self._is_own)

    def _changes(self, path: str) -> list[Json]:
        """GitHub may be unable to work out a change that is huge, or whose branch is gone. The talk still counts."""
        try:
            return self._client.items(path)
        except RefusedError as error:
            if error.status not in (404, _TOO_LARGE):
                raise
            return []
