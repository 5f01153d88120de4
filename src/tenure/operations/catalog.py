"""Every operation, by name. A module is imported only when one of its operations is asked for."""

from importlib import import_module

from tenure.operations.declare import AnyOperation

# "command": "module:function", in the order that help and the reference list them.
OPERATIONS: dict[str, str] = {
    # Getting started
    "brief": "brief:brief",
    "init": "init:init",
    "learn": "learn:learn",
    "sync": "sync:sync",
    "kit": "kit:kit",
    "prompt": "kit:prompt",
    "doctor": "doctor:doctor",
    "adopt": "adopt:adopt",
    "uninstall": "uninstall:uninstall",
    # The code graph
    "index": "index:index",
    "explore": "explore:explore",
    "traverse": "traverse:traverse",
    "path": "path:find_path",
    "impact": "impact:impact",
    "routes": "routes:routes",
    "tables": "routes:tables",
    "check": "check:check",
    "publish": "publish:publish",
    # Memory
    "remember": "remember:remember",
    "recall": "recall:recall",
    "timeline": "timeline:timeline",
    "show": "show:show",
    "migrations": "migrations:migrations",
    "retire": "revise:retire",
    "retract": "revise:retract",
    "confirm": "revise:confirm",
    "undo": "undo:undo",
    "forget": "forget:forget",
    "review": "review:review",
    "share": "share:share",
    "snapshot create": "snapshot:create_snapshot",
    "snapshot restore": "snapshot:restore_snapshot",
    "snapshot list": "snapshot:list_snapshots",
    # Following a server's bases
    "follow": "follow:follow",
    "following": "follow:following",
    "exchange": "follow:exchange",
    "unfollow": "follow:unfollow",
    # Search
    "search": "search:search",
    "embed": "embed:embed",
    # Sources
    "ingest": "ingest:ingest",
    "extract": "extract:extract",
    # Export and import
    "export facts": "transfer:export_facts",
    "export events": "transfer:export_events",
    "import": "transfer:import_events",
    "export graph": "index:export_graph",
}

SECTIONS = {
    "brief": "Getting started",
    "index": "The code",
    "remember": "Memory",
    "follow": "Following a server",
    "search": "Search, sources and export",
}
"""The heading that help puts above a command, and so above those that follow it."""

GROUPS = {
    "export": "Print the graph or the memory as JSON Lines.",
    "snapshot": "Name a state of memory, or go back to one.",
}
"""What each command that has subcommands is for."""


def load(name: str) -> AnyOperation:
    """The operation behind a command."""
    module, function = OPERATIONS[name].split(":")
    found: AnyOperation = getattr(import_module(f"tenure.operations.{module}"), function)
    return found


def load_all() -> list[AnyOperation]:
    """Every operation."""
    return [load(name) for name in OPERATIONS]
