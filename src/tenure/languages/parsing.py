"""Parse within a budget. On some damaged input a grammar's time grows with the square of its size, to hours."""

from time import monotonic, thread_time

from tree_sitter import Node, Parser, Tree

from tenure.model.errors import ProjectError

_HARMLESS = 8_000
"""Bytes. Nothing this short has been seen to take more than the budget."""
_SECONDS, _SECONDS_FOR_A_MEGABYTE = 2, 10
"""Of processor time. Sound code takes a fiftieth of the second figure."""


def parsed(parser: Parser, source: bytes) -> Node:
    """The root of the tree. The `problem` of a `ProjectError` is the reason to skip the file."""
    tree = parse_once(parser, source)
    if len(source) <= _HARMLESS:
        return tree.root_node
    # A sound tree is taken over whole. One with errors would be mended differently, so it is made afresh.
    return (parser.parse(source) if tree.root_node.has_error else parser.parse(source, tree)).root_node


def parse_once(parser: Parser, source: bytes) -> Tree:
    """For a reader that never asks a node for its `text`.

    Only a source that is read through a function can be stopped, but such a tree gives its text very slowly.
    """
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
        parser.reset()
        raise ProjectError("takes too long to parse") from None
