"""Which symbols differ between a commit and the working tree."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tenure.graph import schemas
from tenure.graph.broken import BrokenUse, broken_by
from tenure.graph.versions import declared_in, summary_of
from tenure.graph.view import Graph
from tenure.languages import language_of
from tenure.model.errors import GitError
from tenure.model.graph import Change, Symbol
from tenure.model.progress import Progress
from tenure.model.summary import IMPORT, Entry, Expr, Summary, Use, options
from tenure.repo import files, trees
from tenure.repo.project import TENURE_FOLDER, Project

_NOT_CODE = re.compile(rb"\s*(?:$|#(?!!?\[)|//|/\*|\*(?: |/|$))")
_DIRECTIVE = re.compile(rb"\s*#\s*(?:(?:el)?if(?:n?def)?|else|define|undef|pragma)\b")
_ATTRIBUTE = re.compile(rb"\s*#\[.*\]\s*")
_WORD = re.compile(r"[\w$]+")
_IMPORT_WORDS = frozenset(["import", "from", "as", "type", "export", "const", "require"])
_LARGE_FILE_POINTER = b"version https://git-lfs"


class Diff(NamedTuple):
    changes: list[Change]
    unseen: list[str]
    """The files that differ and are not in the graph."""
    broken: list[BrokenUse]
    tables: list[str]
    """The ids of the tables that changed statements are about, or that a changed model had."""
    has_diverged: bool
    """Whether the ref has commits that HEAD lacks, which then count as undone."""


class _Version:
    """One side of one file."""

    def __init__(self, path: str, content: bytes, summary: Summary) -> None:
        self.symbols = {symbol.id: symbol for symbol in declared_in(summary)}
        self.entries: Mapping[str, Entry] = summary.entries
        self.uses: Sequence[Use] = summary.uses
        self.holders = {name.rpartition(".")[0] for name in self.symbols}
        self.own_lines: dict[str, list[bytes]] = {name: [] for name in self.symbols}
        """The lines of code of each symbol, without those of the symbols inside it, or the file's imports."""
        lines = [*content.removeprefix(b"\xef\xbb\xbf").splitlines(), b""]
        owners = [""] * len(lines)
        for symbol in sorted(self.symbols.values(), key=lambda symbol: (symbol.first_line, -symbol.last_line)):
            # A field that a method assigns is part of that method.
            if symbol.name and (symbol.kind != "field" or owners[symbol.line - 1] == symbol.name.rpartition(".")[0]):
                first = symbol.first_line - 1
                first += bool(owners[first] and self.symbols[owners[first]].line == symbol.first_line)
                while 0 < first < symbol.first_line and _ATTRIBUTE.fullmatch(lines[first - 1]):
                    first -= 1
                owners[first : symbol.last_line] = [symbol.name] * len(owners[first : symbol.last_line])
        imports = [(line, expr) for kind, owner, line, expr in self.uses if kind == "imports" and not owner]
        words = _IMPORT_WORDS.union(*(_WORD.findall(f"{expr[1:]}") for _, expr in imports), self.bindings())
        is_compiled = (language := language_of(path)) and language.is_static
        for owner, line in zip(owners, lines, strict=True):
            is_code = not _NOT_CODE.match(line) or (is_compiled and _DIRECTIVE.match(line))
            if is_code and (owner or not _is_import(line.decode(errors="replace"), words)):
                self.own_lines[owner].append(line.rstrip())

    def bindings(self) -> dict[str, Expr]:
        """The names that imports bind."""
        return {
            key: value
            for key, (value, _, _) in self.entries.items()
            if _WORD.fullmatch(key) and any(option[0] == IMPORT for option in options(value))
        }

    def used_by(self, name: str) -> list[tuple[str, Expr]]:
        return [(kind, expr) for kind, owner, _, expr in self.uses if owner == name and kind != "imports"]

    def imported(self) -> set[Expr]:
        return {expr for kind, owner, _, expr in self.uses if kind == "imports" and not owner and expr[0] == IMPORT}


def _is_import(line: str, words: frozenset[str]) -> bool:
    """Whether a line holds nothing but part of an import."""
    return words.issuperset(_WORD.findall(line)) and not re.search(r"(?<!require)(?<=[\w)\]])[(\[]|\w\.\w+ *=", line)


def diff(graph: Graph, project: Project, ref: str, progress: Progress, only: Collection[str] | None = None) -> Diff:
    """With `only`, the other paths count as unchanged."""
    commit = trees.base_commit(project, ref)
    old = trees.blob_ids(project, commit, only or ())
    indexed = {file.path: file.digest for file in graph.files()}
    listed = set(graph.listing.paths)
    if only is not None:
        old, listed = {path: old[path] for path in only if path in old}, listed.intersection(only)
    suspects = [path for path in listed if _digest(project, path, indexed) != old.get(path)]
    gone = [path for path in old.keys() - listed if not os.path.lexists(project.root / path)]
    paths = sorted(path for path in (*suspects, *gone) if path.isprintable() and not path.startswith(TENURE_FOLDER))
    blobs = trees.read_blobs(project, (old[path] for path in paths if path in old))
    changes: list[Change] = []
    unseen = []
    prints: dict[str, Symbol] = {}
    tables: set[str] = set()
    headers: list[tuple[str, bytes, int]] = []
    for done, path in enumerate(paths, 1):
        progress("Comparing files", done, len(paths))
        before, after = blobs.get(old.get(path, "")), files.readable(project, path)
        if _plain(before) == _plain(after) or (before or b"").startswith(_LARGE_FILE_POINTER):
            continue
        was, now = _version(path, before), _version(path, after) if path in indexed else None
        if not now and (not was or os.path.lexists(project.root / path)):
            unseen.append(path)
            continue
        changes += _compare(path, was, now)
        old_uses, new_uses = was.uses if was else (), now.uses if now else ()
        if schemas.is_schema(path):
            tables.update(schemas.restated(graph, (before or b"", old_uses), (after or b"", new_uses)))
        elif not graph.is_test(path):
            tables.update(schemas.left_behind(graph, old_uses, new_uses))
        if before and was and now:
            headers += [(f"{path}::{name}", before, was.symbols[name].line) for name in _new_headers(was, now)]
        for version in filter(None, (now, was)):
            prints |= {f"{path}::{name}": symbol for name, symbol in version.symbols.items() if name}
    broken = {each.id: broken_by(graph, each.id) for each in changes if each.change in ("removed", "unexported")}
    # A dropped import matters only if it is missed.
    changes = [each for each in changes if each.line or broken[each.id]]
    fields = [id for id in broken if id in prints and prints[id].kind == "field"]
    tables.update(graph.steadily(lambda: schemas.lost_columns(graph, fields)))
    uses = [use for uses in broken.values() for use in uses]
    if headers:
        from tenure.graph.arguments import Calls

        calls = Calls(graph, project)
        uses += [use for header in headers for use in calls.broken_by(*header)]
    return Diff(_with_renames(changes, prints), unseen, uses, sorted(tables), _has_diverged(project, ref, commit))


def _has_diverged(project: Project, ref: str, commit: str) -> bool:
    if ref != "HEAD" and "..." not in ref:
        with suppress(GitError):
            return trees.base_commit(project, f"{commit}...") != commit
    return False


def _new_headers(was: _Version, now: _Version) -> Iterator[str]:
    """The symbols whose parameters may differ. A long signature is stored cut."""
    for name, new in now.symbols.items():
        old = was.symbols.get(name, new)
        is_cut = new.signature.endswith(("…", "..."))
        if old.signature != new.signature or (is_cut and old.fingerprint != new.fingerprint):
            yield name


def _digest(project: Project, path: str, indexed: Mapping[str, str]) -> str | None:
    if path in indexed:
        return indexed[path]
    content = files.readable(project, path)
    return None if content is None else files.blob_id(content)


def _plain(content: bytes | None) -> bytes | None:
    """Git may have checked a file out with other line ends than it stores."""
    return content and content.replace(b"\r\n", b"\n")


def _version(path: str, content: bytes | None) -> _Version | None:
    if content is not None and (summary := summary_of(path, content)):
        return _Version(path, content, summary)
    return None


def _compare(path: str, was: _Version | None, now: _Version | None) -> Iterator[Change]:
    old, new = was.symbols if was else {}, now.symbols if now else {}

    def id(name: str) -> str:
        return f"{path}::{name}" if name else path

    for name in sorted(old.keys() - new.keys(), key=lambda name: (old[name].line, name)):
        yield Change(id(name), "removed", old[name].line)
    changed = _changed(was, now) if was and now else set()
    for name in sorted(new, key=lambda name: (new[name].line, name)):
        if name not in old:
            yield Change(id(name), "added", new[name].line)
        elif name in changed:
            is_visible = old[name].signature != new[name].signature and new[name].kind not in ("variable", "field")
            yield Change(id(name), "signature" if is_visible else "changed", new[name].line)
    if was and now:
        # Others may have imported from here a name that this file only passed on.
        dropped = {expr[2] for expr in was.imported()} - {expr[2] for expr in now.imported()}
        dropped = (dropped | was.bindings().keys()) - now.bindings().keys() - new.keys() - old.keys() - {""}
        prefix = language.export_prefix if (language := language_of(path)) else ""
        lost = {key.removeprefix(prefix) for key in was.entries.keys() - now.entries.keys() if key.startswith(prefix)}
        dropped |= lost - (old.keys() - new.keys()) if prefix else set()
        yield from (Change(id(name), "unexported", 0) for name in sorted(dropped))


def _changed(was: _Version, now: _Version) -> set[str]:
    both = was.symbols.keys() & now.symbols.keys()
    edited = {name for name in both if was.own_lines[name] != now.own_lines[name]}
    reprinted = {name for name in both if was.symbols[name].fingerprint != now.symbols[name].fingerprint}
    # A second definition under one name, such as a setter, lies outside its symbol's lines.
    elsewhere = reprinted - edited - now.holders - was.holders
    holders = {name.rpartition(".")[0] for name in elsewhere if now.symbols[name].kind != "field"}
    changed = elsewhere | {name for name in edited if name not in holders or was.used_by(name) != now.used_by(name)}
    old, new = was.bindings(), now.bindings()
    rebound = {name for name in old.keys() & new.keys() if old[name] != new[name]}
    for name in both:
        words = _WORD.findall(b" ".join(now.own_lines[name]).decode(errors="replace")) if rebound else ()
        if rebound.intersection(words):
            changed.add(name)
    if was.used_by("") != now.used_by(""):
        changed.add("")  # a line that holds only an imported name looks like part of an import
    if was.imported() != now.imported():
        changed |= {name for name in both if name and was.used_by(name) != now.used_by(name)}
        if not changed and was.symbols.keys() == now.symbols.keys():
            changed.add("")  # an import that nothing here uses is there for its effect, or to be passed on
    return changed


def _with_renames(changes: list[Change], symbols: Mapping[str, Symbol]) -> list[Change]:
    """A removal and an addition that alone have the same body, or the same body and name, are one thing."""
    moves: dict[str, str] = {}
    for by_name in (True, False):
        groups: dict[tuple[str, str, str], dict[str, list[str]]] = {}
        taken = {*moves, *moves.values()}
        for id, change, _, _ in changes:
            if change in ("added", "removed") and id in symbols and id not in taken:
                symbol = symbols[id]
                key = (symbol.fingerprint, symbol.kind, symbol.name if by_name else "")
                groups.setdefault(key, {"added": [], "removed": []})[change].append(id)
        moves |= {
            group["removed"][0]: group["added"][0]
            for group in groups.values()
            if len(group["removed"]) == len(group["added"]) == 1
        }
    arrived = set(moves.values())
    return [
        each._replace(change="renamed", now=moves[each.id]) if each.id in moves else each
        for each in changes
        if each.id not in arrived
    ]
