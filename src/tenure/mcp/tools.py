"""Derive MCP tools from the declared operations."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from tenure.mcp.gists import GISTS
from tenure.model.errors import InvalidInputError
from tenure.operations import catalog
from tenure.operations.declare import AnyOperation
from tenure.operations.parameters import Parameter, parameters_of, refuse_unknown

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


@dataclass(frozen=True)
class Tool:
    """One operation, or several that an `action` argument tells apart."""

    name: str
    actions: dict[str, AnyOperation]

    @property
    def _default_action(self) -> str | None:
        if len(self.actions) == 1:
            return next(iter(self.actions))
        return self.name if self.name in self.actions else None

    def definition(self, shows: Callable[[Parameter], bool] = bool) -> dict[str, Any]:
        """The tool's entry in `tools/list`. Every character of it is paid for in each of an agent's sessions."""
        default = self._default_action
        parameters = {action: list(filter(shows, _offered(operation))) for action, operation in self.actions.items()}
        properties: dict[str, Any] = {}
        if len(self.actions) > 1:
            properties["action"] = {"type": "string", "enum": list(self.actions)}
        for offered in parameters.values():
            for parameter in offered:
                properties.setdefault(parameter.name, _schema(parameter))
        needs = [{parameter.name for parameter in offered if parameter.required} for offered in parameters.values()]
        required = [name for name in properties if all(name in need for need in needs)]
        required = required if default else ["action", *required]
        effects = {operation.effect for operation in self.actions.values()}
        return {
            "name": self.name,
            "description": self._description(properties),
            "inputSchema": {"type": "object", "properties": properties} | ({"required": required} if required else {}),
            "annotations": {"readOnlyHint": True} if effects == {"reads"} else {"destructiveHint": "erases" in effects},
        }

    def _description(self, fields: Collection[str]) -> str:
        sentences = GISTS.get(self.name) or [operation.summary for operation in self.actions.values()]
        return " ".join(each for each in sentences if set(re.findall(r"`(\w+)`", each)).issubset(fields))

    def select(self, given: Mapping[str, Any]) -> tuple[AnyOperation, dict[str, Any]]:
        """The operation that a call asks for, and its arguments."""
        arguments = {name: value for name, value in given.items() if value is not None}
        action = arguments.pop("action", self._default_action) if len(self.actions) > 1 else self._default_action
        if not isinstance(action, str) or action not in self.actions:
            raise InvalidInputError(f"{self.name} needs an `action`.", f"Choose: {', '.join(self.actions)}.")
        operation = self.actions[action]
        called = action if len(self.actions) > 1 else self.name
        refuse_unknown(called, arguments, [parameter.name for parameter in _offered(operation)])
        return operation, arguments


def tools_of(operations: Iterable[AnyOperation]) -> dict[str, Tool]:
    """The tools, by name."""
    tools: dict[str, Tool] = {}
    for operation in operations:
        if operation.tool:
            tools.setdefault(operation.tool, Tool(operation.tool, {})).actions[operation.name] = operation
    return tools


@cache
def tool_names() -> Mapping[str, str]:
    """What a reply calls each operation that is reached through a tool of another name."""
    return {
        action: f"`{tool.name}`" + (f" with action {action}" if len(tool.actions) > 1 else "")
        for tool in tools_of(catalog.load_all()).values()
        for action in tool.actions
        if action != tool.name
    }


def _offered(operation: AnyOperation) -> list[Parameter]:
    return [parameter for parameter in parameters_of(operation) if parameter.in_tool]


def _schema(parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _JSON_TYPES[parameter.kind]}
    if parameter.choices:
        schema["enum"] = list(parameter.choices)
    return {"type": "array", "items": schema} if parameter.many else schema
