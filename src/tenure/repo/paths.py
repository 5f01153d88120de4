"""Paths as users type them."""

import os

from tenure.repo.project import Project


def existing_path(project: Project, written: str) -> str | None:
    """A file or folder of the project, spelled the standard way, if that is what `written` names."""
    if not project.has_tree:
        return None
    inside = f"{project.root}{os.sep}"
    tidy = os.path.normpath(project.root / written.replace("\\", "/"))
    for spell in (str, os.path.realpath):
        if (path := spell(tidy)).startswith(inside) and os.path.lexists(path):
            return path.removeprefix(inside).replace(os.sep, "/")
    return None


def is_folder(project: Project, path: str) -> bool:
    return project.has_tree and os.path.isdir(project.root / path)


def linked_path(project: Project, path: str) -> str:
    """Where a path leads once its links are followed. Empty if that is outside the project."""
    real, inside = os.path.realpath(project.root / path), f"{project.root}{os.sep}"
    return real.removeprefix(inside).replace(os.sep, "/") if real.startswith(inside) else ""
