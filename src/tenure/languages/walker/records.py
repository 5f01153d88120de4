"""Models in the style of Active Record, whose class is the start of every query, and a prelude that describes them."""

from collections.abc import Mapping
from functools import lru_cache

import inflection
from tree_sitter import Node

from tenure.languages.walker.annotations import mark
from tenure.languages.walker.scopes import Scopes
from tenure.model import marks
from tenure.model.summary import (
    BUILTIN,
    DEFINITION,
    INSTANCE,
    IS_CLASS,
    IS_CLOSURE,
    JOINED,
    MEMBER,
    QUERY,
    SELF,
    TEXT,
    UNKNOWN,
    VARIABLE,
    Entry,
    Expr,
    Shape,
    Summary,
    builtin,
)

_MODEL = "<Model>"
_IS_MODEL = "Model?"
"""A constant that only models inherit."""

MODEL: Expr = (BUILTIN, _MODEL)
"""Stands for the framework's base class."""
RECORD: Expr = (SELF, _MODEL)
ONE: Expr = (VARIABLE, "T", UNKNOWN)
"""An element of a list or a query."""

Methods = Mapping[Expr, str]
"""Names, with spaces between them, by what those methods return."""


def query(record: Expr) -> Expr:
    return builtin(QUERY, record)


def array(element: Expr) -> Expr:
    return builtin("Array", element)


def prelude(of_arrays: Methods, of_queries: Methods, of_models: Methods) -> Summary:
    entries: dict[str, Entry] = {f"{_MODEL}.{_IS_MODEL}": (marks.NO_TEXT, "", None)}
    iterable = Shape(IS_CLASS, type_parameters=("T",), bases=(builtin("Iterable", ONE),))
    classes: list[tuple[str, Shape, Methods]] = [
        ("Iterable", iterable._replace(bases=()), {}),
        ("Array", iterable, of_arrays),
        (QUERY, iterable, of_queries),
        (_MODEL, Shape(IS_CLASS, bases=((INSTANCE, UNKNOWN, ()),)), of_models),  # it has many more members
    ]
    for cls, shape, methods in classes:
        entries[cls] = ((DEFINITION, cls), cls, tuple(shape))
        for returned, names in methods.items():
            for key in (f"{cls}.{name}" for name in names.split()):
                entries[key] = ((DEFINITION, key), key, tuple(Shape(IS_CLOSURE, cls)))
                entries[f"{key}()"] = (returned, "", None)
    return Summary([], entries, [])


def table_name(name: str) -> str:
    """By convention. A plural takes dozens of patterns, but depends only on the last word, and those repeat."""
    head, mark, last = inflection.underscore(name).rpartition("_")
    return head + _plural(mark + last)


_plural = lru_cache(1024)(inflection.pluralize)


def if_model(cls: Expr, table: str) -> Expr:
    """The name of a table, if the class turns out to descend from MODEL. No one file can tell."""
    return (JOINED, (MEMBER, cls, _IS_MODEL), (TEXT, table))


def map_table(walker: Scopes, place: Node, table: Expr) -> None:
    """Call it in a class. Its table takes the place of its base's."""
    # An entry that names a symbol hides those above it.
    walker.out.bind(walker.scope.key_for(marks.TABLE), table, walker.scope.owner)
    mark(walker, place, marks.table(table, "model"))


def mark_table(walker: Scopes, place: Node, name: str, event: str, access: str = "") -> None:
    """A table that is named outright. For `event` and `access`, see `model.marks`."""
    if name.replace(".", "_").isidentifier():
        mark(walker, place, marks.table((TEXT, name), event))
        if access:
            mark(walker, place, marks.access(access, (TEXT, name)))
