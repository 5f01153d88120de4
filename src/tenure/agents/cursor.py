"""Cursor."""

from tenure.agents.client import POINTER, Client, Reader, ScopedRules
from tenure.agents.parts import HOOK_SECONDS, Block, Generated, Hooks, JsonServer, Part, hook_command
from tenure.model.generated import FILE_MARK

_LEGACY = ".cursorrules"


def _pointers(read: Reader) -> list[Part]:
    rule = Generated(".cursor/rules/tenure.mdc", ["---", "alwaysApply: true", "---", "", FILE_MARK, "", POINTER])
    return [rule] if read(_LEGACY) is None else [rule, Block(_LEGACY, [POINTER])]


CLIENT = Client(
    name="cursor",
    title="Cursor",
    signs=(".cursor", _LEGACY, ".cursorignore"),
    home_signs=(".cursor",),
    servers=[
        # Cursor may start a server in the home directory.
        JsonServer(
            ".cursor/mcp.json",
            {"type": "stdio", "command": "tenure", "args": ["-C", "${workspaceFolder}", "mcp"]},
            syntax="comments and trailing commas",
        )
    ],
    hooks=Hooks(
        ".cursor/hooks.json",
        "cursor",
        {
            "sessionStart": "session-start",
            "beforeSubmitPrompt": "prompt",
            "postToolUse": "after-tool",
            "postToolUseFailure": "after-tool",
            "preCompact": "pre-compact",
            "afterAgentResponse": "stop",
            "stop": "stop",
            "sessionEnd": "session-end",
        },
        lambda client, event: {"command": hook_command(client, event), "timeout": HOOK_SECONDS},
        version=1,
        syntax="comments and trailing commas",
    ),
    first_run="switch the tenure server on in its MCP settings",
    skills=".cursor/skills",
    pointers=_pointers,
    pointer_files=(_LEGACY,),
    # Not YAML: Cursor would take quotes as part of a glob.
    rules=ScopedRules([".cursor/rules"], ".mdc", lambda globs: [f"globs: {','.join(globs)}", "alwaysApply: false"]),
)
