"""Open the store of ingested resources, which lies beside this clone's log or in a server's database."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, cast

from tenure.model.errors import StorageError
from tenure.repo import refs
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder
from tenure.store.resource_tables import ResourceTables
from tenure.store.resources import RESOURCES, ResourceStore

if TYPE_CHECKING:
    from tenure.bases.hosted import HostedBase


@contextmanager
def open_store(project: Project, *, to_write: bool = False) -> Iterator[ResourceTables]:
    if not project.has_tree:
        yield cast("HostedBase", project).resources
        return
    _adopt_from_before_git(project)
    folder = make_private_folder(project.clone_folder) if to_write else project.clone_folder
    with closing(ResourceStore(folder / RESOURCES)) as store:
        yield store


@contextmanager
def open_if_usable(project: Project, warn: Callable[[str], None]) -> Iterator[ResourceTables | None]:
    """For a read that has an answer without the resources too. There is no store if it is empty or cannot be used."""
    with open_store(project) as store:
        try:
            state = store.state()
        except StorageError as error:
            state = ""
            warn(str(error))
        yield store if state else None


def _adopt_from_before_git(project: Project) -> None:
    local, path = f"{TENURE_FOLDER}/local", project.clone_folder / RESOURCES
    earlier = project.root / local / RESOURCES
    if not project.git_dir or not os.path.exists(earlier) or os.path.exists(path):
        return
    if os.path.realpath(earlier) == str(earlier) and not refs.came_with_the_repository(project):
        with closing(ResourceStore(earlier)) as store:
            store.scrub()
        make_private_folder(path.parent)
        os.replace(earlier, path)
