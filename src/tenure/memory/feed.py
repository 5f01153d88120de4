"""The server's side of following: a base's events page by page, and the events that followers wrote."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from tenure.bases.hosted import HostedBase
from tenure.memory import codec
from tenure.memory.base import Base
from tenure.memory.relatives import DECISIONS
from tenure.memory.revise import rivals_of
from tenure.model.errors import InvalidInputError, NewerFormatError
from tenure.model.events import PACKAGE, Event, new_id
from tenure.model.exchanges import Page, Refusal, Taken
from tenure.model.lessons import is_lesson_id
from tenure.model.times import clock, shifted, shown
from tenure.store.team.log import BaseLog

MOST_TAKEN = 500
_LARGEST_PAGE = 4_000_000
"""In characters, unless one event is larger."""
_MINUTES_AHEAD = 10
"""A base's clock moves on past every event that it holds, so one fast clock would shift everybody's dates."""
_WRITABLE = ("remember", "confirm", "retire", "retract", "undo", "merge", "dismiss")


def page(host: HostedBase, after: str, limit: int) -> Page:
    log = BaseLog(host.database, host.row)
    identity, latest = log.state()
    found = re.fullmatch(r"(\w{1,64})\.([0-9]{1,18})", after)
    if after and not found:
        raise InvalidInputError("`after` is not a cursor.", "Give the `cursor` of the last page, or nothing.")
    continues = bool(found and found[1] == identity and log.continues(int(found[2])))
    entries, reached = log.page(int(found[2]) if found and continues else 0, limit, _LARGEST_PAGE)
    events = [codec.to_content(codec.from_log(entry.body)) for entry in entries]
    return Page(events, f"{identity}.{reached}", not continues, reached != latest)


def take(base: Base, content: str, settle: Collection[str]) -> Taken:
    """Each event is judged alone, so that one bad write holds up no other."""
    lines = [(number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip()]
    if len(lines) > MOST_TAKEN:
        raise InvalidInputError(f"There are {len(lines):,} events.", f"Send at most {MOST_TAKEN} at a time.")
    taken, events = Taken(), {}
    for number, line in lines:
        try:
            events[number] = codec.checked(codec.from_bytes(line))
        except NewerFormatError as error:
            taken.refused.append(Refusal(number, None, f"It {error.problem} Upgrade the server."))
        except InvalidInputError as error:
            taken.refused.append(Refusal(number, None, error.problem))
    if events:
        with base.writing():
            _add(base, events, taken)
            for name in dict.fromkeys(name for name in (*taken.added, *taken.known) if name in settle):
                _settle(base, name)
    taken.refused.sort(key=lambda each: each.line)
    return taken


def latest_allowed(base: Base) -> str:
    """For the `recorded_at` of an event that was written elsewhere."""
    return max(shifted(clock(), minutes=_MINUTES_AHEAD), shifted(base.now(), seconds=1))


def _add(base: Base, events: Mapping[int, Event], taken: Taken) -> None:
    named = named_by(events.values())
    here = {entry.id: codec.from_log(entry.body) for entry in base.log.entries(named)}
    forgotten = {row.subject for row in base.view.events_about(named) if row.type == "forget"}
    latest, new = latest_allowed(base), []
    for number, event in events.items():
        if event.type in _WRITABLE and forgotten & {event.id, event.subject}:
            taken.forgotten.append(event.id)
        elif event.id in here and here[event.id].content() == event.content():
            taken.known.append(event.id)
        elif reason := objection(event, here, latest):
            taken.refused.append(Refusal(number, event.id, reason))
        else:
            here[event.id] = event
            new.append(event)
            taken.added.append(event.id)
    if new:
        base.append(new, shared=False)


def named_by(events: Iterable[Event]) -> set[str]:
    """The ids that `objection` looks for."""
    return {name for event in events for name in (event.id, event.subject, *event.undoes)}


def objection(event: Event, here: Mapping[str, Event], latest: str) -> str | None:
    """Why a writer may not add this: nothing is taken here that the base's own operations would not let one do."""
    if event.type not in _WRITABLE:
        return f"A follower cannot write a {event.type} event."
    if event.id in here:
        return "Another event has its id."
    if event.recorded_at > latest:
        return f"It was recorded at {shown(event.recorded_at)}, in the future. Check the writer's clock."
    if event.origin or event.proposed or is_lesson_id(event.id):
        return "A follower cannot write a fact that is learned or proposed."
    if event.packages or any(topic.startswith(PACKAGE) for topic in event.depends_on):
        return "A fact on a server cannot depend on a package."
    if bool(event.fact) != (event.type in DECISIONS):
        return f"A {event.type} event has no `fact`."
    if event.fact and not _are(here, [event.subject], "remember"):
        return f"The base has no fact {event.fact}."
    # Going back to a snapshot, which undoes anything, is for an admin.
    if event.undoes and not (event.type == "undo" and _are(here, event.undoes, *DECISIONS)):
        return "A follower can undo only a confirm, retire or retract."
    return None


def _are(here: Mapping[str, Event], ids: Sequence[str], *types: str) -> bool:
    return all(name in here and here[name].type in types for name in ids)


def _settle(base: Base, name: str) -> None:
    """Its writer is online, and missed a rival only by moments. Had it come by `remember`, it would have won."""
    now = base.now()
    for record in base.records([name]):
        if record.phase(now).status == "contested":
            rivals = [rival.id for rival in rivals_of(base, record, now)][: codec.MOST_IDS]
            base.append(
                [Event(id=new_id(), type="confirm", recorded_at=now, fact=name, supersedes=rivals)], shared=False
            )
