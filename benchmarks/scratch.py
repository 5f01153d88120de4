"""A throwaway copy of a project, with a home of its own, so that a benchmark changes nothing that is the user's."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_NOT_SOURCE = shutil.ignore_patterns(".git", ".tenure", ".venv", "node_modules", "__pycache__", ".pytest_cache")
_LEADS_ELSEWHERE = ("GIT_", "XDG_", "TENURE_", "PYTEST_")


@dataclass(frozen=True)
class Scratch:
    root: Path
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_LEADS_ELSEWHERE)}
        kept.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program starts from bytecode
        homes = dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home))
        # With a model, an idle MCP server would download it and start to embed.
        return kept | homes | {"TENURE_HOME": str(self.home / "tenure"), "TENURE_MODEL": "none"}

    def run(self, *command: str | Path, variables: dict[str, str] | None = None) -> str:
        return run(*command, cwd=self.root, env=self.environment | (variables or {}))

    def add(self, project: Path, folder: str = "") -> None:
        if not project.is_dir():
            sys.exit(f"{project} is not a folder. Name an unpacked project.")
        shutil.copytree(project, self.root / folder, symlinks=True, ignore=_NOT_SOURCE, dirs_exist_ok=True)

    def commit(self) -> None:
        """Put the copy in git, where projects live."""
        settings = ("user.name=benchmark", "user.email=benchmark@example.invalid", "gc.auto=0", "maintenance.auto=0")
        git = ["git", *(part for setting in settings for part in ("-c", setting))]
        self.run(*git, "init", "--quiet")
        self.run(*git, "add", "--all")
        self.run(*git, "commit", "--quiet", "--message", "Add the project")


@contextmanager
def copy_of(project: Path, folder: str = "") -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="tenure-benchmark-") as name:
        scratch = Scratch(Path(name).resolve() / "project", Path(name).resolve() / "home")
        scratch.home.mkdir()
        scratch.add(project, folder)
        yield scratch


@contextmanager
def clone_of(repository: Path, commit: str) -> Iterator[Scratch]:
    """With its history, at a commit. It borrows the repository's objects, and writes nothing there."""
    with tempfile.TemporaryDirectory(prefix="tenure-benchmark-") as name:
        scratch = Scratch(Path(name).resolve() / "project", Path(name).resolve() / "home")
        scratch.home.mkdir()
        run("git", "clone", "--quiet", "--shared", "--no-checkout", repository, scratch.root)
        scratch.run("git", "checkout", "--quiet", "--detach", commit)
        yield scratch


def run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    """The command's output. A failure ends the benchmark, because a failed run is not a measurement."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        shown = " ".join(map(str, command))
        sys.exit(f"`{shown}` exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def tenure_program() -> str:
    """The `tenure` that is installed beside this Python."""
    program = shutil.which("tenure", path=sysconfig.get_path("scripts"))
    return program or sys.exit(f"Tenure is not installed for {sys.executable}. Run `pip install .` first.")


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_table(*rows: list[str]) -> None:
    """Print Markdown. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")
