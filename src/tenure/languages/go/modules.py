"""go.mod and go.work, and the folder that an import path leads to."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenure.languages.builder import setting
from tenure.languages.language import Tree
from tenure.model.summary import DECLARES, HERE, UNKNOWN, Entry, folder_namespace

_WORD = re.compile(r'"([^"]*)"|`([^`]*)`|(//.*|[()]|=>|(?:(?!//|=>)[^\s()])+)')
_MAJOR = re.compile(r"v\d+")
_NAMED_BY_OWNER = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org", "git.sr.ht")
_MODULE = "module:"


class Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str


def directives(text: str) -> Iterator[Directive]:
    """One for each line, with those of a block under the block's verb."""
    block = ""
    for line in text.splitlines():
        words = ["".join(groups) for groups in _WORD.findall(line)]
        comment = words.pop()[2:].strip() if words and words[-1].startswith("//") else ""
        verb = block or (words.pop(0) if words else "")
        block = "" if ")" in words else verb if "(" in words else block
        if words := [word for word in words if word not in ("(", ")")]:
            yield Directive(verb, words, comment)


def settings(text: str) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    used = []
    for verb, words, _ in directives(text):
        if verb == "module":
            entries["module"] = setting(words[0])
            entries[f"{DECLARES}{_MODULE}{words[0]}/"] = (UNKNOWN, "", None)
        elif verb == "require":
            entries[f"require {words[0]}"] = setting(True)
        elif verb == "replace" and "=>" in words and words[-1].startswith("."):
            entries[f"replace {words[0]}"] = setting(words[-1].replace("\\", "/"))
        elif verb == "use":
            used.append(words[0].replace("\\", "/"))
    return entries | {"use": setting(tuple(used))}


def locate(specifier: str, importer: str, tree: Tree) -> Sequence[str]:
    """The longest module path that starts the import decides. A package that its module lacks is still looked for
    there, so that its users are known to be broken."""
    if specifier.startswith(HERE):
        return [folder_namespace(importer) + specifier.removeprefix(HERE)]
    own = _nearest("go.mod", importer, tree)
    module, rest = specifier, ""
    while module:
        folder = _folder_of(module, own, importer, tree)
        if folder is not None:
            return [folder_namespace(_within(folder, f"{rest}_"))]
        if own and "." in module and tree.setting(own, f"require {module}"):
            break
        module, _, last = module.rpartition("/")
        rest = f"{last}/{rest}"
    return []


def _folder_of(module: str, own: str, importer: str, tree: Tree) -> str | None:
    if own and tree.setting(own, "module") == module:
        return posixpath.dirname(own)
    work = _nearest("go.work", importer, tree) if tree.ending("go.work") else ""
    is_here = tree.has_namespace(f"{_MODULE}{module}/")
    for used in tree.setting(work, "use") or () if work and is_here else ():
        folder = _within(posixpath.dirname(work), used)
        if tree.setting(_within(folder, "go.mod"), "module") == module:
            return folder
    for file in filter(None, (work, own)):
        if replacement := tree.setting(file, f"replace {module}"):
            folder = _within(posixpath.dirname(file), replacement)
            return None if folder.startswith("..") else folder
    # A module that asks for a release of its neighbour is still affected by that neighbour's code.
    files = [file for file in tree.ending("go.mod") if "/testdata/" not in f"/{file}"] if is_here else []
    files = [file for file in files if tree.setting(file, "module") == module]
    return posixpath.dirname(files[0]) if len(files) == 1 else None


def _within(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def _nearest(name: str, path: str, tree: Tree) -> str:
    while path:
        path = path.rpartition("/")[0]
        if tree.has_file(file := f"{path}/{name}" if path else name):
            return file
    return ""


def is_standard(specifier: str) -> bool:
    return "." not in specifier.partition("/")[0]


def package(specifier: str) -> str:
    """The module that an import path seems to belong to; in the standard library, the package."""
    if is_standard(specifier):
        return specifier
    steps = specifier.split("/")
    length = 3 if steps[0] in _NAMED_BY_OWNER else 2
    has_major = len(steps) > length and _MAJOR.fullmatch(steps[length]) is not None
    return "/".join(steps[: length + has_major])


def likely_name(specifier: str) -> str:
    """What a package calls itself, by convention."""
    *above, last = specifier.split("/")
    last = above[-1] if above and _MAJOR.fullmatch(last) else last
    return re.split(r"\W", last.removeprefix("go-").removeprefix("go."))[0]
