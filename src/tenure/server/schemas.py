"""JSON Schemas of requests and results, from their dataclasses."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from enum import Enum
from inspect import cleandoc
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from tenure.operations.parameters import LONGEST_LIST, Parameter

Schema = dict[str, Any]

_PLAIN = {str: "string", bool: "boolean", int: "integer", float: "number", NoneType: "null"}


def value_schema(parameter: Parameter) -> Schema:
    """Of one value, as a path or a query gives it."""
    schema: Schema = {"type": _PLAIN[parameter.kind]}
    if parameter.choices:
        return schema | {"enum": list(parameter.choices)}
    if parameter.kind is str:
        return schema | {"maxLength": parameter.longest}
    return schema if parameter.kind is bool else schema | {"minimum": parameter.minimum, "maximum": parameter.maximum}


def request_schema(parameters: list[Parameter]) -> Schema:
    required = [each.name for each in parameters if each.required]
    properties = {each.name: _field_schema(each) for each in parameters}
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def _field_schema(parameter: Parameter) -> Schema:
    schema = value_schema(parameter)
    if parameter.many:
        schema = {"type": "array", "items": schema, "maxItems": LONGEST_LIST}
    elif parameter.default is not None and not parameter.required:
        schema["default"] = parameter.default
    role = f" Needs the role {parameter.role}." if parameter.role else ""
    return schema | {"description": parameter.help + role + _tree_only(parameter.reach)}


def _tree_only(reach: str) -> str:
    return " Only on the base `local`." if reach == "tree" else ""


class Components:
    """The named schemas of a document. Each follows what `to_json` makes of its type."""

    def __init__(self) -> None:
        self.schemas: dict[str, Schema] = {}
        self._names: dict[type, str] = {}

    def add(self, name: str, schema: Schema) -> Schema:
        assert name not in self.schemas, name
        self.schemas[name] = schema
        return _reference(name)

    def of(self, hint: Any) -> Schema:
        origin, members = get_origin(hint), get_args(hint)
        kind = origin or hint
        if origin in (Union, UnionType):
            return {"anyOf": [self.of(member) for member in members]}
        if origin is Literal:
            return {"type": _PLAIN[type(members[0])], "enum": list(members)}
        if kind is Any or kind is object:
            return {}
        if kind in _PLAIN:
            return {"type": _PLAIN[kind]}
        if issubclass(kind, Enum):
            return {"enum": [member.value for member in kind]}
        if is_dataclass(kind) or hasattr(kind, "_fields"):
            return self._named(kind)
        if issubclass(kind, date | PurePath):
            return {"type": "string"}
        if issubclass(kind, Mapping):
            return {"type": "object", "additionalProperties": self.of(members[1] if members else Any)}
        if kind is tuple and members and members[-1] is not ...:
            return {"type": "array", "prefixItems": [self.of(member) for member in members]}
        if issubclass(kind, Iterable):
            return {"type": "array", "items": self.of(members[0] if members else Any)}
        raise TypeError(f"A result cannot hold {hint}.")

    def shape(self, kind: Any) -> Schema:
        """A later release may add fields, so others are allowed."""
        names = [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields
        hints = get_type_hints(kind)
        properties = {name.rstrip("_"): self.of(hints[name]) for name in names if not name.startswith("_")}
        is_written = kind.__doc__ and not kind.__doc__.startswith(f"{kind.__name__}(")
        described = {"description": cleandoc(kind.__doc__)} if is_written else {}
        return {"type": "object", **described, "properties": properties, "required": list(properties)}

    def _named(self, kind: type) -> Schema:
        if kind not in self._names:
            name = kind.__name__.lstrip("_")
            if name in self.schemas:
                name = camel(kind.__module__.rpartition(".")[2]) + name
            self._names[kind] = name
            self.add(name, {})  # An object may hold its own kind.
            self.schemas[name] = self.shape(kind)
        return _reference(self._names[kind])


def camel(name: str) -> str:
    return name.replace("_", " ").title().replace(" ", "")


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
