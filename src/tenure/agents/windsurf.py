"""Windsurf, which is now Devin Desktop, and the Devin command line."""

import json

from tenure.agents.client import POINTER, Client, ScopedRules
from tenure.agents.parts import Block, Hooks, JsonServer

_LEGACY = ".windsurfrules"

CLIENT = Client(
    name="windsurf",
    title="Windsurf/Devin",
    other_names=("devin",),
    signs=(".devin", ".windsurf", _LEGACY),
    home_signs=(".codeium/windsurf", ".config/devin", "AppData/Roaming/devin"),
    servers=[JsonServer(".devin/mcp_config.json", {"command": "tenure", "args": ["mcp"]}, syntax="comments")],
    hooks=Hooks(
        ".devin/hooks.v1.json",
        "windsurf",
        {
            "SessionStart": "session-start",
            "UserPromptSubmit": "prompt",
            "PostToolUse": "after-tool",
            "PostCompaction": "pre-compact",  # it has no event before compaction
            "Stop": "stop",
            "SessionEnd": "session-end",
        },
        keys=(),
        syntax="comments",
    ),
    first_run="allow the tenure server if it asks",
    pointers=lambda read: [] if read(_LEGACY) is None else [Block(_LEGACY, [POINTER])],
    pointer_files=(_LEGACY,),
    # The old folder is only a fall-back, so a rule in the new one could hide all of the user's.
    rules=ScopedRules(
        [".devin/rules", ".windsurf/rules"],
        ".md",
        lambda globs: ["trigger: glob", f"globs: {json.dumps(','.join(globs), ensure_ascii=False)}"],
    ),
)
