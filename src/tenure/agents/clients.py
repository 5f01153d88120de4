"""The agent clients, and which of them are in use."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tenure.agents import claude, codex, copilot, cursor, gemini, windsurf
from tenure.agents.client import Client
from tenure.model.errors import InvalidInputError
from tenure.repo.edits import exists_in
from tenure.repo.project import Project

CLIENTS = {module.CLIENT.name: module.CLIENT for module in (claude, cursor, codex, copilot, windsurf, gemini)}
DEFAULT = claude.CLIENT
"""For a project that shows no sign of any."""


def named(names: Sequence[str]) -> list[Client]:
    """The clients with these names. `all` stands for each of them."""
    spellings = {name: [client] for client in CLIENTS.values() for name in (client.name, *client.other_names)}
    spellings["all"] = list(CLIENTS.values())
    chosen = set[str]()
    for name in (word.strip().lower() for written in names for word in written.split(",")):
        if name not in spellings:
            remedy = f"Choose: {', '.join(CLIENTS)} or all. Any other MCP client can be given the command `tenure mcp`."
            raise InvalidInputError(f"Tenure cannot set up the client {name[:80]!r}.", remedy)
        chosen |= {client.name for client in spellings[name]}
    return [client for client in CLIENTS.values() if client.name in chosen]


def showing(has: Callable[[str], bool]) -> list[Client]:
    """The clients whose signs a project has."""
    found = {name for name, client in CLIENTS.items() if any(map(has, client.signs))}
    # This file is Claude Code's, unless Copilot explains it.
    if has(claude.SERVER.path) and copilot.CLIENT.name not in found:
        found.add(claude.CLIENT.name)
    return [client for client in CLIENTS.values() if client.name in found]


def in_project(project: Project) -> list[Client]:
    return showing(lambda sign: exists_in(project.root, sign))


def in_use(project: Project) -> list[Client]:
    """The clients that the project is set up for, and those that this user has run."""
    names = {client.name for client in in_project(project)}
    return [
        client
        for client in CLIENTS.values()
        if client.name in names or any(exists_in(Path.home(), sign) for sign in client.home_signs)
    ]
