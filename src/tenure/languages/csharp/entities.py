"""Entity Framework's tables, and the code that reads and writes them.

An entity's table is named in another file as often as in its own, so each name is shared under the entity's name.
The prelude gives sets, contexts and builders the members that start with two underscores.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node

from tenure.languages.builder import first_child, parts
from tenure.languages.csharp import migrations
from tenure.languages.walker.annotations import Annotation, mark, named
from tenure.languages.walker.declarations import Declarations
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import MEMBER, SHARED, SHARED_AS, TEXT, VARIABLE, Expr, call

_ROW, _TRACKED = "__row", "__tracked"
STATED, BY_LIBRARY, _SET = "ToTable ", "Identity ", "DbSet "
_WRITES = re.compile(r"(?:Add|Attach|Create|Delete|Insert|Remove|Save|Update|Upsert|Bulk)(?![a-z])")
_READS = re.compile(
    r"(?:All|Any|As|Count|Exists|Find|First|From|Get|Group|Include|Last|List|Max|Min|Order|Query|Select|Single|Sum|To|Where)"
    r"(?![a-z])"
)
_ON_CONTEXT = re.compile(r"(?:Add|Remove|Update)(?:Range)?(?:Async)?")
# Each starts with a word, which is searched for many times as fast as a choice.
_CONFIGURED = re.compile(rb"Entity(?:(?<!\wEntity)|TypeBuilder|TypeConfiguration)<(?:\w+\.)*(\w+)[<>]")
_OWNS = re.compile(rb"Owns(?<!\wOwns)(?:One|Many)\b")
_CHANGED = re.compile(r"\b(?:Added|Modified|Deleted)\b")
_REACH = 20_000


def entity(walker: Declarations, place: Node, annotations: Sequence[Annotation], kind: str, has_base: bool) -> None:
    """Call it in every class: nothing in an entity need say that it is one."""
    name, scope = walker.word(place), walker.scope
    variables = [each for each in scope.holder.types.values() if each[0] == VARIABLE] if scope.holder else []
    if variables and "Repo" in name:
        walker.add(_ROW, variables[0])
    elif kind == "class" and not variables:
        stated = [
            walker.value(node) for each in [named(annotations, "Table")] if each for node in each.given(0, "name")
        ]
        inherited = [(SHARED, BY_LIBRARY + name)] if has_base else []
        named_by = first((SHARED, STATED + name), *inherited, *stated, (SHARED, _SET + name))
        table = walker.out.bind(scope.key_for(marks.TABLE), named_by)
        if stated:
            mark(walker, place, marks.table(table, "model"))


def table_set(walker: Declarations, place: Node, written: Node, declared: Expr) -> None:
    """Call it in every property: a `DbSet` names the table of an entity that names none."""
    if found := re.fullmatch(r"I?DbSet<(?:\w+\.)*(\w+)>\??", walker.word(written)):
        walker.out.bind(SHARED_AS + _SET + found[1], (TEXT, walker.word(place)))
        mark(walker, place, marks.table(marks.table_of((MEMBER, declared, _ROW)), "model"))


def access(walker: Declarations, place: Node, kind: str, rows: Expr, member: str = _ROW) -> None:
    mark(walker, place, marks.access(kind, marks.table_of((MEMBER, rows, member))))


def called(
    walker: Declarations,
    function: Node,
    receiver: Expr,
    place: Node,
    name: str,
    arguments: Sequence[Expr],
    types: Sequence[Expr],
    listed: Node | None,
) -> None:
    """Call it for every method call."""
    verb = _verb(name)
    if verb == "reads" or (not verb and first_child(function).type == "member_access_expression"):
        access(walker, place, "reads", receiver)
        if types and name in ("Find", "FindAsync"):
            _on_context(walker, place, "reads", receiver, types[0])
    elif verb == "writes":
        access(walker, place, "writes", receiver)
        if arguments and _ON_CONTEXT.fullmatch(name):
            _on_context(walker, place, "writes", receiver, arguments[0])
    elif verb == "names":
        _to_table(walker, place, parts(listed))
    elif verb == "migrates":
        migrations.step(walker, place, listed)
    elif verb:
        access(walker, place, "writes", receiver, verb)


def state_set(walker: Declarations, place: Node, target: Expr, source: Node) -> None:
    """Call it where a member `State` is assigned: `db.Entry(order).State = EntityState.Modified`."""
    if target[0] == MEMBER and _CHANGED.search(walker.word(source)):
        access(walker, place, "writes", target[1], _TRACKED)


def _on_context(walker: Declarations, place: Node, kind: str, context: Expr, row: Expr) -> None:
    mark(walker, place, marks.access(kind, marks.table_of(call((MEMBER, context, "__mapped`1"), row))))


@lru_cache(4096)
def _verb(name: str) -> str:
    """What a method does; for one that writes what its receiver stands for, the member that holds that."""
    if name == "ToTable" or name in migrations.STEPS:
        return "names" if name == "ToTable" else "migrates"
    if name == "SetValues" or name.startswith(("ExecuteDelete", "ExecuteUpdate")):
        return _TRACKED if name == "SetValues" else "__queried"
    return "writes" if _WRITES.match(name) else "reads" if _READS.match(name) else ""


def _to_table(walker: Declarations, place: Node, arguments: list[Node]) -> None:
    """The entity is the last that the code above names as a builder's type argument."""
    above = [*_CONFIGURED.finditer(walker.source, max(place.start_byte - _REACH, 0), place.start_byte)]
    if not above or not arguments or arguments[0].children[-1].type == "lambda_expression":
        return
    if _OWNS.search(walker.source, above[-1].end(), place.start_byte) and _is_in_owned(walker, place):
        return
    table = walker.value(arguments[0].children[-1])
    walker.out.bind(SHARED_AS + STATED + above[-1][1].decode(), table)
    mark(walker, place, marks.table(table, "model"))


def _is_in_owned(walker: Declarations, place: Node) -> bool:
    """Whether it configures a type that the entity owns, which may have a table of its own."""
    node = place.parent
    while node and node.type != "method_declaration":
        if node.type == "invocation_expression" and ".Owns" in walker.word(node.children[0]):
            return True
        node = node.parent
    return False
