"""What works on the project during a soak: an editor, git, the command line, the hooks and an MCP client."""

import json
import subprocess
import threading
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from scratch import Scratch, tenure_program

MODULES = 30
BRANCHES = ("one", "two", "three")
_PATIENCE = 180
"""Seconds, after which a process counts as hung."""
_CRASHES = ("Traceback (most recent call last)", "Tenure has a bug", "Fatal Python error")
_NO_SUCH_NAME = ("Nothing in the project is called", "There is no shop/", "There is no web/")
"""What was asked about has just been renamed or deleted."""


class Soak:
    """The scratch project, what Tenure has acknowledged, and what has gone wrong."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.worktree = scratch.root.with_name("worktree")
        self.tenure = tenure_program()
        self.environment = scratch.environment | {"GIT_CONFIG_NOSYSTEM": "1"}
        self.environment["PATH"] = f"{Path(self.tenure).parent}:{self.environment['PATH']}"
        self.environment.pop("CLAUDE_PROJECT_DIR", None)
        self.acknowledged: list[str] = []
        """The text of each fact whose write was answered."""
        self.standing: list[str] = []
        self.retracted: list[str] = []
        self.faults: list[tuple[str, str]] = []
        self.done: Counter[str] = Counter()
        self.numbers = count()
        self.tree = threading.Lock()
        """Nobody edits during their own rebase. Tenure's processes never wait for this."""

    def fault(self, check: str, detail: str) -> None:
        self.faults.append((check, detail.strip()[-1500:]))

    def look_for_crash(self, what: str, output: str) -> bool:
        if crashed := any(sign in output for sign in _CRASHES):
            self.fault("traceback", f"{what}: {output}")
        return crashed

    def run(self, *command: str, cwd: Path | None = None, given: str = "", may_say: tuple[str, ...] = ()) -> str | None:
        """The output; or None after a failure, which is a fault unless its message has one of `may_say`."""
        shown, folder = " ".join(command), cwd or self.scratch.root
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=self.environment,
                input=given,
                capture_output=True,
                text=True,
                timeout=_PATIENCE,
            )
        except subprocess.TimeoutExpired:
            self.fault("failure", f"{shown}: hung")
            return None
        if self.look_for_crash(shown, done.stderr):
            return None
        if done.returncode == 0 or (done.returncode == 1 and command[1] == "check"):
            return done.stdout
        if not any(words in done.stdout + done.stderr for words in may_say):
            self.fault("failure", f"{shown}: exited with {done.returncode}: {done.stdout}{done.stderr}")
        return None

    def lines(self, *arguments: str, cwd: Path | None = None) -> list[dict[str, Any]]:
        printed = self.run(self.tenure, *arguments, cwd=cwd, may_say=_NO_SUCH_NAME)
        return [json.loads(line) for line in (printed or "").splitlines()]

    def new_fact(self, random: Random) -> dict[str, Any]:
        number = next(self.numbers)
        extras: list[dict[str, Any]] = [
            {},
            {"topic": f"ledger.{random.randrange(8)}", "value": f"format{number}"},
            {"about": [f"shop/m{random.randrange(MODULES)}.py::Part.run"], "kind": "decision"},
        ]
        return {"text": f"Ledger{number} keeps its totals in unit{number}"} | random.choice(extras)


def module(random: Random, number: int, suffix: str) -> str:
    """A module whose imports, base class and result types are drawn anew, so that other files must be relinked."""
    first, second, base = (random.choice([each for each in range(MODULES) if each != number]) for _ in range(3))
    name = random.choice(("make", "make", "make", "build"))
    method = random.choice(("run", "run", "halt"))
    if suffix == "py":
        return "\n" * random.randrange(3) + (
            f"from shop.m{first} import make{first}\nfrom shop import m{second}, m{base}\n\n\n"
            f"class Part(m{base}.Part):\n    def {method}(self):\n        return make{first}().run()\n\n\n"
            f"def {name}{number}():\n    return {random.choice(('Part', f'm{second}.Part', f'make{first}'))}()\n"
        )
    return "\n" * random.randrange(3) + (
        f"import {{ make{first} }} from './m{first}';\nimport {{ Part as Base }} from './m{base}';\n"
        f"export * from './m{second}';\n"
        f"export class Part extends Base {{\n  {method}() {{ return make{first}().run(); }}\n}}\n"
        f"export function {name}{number}() {{ return {random.choice(('new Part', 'new Base', f'make{first}'))}(); }}\n"
    )


def edit(soak: Soak, random: Random) -> str:
    number, (folder, suffix) = random.randrange(MODULES), random.choice((("shop", "py"), ("web", "ts")))
    file, text = soak.scratch.root / folder / f"m{number}.{suffix}", module(random, number, suffix)
    way = random.choice(("in place", "in place", "by renaming", "by renaming", "half written", "delete"))
    with soak.tree:
        if way == "delete":
            file.unlink(missing_ok=True)
        elif way == "by renaming":
            file.with_suffix(".draft").write_text(text)
            file.with_suffix(".draft").replace(file)
        else:
            file.write_text(text if way == "in place" else text[: random.randrange(len(text))])
    return "edit"


def git(soak: Soak, random: Random) -> str:
    action = random.choice(("commit", "commit", "amend", "switch", "switch", "rebase", "merge"))
    with soak.tree:
        soak.run("git", "add", "--all")
        amend = ["--amend"] if action == "amend" else []
        soak.run("git", "commit", "--quiet", "--allow-empty", *amend, "--message", f"Change {next(soak.numbers)}")
        if action == "switch":
            soak.run("git", "switch", "--quiet", random.choice(BRANCHES))
        elif action in ("rebase", "merge"):
            command = ("git", action, "--quiet", "--strategy-option=theirs", random.choice(BRANCHES))
            # One side's edit against the other's deletion is a conflict that no strategy settles.
            if soak.run(*command, may_say=("CONFLICT", "could not apply")) is None:
                soak.run("git", action, "--abort")
                return f"git {action}, aborted"
    return f"git {action}"


def write(soak: Soak, random: Random) -> str:
    if len(soak.standing) > 10 and random.random() < 0.2:
        chosen = soak.standing.pop(0)
        if soak.run(soak.tenure, "retract", chosen) is not None:
            soak.retracted.append(chosen)
        return "retract"
    fact, folder = soak.new_fact(random), random.choice((soak.scratch.root, soak.scratch.root, soak.worktree))
    flags = [f"--{name}={each[0] if isinstance(each, list) else each}" for name, each in fact.items() if name != "text"]
    for reply in soak.lines("remember", fact["text"], *flags, "--json", cwd=folder):
        soak.acknowledged.append(fact["text"])
        soak.standing.append(reply["fact"]["id"])
    return "remember"


def ask(soak: Soak, random: Random) -> str:
    name = f"shop/m{random.randrange(MODULES)}.py"
    question = random.choice(
        (
            ("brief", "--task", "change how ledgers keep totals"),
            ("recall", "ledger totals"),
            ("recall", "--topic", "ledger.1", "--history"),
            ("explore", name),
            ("impact", name),
            ("impact", "--diff"),
            ("search", "make part"),
            ("check",),
            ("review",),
            ("learn",),
            ("index", "--full"),
        )
    )
    soak.run(soak.tenure, *question, may_say=_NO_SUCH_NAME)
    return "query by command"


def die(soak: Soak, random: Random) -> str:
    """A command that is killed at any moment. Its write may be there or not, but nothing else may suffer."""
    arguments = random.choice((("remember", soak.new_fact(random)["text"]), ("index", "--full"), ("learn",)))
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen([soak.tenure, *arguments], cwd=soak.scratch.root, env=soak.environment, **quiet) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(random.uniform(0.1, 2))
        process.kill()
    return "command killed" if process.returncode < 0 else "command not killed in time"


def hook(soak: Soak, random: Random) -> str:
    file = {"file_path": str(soak.scratch.root / "shop" / f"m{random.randrange(MODULES)}.py")}
    event, fields = random.choice(
        (
            ("session-start", {"source": random.choice(("startup", "compact"))}),
            ("prompt", {"prompt": f"From now on, never round the sums of account {random.randrange(20)}."}),
            ("after-tool", {"tool_name": "Edit", "tool_input": file}),
            ("after-tool", {"tool_name": "Read", "tool_input": file}),
            ("after-tool", {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "error: no rule"}),
            ("pre-compact", {"trigger": "auto"}),
            ("stop", {"last_assistant_message": "The root cause is that totals are rounded twice."}),
            ("session-end", {}),
        )
    )
    session = f"session{next(soak.numbers) // 100 + random.randrange(2)}"
    payload = json.dumps({"session_id": session, "cwd": str(soak.scratch.root), **fields})
    answer = soak.run("tenure-hook", "claude", event, given=payload)
    if answer is not None and not (answer.startswith("{") and answer.endswith("}\n")):
        soak.fault("failure", f"{event} answered {answer!r}")
    return "hook"


class Server:
    """`tenure mcp`, for the whole soak. It is spoken to directly, so that several calls can be under way at once."""

    def __init__(self, soak: Soak, command: list[str]) -> None:
        self.soak = soak
        self.log = soak.scratch.home / "mcp.log"
        with self.log.open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = subprocess.Popen(command, cwd=soak.scratch.root, env=soak.environment, text=True, **pipes)
        client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "soak", "version": "1"}}
        self._send({"id": 0, "method": "initialize", "params": client})
        self.process.stdout.readline()
        self._send({"method": "notifications/initialized"})

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def call(self, *calls: tuple[str, dict[str, Any]]) -> list[str | None]:
        """Each call's text, or None where it failed."""
        for number, (tool, arguments) in enumerate(calls):
            self._send({"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
        answers: list[str | None] = [None] * len(calls)
        for _ in calls:
            reply = json.loads(self.process.stdout.readline())
            text, what = reply["result"]["content"][0]["text"], f"MCP {calls[reply['id']]}"
            if not reply["result"].get("isError"):
                answers[reply["id"]] = text
            elif not self.soak.look_for_crash(what, text) and not any(words in text for words in _NO_SUCH_NAME):
                self.soak.fault("failure", f"{what}: {text}")
        return answers

    def act(self, soak: Soak, random: Random) -> str:
        name, fact = f"web/m{random.randrange(MODULES)}.ts", soak.new_fact(random)
        questions = [
            ("brief", {"task": f"speed up ledger{random.randrange(1000)}"}),
            ("recall", {"query": f"unit{random.randrange(1000)}"}),
            ("explore", {"name": name}),
            ("impact_analysis", {"names": [name]}),
            ("traverse", {"name": name, "direction": "in"}),
            ("search", {"query": f"make{random.randrange(MODULES)} part"}),
            ("check", {}),
        ]
        if self.call(("remember", fact), *random.sample(questions, 3))[0] is not None:
            soak.acknowledged.append(fact["text"])
        return "MCP: a remember and three queries at once"

    def close(self) -> None:
        self.process.stdin.close()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.soak.fault("process", "The MCP server outlived its client.")
            self.process.kill()
        self.soak.look_for_crash("The MCP server's log", self.log.read_text())
