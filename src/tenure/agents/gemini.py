"""Gemini CLI. It has no rules for single paths."""

from tenure.agents.claude import imports_agents
from tenure.agents.client import AGENTS, Client, Reader
from tenure.agents.json_settings import JsonSettings
from tenure.agents.parts import HOOK_SECONDS, Block, Hooks, JsonServer, Part, command_handler

_SETTINGS = ".gemini/settings.json"
_CONTEXT = "GEMINI.md"


def _pointers(read: Reader) -> list[Part]:
    named = JsonSettings(_SETTINGS, read(_SETTINGS), "comments").get(("context", "fileName"))
    reads_it = named == AGENTS or (isinstance(named, list) and AGENTS in named)
    return [] if reads_it or imports_agents(read(_CONTEXT)) else [Block(_CONTEXT, [f"@./{AGENTS}"])]


CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    other_names=("gemini-cli",),
    signs=(".gemini", _CONTEXT, ".geminiignore"),
    home_signs=(".gemini",),
    servers=[JsonServer(_SETTINGS, {"command": "tenure", "args": ["mcp"]}, syntax="comments")],
    hooks=Hooks(
        _SETTINGS,
        "gemini",
        {
            "SessionStart": "session-start",
            "BeforeAgent": "prompt",
            "AfterTool": "after-tool",
            "PreCompress": "pre-compact",
            "AfterAgent": "stop",
            "SessionEnd": "session-end",
        },
        lambda client, event: command_handler(client, event) | {"timeout": 1000 * HOOK_SECONDS},
        syntax="comments",
        switches=[(["hooksConfig", "enabled"], False)],
    ),
    first_run="trust the folder and its hooks when it asks",
    pointers=_pointers,
    pointer_files=(_CONTEXT,),
)
