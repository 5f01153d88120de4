"""What a server serves: a database and, without `--database`, the project that the database lies in."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tenure.model.errors import AlreadyExistsError
from tenure.repo.project import Project, make_private_folder
from tenure.server.settings import LOCAL
from tenure.store.team.bases import BaseRow, create_base, find_base
from tenure.store.team.database import Database
from tenure.store.team.opening import open_database


@dataclass(frozen=True)
class Site:
    database: Database
    project: Project | None = None

    def tree_of(self, base: BaseRow) -> Project | None:
        """The project, if the base stands for it. Its row then serves only tokens, keys and the audit trail."""
        return self.project if base.name == LOCAL else None


@contextmanager
def open_site(url: str, *, may_create: bool = True) -> Iterator[Site]:
    with closing(open_database(url, may_create=may_create)) as database:
        yield Site(database)


@contextmanager
def open_project_site(project: Project, folder: Path | None = None) -> Iterator[Site]:
    """The database is a file beside the clone's memory, unless `folder` is given."""
    path = (folder or make_private_folder(project.clone_cache)) / "server.db"
    with closing(open_database(f"sqlite:///{path}")) as database:
        if not find_base(database, LOCAL):
            with suppress(AlreadyExistsError):
                create_base(database, LOCAL)
        yield Site(database, project)
