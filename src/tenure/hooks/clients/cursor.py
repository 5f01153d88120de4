"""Cursor. A prompt's hook cannot add context, and no hook can show a notice without starting another turn."""

import os

from tenure.hooks.clients.client import Call, Client, Payload, text


class Cursor(Client):
    name = "cursor"
    injects = ("session-start", "after-tool")
    root_variable = "CURSOR_PROJECT_DIR"

    def read(self, event: str, payload: Payload) -> Call:
        call = super().read(event, payload)
        roots = payload.get("workspace_roots")
        listed = [_folder(root) for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
        call.roots = [*listed[:20], *call.roots]
        if event == "after-tool" and not call.tool:  # `afterFileEdit` or `afterShellExecution`
            call.tool, call.arguments = "Write" if "edits" in payload else "Shell", dict(payload)
            call.output, call.is_heard = text(payload, "output"), False
        return call

    def answer(self, call: Call, context: str, notice: str) -> dict[str, object]:
        return {"additional_context": context} if context else {"continue": True} if call.event == "prompt" else {}


def _folder(root: str) -> str:
    """On Windows a root comes as the path of a URI: /c:/work."""
    return root[1:] if os.name == "nt" and root[2:3] == ":" else root


CLIENT = Cursor()
