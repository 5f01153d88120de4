"""What the pull requests and tickets that a fact cites add to it, when it is recalled. The stored fact is untouched."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tenure.memory.resources import open_if_usable
from tenure.model.facts import Evidence, Fact
from tenure.model.resources import Background, Resource
from tenure.model.text import clipped
from tenure.repo.project import Project

_MOST = 5
_MOST_FOR_A_FACT = 2
_MOST_LINKS = 20
_MOST_TICKETS = 3
_EXCERPT = 300


def enriched(
    project: Project, facts: Sequence[Fact], warn: Callable[[str], None]
) -> tuple[list[Fact], list[Background]]:
    """The facts, with the pull request and the tickets that their evidence leads to; and the first few of those."""
    with open_if_usable(project, warn) as store:
        if not store:
            return list(facts), []
        named = store.named(_plain(each) for fact in facts for each in fact.evidence)
        # A number that two repositories both have tells nothing.
        sure = {evidence: ids[0] for evidence, ids in named.items() if len(ids) == 1 or evidence.type == "commit"}
        resources = {each.id: each for each in store.resources(sure.values()) if each.kind != "transcript"}
    citing: dict[str, list[str]] = {}
    richer = []
    for fact in facts:
        ids = dict.fromkeys(sure.get(_plain(each), "") for each in fact.evidence)
        cited = [resources[each] for each in ids if each in resources][:_MOST_FOR_A_FACT]
        added = [evidence for resource in cited for evidence in _evidence(resource)]
        richer.append(replace(fact, evidence=list(dict.fromkeys([*fact.evidence, *added]))))
        for resource in cited:
            citing.setdefault(resource.id, []).append(fact.id)
    return richer, [_background(resources[each], ids) for each, ids in list(citing.items())[:_MOST]]


def _plain(evidence: Evidence) -> Evidence:
    """The address of a comment cites its thread."""
    return Evidence("url", evidence.ref.partition("#")[0].rstrip("/")) if evidence.type == "url" else evidence


def _evidence(resource: Resource) -> list[Evidence]:
    if resource.kind != "pull_request":
        return []
    merged = [each for each in resource.cited_as if each.type == "commit"][:1]
    tickets = [each for each in resource.links if each.type == "ticket"][:_MOST_TICKETS]
    return [*resource.cited_as[:1], *tickets, *merged]


def _background(resource: Resource, facts: list[str]) -> Background:
    from tenure.sources.extraction.prose import sentences

    opening = resource.sections[0].text[: 20 * _EXCERPT]
    excerpt = " ".join(each.text for each in sentences(opening)) or resource.title
    commits, files, tickets = (
        [each.ref for each in resource.links if each.type == kind][:_MOST_LINKS]
        for kind in ("commit", "file", "ticket")
    )
    head = (resource.id, resource.name, resource.kind, resource.title, resource.state, resource.url)
    return Background(*head, clipped(excerpt, _EXCERPT), commits, files, tickets, facts)
