"""GitHub Copilot. Its harness reads context at the top level, and VS Code's local engine in `hookSpecificOutput`."""

from tenure.hooks.clients.client import Call, Client


class Copilot(Client):
    name = "copilot"
    injects = ("session-start", "after-tool")

    def answer(self, call: Call, context: str, notice: str) -> dict[str, object]:
        answer: dict[str, object] = {"additionalContext": context} if context else {}
        # Only the harness leaves the event unnamed. With a name, it may be either engine.
        return answer | super().answer(call, context, notice) if call.native else answer


CLIENT = Copilot()
