"""How far the move away from a deprecated thing has come."""

from collections.abc import Iterable
from dataclasses import replace

from tenure.graph import Graph
from tenure.learning.deprecations.uses import Use, Uses
from tenure.model.deprecations import SOME, Place, Remaining, is_parameter, split_usage
from tenure.model.facts import Fact
from tenure.model.lessons import LEARNED

MOST_LISTED = 200


def remaining(fact: Fact, graph: Graph, uses: Uses) -> Remaining | None:
    """None if the code cannot tell: the fact names nothing, or a kind of value that only its text describes."""
    if graph.published and (not graph.published.publication or any(split_usage(name)[1] for name in fact.about)):
        return None  # a published graph has no arguments of calls
    found = _without_own_machinery(fact, graph, uses.of(fact))
    if not found and not any(map(_can_be_found, fact.about)):
        return None
    certain = sorted(_counted(found), key=lambda use: graph.is_test(use.path))
    old = sum(not graph.is_test(use.path) for use in certain)
    new = None
    if fact.replacement and _can_be_found(fact.replacement):
        inside = tuple(f"{name}{end}" for name in fact.about for end in (".", "::"))
        # A remembered replacement is kept as it was written.
        meant = [] if fact.replacement in graph.packages() else graph.find(fact.replacement.removesuffix("()"))
        successor = meant[0].id if len(meant) == 1 else fact.replacement
        successors = _counted(uses.of(replace(fact, about=[successor])))
        # The old thing often calls the new one, which moves nobody.
        moved = [use for use in successors if use.source not in fact.about and not use.source.startswith(inside)]
        new = sum(not graph.is_test(use.path) for use in moved)
        if not new and graph.symbol(split_usage(successor)[0]) is None:
            new = None
    return Remaining(
        fact=fact.id,
        total=len(certain),
        in_tests=len(certain) - old,
        files=len({use.path for use in certain}),
        guesses=sum(not use.certain for use in found),
        replacement_uses=new,
        migrated=round(new / (new + old), 3) if new is not None and new + old else None,
        uses=[Place(use.source, use.path, use.line) for use in certain[:MOST_LISTED]],
    )


def _can_be_found(name: str) -> bool:
    id, usage = split_usage(name)
    parameter, _, value = usage.partition("=")
    return " " not in id and (not usage or (is_parameter(parameter) and value != SOME))


def _counted(uses: Iterable[Use]) -> list[Use]:
    certain = list({use[:2]: use for use in uses if use.certain}.values())
    busy = {use.path for use in certain if use.kind != "imports"}
    return [use for use in certain if use.kind != "imports" or use.path not in busy]


def _without_own_machinery(fact: Fact, graph: Graph, uses: list[Use]) -> list[Use]:
    """The code that gives the warning has to mention what it warns of."""
    if fact.origin != LEARNED or not uses:
        return uses
    places = [each.ref.rpartition(":") for each in fact.evidence if each.type == "file"]
    holders = {
        symbol.id
        for path, _, line in places
        for symbol in (graph.symbols_in(path) if line.isdigit() else ())
        if symbol.kind in ("function", "method") and symbol.first_line <= int(line) <= symbol.last_line
    }
    return [use for use in uses if use.source not in holders]
