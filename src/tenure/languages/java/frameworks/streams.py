"""The lambdas of collectors and comparators, whose parameters are typed by the call around them."""

import re
from collections.abc import Sequence

from tenure.languages.java.walker import JvmWalker
from tenure.model.summary import ARITY, CALL, DEFINITION, ELEMENT, FIRST, MEMBER, UNKNOWN, Expr, builtin

TAKERS = frozenset(["collect", "sort", "sorted", "min", "max"])

_MAKERS = re.compile(
    r"(?:comparing|summing|averaging|thenComparing)\w*|to\w*Map|\w+ingBy|filtering|mapping|flatMapping"
)
_PASS_ON = re.compile(
    r"(?:grouping|partitioning|min|max)By\w*|filtering|collectingAndThen|thenComparing|nulls\w+|reverseOrder"
)
"""They give the same elements to the collector or the comparator that is their argument. `mapping` gives others."""
_COLLECTIONS = {"toList": "List", "toUnmodifiableList": "List", "toSet": "Set", "toUnmodifiableSet": "Set"}
_MOST_CALLS = 8


def type_lambdas(walker: JvmWalker, receiver: Expr, arguments: Sequence[Expr]) -> None:
    """In `orders.sort(comparing(it -> it.date()))`, `it` is one of the orders."""
    element = (ELEMENT, arguments[0] if len(arguments) > 1 else receiver)  # as in `Collections.sort(orders, ...)`
    calls = [arguments[-1]] if arguments[-1][0] == CALL else []
    for at, (_, callee, given, _, _) in enumerate(calls):
        name = _name(callee)
        is_maker = _MAKERS.fullmatch(name)
        for each in given[: 1 + name.endswith("Map")] if is_maker else ():
            if each[0] == DEFINITION:
                walker.expect(each, walker.function_type([element], UNKNOWN))
        is_keyed = name == "thenComparing" and len(given) > 1  # its comparator takes the keys
        inner = [
            *(given if _PASS_ON.fullmatch(name) and not is_keyed else ()),
            *(callee[1:2] if callee[0] == MEMBER else ()),
        ]
        calls += [each for each in inner if each[0] == CALL and at < _MOST_CALLS]


def collected(receiver: Expr, collector: Expr, made: Expr) -> Expr:
    """What `collect(toList())` gives, unless the receiver has a `collect` of its own."""
    kind = _COLLECTIONS.get(_name(collector[1])) if collector[0] == CALL else None
    return (FIRST, made, builtin(kind, (ELEMENT, receiver))) if kind else made


def _name(callee: Expr) -> str:
    named = callee[-1] if callee[0] == FIRST else callee
    return named[-1].partition(ARITY)[0] if isinstance(named[-1], str) else ""
