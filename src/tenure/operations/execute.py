"""Run an operation: the one path that every surface takes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from tenure.model.errors import StorageError
from tenure.operations.declare import Operation, Returned
from tenure.operations.parameters import build_request
from tenure.operations.results import Export
from tenure.operations.workspace import Workspace
from tenure.repo.config import may_follow

_READ_FACTS = ("brief", "recall", "explore", "impact", "check", "review", "migrations", "show", "timeline")


def execute(operation: Operation[..., Returned], workspace: Workspace, arguments: Mapping[str, Any]) -> Returned:
    """Check the arguments, which go by their JSON names, and run the operation."""
    request = build_request(operation, arguments)
    with _explained():
        if operation.name in _READ_FACTS and may_follow(workspace.project):
            _refresh(operation.name, workspace, request)
        result = operation.run(workspace, request)
    return cast(Returned, Export(_guarded(result.records))) if isinstance(result, Export) else result


def _refresh(name: str, workspace: Workspace, request: Any) -> None:
    """Hooks do not come this way, so they never touch the network. Nor does `check --staged`, which is git's hook."""
    from tenure.following.refresh import refresh

    is_hook = getattr(request, "staged", False)
    refresh(workspace.project, workspace.warn, workspace.progress, is_gate=name == "check", is_offline=is_hook)


def _guarded(records: Iterable[Any]) -> Iterator[Any]:
    with _explained():
        yield from records


@contextmanager
def _explained() -> Iterator[None]:
    """A full disk or a forbidden file is the user's to mend, wherever it is met."""
    try:
        yield
    except OSError as error:
        what = f"Cannot use {error.filename}" if error.filename else "The system refused"
        remedy = "Check the permissions and the free space, then try again."
        raise StorageError(f"{what}: {error.strerror or error}.", remedy) from error
