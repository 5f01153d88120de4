"""The text that the answers from the graph share: their budget, and their lists of places."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from tenure.briefing.budget import Section, fit
from tenure.briefing.wording import some
from tenure.graph import Graph
from tenure.graph.endpoints import Route, Table
from tenure.graph.impact import Guess
from tenure.graph.walks import Reached
from tenure.model.facts import Fact, printable
from tenure.model.published import Publication
from tenure.model.tokens import estimate_tokens
from tenure.operations.declare import option
from tenure.operations.deprecated_text import flagged

BUDGET = 1_200
"""Paths cost more tokens than prose does, so this estimate leaves room below 1,500."""
MORE = "  +{} more"
MORE_FILES = "  +{} more files"
UNSEEN = "The graph does not see uses by a name in a string, a template or a setting, or from outside."

_PER_FILE = 4
_LEGEND = {
    " (dispatch": "(dispatch): it uses a member that this one overrides.",
    " (implicit": "(implicit): it uses the class, and the language or a library may call the method.",
    " (maybe)": "(maybe): linked by a guess.",
}
_VIA = re.compile(r" \(via [^()]+\)$")
_CUT_LINE = re.compile(r"(?m)^  \S.*:\d.* \+[\d,]+$")


def budget_option() -> Any:
    return option("Most tokens.", BUDGET, metavar="TOKENS", minimum=200, maximum=20_000)


def listing(
    heading: str, lines: Sequence[str], weight: float, budget: int, more: str = MORE, *, most: int = 0
) -> Section:
    """A section that gives its heading even where none of its lines fit."""
    shown = [f"  {printable(line)}" for line in lines[: most * max(budget // BUDGET, 1) or budget // 6]]
    return Section(heading, shown, weight, more, len(lines) - len(shown), always=True)


def reply(
    head: Sequence[str], sections: Sequence[Section], notes: Sequence[str], budget: int, *, can_raise: bool = True
) -> str:
    """The head and the notes whole, and as much of the sections between them as the budget allows."""
    top, bottom = ("\n".join(printable(line[:budget]) for line in lines if line) for lines in (head, notes))
    filled = [section for section in sections if section.lines or section.beyond]
    hint = f"For the rest, raise `budget` from {budget}." if can_raise else "The JSON result has the rest."
    whole = "\n".join(line for section in filled for line in section.lines)
    legend = {mark: meaning for mark, meaning in _LEGEND.items() if mark in whole}
    body = fit(filled, budget - estimate_tokens("\n".join([top, *legend.values(), bottom, hint, ""]))).replace(
        "\n\n", "\n"
    )
    is_cut = any(section.beyond or section.render(len(section.lines)) not in body for section in filled)
    body = body.replace(MORE_FILES.format(1), "  +1 more file")
    meant = "\n".join(meaning for mark, meaning in legend.items() if mark in body)
    return "\n".join(filter(None, [top, body, meant, bottom, hint if is_cut or _CUT_LINE.search(body) else ""]))


def place(id: str, path: str, line: int) -> str:
    return f"{path}:{line}" + ("" if id == path else f" {short(id)}")


def unresolved(names: Sequence[str]) -> str:
    return f"Not resolved, as the receiver's type is unknown: {some([f'.{name}' for name in names], 8)}"


def short(id: str) -> str:
    """A name without its path."""
    return id if id.startswith("route:") else id.partition("::")[2] or id


def by_file(places: Iterable[tuple[str, int, str]], budget: int = BUDGET) -> list[str]:
    """One line for each file, as `path:line label, :line label`. A larger budget shows more of each."""
    grouped: dict[str, list[tuple[int, str]]] = {}
    for path, line, label in places:
        grouped.setdefault(path, []).append((line, label))
    most = max(_PER_FILE * budget // BUDGET, _fair_share([len(each) for each in grouped.values()], budget // 30), 2)
    return [
        path
        + ", ".join(_said_once([f":{line} {label}".rstrip() for line, label in inside[:most]]))
        + (f" +{len(inside) - most:,}" if len(inside) > most else "")
        for path, inside in grouped.items()
    ]


def _said_once(items: Sequence[str]) -> Iterator[str]:
    """Neighbours that come by the same way end with it once, as `(these 2 via total)`."""
    for via, run in groupby(items, lambda item: (found := _VIA.search(item)) and found[0]):
        *others, last = run
        if via and others:
            others, last = [item.removesuffix(via) for item in others], last.removesuffix(via)
            last += via.replace("(", f"(these {len(others) + 1} ", 1)
        yield from (*others, last)


def _fair_share(needs: Sequence[int], room: int) -> int:
    """The most that any one may have, if those that need less leave the rest to the others."""
    for served, need in enumerate(sorted(needs)):
        if need > (share := room // (len(needs) - served)):
            return share
        room -= need
    return max(needs, default=0)


def without_imports(reached: Sequence[Reached]) -> list[Reached]:
    """A file's import adds nothing for a reader where its code is listed at the same depth."""
    busy = {(each.path, each.depth) for each in reached if each.edge != "imports"}
    return [each for each in reached if each.edge != "imports" or (each.path, each.depth) not in busy]


def users(
    reached: Sequence[Reached], budget: int, *, with_via: bool = False, marked: Collection[str] = ()
) -> list[str]:
    """Dependents at their places of use."""
    labels = _labels(reached, "via" if with_via else "")
    return by_file(((each.path, each.use_line, flagged(label, each.id, marked)) for each, label in labels), budget)


def guesses_section(guesses: Sequence[Guess], budget: int, marked: Collection[str] = ()) -> Section:
    labels = [(each.path, each.line, flagged(each.id.partition("::")[2], each.id, marked)) for each in guesses]
    lines = by_file(labels, budget)
    return listing(f"Guessed users, by name only ({len(guesses):,}):", lines, 1, budget, MORE_FILES)


def used(reached: Sequence[Reached], budget: int, *, with_via: bool, marked: Collection[str] = ()) -> list[str]:
    """What is used, at its definitions."""
    labels = _labels(reached, "from" if with_via else "")
    return by_file(((each.path, each.line, flagged(label, each.id, marked)) for each, label in labels), budget)


def _labels(reached: Sequence[Reached], link: str) -> list[tuple[Reached, str]]:
    vias = {each.via for each in reached} if link else set()
    names = Counter(map(short, vias.union(each.id for each in reached) if link else ()))
    shared = {via for via in vias if names[short(via)] > 1}
    return [(each, _label(each, link, has_namesake=each.via in shared)) for each in reached]


def _label(each: Reached, link: str, *, has_namesake: bool) -> str:
    """The name; then the kind of edge unless it is a call, and after `link` the edge's other end."""
    name = "" if each.id == each.path else short(each.id)
    via = short(each.via) if ":" in each.via else each.via.rpartition("/")[2]
    via = each.via if has_namesake else via
    is_plain = each.edge == "calls" or (link and each.edge == "references")
    name = name or ("top level" if is_plain else "")
    words = ["" if is_plain else each.edge, f"{link} {via}" if link else ""]
    return f"{name} ({detail})".lstrip() if (detail := " ".join(filter(None, words))) else name


def route_line(route: Route, marked: Collection[str] = ()) -> str:
    return flagged(_route_line(route), route.id if route.id in marked else route.handler, marked)


def route_ids(routes: Iterable[Route]) -> list[str]:
    return [id for route in routes for id in (route.id, route.handler) if id]


def _route_line(route: Route) -> str:
    where = f"{route.path}:{route.line}"
    if route.handler is None:
        return f"{route.method} {route.route} {where}"
    handler = route.handler.removeprefix(f"{route.path}::")
    is_inline = handler == route.path or (" /" in handler and "::" not in handler)  # it is named after its route
    return f"{route.method} {route.route} {where}" + ("" if is_inline else f" -> {handler}")


def table_line(table: Table, marked: Collection[str] = ()) -> str:
    named = [short(model) for model in table.models if "::" in model]  # a schema's models are no symbols
    models = f" model {', '.join(named[:2])};" if named else ""
    uses = f"read by {_count_users(table.readers)}, written by {_count_users(table.writers)}"
    return f"{flagged(table.name, table.id, marked)} {table.path}:{table.line}{models} {uses}"


def tables_section(
    tables: Sequence[Table], subjects: Collection[str], budget: int, marked: Collection[str] = ()
) -> Section:
    """A table is described if it is a subject, or is defined in a subject's file or folder. Others are only named."""
    homes = tuple(subject.partition("::")[0].rstrip("/") + "/" for subject in subjects)
    own = [table for table in tables if table.id in subjects or f"{table.path}/".startswith(homes)]
    lines = [table_line(table, marked) for table in own]
    others = [flagged(table.name, table.id, marked) for table in tables if table not in own]
    lines += [some(others, budget // 100)] if others else []
    return listing(f"Tables ({len(tables):,}):", lines, 1.5, budget)


def _count_users(ids: Sequence[str]) -> str:
    tests = sum(Graph.is_test(path) * count for path, count in Counter(id.partition("::")[0] for id in ids).items())
    return f"{len(ids) - tests:,}" + (f" (+{tests:,} in tests)" if tests else "")


def as_of(published: Publication | None) -> str:
    return f"From the graph of {published.shown}." if published else ""


def facts_section(facts: Sequence[Fact], budget: int, subjects: Collection[str]) -> Section:
    """What was written is given whole. Of what was learned, only what is about the subjects is."""
    lines, nearby = [], 0
    for fact in facts:
        if fact.origin != "learned" or any(_overlap(name, subject) for name in fact.about for subject in subjects):
            lines.append(fact.line(200))
        elif fact.kind == "convention" and fact.topic and fact.value and _is_everywhere(fact):
            continue  # the same for every symbol, so the brief has them
        elif fact.kind in ("decision", "fix", "rejected") and _is_from_commits(fact):
            nearby += 1
        else:
            lines.append(fact.line(200))
    lines += [f"{nearby:,} from the history of code nearby: see `recall`"] if nearby else []
    return listing("Facts:", lines, 4, budget, "  +{} more: see `recall`")


def _overlap(name: str, subject: str) -> bool:
    """A commit that touched a file is not thereby about each symbol in it."""
    inside = tuple(subject + mark for mark in ("/", "::", ".", "("))
    return name == subject or name.startswith(inside) or ("::" in name and subject.startswith(f"{name}."))


def _is_everywhere(fact: Fact) -> bool:
    return all(glob.startswith("**/") for glob in fact.scope)


def _is_from_commits(fact: Fact) -> bool:
    sources = {each.type for each in fact.evidence}
    return "commit" in sources and "file" not in sources  # a decision record cites its file
