"""Claude Code. Cursor, Devin and Copilot run its hooks as well as their own."""

import os

from tenure.hooks.clients.client import Client, Payload


class Claude(Client):
    name = "claude"
    root_variable = "CLAUDE_PROJECT_DIR"

    def host(self, payload: Payload) -> str:
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        if "sessionId" in payload or "tool_result" in payload or ("timestamp" in payload and _lacks_own(payload)):
            return "copilot"
        return "windsurf" if os.environ.get("DEVIN_PROJECT_DIR") else self.name


def _lacks_own(payload: Payload) -> bool:
    return "transcript_path" not in payload and "permission_mode" not in payload


CLIENT = Claude()
