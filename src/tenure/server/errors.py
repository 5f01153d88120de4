"""The refusals that only a server makes, and the status of every error."""

from tenure.model.errors import (
    AlreadyExistsError,
    AmbiguousNameError,
    ForbiddenError,
    GitError,
    InvalidInputError,
    ModelError,
    NewerFormatError,
    ProjectError,
    StorageError,
    TenureError,
    UnavailableError,
    UnknownNameError,
)

SEE_ROUTES = "GET /openapi.json lists the routes."


class UnauthorizedError(TenureError):
    """No token came, or none that is in force."""


class NotFoundError(TenureError):
    """There is no such route, base or token."""


class MethodNotAllowedError(TenureError):
    def __init__(self, method: str, allowed: str) -> None:
        super().__init__(f"This route takes {allowed}, not {method}.", SEE_ROUTES)
        self.allowed = allowed


class TooSlowError(TenureError):
    """The client stopped sending."""


class TooLargeError(TenureError):
    """The body is past the limit."""


class MisdirectedError(TenureError):
    """The Host header does not name this server."""


class KeyReusedError(TenureError):
    """The idempotency key belongs to another request."""


class RateLimitedError(TenureError):
    """Too many requests came too quickly."""


class BusyError(UnavailableError):
    """This replica has too much waiting, or is stopping."""


class InternalError(TenureError):
    """Stands in for a fault whose details are for the operator alone."""


_STATUSES: dict[type, int] = {
    UnauthorizedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    UnknownNameError: 404,
    MethodNotAllowedError: 405,
    TooSlowError: 408,
    AlreadyExistsError: 409,
    AmbiguousNameError: 409,
    ModelError: 409,
    NewerFormatError: 409,
    TooLargeError: 413,
    MisdirectedError: 421,
    KeyReusedError: 422,
    RateLimitedError: 429,
    StorageError: 500,
    InternalError: 500,
    UnavailableError: 503,
    **dict.fromkeys((InvalidInputError, GitError, ProjectError, TenureError), 400),
}


def status_of(error: BaseException) -> int:
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)
