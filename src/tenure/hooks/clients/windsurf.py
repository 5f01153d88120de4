"""Devin Desktop, which was Windsurf. It tells of a compaction only afterwards, and that serves as `pre-compact`."""

from tenure.hooks.clients.client import Call, Client, Payload, text

_CASCADE_TOOLS = {"post_write_code": "write", "post_read_code": "read", "post_run_command": "exec"}


class Windsurf(Client):
    name = "windsurf"
    root_variable = "DEVIN_PROJECT_DIR"

    def read(self, event: str, payload: Payload) -> Call:
        call = super().read(event, payload)
        if isinstance(details := payload.get("tool_info"), dict):  # Cascade, the agent of older releases
            call.tool = _CASCADE_TOOLS.get(text(payload, "agent_action_name"), "")
            call.arguments = {"file_path": details.get("file_path"), "command": details.get("command_line")}
            call.text = text(details, "user_prompt", "response")
            call.folder = call.folder or text(details, "cwd")
            call.is_heard = False
        return call


CLIENT = Windsurf()
