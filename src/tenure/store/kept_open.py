"""Projections that a server keeps open between requests: opening one costs more than most questions do."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from tenure.store.projection import Projection
from tenure.store.projection_file import ProjectionError

_MOST = 256

_lock = threading.Lock()
_idle: dict[Projection, tuple[Path, int]] = {}
"""With each one's path and inode, the longest unused first."""
_by_path: dict[Path, list[Projection]] = {}


def borrow(path: Path) -> Projection | None:
    """One that is open on the file now at `path`, for this thread alone until it is given back."""
    with _lock:
        if path not in _by_path:
            return None
        view = _by_path[path][-1]
        inode = _remove(view)
    with suppress(OSError):
        if os.stat(path).st_ino == inode:
            return view
    view.close()
    return None


def give_back(view: Projection) -> None:
    view.mend = None
    spare: Projection | None = view
    with suppress(OSError, ProjectionError):
        if view.path:
            if not view.is_mapped:
                view.map_into_memory()
            place = view.path, os.stat(view.path).st_ino
            with _lock:
                _idle[view] = place
                _by_path.setdefault(view.path, []).append(view)
                if spare := next(iter(_idle)) if len(_idle) > _MOST else None:
                    _remove(spare)
    if spare:
        spare.close()


def close_under(folder: Path) -> None:
    with _lock:
        views = [view for view, (path, _) in _idle.items() if path.is_relative_to(folder)]
        for view in views:
            _remove(view)
    for view in views:
        view.close()


def _remove(view: Projection) -> int:
    path, inode = _idle.pop(view)
    _by_path[path].remove(view)
    if not _by_path[path]:
        del _by_path[path]
    return inode
