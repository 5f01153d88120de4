"""Derive MCP tools from the declared operations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tenure.model.errors import InvalidInputError
from tenure.operations.declare import AnyOperation
from tenure.operations.parameters import Parameter, parameters_of, refuse_unknown

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_SPEAK_FOR_THEMSELVES = frozenset(("from", "to", "why", "id", "mermaid"))
"""Beside the tool's description, these need none of their own. Nor does a field that lists its choices."""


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
            "description": " ".join(
                operation.summary if action == default else f"{action}: {operation.summary}"
                for action, operation in sorted(self.actions.items(), key=lambda item: item[0] != default)
            ),
            "inputSchema": {"type": "object", "properties": properties} | ({"required": required} if required else {}),
            "annotations": {"readOnlyHint": True} if effects == {"reads"} else {"destructiveHint": "erases" in effects},
        }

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


def _offered(operation: AnyOperation) -> list[Parameter]:
    return [parameter for parameter in parameters_of(operation) if parameter.in_tool]


def _schema(parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _JSON_TYPES[parameter.kind]}
    if parameter.choices:
        schema["enum"] = list(parameter.choices)
    if parameter.many:
        schema = {"type": "array", "items": schema}
    elif parameter.default and not parameter.required:
        schema["default"] = parameter.default
    is_plain = parameter.choices or parameter.name in _SPEAK_FOR_THEMSELVES
    return schema if is_plain else schema | {"description": parameter.help.removesuffix(".")}
