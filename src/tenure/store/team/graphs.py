"""Each base's published graph, and an index of what they all use from outside."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tenure.model.outside_uses import OutsideUse, Site
from tenure.model.published import Publication
from tenure.store.team.database import Database

_PUBLICATION = "revision, committed_at, dirty, published_at"
_LAST = "\U0010ffff"


class UseRow(NamedTuple):
    module: str
    name: str
    """What it is looked up by."""
    names: str
    sites: str


def use_row(module: str, name: str, names: Sequence[str], sites: Iterable[tuple[str, str, int, str, bool]]) -> UseRow:
    """Each site is a path, the name of a symbol in it, a line, a kind and whether it is in a test."""
    return UseRow(module, name, json.dumps(names), json.dumps(sorted(sites), separators=(",", ":")))


def replace_graph(
    database: Database,
    base: int,
    digest: str,
    content: bytes,
    publication: Publication,
    ancestors: Sequence[str],
    dependencies: Sequence[tuple[str, str]],
    uses: Iterable[UseRow],
) -> None:
    """Call it in a transaction that has locked the base."""
    database.rows("DELETE FROM graphs WHERE base = ?", base)
    database.rows("DELETE FROM outside_uses WHERE base = ?", base)
    database.rows(
        f"INSERT INTO graphs (base, {_PUBLICATION}, ancestors, dependencies, content) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(base, publication.commit, publication.committed_at, int(publication.dirty), publication.published_at),
        *(" ".join(ancestors), json.dumps(dependencies), content),
    )
    insert = "INSERT INTO outside_uses (base, module, name, names, sites) VALUES (?, ?, ?, ?, ?)"
    database.each(insert, [(base, *row) for row in uses])
    database.rows("UPDATE bases SET graph = ? WHERE id = ?", digest, base)


def read_graph(database: Database, base: int) -> tuple[bytes, str] | None:
    """Its content, and when it was published."""
    rows = database.rows("SELECT content, published_at FROM graphs WHERE base = ?", base)
    return (bytes(rows[0][0]), rows[0][1]) if rows else None


def lineage(database: Database, base: int) -> tuple[Publication, list[str]] | None:
    """What is published, and the commits before it."""
    rows = database.rows(f"SELECT {_PUBLICATION}, ancestors FROM graphs WHERE base = ?", base)
    return (_publication(*rows[0][:4]), rows[0][4].split()) if rows else None


def publications(database: Database, bases: Collection[int]) -> dict[int, tuple[Publication, list[list[str]]]]:
    """Each with the name and the range of each of its dependencies."""
    rows = database.rows(f"SELECT base, {_PUBLICATION}, dependencies FROM graphs WHERE base IN ?", list(bases))
    return {row[0]: (_publication(*row[1:5]), json.loads(row[5])) for row in rows}


def outside_uses(
    database: Database, bases: Collection[int], start: str, names: Collection[str], most: int
) -> list[tuple[int, OutsideUse]]:
    """The uses of the modules that start so, under these names or, with none, under any."""
    named = [list(names)] if names else []
    rows = database.rows(
        f"SELECT base, module, names, sites FROM outside_uses WHERE {'name IN ? AND' * len(named)} "
        "module >= ? AND module < ? AND base + 0 IN ? LIMIT ?",
        *(*named, start, start + _LAST, list(bases), most),
    )
    names_in = cache(json.loads)
    return [(base, OutsideUse(module, names_in(chain), _Sites(sites))) for base, module, chain, sites in rows]


class _Sites(Collection[Site]):
    """Decoded when they are read, since most uses that are found by name turn out to be of something else."""

    def __init__(self, stored: str) -> None:
        self._stored = stored

    def __iter__(self) -> Iterator[Site]:
        for path, name, line, kind, is_test in json.loads(self._stored):
            yield Site(f"{path}::{name}" if name else path, path, line, kind, is_test)

    def __len__(self) -> int:
        return len(json.loads(self._stored))

    def __contains__(self, site: object) -> bool:
        return any(each == site for each in self)


def _publication(commit: str, committed_at: str, dirty: int, published_at: str) -> Publication:
    return Publication(commit, committed_at, bool(dirty), published_at)
