"""The tables that Entity Framework's migrations create, rename and drop."""

from tree_sitter import Node

from tenure.languages.csharp.names import by_slot
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.declarations import Declarations
from tenure.model import marks

STEPS = ("CreateTable", "DropTable", "RenameTable")


def step(walker: Declarations, place: Node, listed: Node | None) -> None:
    """Call it for each of the STEPS. Those of `Down` only undo the others."""
    if not walker.scope.owner.endswith(".Up"):
        return
    given = {slot: node for slot, nodes in by_slot(walker, listed).items() for node in nodes}
    name, table, renamed = walker.word(place), given.get("name") or given.get(0), given.get("newName") or given.get(2)
    if name == "RenameTable":  # with no new name, it only moves to another schema
        events = [(table, "drop"), (renamed, "create")] if renamed else []
    else:
        events = [(table, "create" if name == "CreateTable" else "drop")]
    for node, event in events:
        if node and node.type == "string_literal":
            mark(walker, place, marks.table(walker.value(node), event))
