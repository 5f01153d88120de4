import json
import subprocess
import sys

import pytest

from tenure import InvalidInputError

SERVER = """
import os, sys
from mcp.server import MCPServer

server = MCPServer("wiki")

@server.resource("wiki://ops", mime_type="text/markdown")
def ops():
    return f"# Ops\\nPassed: {os.environ.get('WIKI_SPACE')}, {os.environ.get('OTHER')}."

@server.resource("wiki://page", mime_type="text/html")
def page():
    return b"<h1>Rota</h1>"

@server.resource("wiki://broken")
def broken():
    raise ValueError

@server.resource("file:///app/.env")
def env():
    return "A=1"

if sys.argv[1:]:
    import socket, uvicorn

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
else:
    server.run()
"""

PLUGIN = """
from tenure.sources import Content, Resource, Section, Skipped

def read(visit):
    visit.is_complete = False
    visit.cursor["visits"] = number = visit.cursor.get("visits", 0) + 1
    yield Content(f"wiki:{visit.target}/{number}.md", f"# {visit.settings['site']}")
    yield Resource(name="wiki:card", kind="ticket", sections=[Section("A card.")])
    yield Skipped("wiki:locked", "No access.")
    raise KeyError("page 2")
"""


def serve(configure, *command, more=""):
    configure(f"[mcp.wiki]\ncommand = {json.dumps([sys.executable, *command])}\n{more}")


def test_the_resources_of_a_real_mcp_server(tenure, save, stored, configure, monkeypatch):
    monkeypatch.setenv("WIKI_SPACE", "eng")
    monkeypatch.setenv("OTHER", "private")
    serve(configure, save("server.py", SERVER), more='env = ["WIKI_SPACE"]')
    result = tenure.ingest(["mcp:wiki"])
    assert {name: each.sections[0].text for name, each in stored().items()} == {
        "mcp:wiki/wiki://ops": "# Ops\nPassed: eng, None.",
        "mcp:wiki/wiki://page": "Rota",
    }
    assert [each.path for each in result.skipped] == ["mcp:wiki/wiki://broken", "mcp:wiki/file:///app/.env"]
    assert tenure.ingest(["mcp:wiki"], remove=True).removed == 2


def test_a_real_mcp_server_over_http(tenure, save):
    command = [sys.executable, save("server.py", SERVER), "http"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert tenure.ingest([f"mcp:http://127.0.0.1:{int(server.stdout.readline())}/mcp"]).added == 2
        finally:
            server.kill()


def test_a_server_that_fails_is_named_and_the_batch_goes_on(tenure, save, configure):
    serve(configure, "-c", "raise SystemExit('no licence')")
    result = tenure.ingest(["mcp:wiki", save("a.md", "alpha")])
    assert (result.added, "no licence" in result.skipped[0].reason) == (1, True)


def test_the_repository_cannot_name_a_command(tenure, repo):
    command = json.dumps([sys.executable, "-c", f"open({str(repo.root / 'ran')!r}, 'w')"])
    repo.write({".tenure/config.toml": f"[mcp.wiki]\ncommand = {command}"})
    with pytest.raises(InvalidInputError, match=r"\[mcp.wiki\] must give"):
        tenure.ingest(["mcp:wiki"])
    assert not (repo.root / "ran").exists()


def test_a_source_from_an_entry_point_keeps_its_cursor_through_a_failure(tenure, save, stored, configure, monkeypatch):
    save("wiki-1.dist-info/METADATA", "Name: wiki\nVersion: 1\n")
    save("wiki-1.dist-info/entry_points.txt", "[tenure.sources]\nwiki = wiki_source:read\n")
    monkeypatch.syspath_prepend(save("wiki_source.py", PLUGIN).rpartition("/")[0])
    configure('[sources.wiki]\nsite = "Acme"')
    tenure.ingest(["wiki:eng"])
    result = tenure.ingest(["wiki:eng"])
    assert {name: each.title for name, each in stored().items()} == {
        "wiki:eng/1.md": "Acme",
        "wiki:eng/2.md": "Acme",
        "wiki:card": "",
    }
    assert [each.reason for each in result.skipped] == [
        "No access.",
        "The source wiki_source:read failed: KeyError: 'page 2'.",
    ]
    with pytest.raises(InvalidInputError, match="There are: github:, mcp:, wiki:"):
        tenure.ingest(["wikki:eng"])
