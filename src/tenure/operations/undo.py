"""Take back a confirm, retire or retract."""

from dataclasses import dataclass
from typing import Literal

from tenure.operations.declare import argument, operation, option
from tenure.operations.revise import ReviseResult, revised
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class UndoRequest:
    """Take back the last confirm, retire or retract of a fact.

    A fact that was proposed, stale or contested is so again. Each call goes one decision further back. A fact that
    `confirm` copied from another branch, or from what was learned, stays copied.
    """

    id: str = argument("The fact's id.")
    only: Literal["confirm", "retire", "retract"] | None = option("Refuse unless the last decision is this one.")


@operation("undo", UndoRequest, effect="writes", reach="everywhere")
def undo(workspace: Workspace, request: UndoRequest) -> ReviseResult:
    from tenure.memory.undo import undo as take_back

    done = revised(workspace, request.id, lambda memory: take_back(memory, request.id, request.only))
    return ReviseResult(done.fact, done.superseded + done.affected, f"Undid the {done.undone}")
