"""What git has gained since a commit. Only commits are compared: `git status` would run the repository's filters."""

from typing import NamedTuple

from tenure.repo import git
from tenure.repo.project import Project

MOST_COMMITS = 100


class Arrived(NamedTuple):
    commits: list[str]
    """Each as its short hash and its subject, the latest first."""
    paths: list[str]


def arrived_since(project: Project, commit: str) -> Arrived:
    """Nothing, if the commit is no longer known."""
    if not project.git_dir or not commit.isalnum():
        return Arrived([], [])
    log = ("log", "--no-show-signature", "--no-merges", f"-{MOST_COMMITS}", "--format=%h %s", "-z")
    commits = git.attempt(project.root, *log, f"{commit}..HEAD", "--").stdout
    paths = git.attempt(
        project.root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, "HEAD", "--"
    ).stdout
    return Arrived(*(list(filter(None, each.decode(errors="replace").split("\0"))) for each in (commits, paths)))
