"""The aliases that a Vite configuration sets. It is read as it is written, and never run."""

import re

from tree_sitter import Node

from tenure.languages.builder import parts, text
from tenure.languages.typescript.frameworks.addresses import options_of
from tenure.languages.typescript.frameworks.site import dotted_value, origin, pieces
from tenure.languages.typescript.modules import VITE_ALIASES
from tenure.languages.typescript.scopes import Scopes
from tenure.languages.typescript.syntax import first_part, string_value, unwrapped
from tenure.model.summary import TEXT

_HOME = "\0"
"""Starts an absolute path, and stands for the configuration's folder."""
_HOMES = ("__dirname", "import.meta.dirname", "process.cwd()")
_PATH_MODULES = ("path", "node:path", "pathe")
_RESOLVE = re.compile(rb"""resolve["']?\s*+:\s*+\{""")
_LITERAL_PATTERN = re.compile(r"\^((?>[\w@~#-]|\\[/.$])++)(\$?)")
_MAX_STEPS = 40


def note_aliases(walker: Scopes) -> None:
    """Once the file is walked. A summary does not know its file's name, so whoever reads the entry checks that."""
    found = _RESOLVE.search(walker.out.source)
    while found:
        brace = walker.root.descendant_for_byte_range(found.end() - 1, found.end())
        section = brace.parent if brace and brace.type == "{" else None
        if section and section.parent and (listed := options_of(section).get("alias")):
            aliases = _Configuration(walker, options_of(section.parent.parent).get("root")).aliases(listed)
            walker.out.bind(VITE_ALIASES, (TEXT, aliases))
            return
        found = _RESOLVE.search(walker.out.source, found.end())


class _Configuration:
    def __init__(self, walker: Scopes, root: Node | None) -> None:
        self._walker = walker
        self._constants = {
            text(name): value
            for statement in parts(walker.root)
            if statement.type == "lexical_declaration"
            for each in parts(statement)
            if (name := each.child_by_field_name("name")) and (value := each.child_by_field_name("value"))
        }
        self._steps_left = _MAX_STEPS  # constants may refer to each other
        self._root = _resolved([self._path(root)] if root else [])

    def aliases(self, listed: Node) -> tuple[tuple[str, str | None], ...]:
        """In order, and written as tsconfig's `paths` are. None is a target that is no known path of the project."""
        listed = self._written(listed)
        found: list[tuple[str, str | None]] = []
        if listed.type == "object":
            for name, replacement in options_of(listed).items():
                found += _by_name(name, self._target(replacement))
        for entry in map(options_of, parts(listed) if listed.type == "array" else ()):
            if "find" in entry and "replacement" in entry:
                find, target = entry["find"], self._target(entry["replacement"])
                spelled = string_value(find)
                found += _by_name(spelled, target) if spelled else _by_pattern(find, target)
        return tuple(found)

    def _written(self, node: Node) -> Node:
        return unwrapped(self._constants.get(text(node), node))

    def _target(self, node: Node) -> str | None:
        self._steps_left = _MAX_STEPS
        path = self._path(node)
        if path and path.startswith("/"):  # Vite looks for it under the project's root
            path = self._root and self._root + path
        # Anything else names a package, or is relative to whichever file imports it.
        return "." + path[1:] if path and path.startswith(_HOME) else None

    def _path(self, node: Node) -> str | None:
        found = [piece if isinstance(piece, str) else self._part(piece) for piece in pieces(node)]
        return None if None in found else "".join(filter(None, found))

    def _part(self, node: Node) -> str | None:
        self._steps_left -= 1
        if self._steps_left < 0:
            return None
        written = text(node)
        if written in _HOMES:
            return _HOME
        if written in self._constants:
            return self._path(self._constants[written])
        if node.type == "member_expression" and written.endswith(".pathname"):
            return self._path(node.children[0])
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        given = parts(node.child_by_field_name("arguments"))
        if function is None or not given:
            return None
        if text(function).endswith("fileURLToPath"):
            return self._path(given[0])
        if text(function) == "URL" and text(given[-1]) == "import.meta.url":
            return _resolved([self._path(given[0])])
        package, name = origin(dotted_value(self._walker, function))
        if package not in _PATH_MODULES or name not in ("resolve", "join"):
            return None
        paths = [self._path(each) for each in given]
        if name == "join":
            return None if None in paths else "/".join(filter(None, paths))
        resolved = _resolved(paths)
        return resolved and resolved.rstrip("/")


def _resolved(paths: list[str | None]) -> str | None:
    """As `path.resolve`, run in the configuration's folder."""
    found = _HOME
    for path in paths:
        if path is None or path.startswith("/"):
            return None
        found = path if path.startswith(_HOME) else f"{found}/{path}"
    return found


def _by_name(name: str, target: str | None) -> list[tuple[str, str | None]]:
    """A name stands for itself and for what is below it."""
    if name.endswith("/") and target and target.endswith("/"):
        name = name[:-1]
    return [(name, target), (f"{name}/*", target and f"{target}/*")]


def _by_pattern(find: Node, target: str | None) -> list[tuple[str, str | None]]:
    """Only a regular expression that spells out how a specifier starts."""
    literal = _LITERAL_PATTERN.fullmatch(text(first_part(find) or find)) if find.type == "regex" else None
    if literal is None:
        return []
    rest = "" if literal[2] else "*"
    return [(literal[1].replace("\\", "") + rest, target and target + rest)]
