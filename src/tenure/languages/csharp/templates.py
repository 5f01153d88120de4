"""The project's own attributes that give a route, such as `[V1Api("orders")]`.

Each constructor leaves its template in a member, with a gap for each argument. Whoever uses the attribute fills them.
"""

from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import child, parts
from tenure.languages.csharp.aspnet import VERBS
from tenure.languages.csharp.statements import initial
from tenure.languages.walker.annotations import Annotation
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.texts import joined
from tenure.model import marks
from tenure.model.summary import MEMBER, REPLACED, TEXT, Expr

ROUTE = "Route"
_KINDS = {"RouteAttribute": ROUTE, "IRouteTemplateProvider": ROUTE} | {f"Http{verb}Attribute": verb for verb in VERBS}
_TEMPLATE = "<template>"
_GAP, _OWN_GAP = "\x01", "\x02"
"""A constructor's own gaps differ from those of its base until the base's are filled."""
_EMPTY = (TEXT, "\x03")
"""An empty text would count as unknown."""
_MOST_ARGUMENTS = 4


def attribute_class(walker: Declarations, bases: Sequence[Base], body: Node | None) -> None:
    """Call it in a class that is named as an attribute."""
    kinds = [*filter(None, [_KINDS.get(walker.word(each.place)) for each in bases])]
    if not kinds:
        return
    if kinds != [ROUTE] and not child(body, "constructor_declaration"):
        walker.out.bind(walker.scope.key_for(f"{_TEMPLATE}0"), _EMPTY)
    for each in parts(body):
        place, given = each.child_by_field_name("name"), each.child_by_field_name("value")
        name = walker.word(place) if place else ""
        if given and name == "HttpMethods":  # `=> new[] { "GET" }`
            kinds += [verb for verb in VERBS if verb.upper() in walker.word(given).upper()]
        elif (
            given and name == "Template" and (text := child(given, "string_literal") or given).type == "string_literal"
        ):
            walker.out.bind(walker.scope.key_for(f"{_TEMPLATE}0"), _text(walker, text))
    for kind in kinds:
        walker.out.bind(walker.scope.key_for(f"<is {kind}>"), (TEXT, _GAP))


def constructor(walker: Declarations, node: Node, base: str) -> None:
    """Call it in a constructor of such a class, whose first base is so called."""
    holder, listed = walker.scope.holder, parts(node.child_by_field_name("parameters"))
    if holder is None or len(listed) > _MOST_ARGUMENTS:
        return
    before = walker.mark()
    for at, each in enumerate(listed):
        walker.let(walker.word(each.child_by_field_name("name") or each), (TEXT, f"{_OWN_GAP}{at}"))
    template = (REPLACED, _made(walker, node, base), _OWN_GAP, (TEXT, _GAP))
    walker.unwind(before)
    for count in range(len(listed), -1, -1):
        walker.out.bind(f"{holder.key}.{_TEMPLATE}{count}", template, walker.scope.owner)
        if not count or (default := initial(listed[count - 1])) is None:
            break
        template = (REPLACED, template, f"{_GAP}{count - 1}", _text(walker, default))


def _made(walker: Declarations, node: Node, base: str) -> Expr:
    """What a constructor assigns to `Template`, or else hands to its base."""
    for statement in parts(node.child_by_field_name("body")):
        assigned = child(statement, "assignment_expression")
        if assigned and walker.word(assigned.children[0]) in ("Template", "this.Template"):
            return _text(walker, assigned.children[-1])
    initializer = child(node, "constructor_initializer")
    arguments = [each.children[-1] for each in parts(child(initializer, "argument_list")) if each.children]
    if child(initializer, "this"):
        return _filled(walker, walker.this(), arguments)
    if base in _KINDS:
        return _text(walker, arguments[0]) if arguments else _EMPTY
    return _filled(walker, walker.above(), arguments)


def _text(walker: Declarations, node: Node) -> Expr:
    if node.type == "integer_literal":
        return (TEXT, walker.word(node))
    return _EMPTY if walker.word(node) == '""' else joined([walker.value(node)])


def _filled(walker: Declarations, cls: Expr, arguments: Sequence[Node]) -> Expr:
    template: Expr = (MEMBER, cls, f"{_TEMPLATE}{len(arguments)}")
    for at, node in enumerate(arguments[:_MOST_ARGUMENTS]):
        template = (REPLACED, template, f"{_GAP}{at}", _text(walker, node))
    return template


def if_kind(walker: Declarations, used: Annotation, kind: str, text: Expr) -> Expr:
    """The text if the attribute is a ROUTE, or one of the VERBS, as `kind` says. Otherwise nothing."""
    return (REPLACED, (MEMBER, walker.type_named(f"{used.name}Attribute"), f"<is {kind}>"), _GAP, text)


def template_of(walker: Declarations, used: Annotation) -> Expr:
    # A keyword in upper case sets a property.
    given = [node for slot, nodes in used.arguments.items() if not str(slot)[:1].isupper() for node in nodes]
    template = _filled(walker, walker.type_named(f"{used.name}Attribute"), given)
    return (REPLACED, joined([template]), _EMPTY[1], marks.NO_TEXT)
