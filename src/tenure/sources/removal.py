"""Take resources out: `remove` leaves them to the snapshots that have them, and `forget` leaves nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tenure.bases.hosted import HostedBase
from tenure.memory import forget as facts
from tenure.memory.base import Base
from tenure.memory.projector import ORIGIN
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.resources import open_store
from tenure.model.errors import TenureError, UnknownNameError
from tenure.model.facts import plain
from tenure.model.resources import Listed, Resource, is_within
from tenure.repo.project import Project
from tenure.sources.documents_feed import is_document
from tenure.sources.registry import source_for
from tenure.store.resource_tables import ResourceTables
from tenure.store.team import requests


@dataclass(frozen=True)
class Forgotten:
    resources: list[str]
    events: list[str]
    warnings: list[str]


def select(project: Project, listed: Sequence[Listed], written: str, *, below: bool = True) -> list[Listed]:
    """The resources with this id, name, file or source. With `below`, a folder means all the files in it."""
    name = written = written.strip()
    if not project.is_served:
        with suppress(TenureError):
            name = source_for(project, written).name
    elif written.lower().startswith("github:"):
        name = written.lower()
    for spelling in (name, written) if written else ():
        if found := [
            each
            for each in listed
            if spelling in (each.id, each.name, each.source, each.file) or (below and is_within(each.file, spelling))
        ]:
            return found
    return []


def chosen(project: Project, listed: Sequence[Listed], names: Iterable[str]) -> list[Listed]:
    """The resources that these names mean. Each must mean some."""
    found: dict[str, Listed] = {}
    for name in names:
        if not (selected := select(project, listed, name)):
            raise UnknownNameError(f"No resource or source is called {name!r}.", "See `tenure ingest --list`.")
        found |= {each.id: each for each in selected}
    return list(found.values())


def remove(project: Project, names: Sequence[str]) -> list[Listed]:
    with open_store(project) as store:
        removed = chosen(project, store.listed(), names)
        with store.writing():
            if isinstance(project, HostedBase) and project.claim:
                requests.take(project.database, project.row.id, project.claim)
            store.remove([each.id for each in removed])
    _erase_from_search(project, [each.id for each in removed])
    return removed


def forget(memory: Memory, written: str) -> Forgotten | None:
    """Erase every version of the resources that are meant, if any are, and the proposals that quote them."""
    project = memory.code.project
    with open_store(project) as store:
        listed = select(project, store.ever_listed(), written, below=False)
        # Forgetting again finishes a forget that was interrupted.
        ids = [each.id for each in listed] or ([written] if store.is_forgotten(written) else [])
        if not ids:
            return None
        quoting = quoting_facts(memory, store.resources(ids, with_old=True))
        unconfirmed = [record.root for record in quoting if not _was_confirmed(memory, record)]
        erased = [facts.forget(memory, fact_id) for fact_id in unconfirmed]
        if project.has_tree:
            with store.writing():
                store.erase(ids)
            store.scrub()
        else:
            _erase_hosted(memory.project, store, ids)
    _erase_from_search(project, ids)
    warnings = [warning for each in erased for warning in each.warnings]
    if kept := [record.id for record in quoting if record.root not in unconfirmed]:
        warnings.append(f"Confirmed facts still quote it: {', '.join(kept)}. Forget them too if they must go.")
    in_tree = (each.name for each in listed if is_document(each.name) and memory.code.path(each.name) == each.name)
    warnings += [
        f"{plain(path)} is still in the working tree, where search finds it." for path in in_tree if project.has_tree
    ]
    return Forgotten(ids, [event for each in erased for event in each.events], warnings)


def _erase_hosted(base: Base, store: ResourceTables, ids: Sequence[str]) -> None:
    """Every replica drops its cache. Erasing through the log spares them from folding all the facts again."""
    with base.writing(), store.writing():
        store.erase(ids)
        base.log.erase([])
    base.scrub()


def quoting_facts(memory: Memory, resources: Sequence[Resource]) -> list[Record]:
    """The extracted facts whose words are in these resources."""
    records = [record for record in memory.project.keyed([f"{ORIGIN}extracted"]) if record.fact.quote]
    texts = [" ".join(each.text.split()) for resource in resources if records for each in resource.sections]
    whole = "\n".join(texts)
    return [record for record in records if (record.fact.quote or "") in whole]


def _was_confirmed(memory: Memory, record: Record) -> bool:
    return any(row.type == "confirm" for row in memory.project.view.events_about([record.root]))


def _erase_from_search(project: Project, ids: Sequence[str]) -> None:
    if project.has_tree:
        from tenure.search.erasure import erase

        erase(project, "resources", ids)
