"""Names in rule files that the project once defined, and that its code no longer has anywhere."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tenure.checks.drift.mentions import Mention
from tenure.checks.drift.past import Past
from tenure.checks.novelty import find_words
from tenure.model.facts import plain
from tenure.model.findings import Finding
from tenure.model.graph import Symbol
from tenure.repo import past as history

_NAME = re.compile(r"(?:[\w./-]+\.\w+::?)?[@<]?((?:[A-Za-z_$][\w$]*\.)*[A-Za-z_$][\w$]*)(\(.*\))?(?: ?/?>)?")
_COMPOUND = re.compile(r"[a-zA-Z\d]_[a-zA-Z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|^_[a-z]")
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", "rules")
_RECENT_COMMITS = 100
_MOST_FILES = 30


def missing_symbols(past: Past, mentions: Sequence[Mention]) -> Iterator[Finding]:
    named = [(mention, word) for mention in mentions if not mention.is_history for word in _names(mention)]
    absent = _absent(past, {word for _, word in named if not past.graph.named(word)})
    named = [(mention, word) for mention, word in named if word in absent]
    if not named or not past.diff.commit:
        return
    recent: list[tuple[str, str]] | None = None
    for mention, word in named:
        commit = past.written(mention, word)[0]
        paths = history.files_with(past.project, commit, [word])
        found = _defined(past, word, ((path, past.blob_ids(commit).get(path, "")) for path in paths))
        if not found and not mention.is_warned_off:
            # It may have gone shortly before the rule was written.
            recent = history.recently_lost(past.project, sorted(absent), _RECENT_COMMITS) if recent is None else recent
            found = _defined(past, word, recent)
        if found:
            path, symbol = found
            now = _successor(past, path, symbol)
            remedy = f"It is now {plain(now)}." if now else "Update or delete the mention."
            yield mention.finding(
                "missing-symbol", f"{plain(word)} is no longer defined; it was in {plain(path)}. {remedy}"
            )


def _names(mention: Mention) -> list[str]:
    """The parts of a name that could be no ordinary word."""
    name = _NAME.fullmatch(mention.text) if mention.form == "code" else None
    parts = name[1].split(".") if name else []
    if not name or (len(parts) > 1 and re.fullmatch(r"[cm]?[jt]sx?|pyi?|md|json|ya?ml|toml|sh|txt", parts[-1])):
        return []
    return [part for part in parts if _COMPOUND.search(part) or (part == parts[-1] and name[2]) or part.istitle()]


def _absent(past: Past, words: set[str]) -> set[str]:
    """Those that no code or setting has, in a string or a file's name either."""
    for path in past.present:
        if not words:
            break
        if not path.endswith(_PROSE):
            text = past.diff.read(path)
            words = words - {word for word in words if word in path or find_words(word)(path, text)}
    return words


def _defined(past: Past, word: str, blobs: Iterable[tuple[str, str]]) -> tuple[str, Symbol] | None:
    sources = [(path, blob) for path, blob in blobs if past.graph.is_source(path) and not past.graph.is_test(path)]
    for path, blob in sources[:_MOST_FILES]:
        text = past.text(blob)
        for symbol in past.diff.symbols(path, text) if word in text else ():
            if symbol.id.rpartition(".")[2] == word:
                return path, symbol
    return None


def _successor(past: Past, path: str, old: Symbol) -> str | None:
    """The one symbol that has the same body under another name."""
    alike = past.graph.with_fingerprint(old.fingerprint) if old.last_line > old.line else []
    alike = [each for each in alike if each.path == path] or alike
    return alike[0].id if len(alike) == 1 else None
