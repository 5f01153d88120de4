"""Tables: JPA's entities and queries, and Spring Data's repositories."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node

from tenure.languages.java.walker import JvmWalker
from tenure.languages.walker.annotations import Annotation, mark, mark_model, named, snake_case
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.texts import Piece, mark_query
from tenure.model import marks
from tenure.model.summary import FIRST, MEMBER, SUPER, TEXT, Expr, call

_ENTITY = "$entity"
"""The field by which the prelude's repositories give their entity."""
_MANAGES = overload("$manages", 1)
"""The method by which the prelude's entity managers give the entity that an object or a class stands for."""
_SHARED_TABLE = "<shared table>"
"""The member that holds the table in which an entity's subclasses are stored too."""

_READS = "find|read|get|query|search|stream|count|exists"
_DERIVED = re.compile(rf"(?:(?P<reads>{_READS})|save|delete|remove)(?![a-z])")
_INHERITED = re.compile(
    r"(?P<reads>find(?:All|One|By|(?:All)?ById|ByIdOrNull)|get(?:One|(?:Reference)?ById)|count|exists(?:ById)?)"
    r"|save(?:All)?(?:AndFlush)?|delete(?:All)?(?:ById)?(?:InBatch)?"
)
_MANAGED = {"find": "reads", "getReference": "reads", "persist": "writes", "merge": "writes", "remove": "writes"}
_JPQL = re.compile(r"\b(?i:(delete\s+from|update)|from|join(?:\s+fetch)?)\s+([A-Z]\w*[a-z]\w*)(?![\w.])")


def read_class(walker: JvmWalker, name: str, annotations: Sequence[Annotation]) -> None:
    entity, table = named(annotations, "Entity"), named(annotations, "Table")
    stated = [*(table.given("name", 0, "value") if table else ()), *(entity.given("tableName") if entity else ())]
    found = table or entity
    if found is None or not walker.mentions(b".persistence", b"springframework.data", b"androidx.room"):
        return
    alias = walker.constant(entity.given("name")[0]) if entity and entity.given("name") else ()
    default = (TEXT, snake_case(alias[1] if alias[:1] == (TEXT,) else name))
    inherited = (FIRST, (MEMBER, (SUPER, walker.scope.key), _SHARED_TABLE), default)
    text = _table_name(walker, stated[0]) if stated else inherited
    mark_model(walker, found.place, text)
    inheritance = named(annotations, "Inheritance")
    strategy = "".join(map(walker.word, inheritance.given("strategy"))) if inheritance else ""
    if (not strategy or "SINGLE" in strategy) and (stated or inheritance or not _has_bases(walker)):
        walker.out.bind(walker.scope.key_for(_SHARED_TABLE), text)


def _has_bases(walker: JvmWalker) -> bool:
    return bool(walker.scope.holder and walker.scope.holder.is_open)


def read_field(walker: JvmWalker, annotations: Sequence[Annotation]) -> None:
    if joining := named(annotations, "JoinTable", "CollectionTable"):
        for node in joining.given("name"):
            mark(walker, joining.place, marks.table(_table_name(walker, node), "model"))


def read_abstract_method(walker: JvmWalker, place: Node, annotations: Sequence[Annotation]) -> None:
    """Spring Data makes a query of the name of a repository's method."""
    verb = _DERIVED.match(walker.word(place)) if _has_bases(walker) else None
    if verb and not named(annotations, "Query"):
        _access(walker, place, "reads" if verb["reads"] else "writes", (MEMBER, walker.this(), _ENTITY))


@lru_cache(4096)
def _inherited_access(name: str) -> str:
    verb = _INHERITED.fullmatch(name)
    return "" if verb is None else "reads" if verb["reads"] else "writes"


def read_call(walker: JvmWalker, place: Node, name: str, receiver: Expr, arguments: Sequence[Expr]) -> None:
    if kind := _inherited_access(name):
        _access(walker, place, kind, (MEMBER, receiver, _ENTITY))
    elif name in _MANAGED and arguments and walker.mentions(b"EntityManager", b"org.hibernate.Session"):
        _access(walker, place, _MANAGED[name], call((MEMBER, receiver, _MANAGES), arguments[0]))


def read_query(walker: JvmWalker, node: Node, pieces: Sequence[Piece]) -> None:
    """JPQL reads like SQL, but names entities."""
    text = " ".join([piece for piece in pieces if isinstance(piece, str)])
    is_jpa = walker.mentions(b".persistence", b"org.hibernate", b"springframework.data.jpa")
    entities = _JPQL.findall(text) if is_jpa else []
    for verb, entity in entities:
        _access(walker, node, "writes" if verb else "reads", walker.type_named(entity))
    if not entities:
        mark_query(walker.out, walker.scope.owner, node, pieces)


def _access(walker: JvmWalker, place: Node, kind: str, model: Expr) -> None:
    mark(walker, place, marks.access(kind, marks.table_of(model)))


def _table_name(walker: JvmWalker, node: Node) -> Expr:
    """Only a quoted name keeps its case. Spring Boot puts that of a JPA entity in snake case, even if it is stated."""
    name = walker.constant(node)
    if name[0] != TEXT:
        return name
    bare = name[1].strip('"`[]')
    return (TEXT, bare if bare != name[1] else snake_case(bare) if walker.mentions(b".persistence") else bare.lower())
