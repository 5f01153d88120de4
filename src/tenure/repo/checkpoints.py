"""The working tree, kept as git objects under a private ref. The user's index, stash and branch are never touched."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tenure.model.errors import GitError, ProjectError
from tenure.model.secrets import is_secret_file
from tenure.repo import git
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder
from tenure.repo.trees import whole_blobs

REFS = "refs/tenure/snapshots"
_LINK, _EXECUTABLE, _PLAIN = "120000", "100755", "100644"
_IDENTITY = {f"GIT_{role}_{part}": "tenure" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Blob(NamedTuple):
    mode: str
    id: str


Files = dict[str, Blob]


def _is_covered(path: str) -> bool:
    parts = path.lower().split("/")
    return not is_secret_file(path) and not {TENURE_FOLDER, ".git", ".."}.intersection(parts)


def present_files(project: Project, *, store: bool) -> Files:
    """Each tracked or untracked file that a checkpoint covers, byte for byte: no filter of the repository's is run."""
    if not project.git_dir:
        raise ProjectError(f"{project.root} is not a git repository.", "Leave out `files`, or run `git init`.")
    listing = git.run(project.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    hashing = ("hash-object", "--no-filters", *(["-w"] if store else []))
    files: Files = {}
    plain: dict[str, str] = {}
    for path in filter(_is_covered, dict.fromkeys(map(os.fsdecode, listing.split(b"\0")[:-1]))):
        with suppress(FileNotFoundError, NotADirectoryError):
            mode = os.lstat(project.root / path).st_mode
            if _is_behind_link(project, path):
                continue
            if stat.S_ISLNK(mode):
                target = os.fsencode(os.readlink(project.root / path))
                files[path] = Blob(_LINK, git.run(project.root, *hashing, "--stdin", stdin=target).decode().strip())
            elif stat.S_ISREG(mode):
                plain[path] = _EXECUTABLE if mode & stat.S_IXUSR else _PLAIN
    ids = git.run(project.root, *hashing, "--stdin-paths", stdin=b"".join(map(_quoted, plain))).decode().split()
    return files | {path: Blob(mode, name) for (path, mode), name in zip(plain.items(), ids, strict=True)}


def _quoted(path: str) -> bytes:
    return b'"' + b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) + b'"\n'


def _is_behind_link(project: Project, path: str) -> bool:
    folder = (project.root / path).parent
    return Path(os.path.realpath(folder)) != folder


def save(project: Project, name: str, files: Files) -> str:
    """Commit files that `present_files` has stored, and give the commit."""
    entries = b"".join(f"{blob.mode} {blob.id}\t".encode() + os.fsencode(path) + b"\0" for path, blob in files.items())
    with tempfile.TemporaryDirectory(dir=make_private_folder(project.tree_folder)) as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git.run(project.root, "update-index", "--no-split-index", "-z", "--index-info", stdin=entries, env=index)
        tree = git.run(project.root, "write-tree", env=index).decode().strip()
    made = git.run(project.root, "commit-tree", "--no-gpg-sign", "-m", "Tenure snapshot", tree, env=_IDENTITY)
    commit = made.decode().strip()
    git.run(project.root, "update-ref", f"{REFS}/{name}", commit)
    return commit


def saved_files(project: Project, commit: str) -> Files | None:
    """None if this clone does not have the commit."""
    done = git.attempt(project.root, "ls-tree", "-r", "-z", commit) if commit.isalnum() else None
    if not done or done.returncode:
        return None
    entries = (entry.split(b"\t", 1) for entry in done.stdout.split(b"\0")[:-1])
    described = ((os.fsdecode(path), head.decode().split()) for head, path in entries)
    return {path: Blob(mode, name) for path, (mode, kind, name) in described if kind == "blob" and _is_covered(path)}


def differences(present: Files, wanted: Files) -> tuple[list[str], list[str]]:
    """The paths to write, and those to delete."""
    return sorted(path for path in wanted if present.get(path) != wanted[path]), sorted(present.keys() - wanted.keys())


def restore(project: Project, present: Files, wanted: Files) -> list[str]:
    """Make the tree hold `wanted`. Gives the paths left alone, because something that no checkpoint has is there."""
    written, deleted = differences(present, wanted)
    blobs = whole_blobs(project, (wanted[path].id for path in written))
    if any(wanted[path].id not in blobs for path in written):
        raise GitError("A file of the checkpoint is missing from git's objects.", "No file was changed.")
    for path in (*deleted, *(path for path in written if path in present)):
        (project.root / path).unlink(missing_ok=True)
    for path in deleted:
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (project.root / folder).rmdir()
    blocked = []
    for path in written:
        target, content = project.root / path, blobs[wanted[path].id]
        is_under_file = any(os.path.isfile(project.root / folder) for folder in Path(path).parents)
        if os.path.lexists(target) or is_under_file or _is_behind_link(project, path):
            blocked.append(path)
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if wanted[path].mode == _LINK:
            target.symlink_to(os.fsdecode(content))
        else:
            target.touch(mode=0o777 if wanted[path].mode == _EXECUTABLE else 0o666)
            target.write_bytes(content)
    return blocked
