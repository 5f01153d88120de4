"""Install Tenure from a wheel and from git, as a user would, and run it away from the checkout.

The wheel holds the working tree; the git URL gives the last commit.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SAMPLE = {
    "pyproject.toml": '[project]\nname = "sample"\n',
    "shop/prices.py": "def total():\n    return 1\n",
    "shop/orders.py": "from shop.prices import total\n\ndef place():\n    return total()\n",
    "web/cart.ts": "export function add() {}\nexport function refill() { add() }\n",
}
IS_TYPED = (
    "import importlib.resources as r; from tenure import Tenure; assert (r.files('tenure') / 'py.typed').is_file()"
)
# The page must work from what is installed: each file that it names is there, and so is the licence of the library.
HAS_PAGE = """
import importlib.resources, re
page = importlib.resources.files('tenure.server.page')
assert (page / 'assets/vendor/dagre/LICENSE').is_file()
named = [page / name for name in re.findall(r'"(assets/[^"]+)"', (page / 'index.html').read_text('utf-8'))]
for file in named:
    for name in re.findall(r'(?:from |import[(])"([.][^"]+[.]js)"', file.read_text('utf-8')):
        if (found := (file.parent / name).resolve()) not in named:
            named.append(found)
assert any(file.name == 'dagre.esm.js' for file in named), named
"""


def check(source: str, scratch: Path) -> None:
    venv.create(scratch / "venv", with_pip=True)
    programs = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")
    project = scratch / "project"
    for name, text in SAMPLE.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    environment = os.environ | {"TENURE_HOME": str(scratch / "home"), "PYTHONPATH": "", "TENURE_MODEL": "none"}

    def run(program: str, *arguments: str, stdin: str = "") -> str:
        command = [str(programs / program), *arguments]
        return subprocess.check_output(command, input=stdin, cwd=project, env=environment, encoding="utf-8")

    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", source)
    run("python", "-c", IS_TYPED)
    run("python", "-c", HAS_PAGE)
    run("tenure", "remember", "Amounts are whole cents")
    brief = run("tenure", "brief")
    assert "sample" in brief and "Amounts are whole cents" in brief, brief
    for name, caller in (("total", "shop/orders.py::place"), ("add", "web/cart.ts::refill")):
        dependents = json.loads(run("tenure", "impact", name, "--json"))["dependents"]
        assert caller in [dependent["id"] for dependent in dependents], dependents
    run("tenure", "mcp")
    start = json.dumps({"session_id": "one", "cwd": str(project), "hook_event_name": "SessionStart"})
    assert "Amounts are whole cents" in run("tenure-hook", "claude", "session-start", stdin=start)
    assert "fix-bug" in run("tenure", "prompt")
    assert "shop/prices.py" in run("tenure", "search", "total")
    print(f"Installed and ran {source}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", scratch / "dist", CHECKOUT], check=True)
        (wheel,) = (scratch / "dist").glob("*.whl")
        check(str(wheel), scratch / "wheel")
        check(f"git+{CHECKOUT.as_uri()}", scratch / "git")


if __name__ == "__main__":
    main()
