"""GitHub Copilot, in VS Code and on the command line."""

import json
from typing import Any

from tenure.agents import claude
from tenure.agents.client import POINTER, Client, ScopedRules
from tenure.agents.parts import HOOK_SECONDS, Block, Hooks, JsonServer, hook_command

_INSTRUCTIONS = ".github/copilot-instructions.md"


def _handler(client: str, event: str) -> dict[str, Any]:
    is_installed = "Get-Command tenure-hook -ErrorAction SilentlyContinue"
    return {
        "type": "command",
        "bash": hook_command(client, event),
        "powershell": f"if ({is_installed}) {{ tenure-hook {client} {event} }} else {{ '{{}}' }}",
        "timeoutSec": HOOK_SECONDS,
    }


CLIENT = Client(
    name="copilot",
    title="Copilot",
    other_names=("vscode", "github-copilot"),
    signs=(
        _INSTRUCTIONS,
        *(f".github/{name}" for name in ("instructions", "prompts", "agents", "skills", "hooks/tenure.json")),
        ".vscode/mcp.json",
    ),
    home_signs=(".copilot", ".vscode*/extensions/github.copilot*"),
    servers=[
        JsonServer(
            ".vscode/mcp.json",
            {"type": "stdio", "command": "tenure", "args": ["-C", "${workspaceFolder}", "mcp"]},
            "servers",
            "comments and trailing commas",
        ),
        claude.SERVER,  # The command line reads only this one.
    ],
    hooks=Hooks(
        ".github/hooks/tenure.json",
        "copilot",
        {
            "sessionStart": "session-start",
            "userPromptSubmitted": "prompt",
            "postToolUse": "after-tool",
            "postToolUseFailure": "after-tool",
            "preCompact": "pre-compact",
            "agentStop": "stop",
            "sessionEnd": "session-end",
        },
        _handler,
        version=1,
    ),
    first_run="trust the folder and the tenure server when it asks",
    pointers=lambda read: [] if read(_INSTRUCTIONS) is None else [Block(_INSTRUCTIONS, [POINTER])],
    pointer_files=(_INSTRUCTIONS,),
    rules=ScopedRules(
        [".github/instructions"],
        ".instructions.md",
        lambda globs: [f"applyTo: {json.dumps(','.join(globs), ensure_ascii=False)}"],
    ),
)
