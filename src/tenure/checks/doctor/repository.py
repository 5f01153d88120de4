"""Whether the project has what an agent needs in order to work safely."""

from collections.abc import Iterator

from tenure.briefing.wording import some
from tenure.checks.doctor.checkup import Check, Checkup, Problem
from tenure.learning.source import SLIGHT
from tenure.model.secrets import is_secret_file
from tenure.repo.history_objects import shallow_ends
from tenure.repo.refs import position


def _in_git(checkup: Checkup) -> Iterator[Problem]:
    if not checkup.project.git_dir:
        remedy = "Run `git init`, or move the project with `tenure adopt`."
        yield Problem("warning", "This is not a git repository, so nothing can be shared or undone.", remedy)


def _history(checkup: Checkup) -> Iterator[Problem]:
    checkup.need_git()
    if not position(checkup.project)[1]:
        yield Problem("note", "There is no commit to learn from.", "Commit the project.")
    elif shallow_ends(checkup.project):
        remedy = "Run `git fetch --unshallow`, then `tenure learn`."
        yield Problem("note", "This clone is shallow, so most of its history cannot be learned from.", remedy)
    else:
        for gap in checkup.memory.gaps:
            yield Problem("note", gap, "All the rest was learned from." if SLIGHT in gap else "Run `tenure learn`.")


def _manifests(checkup: Checkup) -> Iterator[Problem]:
    for manifest in checkup.manifests:
        for problem in manifest.problems:
            remedy = "Mend it: its commands and dependencies are unknown until then."
            yield Problem("warning", f"{problem.rstrip('.')}.", remedy, manifest.path)


def _test_command(checkup: Checkup) -> Iterator[Problem]:
    if not any(command.purpose == "test" for manifest in checkup.manifests for command in manifest.commands):
        remedy = "Add a `test` script to package.json, a `test` target to a Makefile, or pytest to pyproject.toml."
        yield Problem("warning", "No test command is declared, so an agent has to guess how to check its work.", remedy)


def _tests(checkup: Checkup) -> Iterator[Problem]:
    graph = checkup.graph
    if any(map(graph.is_source, checkup.paths)) and not any(map(graph.holds_tests, checkup.paths)):
        yield Problem("warning", "There are no tests, so `impact` cannot say what to run.", "Add a first test.")


def _secret_files(checkup: Checkup) -> Iterator[Problem]:
    paths = [path for path in checkup.paths if is_secret_file(path) and not _is_fixture(path)]
    if paths:
        what = f"Named like a file of credentials, and not ignored by git: {some(paths, 4)}."
        yield Problem("note", what, "If one holds a secret, untrack it, add it to .gitignore and revoke it.", paths[0])


def _is_fixture(path: str) -> bool:
    return any(part in ("test", "tests", "__tests__", "fixtures", "testdata") for part in path.split("/")[:-1])


CHECKS = (
    Check("git-repository", _in_git),
    Check("history", _history),
    Check("manifests", _manifests),
    Check("test-command", _test_command),
    Check("tests", _tests),
    Check("secret-files", _secret_files),
)
