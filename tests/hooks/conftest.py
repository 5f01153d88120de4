"""Stand-ins for the clients: each sends the payloads that its vendor documents, and accepts only what it can read."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tenure import Tenure
from tenure.hooks.respond import Response

HOOK = [sys.executable, "-c", "from tenure.hooks import main; main()"]

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndescription = "Sells things"\n',
    "shop/__init__.py": "",
    "shop/money.py": """
        def format_price(amount):
            return f"{amount:.2f}"


        def format_money(cents):
            return f"{cents // 100}.{cents % 100:02}"
    """,
    "shop/invoice.py": """
        def total(lines):
            return sum(lines)
    """,
}


class Agent:
    """Claude Code. The others say how they differ."""

    name = "claude"
    cap = 10_000
    tools = ("Read", "Edit", "Bash")
    events = {  # noqa: RUF012
        "session-start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "after-tool": "PostToolUse",
        "pre-compact": "PreCompact",
        "stop": "Stop",
        "session-end": "SessionEnd",
    }

    def __init__(self, repo, session):
        self.repo = repo
        self.session = session
        self.transcript = repo.root.parent / f"{session}.jsonl"
        self.as_process = False
        self.notices = []

    def common(self, event):
        return {
            "session_id": self.session,
            "transcript_path": str(self.transcript),
            "cwd": str(self.repo.root),
            "hook_event_name": self.events[event],
        }

    def send(self, event, through=None, **fields):
        """What the model is given."""
        payload = self.common(event) | fields
        content = json.dumps(payload).encode()
        if self.as_process:
            done = subprocess.run([*HOOK, through or self.name, event], input=content, capture_output=True, check=True)
            answer = json.loads(done.stdout)
            self.notices += done.stderr.decode().splitlines()
        else:
            response = Response(through or self.name, event)
            response.to_client(content)
            answer = json.loads(json.dumps(response.output()))
            self.notices += response.aside.splitlines()
        self.notices += answer.get("systemMessage", "").splitlines()
        if through:
            return answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        context = self.context(event, payload, answer)
        assert len(context.encode()) <= self.cap
        if context:
            self.log_injected(context)
        return context

    def context(self, event, payload, answer):
        assert answer.keys() <= {"hookSpecificOutput", "systemMessage"}
        if "hookSpecificOutput" not in answer:
            return ""
        assert event in ("session-start", "prompt", "after-tool")
        specific = answer["hookSpecificOutput"]
        assert specific.keys() == {"hookEventName", "additionalContext"}
        assert specific["hookEventName"] == payload["hook_event_name"]
        return specific["additionalContext"]

    def append(self, record):
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")

    def log(self, role, text):
        content = text if role == "user" else [{"type": "text", "text": text}]
        self.append({"type": role, "isSidechain": False, "message": {"role": role, "content": content}})

    def log_injected(self, context):
        self.log("user", context)

    def start(self, source="startup"):
        return self.send("session-start", source=source)

    def prompt(self, text):
        self.log("user", text)
        return self.send("prompt", prompt=text)

    def tool(self, name, arguments, output="", **fields):
        return self.send("after-tool", tool_name=name, tool_input=arguments, tool_response=output, **fields)

    def read(self, path):
        return self.tool(self.tools[0], {"file_path": str(self.repo.root / path)}, "...")

    def edit(self, path, text):
        self.repo.write({path: text})
        return self.edited(path)

    def edited(self, path):
        return self.tool(self.tools[1], {"file_path": str(self.repo.root / path), "new_string": "..."})

    def run(self, command, output="", status=0):
        if not status:
            return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": "", "interrupted": False})
        failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n{output}"}
        return self.send("after-tool", tool_name="Bash", tool_input={"command": command}, **failure)

    def think(self, text):
        """Say something between two tool calls, which only a transcript holds."""
        self.log("assistant", text)

    def reply(self, text):
        self.log("assistant", text)
        return self.send("stop", stop_hook_active=False, last_assistant_message=text)

    def compact(self):
        self.send("pre-compact", trigger="auto")
        return self.start("compact")

    def end(self):
        return self.send("session-end", reason="other")


class Codex(Agent):
    name = "codex"
    cap = 8_750  # 2,500 tokens at three and a half characters

    def log(self, role, text):
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        self.append({"type": "response_item", "payload": {"type": "message", "role": role, "content": content}})
        self.append({"type": "event_msg", "payload": {"type": "agent_message", "message": text}})

    def log_injected(self, context):
        self.log("developer", context)

    def read(self, path):
        return self.run(f"sed -n '1,80p' {path}", "...")

    def edited(self, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch"
        return self.tool("apply_patch", {"command": patch}, f"Success. Updated the following files:\nM {path}")

    def run(self, command, output="", status=0):
        return self.tool("Bash", {"command": command}, output)


class Gemini(Agent):
    name = "gemini"
    tools = ("read_file", "replace")
    events = Agent.events | {
        "prompt": "BeforeAgent",
        "after-tool": "AfterTool",
        "pre-compact": "PreCompress",
        "stop": "AfterAgent",
    }

    def log(self, role, text):
        self.append({"id": "m", "type": "gemini" if role == "assistant" else "user", "content": [{"text": text}]})

    def run(self, command, output="", status=0):
        said = f"Output: {output}\nError: (none)" + (f"\nExit Code: {status}" if status else "")
        return self.tool("run_shell_command", {"command": command}, {"llmContent": said, "returnDisplay": output})

    def reply(self, text):
        self.log("assistant", text)
        return self.send("stop", prompt="...", prompt_response=text, stop_hook_active=False)

    def compact(self):
        return self.send("pre-compact", trigger="auto")


class Windsurf(Agent):
    """It has no transcript, so what the agent finds out it must note."""

    name = "windsurf"
    tools = ("read", "edit")
    events = Agent.events | {"pre-compact": "PostCompaction"}

    def common(self, event):
        return {"session_id": self.session, "hook_event_name": self.events[event]}

    def run(self, command, output="", status=0):
        return self.tool("exec", {"command": command}, {"success": not status, "output": output, "error": None})

    def think(self, text):
        reply = Tenure(self.repo.root).remember(text, session=True).render()
        self.tool("mcp__tenure__remember", {"text": text, "session": True}, {"success": True, "output": reply})

    def reply(self, text):
        return self.send("stop", stop_hook_active=False)

    def compact(self):
        return self.send("pre-compact", summary="The agent has been working on invoices.")


class Cursor(Agent):
    name = "cursor"
    tools = ("Read", "Write")
    events = {  # noqa: RUF012
        "session-start": "sessionStart",
        "prompt": "beforeSubmitPrompt",
        "after-tool": "postToolUse",
        "pre-compact": "preCompact",
        "stop": "afterAgentResponse",
        "session-end": "sessionEnd",
    }

    def common(self, event):
        return {
            "conversation_id": self.session,
            "generation_id": "g1",
            "hook_event_name": self.events[event],
            "cursor_version": "3.1.0",
            "workspace_roots": [str(self.repo.root)],
            "transcript_path": str(self.transcript),
            "user_email": "someone@example.com",
            "cwd": "",
        }

    def context(self, event, payload, answer):
        allowed = {
            "prompt": {"continue"},
            "session-start": {"additional_context"},
            "after-tool": {"additional_context"},
        }
        assert answer.keys() <= allowed.get(event, set())
        assert answer.get("continue", True) is True
        return answer.get("additional_context", "")

    def log(self, role, text):
        text = f"<user_query>\n{text}\n</user_query>" if role == "user" else text
        self.append({"role": role, "message": {"content": [{"type": "text", "text": text}]}})

    def start(self, source="startup"):
        return self.send("session-start")

    def tool(self, name, arguments, output="", **fields):
        return self.send("after-tool", tool_name=name, tool_input=arguments, tool_output=json.dumps(output), **fields)

    def run(self, command, output="", status=0):
        if not status:
            return self.tool("Shell", {"command": command}, {"output": output, "exitCode": 0})
        failure = {"hook_event_name": "postToolUseFailure", "error_message": output}
        return self.send("after-tool", tool_name="Shell", tool_input={"command": command}, **failure)

    def reply(self, text):
        self.log("assistant", text)
        self.send("stop", text=text)
        return self.send("stop", hook_event_name="stop", status="completed", loop_count=0)

    def compact(self):
        return self.send("pre-compact", trigger="auto")


class Copilot(Agent):
    """The harness, which names no event and gives a transcript only at the end of a turn and before compacting."""

    name = "copilot"

    def common(self, event):
        transcript = {"transcriptPath": str(self.transcript)} if event in ("stop", "pre-compact") else {}
        return {"sessionId": self.session, "timestamp": 1798200000000, "cwd": str(self.repo.root), **transcript}

    def context(self, event, payload, answer):
        assert answer.keys() <= ({"additionalContext"} if event in ("session-start", "after-tool") else set())
        return answer.get("additionalContext", "")

    def log(self, role, text):
        self.append({"type": f"{role}.message", "data": {"content": text}})

    def tool(self, name, arguments, output="", **fields):
        result = {"resultType": "success", "textResultForLlm": output}
        return self.send("after-tool", toolName=name, toolArgs=json.dumps(arguments), toolResult=result)

    def read(self, path):
        return self.tool("view", {"path": str(self.repo.root / path)}, "...")

    def edited(self, path):
        return self.tool("edit", {"path": str(self.repo.root / path), "old_str": "a", "new_str": "b"})

    def run(self, command, output="", status=0):
        return self.tool("bash", {"command": command}, f"{output}\n<exited with exit code {status}>")

    def reply(self, text):
        self.log("assistant", text)
        return self.send("stop", stopReason="end_turn")

    def compact(self):
        return self.send("pre-compact", trigger="auto")


class VsCode(Agent):
    """Copilot's other engine."""

    name = "copilot"

    def common(self, event):
        return super().common(event) | {"timestamp": "2026-12-01T09:00:00Z"}

    def context(self, event, payload, answer):
        return super().context(event, payload, {key: answer[key] for key in answer if key != "additionalContext"})

    log = Copilot.log

    def read(self, path):
        return self.tool("read_file", {"filePath": str(self.repo.root / path)}, "...")

    def edited(self, path):
        return self.tool("multi_replace_string_in_file", {"replacements": [{"filePath": str(self.repo.root / path)}]})

    def run(self, command, output="", status=0):
        return self.tool("run_in_terminal", {"command": command}, output)

    def reply(self, text):
        self.log("assistant", text)
        return self.send("stop", stop_hook_active=False)

    def compact(self):
        return self.send("pre-compact", trigger="auto")

    def end(self):
        return ""


AGENTS = {kind.__name__.lower(): kind for kind in (Codex, Gemini, Windsurf, Cursor, Copilot, VsCode)} | {
    "claude": Agent
}


@pytest.fixture(autouse=True)
def no_client(monkeypatch, tmp_path):
    """The tests may themselves be run by an agent, whose project the hooks must not find."""
    for name in list(os.environ):
        if name.endswith("_PROJECT_DIR") or name in ("TENURE_SESSIONS", "TENURE_HOOKS"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shop(repo):
    repo.write(SHOP).commit("Open the shop")
    return repo


@pytest.fixture
def tenure(shop):
    return Tenure(shop.root)


@pytest.fixture
def agent(shop, monkeypatch):
    def agent(client="claude", session="first"):
        if client == "windsurf":
            monkeypatch.setenv("DEVIN_PROJECT_DIR", str(shop.root))
        else:
            monkeypatch.delenv("DEVIN_PROJECT_DIR", raising=False)
        return AGENTS[client](shop, session)

    return agent


@pytest.fixture(params=sorted(AGENTS))
def client(request):
    return request.param


@pytest.fixture
def hook():
    """Run the real command."""

    def hook(*arguments, content=b"", cwd=None):
        return subprocess.run([*HOOK, *arguments], input=content, capture_output=True, cwd=cwd, timeout=30, check=False)

    return hook


@pytest.fixture
def failures(shop):
    from tenure.repo.project import find_project
    from tenure.sessions.health import health

    return lambda: [failure.message for failure in health(find_project(shop.root)).failures]


@pytest.fixture
def on_disk(shop, home):
    """Whether any file that Tenure keeps holds this text."""

    def on_disk(text):
        folders = (shop.root / ".git" / "tenure", shop.root / ".tenure", Path(home))
        files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return [path.name for path in files if text.encode() in path.read_bytes()]

    return on_disk
