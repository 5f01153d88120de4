"""How many uses of each way of doing a thing one commit added or took away.

A note has, for `auth`, `errors` and `packages`, each name with the change in each file but tests and examples.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from tenure.graph.parts import ASIDE
from tenure.languages import language_of
from tenure.languages.language import Language
from tenure.languages.usage import Usage
from tenure.learning.patterns.names import checks_in, may_check
from tenure.learning.source import ReadBlob
from tenure.model.history import Commit, FileChange

LIBRARIES = {"http.client": "HTTP client", "logging": "logger", "orm": "ORM"}
"""The jobs whose library is a pattern, by topic."""

_LONGEST_LINE = 400


def note(commit: Commit, changes: Sequence[FileChange], blob: ReadBlob) -> dict[str, Any] | None:
    noted: dict[str, dict[str, dict[str, int]]] = {}
    for change in changes:
        path = change.path or change.old_path
        language = language_of(path)
        if not (language and language.usage) or language.is_test(path) or ASIDE.search(path):
            continue
        added = [line for hunk in change.hunks for line in hunk.added]
        removed = [line for hunk in change.hunks for line in hunk.removed]
        uses = Counter(_uses(added, language, language.usage()))
        uses.subtract(_uses(removed, language, language.usage()))
        for (part, name), by in uses.items():
            if by:
                noted.setdefault(part, {}).setdefault(name, {})[path] = by
    return noted or None


def _uses(lines: Sequence[str], language: Language, usage: Usage) -> Iterator[tuple[str, str]]:
    if not (text := "\n".join([line for line in lines if len(line) <= _LONGEST_LINE])):
        return
    yield from (("errors", name.rpartition(".")[2]) for name in usage.raised.findall(text))
    yield from (("packages", name) for name in libraries_in(text, language, usage))
    if hinted := "\n".join(filter(may_check, text.split("\n"))) if may_check(text) else "":
        # Telling code from comments costs more than finding that no name in a text is of interest.
        code = usage.definition.sub("", usage.code(text)) if checks_in(hinted) else ""
        yield from (("auth", key) for line in code.split("\n") for key in {key for _, key in checks_in(line)})


def libraries_in(text: str, language: Language, usage: Usage) -> set[str]:
    """The libraries for those jobs that a text imports, or uses without an import."""
    known = _by_import(language)
    wanted = [name for name in known if name in text]
    if not wanted:
        return set()
    taken = [f"{each.module}.{each.name}" for each in usage.imports(text)]
    taken += [f"{name}." for name in usage.built_in.findall(usage.code(text))] if usage.built_in else []
    # `log/slog` is not `log`.
    fitting = ([name for name in wanted if each.startswith((f"{name}.", f"{name}/"))] for each in taken)
    return {known[max(names, key=len)] for names in fitting if names}


@cache
def _by_import(language: Language) -> dict[str, str]:
    usage = language.usage() if language.usage else None
    names = [name for topic in LIBRARIES for name in usage.jobs.get(topic, ())] if usage else []
    return {package: name for name in names if usage for package in usage.import_names(name)}
