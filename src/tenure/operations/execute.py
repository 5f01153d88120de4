"""Run an operation: the one path that every surface takes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from tenure.model.errors import StorageError
from tenure.operations.declare import Operation, Returned
from tenure.operations.parameters import build_request
from tenure.operations.results import Export
from tenure.operations.workspace import Workspace


def execute(operation: Operation[..., Returned], workspace: Workspace, arguments: Mapping[str, Any]) -> Returned:
    """Check the arguments, which go by their JSON names, and run the operation."""
    request = build_request(operation, arguments)
    with _explained():
        result = operation.run(workspace, request)
    return cast(Returned, Export(_guarded(result.records))) if isinstance(result, Export) else result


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
