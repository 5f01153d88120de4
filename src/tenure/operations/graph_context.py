"""What an answer from the graph is given beside its subject: its commit, facts, deprecations and blind spots."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from tenure.graph import Graph
from tenure.graph.lookup import Target
from tenure.languages import language_of
from tenure.learning.deprecations.marks import marks
from tenure.memory.places import may_have_memory
from tenure.model.deprecations import DeprecatedCode
from tenure.model.errors import NoGraphError, ProjectError, TenureError
from tenure.model.facts import Fact
from tenure.model.nouns import counted
from tenure.model.published import HOW_TO_PUBLISH, NOT_PUBLISHED, Publication
from tenure.operations.graph_text import short
from tenure.operations.workspace import Workspace
from tenure.repo import files

_MOST_BLIND_SPOTS = 50
_MOST_FACTS = 20


def publication_of(graph: Graph) -> Publication | None:
    """None for a working tree. A base with no graph cannot answer."""
    if graph.published and not graph.published.publication:
        raise NoGraphError(NOT_PUBLISHED, HOW_TO_PUBLISH)
    return graph.published.publication if graph.published else None


def marks_on(workspace: Workspace, graph: Graph, shown: Iterable[str]) -> list[DeprecatedCode]:
    return known_about(workspace, graph, (), shown)[1]


def known_about(
    workspace: Workspace, graph: Graph, names: Sequence[str] | None, shown: Iterable[str]
) -> tuple[list[Fact], list[DeprecatedCode]]:
    """The facts about some names, or with None about the architecture, and which of the ids shown are deprecated.

    Trouble with the memory does not cost the rest of the answer.
    """
    project, ids = workspace.project, set(shown)
    if may_have_memory(project):
        from tenure.memory.reader import open_memory

        try:
            with open_memory(project, workspace.warn, workspace.progress, graph) as memory:
                if names is None:
                    facts = [fact for fact in memory.in_force(_MOST_FACTS * 5) if fact.kind == "architecture"]
                else:
                    facts = memory.about(names, _MOST_FACTS)
                return facts[:_MOST_FACTS], marks(project, graph, memory, ids)
        except TenureError as error:
            workspace.warn(f"No facts are shown. {error}")
    return [], marks(project, graph, None, ids)


def blind_spots(workspace: Workspace, graph: Graph, targets: Iterable[Target | str]) -> list[str]:
    """Notes on how the names were taken, and on the files that mention them but are not wholly in the graph."""
    notes, words, languages = [], set(), []
    for target in targets:
        id = target if isinstance(target, str) else target.id
        notes += [target.note] if isinstance(target, Target) and target.note else []
        words.add(short(id).rpartition(".")[2] if "::" in id else id.rpartition("/")[2].partition(".")[0])
        languages.append(language_of(id.partition("::")[0]))
    blind = []
    for path, reason in graph.blind_spots()[:_MOST_BLIND_SPOTS]:
        if ".min." in path.rpartition("/")[2] or (reason == "minified" and language_of(path) not in languages):
            continue  # a build's output, which has every short word and which nobody edits
        names = graph.published.note("unread names", path) if graph.published else None
        if names is not None and not any(word in names or word in path for word in words if word):
            continue
        with suppress(ProjectError):
            content = files.read_file(workspace.project, path).replace(b"\0", b"")
            if not any(word.encode() in content or word in path for word in words if word):
                continue
        blind.append(f"{path} ({reason})")
    if blind:
        others = f" and {counted(len(blind) - 2, 'more file')}" if len(blind) > 2 else ""
        notes.append(f"Uses may be missing from {', '.join(blind[:2])}{others}.")
    return notes[:4]
