"""The Python API: each operation is a method of `Tenure`, with the signature of its request."""

import inspect
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Concatenate

from tenure.model.progress import Progress, silent
from tenure.operations.adopt import adopt
from tenure.operations.brief import brief
from tenure.operations.check import check
from tenure.operations.declare import Arguments, Operation, Returned
from tenure.operations.doctor import doctor
from tenure.operations.embed import embed
from tenure.operations.execute import execute
from tenure.operations.explore import explore
from tenure.operations.extract import extract
from tenure.operations.follow import exchange, follow, following, unfollow
from tenure.operations.forget import forget
from tenure.operations.impact import impact
from tenure.operations.index import export_graph, index
from tenure.operations.ingest import ingest
from tenure.operations.init import init
from tenure.operations.kit import kit, prompt
from tenure.operations.learn import learn
from tenure.operations.migrations import migrations
from tenure.operations.parameters import parameters_of
from tenure.operations.path import find_path
from tenure.operations.publish import publish
from tenure.operations.recall import recall
from tenure.operations.remember import remember
from tenure.operations.review import review
from tenure.operations.revise import confirm, retire, retract
from tenure.operations.routes import routes, tables
from tenure.operations.search import search
from tenure.operations.share import share
from tenure.operations.show import show
from tenure.operations.snapshot import create_snapshot, list_snapshots, restore_snapshot
from tenure.operations.sync import sync
from tenure.operations.timeline import timeline
from tenure.operations.transfer import export_events, export_facts, import_events
from tenure.operations.traverse import traverse
from tenure.operations.undo import undo
from tenure.operations.uninstall import uninstall
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project


class TenureWarning(UserWarning):
    """Something that the command line would print to standard error, such as a damaged memory file."""


def _method(operation: Operation[Arguments, Returned]) -> Callable[Concatenate["Tenure", Arguments], Returned]:
    signature = inspect.signature(operation.request)
    names = {parameter.field: parameter.name for parameter in parameters_of(operation)}

    def method(self: "Tenure", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        given = signature.bind(*args, **kwargs).arguments
        workspace = Workspace(self._project, self._progress, self._warn)
        return execute(operation, workspace, {names[field]: value for field, value in given.items()})

    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    returned = inspect.signature(operation.run).return_annotation
    method.__name__ = operation.name.replace(" ", "_")
    method.__qualname__ = f"Tenure.{method.__name__}"
    method.__doc__ = operation.description
    vars(method)["__signature__"] = inspect.Signature(
        [receiver, *signature.parameters.values()], return_annotation=returned
    )
    return method


def _warn(message: str) -> None:
    warnings.warn(message, TenureWarning, stacklevel=2)


class Tenure:
    """The project that holds the folder `path`. It keeps nothing open, and every call sees the files as they are."""

    def __init__(
        self, path: str | os.PathLike[str] = ".", *, progress: Progress = silent, warn: Callable[[str], None] = _warn
    ) -> None:
        self._project = find_project(path)
        self._progress = progress
        self._warn = warn

    def __repr__(self) -> str:
        return f"Tenure({str(self.root)!r})"

    @property
    def root(self) -> Path:
        """The project's top folder, to which all paths are relative."""
        return self._project.root

    brief = _method(brief)
    init = _method(init)
    uninstall = _method(uninstall)
    sync = _method(sync)
    kit = _method(kit)
    prompt = _method(prompt)
    doctor = _method(doctor)
    adopt = _method(adopt)
    index = _method(index)
    learn = _method(learn)
    explore = _method(explore)
    traverse = _method(traverse)
    path = _method(find_path)
    impact = _method(impact)
    routes = _method(routes)
    tables = _method(tables)
    check = _method(check)
    publish = _method(publish)
    remember = _method(remember)
    recall = _method(recall)
    timeline = _method(timeline)
    show = _method(show)
    migrations = _method(migrations)
    retire = _method(retire)
    retract = _method(retract)
    confirm = _method(confirm)
    undo = _method(undo)
    forget = _method(forget)
    review = _method(review)
    share = _method(share)
    snapshot_create = _method(create_snapshot)
    snapshot_restore = _method(restore_snapshot)
    snapshot_list = _method(list_snapshots)
    follow = _method(follow)
    following = _method(following)
    exchange = _method(exchange)
    unfollow = _method(unfollow)
    search = _method(search)
    embed = _method(embed)
    ingest = _method(ingest)
    extract = _method(extract)
    export_facts = _method(export_facts)
    export_events = _method(export_events)
    import_ = _method(import_events)
    export_graph = _method(export_graph)
