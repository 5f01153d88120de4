"""How pytest fills the parameters of tests and fixtures."""

from tree_sitter import Node

from tenure.languages.builder import parts, text
from tenure.languages.python.annotations import last_name, string_value
from tenure.languages.python.modules import CONFTEST
from tenure.languages.python.scopes import Names, Scope
from tenure.model.summary import CALL, ELEMENT, FIRST, IMPORT, ITEM, MEMBER, NAME, SELF, Expr

FIXTURE = "fixture "
"""Before a name, the key of the fixture that a module or a class declares under it."""


def keyword(decorator: Node, name: str) -> Node | None:
    """The value of a keyword argument in a decorator's call."""
    for argument in parts(decorator.child_by_field_name("arguments")):
        if argument.type == "keyword_argument" and text(argument.named_children[0]) == name:
            return argument.named_children[-1]
    return None


def parametrized(decorators: list[tuple[Node, Expr]]) -> Names:
    """The parameters that `parametrize` marks fill, with their values."""
    found = {}
    for node, value in decorators:
        if value[0] != CALL or len(value[2]) < 2 or last_name(node) != "parametrize" or keyword(node, "indirect"):
            continue
        written = parts(node.child_by_field_name("arguments"))[0]
        joined = string_value(written)
        names = joined.split(",") if joined else [string_value(part) or "" for part in parts(written)]
        case = (ELEMENT, value[2][1])
        for position, name in enumerate(names):
            found[name.strip()] = case if joined and len(names) == 1 else (ITEM, case, position, "")
    return found


def fixture(name: str, scope: Scope, asker: str) -> Expr:
    """The fixture that a function called `asker`, defined in `scope`, gets under `name`."""
    places: list[Expr] = [(IMPORT, CONFTEST, name)]
    if name != asker:  # a fixture that asks for its own name gets the one that it overrides
        places = [(NAME, FIXTURE + name), *places, (NAME, name)]
        if scope.kind == "class":
            places.insert(0, (MEMBER, (SELF, scope.key), FIXTURE + name))
    elif scope.kind == "class":
        places.insert(0, (NAME, FIXTURE + name))
    return (FIRST, *places)
