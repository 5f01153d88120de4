"""The working record of this clone's recent sessions. It is bounded and expendable: what lasts is in the digests."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from zlib import crc32

from tenure.model.errors import NewerFormatError
from tenure.model.sessions import Entry, Session

JOURNAL = "sessions.db"
_PATIENCE = 1.5
"""Seconds to wait for another hook. Each holds the lock for about a millisecond."""

# Step n takes the schema from version n to n + 1. A released step is never edited.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        """CREATE TABLE sessions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, client TEXT NOT NULL,
            tree TEXT NOT NULL, branch TEXT DEFAULT '', head TEXT DEFAULT '', started REAL NOT NULL, seen REAL NOT NULL,
            ended INTEGER DEFAULT 0, follows INTEGER DEFAULT 0, transcript TEXT DEFAULT '',
            transcript_read INTEGER DEFAULT 0, compactions INTEGER DEFAULT 0, restored INTEGER DEFAULT 0,
            calls INTEGER DEFAULT 0, volume INTEGER DEFAULT 0, announcements INTEGER DEFAULT 0,
            digested REAL DEFAULT 0, extracted INTEGER DEFAULT 0)""",
        """CREATE TABLE entries (
            number INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL, kind TEXT NOT NULL,
            mark INTEGER NOT NULL, text TEXT NOT NULL, detail TEXT NOT NULL, weight INTEGER NOT NULL,
            first REAL NOT NULL, last REAL NOT NULL, UNIQUE (session, kind, mark))""",
        "CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
]

# Nothing is flushed, which a hook could not afford. A journal that a power cut has damaged is started again.
# With no write-ahead file, what is deleted is gone from the disk at once.
_SETTINGS = "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF"
_ENTRY = "kind, text, detail, weight, first, last, number"

JournalError = sqlite3.Error


def is_damage(error: BaseException) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or (name == "SQLITE_ERROR" and "no such" in str(error))


def discard(path: str) -> None:
    from tenure.store import durable  # too slow to import in every hook

    durable.discard(path)


class Journal:
    """Use `with journal:` around writes that belong together. With no path, nothing is kept."""

    def __init__(self, path: str | None) -> None:
        if path and os.path.islink(path):
            discard(path)
        if path and not os.path.exists(path):
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # what was said is for its user alone
        self._connection = sqlite3.connect(path or ":memory:", timeout=_PATIENCE, isolation_level=None)
        self._depth = 0
        try:
            self._connection.executescript(_SETTINGS)
            if self._version(path) < len(MIGRATIONS):
                self._migrate(path)
        except BaseException:
            self.close()
            raise

    def _version(self, path: str | None) -> int:
        version = self._number("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise NewerFormatError(f"{path} was written by a later release.", "Upgrade Tenure. Nothing was changed.")
        return version

    def _migrate(self, path: str | None) -> None:
        self._connection.execute("PRAGMA auto_vacuum = FULL")
        with self:
            for step in MIGRATIONS[self._version(path) :]:
                for statement in step:
                    self._connection.execute(statement)
            self._connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> None:
        if not self._depth:
            self._connection.execute("BEGIN IMMEDIATE")
        self._depth += 1

    def __exit__(self, failure: object, *details: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._connection.rollback() if failure else self._connection.commit()

    # Sessions

    def session(self, id: str) -> Session | None:
        return next(iter(self._sessions("id = ?", id)), None)

    def numbered(self, number: int) -> Session | None:
        return next(iter(self._sessions("number = ?", number)), None)

    def sessions(self) -> list[Session]:
        """The latest first."""
        return self._sessions("1")

    def begin(self, id: str, client: str, tree: str, now: float) -> Session:
        """The session with this id, which is added if it is new."""
        if not (session := self.session(id)):
            self._connection.execute(
                "INSERT OR IGNORE INTO sessions (id, client, tree, started, seen) VALUES (?, ?, ?, ?, ?)",
                (id, client, tree, now, now),
            )
        return session or self._sessions("id = ?", id)[0]

    def update(self, session: Session, **values: str | float) -> None:
        """Only what is named is written, so hooks that run side by side do not undo each other."""
        settings = ", ".join(f"{name} = ?" for name in values)
        self._connection.execute(f"UPDATE sessions SET {settings} WHERE number = ?", (*values.values(), session.number))
        vars(session).update(values)

    def drop(self, session: Session) -> None:
        with self:
            self._connection.execute("DELETE FROM entries WHERE session = ?", (session.number,))
            self._connection.execute("DELETE FROM sessions WHERE number = ?", (session.number,))

    def _sessions(self, condition: str, *values: object) -> list[Session]:
        rows = self._connection.execute(f"SELECT * FROM sessions WHERE {condition} ORDER BY seen DESC", values)
        names, sessions = [column[0] for column in rows.description], []
        for row in rows:
            sessions.append(session := Session())
            vars(session).update(zip(names, row, strict=True))
        return sessions

    # Entries

    def add(self, session: Session, entry: Entry, *, renew: bool = True) -> bool:
        """Whether the entry is new. If it is not, `renew` gives the one that is there its time and detail."""
        key = (session.number, entry.kind, _mark(entry.text))
        is_new = self._connection.execute(
            "INSERT OR IGNORE INTO entries (session, kind, mark, text, detail, weight, first, last)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*key, entry.text, entry.detail, entry.weight, entry.first, entry.last),
        ).rowcount
        if renew and not is_new:
            self._connection.execute(
                "UPDATE entries SET detail = ?, last = ? WHERE session = ? AND kind = ? AND mark = ?",
                (entry.detail, entry.last, *key),
            )
        return bool(is_new)

    def entries(self, session: Session, *kinds: str) -> list[Entry]:
        """In the order in which they first happened."""
        among = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        rows = self._connection.execute(
            f"SELECT {_ENTRY} FROM entries WHERE session = ? {among} ORDER BY first, number", (session.number, *kinds)
        )
        return [Entry(*row) for row in rows]

    def remove(self, entries: Iterable[Entry]) -> None:
        self._connection.executemany("DELETE FROM entries WHERE number = ?", ((entry.number,) for entry in entries))

    def rewrite(self, entry: Entry) -> None:
        self._connection.execute(
            "UPDATE OR REPLACE entries SET mark = ?, text = ?, detail = ? WHERE number = ?",
            (_mark(entry.text), entry.text, entry.detail, entry.number),
        )

    def hand_over(self, kind: str, detail: str, session: Session) -> None:
        self._connection.execute(
            "UPDATE OR REPLACE entries SET session = ? WHERE kind = ? AND detail = ?", (session.number, kind, detail)
        )

    def count(self, session: Session, kind: str) -> int:
        return self._number("SELECT count(*) FROM entries WHERE session = ? AND kind = ?", session.number, kind)

    def trim(self, session: Session, most: Mapping[str, int]) -> None:
        """Keep at most so many entries of each kind: the weightiest, and then the latest."""
        for kind, count in most.items():
            if self.count(session, kind) > count:
                self._connection.execute(
                    "DELETE FROM entries WHERE number IN (SELECT number FROM entries WHERE session = ? AND kind = ?"
                    " ORDER BY weight DESC, last DESC, number DESC LIMIT -1 OFFSET ?)",
                    (session.number, kind, count),
                )

    def stamps(self, kinds: Iterable[str]) -> dict[int, str]:
        """For each session with entries of these kinds, a text that changes when they do."""
        kinds = tuple(kinds)
        rows = self._connection.execute(
            "SELECT session, count(*) || ' ' || sum(mark % 1000003) FROM entries"
            f" WHERE kind IN ({', '.join('?' * len(kinds))}) GROUP BY session",
            kinds,
        )
        return dict(rows.fetchall())

    # The file

    def note(self, key: str, value: str) -> None:
        self._connection.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def notes(self) -> dict[str, str]:
        return dict(self._connection.execute("SELECT key, value FROM notes").fetchall())

    def size(self) -> int:
        return self._number("PRAGMA page_count") * self._number("PRAGMA page_size")

    def is_sound(self) -> bool:
        return bool(self._connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")

    def scrub(self) -> None:
        self._connection.execute("VACUUM")

    def _number(self, statement: str, *values: object) -> int:
        return int(self._connection.execute(statement, values).fetchone()[0])


def _mark(text: str) -> int:
    return len(text) << 32 | crc32(text.encode())
