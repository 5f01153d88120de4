"""Commands that belong to no language: the targets of make and just, and scripts with conventional names."""

import re
from collections.abc import Iterator

from tenure.model.manifest import Command, Folder, Manifest, Purpose

_NAMES: dict[Purpose, tuple[str, ...]] = {
    "test": ("test", "tests"),
    "lint": ("lint", "check-format", "style"),
    "typecheck": ("typecheck", "type-check", "typing", "mypy"),
    "build": ("build",),
}
_RUNNERS = {"GNUmakefile": "make", "makefile": "make", "Makefile": "make", "justfile": "just", "Justfile": "just"}
BUILD_FILES = "|".join([*_RUNNERS, r"scripts?/(?:test|lint|typecheck|build)(?:\.sh)?"])


def read_manifest(folder: Folder) -> Manifest:
    commands: dict[Purpose, Command] = {}
    for command in (*_targets(folder), *_scripts(folder)):
        commands.setdefault(command.purpose, command)
    return Manifest(folder.locate(folder.marks[0].partition("/")[0]), commands=tuple(commands.values()))


def _targets(folder: Folder) -> Iterator[Command]:
    for file, runner in _RUNNERS.items():
        recipes = recipes_of(folder.text(file), runner)
        for purpose, names in _NAMES.items():
            for name in filter(recipes.__contains__, names):
                runs = " && ".join(recipes[name])
                # A recipe with variables says nothing until they are expanded.
                yield Command(purpose, f"{runner} {name}", "" if re.search(r"\$|\{\{|\\|#", runs) else runs)


def recipes_of(text: str, runner: str) -> dict[str, list[str]]:
    recipes: dict[str, list[str]] = {}
    recipe: list[str] = []
    for line in text.splitlines():
        if line[:1].isspace():
            if step := line.strip().lstrip("@-"):
                recipe.append(step)
        elif line and not line.startswith("#"):
            recipe = []
            # make puts several targets before the colon; just puts one, and then its parameters.
            if rule := re.match(r"([^:=]+)::?(?![:=])" if runner == "make" else r"@?([\w-]++)[^:]*:(?!=)", line):
                recipes |= dict.fromkeys(rule[1].split(), recipe)
    return recipes


def _scripts(folder: Folder) -> Iterator[Command]:
    for purpose in _NAMES:
        for script in folder.marks:
            if script.partition("/")[2].removesuffix(".sh") == purpose:
                yield Command(purpose, f"bash {script}" if script.endswith(".sh") else script)
