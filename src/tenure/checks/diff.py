"""The two sides of what is checked: a commit, and a working tree. Each file is read when it is first asked for."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from tenure.graph import Graph
from tenure.graph.versions import declared_in, summary_of
from tenure.languages import language_of
from tenure.languages.decoding import decoded
from tenure.model.graph import Symbol
from tenure.repo import files, trees
from tenure.repo.project import Project


class Diff:
    """With no `commit`, every file is new. With `only`, findings are sought in those paths alone."""

    def __init__(self, project: Project, graph: Graph, commit: str | None, only: Collection[str] | None = None) -> None:
        self.project = project
        self.graph = graph
        self.commit = commit
        self.only = only
        self._before: dict[str, str] = {}
        self._after: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        self._families: dict[str, list[str]] = {}
        self._differs: dict[str, bool] = {}
        self._symbols: dict[tuple[str, str], list[Symbol]] = {}

    @cached_property
    def old_ids(self) -> dict[str, str]:
        return trees.blob_ids(self.project, self.commit) if self.commit else {}

    @cached_property
    def _own_old_ids(self) -> dict[str, str]:
        """Listing a whole commit takes longer than checking a file."""
        return trees.blob_ids(self.project, self.commit, self.only or ()) if self.commit else {}

    def old_id(self, path: str) -> str | None:
        return (self._own_old_ids if self.only and path in self.only else self.old_ids).get(path)

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {file.path: file.digest for file in self.graph.files()}

    @cached_property
    def _listed(self) -> set[str]:
        return set(self.graph.listing.paths)

    def present(self, wanted: Callable[[str], bool]) -> list[str]:
        """The paths in which findings are sought, changed or not."""
        return sorted(filter(wanted, self._listed if self.only is None else self._listed.intersection(self.only)))

    def changed(self, wanted: Callable[[str], bool]) -> list[str]:
        """Those of them that differ."""
        return [path for path in self._differing(self.present(wanted)) if self.after(path)]

    def changed_like(self, path: str) -> list[str]:
        """Every file that differs and that code could have moved from to this one, deleted files included."""
        kind = family(path)
        if kind not in self._families:
            self._families[kind] = self.changed_among(lambda each: family(each) == kind)
        return self._families[kind]

    def changed_among(self, wanted: Callable[[str], bool]) -> list[str]:
        """The files that differ or were deleted, whether or not findings are sought in them."""
        return self._differing(sorted(filter(wanted, (*self._listed, *self._unlisted))))

    @cached_property
    def _unlisted(self) -> set[str]:
        """The commit's files whose deletion is staged. Git still lists the other deleted ones."""
        paths = self.old_ids.keys() - self._listed
        return paths - files.stamps(self.project, paths).keys()

    def differs(self, path: str) -> bool:
        return bool(self._differing([path]))

    def _differing(self, paths: list[str]) -> list[str]:
        unknown = [path for path in paths if path not in self._differs]
        digests = self._digests if len(unknown) > 20 else {}
        suspects = [path for path in unknown if (digests.get(path) or self.id(path)) != self.old_id(path)]
        self._load(suspects)
        self._differs |= dict.fromkeys(unknown, False)
        self._differs |= {path: self.before(path) != self.after(path) for path in suspects}
        return [path for path in paths if self._differs[path]]

    def id(self, path: str) -> str | None:
        """The blob id of the working tree's file."""
        content = files.readable(self.project, path) or b""
        return files.blob_id(content) if content or files.stamps(self.project, [path]) else None

    def _load(self, paths: Iterable[str]) -> None:
        ids = {path: self.old_id(path) or "" for path in paths if path not in self._before}
        blobs = trees.read_blobs(self.project, filter(None, ids.values()))
        for path, id in ids.items():
            # What the commit had cannot be read, so nothing in the file is known to be new.
            self._before[path] = self.after(path) if id and id not in blobs else decoded(blobs.get(id, b""))

    def before(self, path: str) -> str:
        """A file's text in the commit. Empty if it had none."""
        self._load([path])
        return self._before[path]

    def after(self, path: str) -> str:
        if path not in self._after:
            self._after[path] = self.read(path)
        return self._after[path]

    def read(self, path: str) -> str:
        """As `after`, for a text that is not worth keeping."""
        return decoded(files.readable(self.project, path) or b"")

    def lines(self, path: str) -> list[str]:
        """Those of the working tree's file, by their numbers: the first is empty."""
        if path not in self._lines:
            self._lines[path] = ["", *self.after(path).split("\n")]
        return self._lines[path]

    def line(self, path: str, number: int) -> str:
        return "".join(self.lines(path)[number : number + 1])

    def symbols(self, path: str, text: str) -> list[Symbol]:
        """The definitions in either side's text. The file itself has the empty name."""
        if (path, text) not in self._symbols:
            self._symbols[path, text] = declared_in(summary_of(path, text.encode())) if text else []
        return self._symbols[path, text]


def family(path: str) -> str:
    """Equal for files between which code can move."""
    language = language_of(path)
    return language.name if language else path.rpartition(".")[2]
