"""ASP.NET's controllers.

Each action has a router, which every controller that declares or inherits the action mounts under its own template.
The router's own prefix is the action's name. A template that ends in `[action]` keeps that, and any other replaces it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.csharp import CSHARP, templates
from tenure.languages.csharp.aspnet import VERBS, root
from tenure.languages.language import Tree
from tenure.languages.walker.annotations import Annotation, mark, named
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import joined
from tenure.model import marks
from tenure.model.summary import DECLARES, DEFINITION, MEMBER, PLACED, REPLACED, TEXT, UNKNOWN, Expr

_ATTRIBUTES = {f"Http{verb}": verb.upper() for verb in VERBS}
_PREFIX, _AREA, _FORM = "<route>", "<area>", "<route form>"
_NO_CONTROLLER = "<no controller>"
"""A member of the classes that `[NonController]` rules out. Its text takes the place of their routers."""
_WITH_TEMPLATE, _WITHOUT = "<actions with templates>", "<bare actions>"
"""The members that hold the routers of a class's actions."""
_NONE, _PLAIN, _BY_ACTION, _OTHER = "none", "plain", "by action", "other"
"""The forms of a class's template: where it has `[action]`."""
_EXTENDED = "controller:"
"""Where a controller declares the name of its base."""
_MOST_PREFIXES = 4
_CONVENTION = (TEXT, "[area]/[controller]/[action]")
_NAMES_VERB = re.compile(f"(?:{'|'.join(VERBS)})(?![a-z])")
_IS_VERB = re.compile(rf"(?i)\b(?:{'|'.join(VERBS)})\b")
_BUILT_IN = ("ApiController", "Area", "Authorize", "AllowAnonymous", "Produces", "ProducesResponseType", "Obsolete")
_RESULT = re.compile(r"(?:Action|View|Json|Content|File|Redirect)Result\b")


class Action(NamedTuple):
    """A public method, which may be one."""

    place: Node
    annotations: Sequence[Annotation]
    returns: Node | None
    handler: Expr
    is_override: bool


def controller(
    walker: Declarations, place: Node, annotations: Sequence[Annotation], bases: Sequence[Base], is_abstract: bool
) -> None:
    """Call it in every class. Its template and its area are members, since a subclass inherits them."""
    for member, names in ((_PREFIX, ("Route", "RoutePrefix")), (_AREA, ("Area",))) if annotations else ():
        given = [node for each in annotations if each.name in names for node in each.given(0, "template")]
        for at, node in enumerate(given):
            key = _hiding(walker, f"{member}{at or ''}", UNKNOWN)
            walker.later(lambda key=key, node=node: walker.out.bind(key, walker.value(node)))  # type: ignore[misc]
            if member == _PREFIX:
                _hiding(walker, f"{_FORM}{at or ''}", (TEXT, _form(walker.word(node))))
    if named(annotations, "NonController"):
        _hiding(walker, _NO_CONTROLLER, (TEXT, _NONE))
    base = walker.word(bases[0].place) if bases else ""
    if base in ("", "Controller", "ControllerBase"):
        return
    if "Controller" in base + walker.word(place) or named(annotations, "Route", "ApiController", "Controller"):
        walker.out.bind(DECLARES + _EXTENDED + base, UNKNOWN)
        if not is_abstract:
            _inherit(walker, place)


def own_prefix(walker: Declarations, annotations: Sequence[Annotation]) -> None:
    """One of these may be the project's own kind of `[Route]`. If none is, the base's template holds.

    Not for a partial class, where the base's template would stand beside that of another part.
    """
    annotations = [each for each in annotations if each.name not in _BUILT_IN]
    if not annotations or named(annotations, "Route", "RoutePrefix"):
        return
    prefix, form = (_hiding(walker, member, UNKNOWN) for member in (_PREFIX, _FORM))

    def bind() -> None:
        texts, forms = [], []
        for each in annotations:
            shape = (TEXT, _OTHER if "[action]" in walker.word(each.place) else _PLAIN)
            texts.append(templates.if_kind(walker, each, templates.ROUTE, templates.template_of(walker, each)))
            forms.append(templates.if_kind(walker, each, templates.ROUTE, shape))
        walker.out.bind(prefix, first(*texts, (MEMBER, walker.above(), _PREFIX)))
        walker.out.bind(form, first(*forms, (MEMBER, walker.above(), _FORM)))

    walker.later(bind)


def unless_extended(cls: str, tree: Tree) -> str | None:
    """What the PLACED name of a class comes to: itself, unless a controller extends it."""
    return cls if all(map(CSHARP.is_test, tree.declarers(_EXTENDED, cls))) else None


def _hiding(walker: Declarations, member: str, value: Expr) -> str:
    """With a symbol, a member hides that of a base."""
    walker.out.bind(key := walker.scope.key_for(member), value, walker.scope.owner)
    return key


def _form(template: str) -> str:
    before, token, after = template.partition("[action]")
    return _PLAIN if not token else _BY_ACTION if before.endswith(("/", '"')) and after in ('"', '/"') else _OTHER


def _slots(walker: Declarations) -> list[str]:
    """What follows the name of a member, for each of the class's templates."""
    more = map(str, range(1, _MOST_PREFIXES))
    return ["", *[at for at in more if walker.out.is_bound(walker.scope.key_for(_PREFIX + at))]]


def _filled(walker: Declarations, path: Expr, name: Expr) -> Expr:
    tokens = {
        "[controller]": (TEXT, walker.scope.owner.rpartition(".")[2].removesuffix("Controller")),
        "[action]": name,
        "[area]": first((MEMBER, (DEFINITION, walker.scope.key), _AREA), marks.NO_TEXT),
    }
    for token, text in tokens.items():
        path = (REPLACED, path, token, text)
    return (REPLACED, path, "//", (TEXT, "/"))


def _inherit(walker: Declarations, place: Node) -> None:
    own, router = (DEFINITION, walker.scope.key), root(walker, place)
    for at in _slots(walker):
        form, prefix = first((MEMBER, own, _FORM + at), (TEXT, _NONE)), (MEMBER, own, _PREFIX + at)
        for wanted, member, text, has_name in (
            (_PLAIN, _WITH_TEMPLATE, prefix, False),
            (_PLAIN, _WITHOUT, prefix, False),
            (_BY_ACTION, _WITH_TEMPLATE, prefix, True),
            (_BY_ACTION, _WITHOUT, prefix, True),
            (_NONE, _WITH_TEMPLATE, marks.NO_TEXT, False),
            (_NONE, _WITHOUT, _CONVENTION, True),
        ):
            actions = _if_controller(walker, _only_if(form, wanted, (MEMBER, walker.above(), member)))
            text = _filled(walker, text, marks.NO_TEXT)
            mark(walker, place, marks.mount(router, actions, text, replaces=not has_name))


def _only_if(text: Expr, wanted: str, value: Expr) -> Expr:
    """Replacing in an empty text gives nothing, so only the wanted one lets `value` through."""
    return first((REPLACED, (REPLACED, text, wanted, marks.NO_TEXT), wanted, marks.NO_TEXT), value)


def action(walker: Declarations, method: Action, is_abstract: bool) -> None:
    place, annotations, returns = method.place, method.annotations, method.returns
    if not annotations and not walker.scope.owner.endswith("Controller"):
        return
    verbs = [each for each in annotations if each.name in _ATTRIBUTES or each.name == "AcceptVerbs"]
    limits = [(each.place, *_accepted(walker, each)) for each in verbs]
    # A verb with a template is a route of its own. One without limits the routes that `[Route]` gives.
    routes = [(methods, at, node) for at, methods, given in limits for node in given]
    bare = [method for _, methods, given in limits if not given for method in methods]
    stated = [(bare, each.place, node) for each in annotations if each.name == "Route" for node in each.given(0)]
    own = [(found[0], each) for each in annotations if (found := _NAMES_VERB.search(each.name)) and each not in verbs]
    # An override with no route of its own has that of the method which it overrides.
    may_be_implied = walker.scope.owner.endswith("Controller") and not (routes or own or method.is_override)
    is_implied = may_be_implied and returns and _RESULT.search(walker.word(returns))
    if named(annotations, "NonAction") or not (routes or own or stated or bare or is_implied):
        return
    renamed = named(annotations, "ActionName")
    name = (TEXT, walker.word(place).removesuffix("Async"))
    name = walker.value(renamed.given(0)[0]) if renamed and renamed.given(0) else name
    listed: list[tuple[list[str], Node, Node | None]] = [*routes, *stated]
    for methods, at, node in listed + [(bare, place, None)] * (not stated and bool(bare or is_implied)):
        router, path = _placed(walker, at, node and walker.value(node), name, is_abstract)
        mark(walker, at, marks.route(router, tuple(methods) or (marks.ANY,), path, method.handler))
    for verb, each in own:  # such as `[RestPutById]`, if that extends `[HttpPut]`
        router, path = _placed(walker, each.place, templates.template_of(walker, each), name, is_abstract)
        kind = first(templates.if_kind(walker, each, verb, (TEXT, verb)), (TEXT, _OTHER))
        mark(walker, each.place, marks.route(_only_if(kind, verb, router), (verb.upper(),), path, method.handler))


def _accepted(walker: Declarations, verb: Annotation) -> tuple[list[str], Sequence[Node]]:
    """The HTTP methods that an attribute names, and its template if it has one."""
    if verb.name in _ATTRIBUTES:
        return [_ATTRIBUTES[verb.name]], verb.given(0, "template")
    listed = [node for slot, nodes in verb.arguments.items() if slot not in ("Route", "Name") for node in nodes]
    return [name.upper() for node in listed for name in _IS_VERB.findall(walker.word(node))], verb.given("Route")


def _placed(
    walker: Declarations, place: Node, template: Expr | None, name: Expr, is_abstract: bool
) -> tuple[Expr, Expr]:
    """The router of one of an action's routes, and its path there."""
    own, written = (DEFINITION, walker.scope.key), template[1] if template and template[0] == TEXT else ""
    if written.startswith(("/", "~/")):
        path = _filled(walker, (TEXT, written.removeprefix("~")), name)
        return _if_served(walker, root(walker, place), is_abstract), path
    router = walker.out.router(walker.scope.key)
    mark(walker, place, marks.prefix(router, name))
    if "[controller]" not in written:  # which would be a subclass's name there
        walker.out.bind(walker.scope.key_for(_WITH_TEMPLATE if template else _WITHOUT), router)
    for at in () if is_abstract else _slots(walker):
        prefix = first((MEMBER, own, _PREFIX + at), marks.NO_TEXT if template else _CONVENTION)
        mark(walker, place, marks.mount(root(walker, place), router, _filled(walker, prefix, name), replaces=True))
    path = template if template and template[0] == REPLACED else joined([template or marks.NO_TEXT])
    has_path = template and template != marks.NO_TEXT
    return _if_served(walker, router, is_abstract), _filled(walker, path, name) if has_path else marks.NO_TEXT


def _if_served(walker: Declarations, router: Expr, is_abstract: bool) -> Expr:
    """The router of an abstract class that nothing mounts would be served at the root."""
    router = _if_controller(walker, router)
    return first((PLACED, walker.scope.owner.rpartition(".")[2]), router) if is_abstract else router


def _if_controller(walker: Declarations, routers: Expr) -> Expr:
    return first((MEMBER, (DEFINITION, walker.scope.key), _NO_CONTROLLER), routers)
