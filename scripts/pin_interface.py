"""Add what is new in the public interface to tests/compatibility/interface.txt. No line is ever taken out."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import click

import tenure
from tenure.cli.commands import root_command
from tenure.hooks.clients import NAMES as CLIENTS
from tenure.mcp.tools import tools_of
from tenure.operations import catalog
from tenure.operations.parameters import parameters_of
from tenure.operations.results import Export
from tenure.server.management import ACTIONS
from tenure.server.openapi import document
from tenure.server.operations import SERVER_ONLY

PINNED = Path(__file__).resolve().parent.parent / "tests" / "compatibility" / "interface.txt"
NEEDS = " needs only"
"""Such a line still holds if fewer are needed."""


def promises() -> set[str]:
    """Each thing that a program may rely on, as a line."""
    exported = (f"python tenure.{name}{_bases(getattr(tenure, name))}" for name in tenure.__all__)
    clients = (f"hook client {name}" for name in CLIENTS)
    return {*_commands(root_command(), "tenure"), *_tools(), *_methods(), *_results(), *_routes(), *exported, *clients}


def holds(promise: str, present: set[str]) -> bool:
    subject, is_need, names = promise.partition(NEEDS)
    if not is_need:
        return promise in present
    needs = (line.partition(NEEDS) for line in present if line.startswith(subject + NEEDS))
    return any(set(now.split()) <= set(names.split()) for _, _, now in needs)


def _needs(subject: str, names: list[str]) -> str:
    return " ".join([subject + NEEDS, *sorted(names)])


def _bases(value: object) -> str:
    is_error = isinstance(value, type) and issubclass(value, BaseException)
    return f" is a {value.__base__.__name__}" if is_error else ""


def _commands(command: click.Command, name: str) -> Iterator[str]:
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    required = [str(at) for at, each in enumerate(arguments, 1) if each.required]
    yield _needs(f"command {name}", required + [each.opts[0] for each in options if each.required])
    for at, argument in enumerate(arguments, 1):
        yield f"command {name} argument {at} is {argument.name}{'...' * (argument.nargs < 0)}"
    for option in options:
        value = "" if option.is_flag else f" {option.type.name}{'...' * option.multiple}"
        yield from (f"command {name} {flag}{value}" for flag in (*option.opts, *option.secondary_opts))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for below in command.list_commands(context):
            yield from _commands(command.get_command(context, below), f"{name} {below}")


def _tools() -> Iterator[str]:
    for name, tool in tools_of(catalog.load_all()).items():
        schema = tool.definition()["inputSchema"]
        yield _needs(f"tool {name}", schema.get("required", []))
        for field, described in schema["properties"].items():
            yield f"tool {name} {field}: {described['type']}"
            yield from (f"tool {name} {field} may be {choice}" for choice in described.get("enum", ()))


def _methods() -> Iterator[str]:
    for name, method in inspect.getmembers(tenure.Tenure):
        if isinstance(method, property):
            yield f"python Tenure.{name}"
        elif inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            _, *parameters = inspect.signature(method).parameters.values()
            yield _needs(f"python Tenure.{name}", [each.name for each in parameters if each.default is each.empty])
            for at, each in enumerate(parameters, 1):
                yield f"python Tenure.{name} {each.name}" + (f" at {at}" if each.kind != each.KEYWORD_ONLY else "")
    for operation in catalog.load_all():
        for each in parameters_of(operation):
            yield from (f"request {operation.name} {each.name} may be {choice}" for choice in each.choices)


def _results() -> Iterator[str]:
    waiting = []
    for operation in (*catalog.load_all(), *SERVER_ONLY, *ACTIONS.values()):
        result = get_type_hints(operation.run)["return"]
        yield f"result {operation.name} is {result.__name__}"
        waiting += [] if result is Export else [result]
    seen = set()
    while waiting:
        if (kind := waiting.pop()) not in seen:
            seen.add(kind)
            hints = get_type_hints(kind)
            for name in [field.name for field in fields(kind)] if is_dataclass(kind) else kind._fields:
                if not name.startswith("_"):
                    yield f"object {kind.__name__}.{name}: {_type(hints[name], waiting)}"


def _type(hint: Any, objects: list[type]) -> str:
    """As JSON has it."""
    inner = [each for each in get_args(hint) if each is not Ellipsis]
    if is_dataclass(hint) or hasattr(hint, "_fields"):
        objects.append(hint)
    elif inner and isinstance(inner[0], str):
        return "str"
    elif inner:
        names = list(dict.fromkeys(_type(each, objects) for each in inner))
        if hasattr(get_origin(hint), "keys"):
            return f"{{{names[-1]}}}"
        return f"[{' '.join(names)}]" if hasattr(get_origin(hint), "__len__") else "|".join(names)
    return getattr(hint, "__name__", str(hint)).replace("NoneType", "null")


def _routes() -> Iterator[str]:
    for path, methods in document(has_tree=True)["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
    for operation in SERVER_ONLY:
        yield from (f"request {operation.name} {each.name}" for each in parameters_of(operation))
    for operation in (*catalog.load_all(), *SERVER_ONLY):
        for each in (operation, *parameters_of(operation)) if operation.reach != "local" else ():
            name = operation.name if each is operation else f"{operation.name} {each.name}"
            yield from [f"served {name}: {each.reach}, {each.role or operation.role}"] * (each.reach != "local")


if __name__ == "__main__":
    pinned = set(PINNED.read_text(encoding="utf-8").splitlines())
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned | promises())), encoding="utf-8", newline="\n")
