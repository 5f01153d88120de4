"""What a language finds in a file, before anything is concluded from it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from tree_sitter import Node

from tenure.model.deprecations import SOME, is_parameter

_MAX_USAGE = 80
_LONGEST_RUN = 40
WORTH_A_LOOK = re.compile(rb"deprecat|warn\w{0,100}\(")
"""Finds, in a source in lower case, the places that may hold a sign."""
RETURNS = re.compile(rb"\breturn\b")
MOST_EXITS = 20
"""A block's later ways out are not taken for conditions of what follows them."""
MAX_SIGNS = 5_000
"""A file's later mentions of a word are not looked at."""


class Definition(NamedTuple):
    name: str
    """Qualified, as the graph has it. Empty for the file."""
    kind: Literal["module", "class", "function", "constructor", "setter", "type", "value", "served"]
    """`served` is a name that the file hands out without defining it, such as an exported alias."""
    line: int
    parameters: tuple[str, ...] = ()
    """Without the receiver. Those after one that starts with `*` cannot be passed by position."""
    overload: str = ""
    """If it is one of several signatures: its parameters as written, in the form of a usage."""
    required: int = 0
    """How many arguments a call must pass."""
    keys: tuple[str, ...] = ()
    """Those of the parameters that are taken out of an object."""

    def fits(self, arguments: int) -> bool:
        takes_any = any(each.startswith("*") for each in self.parameters)
        return bool(self.overload) and self.required <= arguments and (takes_any or arguments <= len(self.parameters))

    @property
    def leaf(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]


FILE = Definition("", "module", 1)


class Sign(NamedTuple):
    """One place that speaks of deprecation."""

    kind: Literal["tag", "doc", "warning", "log"]
    """A `tag` is tied to its holder by the language's own tools. A `doc` is all of a comment or documentation string. A
    `warning` is a call that exists to report deprecations; a `log` is any other call that prints one."""
    holder: Definition
    line: int
    message: str
    """What is only known at run time is in braces."""
    parameter: str = ""
    """Set if it stands on one parameter."""
    conditions: Sequence[str] = ()
    """For a call: the source of each test that decides whether it is reached."""


class Arguments(NamedTuple):
    """What one call passes, each as it is written."""

    positional: Sequence[str]
    named: Mapping[str, str]
    """Keywords, or the keys of an object that is written in the call."""
    is_open: bool
    """Whether it spreads a collection, and so may pass more."""


class MarkedSource(Protocol):
    """A parsed file."""

    def signs(self) -> Iterable[Sign]: ...

    def definitions(self, name: str) -> Sequence[Definition]:
        """All that have this qualified name. `Class.` asks for its constructors."""

    def calls(self, line: int, callees: set[str]) -> Sequence[Arguments]:
        """The calls whose callee ends, on this line, in one of these names."""


def as_usage(written: str) -> str:
    """A form of call, which must not read as the name of a parameter."""
    usage = " ".join(written.split())
    if len(usage) > _MAX_USAGE:
        half = _MAX_USAGE // 2
        usage = f"{usage[:half].rpartition(' ')[0]} {SOME} {usage[-half:].partition(' ')[2]}"
    return f"{usage}," if is_parameter(usage) else usage or "no arguments"


def nodes_at(pattern: re.Pattern[bytes], source: bytes, root: Node, start: int = 0, end: int = -1) -> Iterator[Node]:
    """The smallest node around the start of each match. Much quicker than a walk of the tree."""
    for _, found in zip(
        range(MAX_SIGNS), pattern.finditer(source, start, len(source) if end < 0 else end), strict=False
    ):
        if node := root.descendant_for_byte_range(found.start(), found.start() + 1):
            yield node


def by_name(definitions: Iterable[Definition | None]) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for each in filter(None, definitions):
        found.setdefault(each.name, []).append(each)
    return found


def word_pattern(words: Iterable[str]) -> re.Pattern[bytes]:
    return re.compile(b"(?:%b)(?![\\w$])" % b"|".join(re.escape(word.encode()) for word in sorted(words)))


def line_span(source: bytes, line: int) -> tuple[int, int]:
    """Where a line starts and ends."""
    *above, rest = source.split(b"\n", line - 1)
    start = len(source) - len(rest) if len(above) == line - 1 else len(source)
    end = source.find(b"\n", start)
    return start, len(source) if end < 0 else end


def run_around(comment: Node, continues: Callable[[Node | None, Node | None], bool]) -> list[Node]:
    """The comments that read as one with this, as far as a notice may reach."""
    run = [comment]
    while len(run) < _LONGEST_RUN and (before := run[0].prev_sibling) and continues(before, run[0]):
        run.insert(0, before)
    while len(run) < 2 * _LONGEST_RUN and (after := run[-1].next_sibling) and continues(run[-1], after):
        run.append(after)
    return run


def ancestors(node: Node, most: int = 60) -> Iterator[Node]:
    """From the node's parent upwards."""
    for _ in range(most):
        if (above := node.parent) is None:
            return
        yield (node := above)
