"""Claude Code."""

import json
import re

from tenure.agents.client import AGENTS, Client, Reader, ScopedRules
from tenure.agents.parts import Block, Hooks, JsonServer, Part

# No path of this machine, so that the file can be committed. The server reads CLAUDE_PROJECT_DIR.
SERVER = JsonServer(".mcp.json", {"type": "stdio", "command": "tenure", "args": ["mcp"]})

_IMPORTS = {"CLAUDE.md": f"@{AGENTS}", ".claude/CLAUDE.md": f"@../{AGENTS}"}


def imports_agents(text: str | None) -> bool:
    """Whether a text has an `@` import of AGENTS.md outside its examples."""
    prose = re.sub(r"```.*?(?:```|\Z)|`[^`\n]*`", "", text or "", flags=re.DOTALL)
    return re.search(r"(?<![^\s\ufeff])@(?:\.{1,2}/)?AGENTS\.md(?!\S)", prose) is not None


def _pointers(read: Reader) -> list[Part]:
    # Claude Code reads AGENTS.md by itself only in recent versions, and only while there is no CLAUDE.md.
    texts = {path: text for path in _IMPORTS if (text := read(path)) is not None}
    path = next(iter(texts), "CLAUDE.md")
    return [] if any(map(imports_agents, texts.values())) else [Block(path, [_IMPORTS[path]])]


CLIENT = Client(
    name="claude",
    title="Claude Code",
    other_names=("claude-code",),
    signs=(".claude", "CLAUDE.md", "CLAUDE.local.md"),
    home_signs=(".claude", ".claude.json"),
    servers=[SERVER],
    hooks=Hooks(
        ".claude/settings.json",
        "claude",
        {
            "SessionStart": "session-start",
            "UserPromptSubmit": "prompt",
            "PostToolUse": "after-tool",
            "PostToolUseFailure": "after-tool",
            "PreCompact": "pre-compact",
            "Stop": "stop",
            "SessionEnd": "session-end",
        },
        switches=[(["disableAllHooks"], True)],
    ),
    first_run="approve the tenure server when it asks",
    skills=".claude/skills",
    pointers=_pointers,
    pointer_files=tuple(_IMPORTS),
    rules=ScopedRules(
        [".claude/rules"], ".md", lambda globs: ["paths:", *(f"  - {json.dumps(g, ensure_ascii=False)}" for g in globs)]
    ),
)
