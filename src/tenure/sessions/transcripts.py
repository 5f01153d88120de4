"""Read an agent's transcript: who said what, and which tools were called.

Each vendor calls its format internal, so whatever is not recognised is skipped. What no person typed and no model
said is left out: tool results, reminders, instruction files, and Tenure's own injected text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime

from tenure.sessions.speech import spoken

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "gemini": "assistant", "model": "assistant"}
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_CALLS = ("tool_use", "function_call", "custom_tool_call")


class Turn:
    """`role` is `user`, `assistant`, `summary` (what a compaction left) or `tool`, whose text is the tool's name."""

    def __init__(self, role: str, text: str, time: float | None = None, arguments: object = None) -> None:
        self.role = role
        self.text = text
        self.time = time
        """Seconds since the epoch."""
        self.arguments = arguments
        self.line: int | None = None


def read_transcript(text: str) -> list[Turn]:
    """The turns of a transcript of Claude Code, Codex, Cursor, Copilot or Gemini CLI. Empty for any other text.

    They are not yet redacted.
    """
    turns = []
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        for turn in turns_in(parsed(line)):
            turn.line = number
            turns.append(turn)
    return turns or turns_in(parsed(text.removeprefix("\ufeff")))


def parsed(line: str | bytes) -> object:
    """None for a line that is damaged, or only half written."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def turns_in(record: object) -> list[Turn]:
    # Older releases of Gemini CLI keep a whole session in one object.
    record = record["messages"] if isinstance(record, dict) and isinstance(record.get("messages"), list) else record
    records = record if isinstance(record, list) else [record]
    return [turn for each in records if isinstance(each, dict) for turn in _turns(each)]


def _turns(record: dict[str, Any]) -> Iterator[Turn]:
    # In a side chain, the "user" is the main agent.
    if record.get("isMeta") or record.get("isSidechain"):
        return
    kind, time = str(record.get("type")), _time(record.get("timestamp"))
    body = next((record[key] for key in ("message", "payload", "data") if isinstance(record.get(key), dict)), record)
    if kind == "event_msg":
        return  # Codex says the same in a `response_item`.
    if kind == "compacted" or record.get("isCompactSummary"):
        text = spoken(_text(body.get("content") or body.get("message")))
        yield from [Turn("summary", text, time)] if text else []
        return
    content = body.get("content")
    role = _ROLES.get(str(body.get("role") or record.get("role") or kind.removesuffix(".message")))
    if role and (text := spoken(_text(content))):
        yield Turn(role, text, time)
    listed = (each for each in (body.get("toolCalls"), body.get("toolRequests")) if isinstance(each, list))
    blocks = [body, *(content if isinstance(content, list) else [])]
    calls = [each for each in blocks if isinstance(each, dict) and each.get("type") in _CALLS]
    for call in (*calls, *(call for each in listed for call in each if isinstance(call, dict))):
        yield Turn("tool", str(call.get("name")), time, call.get("input") or call.get("arguments") or call.get("args"))


def _text(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = (each for each in content if isinstance(each, dict) and each.get("type", "text") in _TEXT_BLOCKS)
    return "\n".join(spoken(each["text"]) for each in blocks if isinstance(each.get("text"), str))


def _time(written: object) -> float | None:
    if not isinstance(written, str) or not re.match(r"2\d{3}-", written):
        return None
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
