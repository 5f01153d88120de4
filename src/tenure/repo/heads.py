"""The commit that a working tree stands on."""

from datetime import UTC, datetime
from typing import NamedTuple

from tenure.repo import git
from tenure.repo.project import Project

_LAST_SECOND = 253_402_300_799


class Head(NamedTuple):
    commit: str
    """Empty outside git, and before the first commit."""
    committed_at: str
    ancestors: list[str]


def head_of(project: Project, most_ancestors: int) -> Head:
    listed = b""
    if project.git_dir:
        listed = git.attempt(project.root, "rev-list", "--timestamp", f"-n{most_ancestors}", "HEAD", "--").stdout
    if not listed:
        return Head("", "", [])
    seconds, commit, *older = listed.decode().split()
    # A shallow clone lists no parents, though the commit itself names them.
    header = git.run(project.root, "cat-file", "commit", commit).partition(b"\n\n")[0].decode(errors="replace")
    parents = [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]
    time = datetime.fromtimestamp(min(int(seconds), _LAST_SECOND), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return Head(commit, time, list(dict.fromkeys([*parents, *older[1::2]]))[:most_ancestors])
