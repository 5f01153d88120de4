"""The commit that a working tree stands on."""

from typing import NamedTuple

from tenure.model.times import instant_of, shown
from tenure.repo import git
from tenure.repo.project import Project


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
    time = shown(instant_of(int(seconds)))
    return Head(commit, time, list(dict.fromkeys([*parents, *older[1::2]]))[:most_ancestors])
