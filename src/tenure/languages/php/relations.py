"""Eloquent's relations, scopes and accessors, and the queries that name them."""

import re

import inflection
from tree_sitter import Node

from tenure.languages.builder import parts
from tenure.languages.php.eloquent import KNOWN_METHODS, NAMING_RELATIONS, PhpTables
from tenure.languages.php.expressions import METHOD_CALLS, Call
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.records import array, query
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import CALL, INSTANCE, MEMBER, TEXT, UNKNOWN, Expr
from tenure.model.summary import call as result_of

_RELATION = re.compile(
    rb"\breturn\s+\$this\s*->\s*(?:has|belongsTo|morph|morphed)(\w*)\(\s*(?:related:\s*)?([\w\\]+)::class"
)
_ACCESSOR = re.compile(r"get(\w+)Attribute")
_RELATION_PATH = re.compile(r"[\w.]*")
_SCOPE = "Illuminate\\Database\\Eloquent\\Attributes\\Scope"
_TAKING_SEVERAL = ("with", "withOnly", "withCount", "load", "loadMissing", "loadCount")
_LINKING = frozenset(
    {"attach", "detach", "sync", "syncWithoutDetaching", "syncWithPivotValues", "toggle", "updateExistingPivot"}
)
_MAX_STEPS = 8


class PhpRelations(PhpTables):
    def method_declared(self, node: Node, name: str, function: Expr) -> None:
        super().method_declared(node, name, function)
        symbol = self.scope.symbol_for(name)
        if name.startswith("scope") and name[5:6].isupper():
            self.add(name[5].lower() + name[6:], self.function_type((), query(self.this())), symbol)
            self._give_query(node, function)
        elif self.attribute(node, _SCOPE):
            self.out.bind(f"{function[1]}()", query(self.this()))
            self._give_query(node, function)
        elif b"Attribute::" in self.source[node.start_byte : node.end_byte]:
            self.add(f"${inflection.underscore(name)}", UNKNOWN, symbol)
        elif found := _ACCESSOR.fullmatch(name):
            self.add(f"${inflection.underscore(found[1])}", UNKNOWN, symbol)
        elif relation := _RELATION.search(self.source, node.start_byte, node.end_byte):
            related: Expr = (INSTANCE, self.class_named(relation[2].decode()), ())
            self.out.bind(f"{function[1]}()", query(related))
            self.add(f"${name}", array(related) if b"Many" in relation[1] else related, symbol)
            self.add(_relation(name), function)
            if pivot := self._pivot_table(node, relation):
                self.add(_pivot(name), (TEXT, pivot))

    def _pivot_table(self, method: Node, relation: re.Match[bytes]) -> str:
        """That of a many-to-many relation. It is named there, or else after both models."""
        start = method.descendant_for_byte_range(relation.start(2), relation.end())
        while start and start.type not in METHOD_CALLS:
            start = start.parent
        if not start or self.method_name(start) != "belongsToMany":
            return ""
        given = self.by_parameter(start, "related", "table").get("table")
        if given and given.type != "null":
            return self.literal(given) or ""
        own, other = self.scope.owner, relation[2].decode()
        ends = (own, own if other in ("self", "static") else self.full_name(other).rpartition("\\")[2])
        # A trait cannot tell which model it is in.
        return "_".join(sorted(map(inflection.underscore, ends))) if self.scope.key in self.parents else ""

    def _give_query(self, scope: Node, function: Expr) -> None:
        """A scope's first parameter is a query for its model."""
        for each in parts(scope.child_by_field_name("parameters"))[:1]:
            written, name = each.child_by_field_name("type"), each.child_by_field_name("name")
            if name and (not written or self.word(written).endswith("Builder")):
                self.out.bind(f"{function[1]}({self.word(name)})", query(self.this()))

    def called(self, call: Call, result: Expr) -> Expr:
        if call.receiver != UNKNOWN:
            if call.name in NAMING_RELATIONS:
                self._follow_relations(call)
            elif call.name in _LINKING:
                self._link(call)
            elif call.name.startswith(("where", "orWhere")) and call.name not in KNOWN_METHODS:  # as `whereSlug`
                mark(self, call.place, marks.access("reads", marks.table_of(call.receiver)))
                return self.share(first(result, result_of((MEMBER, call.receiver, "where"))))
        return super().called(call, result)

    def _link(self, call: Call) -> None:
        """`$post->tags()->attach($tag)` writes the table between them."""
        made = self.out.value_of(call.receiver)
        if made[0] == CALL and made[1][0] == MEMBER:
            _, owner, name = made[1]
            mark(self, call.place, marks.access("writes", (MEMBER, owner, _pivot(name))))

    def _follow_relations(self, call: Call) -> None:
        """`with('author.team')` runs both relations, and a closure that comes with it gets a query for the last."""
        given = call.arguments
        named: list[tuple[Node, Node]] = []
        for each in given if call.name in _TAKING_SEVERAL else given[:1]:
            if each.type == "array_creation_expression":
                named += [(pair[0], pair[-1]) for pair in map(parts, parts(each)) if pair]
            else:
                named.append((each, given[-1]))
        for place, constraint in named:
            path = _RELATION_PATH.match(self.literal(place) or "")
            if not path or not path[0]:
                continue
            related = call.receiver
            for step in path[0].split(".")[:_MAX_STEPS]:
                related = result_of(self.use_if_known("calls", place, (MEMBER, related, _relation(step))))
                mark(self, place, marks.access("reads", marks.table_of(related)))
            if closure := self.closures.get(constraint.id):
                self.expect(closure, self.function_type((related,), UNKNOWN))


def _relation(name: str) -> str:
    """The member that holds a method only if it is a relation."""
    return f"<relation {name}>"


def _pivot(relation: str) -> str:
    """The member that holds the table which links a relation's models."""
    return f"<pivot {relation}>"
