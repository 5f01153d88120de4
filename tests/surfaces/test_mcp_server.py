"""`tenure mcp` as a process, under the official SDK's client."""

import asyncio
import json
import os
import sys

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from tenure.cli.run import run
from tenure.mcp.gists import GISTS
from tenure.mcp.server import INSTRUCTIONS
from tenure.mcp.tools import tools_of
from tenure.operations import catalog

SHOP = {
    "shop/prices.py": "def total():\n    return 1\n",
    "shop/orders.py": "from shop.prices import total\n\ndef place():\n    return total()\n",
}
QUESTIONS = [
    ("brief", {"task": "place an order"}, ["brief", "--task", "place an order"]),
    ("explore", {"name": "total"}, ["explore", "total"]),
    ("traverse", {"name": "total", "direction": "in"}, ["traverse", "total", "--direction", "in"]),
    ("find_path", {"from": "place", "to": "total"}, ["path", "place", "total"]),
    ("impact_analysis", {"names": ["total"]}, ["impact", "total"]),
]


def connect(cwd, *arguments, mode="auto", **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
    command = ["-m", "tenure", *map(str, arguments), "mcp"]
    server = StdioServerParameters(command=sys.executable, args=command, cwd=cwd, env=inherited | environment)
    return Client(server, mode=mode)


async def say(client, tool, arguments, fails=False):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    assert result.structured_content is None
    return result.content[0].text


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_both_generations_give_the_command_lines_answers(repo, capfd, mode, version):
    repo.write(SHOP)

    async def ask():
        async with connect(repo.root / "shop", mode=mode) as client:
            assert (client.protocol_version, client.instructions) == (version, INSTRUCTIONS)
            assert "total" in await say(client, "explore", {"name": "totl"}, fails=True)
            assert "'nam'" in await say(client, "explore", {"nam": "total"}, fails=True)
            assert "retire" in await say(client, "revise", {"id": "x"}, fails=True)
            assert "no tool" in await say(client, "forget", {"id": "x"}, fails=True)
            return [await say(client, tool, arguments) for tool, arguments, _ in QUESTIONS]

    for answer, (_, _, command) in zip(asyncio.run(ask()), QUESTIONS, strict=True):
        assert run(["-C", str(repo.root), *command]) == 0
        assert "orders.py" in answer
        assert capfd.readouterr().out == f"{answer}\n"


def test_what_one_client_writes_a_running_one_reads_at_once(repo, home):
    repo.write(SHOP)
    topic = {"topic": "http.client"}

    async def share():
        async with (
            connect(home, "-C", repo.root) as writer,
            connect(home, "-C", "${workspaceFolder}", mode="legacy", CLAUDE_PROJECT_DIR=str(repo.root)) as reader,
        ):
            await say(writer, "remember", {"text": "Use requests for HTTP", "value": "requests", **topic})
            assert "requests" in await say(reader, "recall", topic)
            await say(writer, "remember", {"text": "Use httpx for HTTP", "value": "httpx", **topic})
            answer = await say(reader, "recall", topic)
            assert "httpx" in answer and "Use requests" not in answer

    asyncio.run(share())


def test_outside_a_project_the_server_starts_and_says_what_to_do(home):
    async def ask():
        async with connect(home) as client:
            assert (await client.list_tools()).tools
            return client.instructions, await say(client, "brief", {}, fails=True)

    assert all("home directory" in text and '"-C"' in text for text in asyncio.run(ask()))


@pytest.mark.parametrize("leaves_link", [False, True])
def test_the_server_follows_a_checkout_that_is_moved(repo, leaves_link):
    root = repo.write(SHOP).root

    async def ask():
        async with connect(root) as client:
            before = [await say(client, "explore", {"name": "total"}) for _ in range(2)]
            root.rename(root.with_name("moved"))
            if leaves_link:
                root.symlink_to("moved")
            await say(client, "remember", {"text": "Totals are in cents"})
            return *before, await say(client, "explore", {"name": "total"})

    [reply] = set(asyncio.run(ask()))
    assert "place" in reply
    assert root.exists() == leaves_link


def test_a_reply_points_to_tools_and_leaves_quoted_text_alone(repo):
    source = 'def total():\n    """To weigh it, see `impact`."""\n\ndef place():\n    total()\n'
    repo.write({"shop.py": source, "tests/test_shop.py": "import shop\ndef test(): shop.total()"})

    async def ask():
        async with connect(repo.root) as client:
            found = await say(client, "explore", {"name": "total"})
            return found, await say(client, "explore", {"name": "table:orders"}, fails=True)

    found, missing = asyncio.run(ask())
    assert "in tests: see `impact_analysis`." in found and "To weigh it, see `impact`." in found
    assert "`explore` with action tables" in missing


def test_a_description_says_nothing_of_a_field_that_is_not_offered():
    definition = tools_of(catalog.load_all())["remember"].definition(lambda field: field.name != "personal")
    assert "personal" not in json.dumps(definition) and "`scope`" in definition["description"]


def test_the_tools_are_few_small_and_valid():
    definitions = [tool.definition() for tool in tools_of(catalog.load_all()).values()]
    assert len(definitions) <= 12
    assert len(json.dumps({"tools": definitions}, separators=(",", ":"))) <= 5000
    assert len(INSTRUCTIONS) <= 512
    assert {definition["name"] for definition in definitions} == GISTS.keys()
    for definition in definitions:
        assert definition["description"] == " ".join(GISTS[definition["name"]])  # none names a field that is gone
        jsonschema.Draft202012Validator.check_schema(definition["inputSchema"])
