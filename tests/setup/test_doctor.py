"""Each check passes on a sound project, and has a fault that makes it fail."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tenure import Tenure
from tenure.checks.doctor.checkup import Checkup
from tenure.checks.doctor.run import CHECKS, findings_of
from tenure.cli.run import run
from tenure.model.progress import silent
from tenure.repo.project import find_project

FAULTS = {}
REMEDY = re.compile(
    r"`tenure |\b(?:run|add|mend|make|restore|delete|install|start|started|see|shorten|remove|update)\b", re.I
)


def fault(rule):
    return lambda function: FAULTS.setdefault(rule, function)


def hook(repo, payload):
    command = [shutil.which("tenure-hook"), "claude", "prompt"]
    subprocess.run(command, input=payload, cwd=repo.root, text=True, capture_output=True, check=True)


@pytest.fixture
def sound(repo, tenure, monkeypatch, tmp_path):
    repo.write(
        {
            "pyproject.toml": '[project]\nname = "shop"\n[tool.pytest.ini_options]\n',
            "shop/pay.py": "def pay():\n    return 1\n",
            "tests/test_pay.py": "def test_pay(): ...\n",
        }
    )
    tenure.init(git_hooks=False)
    fact = tenure.remember("Payments are in cents", kind="decision", about=["shop/pay.py::pay"]).fact
    tenure.sync()
    repo.commit()
    return SimpleNamespace(repo=repo, tenure=tenure, fact=fact, env=monkeypatch.setenv, folder=tmp_path)


def test_a_sound_project_passes_every_check_and_is_not_changed(sound, picture):
    sound.tenure.init()
    hook(sound.repo, json.dumps({"session_id": "s", "cwd": str(sound.repo.root), "prompt": "Hello"}))
    before = picture(sound.repo.root)
    result = sound.tenure.doctor()
    assert result.findings == [] and picture(sound.repo.root) == before
    assert [check.rule for check in result.checks if check.status != "passed"] == ["search-by-meaning"]
    assert len(result.checks) >= 24


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.rule)
def test_each_check_can_fail_and_names_a_remedy(sound, check):
    root = FAULTS[check.rule](sound)
    with ExitStack() as stack:
        found = findings_of(check, Checkup(find_project(root if root is not None else sound.repo.root), silent, stack))
    assert found and all(REMEDY.search(finding.message) for finding in found)


def test_an_error_sets_the_status_and_what_depends_on_it_is_skipped(sound, capsys):
    FAULTS["config"](sound)
    assert run(["-C", str(sound.repo.root), "doctor", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert [each["rule"] for each in result["findings"] if each["level"] == "error"] == ["config"]
    assert set(result["findings"][0]) == {"path", "line", "level", "rule", "fact", "message"}
    assert {"rule": "stale-facts", "status": "skipped", "reason": "the memory cannot be opened"} in result["checks"]


def test_nothing_that_the_repository_names_is_run(sound, monkeypatch):
    code = f"open({str(sound.folder / 'ran')!r}, 'w')"
    server = {"command": sys.executable, "args": ["-c", code]}
    sound.repo.write({".mcp.json": json.dumps({"mcpServers": {"tenure": server}}), "tenure.py": code, "mcp.py": code})
    monkeypatch.chdir(sound.repo.root)
    checks = {check.rule: check.status for check in sound.tenure.doctor().checks}
    assert checks["mcp-round-trip"] == "passed" and not (sound.folder / "ran").exists()


def writing(files):
    def write(sound):
        sound.repo.write(files)

    return write


def remembering(*texts, **options):
    def remember(sound):
        for text in texts:
            sound.tenure.remember(text, **options)

    return remember


@fault("followed-bases")
@fault("overridden-facts")
def follow_without_a_token(sound):
    sound.repo.write({".git/tenure/follows.json": '{"bases": [{"name": "acme", "url": "http://127.0.0.1/acme"}]}'})
    for value, base in (("postgres", "acme"), ("sqlite", None)):
        Tenure(sound.repo.root, warn=print).remember("Our store", topic="database", value=value, base=base)


FAULTS |= {
    "initialised": writing({".tenure/config.toml": None}),
    "config": writing({".tenure/config.toml": "[aliases"}),
    "structural-memory": writing({"shop/pay.py": None, "tests/test_pay.py": None}),
    "unread-source": writing({"shop/broken.py": "def (:\n"}),
    "long-term-memory": writing({".git/tenure/memory.db": "not a database" * 100}),
    "session-memory": writing({".git/tenure/sessions.db": "not a database" * 100}),
    "memory-files": writing({".tenure/memory/abcdefghjkmn.json": "<<<<<<<"}),
    "stale-facts": writing({"shop/pay.py": "def pay():\n    return 2\n"}),
    "ignored-memory": writing({".gitignore": ".tenure/\n"}),
    "uncommitted-memory": remembering("Orders are immutable"),
    "client-settings": writing({".claude/settings.json": "{,}"}),
    "mcp-config": writing({".mcp.json": "{}"}),
    "portable-config": writing({".mcp.json": '{"mcpServers": {"tenure": {"command": "/home/me/bin/tenure"}}}'}),
    "client-hooks": writing({".claude/settings.json": "{}"}),
    "skill": writing({".claude/skills/tenure/SKILL.md": None}),
    "agents-block": remembering("Orders are immutable", kind="convention"),
    "agents-file-is-read": writing({"AGENTS.md": "Be brief.\n" * 4000}),
    "rule-file-drift": writing({"shop/pay.py": None, "shop/a.py": "", "CLAUDE.md": "Payments are in `shop/pay.py`.\n"}),
    "manifests": writing({"pyproject.toml": "[project"}),
    "test-command": writing({"pyproject.toml": None, "tests/test_pay.py": None}),
    "tests": writing({"tests/test_pay.py": None}),
    "secret-files": writing({".env": "A=1"}),
    # The fixture has neither.
    "hooks-heard": lambda sound: None,
    "git-hooks": lambda sound: None,
}


@fault("on-path")
def _(sound):
    sound.env("PATH", os.path.dirname(shutil.which("git")))


@fault("storage")
def _(sound):
    shutil.rmtree(sound.repo.root / ".git/tenure")
    sound.repo.write({".git/tenure": "a file"})


@fault("in-context-memory")
def _(sound):
    sound.tenure.retire(sound.fact.id)
    FAULTS["test-command"](sound)


@fault("search-by-meaning")
def _(sound):
    sound.env("TENURE_MODEL", "")


@fault("contested-facts")
def _(sound):
    for branch, value in (("side", "sqs"), ("main", "nats")):
        sound.repo.git("checkout", "-B", branch, "main")
        sound.tenure.remember(f"Jobs go to {value}", topic="queue", value=value)
        sound.repo.commit()
        shutil.rmtree(sound.repo.root / ".git/tenure")  # as if written in another clone
    sound.repo.git("merge", "side")


@fault("uncertain-facts")
def _(sound):
    sound.tenure.remember("Data is in MySQL", topic="database", value="mysql")
    sound.tenure.remember("Backups use mysqldump", topic="backup", value="mysqldump", depends_on=["database"])
    sound.tenure.remember("Data is in PostgreSQL", topic="database", value="postgresql")


@fault("unreviewed-facts")
def _(sound):
    sound.repo.git("checkout", "-b", "side")
    sound.tenure.remember("Try a queue")
    sound.repo.commit()
    sound.repo.git("checkout", "main")


@fault("twin-topics")
def _(sound):
    sound.tenure.remember("HTTP goes through httpx", topic="http.client", value="httpx")
    sound.tenure.remember("HTTP goes through requests", topic="http.library", value="requests")


@fault("unshared-facts")
def _(sound):
    FAULTS["initialised"](sound)
    sound.tenure.remember("Orders are immutable")


@fault("secrets-in-memory")
def _(sound):
    path = sound.repo.root / f".tenure/memory/{sound.fact.id}.json"
    path.write_text(path.read_text().replace("cents", "ghp_" + "a1B2" * 9))


@fault("mcp-round-trip")
def _(sound):
    (sound.folder / "mcp.py").write_text("raise ImportError('a broken installation')")
    sound.env("PYTHONPATH", str(sound.folder))


@fault("hook-failures")
def _(sound):
    hook(sound.repo, "{not JSON")


@fault("git-repository")
def _(sound):
    (sound.folder / "plain").mkdir()
    return sound.folder / "plain"


@fault("history")
def _(sound):
    sound.repo.commit()
    sound.repo.git("clone", "--depth=1", sound.repo.root.as_uri(), str(sound.folder / "shallow"))
    return sound.folder / "shallow"


def test_a_project_with_no_client_is_told_so(tenure):
    assert "No agent is connected" in {each.rule: each.message for each in tenure.doctor().findings}["mcp-config"]
