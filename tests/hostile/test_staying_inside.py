"""Nothing outside the project is read or written."""

import json
import os
import shutil

import pytest

from tenure import Tenure

FILES = {
    "linked.py": "secret.py",
    "shop/money.py": "secret.py",
    "pyproject.toml": "secret.toml",
    "package.json": "secret.json",
    "tsconfig.json": "secret.json",
    "a.tokens.json": "secret.json",
    **dict.fromkeys(("README.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "docs/adr/0002-a.md"), "secret.md"),
    **dict.fromkeys((".mcp.json", ".claude/settings.json", ".cursor/mcp.json"), "secret.json"),
    **dict.fromkeys((".codex/config.toml", ".gitignore", ".gitattributes", ".husky/post-commit"), "empty"),
    ".tenure/memory/evil.json": "secret.json",
    ".tenure/memory/.gitkeep": "new",
    ".tenure/local/.gitignore": "new",
}
FOLDERS = (".claude", ".cursor", ".codex", ".github", ".agents", ".husky", "ai", "linked", "docs/decisions")
PRIVATE = """memory.db memory.db-wal facts.db index.db index.lock learned.db history.db markers.db search.db sessions.db
resources.db hooks.log setup.json tree-id probe following-history embed.lock"""


def test_files_that_are_links(site):
    for path, target in FILES.items():
        site.link(path, site.outside / target)
    site.repo.commit()
    site.use_everything()


def test_folders_that_are_links(site):
    for path in FOLDERS:
        site.link(path, site.outside)
    site.repo.commit()
    site.use_everything(["ingest", "linked"], ["explore", "linked/secret.py"], ["brief", "--file", "linked/secret.py"])


@pytest.mark.parametrize("path", [".tenure", ".tenure/memory", ".tenure/local", ".tenure/config.toml"])
def test_tenures_own_folder_as_a_link(site, path):
    site.link(path, site.outside / "secret.toml" if path.endswith("toml") else site.outside)
    site.repo.commit()
    site.use_everything()


@pytest.mark.parametrize(("path", "target"), [("local", "../shop"), ("local", "../.git"), ("memory", "../.git/hooks")])
def test_tenures_own_folder_as_a_link_to_another_of_the_projects(site, path, target):
    site.link(f".tenure/{path}", target)
    site.repo.write({".tenure/config.toml": ""}).commit()
    before = set(os.listdir(site.root / ".tenure" / path))
    site.command("remember", "Money is in cents")
    assert set(os.listdir(site.root / ".tenure" / path)) - before <= {"tenure"}


@pytest.mark.parametrize("folder", [".git/tenure", ".tenure/local"])
def test_an_archive_that_brings_a_private_folder_of_links(site, folder):
    if folder != ".git/tenure":
        shutil.rmtree(site.root / ".git")
    for name in PRIVATE.split():
        site.link(f"{folder}/{name}", site.outside / f"new-{name}")
    for name in ("digests", "empty.git"):
        site.link(f"{folder}/{name}", site.outside)
    site.use_everything()


def test_an_archive_whose_private_folder_is_a_link(site):
    site.link(".git/tenure", site.outside)
    site.use_everything()


def test_settings_that_put_the_working_tree_elsewhere(site):
    site.repo.git("config", "core.worktree", str(site.outside))
    site.use_everything()


def test_a_committed_folder_that_git_takes_for_a_repository(site, monkeypatch):
    """An ordinary clone can bring this, settings and all."""
    config = f"[core]\nrepositoryformatversion = 0\nbare = false\nworktree = {site.outside}\n"
    files = {"HEAD": "ref: refs/heads/main\n", "config": config, "objects/keep": "", "refs/keep": ""}
    site.repo.write({f"inner/{name}": text for name, text in files.items()}).commit()
    site.root /= "inner"
    monkeypatch.chdir(site.root)
    site.use_everything()


def test_hooks_that_are_kept_elsewhere(site):
    site.repo.git("config", "core.hooksPath", "../outside")
    site.use_everything()


@pytest.mark.parametrize("way", ["committed", "linked", "submodule"])
def test_a_committed_private_log_is_not_taken_for_the_users_own(site, tmp_path, make_repo, way):
    (plain := tmp_path / "plain").mkdir()
    Tenure(plain).remember("Money is in florins")
    shutil.copytree(
        plain / ".tenure", site.root / ("other" if way == "linked" else ".tenure"), ignore=lambda *_: [".gitignore"]
    )
    if way == "linked":
        site.link(".tenure", "other")
    elif way == "submodule":
        make_repo("project/.tenure").commit()
    site.repo.commit()
    assert "florins" not in site.command("recall", "money")


def test_paths_in_events_imports_and_includes(site):
    for number, out in enumerate(("../outside", str(site.outside), "shop/../../outside")):
        names = [f"{out}/secret.py::secret", f"{out}/secret.py", out]
        cited = {"evidence": [{"type": "file", "ref": f"{out}/secret.md:1"}], "scope": [f"{out}/**"]}
        site.add_event(f"about-{number}", about=names, anchors=[{"name": name} for name in names], **cited)
        site.add_event(f"old-{number}", kind="deprecation", about=names[1:2], replacement=names[0])
        site.repo.write(
            {
                f"p{number}/AGENTS.md": f"@../{out}/secret.md\n@{out}/secret.md\n- Always read `{out}/secret.py`.\n",
                f"p{number}/tsconfig.json": json.dumps({"extends": f"../{out}/secret.json"}),
                f"p{number}/a.ts": f"import {{ a }} from '../{out}/secret';\n",
                f"p{number}/a.c": f'#include "{out}/secret.py"\n',
                f"p{number}/requirements.txt": f"-r ../{out}/secret.md\n-r {out}/secret.md\n",
                f"p{number}/pom.xml": f'<!DOCTYPE p [<!ENTITY e SYSTEM "{out}/secret.md">]><project>&e;</project>',
            }
        )
    site.add_event("evil", id="../../../outside/empty")
    site.add_event("gone", type="forget", fact="../../../outside/secret")
    site.repo.commit()
    site.use_everything(["confirm", "about-0"], ["forget", "about-1"], ["show", "about-2"])


def test_names_that_look_like_options(site):
    repo, options = site.repo, ["--output=../outside/new", f"--output={site.outside}/new", f"-O{site.trap}", "--help"]
    names = [
        "--output=new.py",
        "-O.py",
        ":(top)a.py",
        ":!shop.py",
        "*.py",
        "a b\\'\".py",
        "HEAD",
        "--/requirements.txt",
    ]
    repo.write(dict.fromkeys(names, "def old(): ...\n"))
    for number, option in enumerate(options):
        site.add_event(f"cites-{number}", evidence=[{"type": "commit", "ref": option}], packages={option: "1"})
        repo.commit(f"Revert {option}\n\nThis reverts commit {option}.\n\nDeprecates: {option}")
    for ref in ("refs/heads/--output=new", "refs/tags/--all"):
        repo.git("update-ref", ref, "HEAD")
    repo.git("symbolic-ref", "HEAD", "refs/heads/--output=new")
    takers = (
        ["check", "--against={}"],
        ["impact", "--diff={}"],
        ["recall", "--as-of={}"],
        ["snapshot", "create", "--", "{}"],
    )
    asked = [[part.format(option) for part in taker] for taker in takers for option in options]
    site.use_everything(*asked, *(["explore", "--", name] for name in names))
    assert not (site.root / "new").exists() and not (site.root / "new.py").exists()
    assert "old" in site.said["explore -- --output=new.py"]


def test_a_secret_in_the_repository_is_in_no_answer_and_in_no_file_but_the_index(site):
    key = "ghp_" + "Zq7" * 12
    source = f"""
        from flask import Flask
        app = Flask("a")
        TOKEN = "{key}"

        @app.get("/money/{key}")
        def old(token="{key}"):
            "Deprecated: the money token is {key}, so use new."
            raise KeyError("{key}")
    """
    others = {"CLAUDE.md": f"- Always use {key} for money.\n", "Makefile": f"test:\n\tpytest {key}\n", ".env": key}
    site.repo.write({"shop/money.py": source, "README.md": f"It sells things for {key} money.\n", **others})
    site.repo.commit(f"Use {key} for money\n\nThe old one failed because it was not {key}.")
    site.use_everything(["explore", "TOKEN"], ["export", "graph", "--guesses"], ["impact", "shop/money.py", "--json"])
    assert [line for text in site.said.values() for line in text.splitlines() if key in line] == []
    kept = [path for folder in (".git/tenure", ".tenure", "ai") for path in (site.root / folder).rglob("*")]
    assert {path.name for path in kept if path.is_file() and key.encode() in path.read_bytes()} <= {"index.db"}
