"""The resources of one clone. An old version is kept only while a snapshot needs it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, Literal

from tenure.model.facts import Evidence
from tenure.model.resources import Listed, Resource, Section
from tenure.model.times import clock, shown
from tenure.store.durable import DurableFile

RESOURCES = "resources.db"

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE store (identity TEXT NOT NULL, revision INTEGER NOT NULL)",
        "INSERT INTO store VALUES (lower(hex(randomblob(16))), 0)",
        # A version is there from the revision `added` until `removed`.
        """CREATE TABLE versions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, added INTEGER NOT NULL, removed INTEGER,
            id TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL, source TEXT NOT NULL,
            file TEXT, sections INTEGER NOT NULL, ingested_at TEXT NOT NULL,
            stamp TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX versions_by_id ON versions (id)",
        "CREATE INDEX whole_files ON versions (name, id) WHERE removed IS NULL AND name = file",
        "CREATE TABLE names (name TEXT, version INTEGER, PRIMARY KEY (name, version)) WITHOUT ROWID",
        "CREATE INDEX names_by_version ON names (version)",
        "CREATE TRIGGER drop_names AFTER DELETE ON versions BEGIN DELETE FROM names WHERE version = old.number; END",
        "CREATE TABLE cursors (source TEXT PRIMARY KEY, cursor TEXT NOT NULL)",
        "CREATE TABLE snapshots (id TEXT PRIMARY KEY, revision INTEGER NOT NULL)",
        "CREATE TABLE forgotten (id TEXT PRIMARY KEY)",
    ),
]

Change = Literal["added", "updated", "unchanged"]

_LISTED = "id, name, kind, title, source, file, sections, ingested_at"
_CONTENT = f"{_LISTED}, stamp, digest, body"
_AMONG = "IN (SELECT value FROM json_each(?))"


class ResourceStore(DurableFile):
    """Whatever writes is called inside `writing`."""

    what = "resource store"
    if_damaged = "Restore it from a backup, or move it aside and ingest again."

    def _migrations(self) -> Sequence[Sequence[str]]:
        return MIGRATIONS

    # Reading

    def state(self) -> str:
        """Changes with every change to the resources. Empty if there has been none."""
        return "".join(f"{identity} {revision}" for identity, revision in self._rows("SELECT * FROM store"))

    def listed(self) -> list[Listed]:
        rows = self._rows(f"SELECT {_LISTED} FROM versions WHERE removed IS NULL ORDER BY source, number")
        return [Listed(*row) for row in rows]

    def ever_listed(self) -> list[Listed]:
        """Those too that only a snapshot has."""
        rows = self._rows(
            f"SELECT {_LISTED} FROM versions WHERE number IN (SELECT max(number) FROM versions GROUP BY id)"
        )
        return [Listed(*row) for row in rows]

    def files(self) -> dict[str, str]:
        """The id of each document that is a whole file, by its path."""
        return dict(self._rows("SELECT name, id FROM versions WHERE removed IS NULL AND name = file"))

    def digests(self) -> dict[str, str]:
        return dict(self._rows("SELECT id, digest FROM versions WHERE removed IS NULL"))

    def stamp(self, resource_id: str) -> str | None:
        rows = self._rows("SELECT stamp FROM versions WHERE id = ? AND removed IS NULL", resource_id)
        return rows[0][0] if rows else None

    def resources(self, ids: Iterable[str], *, with_old: bool = False) -> list[Resource]:
        condition = f"id {_AMONG} AND (removed IS NULL OR ?) ORDER BY +number"
        rows = self._rows(f"SELECT body FROM versions WHERE {condition}", json.dumps(list(ids)), with_old)
        return [_unpacked(body) for (body,) in rows]

    def named(self, evidence: Iterable[Evidence]) -> dict[Evidence, list[str]]:
        """The ids of the resources that each piece of evidence cites."""
        asked = {_name(each): each for each in evidence}
        found: dict[Evidence, list[str]] = {}
        join = "names JOIN versions ON number = version"
        statement = f"SELECT names.name, id FROM {join} WHERE names.name {_AMONG} AND removed IS NULL ORDER BY number"
        for name, resource_id in self._rows(statement, json.dumps(list(asked))):
            found.setdefault(asked[name], []).append(resource_id)
        return found

    def cursor(self, source: str) -> dict[str, Any]:
        rows = self._rows("SELECT cursor FROM cursors WHERE source = ?", source)
        return dict(json.loads(rows[0][0])) if rows else {}

    def is_forgotten(self, resource_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM forgotten WHERE id = ?", resource_id))

    # Writing

    def put(self, source: str, resource: Resource) -> Change:
        body = _packed(resource)
        digest = blake2b(body.encode(), digest_size=16).hexdigest()
        held = self._rows("SELECT number, digest FROM versions WHERE id = ? AND removed IS NULL", resource.id)
        if held and held[0][1] == digest:
            self._rows("UPDATE versions SET source = ?, stamp = ? WHERE number = ?", source, resource.stamp, held[0][0])
            return "unchanged"
        revision = self._end([resource.id])
        listed = (resource.id, resource.name, resource.kind, resource.title, source, resource.file)
        values = (*listed, len(resource.sections), shown(clock()), resource.stamp, digest, body)
        self._rows(f"INSERT INTO versions (added, {_CONTENT}) VALUES (?{', ?' * len(values)})", revision, *values)
        [(number,)] = self._rows("SELECT last_insert_rowid()")
        names = json.dumps([_name(each) for each in resource.cited_as])
        self._rows("INSERT OR IGNORE INTO names SELECT value, ? FROM json_each(?)", number, names)
        self._rows("DELETE FROM forgotten WHERE id = ?", resource.id)
        return "updated" if held else "added"

    def set_cursor(self, source: str, cursor: Mapping[str, Any]) -> None:
        self._rows("INSERT OR REPLACE INTO cursors VALUES (?, ?)", source, json.dumps(cursor, default=str))

    def remove(self, ids: Sequence[str]) -> None:
        """Their sources lose their cursors, which would tell them that there is nothing to bring again."""
        sources = f"SELECT source FROM versions WHERE id {_AMONG}"
        self._rows(f"DELETE FROM cursors WHERE source IN ({sources})", json.dumps(ids))
        self._end(ids)

    def erase(self, ids: Sequence[str]) -> None:
        """Delete every version, and keep only the ids."""
        self.remove(ids)
        self._rows(f"DELETE FROM versions WHERE id {_AMONG}", json.dumps(ids))
        self._rows("INSERT OR IGNORE INTO forgotten SELECT value FROM json_each(?)", json.dumps(ids))

    def _end(self, ids: Sequence[str]) -> int:
        """End these resources' versions in a new revision, which it gives."""
        self._rows("UPDATE store SET revision = revision + 1")
        [(revision,)] = self._rows("SELECT revision FROM store")
        live, values = f"id {_AMONG} AND removed IS NULL", json.dumps(ids)
        latest_snapshot = "(SELECT coalesce(max(revision), 0) FROM snapshots)"
        self._rows(f"DELETE FROM versions WHERE {live} AND added > {latest_snapshot}", values)
        self._rows(f"UPDATE versions SET removed = ? WHERE {live}", revision, values)
        return int(revision)

    # Snapshots

    def mark(self, snapshot: str) -> None:
        self._rows("INSERT OR REPLACE INTO snapshots SELECT ?, revision FROM store", snapshot)

    def differences(self, snapshot: str) -> tuple[list[str], list[str]]:
        """The names of the resources that going back to a snapshot removes, and of those that it puts back."""
        gone, back = self._since(snapshot)
        return sorted(name for _, name in gone), sorted(name for _, name, _ in back)

    def revert(self, snapshot: str) -> None:
        gone, back = self._since(snapshot)
        self._rows("DELETE FROM cursors")
        revision = self._end([row[0] for row in (*gone, *back)])
        for *_, number in back:
            copy = f"SELECT ?, {_CONTENT} FROM versions WHERE number = ?"
            self._rows(f"INSERT INTO versions (added, {_CONTENT}) {copy}", revision, number)
            self._rows("INSERT INTO names SELECT name, last_insert_rowid() FROM names WHERE version = ?", number)

    def _since(self, snapshot: str) -> tuple[list[Any], list[Any]]:
        """The resources that the snapshot lacks, and its versions of those that differ now."""
        # A snapshot with no mark was taken before there were any resources.
        marks = self._rows("SELECT revision FROM snapshots WHERE id = ?", snapshot)
        revision = marks[0][0] if marks else 0
        then = "added <= ?1 AND (removed IS NULL OR removed > ?1)"
        gone = f"removed IS NULL AND id NOT IN (SELECT id FROM versions WHERE {then})"
        same = "SELECT 1 FROM versions WHERE id = old.id AND removed IS NULL AND digest = old.digest"
        return (
            self._rows(f"SELECT id, name FROM versions WHERE {gone}", revision),
            self._rows(f"SELECT id, name, number FROM versions AS old WHERE {then} AND NOT EXISTS ({same})", revision),
        )


def _name(evidence: Evidence) -> str:
    return f"{evidence.type}:{evidence.ref}".lower()


def _packed(resource: Resource) -> str:
    """JSON with named fields, so that a later release can add some."""
    content = {name: value for name, value in vars(resource).items() if value and name != "stamp"}
    content["sections"] = [{k: v for k, v in each._asdict().items() if v or k == "text"} for each in resource.sections]
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=vars)


def _unpacked(body: str) -> Resource:
    content = json.loads(body)
    content["sections"] = [Section(**each) for each in content["sections"]]
    for name in ("cited_as", "links"):
        content[name] = [Evidence(**each) for each in content.get(name, ())]
    return Resource(**content)
