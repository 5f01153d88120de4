import json
import os

import pytest

from tenure import Tenure
from tenure.model.errors import InvalidInputError, ProjectError
from tenure.operations.execute import execute
from tenure.operations.init import init
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project

ENTRY = {"type": "stdio", "command": "tenure", "args": ["mcp"]}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and file modes")


def run(repo, confirm=None, **arguments):
    return execute(init, Workspace(find_project(repo.root), confirm=confirm), arguments)


def test_a_first_run_creates_the_files_and_a_second_changes_nothing(repo):
    created = [file.path for file in run(repo).files]
    assert created[:3] == [".tenure/config.toml", ".tenure/memory/.gitkeep", ".mcp.json"]
    assert created[3:] == [".claude/settings.json", ".claude/skills/tenure/SKILL.md"]
    assert (repo.root / ".mcp.json").read_text() == json.dumps({"mcpServers": {"tenure": ENTRY}}, indent=2) + "\n"
    repo.write({".tenure/config.toml": "[aliases]"}).commit()
    assert run(repo).files == []
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("how", [{"dry_run": True}, {"confirm": lambda question: False}])
def test_a_dry_run_or_a_no_writes_nothing(repo, how):
    result = run(repo, **how)
    assert len(result.files) == 5 and not result.applied
    assert os.listdir(repo.root) == [".git"]


def test_yes_does_not_ask(repo):
    assert run(repo, confirm=pytest.fail, yes=True).applied


@pytest.mark.parametrize(
    "saved",
    [
        '{"mcpServers": {"other": {"args": ["}", "é"], "n": 1.50}}, "z": {"mcpServers": {}}}',
        '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"other": {}\r\n\t}\r\n}\r\n',
        '{"z": "\\"mcpServers\\": {"}',
        '{"mcpServers": {"shadowed": {}}, "mcpServers": {}}',
    ],
)
def test_every_byte_of_the_users_settings_is_kept(repo, saved):
    run(repo.write({".mcp.json": saved.encode()}))
    written = (repo.root / ".mcp.json").read_bytes()
    expected = json.loads(saved.encode())
    expected.setdefault("mcpServers", {})["tenure"] = ENTRY
    assert json.loads(written) == expected
    same = next(at for at, character in enumerate(saved) if written.decode()[at] != character)
    assert written.decode().endswith(saved[same:])
    assert written.count(b"\r\n") in (0, written.count(b"\n"))


def test_the_users_own_entry_is_kept(repo):
    repo.write({".mcp.json": '{"mcpServers": {"tenure": {"command": "uvx"}}}'})
    assert ".mcp.json" not in [file.path for file in run(repo).files]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (b'{\n"a": 1,\n}', "line"),
        (b"[]", "not a JSON object"),
        (b'{"mcpServers": null}', "`mcpServers`"),
        (b"[" * 200_000, "nested too deeply"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
    ids=range(5),
)
def test_settings_that_cannot_be_parsed_stop_everything(repo, saved, said):
    with pytest.raises(ProjectError, match=said):
        run(repo.write({".mcp.json": saved}))
    assert (repo.root / ".mcp.json").read_bytes() == saved
    assert not (repo.root / ".tenure").exists()


@posix_only
@pytest.mark.parametrize("name", [".mcp.json", ".tenure"])
@pytest.mark.parametrize("target", ["../outside", ".git/planted"])
def test_no_link_is_followed_out_of_the_working_tree(repo, name, target):
    (repo.root / name).symlink_to(target)
    with pytest.raises(ProjectError):
        run(repo)
    assert not (repo.root / target).exists()


@posix_only
def test_a_link_inside_stays_a_link_and_a_private_file_stays_private(repo):
    shared = repo.write({"shared.json": "{}"}).root / "shared.json"
    shared.chmod(0o600)
    (repo.root / ".mcp.json").symlink_to("shared.json")
    run(repo)
    assert (repo.root / ".mcp.json").is_symlink()
    assert "tenure" in shared.read_text() and shared.stat().st_mode & 0o777 == 0o600


def test_an_unknown_client_gets_the_known_ones(repo):
    with pytest.raises(InvalidInputError, match="claude"):
        run(repo, clients=["emacs"])


def test_earlier_writes_are_pointed_out_until_they_are_shared(repo):
    tenure = Tenure(repo.root)
    tenure.remember("Before init")
    assert "1 earlier write: run `tenure share`" in run(repo).render()
    tenure.share()
    assert "share" not in run(repo).render()
