"""Codex. It reads AGENTS.md by itself, and has no rules for single paths."""

from typing import Any

from tenure.agents.client import Client
from tenure.agents.parts import Hooks, TomlServer, command_handler

_LONGEST_SESSION_END = 3


def _handler(client: str, event: str) -> dict[str, Any]:
    return command_handler(client, event) | ({"timeout": _LONGEST_SESSION_END} if event == "session-end" else {})


CLIENT = Client(
    name="codex",
    title="Codex",
    signs=(".codex", "AGENTS.override.md"),
    home_signs=(".codex",),
    servers=[
        # Codex gives a server only the variables that are named, and by default ten seconds to start.
        TomlServer(
            ".codex/config.toml",
            {
                "command": "tenure",
                "args": ["mcp"],
                "env_vars": ["TENURE_HOME", "TENURE_MODEL", "XDG_DATA_HOME"],
                "startup_timeout_sec": 30,
            },
            "mcp_servers",
        )
    ],
    hooks=Hooks(
        ".codex/hooks.json",
        "codex",
        {
            "SessionStart": "session-start",
            "UserPromptSubmit": "prompt",
            "PostToolUse": "after-tool",
            "PreCompact": "pre-compact",
            "Stop": "stop",
            "SessionEnd": "session-end",
        },
        _handler,
    ),
    first_run="trust the project and then its hooks, in /hooks",
)
