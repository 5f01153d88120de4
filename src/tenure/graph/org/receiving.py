"""Take a published graph into a base, and look up what the bases use from outside."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from tenure.bases.hosted import HostedBase
from tenure.graph.addresses import fixed_parts
from tenure.model.manifest import package_key
from tenure.model.outside_uses import HTTP, OutsideUse, UsingBase, UsingBases
from tenure.model.published import Publication
from tenure.model.times import clock, shown
from tenure.store.published_format import Document, unpack
from tenure.store.team import graphs, requests
from tenure.store.team.bases import lock_base

MOST_USES = 20_000
_MOST_PARTS = 8

Status = Literal["published", "unchanged", "behind"]


class Receipt(NamedTuple):
    status: Status
    published: Publication
    """What the base has now."""
    document: Document


def receive(base: HostedBase, packed: bytes, *, force: bool) -> Receipt:
    """Replace the base's graph, unless it has the same one or that of a later commit."""
    document, digest = unpack(packed)
    new = Publication(document.commit, document.committed_at, document.dirty, shown(clock()))
    needs = sorted({each[:2] for manifest in document.manifests for each in manifest.dependencies})
    uses, database = list(_use_rows(document)), base.database
    with database.transaction():
        row = lock_base(database, base.row.id)
        if old := graphs.lineage(database, row.id):
            if row.graph == digest:
                return Receipt("unchanged", old[0], document)
            if not force and _is_behind(document, *old):
                return Receipt("behind", old[0], document)
        if base.claim:
            requests.take(database, row.id, base.claim)
        if base.audit:
            base.audit.make()
        graphs.replace_graph(database, row.id, digest, packed, new, document.ancestors, needs, uses)
    return Receipt("published", new, document)


def _is_behind(new: Document, old: Publication, before_old: Sequence[str]) -> bool:
    """History decides where it is known, and else the times of the two commits."""
    if not old.commit or not new.commit or old.commit == new.commit or old.commit in new.ancestors:
        return False
    return new.commit in before_old or new.committed_at < old.committed_at


def _use_rows(document: Document) -> Iterator[graphs.UseRow]:
    def site(source: int, line: int, kind: str) -> tuple[str, str, int, str, bool]:
        symbol = document.symbols[source]
        file = document.files[symbol.file]
        return file.path, symbol.name, line, kind, file.is_test

    sites = defaultdict(set)
    for use in document.uses:
        last = "".join(use.names[-1:])
        sites[use.module, last, use.names].add(site(use.source, use.line, use.kind))
    for request in document.requests:
        # Any fixed part of an address may be the value of a parameter, so it is filed under each.
        for part in fixed_parts(request.address)[-_MOST_PARTS:] or [""]:
            sites[HTTP, part, (request.method, request.address)].add(site(request.source, request.line, "calls"))
    return (graphs.use_row(*key, found) for key, found in sites.items())


def find_users(
    bases: Sequence[HostedBase], starts: Collection[str], names: Collection[str], packages: Collection[str]
) -> UsingBases:
    """Those of the bases that use a name from a module which starts in one of these ways. No other base is read."""
    titles = {base.row.id: base.row.name for base in bases if base.row.graph}
    if not titles:
        return UsingBases([], 0, True)
    database, room = bases[0].database, MOST_USES
    found: dict[int, dict[tuple[str, ...], OutsideUse]] = defaultdict(dict)
    for start in starts:
        for id, use in graphs.outside_uses(database, titles, start, names, room) if room else ():
            found[id][use.module, *use.names] = use
            room -= 1
    wanted = set(map(_package, packages))
    users = [
        UsingBase(
            titles[id],
            publication,
            sorted({f"{name} {version}".strip() for name, version in needs if _package(name) in wanted}),
            [use for _, use in sorted(found[id].items())],
        )
        for id, (publication, needs) in (graphs.publications(database, found) if found else {}).items()
    ]
    return UsingBases(sorted(users, key=lambda user: user.base), len(titles), room > 0)


def _package(name: str) -> str:
    """A manifest may give its own name without the group that those who need it add."""
    return package_key(name.rpartition(":")[2])
