"""Give search the messages of the commits that HEAD reaches. It needs no diff, so it does not wait for `learn`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from tenure.model.errors import GitError
from tenure.model.history import Commit
from tenure.model.passages import Feed, Passage
from tenure.repo.history_objects import Objects, head_hash
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.graph import Graph

MOST_COMMITS = 50_000
_BATCH = 2_000
_VERSION = "1"


@contextmanager
def open_feed(project: Project, graph: "Graph", warn: Callable[[str], None]) -> Iterator[Feed]:
    def stamps() -> dict[str, str]:
        from tenure.repo.history_messages import newest_commits

        try:
            hashes = newest_commits(objects, MOST_COMMITS + 1) if objects.head else []
        except GitError as error:
            warn(f"Commit messages are not searched. {error}")
            return {}
        if len(hashes) > MOST_COMMITS:
            warn(f"Only the newest {MOST_COMMITS:,} commit messages are searched.")
        return dict.fromkeys(hashes[:MOST_COMMITS], "fixed")

    def passages(hashes: Sequence[str]) -> Iterator[tuple[str, list[Passage]]]:
        from tenure.repo.history_messages import read_commits

        for start in range(0, len(hashes), _BATCH):
            for commit in read_commits(objects, hashes[start : start + _BATCH]):
                yield commit.hash, _passages(commit)

    with closing(Objects(project, head_hash(project))) as objects:
        stamp = f"{objects.head} {len(objects.shallow)} {min(objects.shallow, default='')}"
        yield Feed(area="history", stamps=stamps, passages=passages, stamp=stamp, version=_VERSION)


def _passages(commit: Commit) -> list[Passage]:
    subject, body = commit.subject, commit.body
    if len(commit.parents) > 1 and subject.startswith("Merge "):
        # What is left of a merge's message is its pull request's title, if anything.
        subject, _, body = body.partition("Conflicts:")[0].strip("#\n ").partition("\n")
    if not subject:
        return []
    cited = [f"commit:{commit.hash}", *([f"pr:{commit.pr}"] if commit.pr else [])]
    text = f"{subject}\n\n{body.strip()}".strip()
    return [Passage(text, f"commit:{commit.hash}", title=subject, time=commit.time, cited_as=cited)]
