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
    REPLACED,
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
NAMED_TABLE = "Table!"
"""A constant for the table that a class names itself, which its subclasses keep."""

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
    entries: dict[str, Entry] = {f"{_MODEL}.{_IS_MODEL}": ((TEXT, _IS_MODEL), "", None)}
    entries[f"{_MODEL}.{NAMED_TABLE}"] = (UNKNOWN, "", None)  # or else it would be sought in a class's subclasses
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


def give_closures(prelude: Summary, names: str) -> None:
    """Let these methods of queries and models give a query of the same kind to the closures among their arguments."""
    for cls, one in ((QUERY, ONE), (_MODEL, RECORD)):
        closure = f"{cls}.<closure>"
        prelude.entries[closure] = (UNKNOWN, "", tuple(Shape(IS_CLOSURE, parameters=("query",), typed=("query",))))
        prelude.entries[f"{closure}(query)"] = (query(one), "", None)
        for key in (f"{cls}.{name}" for name in names.split()):
            prelude.entries[key] = ((DEFINITION, key), key, tuple(Shape(IS_CLOSURE, cls, ("*all",), ("*all",))))
            prelude.entries[f"{key}(*all)"] = ((DEFINITION, closure), "", None)


def table_name(name: str) -> str:
    """By convention. A plural takes dozens of patterns, but depends only on the last word, and those repeat."""
    head, mark, last = inflection.underscore(name).rpartition("_")
    return head + _plural(mark + last)


_plural = lru_cache(1024)(inflection.pluralize)


def if_model(cls: Expr, table: Expr) -> Expr:
    """The name of a table, if the class turns out to descend from MODEL. No one file can tell."""
    # REPLACED passes only constants, and so not the member of an outside class.
    return (JOINED, (REPLACED, (MEMBER, cls, _IS_MODEL), _IS_MODEL, marks.NO_TEXT), table)


def descend_from(walker: Scopes, parent: Expr) -> None:
    """Call it in a class. Its parent alone decides whether it is a model, whatever it and its subclasses mix in."""
    key = walker.scope.key_for(_IS_MODEL)
    walker.out.define(key, Shape())  # an entry with a shape hides those above it, even if it holds nothing
    walker.out.bind(key, (MEMBER, parent, _IS_MODEL))


def map_table(walker: Scopes, place: Node, table: Expr, event: str = "model") -> None:
    """Call it in a class. Its table takes the place of its base's. For `event`, see `model.marks`."""
    # An entry that names a symbol hides those above it.
    walker.out.bind(walker.scope.key_for(marks.TABLE), table, walker.scope.owner)
    mark(walker, place, marks.table(table, event))


def mark_table(walker: Scopes, place: Node, name: str, event: str, access: str = "") -> None:
    """A table that is named outright. For `event` and `access`, see `model.marks`."""
    if name.replace(".", "_").isidentifier():
        mark(walker, place, marks.table((TEXT, name), event))
        if access:
            mark(walker, place, marks.access(access, (TEXT, name)))
