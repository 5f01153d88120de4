"""The index's SQLite file: its tables, its lock, and how it is thrown away. Nothing in it is precious."""

import marshal
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import lz4.frame

from tenure.model.errors import StorageError
from tenure.store.durable import discard as discard

NAME_BITS = 40
"""A symbol's row id is its file's id above a hash of its name, so that any worker can compute it, and a file's rows
lie together. Routes and tables have file 0 there."""

_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE summaries (id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, head BLOB, entries BLOB, uses BLOB);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, summary TEXT NOT NULL,
    language TEXT NOT NULL, is_test INTEGER NOT NULL, problem TEXT NOT NULL, linked INTEGER NOT NULL
);
CREATE TABLE skipped (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE postings (key TEXT, in_tests INTEGER, file INTEGER, PRIMARY KEY (key, in_tests, file)) WITHOUT ROWID;
CREATE TABLE lookups (file INTEGER PRIMARY KEY, of_uses BLOB NOT NULL, of_classes BLOB NOT NULL);
CREATE TABLE marks (file INTEGER PRIMARY KEY, marks BLOB NOT NULL);
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY, file INTEGER, leaf TEXT, name TEXT, kind TEXT,
    line INTEGER, first_line INTEGER, last_line INTEGER, signature TEXT, doc TEXT, fingerprint TEXT
);
CREATE TABLE edges (
    source INTEGER, target INTEGER, kind TEXT, line INTEGER, PRIMARY KEY (source, target, kind, line)
) WITHOUT ROWID;
CREATE TABLE loose (
    source INTEGER, kind TEXT, name TEXT, detail TEXT, line INTEGER, PRIMARY KEY (source, kind, name, detail)
) WITHOUT ROWID;
"""

# Made near the end of the first build, which is quicker than filling them row by row.
INDEXES = (
    "CREATE INDEX IF NOT EXISTS symbols_by_leaf ON symbols (leaf)",
    "CREATE INDEX IF NOT EXISTS symbols_by_fingerprint ON symbols (fingerprint)",
    "CREATE INDEX IF NOT EXISTS whole_files ON symbols (file, last_line, name) WHERE name = ''",
    "CREATE INDEX IF NOT EXISTS edges_by_target ON edges (target)",
    "CREATE INDEX IF NOT EXISTS loose_by_name ON loose (kind, name)",
)

# Closing the last connection empties the log; doing so sooner would only hold up a build.
_SETTINGS = """
PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; PRAGMA trusted_schema = OFF; PRAGMA wal_autocheckpoint = 10000
"""

_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM", "NOMEM")


class DamagedIndexError(StorageError):
    """The index must be built again."""


def row_id(file: int, name: str) -> int:
    if name.startswith("table:"):  # a model and a query may spell one table in different cases
        name = name.lower()
    hashed = int.from_bytes(blake2b(name.encode(), digest_size=NAME_BITS // 8).digest()) if name else 0
    return file << NAME_BITS | hashed


def rows_of(file: int) -> tuple[int, int]:
    """The first and last row id that a file's symbols can have."""
    return file << NAME_BITS, ((file + 1) << NAME_BITS) - 1


def pack(value: Any) -> bytes:
    return bytes(lz4.frame.compress(marshal.dumps(value, 4), content_checksum=True))


def unpack(blob: bytes) -> Any:
    try:
        return marshal.loads(lz4.frame.decompress(blob))
    except (RuntimeError, ValueError, EOFError, TypeError) as error:
        raise DamagedIndexError(f"A summary in the index is damaged: {error}.") from error


@contextmanager
def translated(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into Tenure's."""
    try:
        yield
    except sqlite3.Error as error:
        if any(name in getattr(error, "sqlite_errorname", "") for name in _NOT_DAMAGE):
            remedy = "Check that the disk has room and that the folder is writable."
            raise StorageError(f"Cannot use the index {path}: {error}.", remedy) from error
        raise DamagedIndexError(f"The index {path} is damaged: {error}.", "Delete it, and try again.") from error


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript(_SETTINGS)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def open_index(path: Path, version: str) -> sqlite3.Connection:
    """The index, made if there is none. One that another version wrote counts as damaged. Hold the lock."""
    if path.is_symlink():
        raise DamagedIndexError(f"The index {path} is a symbolic link.")
    connection = connect(path)
    try:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            connection.executescript(f"PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN; {_TABLES}")
            connection.execute("INSERT INTO meta VALUES ('version', ?)", [version])
            connection.execute("COMMIT")
        if connection.execute("SELECT value FROM meta WHERE key = 'version'").fetchone() != (version,):
            raise DamagedIndexError(f"The index {path} is from another version of Tenure.")
    except BaseException:
        connection.close()
        raise
    return connection


def empty_log(path: Path) -> None:
    """Copy what is committed from the write-ahead log to the file. It holds up no reader or writer."""
    with suppress(sqlite3.Error), closing(connect(path)) as connection:
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


def pin(connection: sqlite3.Connection) -> None:
    """From now on the connection sees the index as it is, whatever other processes do to it."""
    connection.execute("BEGIN")
    connection.execute("SELECT 1 FROM meta").fetchall()


@contextmanager
def locked(path: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Be the only one to update the index. SQLite's lock works on every system, and ends with its process."""
    lock = path.with_suffix(".lock")
    if lock.is_symlink() or (lock.exists() and lock.stat().st_size):
        discard(lock)  # it is only ever empty
    with translated(path):
        connection = sqlite3.connect(lock, timeout=0.5, isolation_level=None)
    with closing(connection):
        while not _try_lock(connection, path):
            waiting()
        yield


def _try_lock(connection: sqlite3.Connection, path: Path) -> bool:
    with translated(path):
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return False
    return True
