"""An index that is filled from a published graph, and not from source files. Once made, it never changes."""

import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tenure.store import index_file
from tenure.store.index_file import row_id
from tenure.store.index_reader import IndexReader

if TYPE_CHECKING:
    from tenure.store.published_format import Document

IN_MEMORY = Path(":memory:")

# What a working tree would read from its files, as JSON under a key.
_NOTES = "CREATE TABLE notes (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key))"


class NoteReader(IndexReader):
    def note(self, kind: str, key: str = "") -> Any:
        """None if there is none."""
        rows = self._rows("SELECT value FROM notes WHERE kind = ? AND key = ?", [kind, key])
        return json.loads(rows[0][0]) if rows else None

    def notes(self, kind: str, keys: Iterable[str]) -> dict[str, Any]:
        query = "SELECT key, value FROM notes WHERE kind = ? AND key IN (SELECT value FROM json_each(?))"
        return {key: json.loads(value) for key, value in self._rows(query, [kind, json.dumps(list(keys))])}


def empty_index() -> sqlite3.Connection:
    connection = sqlite3.connect(IN_MEMORY, isolation_level=None, check_same_thread=False)
    connection.deserialize(_empty_pages())
    return connection


@cache
def _empty_pages() -> bytes:
    """Copying the tables takes a fraction of the time that making them does."""
    with closing(index_file.open_index(IN_MEMORY, "")) as connection:
        connection.execute(_NOTES)
        return connection.serialize()


def open_filled(path: Path) -> sqlite3.Connection | None:
    """None if it is not there, or is no index."""
    try:
        connection = sqlite3.connect(
            f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True, isolation_level=None, check_same_thread=False
        )
    except sqlite3.Error:
        return None
    try:
        connection.execute("SELECT 1 FROM notes LIMIT 1").fetchall()
    except sqlite3.Error:
        connection.close()
        return None
    return connection


def fill(path: Path, document: "Document", digest: str, notes: Iterable[tuple[str, str, Any]]) -> None:
    """Make the index, whole or not at all. Hold the lock."""
    draft = path.with_suffix(".draft")
    index_file.discard(draft)
    with index_file.translated(draft), closing(index_file.open_index(draft, digest)) as connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_NOTES}")
        _insert(connection, document)
        connection.executemany("INSERT INTO notes VALUES (?, ?, ?)", ((*key, json.dumps(it)) for *key, it in notes))
        connection.execute("INSERT OR REPLACE INTO meta VALUES ('stamp', ?)", [digest])
        for statement in index_file.INDEXES:
            connection.execute(statement)
        connection.execute("COMMIT")
    os.replace(draft, path)


def _insert(connection: sqlite3.Connection, document: "Document") -> None:
    from msgspec.structs import astuple

    def insert(table: str, columns: str, rows: Iterable[tuple[Any, ...]]) -> None:
        values = ", ".join("?" for _ in columns.split(","))
        connection.executemany(f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({values})", rows)

    keys = [row_id(0 if each.is_wired else each.file + 1, each.name) for each in document.symbols]
    insert(
        "files",
        "id, path, stamp, digest, summary, language, is_test, problem, linked",
        ((id, f.path, "", f.digest, "", f.language, f.is_test, f.problem, 1) for id, f in enumerate(document.files, 1)),
    )
    insert("skipped", "path, stamp, reason", ((path, "", reason) for path, reason in document.unread.items()))
    insert(
        "symbols",
        "id, file, leaf, name, kind, line, first_line, last_line, signature, doc, fingerprint",
        (
            (key, s.file + 1, s.name if s.is_wired else s.name.rpartition(".")[2], *astuple(s)[1:9])
            for key, s in zip(keys, document.symbols, strict=True)
        ),
    )
    edges = ((keys[each.source], keys[each.target], each.kind, each.line) for each in document.edges)
    insert("edges", "source, target, kind, line", edges)
    ends = ((keys[each.source], each.kind, each.name, each.detail, each.line) for each in document.loose_ends)
    insert("loose", "source, kind, name, detail, line", ends)
