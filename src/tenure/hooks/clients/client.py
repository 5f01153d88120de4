"""The form that most clients share. Payloads are read leniently: a field of an unexpected type counts as missing."""

import json
import os
from collections.abc import Mapping

Payload = Mapping[str, object]

_OUTPUT_FIELDS = (
    *("stdout", "output", "aggregated_output", "llmContent", "textResultForLlm", "text_result_for_llm"),
    *("content", "text", "stderr", "error", "message"),
)
_STATUS_FIELDS = ("exit_code", "exitCode", "returncode")
_DEEPEST = 4
_LONGEST_ID = 200


class Call:
    """An event, in no client's words."""

    def __init__(self, event: str) -> None:
        self.event = event
        self.through = ""
        """The client whose settings called the hook, which need not be the one that is running."""
        self.native = ""
        """The client's own name for the event."""
        self.session = ""
        self.agent = ""
        """A subagent's id."""
        self.folder = ""
        self.roots: list[str] = []
        self.transcript = ""
        self.source = ""
        """Why the session starts, or what set off the compaction."""
        self.text = ""
        """The prompt, the agent's last message, or the summary that a compaction left."""
        self.tool = ""
        self.arguments: object = None
        self.output = ""
        self.failed: bool | None = None
        self.size = 0
        self.is_heard = True
        """False if the client ignores the answer to this one of its events."""


class Client:
    name = ""
    events: Mapping[str, str] = {
        "session-start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "after-tool": "PostToolUse",
    }
    """Its names for the events that `hookSpecificOutput` can answer."""
    injects: tuple[str, ...] = ("session-start", "prompt", "after-tool")
    cap = 9_500
    """The most bytes of injected text."""
    root_variable = ""
    announces_early = False
    """Whether it says that it will compact before it knows."""

    def host(self, payload: Payload) -> str:
        """The client that really sent this."""
        return self.name

    def read(self, event: str, payload: Payload) -> Call:
        call = Call(event)
        call.native = text(payload, "hook_event_name", "hookEventName")
        id = text(payload, "conversation_id", "session_id", "sessionId", "trajectory_id")
        call.session = "".join(letter for letter in id[:_LONGEST_ID] if letter.isprintable() and letter != " ")
        call.agent = text(payload, "agent_id")
        call.folder = text(payload, "cwd", "workingDirectory")
        call.roots = [root] if self.root_variable and (root := os.environ.get(self.root_variable)) else []
        transcript = text(payload, "transcript_path", "transcriptPath")
        call.transcript = transcript if transcript.isprintable() else ""
        call.source = text(payload, "source", "trigger")
        if event == "prompt":
            call.text = text(payload, "prompt")
        elif event == "pre-compact":
            call.text = text(payload, "compact_summary", "summary")
        elif event == "after-tool":
            self._read_tool(call, payload)
        else:
            call.text = text(payload, "last_assistant_message", "prompt_response", "text")
        return call

    def _read_tool(self, call: Call, payload: Payload) -> None:
        call.tool = text(payload, "tool_name", "toolName")
        call.arguments = payload.get("tool_input") or payload.get("toolArgs")
        result = next(filter(None, map(payload.get, ("tool_response", "tool_output", "tool_result", "toolResult"))), "")
        if isinstance(result, str) and result.startswith("{"):
            result = _unpacked(result)
        error = text(payload, "error", "error_message")
        call.output = "\n".join(filter(None, [_printed(result), error]))
        call.failed = True if error or call.native.endswith("Failure") else _failed(result)

    def answer(self, call: Call, context: str, notice: str) -> dict[str, object]:
        answer: dict[str, object] = {"systemMessage": notice} if notice else {}
        if context and (name := self.events.get(call.event)):
            name = call.native if call.native == f"{name}Failure" else name
            answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        return answer


def text(payload: Payload, *fields: str) -> str:
    """The first of these fields that holds some."""
    return next((value for field in fields if (value := payload.get(field)) and isinstance(value, str)), "")


def _unpacked(result: str) -> object:
    """A result may come as JSON inside a string, and a command may just have printed some."""
    try:
        parsed = json.loads(result)
    except (ValueError, RecursionError):
        return result
    return parsed if any(field in parsed for field in (*_OUTPUT_FIELDS[:7], *_STATUS_FIELDS)) else result


def _printed(result: object, depth: int = _DEEPEST) -> str:
    if isinstance(result, str):
        return result
    parts = map(result.get, _OUTPUT_FIELDS) if isinstance(result, dict) else result if isinstance(result, list) else []
    return "\n".join(filter(None, (_printed(part, depth - 1) for part in parts if part and depth)))


def _failed(result: object) -> bool | None:
    if not isinstance(result, dict):
        return None
    for holder in (result, result.get("metadata")):
        for status in map(holder.get, _STATUS_FIELDS) if isinstance(holder, dict) else ():
            if isinstance(status, int):
                return status != 0
    has_failed = result.get("success") is False or text(result, "resultType", "result_type") == "failure"
    # That a tool succeeded does not say that its command did.
    return True if has_failed or result.get("error") or result.get("is_error") or result.get("isError") else None
