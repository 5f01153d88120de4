"""A real MCP client, over HTTP."""

import asyncio
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tenure.repo.project import find_project


@asynccontextmanager
async def connected(served, base, token, mode="auto"):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{served.url}/v1/bases/{base}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_an_agent_remembers_and_recalls_in_each_generation_of_the_protocol(served, mode, version):
    async def session():
        async with connected(served, "shop", served.token("shop"), mode) as client:
            assert client.protocol_version == version
            written = await client.call_tool("remember", {"text": "Prices are in cents", "topic": "prices"})
            assert written.content[0].text.startswith("Remembered")
            assert "in cents" in (await client.call_tool("recall", {"topic": "prices"})).content[0].text
            wrong = await client.call_tool("recall", {"topik": "prices"})
            assert wrong.is_error and "no argument" in wrong.content[0].text
        async with connected(served, "billing", served.token("billing"), mode) as client:
            assert "cents" not in (await client.call_tool("recall", {})).content[0].text

    asyncio.run(session())
    assert [fact["topic"] for fact in served.call("shop", "recall")["facts"]] == ["prices"]


def test_tools_and_fields_follow_the_role_and_the_kind_of_base(serve, repo):
    served = serve(project=find_project(repo.root))

    async def offered(base, role):
        async with connected(served, base, served.token(base, role)) as client:
            listed = await client.list_tools()
            assert listed.cache_scope == "private"
            return {tool.name: set(tool.input_schema["properties"]) for tool in listed.tools}

    reader, writer, tree = (asyncio.run(offered(*x)) for x in (("shop", "read"), ("shop", "write"), ("local", "write")))
    assert "recall" in reader
    assert writer.keys() - reader.keys() == {"remember", "revise"}
    assert tree.keys() - writer.keys() == {"check", "generate_snapshot"}
    assert tree["impact_analysis"] - writer["impact_analysis"] == {"diff"}
    assert not {"personal", "session"} & tree["remember"]


def test_a_reply_names_another_tool_as_the_client_can_call_it(serve, repo):
    repo.write({"a.py": "def total(): ...\ntotal()\n", "test_a.py": "from a import total\ndef test_it(): total()\n"})
    served = serve(project=find_project(repo.root))

    async def callers():
        async with connected(served, "local", served.token("local", "read")) as client:
            return await client.call_tool("explore", {"name": "total", "callers": True})

    assert "`impact_analysis`" in asyncio.run(callers()).content[0].text
