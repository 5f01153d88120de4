"""Work out what `init` has to write, before anything is written."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tenure.agents import claude
from tenure.model.errors import InvalidInputError
from tenure.repo.edits import read_settings
from tenure.repo.project import TENURE_FOLDER, Project

Edits = Mapping[str, Callable[[str | None], str]]
"""For each file, a function from its text (None if it is missing) to the text that it should have."""

CLIENTS: dict[str, Edits] = {
    "claude": claude.EDITS,
}

_CONFIG = """\
# Tenure's settings for this project. Commit this folder: `memory/` holds what the team has recorded.

# Other names for one thing, so that facts about it meet.
# [aliases]
# postgresql = ["pg", "the main db"]
"""


class Write(NamedTuple):
    """A file that is to be created or changed."""

    path: str
    text: str
    is_new: bool


def plan(project: Project, clients: Sequence[str]) -> list[Write]:
    """The writes that set the project up for these clients, or for every known one. Raises if any is unsafe."""
    edits: dict[str, Callable[[str | None], str]] = {
        f"{TENURE_FOLDER}/config.toml": lambda saved: _CONFIG if saved is None else saved,
        f"{TENURE_FOLDER}/memory/.gitkeep": lambda saved: saved or "",
    }
    for client in clients or CLIENTS:
        if client not in CLIENTS:
            remedy = f"Choose: {', '.join(CLIENTS)}. Any other MCP client can be given the command `tenure mcp`."
            raise InvalidInputError(f"init cannot set up the client {client[:80]!r}.", remedy)
        edits |= CLIENTS[client]
    writes = []
    for path, edit in edits.items():
        saved = read_settings(project, path)
        if (text := edit(saved)) != saved:
            writes.append(Write(path, text, is_new=saved is None))
    return writes
