"""The README's `console` examples are run, in order, and print what it says that they print."""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[1]
ID = re.compile(r"(?<=\[)[0-9a-z]{12}\b")


def steps():
    """Each command with its output, in which `...` stands for any text."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", (ROOT / "README.md").read_text(encoding="utf-8"))
    return [step.partition("\n")[::2] for block in blocks for step in re.split(r"(?m)^\$ ", block)[1:]]


def test_the_examples_print_what_is_shown(tmp_path):
    folder = tmp_path / "tenure"
    shutil.copytree(ROOT / "examples", folder / "examples")
    environment = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    assert len(steps()) > 5
    for command, shown in steps():
        script = f"{command}\nstatus=$?; pwd; exit $status"
        done = subprocess.run(["sh", "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
        *lines, folder = done.stdout.splitlines(keepends=True)
        folder, printed = folder.strip(), "".join(lines)
        assert done.returncode == 0, f"{command}\n{printed}{done.stderr}"
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        is_as_shown = doctest.OutputChecker().check_output(ID.sub("ID", shown), ID.sub("ID", printed), flags)
        assert is_as_shown if shown else printed or "tenure" not in command, f"{command}\n{printed}"


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    broken = []
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`(?!\])", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
