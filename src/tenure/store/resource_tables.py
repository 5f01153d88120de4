"""Resources and their versions, in a clone's file or a server's database.

An old version is kept only while a snapshot needs it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from hashlib import blake2b
from typing import Any, Literal

from tenure.model.facts import Evidence
from tenure.model.resources import Listed, Resource, Section
from tenure.model.times import clock, shown

Change = Literal["added", "updated", "unchanged"]
_Version = tuple[Sequence[object], Sequence[str]]
"""A version's content, and the keys of the evidence that cites it."""

OURS = "<ours>"
"""The condition that a row is this store's, where several stores share the tables."""

_LISTED = "id, name, kind, title, source, file, sections, ingested_at"
_CONTENT = f"{_LISTED}, stamp, digest, body"
_LIVE = f"@versions WHERE {OURS} AND removed IS NULL"


class ResourceTables:
    """Whatever writes is called inside `writing`. In a statement, `@` marks a table and `IN ?` takes a list."""

    def state(self) -> str:
        """Changes with every change to the resources. Empty if there has been none."""
        raise NotImplementedError

    def writing(self) -> AbstractContextManager[None]:
        raise NotImplementedError

    def scrub(self) -> None:
        raise NotImplementedError

    def _run(self, statement: str, *values: object) -> list[Any]:
        raise NotImplementedError

    def _insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        raise NotImplementedError

    def _key(self, evidence: Evidence) -> str:
        return f"{evidence.type}:{evidence.ref}".lower()

    # Reading

    def listed(self) -> list[Listed]:
        return [Listed(*row) for row in self._run(f"SELECT {_LISTED} FROM {_LIVE} ORDER BY source, number")]

    def brought_by(self, source: str, files: Iterable[str]) -> list[Listed]:
        """Those from this source or from one of these files."""
        statement = f"SELECT {_LISTED} FROM {_LIVE} AND (source = ? OR file IN ?) ORDER BY source, number"
        return [Listed(*row) for row in self._run(statement, source, list(files))]

    def ever_listed(self) -> list[Listed]:
        """Those too that only a snapshot has."""
        last = f"SELECT max(number) FROM @versions WHERE {OURS} GROUP BY id"
        rows = self._run(f"SELECT {_LISTED} FROM @versions WHERE number IN ({last}) ORDER BY number")
        return [Listed(*row) for row in rows]

    def files(self) -> dict[str, str]:
        """The id of each document that is a whole file, by its path."""
        return dict(self._run(f"SELECT name, id FROM {_LIVE} AND name = file"))

    def digests(self) -> dict[str, str]:
        return dict(self._run(f"SELECT id, digest FROM {_LIVE} ORDER BY number"))

    def stamp(self, resource_id: str) -> str | None:
        rows = self._run(f"SELECT stamp FROM {_LIVE} AND id = ?", resource_id)
        return rows[0][0] if rows else None

    def resources(self, ids: Iterable[str], *, with_old: bool = False) -> list[Resource]:
        versions = f"@versions WHERE {OURS}" if with_old else _LIVE
        wanted = list(ids)
        rows = self._run(f"SELECT body FROM {versions} AND id IN ? ORDER BY +number", wanted) if wanted else []
        return [_unpacked(body) for (body,) in rows]

    def named(self, evidence: Iterable[Evidence]) -> dict[Evidence, list[str]]:
        """The ids of the resources that each piece of evidence cites."""
        asked = {self._key(each): each for each in evidence}
        found: dict[Evidence, list[str]] = {}
        names = f"(SELECT name AS cited, version FROM @names WHERE {OURS} AND name IN ?) AS citing"
        statement = f"SELECT cited, id FROM {names} JOIN @versions ON number = version WHERE removed IS NULL"
        for name, resource_id in self._run(f"{statement} ORDER BY number", list(asked)) if asked else ():
            found.setdefault(asked[name], []).append(resource_id)
        return found

    def cursor(self, source: str) -> dict[str, Any]:
        rows = self._run(f"SELECT cursor FROM @cursors WHERE {OURS} AND source = ?", source)
        return dict(json.loads(rows[0][0])) if rows else {}

    def forgotten(self) -> set[str]:
        return {id for (id,) in self._run(f"SELECT id FROM @forgotten WHERE {OURS}")}

    def is_forgotten(self, resource_id: str) -> bool:
        return bool(self._run(f"SELECT 1 FROM @forgotten WHERE {OURS} AND id = ?", resource_id))

    # Writing

    def put(self, source: str, resource: Resource) -> Change:
        return self.put_all(source, [resource])[0]

    def put_all(self, source: str, resources: Sequence[Resource]) -> list[Change]:
        """In a few statements, since each may be a trip to another machine."""
        statement = f"SELECT id, digest, source, stamp FROM {_LIVE} AND id IN ?"
        held = {id: tuple(rest) for id, *rest in self._run(statement, [each.id for each in resources])}
        changes: list[Change] = []
        new: dict[str, _Version] = {}
        marks: dict[str, str] = {}
        for resource in resources:
            id, body = resource.id, _packed(resource)
            digest = blake2b(body.encode(), digest_size=16).hexdigest()
            changes.append("added" if id not in held else "unchanged" if held[id][0] == digest else "updated")
            if changes[-1] != "unchanged":
                listed = (id, resource.name, resource.kind, resource.title, source, resource.file)
                content = (*listed, len(resource.sections), shown(clock()), resource.stamp, digest, body)
                new[id] = content, list(dict.fromkeys(map(self._key, resource.cited_as)))
                marks.pop(id, None)
            elif held[id][1:] != (source, resource.stamp):
                marks[id] = resource.stamp
            held[id] = digest, source, resource.stamp
        if new:
            self._add(self._end(list(new)), new)
            self._run(f"DELETE FROM @forgotten WHERE {OURS} AND id IN ?", list(new))
        for id, stamp in marks.items():
            statement = f"UPDATE @versions SET source = ?, stamp = ? WHERE {OURS} AND removed IS NULL AND id = ?"
            self._run(statement, source, stamp, id)
        return changes

    def set_cursor(self, source: str, cursor: Mapping[str, Any]) -> None:
        self._run(f"DELETE FROM @cursors WHERE {OURS} AND source = ?", source)
        if cursor:
            self._insert("cursors", "source, cursor", [(source, json.dumps(cursor, default=str))])

    def remove(self, ids: Sequence[str]) -> None:
        """Their sources lose their cursors, which would tell them that there is nothing to bring again."""
        sources = f"SELECT source FROM @versions WHERE {OURS} AND id IN ?"
        self._run(f"DELETE FROM @cursors WHERE {OURS} AND source IN ({sources})", list(ids))
        self._end(list(ids))

    def erase(self, ids: Sequence[str]) -> None:
        """Delete every version, and keep only the ids."""
        self.remove(ids)
        for table in ("@versions", "@forgotten"):
            self._run(f"DELETE FROM {table} WHERE {OURS} AND id IN ?", list(ids))
        self._insert("forgotten", "id", [(id,) for id in dict.fromkeys(ids)])

    def _add(self, revision: int, versions: Mapping[str, _Version]) -> None:
        self._insert("versions", f"added, {_CONTENT}", [(revision, *content) for content, _ in versions.values()])
        if cited := [id for id, (_, keys) in versions.items() if keys]:
            numbers = self._run(f"SELECT id, number FROM {_LIVE} AND id IN ?", cited)
            self._insert("names", "name, version", [(key, number) for id, number in numbers for key in versions[id][1]])

    def _end(self, ids: list[str]) -> int:
        """End these resources' versions in a new revision, which it gives."""
        revision = self._advance()
        if ids:
            latest_snapshot = f"(SELECT coalesce(max(revision), 0) FROM @snapshots WHERE {OURS})"
            self._run(f"DELETE FROM {_LIVE} AND id IN ? AND added > {latest_snapshot}", ids)
            self._run(f"UPDATE @versions SET removed = ? WHERE {OURS} AND removed IS NULL AND id IN ?", revision, ids)
        return revision

    def _advance(self) -> int:
        self._run(f"UPDATE @store SET revision = revision + 1 WHERE {OURS}")
        return self._revision()

    def _revision(self) -> int:
        return sum(revision for (revision,) in self._run(f"SELECT revision FROM @store WHERE {OURS}"))

    # Snapshots

    def mark(self, snapshot: str) -> None:
        self._run(f"DELETE FROM @snapshots WHERE {OURS} AND id = ?", snapshot)
        self._insert("snapshots", "id, revision", [(snapshot, self._revision())])

    def differences(self, snapshot: str) -> tuple[list[str], list[str]]:
        """The names of the resources that going back to a snapshot removes, and of those that it puts back."""
        gone, back = self._since(snapshot)
        return sorted(name for _, name in gone), sorted(name for _, name, _ in back)

    def revert(self, snapshot: str) -> None:
        gone, back = self._since(snapshot)
        self._run(f"DELETE FROM @cursors WHERE {OURS}")
        revision = self._end([row[0] for row in (*gone, *back)])
        for id, _, number in back:
            [content] = self._run(f"SELECT {_CONTENT} FROM @versions WHERE number = ?", number)
            keys = self._run("SELECT name FROM @names WHERE version = ?", number)
            self._add(revision, {id: (content, [key for (key,) in keys])})

    def _since(self, snapshot: str) -> tuple[list[Any], list[Any]]:
        """The resources that the snapshot lacks, and its versions of those that differ now."""
        # A snapshot with no mark was taken before there were any resources.
        marks = self._run(f"SELECT revision FROM @snapshots WHERE {OURS} AND id = ?", snapshot)
        revision = marks[0][0] if marks else 0
        versions = f"@versions WHERE {OURS} AND added <= ? AND (removed IS NULL OR removed > ?)"
        then = self._run(f"SELECT id, name, number, digest FROM {versions} ORDER BY number", revision, revision)
        now = self._run(f"SELECT id, name, digest FROM {_LIVE}")
        had, same = {row[0] for row in then}, {(id, digest) for id, _, digest in now}
        return (
            [(id, name) for id, name, _ in now if id not in had],
            [(id, name, number) for id, name, number, digest in then if (id, digest) not in same],
        )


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
