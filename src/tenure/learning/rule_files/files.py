"""Which files hold rules, and where each applies. A file is given once, however many links and includes lead to it."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tenure.languages import decoding
from tenure.model.errors import ProjectError
from tenure.model.front_matter import split_front_matter
from tenure.model.generated import without_generated
from tenure.repo.files import read_file
from tenure.repo.paths import linked_path
from tenure.repo.project import Project

LARGEST = 200_000

_RULE_FILE = re.compile(
    r"(?:(?P<folder>.*?)/)??(?:"
    r"(?:AGENTS|AGENTS\.override|CLAUDE|GEMINI|\.claude/CLAUDE|\.gemini/GEMINI|\.github/copilot-instructions)\.md"
    r"|\.cursorrules|\.windsurfrules|\.cursor/rules/.+\.mdc|\.(?:claude|windsurf|devin)/rules/.+\.md"
    r"|\.github/instructions/.+\.instructions\.md)"
)
_ENDINGS = (".md", ".mdc", "rules")
_SPECIMEN = re.compile(r"(?:^|/)(?:_*fixtures_*|testdata|templates?|evals?)/")
_GLOBS = re.compile(r"^(?:globs|paths|applyTo) ?:(.*(?:\n[ \t\]-].*)*)", re.MULTILINE)
_ALWAYS = re.compile(r"^(?:alwaysApply ?: *['\"]?true|trigger ?: *['\"]?always_on)", re.MULTILINE | re.IGNORECASE)
_GLOB = re.compile(r"""(?:\{[^{}]*\}|\[[^\]\["',\n]*\](?=/|\.)|[^\s,"'\[\]])+""")
_INERT = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_INCLUDE = re.compile(r"(?<![^\s(*])@([\w./-]{1,200}\.(?:mdc?|txt))\b")
_MOST_HOPS = 4


class RuleFile(NamedTuple):
    path: str
    text: str
    """What people wrote. Front matter and Tenure's own block are blank, so that lines keep their numbers."""
    scope: tuple[str, ...]
    """Globs. Empty for the whole project."""
    folder: str
    """The folder that it speaks of."""


def is_rule_file(path: str) -> bool:
    """Whether some agent reads its rules from this path."""
    return bool(path.endswith(_ENDINGS) and _RULE_FILE.fullmatch(path) and not _SPECIMEN.search(path))


def rule_files(project: Project, paths: Sequence[str], warn: Callable[[str], None] = lambda _: None) -> list[RuleFile]:
    """Those among the project's `paths`, and those that they include."""
    starts = sorted(filter(is_rule_file, paths), key=lambda path: (path.count("/"), path.startswith("."), path))
    listed = set(paths) if starts else set()
    texts: dict[str, str] = {}
    found: dict[str, RuleFile] = {}
    for start in starts:
        match = _RULE_FILE.fullmatch(start)
        folder = (match and match["folder"]) or ""
        scope: tuple[str, ...] | None = None
        reached = [(start, 0)]
        for written, hops in reached:
            path = linked_path(project, written)
            if path not in listed:
                continue
            if path not in texts:
                texts[path] = _read(project, path, warn)
            front, text = split_front_matter(texts[path])
            scope = _scope(front, folder) if scope is None else scope
            known = found.get(path, RuleFile(path, text, scope, folder))
            found[path] = known._replace(scope=known.scope and scope and tuple(dict.fromkeys(known.scope + scope)))
            if hops < _MOST_HOPS:
                seen = {each for each, _ in reached}
                reached += [(each, hops + 1) for each in dict.fromkeys(_included(path, text)) if each not in seen]
    return [file for file in found.values() if file.text.strip()]


def _read(project: Project, path: str, warn: Callable[[str], None]) -> str:
    try:
        content = read_file(project, path)
        if len(content) > LARGEST:
            raise ProjectError(f"larger than {LARGEST // 1000} kB")
        if b"\0" in content:
            raise ProjectError("it has NUL bytes, so save it as UTF-8")
    except ProjectError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            warn(f"The rules in {path} were not read: {error.problem}.")
        return ""
    return without_generated(decoded(content))


def decoded(content: bytes) -> str:
    return decoding.decoded(content).replace("\xa0", " ")


def _scope(front: str, folder: str) -> tuple[str, ...]:
    # Cursor's `globs: *.py` is not YAML, so no YAML parser will do.
    listed = None if _ALWAYS.search(front) else _GLOBS.search(front)
    words = _GLOB.findall(re.sub(r"\s#.*", "", listed[1])) if listed else []
    globs = [word.removeprefix("./").lstrip("/") for word in words if word not in ("-", "null", "~") and word[0] != "!"]
    if not globs or {"*", "**", "**/*"}.intersection(globs):
        return (f"{folder}/**",) if folder else ()
    anywhere = (glob if "/" in glob or (not folder and "*" in glob) else f"**/{glob}" for glob in globs)
    return tuple(glob if glob.startswith(f"{folder}/") else posixpath.join(folder, glob) for glob in anywhere)


def _included(path: str, text: str) -> Iterator[str]:
    # Where git cannot make a link, it writes a file that holds the link's target.
    names = [text] if re.fullmatch(r"[\w./-]{1,200}\.mdc?", text) else []
    names += _INCLUDE.findall(_INERT.sub(" ", text)) if "@" in text else []
    return (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names)
