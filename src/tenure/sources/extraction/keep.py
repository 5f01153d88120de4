"""Write claims to memory, as proposed facts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tenure.memory.dates import parse_time
from tenure.memory.drafts import Statement
from tenure.memory.proposals import propose
from tenure.memory.reader import Memory
from tenure.memory.sentences import migration_in
from tenure.model.errors import InvalidInputError
from tenure.model.facts import Evidence, Fact
from tenure.model.secrets import redact
from tenure.sources.extraction.rules import Claim

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass
class Kept:
    new: list[Fact] = field(default_factory=list)
    known: list[Fact] = field(default_factory=list)
    """What memory already said, or had been told is wrong."""


def keep(memory: Memory, claims: Iterable[Claim], evidence: Sequence[Evidence], time: str | None = None) -> Kept:
    """Propose each claim, citing the evidence. `time` is the instant at which it was said, if not now."""
    kept = Kept()
    for claim in claims:
        quote, text = (_NOT_TEXT.sub("", redact(each)) for each in (claim.quote, claim.text or claim.quote))
        migration = migration_in(text)
        statement = Statement(
            text=text,
            # Memory reads a stated replacement itself, and knows when one is too limited to be a deprecation.
            kind=None if migration and claim.kind == "deprecation" else claim.kind,
            evidence=[f"{each.type}:{each.ref}" for each in evidence],
            since=_start(migration.when if migration else None, time, memory.project.now()),
        )
        fact, is_new = propose(memory, statement, quote, claim.subject)
        if fact:
            (kept.new if is_new else kept.known).append(fact)
    return kept


def _start(stated: str | None, said_at: str | None, now: str) -> str | None:
    """The date in the sentence if it is plain; "last week" was last week only when it was said."""
    if stated and re.search(r"\d{4}", stated):
        with suppress(InvalidInputError):
            return parse_time(stated, "text")
    return min(said_at, now) if said_at else now if stated else None
