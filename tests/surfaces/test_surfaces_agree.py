"""The command line, the Python API and the reference all follow the declarations."""

import inspect
import json
import keyword
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import tenure
from tenure.cli.run import run
from tenure.operations import catalog
from tenure.operations.parameters import parameters_of


@pytest.mark.parametrize("name", catalog.OPERATIONS)
def test_each_operation_is_a_described_command_and_a_method(name, capsys):
    operation = catalog.load(name)
    assert operation.name == name
    assert not operation.summary.startswith(f"{operation.request.__name__}("), "The request needs a docstring."
    assert run([*name.split(), "--help"]) == 0
    assert operation.summary.split()[0] in capsys.readouterr().out
    method = getattr(tenure.Tenure, name.replace(" ", "_") + "_" * keyword.iskeyword(name))
    assert method.__doc__ == operation.description
    assert set(inspect.signature(method).parameters) == {"self", *(each.field for each in parameters_of(operation))}


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run `make reference`."


def test_the_api_gives_what_the_command_line_prints(repo, capsys):
    project = tenure.Tenure(repo.write({"a.py": "def f():\n    g()\n\ndef g(): ...\n"}).root)
    project.remember("Use requests for HTTP", topic="http.client", value="requests")
    written = project.remember("Use httpx for HTTP", topic="http.client", value="httpx")
    assert [fact.value for fact in written.superseded] == ["requests"]
    assert [step.id for step in project.path("f", "g").steps] == ["a.py::f", "a.py::g"]
    run(["-C", str(repo.root), "recall", "--topic", "http.client", "--json"])
    assert json.loads(capsys.readouterr().out) == tenure.to_json(project.recall(topic="http.client"))
    with pytest.raises(tenure.InvalidInputError, match="`kind`"):
        project.remember("x", kind="rumour")


def test_a_command_imports_no_other_operation_and_nothing_heavy(repo):
    repo.write({"a.py": "def f(): ..."})
    script = "import sys; from tenure.cli.run import run; assert run(['traverse', 'f']) == 0; print(*sys.modules)"
    for _ in ("builds the index", "finds it fresh"):
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True)
    unwanted = {"mcp", "pydantic", "rich", "tenure.api", "tenure.operations.brief", "tenure.operations.init"}
    assert not unwanted & set(printed.split())
