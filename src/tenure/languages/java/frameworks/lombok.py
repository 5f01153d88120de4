"""The methods that Lombok writes. A call of one counts as a call of its field."""

from collections.abc import Sequence
from typing import NamedTuple

from tenure.languages.java.walker import BOOLEAN, JvmWalker, capitalised, starts_with_is
from tenure.languages.walker.annotations import Annotation, named
from tenure.model.summary import NAME, UNKNOWN, Expr


class Field(NamedTuple):
    name: str
    declared: Expr
    annotations: Sequence[Annotation]
    is_static: bool = False


def add_methods(walker: JvmWalker, annotations: Sequence[Annotation], fields: Sequence[Field]) -> None:
    """Call it in a class, after its own methods, which Lombok leaves as they are."""
    scope, this = walker.scope, walker.this()
    for field in fields:
        around = [*field.annotations, *(() if field.is_static else annotations)]
        symbol, held, title = scope.symbol_for(field.name), (NAME, scope.key_for(field.name)), capitalised(field.name)
        getters, setters = [f"get{title}"], [f"set{title}"]
        if field.declared == BOOLEAN:
            is_question = starts_with_is(field.name)
            getters.append(field.name if is_question else f"is{title}")
            setters += [f"set{field.name[2:]}"] * is_question
        accessors = named(around, "Accessors")
        if accessors and "true" in map(walker.word, accessors.given("fluent")):
            getters = setters = [field.name]
        for name in getters if named(around, "Getter", "Data", "Value") else ():
            walker.add_accessor(name, [], held, symbol)
        for name in setters if named(around, "Setter", "Data") else ():
            walker.add_accessor(name, [held], this if accessors else UNKNOWN, symbol)
        if named(around, "With"):
            walker.add_accessor(f"with{title}", [held], this, symbol)
    if named(annotations, "Builder", "SuperBuilder"):
        builder = _builder(walker, [field for field in fields if not field.is_static])
        for name in ("builder", "toBuilder"):
            walker.add_accessor(name, [], builder)


def _builder(walker: JvmWalker, fields: Sequence[Field]) -> Expr:
    scope, built = walker.scope, walker.own_instance()

    def members() -> None:
        for field in fields:
            walker.add_accessor(field.name, [field.declared], walker.this(), scope.symbol_for(field.name))
        walker.add_accessor("build", [], built, scope.owner)

    return walker.declare_anonymous(members, tuple)
