"""Of several ways to do one thing, which should new code take? The most used, unless history shows it being left."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tenure.learning import statements
from tenure.learning.patterns.survey import Area, Place, Step, Survey
from tenure.model.facts import Evidence
from tenure.model.history import Commit
from tenure.model.lessons import Lesson, cited, lesson_id
from tenure.model.nouns import counted
from tenure.model.times import day

_WEIGHT_OF_A_RELAPSE = 3
_TOGETHER = 0.5
_EXAMPLES_TRIED = 20


@dataclass(eq=False)
class Way:
    name: str
    """As code writes it."""
    id: str
    """Its symbol, file or package."""
    users: dict[str, Place] = field(default_factory=dict)
    """The handlers or files that take it, each with the line on which it does."""
    steps: Sequence[Step] = ()
    home: Place | None = None
    is_marked: bool = False
    """Its definition says that it is deprecated."""
    sounds_old: bool = False
    is_special: bool = False
    """It serves a special case, so new uses alone do not show that it is taking over."""
    uses: frozenset[str] = frozenset()
    """The ids of what it is built on."""

    @property
    def first(self) -> Commit | None:
        return next((step.commit for step in self.steps if step.by > 0), None)


class Least(NamedTuple):
    """How much new code must have taken a way for that alone to show that it is taking over."""

    uses: int
    commits: int


class Takeover(NamedTuple):
    """New code has taken `new`, and all but never `old`, since a commit."""

    old: Way
    new: Way
    since: Commit | None
    """None if only a marker or a name shows it."""
    added: int = 0
    relapses: int = 0
    moved: int = 0
    """Uses of the old that gave way to the new, in the same file and commit."""
    is_stated: bool = False

    @property
    def is_sure(self) -> bool:
        """Whether there is evidence enough to warn of each new use of the old way."""
        return self.added > 1 or self.is_stated or self.old.sounds_old

    @property
    def scope(self) -> list[str]:
        """If the new way is built on the old, that lives on, and only the code beside its users should leave it."""
        if self.old.id not in self.new.uses:
            return []
        paths = {place.path for way in (self.old, self.new) for place in way.users.values()}
        homes = [way.home.path for way in (self.old, self.new) if way.home]
        folders = {path: path[: path.rfind("/") + 1] for path in paths}
        holds_a_home = {folder: any(home.startswith(folder) for home in homes) for folder in folders.values()}
        return sorted({path if holds_a_home[folder] else f"{folder}**" for path, folder in folders.items()})


def settle(ways: Sequence[Way], least: Least) -> tuple[Way, list[Takeover]] | None:
    """The way to take, and those that it is taking over from. None if every way is deprecated."""
    ranked = sorted(ways, key=lambda way: (-len(way.users), way.name))
    live = [way for way in ranked if way.users and not way.is_marked]
    if not live:
        return None
    leader = next((way for way in live if not way.sounds_old and not way.is_special), live[0])
    passed = {leader}
    while challenger := next((way for way in live if way not in passed and _takeover(leader, way, least)), None):
        passed.add(leader := challenger)
    takeovers = (_takeover(way, leader, least) or _declared(way, leader) for way in ranked if way is not leader)
    # What nothing uses now was a rival only if its uses were seen to move.
    return leader, [each for each in takeovers if each and (each.old.users or each.moved > 1)]


def _declared(old: Way, new: Way) -> Takeover | None:
    return Takeover(old, new, None) if old.is_marked or old.sounds_old else None


def _takeover(old: Way, new: Way, least: Least) -> Takeover | None:
    shared = len(old.users.keys() & new.users.keys())
    if not (old.first and new.first) or shared > _TOGETHER * min(len(old.users), len(new.users)):
        return None
    old_steps = {step.commit.hash: step for step in old.steps}
    gains = [step for step in new.steps if step.by > 0]
    for at, first in enumerate(gains):
        since, run = first.commit, gains[at:]
        if since.time < old.first.time or since.hash == old.first.hash:
            continue
        added = sum(step.by for step in run)
        relapses = sum(step.by for step in old.steps if step.by > 0 and step.commit.time >= since.time)
        relapses -= max(old.steps[0].by, 0) if old.steps[0].commit.time >= since.time else 0
        moved = sum(_moved(old_steps[step.commit.hash], step) for step in run if step.commit.hash in old_steps)
        if relapses * _WEIGHT_OF_A_RELAPSE > added + moved:
            continue
        is_stated = any(_is_stated(step.commit.subject, old, new) for step in run)
        # A way that has long stood beside the other is not taking over just because it was the last to be added.
        is_newcomer = 2 * added > sum(step.by for step in gains) and new.first.time >= old.first.time
        is_special = new.is_special or old.is_special
        is_taken_up = added >= least.uses and len(run) >= least.commits and is_newcomer and not is_special
        is_moved_to = (
            moved and (is_stated or moved > 1 or is_newcomer) and (is_stated or 2 * moved >= added or is_newcomer)
        )
        if is_taken_up or (is_moved_to and (moved > 1 or not new.is_special)) or (is_stated and is_newcomer):
            return Takeover(old, new, since, added, relapses, moved, is_stated)
        return None
    return None


def _moved(old: Step, new: Step) -> int:
    return min(sum(max(min(-by, new.by_path.get(path, 0)), 0) for path, by in old.by_path.items()), max(-old.by, 0))


def _is_stated(subject: str, old: Way, new: Way) -> bool:
    names_one = statements.mentions(subject, [old.name]) or statements.mentions(subject, [new.name])
    is_backwards = statements.says_replaced(subject, [new.name], [old.name])
    return statements.replaces(subject) and names_one and not is_backwards


def best_example(survey: Survey, way: Way, shunned: Sequence[Way], sizes: Mapping[str, int]) -> Place | None:
    """A use that is recent and short, clear of the ways that are being left, and not in deprecated code."""
    taken = {user for other in shunned for user in other.users}
    tainted = {place.path for other in shunned for place in other.users.values()}
    recency = {path: at for at, step in enumerate(way.steps) for path, by in step.by_path.items() if by > 0}

    def rank(user: str) -> tuple[bool, int, int, Place]:
        place = way.users[user]
        return place.path in tainted, -recency.get(place.path, -1), sizes.get(user, 0), place

    places = [way.users[user] for user in sorted(way.users.keys() - taken, key=rank)[:_EXAMPLES_TRIED]]
    second_best = None
    for place in (each for each in places if not survey.is_in_marked_code(each)):
        lines = survey.marked_uses_around(place)
        if not lines:
            return place
        if place.line not in lines:
            second_best = second_best or place
    return second_best


def warning(takeovers: Sequence[Takeover], noun: str) -> str:
    """What to say of the ways that are being left, to follow the leader's count."""
    said = ""
    for each in [each for each in takeovers if each.old.users][:2]:
        why = f"new code has left it since {day(each.since.time)}" if each.since else "it is marked as old"
        said += f". Not `{each.old.name}`, though it is still in {counted(len(each.old.users), noun)}: {why}"
    return said


def dates(leader: Way, takeovers: Sequence[Takeover]) -> dict[str, object]:
    """The fields of the leader's lesson that say since when it has been the way."""
    commits = [each.since for each in takeovers if each.since]
    since = max(commits, key=lambda commit: commit.time, default=leader.first)
    home = [Evidence("file", str(leader.home))] if leader.home else []
    return {"recorded_at": since.time, "evidence": [*home, *cited(since)]} if since else {"evidence": home}


def past_lessons(
    survey: Survey, area: Area, lesson: Lesson, takeovers: Sequence[Takeover], what: str
) -> Iterator[Lesson]:
    """For each way that is being left: a warning, and the pattern that it once was, for questions about the past."""
    dated = [(each, each.since, each.old.first) for each in takeovers if each.since and each.old.first]
    for each, since, _ in dated:
        # Of `auth.legacy`, the graph may know only `auth`, whose other members live on.
        is_exact = "." not in each.old.name or each.old.id.endswith(each.old.name.rpartition(".")[2])
        if each.old.id and each.old.id != each.new.id and is_exact:
            fresh = each.added - each.moved
            signs = [f"{counted(each.moved, 'use')} moved over"] if each.moved else []
            signs += [f"{fresh} of {counted(fresh + each.relapses, 'new use')} went to it"] if fresh else []
            yield Lesson(
                kind="deprecation",
                subject=each.old.id,
                text=f"`{each.old.name}` is being replaced by `{each.new.name}` as the {what}.",
                why=", and ".join(signs),
                about=[each.old.id],
                replacement=each.new.id,
                scope=each.scope if "::" in each.old.id else area.scope,
                evidence=cited(since),
                recorded_at=since.time,
                proposed=not each.is_sure,
            )
    for each, since, first in sorted(dated, key=lambda row: row[1].time)[-1:]:
        if first.time < since.time and lesson.topic and each.old.name != lesson.value:
            yield survey.lesson(
                area,
                lesson.topic,
                each.old.name,
                f"The {what}{area.where} was `{each.old.name}`",
                None,
                recorded_at=first.time,
                valid_to=since.time,
                superseded_by=lesson_id(lesson.kind, lesson.subject),
                evidence=cited(first),
            )
