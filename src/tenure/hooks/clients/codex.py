"""Codex. Its schemas refuse an unknown key, and it gives a command's output with no status."""

from tenure.hooks.clients.client import Call, Client


class Codex(Client):
    name = "codex"
    cap = 8_000  # about 2,500 tokens, which code and ids use up sooner than prose

    def answer(self, call: Call, context: str, notice: str) -> dict[str, object]:
        call.native = ""  # It has no event of its own for a failure.
        return super().answer(call, context, "" if call.event == "session-end" else notice)


CLIENT = Codex()
