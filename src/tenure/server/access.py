"""Who may do what. REST and MCP both ask here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from tenure.model.errors import ForbiddenError, InvalidInputError
from tenure.operations.declare import AnyOperation, Reach, Role
from tenure.operations.parameters import Parameter, parameters_of, refuse_unknown
from tenure.server.errors import NotFoundError
from tenure.store.team.audit import Actor
from tenure.store.team.bases import BaseRow
from tenure.store.team.tokens import TokenRow

_STRENGTH: dict[str, int] = {"read": 1, "write": 2, "admin": 3}


@dataclass(frozen=True)
class Caller:
    """A token in force and, if the route names a base that exists, that base."""

    token: TokenRow
    address: str | None = None
    base: BaseRow | None = None
    granted: str | None = None

    @property
    def is_operator(self) -> bool:
        return self.token.everywhere == "admin"

    @property
    def actor(self) -> Actor:
        return Actor(self.token.id or None, self.token.name, self.address)

    def enter(self) -> tuple[BaseRow, Role]:
        """The base and the role in it. Another base's token gets one answer, whether this base exists or not."""
        role = self.granted or self.token.everywhere
        if not role:
            raise ForbiddenError("This token does not open that base.", "GET /v1/bases lists those that it opens.")
        if not self.base:
            raise NotFoundError("There is no such base.", "GET /v1/bases lists them.")
        return self.base, cast(Role, role)


COMMAND_LINE = Caller(TokenRow("", "command line", "admin", "", None, None, None))
"""Whoever can open the database is its operator."""


class Standing(NamedTuple):
    """What decides which operations and fields a caller is offered."""

    role: Role
    has_tree: bool

    def offers(self, what: AnyOperation | Parameter) -> bool:
        return self._reaches(what.reach) and self._suffices(what.role)

    def admit(self, operation: AnyOperation) -> None:
        if not self._reaches(operation.reach):
            raise NotFoundError(f"{operation.name} {_why_not(operation.reach)}.", "Run it in a checkout.")
        if not self._suffices(operation.role):
            raise self._too_weak(operation.name, operation.role)

    def permit(self, operation: AnyOperation, arguments: Mapping[str, Any]) -> Role:
        """Raise unless the request is allowed, and give the role that it needs."""
        self.admit(operation)
        needed, parameters = operation.role, parameters_of(operation)
        unknown = [name for name in arguments if name not in {each.name for each in parameters}]
        refuse_unknown(operation.name, unknown, [each.name for each in parameters if self._reaches(each.reach)])
        for parameter in parameters:
            value = arguments.get(parameter.name)
            if value is None or value == parameter.default or (parameter.many and value == []):
                continue
            if not self._reaches(parameter.reach):
                raise InvalidInputError(f"`{parameter.name}` {_why_not(parameter.reach)}.", "Leave it out.")
            if not self._suffices(parameter.role):
                raise self._too_weak(f"`{parameter.name}`", parameter.role)
            needed = max(needed, parameter.role or needed, key=_STRENGTH.__getitem__)
        return needed

    def _reaches(self, reach: Reach) -> bool:
        return reach == "everywhere" or (reach == "tree" and self.has_tree)

    def _suffices(self, needed: Role | None) -> bool:
        return _STRENGTH[self.role] >= _STRENGTH[needed or "read"]

    def _too_weak(self, what: str, needed: Role | None) -> ForbiddenError:
        return ForbiddenError(f"{what} needs the role {needed}, and this token has {self.role}.", "Use another token.")


def _why_not(reach: Reach) -> str:
    return "needs a working tree, and this base has none" if reach == "tree" else "is not offered by a server"
