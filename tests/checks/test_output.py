import json
import subprocess
import sys

from tenure.checks.output import annotation
from tenure.model.findings import Finding


def run(shop, *arguments):
    command = [sys.executable, "-m", "tenure", "check", *arguments]
    done = subprocess.run(command, cwd=shop.repo.root, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout


def test_the_exit_status_is_one_for_errors_in_every_form(shop):
    assert run(shop) == (0, "No findings.\n")
    shop.repo.write({"shop/a b#.py": "from shop.helpers import old_total\nold_total([])\nold_total([1])\n"})
    status, text = run(shop)
    assert status == 1
    assert text.startswith(
        "shop/a b#.py:2: error deprecated: shop/helpers.py::old_total is deprecated. Use total instead."
    )
    assert text.splitlines()[1] == "  also at shop/a b#.py:3"

    status, text = run(shop, "--format", "sarif")
    [sarif] = json.loads(text)["runs"]
    assert status == 1
    assert [each["locations"][0]["physicalLocation"] for each in sarif["results"]] == [
        {"artifactLocation": {"uri": "shop/a%20b%23.py"}, "region": {"startLine": line}} for line in (2, 3)
    ]
    assert {each["ruleId"] for each in sarif["results"]} <= {rule["id"] for rule in sarif["tool"]["driver"]["rules"]}


def test_stored_text_cannot_start_a_workflow_command_of_its_own(shop):
    shop.remember("100% banned\n::add-mask::x\n##[error]y", pattern="eval($$$)")
    shop.repo.write({"a.py": "eval('1')\n"})
    [line] = shop.tenure.check(format="github").render().splitlines()
    assert line.startswith("::error file=a.py,line=1,title=Tenure%3A banned-pattern::This matches")
    assert "100%25 banned" in line


def test_an_annotation_is_escaped():
    finding = Finding(path="a,b:c.py", line=1, level="note", rule="stale-fact", message="5%\r\nx")
    assert annotation(finding) == "::notice file=a%2Cb%3Ac.py,line=1,title=Tenure%3A stale-fact::5%25%0D%0Ax"
