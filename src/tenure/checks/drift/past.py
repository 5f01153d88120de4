"""The project now and in its history, as drift needs it. Git is asked only once something is found missing."""

from functools import cache, cached_property

from tenure.checks.diff import Diff
from tenure.checks.drift.mentions import Mention
from tenure.graph import Graph
from tenure.languages.decoding import decoded
from tenure.repo import checkouts, files, past, trees
from tenure.repo.project import Project

UNCOMMITTED = ("", 2**62)
"""The commit and the time of what has happened in the working tree only."""
_MOST_VERSIONS = 300


class Past:
    def __init__(self, project: Project, graph: Graph) -> None:
        self.project = project
        self.graph = graph
        heads = checkouts.parents_to_be(project) if project.git_dir else []
        self.diff = Diff(project, graph, heads[0] if heads else None)
        self.renames = cache(lambda commit: past.renames(project, commit) if commit else self._renames_now())
        self.blob_ids = cache(lambda commit: trees.blob_ids(project, commit))
        self._versions = cache(self._read_versions)
        self.text = cache(self._read_blob)

    @cached_property
    def present(self) -> list[str]:
        """Every file, vendored and generated ones too."""
        listing = self.graph.listing
        return list(files.stamps(self.project, [*listing.paths, *(each.path for each in listing.left_out)]))

    @cached_property
    def deleted(self) -> dict[str, tuple[str, int]]:
        """Each file that is gone, with the commit that took it away and its time."""
        found = past.deletions(self.project) | dict.fromkeys(self.diff.old_ids, UNCOMMITTED)
        there = files.stamps(self.project, found)
        return {path: commit for path, commit in found.items() if path not in there}

    def written(self, mention: Mention, text: str) -> tuple[str, int]:
        """The commit that put a part of a mention into its rule file, and its time."""
        found = (when for when, content in self._versions(mention.file.path) if text.encode() in content)
        return next(found, (self.diff.commit or "", UNCOMMITTED[1]))

    def _read_versions(self, path: str) -> list[tuple[tuple[str, int], bytes]]:
        versions = past.versions(self.project, path, _MOST_VERSIONS)
        blobs = trees.read_blobs(self.project, (blob for _, _, blob in versions))
        return [((commit, time), blobs.get(blob, b"")) for commit, time, blob in versions]

    def _read_blob(self, blob: str) -> str:
        return decoded(trees.read_blobs(self.project, [blob]).get(blob, b""))

    def _renames_now(self) -> dict[str, str]:
        """A new file with the same content, or else the same name."""
        added = [path for path in self.present if path not in self.diff.old_ids]
        by_text = {self.diff.after(path): path for path in added}
        by_name = {path.rpartition("/")[2]: path for path in added}
        gone = {path: self.diff.before(path) for path, commit in self.deleted.items() if commit == UNCOMMITTED}
        found = {path: by_text.get(text) or by_name.get(path.rpartition("/")[2]) for path, text in gone.items() if text}
        return {path: now for path, now in found.items() if now}
