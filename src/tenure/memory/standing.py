"""How a followed base's copy stands, and what its reader should be told of that. It asks no server."""

import time
from typing import NamedTuple

from tenure.model.nouns import counted
from tenure.repo.follows import Follow
from tenure.store.followed_log import Feed, FollowedLog, Unsent

OLD = 3_600
"""Seconds, after which the age of a copy is worth a word."""


class Standing(NamedTuple):
    follow: Follow
    feed: Feed
    waiting: list[Unsent]
    refused: list[Unsent]

    @property
    def is_whole(self) -> bool:
        return bool(self.feed.fetched_at)

    @property
    def age(self) -> float:
        return max(time.time() - self.feed.fetched_at, 0)

    def staleness(self, since: float = 0) -> str:
        """A sentence, if the copy is unfinished, or old, or was last fetched before `since`."""
        name = self.follow.name
        if not self.is_whole:
            return f"The facts of {name} have not {'all ' if self.feed.cursor else ''}been fetched."
        is_stale = self.age > OLD or self.feed.fetched_at < since
        return f"The facts of {name} were fetched {ago(self.age)}." if is_stale else ""

    def backlog(self) -> str:
        return f"Not yet sent to {self.follow.name}: {counted(len(self.waiting), 'write')}." if self.waiting else ""

    def refusals(self) -> str:
        return (
            f"Refused by {self.follow.name}, and kept: {counted(len(self.refused), 'write')}." if self.refused else ""
        )

    def warnings(self, since: float = 0) -> list[str]:
        late = " ".join(filter(None, [self.staleness(since), self.backlog()]))
        warnings = [f"{late} {self.feed.problem}".strip() + " `tenure exchange` tries now."] if late else []
        return warnings + ([f"{self.refusals()} See `tenure following`."] if self.refused else [])


def standing_of(follow: Follow, copy: FollowedLog) -> Standing:
    return Standing(follow, copy.feed(), copy.waiting(), copy.refused())


def ago(seconds: float) -> str:
    for size, unit in ((86_400, "day"), (3_600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "less than a minute ago"
