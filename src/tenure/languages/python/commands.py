"""Work out how a Python package is tested and linted: from what its task runners say, else from its tools."""

import configparser
import re
from collections.abc import Collection, Iterator
from typing import Any

from tenure.model.manifest import Command, Folder, Purpose, dig, strings

_PURPOSES: dict[Purpose, str] = {
    "test": r"py\.?test|(?<=-m )unittest|nose2|(\S*/)?runtests\.py|(\S*/)?manage\.py test",
    "lint": r"ruff check|flake8|pylint|(pre-commit|prek) run|(ruff format|black|isort)(?=.* --check)",
    "typecheck": r"mypy|(based)?pyright|(ty|pyrefly) check",
}
_LAUNCHER = r"((uv|poetry|pdm) run )?(python3? |coverage run )?(-m )?"
_LOCK_FILES = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run ", "Pipfile": "pipenv run "}
# The tool, which is also its table's name; its command; its own configuration files.
_TOOLS: tuple[tuple[str, Purpose, str, tuple[str, ...]], ...] = (
    ("pytest", "test", "pytest", ("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")),
    ("ruff", "lint", "ruff check .", ("ruff.toml", ".ruff.toml")),
    ("flake8", "lint", "flake8", (".flake8",)),
    ("black", "lint", "black --check .", ()),
    ("mypy", "typecheck", "mypy .", ("mypy.ini", ".mypy.ini")),
    ("pyright", "typecheck", "pyright", ("pyrightconfig.json",)),
)
_LONGEST_LINE = 500


def parse_ini(text: str) -> dict[str, dict[str, str]]:
    """The sections of setup.cfg or tox.ini."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        # The library's time grows with the square of a run of spaces.
        parser.read_string(re.sub(r"(?<=\S)[^\S\n]{2,}", " ", text))
    except configparser.Error as error:
        raise ValueError(" ".join(str(error).replace("'<string>'", "").split())) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def commands_of(
    folder: Folder, pyproject: dict[str, Any], setup_cfg: dict[str, Any], dependencies: Collection[str]
) -> tuple[Command, ...]:
    """The commands to type in this folder, the most direct first."""
    tox = folder.parse("tox.ini", parse_ini) or {}
    tool = dig(pyproject, dict, "tool")
    runner = next((run for above in folder.upwards() for lock, run in _LOCK_FILES.items() if above.has(lock)), "")
    found: dict[str, Command] = {}
    for place, written in (*_tox_ini_lines(tox), *_pyproject_lines(tool)):
        line = _without_placeholders(written) if len(written) <= _LONGEST_LINE else ""
        for purpose, pattern in _PURPOSES.items():
            if match := re.match(rf"{_LAUNCHER}(?P<tool>{pattern})(?= |$)", line):
                direct = (f"cd {place} && " if place else "") + ("" if match[1] else runner) + line
                found.setdefault(match["tool"], Command(purpose, direct))
    declared = {command.purpose for command in found.values()}
    sections = {name.removeprefix("tool:") for name in (*tool, *setup_cfg, *tox)}
    inferred = [
        Command("test", f"python {script}") for script in ("runtests.py", "tests/runtests.py") if folder.has(script)
    ]
    for name, purpose, line, files in _TOOLS:
        if name in sections or name in dependencies or folder.has(*files):
            # A path would override the files that the configuration names.
            inferred.append(Command(purpose, name if "files" in dig(tool, dict, name) else line))
    if not any(command.purpose == "test" for command in inferred):
        inferred += _test_command_by_layout(folder)
    if folder.has(".pre-commit-config.yaml"):
        inferred.append(Command("lint", f"{'prek' if 'prek' in dependencies else 'pre-commit'} run --all-files"))
    rest = [Command(purpose, runner + line) for purpose, line, _ in inferred if purpose not in declared]
    return (*found.values(), *rest)


def _test_command_by_layout(folder: Folder) -> list[Command]:
    if folder.has("manage.py"):
        return [Command("test", "python manage.py test")]
    pattern = re.compile(re.escape(f"{folder.path}/" if folder.path else "") + r"((?:(tests?)/)?test_\w+\.py)")
    tests = sorted((match[1], match[2]) for match in map(pattern.fullmatch, folder.project_files) if match)
    if not tests:
        return []
    if all("unittest" in (text := folder.text(name)) and "pytest" not in text for name, _ in tests[:5]):
        return [Command("test", "python -m unittest" + (f" discover -s {tests[0][1]}" if tests[0][1] else ""))]
    return [Command("test", "pytest")]


def _tox_ini_lines(tox: dict[str, dict[str, str]]) -> Iterator[tuple[str, str]]:
    """Each command, after the folder in which it runs."""
    for name in sorted((name for name in tox if name.startswith("testenv")), key=lambda name: name != "testenv"):
        settings = tox.get("testenv", {}) | tox[name]
        place = settings.get("changedir") or settings.get("change_dir", "")
        place = re.sub(r"^\{(toxinidir|tox_root)\}/?|^\.$", "", place)
        for line in tox[name].get("commands", "").replace("\\\n", " ").splitlines():
            # `factor: command` runs only in some environments, and a leading dash ignores failure.
            yield ("" if "{" in place else place), re.sub(r"^[\w!,{}-]+: |^- ?", "", line)


def _pyproject_lines(tool: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for environment in (dig(tool, dict, "tox", "env_run_base"), *dig(tool, dict, "tox", "env").values()):
        for words in dig(environment, list, "commands"):
            yield "", " ".join(strings(dig(words, list)))
    hatch = [dig(environment, dict, "scripts") for environment in dig(tool, dict, "hatch", "envs").values()]
    others = [dig(tool, dict, *keys) for keys in (("pdm", "scripts"), ("poe", "tasks"), ("taskipy", "tasks"))]
    for scripts in (*hatch, *others):
        for script in scripts.values():
            for line in strings([script, dig(script, str, "cmd"), *dig(script, list)]):
                yield "", line


def _without_placeholders(line: str) -> str:
    """A line of tox or hatch as it would be typed: defaults filled in, and arguments that need the runner dropped."""
    line = re.sub(r"\{env_?python\}", "python", line)
    line = re.sub(r"\{(?:toxinidir|tox_root)\}(/?)", lambda match: "" if match[1] else ".", line)
    line = re.sub(r"\{(?:posargs|args)(?::([^{}]*))?\}", r"\1", line)
    line = re.sub(r"(?: --?[\w-]+(?= \{))? \S*\{[^{}]*\}\S*", "", line)
    return "" if "{" in line or "}" in line else " ".join(line.split())
