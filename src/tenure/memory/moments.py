"""The point that a reader names: a date, or a git ref, which is a time and also a line of history."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from tenure.memory import codec
from tenure.memory.base import ELSEWHERE, FILE, LESSON, PRIVATE, UNFILED, Base
from tenure.memory.dates import exact_time, parse_time
from tenure.memory.fold import OBSERVED
from tenure.memory.projector import Seen, event_of
from tenure.memory.reader import Memory
from tenure.model.errors import InvalidInputError, NewerFormatError
from tenure.model.facts import printable
from tenure.model.times import NEVER, shifted
from tenure.repo import refs
from tenure.repo.event_files import path_of


class Moment(NamedTuple):
    time: str
    ref: str = ""
    commit: str = ""
    held: frozenset[str] = frozenset()
    """The ids of the commit's event files."""


def moment(base: Base, written: str, field: str) -> Moment:
    if exact := exact_time(written):
        return Moment(exact)
    if not base.project or not base.files:
        return Moment(parse_time(written, field))
    found = refs.find_commit(base.project, written.strip())
    if not found:
        try:
            return Moment(parse_time(written, field))
        except InvalidInputError as error:
            raise InvalidInputError(error.problem, f"{error.remedy} A git ref will do too.") from None
    # Git keeps whole seconds. Within that second, the commit's own files tell what came before it.
    commit, second = found
    end = shifted(second, microseconds=999_999)
    close = base.view.events_between(second, end)
    held = frozenset(base.files.in_commit(commit))
    last_held = max((row.recorded_at for row in close if row.id in held), default="")
    later = [row.recorded_at for row in close if row.source == FILE and row.recorded_at > last_held]
    is_cut = later and refs.is_ancestor(base.project, commit)
    return Moment(shifted(later[0], microseconds=-1) if is_cut else end, written.strip(), commit, held)


@contextmanager
def memory_at(memory: Memory, *moments: Moment | None) -> Iterator[Memory]:
    """The memory as the first git ref among the moments has it. With no ref, the working tree's."""
    base, at = memory.project, next((each for each in moments if each and each.commit), None)
    seen = _events_at(base, at) if at else None
    if seen is None:
        yield memory
        return
    with closing(Base(base.project, base.warn, base.projector.progress)) as then:
        with then.view.writing():
            then.view.reset({})
            then.projector.apply(seen)
        yield memory.instead(project=then)


def _events_at(base: Base, at: Moment) -> dict[str, Seen] | None:
    """The events that count at a commit. None if the working tree's give the same answer."""
    assert base.project
    is_ancestor = refs.is_ancestor(base.project, at.commit)
    if not at.held:
        if not is_ancestor:
            base.warn(
                f"{printable(at.ref)} has no memory files and is not an ancestor of HEAD,"
                " so this is what the present branch held at the time of that commit."
            )
        return None
    rows = base.view.events_between("", NEVER)
    filed = {row.id: row.recorded_at for row in rows if row.source in (FILE, UNFILED)}
    if is_ancestor and {name for name, time in filed.items() if time <= at.time} <= at.held <= filed.keys():
        return None
    # What has no file belongs to no branch, and what was forgotten stays hidden. Later writes on the same line of
    # history may correct the past.
    kept = {
        row.id: Seen(event_of(row), row.source)
        for row in rows
        if row.source in (PRIVATE, LESSON)
        or (row.type == "forget" and row.pending is None)
        or (is_ancestor and row.source != ELSEWHERE and (row.recorded_at > at.time or row.source == OBSERVED))
    }
    return kept | dict(_committed(base, at))


def _committed(base: Base, at: Moment) -> Iterator[tuple[str, Seen]]:
    assert base.files
    for name, content in base.files.read_commit(at.commit).items():
        place = printable(f"{path_of(name)} at {at.ref}")
        try:
            if content is None:
                raise InvalidInputError("It is too large, or was not fetched.")
            event = codec.from_bytes(content)
            if event.id != name:
                raise InvalidInputError(f"Its name does not match its id, {event.id}.")
        except NewerFormatError as error:
            raise codec.newer_format(place, error) from None
        except InvalidInputError as error:
            base.warn(f"{place} was skipped. {printable(error.problem)}")
        else:
            yield name, Seen(event, FILE)
