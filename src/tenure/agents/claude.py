"""Claude Code."""

from tenure.agents.json_settings import with_entry


def _mcp_settings(saved: str | None) -> str:
    # No path of this machine, so that the file can be committed. The server reads CLAUDE_PROJECT_DIR.
    entry = {"type": "stdio", "command": "tenure", "args": ["mcp"]}
    return with_entry(".mcp.json", saved, ("mcpServers", "tenure"), entry)


EDITS = {".mcp.json": _mcp_settings}
