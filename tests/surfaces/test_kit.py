import asyncio
import json
import re
import shlex
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tenure import Tenure
from tenure.agents.kit.library import templates
from tenure.cli.run import run
from tenure.mcp.tools import tools_of
from tenure.model.errors import ProjectError, UnknownNameError
from tenure.operations import catalog

FULL = {
    "Makefile": "test:\n\tpytest\nlint:\n\truff check\ntypecheck:\n\tmypy .\n",
    "pyproject.toml": '[project]\nname = "shop"\n',
    "README.md": "# Shop\n",
    "CHANGELOG.md": "# Changes\n",
    ".env.example": "PORT=1\n",
    ".github/workflows/ci.yml": "on: push\n",
    "shop/settings.py": "PORT = 1\n",
    "shop/errors.py": "class ShopError(Exception): ...\n" + "".join(f"class E{n}(ShopError): ...\n" for n in range(3)),
    "shop/migrations/0001_start.py": "x = 1\n",
    "shop/auth.py": '''
        def old_user():
            """Deprecated: use user."""
        def user(): ...
    ''',
    "shop/models.py": """
        from sqlalchemy.orm import DeclarativeBase
        class Base(DeclarativeBase): ...
        class Order(Base):
            __tablename__ = "orders"
    """,
    "shop/api.py": """
        from fastapi import FastAPI
        from shop.auth import old_user, user
        app = FastAPI()
        @app.post("/a")
        def legacy(): old_user()
        @app.post("/b")
        def modern(): user()
    """,
    "tests/test_api.py": "def test_it(): ...\n",
    "web/Button.tsx": "export const Button = () => <button />;\n",
    "web/theme.css": ":root { --brand: #0af }\n",
}
NODE = {"package.json": json.dumps({"name": "x", "scripts": {"test": "vitest"}}), "index.js": "exports.a = 1\n"}


def written(repo):
    return {path.stem: path.read_text(encoding="utf-8") for path in (repo.root / "ai/prompts").iterdir()}


@pytest.mark.parametrize(
    ("files", "commands"),
    [(FULL, {"make test", "make lint", "make typecheck"}), (NODE, {"npm test"}), ({}, set())],
    ids=["full", "node", "empty"],
)
def test_each_tool_path_and_command_that_a_prompt_names_exists(repo, files, commands):
    project = Tenure(repo.write(files).root)
    project.kit()
    prompts = written(repo)
    assert len(prompts) >= 20
    tools = {
        name: tool.definition()["inputSchema"]["properties"] for name, tool in tools_of(catalog.load_all()).items()
    }
    things = set()
    for text in prompts.values():
        assert "{{" not in text
        named = set(re.findall(r"`([^`]+)`", text)) & tools.keys()
        fields = {name: schema for tool in named for name, schema in tools[tool].items()}
        choices = {each for tool in named for schema in tools[tool].values() for each in schema.get("enum", ())}
        choices |= {"history"} if "search" in named else set()
        things |= set(re.findall(r"`([^`]+)`", text)) - named - fields.keys() - choices
    assert commands <= things
    for thing in things - commands:
        if thing.startswith("tenure "):
            assert run(["-C", str(repo.root), *shlex.split(thing)[1:]]) == 0
        elif ":" in thing:
            assert project.explore(thing).id == thing
        else:
            assert (repo.root / thing).is_file(), thing


def test_a_full_project_fills_in_every_step_with_live_examples(repo):
    Tenure(repo.write(FULL).root).kit()
    prompts = written(repo)
    for name, template in templates().items():
        assert len(re.findall(r"(?m)^\d+\. ", prompts[name])) == template.text.count("\n1. "), name
    assert "`shop/api.py::modern`" in prompts["add-endpoint"]
    assert "`shop/auth.py::old_user`" in prompts["finish-migration"]


def test_a_second_run_updates_only_what_was_not_edited(repo):
    project = Tenure(repo.write(NODE).root)
    project.kit()
    assert project.kit().files == []
    before = written(repo)
    mine = before["fix-bug"] + "\nAlways ask Sam.\n"
    resaved = "\ufeff" + before["rename"].replace("\n", "\r\n")
    repo.write({"ai/prompts/fix-bug.md": mine, "ai/prompts/rename.md": resaved.encode()})
    repo.write({"ai/prompts/refactor.md": "caf\xe9".encode("latin-1"), "Makefile": "lint:\n\teslint .\n"})
    warnings = []
    result = Tenure(repo.root, warn=warnings.append).kit()
    assert result.kept == ["ai/prompts/fix-bug.md", "ai/prompts/refactor.md"]
    assert "not UTF-8" in warnings[0]
    assert (repo.root / "ai/prompts/fix-bug.md").read_text() == mine
    assert "`make lint`" in (repo.root / "ai/prompts/rename.md").read_text()


def test_names_and_a_dry_run_limit_what_is_written(repo):
    project = Tenure(repo.root)
    assert len(project.kit(dry_run=True).files) >= 20
    with pytest.raises(UnknownNameError, match="fix-bug"):
        project.kit(["rename", "fix-bugs"])
    assert not (repo.root / "ai").exists()
    project.kit(["rename"])
    assert list(written(repo)) == ["rename"]


def test_a_folder_that_leads_out_of_the_project_is_refused(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.root / "ai").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ProjectError, match="outside"):
        Tenure(repo.root).kit()
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_offers_the_prompts_and_the_users_files_win(repo, mode, home):
    repo.write(NODE)
    arguments = ["-m", "tenure", "-C", str(repo.root), "mcp"]
    settings = {"HOME": str(home), "TENURE_HOME": str(home / "tenure"), "TENURE_MODEL": "none"}

    async def ask():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=settings), mode=mode
        ) as client:

            async def get(name):
                return (await client.get_prompt(name, {"task": "a \\1 crash"})).messages[0].content.text

            assert len((await client.list_prompts()).prompts) == len(templates())
            text = await get("fix-bug")
            assert text.startswith("Fix this bug: a \\1 crash\n") and "`npm test`" in text
            own = {"fix-bug": "Mend $ARGUMENTS now.", "deploy": "# Ship it\nPush.", "rename": "", "README": "Ours."}
            repo.write({f"ai/prompts/{name}.md": text for name, text in own.items()})
            assert await get("fix-bug") == "Mend a \\1 crash now."
            assert await get("deploy") == "# Ship it\nPush.\n\na \\1 crash"
            listed = {each.name: each.description for each in (await client.list_prompts()).prompts}
            assert listed["deploy"] == "Ship it" and not {"rename", "README"} & listed.keys()
            with pytest.raises(MCPError, match="no prompt"):
                await get("../../package")

    asyncio.run(ask())
