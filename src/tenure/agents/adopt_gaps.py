"""What a prototype has of what a lasting project needs, and what it lacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tenure.briefing.identity import README
from tenure.graph import Graph
from tenure.languages.manifests import read_manifests
from tenure.learning.rule_files.files import is_rule_file
from tenure.repo.files import read_file
from tenure.repo.project import Project
from tenure.repo.sandbox import text_of

_LOCK_FILE = re.compile(r"(?:^|/)(?:[^/]*(?:\.lockb?|-lock\.json|-lock\.yaml)|go\.sum|requirements[^/]*\.txt)$")
_STYLE = re.compile(r"\.(?:css|scss|sass|less|vue|svelte|html)$")
_INTERFACE = re.compile(rf"{_STYLE.pattern}|\.[jt]sx$")
_TOKEN_FILE = re.compile(r"\.tokens(?:\.json)?$")
_CUSTOM_PROPERTY = re.compile(r"(?<![\w-])--[\w-]{1,80}\s*:")


@dataclass(frozen=True)
class Inventory:
    tests: list[str]
    tokens: list[str]
    conventions: list[str]


def inventory(sandbox: Project, paths: Sequence[str]) -> Inventory:
    def has_tokens(path: str) -> bool:
        if path.endswith(".json"):
            return bool(_TOKEN_FILE.search(path)) or '"$value"' in (text_of(sandbox.root / path) or "")
        is_style = _STYLE.search(path)
        return bool(
            _TOKEN_FILE.search(path) or (is_style and _CUSTOM_PROPERTY.search(text_of(sandbox.root / path) or ""))
        )

    return Inventory(*(list(filter(test, paths)) for test in (Graph.holds_tests, has_tokens, is_rule_file)))


def gaps(sandbox: Project, paths: Sequence[str], found: Inventory, *, has_facts: bool) -> Iterator[tuple[str, str]]:
    """Each thing that is missing, with its remedy."""
    manifests = read_manifests(paths, lambda path: read_file(sandbox, path))
    if not found.tests:
        yield "tests", "Add one for what the prototype has shown to work."
    if not any(command.purpose == "test" for manifest in manifests for command in manifest.commands):
        yield "a test command", "Declare one in package.json, pyproject.toml or a Makefile."
    if any(map(Graph.is_source, paths)) and not any(manifest.language for manifest in manifests):
        yield "a manifest", "List the dependencies in package.json or pyproject.toml."
    elif any(manifest.dependencies for manifest in manifests) and not any(map(_LOCK_FILE.search, paths)):
        yield "a lock file", "Install the dependencies once, and commit the versions."
    if not any(map(README.fullmatch, paths)):
        yield "a README", "Say what it is and how to run it."
    if not found.tokens and any(map(_INTERFACE.search, paths)):
        yield "design tokens", "Name the colours and sizes, as CSS custom properties or in a W3C tokens file."
    if not found.conventions:
        yield "convention files", "Run `tenure sync`."
    if not has_facts:
        yield "memory", "Record what the prototype settled with `tenure remember`."
