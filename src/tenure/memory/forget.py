"""Erase a fact: from the log, the tree and every projection, leaving a tombstone with no content."""

import os
from contextlib import closing
from dataclasses import dataclass

from tenure.memory import meaning
from tenure.memory.base import ELSEWHERE, Base
from tenure.memory.outcome import consequences
from tenure.memory.places import PROJECTION
from tenure.memory.reader import SHORTEST_PREFIX, Memory, tidy_id
from tenure.model.errors import InvalidInputError, UnknownNameError
from tenure.model.events import Event, new_id, root_id
from tenure.model.facts import Fact, printable
from tenure.model.lessons import LEARNED
from tenure.repo import refs, stand_ins
from tenure.repo.event_files import path_of
from tenure.repo.project import user_folder
from tenure.store.durable import discard
from tenure.store.projection import Projection
from tenure.store.projection_file import ProjectionError


@dataclass(frozen=True)
class Erased:
    id: str
    events: list[str]
    files: list[str]
    affected: list[Fact]
    warnings: list[str]


def forget(memory: Memory, written: str) -> Erased:
    from tenure.sessions import erasure

    project = memory.code.project
    try:
        base, root = _locate(memory, written)
    except UnknownNameError:
        if project.is_served or not (note := erasure.find_note(project, tidy_id(written))):
            raise
        return Erased(note[0], [note[0]], [], [], erasure.erase(project, note[0], [note[1]]))
    # Sessions come first: once the fact is gone, nothing says which words to look for.
    facts = [record.fact for record in base.records([root])]
    said = [text for fact in facts for text in (fact.text, fact.why, fact.quote, *fact.also) if text]
    in_sessions = erasure.erase(project, root, said) if project.has_tree else []
    lessons = [fact for fact in facts if fact.origin == LEARNED]
    with base.writing():
        now, rows = base.now(), base.view.events_about([root])
        logged = [entry for entry in base.log.about(root) if entry.type != "forget"]
        ids = sorted({*(row.id for row in rows if row.type != "forget"), *(entry.id for entry in logged), root})
        has_tombstone = any(entry.type == "forget" for entry in base.log.about(root))
        # Someone else's tombstone may be on one branch only, so this clone keeps its own as well.
        events = [] if has_tombstone else [Event(id=new_id(), type="forget", recorded_at=now, fact=root)]
        is_shared = base.is_shared(root) or base.source_of(root) == ELSEWHERE
        base.log.erase(ids)
        revisions = list(base.append([*_keep_ended(base, root, now), *events], shared=is_shared))
    changed = [record for record in consequences(revisions, root, base.now())[1] if record.root != root]
    affected = memory.present(base, changed, base.now(), check_code=False)
    files = [path_of(name) for name in ids if base.files and base.files.remove(name)]
    scrub(base)
    warnings = [*map(_still_said, lessons), *in_sessions, *_remains(base, ids)]
    return Erased(root, ids if logged or files or lessons else [], files, affected, warnings)


def _still_said(lesson: Fact) -> str:
    source = printable(str(lesson.evidence[0])) if lesson.evidence else "the repository"
    return f"It was learned from {source}, which still says it. It will not be learned again."


def _locate(memory: Memory, written: str) -> tuple[Base, str]:
    """A fact that is already hidden can still be in the log, or in the bytes if a forget was interrupted."""
    name = root_id(tidy_id(written))
    for base in memory.own:
        if any(row.type == "forget" for row in base.view.events_about([name])):
            return base, name
    try:
        base, record = memory.find(written)
    except UnknownNameError:
        entries = memory.project.log.starting_with(name) if len(name) >= SHORTEST_PREFIX else []
        if [entry.type for entry in entries] != ["remember"]:
            raise
        return memory.project, entries[0].id
    if base.name:
        raise InvalidInputError(
            f"{record.id} belongs to the followed base {base.name}.",
            "Retract it, or have an admin forget it on the server, which erases it from every follower's copy.",
        )
    return base, record.root


def _keep_ended(base: Base, root: str, now: str) -> list[Event]:
    """What the fact superseded did stop, so it must not come back as true."""
    if not any(record.standing == "counted" for record in base.records([root])):
        return []
    ended = [record for record in base.records(base.view.downstream([root])) if record.fact.superseded_by == root]
    return [Event(id=new_id(), type="retire", recorded_at=now, fact=each.id, valid_to=each.end) for each in ended]


def scrub(base: Base) -> None:
    """The projections of the other working trees are emptied, and rebuild on their next use."""
    base.scrub()
    meaning.sweep(base)
    if base.project:
        stand_ins.discard(base.project.clone_folder, user_folder())
    for folder in refs.tree_folders(base.project) if base.project else [base.folder]:
        if os.path.exists(path := folder / PROJECTION) and path != base.view.path:
            try:
                with closing(Projection(path)) as view:
                    with view.writing():
                        view.reset({})
                    view.scrub()
            except ProjectionError as error:
                if not error.is_damaged:
                    raise
                discard(path)


def _remains(base: Base, ids: list[str]) -> list[str]:
    """The copies that Tenure does not own."""
    if not base.project or not base.files:
        return []
    remedy = "If it held a secret, change that secret; only rewriting the history removes the file."
    committed, staged = base.files.committed(), base.files.staged()
    warnings = [f"git history still has {path_of(name)}. {remedy}" for name in ids if name in committed]
    warnings += [
        f"git's index still has {path_of(name)}. Stage its deletion."
        for name in ids
        if name in staged - committed.keys()
    ]
    copies = (tree / path_of(name) for tree in refs.other_trees(base.project) for name in ids)
    return warnings + [
        f"Another working tree still has {path}. It is hidden there." for path in copies if path.exists()
    ]
