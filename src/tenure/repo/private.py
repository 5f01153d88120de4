"""Tenure's private folder may have come in an archive. Hooks use this on every call, so it imports next to nothing."""

import os
from contextlib import suppress

from tenure.model.errors import ProjectError


def refuse_links(folder: str | os.PathLike[str]) -> None:
    """Tenure makes only files and folders there. A link could lead a write out of the project."""
    links = [os.fspath(folder)] if os.path.islink(folder) else []
    if not links:
        # There may be no folder yet. If it cannot be used, whoever needs it will say why.
        with suppress(OSError), os.scandir(folder) as entries:
            links = [entry.path for entry in entries if entry.is_symlink()]
    if links:
        problem = f"{links[0]!r} is a link, where Tenure keeps files of its own."
        raise ProjectError(problem, "Delete it, or put what it leads to in its place.")
