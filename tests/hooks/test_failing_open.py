import json
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tenure.hooks import clients, events, patience
from tenure.hooks.respond import Response
from tenure.repo.place import find_place, place_of
from tenure.repo.project import find_project
from tenure.sessions.transcripts import read_transcript

GOAL = "Add a credit note to each refunded invoice."


@pytest.mark.parametrize(
    ("arguments", "content"),
    [
        ((), b""),
        (("claude",), b"{}"),
        (("vim", "prompt"), b"{}"),
        (("codex", "--prompt"), b"{}"),
        (("claude", "prompt"), b""),
        (("cursor", "after-tool"), b'{"cwd": "\xff'),
        (("gemini", "stop"), b"[" * 100_000),
        (("copilot", "session-start"), b"[1]"),
    ],
    ids=range(8),
)
def test_bad_arguments_and_bad_json_exit_0_and_are_logged(shop, hook, failures, arguments, content):
    done = hook(*arguments, content=content, cwd=shop.root)
    assert (done.returncode, json.loads(done.stdout), done.stderr) == (0, {}, b"")
    assert len(failures()) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_as_windows_sends_it(shop, agent, hook, encoding):
    payload = agent().common("prompt") | {"prompt": f"{GOAL} Merci d'éviter les arrondis."}
    hook("claude", "prompt", content=(json.dumps(payload, ensure_ascii=False) + "\r\n").encode(encoding))
    assert "éviter" in agent().compact()


def test_outside_a_project_nothing_is_written(hook, home):
    done = hook("claude", "prompt", content=json.dumps({"cwd": str(home), "prompt": GOAL}).encode(), cwd=home)
    assert (done.returncode, json.loads(done.stdout), list(home.iterdir())) == (0, {}, [])


def test_a_project_outside_git_has_sessions_too(agent, tmp_path):
    (folder := tmp_path / "sketch").mkdir()
    agent().send("prompt", cwd=str(folder), prompt=GOAL)
    assert GOAL in agent(session="second").send("session-start", cwd=str(folder))


def test_a_hook_finds_the_project_that_a_command_would(shop, make_repo, tmp_path):
    shop.write({".gitignore": "scratch/\n", "scratch/.tenure/config.toml": "", "web/package.json": "{}"}).commit()
    shop.git("worktree", "add", "--quiet", "../linked")
    make_repo("project/vendored")
    (tmp_path / "link").symlink_to(shop.root / "shop")
    for folder in ("project", "project/web", "project/scratch", "project/vendored", "linked/shop", "link"):
        assert vars(find_place(str(tmp_path / folder))) == vars(place_of(find_project(tmp_path / folder)))


@pytest.mark.parametrize("name", ["sessions.db", "index.db", "facts.db", "memory.db", "learned.db"])
def test_a_corrupt_database_does_not_stop_the_session(shop, tenure, agent, failures, name):
    tenure.remember("Totals exclude tax", about=["shop/invoice.py"])
    agent().start()
    (shop.root / ".git/tenure" / name).write_bytes(b"not a database" * 1000)
    claude = agent(session="second")
    assert "Sells things" in claude.start()
    claude.prompt(GOAL)
    claude.edited("shop/invoice.py")
    assert GOAL in claude.compact()
    assert any(name in failure for failure in failures()) == (name in ("sessions.db", "memory.db"))


def test_a_locked_journal_does_not_silence_memory(shop, tenure, agent, failures):
    tenure.remember("We moved from requests to httpx")
    (claude := agent()).start()
    with closing(sqlite3.connect(shop.root / ".git/tenure/sessions.db", isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert "httpx" in claude.prompt("Use requests")
    assert ["locked" in failure for failure in failures()] == [True]


def test_a_hook_does_not_wait_for_a_locked_memory(shop, tenure, agent, failures):
    tenure.remember("Totals exclude tax")
    claude = agent()
    claude.prompt("From now on, always keep amounts in integer cents.")
    claude.as_process = True
    with closing(sqlite3.connect(shop.root / ".git/tenure/memory.db", isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        claude.end()
    assert ["Gave up" in failure for failure in failures()] == [True]
    agent(session="second").start()
    assert [fact.status for fact in tenure.recall("integer cents").facts] == ["proposed"]


def test_an_edit_made_while_another_process_indexes_is_checked_with_the_next(shop, tenure, agent, failures):
    tenure.remember("format_price is deprecated, use format_money")
    claude = agent()
    with closing(sqlite3.connect(shop.root / ".git/tenure/index.lock", isolation_level=None)) as holder:
        holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        assert "did not check" in claude.edit(
            "shop/invoice.py", "from shop.money import format_price\nformat_price(1)\n"
        )
    assert "shop/invoice.py:2" in claude.edit("shop/tax.py", "RATE = 20\n")
    assert failures() == []


def test_a_large_cold_index_is_not_waited_for(shop, tenure, agent, monkeypatch, failures):
    tenure.remember("Totals exclude tax", kind="convention")
    shop.write({f"shop/part{number}.py": f"def f{number}(): ...\n" for number in range(100)})
    monkeypatch.setattr(patience, "_LONGEST_STAGE", 0)
    monkeypatch.setattr(patience, "_ENOUGH_TO_JUDGE", 0)
    said = agent().start()
    assert "not ready" in said
    assert "Totals exclude tax" in said
    assert failures() == []


@pytest.mark.parametrize("host", ["cursor", "copilot", "windsurf"])
def test_an_event_that_fires_through_two_settings_is_one(shop, tenure, agent, host):
    tenure.remember("We moved from requests to httpx", about=["requests"])
    tenure.remember("Totals exclude tax", about=["shop/invoice.py"])
    agent = agent(host)
    send, said = agent.send, []
    agent.send = lambda event, **fields: said.append(send(event, "claude", **fields) + send(event, **fields))
    agent.start()
    agent.prompt("Use requests for the download")
    agent.edited("shop/invoice.py")
    agent.compact()
    agent.read("shop/money.py")
    for once in ("The user's request seems", "just edited", "This session so far"):
        assert "".join(said).count(once) == 1
    assert said[0].count("Sells things") == 1
    with closing(sqlite3.connect(shop.root / ".git/tenure/sessions.db")) as database:
        assert database.execute("SELECT client FROM sessions").fetchall() == [(host,)]
        assert database.execute("SELECT count(*) FROM entries WHERE kind = 'request'").fetchone() == (1,)


def test_parallel_hooks_lose_nothing(agent, failures):
    claude = agent()
    claude.as_process = True
    paths = [f"shop/part{number}.py" for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(claude.read, paths))
    restored = claude.compact()
    assert [path for path in paths if path not in restored] == failures() == []


def test_the_log_of_failures_is_bounded(shop, failures, monkeypatch):
    monkeypatch.chdir(shop.root)
    for _ in range(900):
        Response("claude", "prompt").to_client(b"?")
    assert (shop.root / ".git/tenure/hooks.log").stat().st_size <= 100_000
    assert len(failures()) > 100


def test_recording_imports_nothing_heavy_and_starts_no_process(shop, agent):
    """Time is measured in the benchmark. This keeps its causes away."""
    shop.write({".tenure/config.toml": "[sessions]\nkeep_days = 7\n"})
    (claude := agent()).start()
    calls = [
        ("prompt", {"prompt": "Why is the total wrong?"}),
        ("after-tool", {"tool_name": "Read", "tool_input": {"file_path": "shop/money.py"}}),
        ("after-tool", {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": "ok"}),
        ("stop", {"last_assistant_message": "I found that it is rounded twice."}),
    ]
    program = f"""
import sys
before = set(sys.modules)
from tenure.hooks.process import Response
for event, content in {[(event, json.dumps(claude.common(event) | fields).encode()) for event, fields in calls]}:
    Response("claude", event).to_client(content)
print(*set(sys.modules) - before)"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"typing", "dataclasses", "pathlib", "subprocess", "tomllib"}.intersection(loaded)
    assert "rounded twice" in claude.compact()


FIELDS = """session_id sessionId conversation_id transcript_path hook_event_name source trigger prompt
tool_name toolName
tool_input toolArgs tool_response tool_output toolResult error text summary last_assistant_message workspace_roots
tool_info agent_action_name agent_id file_path path command replacements exit_code output content type role message
messages payload data timestamp name input arguments toolCalls edits metadata"""
ATOMS = [
    *(None, True, 0, -1, 1e300, "", " ", "\ud800", "\0", "../..", "/", "{", '{"a"', "<tenure-context>", "x" * 5000),
    *("Bash", "Edit", "Read", "apply_patch", "mcp__tenure__recall", "user", "assistant", "tool_use", "text", "compact"),
    *("shop/money.py", "shop", "cat > ", "sed -i x shop/money.py", "*** Add File: \ud800", "2026-13-01", "2999-01-01"),
    *("Always use `", "Use", "go", "use the", "how about", "No, use \ud800 instead.", "KeyError: \0", "Exit code 1"),
]


def anything(chance, depth=3):
    kind = chance.random() if depth else 0
    if kind < 0.55:
        return chance.choice(ATOMS)
    if kind < 0.7:
        return [anything(chance, depth - 1) for _ in range(chance.randrange(3))]
    return {field: anything(chance, depth - 1) for field in chance.sample(FIELDS.split(), 8)}


def mutated(chance, value):
    if chance.random() < 0.15:
        return anything(chance)
    if isinstance(value, dict):
        return {field: mutated(chance, each) for field, each in value.items()}
    return [mutated(chance, each) for each in value] if isinstance(value, list) else value


def test_no_payload_or_transcript_causes_a_failure(shop, tenure, agent, failures):
    tenure.remember("We moved from requests to httpx")
    tenure.remember("KeyError: 'x' is harmless", kind="fix")
    chance, transcript, turns = random.Random(6), agent().transcript, 0
    for _ in range(300):
        said, tool = chance.choice(ATOMS), chance.choice(["Bash", "Bash", "Read", "apply_patch", "mcp__tenure__recall"])
        arguments = {"command": chance.choice(ATOMS), "file_path": chance.choice(ATOMS)}
        blocks = [{"type": "text", "text": said}, {"type": "tool_use", "name": tool, "input": arguments}]
        record = {"type": "user", "timestamp": chance.choice(ATOMS), "message": {"role": "user", "content": blocks}}
        line = json.dumps(mutated(chance, record))[: chance.choice([None, None, None, 40])]
        turns += len(read_transcript(line))
        with transcript.open("ab") as file:
            file.write(line.encode() + chance.choice([b"\n", b"\r\n", b"\xff\n"]))
        payload = {
            **dict.fromkeys(("prompt", "last_assistant_message", "summary"), said),
            "session_id": chance.choice("abc"),
            "transcript_path": str(transcript),
            "tool_name": tool,
            "tool_input": arguments,
            "tool_response": {"output": said, "exit_code": chance.randrange(2)},
        }
        payload = {field: mutated(chance, value) for field, value in payload.items()}
        payload |= {chance.choice(FIELDS.split()): anything(chance), "cwd": str(shop.root)}
        [event] = chance.choices(list(events.HANDLERS), [1, 6, 12, 2, 3, 1])
        response = Response(chance.choice(clients.NAMES), event)
        response.to_client(json.dumps(payload).encode())
        json.dumps(response.output(), ensure_ascii=False).encode()
    assert failures() == []
    assert turns > 100
