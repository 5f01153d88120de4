"""Take back the last decision about a fact."""

from dataclasses import replace

from tenure.memory import codec
from tenure.memory.outcome import Outcome, outcome
from tenure.memory.reader import Memory
from tenure.memory.relatives import decision_events
from tenure.model.errors import InvalidInputError
from tenure.model.events import Event, new_id


def undo(memory: Memory, fact_id: str, expected: str | None) -> Outcome:
    """Unlike `confirm`, this leaves a fact as doubtful as it was before."""
    base, record = memory.find(fact_id)
    with base.writing():
        standing = [event for event, is_undone in decision_events(base, record) if not is_undone]
        if not standing:
            raise InvalidInputError(
                f"{record.id} has no confirm, retire or retract to undo.", "To withdraw the fact itself, retract it."
            )
        last, now = standing[-1], base.now()
        if expected and last.type != expected:
            raise InvalidInputError(
                f"The last decision about {record.id} is a {last.type}, not a {expected}.", "See them all with `show`."
            )
        event = Event(id=new_id(), type="undo", recorded_at=now, undoes=[last.id])
        revisions = base.append([codec.checked(event)], shared=base.is_shared(last.id))
    return replace(outcome(memory, base, record.id, revisions, now), undone=last.type)
