"""Migrations from one of the project's own functions or classes, shown by the files that went over to another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tenure.graph.parts import ASIDE
from tenure.learning import statements
from tenure.learning.migrations.ledger import Ledger, Move, Swap, Thing, commits_of, last_run
from tenure.model.graph import Symbol

_FILES_IF_UNUSED, _FILES_IF_USED = 3, 5
"""How many files must have gone over, if no commit says what it is doing."""


def helper_moves(ledger: Ledger) -> Iterator[Move]:
    for old, swaps in ledger.swaps.items():
        if isinstance(old, Thing) and old.is_own and old.name:
            # Code that only moved to another file keeps its name.
            moved = [swap for swap in swaps if swap.lines and not (swap.new.is_own and old.name in _names(swap))]
            if (run := last_run(moved, ledger.imports[old])) and (move := _move(ledger, old, run)):
                yield move


def _move(ledger: Ledger, old: Thing, swaps: Sequence[Swap]) -> Move | None:
    by_successor = defaultdict(list)
    for swap in swaps:
        by_successor[swap.new, swap.member].append(swap)
    ranked = sorted(by_successor.values(), key=lambda each: (not _is_stated(each), -len(_paths(each))))
    swaps = next((each for each in ranked if _is_stated(each) and _successor(ledger, each[0])), ranked[0])
    is_stated = _is_stated(swaps)
    if not is_stated and (len(_paths(swaps)) < _FILES_IF_UNUSED or not _is_same_sort(swaps[0])):
        return None
    symbols = ledger.symbols(old)
    if len(symbols) == 1:
        old_id = symbols[0].id
    else:
        old_id = "" if ledger.namesakes(old) else ledger.former_id(old) or ledger.id_at_head(old)
    new_id, home = _successor(ledger, swaps[0]), old_id.partition("::")[0]
    if not (old_id and new_id) or ASIDE.search(home) or _was_renamed(ledger, old, swaps):
        return None
    is_test = ledger.study.graph.is_test
    # That tests go over to something says little of the product.
    files = sum(not ASIDE.search(path) and (is_test(home) or not is_test(path)) for path in _paths(swaps))
    left = sum(step.by for step in ledger.drops[old] if step.commit.time >= swaps[0].commit.time)
    if not is_stated and (files < _FILES_IF_UNUSED or 2 * len(_paths(swaps)) <= left):
        return None
    if not symbols:
        return Move(old_id, new_id, commits_of(swaps), is_sure=True)
    users = ledger.users(symbols[0])
    # A type or a variable is often swapped for another where it was only the wrong one to name.
    is_most = files >= max(_FILES_IF_USED if len(users) > 1 else _FILES_IF_UNUSED, len(users))
    is_shown = symbols[0].kind == "function" and is_most and len(commits_of(swaps)) > 1
    is_sure = (is_shown or (is_stated and files > 1) or not users) and not _builds_on(ledger, new_id, symbols[0])
    is_sure &= not _is_model(ledger, old_id) or _is_model(ledger, new_id)
    return Move(old_id, new_id, commits_of(swaps), is_sure, is_gone=False)


def _successor(ledger: Ledger, swap: Swap) -> str:
    new = swap.new
    if not new.is_own:
        return ".".join(filter(None, (new.module, new.name, swap.member)))
    if not new.name:
        return ledger.name_of(new._replace(name=swap.member))
    whole = ledger.name_of(new)
    return f"{whole}.{swap.member}" if whole and ledger.graph.symbol(f"{whole}.{swap.member}") else whole


def _paths(swaps: Sequence[Swap]) -> set[str]:
    return {swap.path for swap in swaps}


def _names(swap: Swap) -> list[str]:
    return [name for name in (swap.new.name, swap.member) if name] or [swap.new.module]


def _is_stated(swaps: Sequence[Swap]) -> bool:
    subjects = {swap.commit.subject for swap in swaps}
    return any(statements.says_replaced(subject, [swaps[0].old.name], _names(swaps[0])) for subject in subjects)


def _is_same_sort(swap: Swap) -> bool:
    """A function that turns up where a type was named is only on the same line."""
    return swap.old.name.lstrip("_")[:1].isupper() == _names(swap)[-1].lstrip("_")[:1].isupper()


def _was_renamed(ledger: Ledger, old: Thing, swaps: Sequence[Swap]) -> bool:
    """A rename may be mended over several commits, and may leave the old name behind for outside users."""
    return any(
        old.name in ledger.notes[commit.hash].get("renamed", ()) for commit, _ in ledger.undefined.get(old.name, ())
    ) or all(statements.mentions(swap.commit.subject, ["rename", "renamed", "renames"]) for swap in swaps)


def _is_model(ledger: Ledger, id: str) -> bool:
    """Whether a class stands for a table. Callers may go over to a plain copy of a row, but the table needs it."""
    symbol = ledger.graph.symbol(id)
    return symbol is not None and any(
        table.path == symbol.path and symbol.first_line <= table.line <= symbol.last_line
        for table in ledger.graph.tables()
    )


def _builds_on(ledger: Ledger, new_id: str, old: Symbol) -> bool:
    """A wrapper or a subclass does not end what it is made of."""
    return any(f"{user}.".startswith(f"{new_id}.") for user, _ in ledger.graph.users(old.id))
