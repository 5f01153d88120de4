"""The team's memory in a working tree: one file an event, and what git knows of those files."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tenure.model.errors import ProjectError
from tenure.repo import git
from tenure.repo.private import refuse_links
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder

MEMORY_FOLDER = f"{TENURE_FOLDER}/memory"
_SUFFIX = ".json"
# A file can be edited twice within one tick of the file system's clock, so a young file's stamp proves nothing.
_SETTLING_NS = 2_000_000_000
_STASHED = ("index on ", "untracked files on ")


def path_of(event_id: str) -> str:
    return f"{MEMORY_FOLDER}/{event_id}{_SUFFIX}"


class EventFiles:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.folder = project.inside(MEMORY_FOLDER)

    def stamps(self) -> dict[str, str]:
        """For each file, by the id in its name, a text that changes when it does. Empty if it must be read anyway."""
        settled = time.time_ns() - _SETTLING_NS
        stamps = {}
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.folder) as entries:
            for entry in entries:
                name = entry.name
                if name.endswith(_SUFFIX) and name[0] != "." and name.isprintable():
                    try:
                        status = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    is_young = status.st_ctime_ns > settled or status.st_mtime_ns > settled
                    stamp = "" if is_young else f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    stamps[name[: -len(_SUFFIX)]] = stamp
        return stamps

    def exists(self, event_id: str) -> bool:
        return os.path.exists(self.folder / f"{event_id}{_SUFFIX}")

    def read(self, event_id: str, limit: int) -> bytes:
        """At most `limit` bytes of a file."""
        path = os.path.join(self.folder, event_id + _SUFFIX)
        if os.path.islink(path) or (os.path.exists(path) and not os.path.isfile(path)):
            raise ProjectError("It is a link or a folder, not a plain file.")
        with open(path, "rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size))

    def write(self, event_id: str, content: bytes) -> None:
        """No reader sees half of a file. It is not flushed: the log is what is durable."""
        from tenure.repo.edits import settings_path

        refuse_links(local := self.project.inside(f"{TENURE_FOLDER}/local"))
        settings_path(self.project, MEMORY_FOLDER).mkdir(parents=True, exist_ok=True)
        # The draft is kept out of git's sight, in case this process is killed.
        draft = make_private_folder(local) / f"{event_id}.{os.getpid()}.draft"
        try:
            draft.write_bytes(content)
            os.replace(draft, self.folder / f"{event_id}{_SUFFIX}")
        finally:
            draft.unlink(missing_ok=True)

    def remove(self, event_id: str) -> bool:
        """Whether there was a file to remove."""
        for draft in self.project.inside(f"{TENURE_FOLDER}/local").glob(f"{event_id}.*.draft"):
            draft.unlink(missing_ok=True)
        try:
            (self.folder / f"{event_id}{_SUFFIX}").unlink()
        except FileNotFoundError:
            return False
        return True

    def committed(self, after: str = "") -> dict[str, str]:
        """The events that any commit has held, even one that only the reflog knows, each with a branch if it has one.

        The commit `after` and its ancestors are not searched.
        """
        if not self.project.git_dir:
            return {}
        listing = git.attempt(
            self.project.root,
            *("log", "--ignore-missing", "--no-show-signature", "--source", "--format=%x00%S%x00%s", "--name-only"),
            *("--no-renames", "--no-follow", "--full-history", "--root", "-c", "--diff-filter=A"),
            *("--branches", "--remotes", "--tags"),
            *("HEAD", "--reflog", *([f"^{after}"] if after.isalnum() else []), "--", MEMORY_FOLDER),
        )
        found: dict[str, str] = {}
        parts = listing.stdout.decode(errors="replace").split("\0")
        for source, rest in zip(parts[1::2], parts[2::2], strict=True):
            subject, *paths = rest.splitlines() or [""]
            if not subject.startswith(_STASHED):
                found |= dict.fromkeys(_ids(paths), "" if source == "HEAD" or _is_hash(source) else source)
        return found

    def staged(self) -> set[str]:
        return self._listed("ls-files") if self.project.git_dir else set()

    def in_commit(self, commit: str) -> set[str]:
        return self._listed("ls-tree", "-r", "--name-only", commit)

    def read_commit(self, commit: str) -> dict[str, bytes | None]:
        """The content of a commit's event files, by id. None for one that is too large, or was not fetched."""
        from tenure.repo.trees import blob_ids, read_blobs

        inside = f"{MEMORY_FOLDER}/"
        blobs = {path: blob for path, blob in blob_ids(self.project, commit).items() if path.startswith(inside)}
        contents = read_blobs(self.project, blobs.values())
        return {name: contents.get(blobs[path_of(name)]) for name in _ids(blobs) if path_of(name) in blobs}

    def _listed(self, *command: str) -> set[str]:
        return set(
            _ids(git.run(self.project.root, *command, "--", MEMORY_FOLDER).decode(errors="replace").splitlines())
        )


def _ids(paths: Iterable[str]) -> Iterable[str]:
    return (Path(path).stem for path in paths if path.endswith(_SUFFIX))


def _is_hash(name: str) -> bool:
    return len(name) >= 40 and name.isalnum()
