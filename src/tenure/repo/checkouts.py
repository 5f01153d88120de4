"""The files of a commit, or of git's index, as a working tree of their own that lasts for one job."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tenure.repo import git, trees
from tenure.repo.project import Project

_BLOBS_AT_ONCE = 1_000


def parents_to_be(project: Project) -> list[str]:
    """The commits that the next one would follow: HEAD, and those being merged. Empty before the first commit."""
    assert project.git_dir
    found = git.attempt(project.root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}").stdout.decode().split()
    with suppress(FileNotFoundError):
        merged = (project.git_dir / "MERGE_HEAD").read_text(encoding="ascii", errors="replace").split()
        found += filter(str.isalnum, merged)
    return found


def staged_ids(project: Project) -> dict[str, str]:
    """The id of each regular file that the next commit would hold, by path."""
    # `git commit -a` and `git commit PATH` give their hooks an index of its own.
    index = os.environ.get("GIT_INDEX_FILE")
    listed = git.run(project.root, "ls-files", "--stage", "-z", env={"GIT_INDEX_FILE": index} if index else None)
    return _regular(listed)


def _regular(listed: bytes) -> dict[str, str]:
    rows = (row.partition("\t") for row in listed.decode(errors="surrogateescape").split("\0") if row.startswith("100"))
    return {path: about.split()[1] for about, _, path in rows}


@contextmanager
def checked_out(project: Project, commit: str | None, blobs: Mapping[str, str]) -> Iterator[Project]:
    """A linked working tree with these files, and `commit` as its HEAD. The repository is not told of it.

    The files are written here, because git's own checkout would run the filters that the repository configures.
    """
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="tenure-", ignore_cleanup_errors=True) as name:
        root, git_dir = Path(name).resolve() / project.root.name, Path(name).resolve() / f"{project.root.name}.git"
        root.mkdir()
        (git_dir / "reftable").mkdir(parents=True)
        (root / ".git").write_bytes(b"gitdir: %b\n" % os.fsencode(git_dir))
        (git_dir / "commondir").write_bytes(b"%b\n" % os.fsencode(str(project.common_dir)))
        (git_dir / "HEAD").write_bytes(b"ref: refs/heads/tenure/unborn\n")
        if commit:
            git.run(root, "update-ref", "--no-deref", "HEAD", commit)
        entries = "".join(f"100644 {id}\t{path}\0" for path, id in blobs.items()).encode(errors="surrogateescape")
        git.run(root, "update-index", "-z", "--index-info", stdin=entries)
        # Git leaves out the paths that would lead outside the tree, or into .git.
        accepted = list(_regular(git.run(root, "ls-files", "--stage", "-z")).items())
        for at in range(0, len(accepted), _BLOBS_AT_ONCE):
            _write(project, root, accepted[at : at + _BLOBS_AT_ONCE])
        yield Project(root, git_dir, project.common_dir)


def _write(project: Project, root: Path, files: Sequence[tuple[str, str]]) -> None:
    contents = trees.read_blobs(project, (id for _, id in files))
    for folder in {path.rpartition("/")[0] for path, _ in files}:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for path, id in files:
        if id in contents:
            (root / path).write_bytes(contents[id])
