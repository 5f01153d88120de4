"""Gemini CLI. `PreCompress` fires before every request to the model, whether or not anything is then compressed."""

from tenure.hooks.clients.client import Call, Client, Payload


class Gemini(Client):
    name = "gemini"
    events = {"session-start": "SessionStart", "prompt": "BeforeAgent", "after-tool": "AfterTool"}  # noqa: RUF012
    root_variable = "GEMINI_PROJECT_DIR"
    announces_early = True

    def read(self, event: str, payload: Payload) -> Call:
        call = super().read(event, payload)
        # These labels stand around a shell's output, even when there is nothing to label.
        lines = (line.removeprefix("Output: ") for line in call.output.split("\n") if not line.endswith(": (none)"))
        call.output = "\n".join(lines)
        return call


CLIENT = Gemini()
