"""Take a delivery of GitHub's webhook into a base on a server."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from tenure.bases.hosted import HostedBase
from tenure.memory.reader import open_memory
from tenure.model.errors import InvalidInputError
from tenure.model.resources import Resource
from tenure.sources.extraction.keep import keep
from tenure.sources.extraction.messages import Message, by_rules
from tenure.sources.github import deliveries
from tenure.store.team import webhooks

_MOST_FACTS = 20
"""For one pull request."""


@dataclass(frozen=True)
class Receipt:
    outcome: Literal["added", "updated", "unchanged", "waiting", "forgotten", "ignored"]
    """`waiting`: it is kept until its pull request is merged."""
    resource: str | None = None
    facts: list[str] = field(default_factory=list)
    """The ids of those that it newly proposed."""


def receive(base: HostedBase, event: str, payload: Any) -> Receipt:
    if event not in deliveries.EVENTS or not (delivery := deliveries.delivered(event, payload)):
        return Receipt("ignored")
    database, store, key = base.database, base.resources, delivery.resource
    if base.audit:
        base.audit.subject = key
    with store.writing():
        if store.is_forgotten(key):
            return Receipt("forgotten", key)
        held = webhooks.parts_of(database, base.row.id, key)
        news = {name: part for name, part in delivery.parts.items() if deliveries.is_newer(part, held.get(name))}
        webhooks.keep_parts(database, base.row.id, key, news)
        if not (resource := deliveries.merged(delivery.repository, held | news)):
            return Receipt("waiting", key)
        change = store.put(str(delivery.repository), resource) if news else "unchanged"
        is_present = store.stamp(key) is not None
    if change == "added":
        webhooks.expire(database, base.row.id)
    # For a repeat too, in case the first was cut short here. Nothing is proposed twice.
    return Receipt(change, key, _propose(base, resource, deliveries.insiders(held | news)) if is_present else [])


def _propose(base: HostedBase, resource: Resource, insiders: Collection[str]) -> list[str]:
    """From insiders' words only: anyone may comment on a public repository."""
    messages = (Message(resource, each) for each in resource.sections if each.author in insiders)
    proposed: list[str] = []
    if claims := list(islice(by_rules(messages), _MOST_FACTS)):
        with open_memory(base) as memory:
            for message, claim in claims:
                with suppress(InvalidInputError):  # A sentence that memory refuses must not fail the delivery.
                    proposed += (
                        fact.id for fact in keep(memory, [claim], message.evidence(claim), message.section.time).new
                    )
    return proposed
