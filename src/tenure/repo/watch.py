"""Tell, without asking git, that a listing of the files still holds.

Git walks every folder to find untracked files. But a file can only come or go by changing its folder, or the rules of
what is ignored, so comparing the times of those is enough, and several times quicker. Editors and agents save
by renaming a draft, which changes a folder's time and not what it holds, so such a folder is looked into.
"""

import os
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

from tenure.repo import files, git
from tenure.repo.project import TENURE_FOLDER, Project

Watch = tuple[list[str], list[int], bytes]
"""Paths, the folders first; when each was last changed; and a digest of each folder's entries, end to end."""

_RULE_FILES = (".gitignore", ".gitattributes")
_IN_GIT = ("config", "info/exclude", "info/attributes")
_NOT_WALKED = {".git", *files.INSTALLED}
_MAX_UNLISTED_FOLDERS = 5000
_MOST_LOOKED_INTO = 100
_DIGEST_BYTES = 8


def start(project: Project, listing: files.Listing, listed_at: int) -> Watch | None:
    """What to watch for a listing begun at this `time_ns`. None if something is too new for its time to be trusted."""
    known = {""}
    for path in (*listing.paths, *(skipped.path.rstrip("/") for skipped in listing.left_out)):
        while (path := path.rpartition("/")[0]) not in known:
            known.add(path)
    settled, root = listed_at - files.SETTLED_NS, f"{project.root}{os.sep}"
    if max(_times([root + folder for folder in known])) > settled:
        return None
    walked = _walk(project, known)
    if walked is None or not _folders_keep_time(project, settled):
        return None
    folders, rule_files = walked
    paths = [*folders, *rule_files, *_settings(project)]
    times = _times(paths)
    return (paths, times, b"".join(folders.values())) if max(times) <= settled else None


def changed_at(watch: Watch) -> int | None:
    """None if the listing holds. Otherwise the `time_ns` of the last change to what is watched."""
    paths, before, digests = watch
    times = _times(paths)
    if times == before:
        return None
    touched = [at for at, time in enumerate(times) if time != before[at]]
    # A file has no digest, so any change to one ends the listing.
    holds = len(touched) <= _MOST_LOOKED_INTO and all(
        _digest(_entries(paths[at])) == digests[at * _DIGEST_BYTES : (at + 1) * _DIGEST_BYTES] for at in touched
    )
    return None if holds else max(times)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _digest(entries: Iterable[os.DirEntry[str]]) -> bytes:
    """Of the names, and of the sort of thing that each one is."""
    sorts = ((each.name, each.is_dir(follow_symlinks=False), each.is_file(follow_symlinks=False)) for each in entries)
    return blake2b(ascii(sorted(sorts)).encode(), digest_size=_DIGEST_BYTES).digest()


def _times(paths: list[str]) -> list[int]:
    found = files.status_of_each(os.stat, paths)
    return [0 if not each else each[0] if each[0] > each[1] else each[1] for each in found]


def _folders_keep_time(project: Project, before: int) -> bool:
    """Some file systems, such as FAT, leave a folder's time alone when a file is made in it."""
    probe = project.tree_cache / "probe"
    probe.unlink(missing_ok=True)
    probe.touch()
    return _times([str(probe.parent)])[0] > before


def _walk(project: Project, known: set[str]) -> tuple[dict[str, bytes], list[str]] | None:
    """Every folder that is not ignored, with its digest, and their rule files. Some hold no listed file yet."""
    root = f"{project.root}{os.sep}"
    digests: dict[str, bytes] = {}
    rule_files: list[str] = []
    folders, unlisted = sorted(known), 0
    while folders:
        inner = []
        for folder in folders:
            entries = _entries(root + folder)
            digests[root + folder] = _digest(entries)
            if folder and any(entry.name == ".git" for entry in entries) and folder not in known:
                continue  # another repository
            rule_files += [entry.path for entry in entries if entry.name in _RULE_FILES]
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
            below = (f"{folder}/{name}" if folder else name for name in names if name not in _NOT_WALKED)
            inner += [path for path in below if path not in known and path != TENURE_FOLDER]
        if (unlisted := unlisted + len(inner)) > _MAX_UNLISTED_FOLDERS:
            return None
        folders = sorted(set(inner) - files.ignored_among(project, inner))
    return digests, rule_files


def _settings(project: Project) -> list[str]:
    """The files outside the tree that decide what git lists."""
    home = Path.home()
    user = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "git"
    paths = [home / ".gitconfig", user / "config", user / "ignore", user / "attributes"]
    if project.git_dir and project.common_dir:
        paths += [project.git_dir / "index", *(project.common_dir / name for name in _IN_GIT)]
    if chosen := git.attempt(project.root, "config", "--path", "core.excludesFile").stdout.strip():
        paths.append(project.root / os.fsdecode(chosen))
    return [str(path) for path in paths]
