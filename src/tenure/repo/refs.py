"""Where a working tree stands in git, and what its refs name."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from tenure.model.times import clock, instant_of
from tenure.repo import git
from tenure.repo.project import TENURE_FOLDER, Project, make_private_folder


def position(project: Project) -> tuple[str, str]:
    """The branch and the commit that are checked out. Either is empty if there is none."""
    if not project.git_dir:
        return "", ""
    done = git.attempt(project.root, "rev-parse", "HEAD", "--abbrev-ref", "HEAD", "--")
    if done.returncode:
        return _printed(project, "branch", "--show-current"), ""
    head, branch = done.stdout.decode(errors="replace").split()[:2]
    return head[:10] if branch == "HEAD" else branch, head


def find_commit(project: Project, ref: str) -> tuple[str, str] | None:
    """The full hash of the commit that a ref names, and when it was made."""
    if not project.git_dir or not re.fullmatch(r"[^\s:-][^\s:]*", ref):
        return None
    commit = _printed(project, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
    seconds = commit.isalnum() and _printed(project, "log", "-1", "--no-show-signature", "--format=%ct", commit, "--")
    return (commit, instant_of(float(seconds))) if seconds else None


def is_ancestor(project: Project, commit: str) -> bool:
    """Whether a commit is the one that is checked out, or leads to it."""
    return git.attempt(project.root, "merge-base", "--is-ancestor", commit, "HEAD").returncode == 0


def last_mention_changed(project: Project, word: str, paths: list[str]) -> str:
    """When a line with `word` last changed in these files: by its commit, or by the file if that is not committed."""
    pattern = re.sub(r"[^A-Za-z0-9]", ".", word)
    mention = ("--no-ext-diff", "--no-textconv", "--regexp-ignore-case", f"-G{pattern}")
    if project.git_dir:
        committed = _printed(project, "log", "-1", "--no-show-signature", "-s", "--format=%ct", *mention, "--", *paths)
        if committed and not any(_differs(project, path, pattern) for path in paths):
            return instant_of(float(committed))
    times = [os.path.getmtime(project.root / path) for path in paths if os.path.exists(project.root / path)]
    return min(instant_of(max(times)), clock()) if times else clock()


def modified_at(project: Project, path: str) -> str:
    """When a file was last written, and no later than now."""
    with suppress(OSError):
        return instant_of(min(max(os.path.getmtime(project.root / path), 0), time.time()))
    return clock()


def _differs(project: Project, path: str, pattern: str) -> bool:
    # `git diff` would run the clean filters that the repository's configuration names.
    committed = git.attempt(project.root, "cat-file", "blob", f"HEAD:{path}").stdout
    present = b""
    with suppress(OSError):
        present = project.inside(path).read_bytes()
    mentions = re.compile(pattern.encode(), re.IGNORECASE).search
    return list(filter(mentions, committed.splitlines())) != list(filter(mentions, present.splitlines()))


def tree_identity(project: Project, *, create: bool) -> str:
    """Tells this working tree from the clone's others, even from a removed one that had its name."""
    if project.git_dir == project.common_dir:
        return "main"
    path = project.tree_folder / "tree-id"
    with suppress(FileNotFoundError):
        if known := path.read_text(encoding="ascii"):
            return known
    if not create:
        return "new"
    make_private_folder(project.tree_folder)
    with path.open("w", encoding="ascii") as file:
        file.write(identity := os.urandom(8).hex())
        file.flush()
        os.fsync(file.fileno())
    return identity


def tree_folders(project: Project) -> list[Path]:
    """The private folder of each working tree of this clone. While it is read-only, the one stand-in."""
    if project.clone_cache != project.clone_folder:
        return [project.tree_cache]
    linked = sorted(project.common_dir.glob("worktrees/*/tenure")) if project.common_dir else []
    return [project.clone_folder, *linked]


def other_trees(project: Project) -> list[Path]:
    listing = _printed(project, "worktree", "list", "--porcelain") if project.git_dir else ""
    roots = (Path(line.removeprefix("worktree ")) for line in listing.splitlines() if line.startswith("worktree "))
    return [root for root in roots if root.resolve() != project.root]


def is_tracked(project: Project, path: str) -> bool:
    return bool(project.git_dir and _printed(project, "ls-files", "--", f":(icase){path}"))


def came_with_the_repository(project: Project) -> bool:
    """Whether `.tenure/local` did, and so is not this user's: committed, in a submodule, or behind a link."""
    folder = project.root / TENURE_FOLDER
    return folder.is_symlink() or os.path.lexists(folder / ".git") or is_tracked(project, f"{TENURE_FOLDER}/local")


def _printed(project: Project, *arguments: str) -> str:
    done = git.attempt(project.root, *arguments)
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
