"""Write an extracted fact. What was once proposed is not proposed again, whatever became of it."""

from dataclasses import replace
from hashlib import blake2b
from itertools import count

from tenure.memory.base import Base
from tenure.memory.drafts import Proposal, Statement
from tenure.memory.projector import CITES, ORIGIN, cited
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.remember import remember
from tenure.memory.vocabulary import sentence_key
from tenure.model.events import id_from
from tenure.model.facts import Evidence, Fact

_MOST_COMPARED = 500


def propose(memory: Memory, statement: Statement, quote: str, subject: str = "") -> tuple[Fact | None, bool]:
    """The fact that says this, and whether it is new. There is none if it was forgotten."""
    base = memory.project
    for attempt in count():
        fact_id = _id(base, f"{subject} {quote}", attempt)
        if any(row.type == "forget" for row in base.view.events_about([fact_id])):
            return None, False
        earlier = base.records([fact_id])
        if not earlier or not _was_undone(base, earlier[0]):
            break
    if known := earlier or [each for each in _alike(base, statement, quote) if not _was_undone(base, each)]:
        return memory.present(base, known[:1], base.now(), check_code=False)[0], False
    done = remember(memory, replace(statement, proposal=Proposal(fact_id, quote)))
    return done.fact, done.is_new


def _was_undone(base: Base, record: Record) -> bool:
    """Restoring a snapshot withdraws a fact, but passes no verdict on it."""
    events = base.view.events_about([record.root]) if record.standing == "retracted" else None
    return events is not None and not any(row.type == "retract" for row in events)


def _alike(base: Base, statement: Statement, quote: str) -> list[Record]:
    """The facts with the same words, or that quote more or less of the same place: a model never quotes alike twice."""
    place = [CITES + cited(Evidence(*each.split(":", 1)))[0] for each in statement.evidence[-1:]]
    near = base.keyed(place or [f"{ORIGIN}extracted"], limit=_MOST_COMPARED)
    overlapping = [each for each in near if (own := each.fact.quote) and (own in quote or quote in own)]
    return [*base.keyed([f"said:{sentence_key(statement.text)}"]), *overlapping]


def _id(base: Base, quote: str, attempt: int) -> str:
    """It follows from the quote, so a tombstone is enough to know it again; and from the log, so that two clones never
    write different files under one name."""
    if not base.log.salt():
        with base.writing():
            pass
    seed = f"{base.log.salt()} {attempt} {sentence_key(quote)}"
    return id_from(blake2b(seed.encode(), digest_size=12).digest())
