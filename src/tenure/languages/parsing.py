"""Parse within a budget. On some damaged input a grammar's time grows with the square of its size, to hours."""

from threading import local
from time import monotonic, thread_time

from tree_sitter import Language, Node, Parser, Tree

from tenure.model.errors import ProjectError

_HARMLESS = 8_000
"""Bytes. Nothing this short has been seen to take more than the budget."""
_SECONDS, _SECONDS_FOR_A_MEGABYTE = 2, 10
"""Of processor time. Sound code takes a fiftieth of the second figure."""


class _Idle(local):
    """A thread's parsers. One that has been used keeps its buffers, which spares a small file a tenth of its time."""

    def __init__(self) -> None:
        self.parsers: dict[Language, Parser] = {}
        self.last: tuple[Language, bytes, Node] | None = None
        """A file that was just indexed is often read again at once, for its markers."""


_IDLE = _Idle()


def parsed(grammar: Language, source: bytes) -> Node:
    """The root of the tree. The `problem` of a `ProjectError` is the reason to skip the file."""
    if len(source) <= _HARMLESS:
        return parse_once(grammar, source).root_node
    if not _IDLE.last or _IDLE.last[:2] != (grammar, source):
        _IDLE.last = None  # so that two large trees are never held
        _IDLE.last = grammar, source, with_text(parse_once(grammar, source), source)
    return _IDLE.last[2]


def with_text(tree: Tree, source: bytes) -> Node:
    """The root of what `parse_once` gave, for a reader that asks nodes for their `text`."""
    if len(source) <= _HARMLESS:
        return tree.root_node
    parser = Parser(tree.language)
    # A sound tree is taken over whole. One with errors would be mended differently, so it is made afresh.
    return (parser.parse(source) if tree.root_node.has_error else parser.parse(source, tree)).root_node


def parse_once(grammar: Language, source: bytes) -> Tree:
    """For a reader that never asks a node for its `text`.

    Only a source that is read through a function can be stopped, but such a tree gives its text very slowly.
    """
    parser = _IDLE.parsers.pop(grammar, None) or Parser(grammar)
    tree = _within_budget(parser, source)
    _IDLE.parsers[grammar] = parser  # one that was stopped would go on where it left off
    return tree


def _within_budget(parser: Parser, source: bytes) -> Tree:
    if len(source) <= _HARMLESS:
        return parser.parse(source)
    budget, view = _SECONDS + _SECONDS_FOR_A_MEGABYTE * len(source) / 1e6, memoryview(source)
    # The first clock is much the cheaper to read.
    soonest, spent = monotonic() + budget, thread_time() + budget
    try:
        return parser.parse(
            lambda at, _: view[at:], progress_callback=lambda *_: monotonic() > soonest and thread_time() > spent
        )
    except ValueError:
        raise ProjectError("takes too long to parse") from None
