"""Work that outlasts a client's patience, or the client itself."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil
import pytest
from mcp import Client

from tenure.mcp.calls import Calls
from tenure.mcp.server import build_server
from tenure.operations.declare import operation
from tenure.repo.project import find_project


@dataclass(frozen=True)
class Nothing:
    """Takes long."""


@dataclass(frozen=True)
class Said:
    text: str

    def render(self):
        return self.text


class Slow:
    """An operation that reports each stage when it is let, and counts its runs."""

    def __init__(self, repo, effect, patience):
        self.runs = 0
        self.go = threading.Semaphore(0)
        self.calls = Calls(lambda: find_project(repo.root), patience)
        self.server = build_server([operation("slow", Nothing, tool="slow", effect=effect)(self.run)], self.calls)

    def run(self, workspace, request):
        self.runs += 1
        for stage, done in (("Reading", 900), ("Linking", 5)):
            workspace.progress(stage, done, 1000)
            assert self.go.acquire(timeout=20)
        workspace.warn("a.py is damaged")
        return Said(f"run {self.runs}")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_progress_only_rises_across_stages(repo, mode):
    slow = Slow(repo, "reads", patience=20)
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))
        slow.go.release()

    async def call():
        async with Client(slow.server, mode=mode) as client:
            return await client.call_tool("slow", {}, progress_callback=hear)

    assert asyncio.run(call()).content[0].text == "run 1\nWarning: a.py is damaged"
    assert [message for _, message in heard] == ["Reading: 900 of 1,000", "Linking: 5 of 1,000"]
    assert heard[0][0] < heard[1][0]


@pytest.mark.parametrize(("effect", "runs"), [("writes", 1), ("reads", 2)])
def test_an_overdue_call_is_answered_and_its_repeat_neither_writes_twice_nor_reads_stale(repo, effect, runs):
    slow = Slow(repo, effect, patience=0.5)

    async def call():
        async with Client(slow.server) as client:
            for _ in range(2):
                early = await client.call_tool("slow", {})
                assert early.is_error and "Repeat this call" in early.content[0].text
            assert "Reading: 900 of 1,000" in early.content[0].text
            assert slow.runs == 1
            slow.go.release(4)
            await asyncio.wrap_future(slow.calls._jobs[0].reply)
            return await client.call_tool("slow", {})

    assert asyncio.run(call()).content[0].text.startswith(f"run {runs}")


@pytest.mark.parametrize("meanwhile", ["another write", "time passes"])
def test_an_overdue_write_that_was_not_repeated_does_not_answer_a_later_call(repo, meanwhile, monkeypatch):
    slow = Slow(repo, "writes", patience=0.5)
    write = operation("slow", Nothing, effect="writes")(slow.run)
    other = operation("other", Nothing, effect="writes")(lambda workspace, request: Said("done"))

    async def ignore(*_):
        pass

    async def call():
        assert "Repeat this call" in (await slow.calls.answer(write, {}, ignore)).text
        slow.go.release(4)
        await asyncio.wrap_future(slow.calls._jobs[0].reply)
        slow.calls._patience = 20
        if meanwhile == "another write":
            await slow.calls.answer(other, {}, ignore)
        else:
            monkeypatch.setattr("tenure.mcp.calls._REPLY_KEPT", 0)
        return await slow.calls.answer(write, {}, ignore)

    assert asyncio.run(call()).text.startswith("run 2")


STUCK_SERVER = """
import dataclasses, os, time
from tenure.cli import main
from tenure.graph.workers import Workers
from tenure.operations import catalog, declare

def stuck(workspace, request):
    workers = Workers()
    (worker,) = workers.map(eval, ["__import__('os').getpid()"], 1)
    os.write(2, b"%d\\n" % worker)
    time.sleep(60)

catalog.load_all = lambda: [declare.operation("stuck", dataclasses.make_dataclass("Nothing", []), tool="stuck")(stuck)]
main()
"""


@pytest.mark.parametrize("ending", ["closes the pipe", "terminates it"])
def test_no_process_outlives_the_client(repo, ending):
    if ending == "terminates it" and os.name == "nt":
        pytest.skip("Windows has no SIGTERM to catch")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", STUCK_SERVER, "mcp"], cwd=repo.root, text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        assert "result" in json.loads(server.stdout.readline())
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "stuck"})
        worker = psutil.Process(int(server.stderr.readline()))
        if ending == "terminates it":
            server.send_signal(signal.SIGTERM)
            server.wait(timeout=15)
        assert "Traceback" not in server.communicate(timeout=15)[1]
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.time() < worker.create_time() + 30
            time.sleep(0.05)
