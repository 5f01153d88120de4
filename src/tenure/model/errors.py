"""The errors that a user can cause or mend. Each says what failed, where, and what to do."""

from collections.abc import Sequence


class TenureError(Exception):
    """The base of every error that Tenure raises on purpose."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}".strip()


class InvalidInputError(TenureError):
    """A request is malformed, ambiguous or past a limit."""


class ProjectError(TenureError):
    """A folder cannot serve as a project, or one of its files cannot be used."""


class GitError(TenureError):
    """Git is missing, or refused a command."""


class StorageError(TenureError):
    """The index or the memory cannot be read or written."""


class NewerFormatError(StorageError):
    """The memory was written by a later release. It is left untouched."""


class UnavailableError(StorageError):
    """A database or a server cannot be reached now. The same request may succeed later."""


class RefusedError(TenureError):
    """A server said no, and would say so again."""

    def __init__(self, problem: str, remedy: str = "", status: int = 0, kind: str = "") -> None:
        super().__init__(problem, remedy)
        self.status = status
        self.kind = kind
        """The `type` of the server's error object. Empty if something else answered, such as a proxy."""


class AlreadyExistsError(InvalidInputError):
    """What was to be made is already there."""


class ForbiddenError(TenureError):
    """A token does not allow this."""


class NoGraphError(InvalidInputError):
    """A base on a server was asked about code, and has no graph."""


class ModelError(TenureError):
    """The embedding model cannot be fetched or loaded."""


class NameLookupError(TenureError):
    """A name does not pick out one thing. `candidates` holds the names to try instead."""

    def __init__(self, problem: str, remedy: str = "", candidates: Sequence[str] = ()) -> None:
        super().__init__(problem, remedy + "".join(f"\n  {candidate}" for candidate in candidates))
        self.candidates = list(candidates)


class UnknownNameError(NameLookupError):
    """Nothing has this name."""


class AmbiguousNameError(NameLookupError):
    """Several things have this name."""
