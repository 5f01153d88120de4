"""Files and folders."""

import os
from collections.abc import Iterator
from pathlib import Path

from tenure.model.errors import TenureError
from tenure.model.graph import Skipped
from tenure.model.secrets import is_secret_file
from tenure.repo import outside
from tenure.repo.project import Project
from tenure.sources import formats
from tenure.sources.content import LARGEST_CONTENT, Content
from tenure.sources.visit import Item, Source, Visit


def exists(project: Project, written: str) -> bool:
    try:
        return os.path.exists(outside.locate(project, written))
    except TenureError:
        return True


def is_file(project: Project, written: str) -> bool:
    return exists(project, written) and not os.path.isdir(outside.locate(project, written))


def source(project: Project, written: str) -> Source:
    path = outside.locate(project, written)

    def read(visit: Visit) -> Iterator[Item]:
        if os.path.isdir(path):
            yield from _folder(project, path, visit)
        else:
            yield content_of(project, path)

    return Source(outside.name_of(project, path), read)


def content_of(project: Project, path: Path, *, is_named: bool = True) -> Content:
    formats.refuse_secret(path.as_posix())
    return Content(outside.name_of(project, path), outside.read(path, LARGEST_CONTENT), is_named=is_named)


def _folder(project: Project, folder: Path, visit: Visit) -> Iterator[Item]:
    from tenure.sources.formats import slack

    found = list(outside.walk(project, folder))
    yield from (each for each in found if isinstance(each, Skipped))
    files = {each.as_posix(): each for each in found if isinstance(each, Path)}
    for root in slack.export_roots(files):
        members = {name[len(root) :]: files.pop(name) for name in list(files) if name.startswith(root)}
        name = outside.name_of(project, Path(root))
        yield from slack.read_export(name, members, lambda path: outside.read(path, LARGEST_CONTENT), visit.private)
    # Office leaves a lock file, `~$name`, beside an open document, and macOS a `._name` on a foreign disk.
    wanted = [
        path
        for name, path in files.items()
        if is_secret_file(name) or (formats.has_format(name) and not path.name.startswith((".", "~$")))
    ]
    for done, path in enumerate(wanted):
        visit.progress("Reading files", done, len(wanted))
        try:
            yield content_of(project, path, is_named=False)
        except TenureError as error:
            yield Skipped(outside.name_of(project, path), str(error))
