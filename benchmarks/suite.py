"""Install a project in a virtual environment of its own, and run its pytest suite."""

import argparse
import os
import subprocess
import venv
from dataclasses import dataclass
from pathlib import Path

from scratch import Scratch, progress, run

PLUGINS = Path(__file__).resolve().parent / "callgraph"


@dataclass(frozen=True)
class Suite:
    scratch: Scratch
    python: Path

    def run(
        self, plugin: str, variables: dict[str, str], timeout: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run everything under tests/ with one of the plugins in callgraph/, which `variables` configure."""
        # Bytecode is checked by size and whole seconds, so it can outlive a quick edit.
        fixed = {"PYTHONPATH": str(PLUGINS), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
        pytest = [str(self.python), "-m", "pytest", "tests", "-q", "--tb=no", "-p", "no:cacheprovider", "-p", plugin]
        return subprocess.run(
            [*pytest, "--continue-on-collection-errors"],
            cwd=self.scratch.root,
            env=self.scratch.environment | fixed | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, help="an unpacked project whose tests/ stay off the network")
    parser.add_argument("--needs", nargs="+", default=[], metavar="REQUIREMENT", help="what its tests need installed")
    parser.add_argument("--venv", type=Path, help="keep the virtual environment here (default: a temporary one)")


def install(scratch: Scratch, needs: list[str], folder: Path | None) -> Suite:
    """Install the scratch copy in editable mode, with pytest and `needs`."""
    folder = (folder or scratch.home / "venv").absolute()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    progress(f"Installing the project in {folder}")
    if not python.exists():
        venv.create(folder, with_pip=True)
    run(python, "-m", "pip", "install", "--disable-pip-version-check", "--editable", scratch.root, "pytest", *needs)
    return Suite(scratch, python)
