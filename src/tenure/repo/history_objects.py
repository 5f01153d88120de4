"""Read a clone's objects through an empty repository, so that none of its own settings is ever read.

A partial clone therefore fetches nothing, no attribute or replacement ref changes a diff, and what is read of a
commit depends on that commit alone.
"""

import os
import subprocess
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from tenure.model.errors import GitError
from tenure.repo import git
from tenure.repo.files import MAX_FILE_BYTES
from tenure.repo.project import Project

_SHA1_LENGTH = 40
_SHA256 = "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = sha256\n"
# These would reshape a diff, or change what a path means.
_NEUTRAL = {"GIT_DIFF_OPTS": "", "GIT_LITERAL_PATHSPECS": "0", "GIT_ICASE_PATHSPECS": "0", "GIT_GLOB_PATHSPECS": "0"}


def head_hash(project: Project) -> str:
    """The commit that is checked out. Empty if there is none."""
    if project.git_dir is None:
        return ""
    return git.attempt(project.root, "rev-parse", "--verify", "--quiet", "HEAD").stdout.decode().strip()


def shallow_ends(project: Project) -> frozenset[str]:
    """The commits whose parents a shallow clone has left out."""
    with suppress(OSError):
        if project.common_dir:
            return frozenset((project.common_dir / "shallow").read_text("ascii", "replace").split())
    return frozenset()


class Objects:
    """Nothing is made or started before it is needed."""

    def __init__(self, project: Project, head: str) -> None:
        self.head = head
        self.shallow = shallow_ends(project)
        self._objects = (project.common_dir or project.root) / "objects"
        self._cleanup = ExitStack()
        self._lent: Path | None = None
        self._reader: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        self._stop_reader()
        self._cleanup.close()
        self._lent = None

    def run(self, *arguments: str, asked: Iterable[str] = ()) -> bytes:
        """What git prints, given `asked` line by line."""
        folder, env = self._place()
        return git.run(folder, *arguments, stdin="".join(f"{line}\n" for line in asked).encode(), env=env)

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """The size of each of these objects that the clone has."""
        asked = set(ids)
        printed = self.run("cat-file", "--buffer", "--batch-check", asked=asked).decode() if asked else ""
        return {row[0]: int(row[2]) for row in map(str.split, printed.splitlines()) if len(row) == 3}

    def files(self) -> dict[str, str]:
        """The blob id of each regular file at HEAD, by path."""
        try:
            listed = self.run("ls-tree", "-r", "-z", self.head).decode(errors="replace") if self.head else ""
        except GitError:
            return {}
        rows = (row.partition("\t") for row in listed.split("\0") if row.startswith("100"))
        return {path: about.rpartition(" ")[2] for about, _, path in rows}

    def blob(self, id: str) -> bytes | None:
        """None if the clone lacks it, or it is too large."""
        if not (self.head and id.isascii() and id.isalnum()):
            return None
        if self._reader is None:
            folder, env = self._place()
            self._reader = git.start(folder, "cat-file", "--batch", env=env)
        asks, answers = self._reader.stdin, self._reader.stdout
        assert asks and answers
        with suppress(OSError):
            asks.write(f"{id}\n".encode())
            asks.flush()
            header = answers.readline().split()
            if len(header) == 2:
                return None
            if len(header) == 3 and (size := int(header[2])) <= MAX_FILE_BYTES:
                content = answers.read(size + 1)
                if len(content) > size:
                    return content[:size]
        self._stop_reader()  # it has died of a damaged object, or is in the middle of a huge one
        return None

    def _stop_reader(self) -> None:
        if self._reader:
            with suppress(OSError), self._reader:
                self._reader.kill()
            self._reader = None

    def _place(self) -> tuple[Path, dict[str, str]]:
        if self._lent is None:
            from tempfile import TemporaryDirectory

            lent = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="tenure-", ignore_cleanup_errors=True)))
            (lent / "refs").mkdir()
            (lent / "HEAD").write_bytes(b"ref: refs/heads/none\n")
            (lent / "config").write_text("[core]\nbare = true\n" if len(self.head) == _SHA1_LENGTH else _SHA256)
            if self.shallow:
                (lent / "shallow").write_bytes("".join(f"{hash}\n" for hash in self.shallow).encode())
            self._lent = lent
        env = {"GIT_DIR": str(self._lent), "GIT_OBJECT_DIRECTORY": str(self._objects), **_NEUTRAL}
        return self._lent, env | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
