"""Persistent codebase memory for AI coding agents. `Tenure(path)` offers every operation as a method."""

from tenure.model.errors import (
    AmbiguousNameError,
    GitError,
    InvalidInputError,
    ModelError,
    NameLookupError,
    NewerFormatError,
    ProjectError,
    StorageError,
    TenureError,
    UnknownNameError,
)
from tenure.model.version import __version__

__all__ = [
    "AmbiguousNameError",
    "GitError",
    "InvalidInputError",
    "ModelError",
    "NameLookupError",
    "NewerFormatError",
    "ProjectError",
    "StorageError",
    "Tenure",
    "TenureError",
    "TenureWarning",
    "UnknownNameError",
    "__version__",
    "to_json",
]

TYPE_CHECKING = False  # Importing `typing` for this would add a third to the time of a hook.
if TYPE_CHECKING:
    from tenure.api import Tenure, TenureWarning
    from tenure.operations.results import to_json
else:
    # The API imports every operation, and a command must not pay for that.
    _LATE = {"Tenure": "tenure.api", "TenureWarning": "tenure.api", "to_json": "tenure.operations.results"}

    def __getattr__(name):
        if name not in _LATE:
            raise AttributeError(f"module 'tenure' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_LATE[name]), name)
