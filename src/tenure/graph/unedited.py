"""The rows of a file that an edit leaves as they were, but for their lines.

What a use comes to depends on its expression and on the lookups that it makes. So if none of the lookups that a file's
uses made has changed, only the symbols whose own uses differ need linking, however long the file is.
"""

from collections.abc import Iterable, Sequence

from tenure.model.marks import MARK
from tenure.model.summary import Use
from tenure.store.index_file import row_id
from tenure.store.index_writer import EdgeRow, LinkedRows


class Unedited:
    def __init__(self, stored: LinkedRows, before: Iterable[Use], now: Iterable[Use]) -> None:
        """`stored` are the rows that came from the uses `before`."""
        old, new = _by_owner(before), _by_owner(now)
        moves = {name: move for name in old.keys() & new.keys() if (move := _moved_lines(old[name], new[name]))}
        self.owners = moves.keys()
        """The symbols whose uses need no linking."""
        self._moves = to = {row_id(stored.file, name): move for name, move in moves.items()}
        self._overrides = self._overrides_in(stored.edges)
        # Line 0 is for the edges that no use stands for, which are always found afresh.
        self.edges = [(*row[:3], to[row[0]][row[3]]) for row in stored.edges if row[3] and row[0] in to]
        self.loose = [(*row[:4], to[row[0]][row[4]]) for row in stored.loose if row[0] in to]

    def holds_with(self, edges: Sequence[EdgeRow]) -> bool:
        """A method's loose ends also depend on what it overrides."""
        return self._overrides_in(edges) == self._overrides

    def _overrides_in(self, edges: Sequence[EdgeRow]) -> set[EdgeRow]:
        return {row for row in edges if row[2] == "overrides" and row[0] in self._moves}


def _by_owner(uses: Iterable[Use]) -> dict[str, list[Use]]:
    found: dict[str, list[Use]] = {}
    for use in uses:
        found.setdefault(use[1], []).append(use)
    return found


def _moved_lines(old: list[Use], new: list[Use]) -> dict[int, int] | None:
    """Where each line is now. None if the uses differ, a line was split, or a mark gives more than edges."""
    if len(old) != len(new):
        return None
    moves: dict[int, int] = {}
    for (kind, _, line, expr), (new_kind, _, new_line, new_expr) in zip(old, new, strict=True):
        if kind != new_kind or moves.setdefault(line, new_line) != new_line or expr != new_expr:
            return None
        if kind == MARK and expr[0] != "access":
            return None
    return moves
