"""What a project once had. Each answer is empty where history is missing or cannot be read."""

import re
from collections.abc import Iterable, Sequence

from tenure.repo import git
from tenure.repo.project import Project

_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color")


def _fields(project: Project, *arguments: str, stdin: bytes = b"") -> list[str]:
    """What was printed before any object proved to be missing still counts."""
    printed = git.attempt(project.root, *arguments, stdin=stdin).stdout if project.git_dir else b""
    return printed.decode(errors="replace").split("\0")


def deletions(project: Project) -> dict[str, tuple[str, int]]:
    """Each path that a commit deleted or renamed, with the last such commit and its time."""
    options = ("--no-show-signature", "--no-renames", "--no-follow", "--diff-filter=D", "--name-only", "-z")
    found: dict[str, tuple[str, int]] = {}
    commit = ("", 0)
    for field in _fields(project, "log", *_PLAIN, *options, "--format=/%H %ct", "HEAD", "--"):
        if header := re.fullmatch(r"/(\w+) (\d+)", field):
            commit = header[1], int(header[2])
        elif field:
            found.setdefault(field.removeprefix("\n"), commit)
    return found


def renames(project: Project, commit: str) -> dict[str, str]:
    """The new path of each file that a commit renamed."""
    options = ("-r", "-z", "--no-commit-id", "--name-status", "--diff-filter=R")
    # Only files that are the same can be paired without their content.
    for likeness in ("-M", "-M100%"):
        fields = _fields(project, "diff-tree", *_PLAIN, *options, likeness, commit)
        if found := dict(zip(fields[1::3], fields[2::3], strict=False)):
            return found
    return {}


def versions(project: Project, path: str, most: int) -> list[tuple[str, int, str]]:
    """The commit, time and blob of each of a file's last versions, oldest first, followed through renames."""
    options = ("--no-show-signature", "--follow", "--raw", "--no-abbrev", f"--max-count={most}", "--format=%H %ct")
    printed = _fields(project, "log", *_PLAIN, *options, "HEAD", "--", f":(literal){path}")[0]
    found = re.findall(r"(?m)^(\w+) (\d+)\n+:\d+ \d+ \w+ (\w+)", printed)
    return [(commit, int(time), blob) for commit, time, blob in reversed(found)]


def files_with(project: Project, commit: str, words: Iterable[str]) -> list[str]:
    """The paths in a commit that hold any of these words."""
    listed = "".join(f"{word}\n" for word in words).encode()
    options = ("-I", "-l", "-z", "-w", "-F", "--no-textconv", "--no-color", "--no-recurse-submodules", "-f", "-")
    return [row.partition(":")[2] for row in _fields(project, "grep", *options, commit, "--", stdin=listed) if row]


def recently_lost(project: Project, words: Sequence[str], most: int) -> list[tuple[str, str]]:
    """The path and the old blob of each file in which one of the last commits changed how often these words occur."""
    commits = _fields(project, "rev-list", "--no-merges", f"--max-count={most}", "HEAD", "--")[0].encode()
    wanted = "|".join(re.sub(r"\W", ".", word) for word in words)
    options = ("--stdin", "-r", "-z", "--no-commit-id", "--no-renames", "--pickaxe-regex", f"-S{wanted}")
    fields = _fields(project, "diff-tree", *_PLAIN, *options, stdin=commits)
    return [(path, about.split()[2]) for about, path in zip(fields[::2], fields[1::2], strict=False)]
