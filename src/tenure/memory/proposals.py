"""Write an extracted fact. What was once proposed is not proposed again, whatever became of it."""

from dataclasses import replace
from hashlib import blake2b
from itertools import count

from tenure.memory.base import Base
from tenure.memory.drafts import Proposal, Statement
from tenure.memory.reader import Memory
from tenure.memory.remember import remember
from tenure.memory.vocabulary import sentence_key
from tenure.model.events import id_from
from tenure.model.facts import Fact


def propose(memory: Memory, statement: Statement, quote: str) -> tuple[Fact | None, bool]:
    """The fact that says this, and whether it is new. There is none if it was forgotten."""
    base = memory.project
    for attempt in count():
        fact_id = _id(base, quote, attempt)
        events = {row.type for row in base.view.events_about([fact_id])}
        earlier = base.records([fact_id])
        if "forget" in events:
            return None, False
        # Restoring a snapshot withdraws a proposal, but passes no verdict on it.
        if not earlier or earlier[0].standing != "retracted" or "retract" in events:
            break
    said = base.keyed({f"said:{sentence_key(text)}" for text in (statement.text, quote)})
    if known := earlier or [record for record in said if not record.fact.quote or record.standing != "retracted"]:
        return memory.present(base, known[:1], base.now(), check_code=False)[0], False
    done = remember(memory, replace(statement, proposal=Proposal(fact_id, quote)))
    return done.fact, done.is_new


def _id(base: Base, quote: str, attempt: int) -> str:
    """It follows from the quote, so a tombstone is enough to know it again; and from the log, so that two clones never
    write different files under one name."""
    if not base.log.state()[0]:
        with base.writing():
            pass
    seed = f"{base.log.state()[0]} {attempt} {sentence_key(quote)}"
    return id_from(blake2b(seed.encode(), digest_size=12).digest())
