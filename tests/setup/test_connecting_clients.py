import json
import os
import shutil
import subprocess
import tomllib

import pytest

from tenure import ProjectError, Tenure
from tenure.agents.clients import CLIENTS

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and a POSIX shell")

USERS_FILES = {
    ".mcp.json": b'\xef\xbb\xbf{\r\n\t"mcpServers": { }\r\n}',
    ".claude/settings.json": b'{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}], "PreCompact": []}}',
    ".cursor/hooks.json": b'{\n  "hooks": {}\n}\n',
    ".cursor/mcp.json": b"",
    ".vscode/mcp.json": b'// mine\n{\n    "servers": {\n        "a": {"command": "b"}, // keep\n    },\n}\n',
    ".codex/config.toml": b'# mine\nmodel = "x"',
    ".gemini/settings.json": b'{\n  "mcpServers": {},\n  /* mine */ "key": "ghp_abcdefghijklmnopqrst",\n"hooks": {}}',
    "AGENTS.md": b"# Mine\r\nNo line end",
    "CLAUDE.md": b"",
    ".cursorrules": b"Be brief.\n",
}


@pytest.mark.parametrize(
    ("sign", "client"),
    [
        ("CLAUDE.md", "claude"),
        (".cursorrules", "cursor"),
        (".codex/config.toml", "codex"),
        (".github/copilot-instructions.md", "copilot"),
        (".windsurf/rules/a.md", "windsurf"),
        ("GEMINI.md", "gemini"),
    ],
)
def test_a_client_is_found_by_its_files_and_its_set_up_suggests_no_other(repo, tenure, sign, client):
    repo.write({sign: "# x\n", ".github/workflows/ci.yml": "", ".vscode/settings.json": "{}"})
    assert tenure.init().clients == [client]
    tenure.sync()
    again = tenure.init()
    assert (again.clients, again.files, again.git_hooks) == ([client], [], [])


def test_a_client_is_found_by_the_users_folder_which_is_left_alone(tenure, home):
    (home / ".codex").mkdir()
    assert tenure.init().clients == ["codex"]
    assert os.listdir(home / ".codex") == []


def test_each_client_gets_its_documented_shape(repo, tenure):
    result = tenure.init(clients=["all"])
    texts = {file.path: (repo.root / file.path).read_text() for file in result.files}
    read = {path: json.loads(text) for path, text in texts.items() if path.endswith(".json")}
    assert not any(str(repo.root.parent) in text for text in texts.values())
    for path in (".mcp.json", ".cursor/mcp.json", ".gemini/settings.json", ".devin/mcp_config.json"):
        assert read[path]["mcpServers"]["tenure"]["args"][-1] == "mcp"
    assert read[".vscode/mcp.json"]["servers"]["tenure"]["command"] == "tenure"
    assert tomllib.loads(texts[".codex/config.toml"])["mcp_servers"]["tenure"]["args"] == ["mcp"]
    assert read[".claude/settings.json"]["hooks"]["Stop"] == [
        {"hooks": [{"type": "command", "command": "tenure-hook claude stop || echo {}", "timeout": 10}]}
    ]
    assert read[".gemini/settings.json"]["hooks"]["AfterTool"][0]["hooks"][0]["timeout"] == 10_000
    assert read[".codex/hooks.json"]["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == 3
    assert "SessionStart" in read[".devin/hooks.v1.json"]
    assert read[".cursor/hooks.json"]["version"] == read[".github/hooks/tenure.json"]["version"] == 1
    assert "cursor session-start" in read[".cursor/hooks.json"]["hooks"]["sessionStart"][0]["command"]
    assert {"bash", "powershell"} <= read[".github/hooks/tenure.json"]["hooks"]["agentStop"][0].keys()


@posix_only
@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
def test_a_hook_is_harmless_without_tenure(client, tmp_path):
    handler = client.hooks.handler(client.name, "prompt")
    command = [shutil.which("sh"), "-c", handler.get("command") or handler["bash"]]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, check=True)
    assert json.loads(done.stdout) == {}


def test_init_indexes_learns_and_says_what_it_found(repo, tenure):
    repo.write({"a.py": 'from warnings import deprecated\n@deprecated("Use new")\ndef old(): ...\ndef new(): ...'})
    result = tenure.init()
    assert result.indexed.files == 1 and result.learned.counts == {"deprecation": 1}
    assert "Indexed 1 file" in result.render() and "a.py::old" in result.render()
    assert result.embedded and tenure.init(embed=False).embedded is None


def test_a_model_that_cannot_be_had_is_only_a_warning(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("TENURE_MODEL", str(tmp_path / "no-such-model"))
    warnings = []
    assert Tenure(repo.write({"a.py": "def f(): ..."}).root, warn=warnings.append).init().applied
    assert "tenure embed" in warnings[-1]


def test_uninstall_gives_back_every_byte_and_folder(repo, tenure, picture):
    repo.write(USERS_FILES)
    (repo.root / ".devin").mkdir()
    before = picture(repo.root)
    tenure.init(clients=["gemini"])
    tenure.init(clients=["all"])
    tenure.sync()
    assert "// keep\n" in (repo.root / ".vscode/mcp.json").read_text()
    assert "ghp_" not in (repo.root / ".git/tenure/setup.json").read_text()
    after = picture(repo.root)
    assert tenure.init(clients=["all"]).files == [] and not tenure.uninstall(dry_run=True).applied
    assert picture(repo.root) == after
    assert tenure.uninstall().notes == []
    assert picture(repo.root) == before
    assert tenure.uninstall().files == []


def test_later_edits_stay_when_tenure_goes(repo, tenure):
    tenure.init()
    path = repo.root / ".claude/settings.json"
    settings = json.loads(path.read_text()) | {"model": "mine"}
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    settings["hooks"]["PreCompact"].append({"hooks": [{"command": "lint && tenure-hook claude stop"}]})
    path.write_text(json.dumps(settings, indent=4))
    skill = repo.root / ".claude/skills/tenure/SKILL.md"
    skill.write_text(skill.read_text() + "Also ask about billing.\n")
    assert tenure.init().files == []
    assert len(tenure.uninstall().notes) == 2
    assert json.loads(path.read_text()) == {
        "model": "mine",
        "hooks": {"Stop": [{"hooks": [{"command": "say done"}]}], "PreCompact": settings["hooks"]["PreCompact"][1:]},
    }
    assert skill.exists() and not (repo.root / ".mcp.json").exists()


def test_a_server_that_the_user_starts_their_own_way_stays(repo, tenure, picture):
    before = picture(repo.write({".mcp.json": '{"mcpServers": {"tenure": {"command": "uvx"}}}'}).root)
    tenure.init()
    assert ".mcp.json" in tenure.uninstall().notes[0]
    assert picture(repo.root) == before


def test_a_fresh_clone_can_uninstall_and_keeps_the_memory(repo, tenure, clone):
    kept = {path: USERS_FILES[path] for path in (".vscode/mcp.json", ".codex/config.toml", "AGENTS.md", ".cursorrules")}
    repo.write(kept)
    tenure.init(clients=["all"])
    tenure.remember("Amounts are cents", kind="convention", scope=["billing"])
    tenure.sync()
    repo.commit()
    other = Tenure(folder := clone(repo))
    other.uninstall()
    files = (path for path in folder.rglob("*") if path.is_file() and not {".git", ".tenure"} & {*path.parts})
    assert {path.relative_to(folder).as_posix(): path.read_bytes() for path in files} == kept
    assert [fact.text for fact in other.recall("cents").facts] == ["Amounts are cents"]


@pytest.mark.parametrize("receipt", ["", "[]", '{"files": {".mcp.json": 1}, "folders": []}'])
def test_a_damaged_receipt_does_not_stop_uninstall(repo, tenure, receipt):
    tenure.init()
    repo.write({".git/tenure/setup.json": receipt})
    tenure.uninstall()
    assert os.listdir(repo.root) == [".git"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".codex/config.toml", "a = "),
        (".codex/config.toml", "mcp_servers = 1"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}'),
        (".cursor/hooks.json", '{"hooks": []}'),
        (".gemini/settings.json", "<<<<<<< HEAD\n{}"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_init_before_it_writes(repo, tenure, picture, path, text):
    before = picture(repo.write({path: text}).root)
    with pytest.raises(ProjectError, match=f"{path}.*--client"):
        tenure.init(clients=["all"])
    assert picture(repo.root) == before


def test_a_file_that_was_broken_since_is_left_for_a_later_uninstall(repo, tenure):
    tenure.init()
    path = repo.root / ".mcp.json"
    good = path.read_text()
    path.write_text(good + "oops")
    assert "not valid JSON" in tenure.uninstall().notes[0]
    assert path.read_text() == good + "oops" and not (repo.root / ".claude").exists()
    path.write_text(good)
    assert [file.path for file in tenure.uninstall().files] == [".mcp.json"]


@posix_only
def test_links_out_of_the_project_are_never_written_through(repo, tenure, make_repo, picture):
    other = make_repo("other")
    Tenure(other.root).init(clients=["cursor"])
    before = picture(other.root)
    (repo.root / ".cursor").symlink_to(other.root / ".cursor")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to(other.root)
    with pytest.raises(ProjectError, match="outside"):
        tenure.init()
    assert "skill was left out" in tenure.init(clients=["claude"]).notes[0]
    tenure.sync()
    tenure.uninstall()
    assert picture(other.root) == before
