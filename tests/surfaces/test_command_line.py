"""The command line, driven through operations that exist only here, so that each way of ending is reached."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import pytest

from tenure.cli.run import run
from tenure.cli.terminal import Terminal
from tenure.model.errors import AmbiguousNameError, InvalidInputError
from tenure.operations import catalog
from tenure.operations.declare import argument, operation, option
from tenure.operations.parameters import build_request
from tenure.operations.results import Export


@dataclass(frozen=True)
class EchoRequest:
    """Say it back."""

    source: str = argument("Where from.", name="from")
    names: Sequence[str] = argument("Some names.", ())
    depth: int = option("How deep.", 2, minimum=1, maximum=9)
    kinds: Sequence[Literal["calls", "imports"]] = option("Which.", (), flag="--kind")
    diff: str | None = option("Against what.", bare="HEAD")
    dry_run: bool = option("Change nothing.", False)


class Step(NamedTuple):
    from_: str
    at: datetime


@dataclass(frozen=True)
class Echo:
    request: EchoRequest
    steps: list[Step]
    _hidden: str = "x"

    @property
    def has_errors(self):
        return self.request.source == "findings"

    def render(self):
        return self.request.source


@operation("echo", EchoRequest)
def echo(workspace, request):
    faults = {
        "ambiguous": AmbiguousNameError("Two things are called that.", "Choose:", ["a.py::f", "b.py::f"]),
        "forbidden": PermissionError(13, "Permission denied", "a.py"),
        "bug": KeyError("x"),
    }
    if request.source in faults:
        raise faults[request.source]
    return Echo(request, [Step("a", datetime(2026, 1, 2, tzinfo=UTC))])


@pytest.fixture
def tenure(repo, monkeypatch, capsys):
    monkeypatch.setattr(catalog, "OPERATIONS", {"echo": "", "say echo": ""})
    monkeypatch.setattr(catalog, "load", lambda name: echo)
    return lambda *arguments: (run(["-C", str(repo.root), *arguments]), *capsys.readouterr())


def test_words_become_a_request_and_the_result_becomes_json(tenure):
    status, out, _ = tenure("echo", "a", "b", "c", "--kind", "calls", "--kind=imports", "--dry-run", "--diff", "--json")
    request = {"source": "a", "names": ["b", "c"], "depth": 2, "kinds": ["calls", "imports"], "diff": "HEAD"}
    assert status == 0
    assert json.loads(out) == {
        "request": request | {"dry_run": True},
        "steps": [{"from": "a", "at": "2026-01-02T00:00:00Z"}],
    }


def test_a_subcommand_runs(tenure):
    assert tenure("say", "echo", "hi") == (0, "hi\n", "")


def test_findings_exit_with_one(tenure):
    assert tenure("echo", "findings")[0] == 1


def test_control_characters_are_spelt_out(tenure):
    assert tenure("echo", "é\x1b[2J\tb")[1] == "é\\x1b[2J\tb\n"


@pytest.mark.parametrize(
    ("arguments", "kind", "said"),
    [
        (["echo"], "invalid_input", "FROM"),
        (["ecko"], "invalid_input", "Did you mean 'echo'"),
        (["echo", "a", "--dept", "1"], "invalid_input", "--depth"),
        (["echo", "a", "--depth", "x"], "invalid_input", "integer"),
        (["echo", "a", "--depth", "0"], "invalid_input", "at least 1"),
        (["echo", "a", "--kind", "x"], "invalid_input", "calls, imports"),
        (["echo", "ambiguous"], "ambiguous_name", "b.py::f"),
        (["echo", "forbidden"], "storage", "a.py: Permission denied"),
    ],
)
def test_a_mistake_is_explained_in_text_and_in_json(tenure, arguments, kind, said):
    status, out, err = tenure(*arguments)
    assert (status, out) == (2, "")
    assert said in err and "Traceback" not in err
    status, out, _ = tenure(*arguments, "--json")
    error = json.loads(out)["error"]
    assert (status, error["type"]) == (2, kind)
    assert said in error["message"]


def test_a_bug_is_not_mistaken_for_findings(tenure):
    status, _, err = tenure("echo", "bug")
    assert status == 2 and "Traceback" in err


def test_help_describes_arguments_choices_and_defaults(tenure):
    status, out, _ = tenure("echo", "--help")
    assert status == 0
    assert all(part in out for part in ("FROM [NAMES]...", "Where from.", "default: 2", "calls, imports", "[DIFF]"))
    assert out.count("Where from.") == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"from": None}, "needs `from`"),
        ({"deep": 1}, "no argument 'deep'"),
        ({"from": 1}, "Give text"),
        ({"depth": True}, "whole number"),
        ({"depth": 1.5}, "whole number"),
        ({"depth": 10}, "at most 9"),
        ({"dry_run": "no"}, "true or false"),
        ({"names": [["a"]]}, "Give text"),
        ({"names": ["a"] * 1001}, "at most 1,000"),
        ({"from": "a" * 100_001}, "at most 100,000"),
        ({"from": "a\0"}, "character 2"),
        ({"from": "\udcff"}, "UTF-8"),
    ],
)
def test_a_bad_request_is_refused(arguments, said):
    with pytest.raises(InvalidInputError, match=said):
        build_request(echo, {"from": "a"} | arguments)


def test_what_agents_send_for_a_list_a_number_or_nothing_is_understood():
    request = build_request(echo, {"from": "a", "names": "one", "depth": 3.0, "diff": None, "kinds": []})
    assert request == EchoRequest("a", ("one",), depth=3)


def test_an_export_is_one_object_a_line():
    assert Export(iter([{"a": "\u2028"}, {"b": 1}])).render().splitlines() == ['{"a": "\\u2028"}', '{"b": 1}']


def test_without_a_terminal_progress_is_sparse_and_quick_work_is_silent(capsys):
    now = 0
    terminal = Terminal(lambda: now)
    for step in range(1000):
        now = step / 100
        terminal.progress("Reading", step, 1000)
    assert capsys.readouterr() == ("", "Reading: 100 of 1,000\nReading: 600 of 1,000\n")


ENDLESS = """
import dataclasses, itertools, signal
from tenure.cli import main
from tenure.operations import catalog, declare, results

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it ignored

def records(workspace):
    for number in itertools.count():
        workspace.progress("Counting", number, 10**9)
        yield {"number": number}

Nothing = dataclasses.make_dataclass("Nothing", [])
catalog.OPERATIONS["count"] = ""
catalog.load = lambda name: declare.operation(name, Nothing)(lambda workspace, _: results.Export(records(workspace)))
main()
"""


def start_endless(repo, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-c", ENDLESS, "count"], cwd=repo.root, **streams)


def test_an_export_streams_and_ends_quietly_when_its_reader_leaves(repo):
    with start_endless(repo) as process:
        assert process.stdout.readline() == b'{"number": 0}\n'
        process.stdout.close()
        assert process.wait() == 0
        assert b"Error" not in process.stderr.read()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal and SIGINT")
def test_a_terminal_gets_a_bar_and_its_cursor_back_after_ctrl_c(repo, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, device = os.openpty()
    with start_endless(repo, stdout=subprocess.DEVNULL, stderr=device) as process:
        os.close(device)
        shown = b""
        while "━".encode() not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"Interrupted." not in shown:
            shown += os.read(screen, 4096)
        assert process.wait() == 130
    os.close(screen)
    assert b"Traceback" not in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l")


def test_output_is_utf8_whatever_the_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = subprocess.run([sys.executable, "-m", "tenure", "日本"], capture_output=True, check=False)
    assert done.returncode == 2 and "日本" in done.stderr.decode()


def test_words_that_were_not_quoted_get_a_hint(capsys):
    assert run(["search", "where", "is", "it"]) == run(["brief", "add", "gifts"]) == 2
    errors = capsys.readouterr().err
    assert "several words in quotes" in errors and '`--task "add gifts"`' in errors


def test_the_list_of_commands_has_headings_and_cuts_no_summary_short(capsys):
    assert run(["--help"]) == 0
    listed = capsys.readouterr().out.partition("Getting started:")[2]
    assert "\nMemory:\n  remember" in listed and "...\n" not in listed
