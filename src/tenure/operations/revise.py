"""Retire, retract or confirm a fact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tenure.model.facts import Fact
from tenure.operations.declare import argument, operation, option
from tenure.operations.memory_text import listed
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.memory.outcome import Outcome
    from tenure.memory.reader import Memory


@dataclass(frozen=True)
class RetireRequest:
    """Mark a fact that was true and has stopped.

    It stays in the history, and the facts that depend on its topic follow. `confirm` brings it back.
    """

    id: str = argument("The fact's id.")
    on: str | None = option("When it stopped, if not now.", metavar="TIME")
    why: str | None = option("The reason.")


@dataclass(frozen=True)
class RetractRequest:
    """Withdraw a fact that was never true; what it superseded returns.

    Only a read with an earlier `--known-at` still shows it. `confirm` brings it back.
    """

    id: str = argument("The fact's id.")
    why: str | None = option("The reason.")


@dataclass(frozen=True)
class ConfirmRequest:
    """Renew a stale, uncertain, contested or pending fact that you have checked.

    It is tied to the code as it is now, and supersedes the values that contested it. A pending fact gets its file in
    this tree. A fact that was retired or retracted by mistake comes back.
    """

    id: str = argument("The fact's id.")
    why: str | None = option("The reason.")
    evidence: Sequence[str] = option("Commit, #PR, ticket, path or URL.", (), metavar="REF", tool=False)


@dataclass(frozen=True)
class ReviseResult:
    fact: Fact
    affected: list[Fact]
    _verb: str

    def render(self) -> str:
        line = self.fact.line(200).removeprefix(f"{self._verb.upper()} ")
        return "\n".join([f"{self._verb}: {line}", *listed("Affected", self.affected)])


def revised(workspace: Workspace, id: str, change: Callable[["Memory"], "Outcome"]) -> "Outcome":
    """In the base that has the fact, which may be a followed one."""
    from tenure.memory.reader import open_memory

    with open_memory(workspace.project, workspace.warn, workspace.progress) as memory:
        if memory.followed:
            from tenure.following.writes import revise_anywhere

            return revise_anywhere(memory, id, lambda: change(memory))
        return change(memory)


def _revised(workspace: Workspace, verb: str, id: str, change: Callable[["Memory"], "Outcome"]) -> ReviseResult:
    done = revised(workspace, id, change)
    return ReviseResult(done.fact, done.superseded + done.affected, verb)


@operation("retire", RetireRequest, tool="revise", effect="writes", reach="everywhere")
def retire(workspace: Workspace, request: RetireRequest) -> ReviseResult:
    from tenure.memory import revise

    return _revised(
        workspace, "Retired", request.id, lambda memory: revise.retire(memory, request.id, request.on, request.why)
    )


@operation("retract", RetractRequest, tool="revise", effect="writes", reach="everywhere")
def retract(workspace: Workspace, request: RetractRequest) -> ReviseResult:
    from tenure.memory import revise

    return _revised(workspace, "Retracted", request.id, lambda memory: revise.retract(memory, request.id, request.why))


@operation("confirm", ConfirmRequest, tool="revise", effect="writes", reach="everywhere")
def confirm(workspace: Workspace, request: ConfirmRequest) -> ReviseResult:
    from tenure.memory import revise

    return _revised(
        workspace,
        "Confirmed",
        request.id,
        lambda memory: revise.confirm(memory, request.id, request.why, request.evidence),
    )
