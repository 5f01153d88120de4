"""Open a server's database by its URL."""

import os
from pathlib import Path

from tenure.model.errors import InvalidInputError, StorageError
from tenure.store.team.database import Database
from tenure.store.team.sqlite import SqliteDatabase

_SQLITE = "sqlite:///"


def open_database(url: str, *, may_create: bool = True) -> Database:
    """With its schema up to date. The caller closes it."""
    database = connect(url.strip(), may_create=may_create)
    try:
        if not (may_create or database.is_set_up()):
            raise _absent(database.shown)
        database.migrate()
    except BaseException:
        database.close()
        raise
    return database


def connect(url: str, *, may_create: bool = True) -> Database:
    """With its schema as it is."""
    if url.startswith(_SQLITE) and (path := url.removeprefix(_SQLITE)) not in ("", ":memory:"):
        file = _file(Path(os.path.expanduser(path)))
        if not (may_create or os.path.exists(file)):
            raise _absent(f"{_SQLITE}{file}")
        return SqliteDatabase(file)
    if not url.startswith(("postgresql://", "postgres://")):
        raise InvalidInputError("`database` names no database.", "Give sqlite:///FILE or postgresql://HOST/NAME.")
    try:
        from tenure.store.team.postgres import PostgresDatabase
    except ImportError as error:
        remedy = 'Install Tenure with its extra: pip install ".[postgres]" in its folder.'
        raise StorageError(f"The PostgreSQL driver cannot be loaded: {error}.", remedy) from error
    return PostgresDatabase(url)


def _absent(shown: str) -> InvalidInputError:
    remedy = "Check the URL, or set it up with `tenure base create NAME`."
    return InvalidInputError(f"There is no database of Tenure's at {shown}.", remedy)


def _file(path: Path) -> Path:
    """In a container, sqlite:///data/x.db would silently miss the volume at /data."""
    if not path.parent.exists() and not path.is_absolute() and Path("/", path).parent.exists():
        remedy = f"For /{path.as_posix()}, write four slashes: {_SQLITE}/{path.as_posix()}."
        raise InvalidInputError(f"{_SQLITE}{path.as_posix()} is below the current folder, which lacks it.", remedy)
    return path.absolute()
