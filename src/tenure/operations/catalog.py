"""Every operation, by name. A module is imported only when one of its operations is asked for."""

from importlib import import_module

from tenure.operations.declare import AnyOperation

# "command": "module:function", in the order that help and the reference list them.
OPERATIONS: dict[str, str] = {
    # Getting started
    "init": "init:init",
    # The code graph
    "index": "index:index",
    # Memory
    # Export and import
    "export graph": "index:export_graph",
}

GROUPS = {"export": "Print the graph or the memory as JSON Lines."}
"""What each command that has subcommands is for."""


def load(name: str) -> AnyOperation:
    """The operation behind a command."""
    module, function = OPERATIONS[name].split(":")
    found: AnyOperation = getattr(import_module(f"tenure.operations.{module}"), function)
    return found


def load_all() -> list[AnyOperation]:
    """Every operation."""
    return [load(name) for name in OPERATIONS]
