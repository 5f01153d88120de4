"""Damage that a parser accepts must not break what comes after it: storing, folding, learning and answering."""

import json
import os
from random import Random

import pytest
from fuzz import samples
from fuzz.mutations import SCALE, cases, with_other_value
from fuzz.parsers import saved

from tenure.cli.run import run
from tenure.hooks.clients import NAMES
from tenure.hooks.events import HANDLERS
from tenure.hooks.respond import Response

PAYLOAD = {
    "session_id": "one",
    "hook_event_name": "PostToolUse",
    "source": "compact",
    "prompt": "From now on, never use requests.",
    "last_assistant_message": "The root cause is the rounding.",
    "tool_response": {"stdout": "error: no", "exit_code": 1, "metadata": {"exit_code": 1}, "content": [{"text": "a"}]},
}
TOOLS = (
    ("Bash", {"command": "sed -i s/a/b/ a.py > b.py"}),
    ("shell", {"command": ["sh", "-c", "cat a.py"], "workdir": "."}),
    ("Edit", {"file_path": "a.py", "edits": [{"path": "a.py"}]}),
    ("apply_patch", {"command": "*** Begin Patch\n*** Update File: a.py\n*** End Patch"}),
    ("mcp__tenure__recall", {"query": "http"}),
)
QUESTIONS = ("learn", "brief", "recall http --history", "review", "check --all", "search http", "sync", "export facts")


@pytest.fixture
def ask(repo, capfd):
    def ask(*commands):
        for command in commands:
            status = run(["-C", str(repo.root), *command.split()])
            errors = capfd.readouterr().err
            assert status in (0, 1), f"{command}: {errors[-3000:]}"

    return ask


@pytest.mark.parametrize("seed", range(SCALE))
def test_event_files(repo, ask, seed):
    random, ids = Random(seed), [f"event-{number}" for number in range(60)]
    for name in ids:
        others = {
            "saw": random.sample(ids, 2),
            "supersedes": [random.choice(ids)],
            "depends_on": [random.choice("abc")],
        }
        event = json.loads(samples.EVENT) | others | {"topic": random.choice("abc"), "value": random.choice("xyz")}
        if random.random() < 0.4:
            kind = random.choice(("confirm", "retire", "retract", "forget", "undo", "merge", "dismiss", "snapshot"))
            about = {"fact": random.choice(ids), "undoes": random.sample(ids, 2), "other_topic": random.choice("abc")}
            event |= {"type": kind, "name": "a", **about}
        damaged = with_other_value(event, random) | {"id": name, "format": 1}
        repo.write({f".tenure/memory/{name}.json": json.dumps(damaged)})
    repo.write({"shop/web.py": "import requests\n\ndef get():\n    requests.get(1)\n"}).commit()
    ask(*QUESTIONS, "export events", "recall --as-of HEAD", "remember Now --topic d --value w")


@pytest.mark.parametrize("seed", range(SCALE))
def test_files_and_commit_messages(repo, ask, seed):
    files = {
        "CLAUDE.md": samples.RULES,
        "docs/adr/0007-use.md": samples.RECORD,
        "a.css": samples.CSS,
        "a.sql": samples.SQL,
    }
    files |= {"a.tokens.json": samples.TOKENS, **samples.MANIFESTS, **samples.SOURCES}
    files |= {f"docs/{name}": text for name, text in samples.DOCUMENTS.items()}
    for folder in ("", "a/", "b/", ""):
        name = f"{seed} {folder} {len(os.listdir(repo.root))}"
        repo.write({folder + path: saved(next(cases(name + path, text, 1))) for path, text in files.items()})
        repo.commit("Change " + saved(next(cases(name, samples.MESSAGE, 1))).decode(errors="replace").replace("\0", ""))
    ask(
        *QUESTIONS,
        "ingest docs a/docs",
        "explore",
        "routes",
        "tables",
        "impact --diff HEAD~1",
        "check --against HEAD~1",
    )


def test_hook_payloads(repo, monkeypatch):
    for name in [name for name in os.environ if name.endswith("_PROJECT_DIR")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(repo.write({"a.py": "def a(): ...\n"}).root)
    repo.commit()
    random, failures, transcript = Random(1), [], repo.root.with_name("transcript.jsonl")
    monkeypatch.setattr(Response, "fail", lambda self, message: failures.append(message))
    for text in cases("payloads", samples.TRANSCRIPT, 80):
        transcript.write_bytes(saved(text))
        tool, arguments = random.choice(TOOLS)
        payload = PAYLOAD | {"tool_name": tool, "tool_input": arguments, "transcript_path": str(transcript)}
        for _ in range(3):
            payload = with_other_value(payload, random)
        response = Response(random.choice(NAMES), event := random.choice([*HANDLERS, "after-tool", "after-tool"]))
        response.to_client(json.dumps(payload).encode())
        json.dumps(response.output())
        assert failures == [], f"{event}: {payload!a} {text!a}"
