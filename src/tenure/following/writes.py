"""Write to a followed base: catch up with it, write to the outbox, and send that at once if the server is there."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from tenure.memory import codec
from tenure.memory.followed import FollowedBase
from tenure.memory.outcome import Outcome
from tenure.memory.reader import Memory
from tenure.model.errors import RefusedError, StorageError, TenureError, UnavailableError, UnknownNameError
from tenure.store.followed_log import Unsent

_PATIENCE = 5.0
"""Seconds, before the write and again after it."""


def revise_anywhere(memory: Memory, fact_id: str, revise: Callable[[], Outcome]) -> Outcome:
    """A revision goes to the base that has the fact, which may be newer than the copy."""
    try:
        base = memory.find(fact_id)[0]
    except UnknownNameError:
        for each in memory.followed:
            _exchange(memory, each)
        base = memory.find(fact_id)[0]
    return write_to(memory, base, revise) if isinstance(base, FollowedBase) else revise()


def _exchange(memory: Memory, base: FollowedBase, settle: Sequence[str] = ()) -> TenureError | None:
    from tenure.following.exchange import exchange

    return exchange(base, memory.code.project, _PATIENCE, is_hurried=True, settle=settle).failure


def write_to(memory: Memory, base: FollowedBase, write: Callable[[], Outcome]) -> Outcome:
    failure = _exchange(memory, base)
    base.is_writable = True
    try:
        done = write()
    finally:
        base.is_writable = False
    own = base.written
    # The write is durable, so nothing that goes wrong from here on may look as if it had failed.
    with suppress(StorageError, OSError):
        if own and not isinstance(failure, UnavailableError):
            # Only a writer that has just seen the latest state may claim the last word.
            settle = [done.fact.id] if done.is_new and not failure else []
            failure = _exchange(memory, base, settle)
    if refused := [each for each in base.copy.refused() if each.id in own]:
        _drop_repeats(base, refused)
        raise RefusedError(
            f"The write is not in {base.name}. {refused[0].refusal}", "It is kept here: see `tenure following`."
        )
    if any(each.id in own for each in base.copy.waiting()):
        base.warn(f"The write counts here, and will be sent to {base.name} later. {failure or ''}".strip())
    elif failure and not own:
        base.warn(f"The copy of {base.name} may be out of date. {failure}")
    return _as_it_stands(memory, base, done)


def _drop_repeats(base: FollowedBase, latest: list[Unsent]) -> None:
    """A refused write does not count, so saying it again is not known for a repeat. Only the last is kept."""

    def gist(unsent: Unsent) -> str:
        return replace(codec.from_log(unsent.body), id="", recorded_at="").packed()

    gists, kept = set(map(gist, latest)), base.copy.refused()
    named = {name for each in kept for name in _named_by(each)}
    if repeats := [each.id for each in kept if each not in latest and each.id not in named and gist(each) in gists]:
        base.copy.discard(repeats)


def _named_by(unsent: Unsent) -> list[str]:
    event = codec.from_log(unsent.body)
    return [*([event.subject] if event.fact else []), *event.undoes, *event.supersedes, *event.saw]


def _as_it_stands(memory: Memory, base: FollowedBase, done: Outcome) -> Outcome:
    """Others may have written in the moments between the two exchanges."""
    now, name = base.now(), done.fact.id
    for fact in memory.present(base, base.records([name]), now):
        done.fact = fact
    if done.is_new:
        listed = {each.id for each in done.superseded}
        ended = [each for each in base.records(base.view.downstream([name])) if each.fact.superseded_by == name]
        rivals = [each for each in ended if each.id not in listed and each.has_ended(now)]
        done.superseded += memory.present(base, rivals, now)
    return done
