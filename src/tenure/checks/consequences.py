"""What a diff does to memory: the facts that it makes stale, and those that it ends."""

from collections.abc import Iterator, Mapping

from tenure.checks.diff import Diff
from tenure.checks.enforced import BANS, cited, heir_of, in_force, is_firm
from tenure.checks.novelty import whole_word
from tenure.memory.base import FILE, Base
from tenure.memory.projector import ANCHORED, TROUBLED
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.model.events import Anchor, root_id
from tenure.model.facts import IN_FORCE, KINDS, Fact, printable
from tenure.model.findings import Finding
from tenure.model.lessons import LEARNED
from tenure.repo.event_files import path_of


def stale_facts(diff: Diff, memory: Memory) -> Iterator[Finding]:
    """Those that fitted the commit's code, and do not fit the working tree's."""
    base = memory.project
    # A commit's reason for some lines goes with those lines, and nobody has to settle it.
    records = [record for record in in_force(base, ANCHORED, TROUBLED) if not record.background]
    for record, fact in zip(records, memory.present(base, records, base.now()), strict=True):
        if fact.status == "stale":
            places = [*(_edited(diff, memory, anchor) for anchor in record.anchors), *_dropped(diff, base, record)]
            if place := next(filter(None, places), None):
                message = (
                    f"{printable(fact.reason or '')}, so this {fact.kind} may no longer hold: {cited(fact)}"
                    f" If it does, run `tenure confirm {fact.id}`; if not, `tenure retire {fact.id}`."
                )
                yield Finding(
                    path=place[0], line=place[1], level="note", rule="stale-fact", fact=fact.id, message=message
                )


def _edited(diff: Diff, memory: Memory, anchor: Anchor) -> tuple[str, int] | None:
    name, state = memory.code.locate(anchor)
    path, _, inside = name.partition("::")
    if state == "same" or not (diff.only is None or path in diff.only):
        return None
    if not inside:
        return (path, 1) if any(f"{each}/".startswith(f"{path}/") for each in diff.old_ids) else None
    old = diff.symbols(path, diff.before(path)) if diff.differs(path) else []
    if any(each.id == inside and (state == "gone" or each.fingerprint == anchor.get("fingerprint")) for each in old):
        symbol = diff.graph.symbol(name)
        return path, symbol.line if symbol else 1
    return None


def _dropped(diff: Diff, base: Base, record: Record) -> Iterator[tuple[str, int]]:
    for name in record.packages:
        if name not in base.packages().versions:
            mentions = whole_word(name).search
            for path in diff.changed(base.packages().paths.__contains__):
                if mentions(diff.before(path).lower()):
                    yield path, 1


def worth_keeping(memory: Memory) -> dict[str, Fact]:
    """What a diff must not end unseen: all that was written, and what was learned that `check` enforces."""
    base = memory.project
    written = [each for each in in_force(base, *(f"kind:{kind}" for kind in KINDS)) if not each.is_learned]
    records = [*written, *in_force(base, *BANS)]
    return {fact.id: fact for fact in memory.present(base, records, base.now(), check_code=False)}


def is_kept(fact: Fact, kept: Mapping[str, Fact]) -> bool:
    """Whether it still says the same."""
    if same := kept.get(fact.id):
        return fact.origin == LEARNED or _terms(same) == _terms(fact)
    return fact.origin == LEARNED and heir_of(fact, kept.values()) is not None


def _terms(fact: Fact) -> object:
    return fact.kind, fact.about, fact.pattern, fact.scope, fact.value, fact.valid_to, fact.status == "contested"


def ended(fact: Fact, memory: Memory) -> Finding:
    """It is placed on the file by which the diff ends it, if there is one."""
    base = memory.project
    now = next((record.at(base.now()) for record in base.records([fact.id])), None)
    path, line = path_of(root_id(fact.id)), "1"
    if fact.origin == LEARNED:
        source = next((item.ref for item in fact.evidence if item.type == "file"), None)
        path, _, line = (source or "".join(fact.about[:1]).partition("::")[0]).partition(":")
    if now and now.status in IN_FORCE:
        how = "changes"
    elif now and now.status != "pending":
        how = "supersedes" if now.status == "superseded" else "ends"
        events = [row.id for row in base.view.events_about([fact.id]) if row.id != fact.id and row.source == FILE]
        path = next(
            (path_of(each) for each in (now.superseded_by, *events[::-1]) if each and base.source_of(each) == FILE),
            path,
        )
    else:
        how = "ends" if fact.origin == LEARNED else "deletes"
    is_ban = fact.pattern or fact.kind in ("deprecation", "rejected")
    return Finding(
        path=path or None,
        line=int(line) if line.isdigit() else 1,
        level="warning" if is_ban and is_firm(fact) else "note",
        rule="ended-fact",
        fact=fact.id,
        message=f"The diff {how} this {fact.kind}, which holds until it is merged: {cited(fact)}",
    )
