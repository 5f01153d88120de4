"""Code as ast-grep reads it: patterns, and comments."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from tenure.checks.apart import apart
from tenure.repo.files import list_files
from tenure.repo.project import Project

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SUFFIXES = {
    "python": "py pyi",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "javascript": "js jsx mjs cjs",
    "css": "css",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs",
    "c": "c",
    "cpp": "cc cpp cxx h hpp",
    "ruby": "rb",
    "php": "php",
    "swift": "swift",
    "scala": "scala",
}
_GRAMMARS = {suffix: grammar for grammar, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_COMMENTS = {
    "rust": ("line_comment", "block_comment"),
    "java": ("line_comment", "block_comment"),
    "kotlin": ("line_comment", "multiline_comment"),
    "swift": ("comment", "multiline_comment"),
    "scala": ("comment", "block_comment"),
}
"""The kinds of node that are comments, in the grammars that do not call them all `comment`."""
_USUAL = ("python", "typescript", "tsx")

_SECONDS = 5
"""Of processor time, for one search of a large file."""
_SMALL = 100_000
"""Characters in which any search ends soon. Its time grows with the square of a line's length."""
_SHALLOW = 10_000
"""Characters that cannot nest deeply enough to overflow the stack, when a repeated variable compares two nodes."""

_VARIABLE = re.compile(r"\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*")
_QUOTED = re.compile(r"""\\.|(["'`])(?>\\.|(?!\1).)*+\1""")
# A pattern may be the head or a clause of something. In one of these places it must be whole, and match itself.
_PLACES = (
    "%s",
    "%s;",
    "%s\n    pass",
    "%s:\n    pass",
    "%s {}",
    "%s\ndef f(): pass",
    "%s class C {}",
    "try: pass\n%s\n    pass",
    "class C { void f() { %s; } }",
    "void f() { %s; }",
    "func f() { %s }",
    "<?php %s;",
    "a { %s }",
)


def grammar_of(path: str) -> str | None:
    return _GRAMMARS.get(path.rpartition(".")[2].lower())


@lru_cache(maxsize=8)
def _parse(text: str, grammar: str) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(text, grammar).root()


@lru_cache(maxsize=64)
def without_comments(path: str, text: str) -> str:
    """The text with its comments blanked, so that the rest keeps its place. As it is, if that takes too long."""
    if not (grammar := grammar_of(path)):
        return text
    return _blanked(text, grammar) if len(text) <= _SMALL else apart(_SECONDS, _blanked, text, grammar) or text


def _blanked(text: str, grammar: str) -> str:
    kept, at = [], 0
    for node in _parse(text, grammar).find_all(any=[{"kind": kind} for kind in _COMMENTS.get(grammar, ("comment",))]):
        start, end = (place := node.range()).start.index, place.end.index
        if start >= at:  # a comment may hold another
            kept += [text[at:start], re.sub(r".", " ", text[start:end])]
            at = end
    return "".join([*kept, text[at:]])


@lru_cache(maxsize=16)
def matches(pattern: str, path: str, text: str) -> list[int] | None:
    """The offset of each match of a pattern, in a language in which it means something. None if it takes too long."""
    grammar = grammar_of(path)
    if not (grammar and all(word in text for word in _fixed_words(pattern)) and is_usable(pattern, grammar)):
        return []
    named = [name for name in _VARIABLE.findall(pattern) if name != "$$$"]
    if len(text) <= (_SMALL if len(set(named)) == len(named) else _SHALLOW):
        return _offsets(pattern, text, grammar)
    return apart(_SECONDS, _offsets, pattern, text, grammar)


def _offsets(pattern: str, text: str, grammar: str) -> list[int]:
    return [node.range().start.index for node in _parse(text, grammar).find_all(pattern=pattern)]


@lru_cache(maxsize=1024)
def _fixed_words(pattern: str) -> list[str]:
    return re.findall(r"\w+", _VARIABLE.sub(" ", pattern))


@lru_cache(maxsize=1024)
def is_usable(pattern: str, grammar: str) -> bool:
    """Whether some well-formed code matches the pattern, and not all does."""
    if not _VARIABLE.sub("", pattern).strip() or not _is_balanced(pattern):
        return False
    samples = {_VARIABLE.sub(lambda match: match[0].replace("$", "v"), pattern)}
    samples.add(_VARIABLE.sub(lambda match: "" if "$$$" in match[0] else match[0].replace("$", "v"), pattern))
    try:
        roots = (_parse(place % sample, grammar) for place in _PLACES for sample in sorted(samples))
        return any(root.find(pattern=pattern) and not root.find(kind="ERROR") for root in roots)
    except RuntimeError:  # it is not one piece of code
        return False


def _is_balanced(pattern: str) -> bool:
    """The parser would supply a missing bracket without a word."""
    bare = _QUOTED.sub("", pattern)
    return all(bare.count(opening) == bare.count(closing) for opening, closing in ("()", "[]", "{}"))


def why_unusable(pattern: str, project: Project) -> str:
    """Empty if the pattern can be used in a usual language, or in one of the project's. A server's base has all."""
    if any(is_usable(pattern, grammar) for grammar in _USUAL):
        return ""
    grammars = set(map(grammar_of, list_files(project).paths)) if project.has_tree else set(_SUFFIXES)
    if any(is_usable(pattern, grammar) for grammar in grammars if grammar):
        return ""
    is_all = not _VARIABLE.sub("", pattern).strip()
    cause = "would match all code" if is_all else "is not one piece of code in any language of this project"
    return (
        f"`check` cannot enforce the pattern, because it {cause}. Say this again with one expression or statement,"
        " with $NAME for any node and $$$ for several, such as 'eval($$$)'. In a shell, put it in single quotes."
    )
