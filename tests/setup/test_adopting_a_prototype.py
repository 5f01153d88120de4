import os
import subprocess

import pytest

from tenure import InvalidInputError, ProjectError, Tenure
from tenure.agents.adopt_secrets import screened, variables_in
from tenure.cli.run import run

TOKEN = "ghp_" + "a1B2" * 9
KEPT = {
    "package.json": '{"scripts": {"test": "vitest"}}',
    "src/pay.ts": 'export function pay() { return 1 }\nconst labels = { password: "Password" }\n',
    "src/build/steps.ts": "export const steps = []",
    "src/pay.test.ts": 'const user = { password: "test1234" }',
    "design.tokens.json": '{"red": {"$value": "#f00"}}',
    "AGENTS.md": "Mine.",
    "logo.png": "\x89PNG\0",
}
LEFT = {
    ".env": f'API_TOKEN={TOKEN}\nexport PEM="x\nSECRETPART=y"\n',
    "deploy/key.txt": "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow" * 11,
    "node_modules/a/index.js": "",
    "dist/out.js": "",
    "build/out.js": "",
    "data/rows.db": "",
}


@pytest.fixture
def sandbox(tmp_path):
    folder = tmp_path / "sandbox"
    files = {**KEPT, **LEFT, ".gitignore": "data/\n", "src/client.ts": f'// é\r\nconst key = "{TOKEN}"\r\n'}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def test_the_work_comes_and_secrets_and_build_output_do_not(sandbox, tmp_path, picture):
    tenure, dest = Tenure(sandbox), tmp_path / "new/shop"
    tenure.remember("Amounts are cents", about=["src/pay.ts::pay"])
    tenure.remember("I like tabs", personal=True)
    before = picture(sandbox)
    assert not tenure.adopt(".", str(dest), dry_run=True).applied and not dest.parent.exists()
    result = tenure.adopt(".", str(dest))
    assert picture(sandbox) == before
    assert all((dest / name).read_bytes() == text.encode() for name, text in KEPT.items())
    assert not any((dest / name).exists() for name in LEFT)
    assert all(any(name.startswith(each.path) for each in result.left_out) for name in LEFT)
    assert not any(TOKEN.encode() in path.read_bytes() for path in dest.rglob("*") if path.is_file())
    assert (dest / "src/client.ts").read_bytes() == '// é\r\nconst key = "[REDACTED]"\r\n'.encode()
    assert (result.masked, result.doubtful) == (["src/client.ts:2"], ["src/pay.ts:2"])
    assert (dest / ".env.example").read_text() == "API_TOKEN=\nPEM=\n"
    assert (result.tests, result.tokens) == (["src/pay.test.ts"], ["design.tokens.json"])
    assert result.conventions == ["AGENTS.md"]
    assert [gap.what for gap in result.missing] == ["a README", "values for API_TOKEN, PEM"]
    assert [(fact.text, fact.status) for fact in Tenure(dest).recall("cents").facts] == [
        ("Amounts are cents", "current")
    ]
    assert result.unshared == 1 and not list(dest.glob(".tenure/memory/*.json"))
    asked = [".env", "node_modules/b", "dist/b"]
    assert subprocess.check_output(["git", "check-ignore", *asked], cwd=dest, text=True).split() == asked
    first = picture(dest)
    tenure.adopt(".", str(dest))
    assert picture(dest) == first


def test_it_runs_from_the_home_directory_and_says_what_is_missing(home, monkeypatch, capsys):
    (home / "try").mkdir()
    (home / "try/app.tsx").write_text("export const App = () => <p />")
    monkeypatch.chdir(home)
    assert run(["adopt", "try", "shop"]) == 0
    printed = capsys.readouterr().out
    for what in ("tests", "a test command", "a manifest", "a README", "design tokens", "convention files", "memory"):
        assert f"- {what}: " in printed
    assert (home / "shop/.git").is_dir() and os.listdir(home / "try") == ["app.tsx"]


def test_a_file_of_the_destination_is_never_overwritten(sandbox, repo, tenure):
    repo.write({"AGENTS.md": "Theirs.", "AGENTS.md.sandbox": "Also theirs.", "package.json": KEPT["package.json"]})
    [conflict] = tenure.adopt(str(sandbox), ".").conflicts
    assert (conflict.path, conflict.saved_as) == ("AGENTS.md", "AGENTS.md.sandbox2")
    assert [path.read_text() for path in sorted(repo.root.glob("AGENTS*"))] == ["Theirs.", "Also theirs.", "Mine."]


def test_in_a_folder_of_a_larger_project_the_facts_follow_their_code(sandbox, repo, tenure):
    tenure.init(git_hooks=False)
    tenure.remember("Data is in PostgreSQL", topic="database", value="postgresql")
    prototype = Tenure(sandbox)
    prototype.init()
    prototype.remember("Data is in SQLite", topic="database", value="sqlite", about=["src/pay.ts::pay"])
    assert tenure.adopt(str(sandbox), "apps/shop").unshared == 0
    facts = {fact.value: fact for fact in tenure.recall(topic="database").facts}
    assert [fact.status for fact in facts.values()] == ["current", "current"]
    assert (facts["sqlite"].scope, facts["sqlite"].about) == (["apps/shop"], ["apps/shop/src/pay.ts::pay"])
    assert (repo.root / f".tenure/memory/{facts['sqlite'].id}.json").exists()
    assert not (repo.root / "apps/shop/.tenure").exists()


def test_a_sandbox_in_git_keeps_its_branches_facts_pending_and_its_documents(repo, tenure, tmp_path):
    repo.write({"a.py": "", "build/make.py": "", "dist/a.js": ""})
    tenure.init(git_hooks=False)
    repo.commit()
    repo.git("checkout", "-b", "side")
    tenure.remember("Try a queue")
    repo.commit()
    repo.git("checkout", "main")
    (tmp_path / "talk.md").write_text("# Talk\n\nThe walrus protocol is slow.\n")
    tenure.ingest([str(tmp_path / "talk.md")])
    result = tenure.adopt(".", str(tmp_path / "dest"))
    assert "build/make.py" in result.files and "dist/a.js" not in result.files
    assert result.missing[-1].what == "the sandbox's commits"
    adopted = Tenure(tmp_path / "dest")
    assert [fact.status for fact in adopted.recall("queue").facts] == ["pending"]
    assert "walrus" in adopted.search("walrus protocol").hits[0].text


@pytest.mark.skipif(os.name == "nt", reason="needs links and file modes")
def test_modes_and_inner_links_are_kept_and_no_link_is_followed(sandbox, repo, tenure, tmp_path):
    (sandbox / "CLAUDE.md").symlink_to("AGENTS.md")
    (sandbox / "away").symlink_to(tmp_path)
    (sandbox / "src/client.ts").chmod(0o755)
    (repo.root / "src").symlink_to(tmp_path)
    with pytest.raises(ProjectError, match="Nothing was copied"):
        tenure.adopt(str(sandbox), ".")
    (repo.root / "src").unlink()
    assert os.listdir(repo.root) == [".git"]
    assert "away" in [each.path for each in tenure.adopt(str(sandbox), ".").left_out]
    assert os.readlink(repo.root / "CLAUDE.md") == "AGENTS.md" and os.access(repo.root / "src/client.ts", os.X_OK)


@pytest.mark.parametrize("dest", [".", "src/inner"])
def test_the_destination_cannot_be_in_the_sandbox(sandbox, dest):
    with pytest.raises(InvalidInputError, match="sandbox"):
        Tenure(sandbox).adopt(".", dest)


@pytest.mark.parametrize(
    ("line", "is_masked"),
    [
        ('PASSWORD = "super_secret_123"', True),
        ('SECRET_KEY = "correcthorsebatterystaple"', True),
        ("url: postgres://app:hunter@db.example.com/app", True),
        ("password: s3cr3tpass", True),
        ("url: postgres://postgres:postgres@localhost/app", False),
        ("connect(API_KEY=settings.KEY2)", False),
        ('{"password": "Enter 8 letters"}', False),
        ('token = "access_token"', False),
    ],
)
def test_a_credential_is_masked_and_code_that_only_looks_like_one_is_pointed_out(line, is_masked):
    text, masked, doubtful = screened(line, is_test=False)
    assert (text != line, masked, doubtful) == (is_masked, [1] * is_masked, [1] * (not is_masked))


def test_text_that_cannot_be_searched_is_pointed_out(sandbox, tmp_path):
    (sandbox / "notes.txt").write_text("x", encoding="utf-16")
    assert "notes.txt" in Tenure(sandbox).adopt(".", str(tmp_path / "dest"), dry_run=True).doubtful


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_names_in_an_env_file_are_found(newline):
    assert variables_in(newline.join(["\ufeffA=1", "# B=2", "export C = 'x'", "D="])) == ["A", "C", "D"]


def test_memory_that_is_carried_over_is_not_said_to_be_left_out(tmp_path):
    (sandbox := tmp_path / "idea").mkdir()
    (sandbox / "a.py").write_text("x = 1\n")
    Tenure(sandbox).remember("Prices are in cents")
    result = Tenure(sandbox).adopt(str(sandbox), str(tmp_path / "product"))
    assert (result.facts, list(result.left_out)) == (1, [])
