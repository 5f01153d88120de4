"""Where a Python import leads."""

import sys
from collections.abc import Sequence
from posixpath import commonpath

from tenure.languages.language import Tree
from tenure.languages.paths import folders_above

CONFTEST = "<conftest>"
"""Stands for every conftest.py that pytest would load for the importer, nearest first."""


def locate(specifier: str, importer: str, tree: Tree) -> Sequence[str]:
    if specifier == CONFTEST:
        paths = (_join(folder, "conftest.py") for folder in folders_above(importer))
        return [path for path in paths if path != importer and tree.has_file(path)]
    name = specifier.lstrip(".")
    if level := len(specifier) - len(name):
        above = list(folders_above(importer))
        found = (
            _module(_join(above[level - 1], name.replace(".", "/")).rstrip("/"), tree) if level <= len(above) else None
        )
    else:
        found = _absolute(name.replace(".", "/"), importer, tree)
    return [found] if found else []


def submodule(module: str, name: str, tree: Tree) -> str | None:
    is_package = module.endswith(("/", "__init__.py", "__init__.pyi"))
    return _module(_join(_folder(module), name), tree) if is_package and name.isidentifier() else None


def package(specifier: str) -> str | None:
    return None if specifier.startswith((".", "<")) else specifier.partition(".")[0]


# Several times quicker than posixpath's, and this is asked for every import.
def _join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _module(stem: str, tree: Tree) -> str | None:
    return _file(stem, tree) or (f"{stem}/" if tree.has_folder(stem) else None)


def _file(stem: str, tree: Tree) -> str | None:
    for path in (_join(stem, "__init__.py"), f"{stem}.py", _join(stem, "__init__.pyi"), f"{stem}.pyi"):
        if tree.has_file(path):
            return path
    return None


def _is_package(folder: str, tree: Tree) -> bool:
    return tree.has_file(_join(folder, "__init__.py"))


def _absolute(relative: str, importer: str, tree: Tree) -> str | None:
    """Nothing says what is on sys.path, so try the folders that tools put there, from the importer outwards."""
    top = relative.partition("/")[0]
    if top in sys.stdlib_module_names:
        # Only a script's own folder comes before the standard library, and only at the root is that sure to be one.
        beside = _file(relative, tree) if "/" not in importer and not _is_package("", tree) else None
        return beside if beside != importer else None
    roots = [
        root
        for folder in folders_above(importer)
        if not folder or not _is_package(folder, tree)
        for root in (folder, _join(folder, "src"), _join(folder, "lib"))
        if root == folder or tree.has_folder(root)
    ]
    for root in roots:
        found = _file(_join(root, relative), tree)
        if found and found != importer:
            return found
    # Another package of a monorepo, installed beside this one.
    homes = [_folder(_folder(path)) for path in tree.ending(f"{top}/__init__.py")]
    others = [home for home in homes if _is_import_root(home, tree)]
    for root in sorted(others, key=lambda home: -len(commonpath([home, importer]))):
        if found := _file(_join(root, relative), tree):
            return found
    # A folder with no __init__.py is a package only if nothing else has the name, as in Python itself.
    return next((f"{_join(root, relative)}/" for root in roots if tree.has_folder(_join(root, relative))), None)


def _is_import_root(folder: str, tree: Tree) -> bool:
    inside_package = any(above and _is_package(above, tree) for above in (folder, _folder(folder)))
    return not inside_package and not {"tests", "test", "fixtures", "examples"}.intersection(folder.split("/"))
