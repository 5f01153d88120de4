"""Read the files of a commit. `git diff` is never used: it would run the filters that a repository configures."""

from collections.abc import Collection, Iterable

from tenure.model.errors import GitError, InvalidInputError
from tenure.model.facts import quoted
from tenure.repo import git
from tenure.repo.files import MAX_FILE_BYTES
from tenure.repo.project import Project

_FEW_PATHS = 20


def base_commit(project: Project, ref: str) -> str:
    """The commit that a ref names. `REF...` is the one at which HEAD branched from it."""
    if project.git_dir is None:
        raise GitError(f"{project.root} is no git repository, so it has no diff.", "Name symbols or files instead.")
    name, branched, end = ref.strip().partition("...")
    if ".." in name or end not in ("", "HEAD"):
        raise InvalidInputError(f"{quoted(ref, 100)} is a range.", "Give one ref to compare the working tree with.")
    if commit := _commit(project, name):
        if not branched:
            return commit
        if base := git.attempt(project.root, "merge-base", commit, "HEAD").stdout.decode().strip():
            return base
        raise GitError(
            f"HEAD shares no history with {quoted(name, 100)}.", "Fetch more history, or leave out the dots."
        )
    if not _commit(project, "HEAD"):
        raise GitError("This branch has no commits to compare with.", "Commit first, or name symbols or files instead.")
    raise InvalidInputError(f"No commit is called {quoted(name, 100)}.", "Give a branch, a tag or a hash.")


def _commit(project: Project, name: str) -> str:
    if not name or name.startswith(("-", "^")) or not name.isprintable():
        return ""
    return git.attempt(project.root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").stdout.decode().strip()


def blob_ids(project: Project, commit: str, among: Collection[str] = ()) -> dict[str, str]:
    """The id of each regular file in a commit, by path. Given a few paths, it may leave out the others."""
    paths = among if len(among) <= _FEW_PATHS else ()
    command = ("--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *paths)
    listed = git.run(project.root, *command).decode(errors="surrogateescape")
    rows = (row.partition("\t") for row in listed.split("\0") if row.startswith("100"))
    return {path: about.rpartition(" ")[2] for about, _, path in rows}


def read_blobs(project: Project, ids: Iterable[str]) -> dict[str, bytes]:
    """The content of each blob that is here and is small enough to index."""
    asked = "".join(f"{id}\n" for id in set(ids)).encode()
    sizes = map(
        bytes.split, git.run(project.root, "cat-file", "--batch-check", stdin=asked).splitlines() if asked else ()
    )
    return whole_blobs(project, (row[0].decode() for row in sizes if len(row) == 3 and int(row[2]) <= MAX_FILE_BYTES))


def whole_blobs(project: Project, ids: Iterable[str]) -> dict[str, bytes]:
    """The content of each blob that is here, whatever its size."""
    asked = "".join(f"{id}\n" for id in set(ids)).encode()
    printed = git.run(project.root, "cat-file", "--batch", stdin=asked) if asked else b""
    blobs, at = {}, 0
    while at < len(printed):
        start = printed.index(b"\n", at) + 1
        id, *_, size = printed[at:start].split()
        at = start
        if size.isdigit():
            at += int(size) + 1
            blobs[id.decode()] = printed[start : at - 1]
    return blobs
