"""What the answers from the graph share: their budget, their lists of places, and what they admit not to know."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from tenure.briefing.budget import Section, fit
from tenure.graph import Graph
from tenure.graph.endpoints import Route, Table
from tenure.graph.lookup import Target
from tenure.graph.walks import Reached
from tenure.model.errors import ProjectError, TenureError
from tenure.model.facts import Fact, printable
from tenure.operations.declare import option
from tenure.operations.workspace import Workspace
from tenure.repo import files

BUDGET = 1_200
"""Paths cost more tokens than prose does, so this estimate leaves room below 1,500."""
MORE = "  +{} more"

_PER_FILE = 4
_MOST_BLIND_SPOTS = 50
_MOST_FACTS = 20
_RAISE_BUDGET = "For what is cut, raise `budget` or read the JSON result."


def budget_option() -> Any:
    return option("Most tokens of text.", BUDGET, metavar="TOKENS", minimum=200, maximum=20_000)


def listing(heading: str, lines: Sequence[str], weight: float, budget: int, more: str = MORE) -> Section:
    """A section that gives its heading even where none of its lines fit."""
    shown = [f"  {printable(line)}" for line in lines[: budget // 6]]
    return Section(heading, shown, weight, more, len(lines) - len(shown), always=True)


def reply(head: Sequence[str], sections: Sequence[Section], notes: Sequence[str], budget: int) -> str:
    """The head and the notes whole, and as much of the sections between them as the budget allows."""
    top, bottom = ("\n".join(map(printable, filter(None, lines))) for lines in (head, notes))
    filled = [section for section in sections if section.lines or section.beyond]
    body = fit(filled, budget - (len(top) + len(bottom) + len(_RAISE_BUDGET)) // 4 - 2).replace("\n\n", "\n")
    is_cut = any(section.beyond or section.render(len(section.lines)) not in body for section in filled)
    return "\n".join(filter(None, [top, body, bottom, _RAISE_BUDGET if is_cut else ""]))


def short(id: str) -> str:
    """A name without its path."""
    return id if id.startswith("route:") else id.partition("::")[2] or id


def by_file(places: Iterable[tuple[str, int, str]], budget: int = BUDGET) -> list[str]:
    """One line for each file, as `path:line label, :line label`. A larger budget shows more of each."""
    grouped: dict[str, list[tuple[int, str]]] = {}
    for path, line, label in places:
        grouped.setdefault(path, []).append((line, label))
    # The fewer the files, the more of each there is room for.
    most = max(_PER_FILE * budget // BUDGET, budget // 30 // max(len(grouped), 1), 2)
    return [
        path
        + ", ".join(f":{line} {label}".rstrip() for line, label in inside[:most])
        + (f" +{len(inside) - most:,}" if len(inside) > most else "")
        for path, inside in grouped.items()
    ]


def users(reached: Sequence[Reached], budget: int, *, with_via: bool = False) -> list[str]:
    """Dependents at their places of use. A file's import is left out where its code is listed."""
    busy = {each.path for each in reached if each.edge != "imports"}
    shown = [each for each in reached if each.edge != "imports" or each.path not in busy]
    return by_file(((each.path, each.use_line, label(each, with_via=with_via)) for each in shown), budget)


def label(each: Reached, *, with_via: bool) -> str:
    name = "" if each.id == each.path else short(each.id)
    edge = "" if each.edge == "calls" and name else each.edge
    via = short(each.via).rpartition("/" if "::" not in each.via and ":" not in each.via else "\0")[2]
    detail = (f"{edge} {via}" if edge else f"via {via}") if with_via else edge
    return f"{name} ({detail})".lstrip() if detail else name


def route_line(route: Route) -> str:
    place = f"{route.path}:{route.line}"
    if route.handler is None:
        return f"{route.method} {route.route} {place}"
    handler = route.handler.removeprefix(f"{route.path}::")
    return f"{route.method} {route.route} {place}" + (f" -> {handler}" if handler != route.path else "")


def table_line(table: Table) -> str:
    models = f" model {', '.join(map(short, table.models[:2]))};" if table.models else ""
    return (
        f"{table.name} {table.path}:{table.line}{models} read by {len(table.readers)}, written by {len(table.writers)}"
    )


def facts_about(workspace: Workspace, graph: Graph, names: Sequence[str]) -> list[Fact]:
    """Trouble with the memory does not cost the answer about the code."""
    from tenure.memory.reader import open_memory

    try:
        with open_memory(workspace.project, workspace.warn, workspace.progress, graph) as memory:
            return memory.about(names, _MOST_FACTS)
    except TenureError as error:
        workspace.warn(f"No facts are shown. {error}")
        return []


def facts_section(facts: Sequence[Fact], budget: int) -> Section:
    return listing("Facts:", [fact.line(200) for fact in facts], 4, budget, "  +{} more: see `recall`")


def blind_spots(workspace: Workspace, graph: Graph, targets: Iterable[Target | str]) -> list[str]:
    """Notes on how the names were taken, and on the files that mention them but are not wholly in the graph."""
    notes, words = [], set()
    for target in targets:
        id = target if isinstance(target, str) else target.id
        notes += [target.note] if isinstance(target, Target) and target.note else []
        words.add(short(id).rpartition(".")[2] if "::" in id else id.rpartition("/")[2].partition(".")[0])
    blind = []
    for path, reason in graph.blind_spots()[:_MOST_BLIND_SPOTS]:
        with suppress(ProjectError):
            content = files.read_file(workspace.project, path).replace(b"\0", b"")
            if not any(word.encode() in content or word in path for word in words if word):
                continue
        blind.append(f"{path} ({reason})")
    if blind:
        others = f" and {len(blind) - 2} more files" if len(blind) > 2 else ""
        notes.append(f"Uses may be missing from {', '.join(blind[:2])}{others}.")
    return notes[:4]
