"""Which code is checked, against which commit, and by whose facts."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tenure.checks import consequences
from tenure.checks.diff import Diff
from tenure.checks.enforced import Enforced
from tenure.checks.inspection import Inspection
from tenure.checks.run import Outcome, inspect, ordered
from tenure.graph import Graph, open_graph
from tenure.graph.opening import seed_index
from tenure.learning.learn import catch_up, open_learned_memory
from tenure.learning.source import SLIGHT
from tenure.memory.anchors import Code
from tenure.memory.reader import Memory, open_memory
from tenure.model.errors import GitError
from tenure.model.facts import plain
from tenure.model.findings import Finding
from tenure.model.progress import Progress
from tenure.repo import checkouts, trees
from tenure.repo.project import Project


@dataclass(frozen=True)
class Check:
    project: Project
    warn: Callable[[str], None]
    progress: Progress

    def run(self, *, against: str | None, staged: bool, with_old: bool) -> Outcome:
        project = self.project
        if not project.git_dir and (against is not None or staged or not with_old):
            raise GitError(f"{project.root} is no git repository, so it has no diff.", "Give `all` to list every use.")
        tip, commits = None, checkouts.parents_to_be(project) if project.git_dir else []
        if against is not None:
            tip = trees.base_commit(project, against.strip().removesuffix("...HEAD").removesuffix("..."))
            commits = [self._merge_base(against, tip)]
        with ExitStack() as stack:
            graph = stack.enter_context(open_graph(project, self.progress))
            own = stack.enter_context(self._memory(project, graph, is_thorough=bool(tip)))
            ruling = stack.enter_context(self._memory_at(tip, graph)) if tip else own
            for gap in ruling.gaps if commits else ():
                if SLIGHT not in gap:
                    self.warn(gap)
            tree, checked, paths = stack.enter_context(self._staged(graph)) if staged else (project, graph, None)
            diffs = [Diff(tree, checked, commit, paths) for commit in commits] or [Diff(tree, checked, None, paths)]
            enforced = Enforced(ruling, Code(tree, lambda: checked))
            if tip:
                enforced.follow(Enforced(own).bans)
            findings, allowed = inspect(Inspection(diffs[0], enforced, with_old), diffs[1:], self.progress)
            findings += consequences.stale_facts(diffs[0], own)
            if tip:
                findings += self._ended(own, ruling, None if commits[0] == tip else commits[0], graph)
                findings += _hidden(diffs[0], ruling.code.graph())
            blind = dict(checked.blind_spots())
            for path in diffs[0].changed(blind.__contains__):
                self.warn(f"{plain(path)} has changed, and was not checked whole: {blind[path]}.")
            return Outcome(ordered(findings), allowed)

    def _merge_base(self, against: str, tip: str) -> str:
        try:
            return trees.base_commit(self.project, f"{tip}...")
        except GitError:
            raise GitError(
                f"HEAD and {against} share no history in this clone.",
                "Fetch it with `git fetch --unshallow`; in GitHub Actions, set `fetch-depth: 0`.",
            ) from None

    @contextmanager
    def _memory(self, project: Project, graph: Graph, *, is_thorough: bool) -> Iterator[Memory]:
        """A pull request is checked in a fresh clone, so all of its history is read."""
        if not is_thorough:
            with open_learned_memory(project, self.warn, self.progress, graph) as memory:
                yield memory
            return
        gaps = catch_up(project, graph, self.warn, self.progress, most=None)
        with open_memory(project, self.warn, self.progress, graph) as memory:
            memory.gaps = gaps
            yield memory

    @contextmanager
    def _memory_at(self, commit: str, graph: Graph) -> Iterator[Memory]:
        with checkouts.checked_out(self.project, commit, trees.blob_ids(self.project, commit)) as tree:
            seed_index(tree, graph)
            with open_graph(tree, self.progress) as there, self._memory(tree, there, is_thorough=True) as memory:
                yield memory

    @contextmanager
    def _staged(self, graph: Graph) -> Iterator[tuple[Project, Graph, Collection[str] | None]]:
        """The working tree will do if it differs from git's index in nothing that matters."""
        project, staged = self.project, checkouts.staged_ids(self.project)
        heads = checkouts.parents_to_be(project)
        diff = Diff(project, graph, heads[0] if heads else None)
        paths = {path for path in {*staged, *diff.old_ids} if staged.get(path) != diff.old_ids.get(path)}
        sources = {file.path: file.digest for file in graph.files()}
        ids = sources | {path: diff.id(path) for path in paths}
        if all(id == staged.get(path) for path, id in ids.items()):
            yield project, graph, paths
            return
        with checkouts.checked_out(project, diff.commit, staged) as tree:
            seed_index(tree, graph)
            with open_graph(tree, self.progress) as there:
                yield tree, there, paths

    def _ended(self, own: Memory, ruling: Memory, branch_point: str | None, graph: Graph) -> list[Finding]:
        """What the ref has gained since the branch left it is not missing here by this diff's doing."""
        kept = consequences.worth_keeping(own)
        lost = [fact for id, fact in consequences.worth_keeping(ruling).items() if not consequences.is_kept(fact, kept)]
        if lost and branch_point:
            with self._memory_at(branch_point, graph) as memory:
                then = consequences.worth_keeping(memory)
            lost = [fact for fact in lost if fact.id in then and not consequences.is_kept(then[fact.id], kept)]
        return [consequences.ended(fact, own) for fact in lost]


def _hidden(diff: Diff, at_ref: Graph) -> Iterator[Finding]:
    """A branch could also switch off its check by calling its files generated."""
    known = {each.path for each in at_ref.listing.left_out}
    hidden = [each for each in diff.graph.listing.left_out if each.path not in known and at_ref.is_source(each.path)]
    if hidden and diff.changed(lambda path: path.endswith(".gitattributes")):
        others = f" and {len(hidden) - 1:,} more" * (len(hidden) > 1)
        message = f"The diff takes {plain(hidden[0].path)}{others} out of the check: {hidden[0].reason}."
        yield Finding(path=hidden[0].path, line=1, level="warning", rule="hidden-file", message=message)
