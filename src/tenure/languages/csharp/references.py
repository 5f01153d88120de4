"""The projects and the files that a project can use. No MSBuild condition is weighed, and in doubt it can use all."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from tenure.languages.csharp.msbuild import NAMED, build_files, elements, items, metadata, project_files, project_name
from tenure.languages.csharp.msbuild import project_of as project_of
from tenure.languages.language import Tree

REFERENCES = "<references>"
"""The setting of a build file that holds its `References`."""

References = tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...], bool]
"""The paths of projects; the names of packages and assemblies, in lower case; the paths of source files, up to any
wildcard; and whether it imports a file that may add more."""

_OWN_FOLDER = re.compile(r"^\$\(MSBuild(?:ThisFile|Project)Directory\)/?")
_HARMLESS_IMPORT = re.compile(r"Directory\.Build\.|\$\((?:MSBuild(?:Tools|Bin|Extensions)|VSTools)Path")
_PROJECT_NAME = re.compile(r"[^/$*]+\.csproj")


def stated(document: Element | None) -> References:
    linked = [each for each in elements(document, "ProjectReference") if _gives_assembly(each)]
    named = items(elements(document, "PackageReference", "Reference"))
    imports = [each.get("Project", "") for each in elements(document, "Import") if "Sdk" not in each.attrib]
    return (
        tuple(map(_path, items(linked))),
        tuple(name.partition(",")[0].lower() for name in named),
        tuple(path.partition("*")[0] for path in map(_path, items(elements(document, "Compile"))) if _is_outside(path)),
        document is None or not all(map(_HARMLESS_IMPORT.search, imports)),
    )


def refers_to(project: str, other: str, tree: Tree) -> bool:
    """A project that asks for a release of its neighbour is still affected by that neighbour's code."""
    wanted = project_files(other, tree)
    names = set(map(project_name, wanted))
    for path, (projects, packages, _, is_open) in _reached(project, tree):
        if is_open or path in wanted or not names.isdisjoint(packages):
            return True
        for each in projects:
            found = _located(each, path, tree)
            if not found or any(one in wanted for one in found):
                return True
    return False


def borrows(project: str, source: str, tree: Tree) -> bool:
    for path, (_, _, sources, _) in _reached(project, tree):
        for each in sources:
            start = _beside(path, each)
            if "$(" in each or start == "." or source.lower().startswith(start.lower()):
                return True
    return False


def _reached(project: str, tree: Tree) -> Iterator[tuple[str, References]]:
    """The build files of a project, and then of those that it refers to. The nearest come first, so that most
    answers rest on few files."""
    waiting = build_files(project, tree)
    seen = set(waiting)
    for path in waiting:
        references: References = tree.setting(path, REFERENCES) or ((), (), (), True)
        yield path, references
        found = [one for each in references[0] for one in _located(each, path, tree)]
        # Some builds turn a reference to an assembly into one to its project.
        found += [one for name in references[1] for one in tree.declarers(NAMED, name)]
        for one in found:
            added = [] if one in seen else [each for each in build_files(one, tree) if each not in seen]
            seen.update(added)
            waiting += added


def _located(written: str, stating: str, tree: Tree) -> list[str]:
    """A path that starts with a property, or that is relative to another file, is known by its last part."""
    if tree.has_file(path := _beside(stating, written)):
        return [path]
    name = posixpath.basename(written).rpartition(")")[2]
    return [*tree.ending(name)] if _PROJECT_NAME.fullmatch(name) else []


def _gives_assembly(reference: Element) -> bool:
    return metadata(reference, "ReferenceOutputAssembly").lower() != "false"


def _path(written: str) -> str:
    return _OWN_FOLDER.sub("", written.replace("\\", "/"))


def _is_outside(path: str) -> bool:
    """Old project files list all their own sources."""
    return path.startswith(("../", "$("))


def _beside(path: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
