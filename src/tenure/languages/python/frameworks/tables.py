"""Tables in Django's ORM, SQLAlchemy, SQLModel and Alembic, and the code that reads and writes them."""

import re
from collections.abc import Callable
from posixpath import basename, dirname, join
from typing import TYPE_CHECKING

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.language import Tree
from tenure.languages.python.annotations import last_name, string_value
from tenure.languages.python.frameworks.site import Call, origin_of
from tenure.languages.python.scopes import Scope
from tenure.model import marks
from tenure.model.summary import (
    ELEMENT,
    FIRST,
    IMPORT,
    INSTANCE,
    IS_CLASS,
    JOINED,
    MEMBER,
    NAME,
    PLACED,
    SELF,
    SUPER,
    TEXT,
    UNKNOWN,
    Expr,
    Shape,
    builtin,
    either,
)

if TYPE_CHECKING:
    from tenure.languages.python.expressions import Expressions

MANAGERS = frozenset({"objects", "_default_manager", "_base_manager", "query"})
"""The attributes through which a model class is queried."""

_APP_LABEL = "<app label>"
_IS_MODEL = "<model>"
_CREATES = {"create", "bulk_create", "bulk_update", "get_or_create", "update_or_create", "update", "delete"}
_WRITES = _CREATES | {f"a{name}" for name in _CREATES}
_SESSION = re.compile(r"(?:^|[._])(?:session|sess|db|s|conn|connection)(?:\(\))?$", re.I)
_DJANGO_MODEL = re.compile(r"django\.(?:\w+\.)*(?:models\.(?:base\.)?Model|Abstract\w+)")
_DJANGO_FIELD = re.compile(r"django\.(?:\w+\.)*models\.(?:\w+\.)*(?:\w*Field|ForeignKey)")


def app_table(template: str, path: str, tree: Tree) -> str:
    """Fill in `{app}`: the label of the Django application that a file belongs to."""
    folder = dirname(path)
    if "models" in (names := folder.split("/")):
        folder = "/".join(names[: len(names) - 1 - names[::-1].index("models")])
    return template.replace("{app}", tree.setting(join(folder, "apps.py"), _APP_LABEL) or basename(folder))


def model(walker: "Expressions", node: Node, scope: Scope) -> None:
    """A class that has just been walked. If it maps a table, say which."""
    bases = parts(node.child_by_field_name("superclasses"))
    settings = _assignments(node) if len(scope.names) > len(scope.methods) else {}
    name, out = scope.owner.rpartition(".")[2], walker.out
    table: Expr | None = None
    if "AppConfig" in scope.base_names and (label := string_value(settings.get("label"))):
        out.bind(_APP_LABEL, (TEXT, label))
    elif stated := string_value(settings.get("__tablename__")):
        table = (TEXT, stated)
    elif any("".join(text(base).split()) == "table=True" for base in bases):
        table = (TEXT, name.lower())
    elif any(text(base) == "db.Model" for base in bases) and "__abstract__" not in settings:
        table = (TEXT, re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower())
    else:
        _django_model(walker, node, scope, settings)
    if table is not None:
        _maps(walker, node, scope, table)
        if "query" not in scope.methods:
            out.bind(scope.key_for("query"), _rows((SELF, scope.key)))


def queried(walker: "Expressions", node: Node, model: Expr) -> None:
    """`Order.objects...` reads the table, unless the chain of calls goes on to write it."""
    chain, above = node, node.parent
    while above is not None and above.type in ("attribute", "call") and above.named_child(0) == chain:
        if above.type == "attribute" and last_name(above) in _WRITES:
            walker.out.mark(walker.scope.owner, line_of(node), marks.access("writes", marks.table_of(model)))
            return
        chain, above = above, above.parent
    walker.out.mark(walker.scope.owner, line_of(node), marks.access("reads", marks.table_of(model)))


def _assignments(cls: Node) -> dict[str, Node]:
    found = {}
    for statement in parts(cls.child_by_field_name("body")):
        first = statement.named_child(0) if statement.type == "expression_statement" else None
        if first is not None and (value := first.child_by_field_name("right")):
            found[text(first.named_children[0])] = value
    return found


def _maps(walker: "Expressions", node: Node, scope: Scope, table: Expr) -> None:
    walker.out.bind(scope.key_for(marks.TABLE), table)
    walker.out.mark(scope.owner, line_of(node), marks.table(table, "model"))


def _django_model(walker: "Expressions", node: Node, scope: Scope, settings: dict[str, Node]) -> None:
    origins = [origin_of(walker, base) for base in parts(node.child_by_field_name("superclasses"))]
    calls = (value.named_children[0] for value in settings.values() if value.type == "call")
    has_fields = any(_DJANGO_FIELD.fullmatch(origin_of(walker, function)) for function in calls)
    is_sure = any(_DJANGO_MODEL.fullmatch(origin) or (has_fields and origin.endswith("Model")) for origin in origins)
    if is_sure:
        walker.out.bind(scope.key_for(_IS_MODEL), marks.NO_TEXT)
    if is_sure or (has_fields and "objects" in settings):
        manager = UNKNOWN if "objects" in settings else (INSTANCE, (IMPORT, "django.db.models", "Manager"), ())
        walker.out.bind(scope.key_for("objects"), either(_rows((SELF, scope.key)), manager))
    elif not has_fields and not any(_may_be_model(walker, name) for name in scope.base_names):
        return
    if table := _django_table(node, scope.owner.rpartition(".")[2]):
        # Whether a base from another file is a model shows only in linking. If it is not, this text comes to nothing.
        _maps(walker, node, scope, table if is_sure else (JOINED, (MEMBER, (SUPER, scope.key), _IS_MODEL), table))


def _may_be_model(walker: "Expressions", base: str) -> bool:
    home = walker.imported.get(base, "")
    is_ours = ".models." in home and not home.startswith("django.db.")
    return is_ours or walker.out.is_bound(f"{base}.{_IS_MODEL}") or walker.out.is_bound(f"{base}.{marks.TABLE}")


def _django_table(cls: Node, name: str) -> Expr | None:
    inner = [part for part in parts(cls.child_by_field_name("body")) if part.type == "class_definition"]
    meta = next((_assignments(part) for part in inner if last_name(part.child_by_field_name("name")) == "Meta"), {})
    if any(flag in meta and meta[flag].type == "true" for flag in ("abstract", "proxy")):
        return None
    if stated := string_value(meta.get("db_table")):
        return (TEXT, stated)
    label = string_value(meta.get("app_label"))
    return (TEXT, f"{label}_{name.lower()}") if label else (PLACED, f"{{app}}_{name.lower()}")


def _rows(row: Expr) -> Expr:
    return builtin("Rows", row)


def _models(call: Call) -> Expr:
    """What the arguments name: `Order`, `Order.id`, or `orders.c.id`."""
    found = []
    for argument in call.value[2][:8]:
        found.append(argument)
        while argument[0] == MEMBER:
            found.append(argument := argument[1])
    return either(*found)


def _is_session(call: Call) -> bool:
    receiver = call.receiver_node
    return (
        receiver is not None and receiver.end_byte - receiver.start_byte < 80 and bool(_SESSION.search(text(receiver)))
    )


def _statement(call: Call) -> Expr | None:
    """`select(Order)`, `session.query(Order)` and their kin."""
    is_method = call.name in ("select_from", "outerjoin") or (call.name == "join" and call.receiver[0] != TEXT)
    if not (is_method or _is_session(call) or call.origin().startswith(("sqlalchemy", "sqlmodel"))):
        return None
    if is_method and not call.walker.imports_any("sqlalchemy", "sqlmodel", "flask_sqlalchemy"):
        return None
    kind = "writes" if call.name in ("insert", "update", "delete") else "reads"
    call.mark(marks.access(kind, marks.table_of(_models(call))))
    return None if is_method or kind == "writes" else either(call.value, _rows((INSTANCE, call.argument(0), ())))


def _change(call: Call) -> Expr | None:
    """`order.save()`, `rows.update(...)`, `orders.insert()`, `session.delete(order)`, `delete(Order)`."""
    if call.name in ("insert", "update", "delete") and call.value[2] and (_is_session(call) or call.origin()):
        return _statement(call)
    if call.receiver != UNKNOWN:
        direct = call.receiver if call.name in ("save", "asave", "delete", "adelete") or not call.value[2] else UNKNOWN
        call.mark(marks.access("writes", marks.table_of(either(direct, (MEMBER, call.receiver, "__row__")))))
    return None


def _add(call: Call) -> None:
    if _is_session(call):
        added = call.argument(0)
        call.mark(marks.access("writes", marks.table_of((ELEMENT, added) if call.name == "add_all" else added)))


def _get(call: Call) -> Expr | None:
    is_shortcut = call.name != "get"
    if len(call.value[2]) < (1 if is_shortcut else 2) or call.argument(0)[0] == TEXT:
        return None
    if not (is_shortcut or _is_session(call)):
        return None
    row = (FIRST, (INSTANCE, call.argument(0), ()), (MEMBER, call.argument(0), "__row__"))
    call.mark(marks.access("reads", marks.table_of(row)))
    return either(call.value, row)


def _execute(call: Call) -> Expr | None:
    if not call.value[2] or call.argument(0)[0] == TEXT or not _is_session(call):
        return None
    row = (MEMBER, call.argument(0), "__row__")
    return (FIRST, call.value, row if call.name == "scalar" else _rows(row))


def _core_table(call: Call) -> Expr | None:
    name = string_value(call.written(0))
    if (
        not name
        or len(call.value[2]) < 2
        or not (call.origin().startswith(("sqlalchemy", "sqlmodel")) or _is_session(call))
    ):
        return None
    out = call.walker.out
    key = out.unique(call.walker.scope.key_for("<core table>"))
    out.bind(f"{key}.{marks.TABLE}", (TEXT, name))
    call.mark(marks.table((TEXT, name), "model"))
    return either(call.value, (INSTANCE, out.define(key, Shape(IS_CLASS)), ()))


def _migration(call: Call) -> None:
    """Alembic. Its files are not named in the order that they run, so a drop is not believed."""
    name = string_value(call.written(1 if call.name == "rename_table" else 0, "table_name"))
    if name and call.origin().startswith("alembic") and not call.walker.scope.owner.startswith("downgrade"):
        if call.name in ("create_table", "rename_table"):
            call.mark(marks.table((TEXT, name), "create"))
        call.mark(marks.access("writes", (TEXT, name)))


def _relation(call: Call) -> Expr | None:
    """A foreign key's attribute holds the other model."""
    other, named = call.argument(0, "to"), string_value(call.written(0, "to"))
    if call.walker.scope.kind != "class" or (named and "." in named):
        return None
    row = (SELF, call.walker.scope.key) if named == "self" else (INSTANCE, (NAME, named) if named else other, ())
    return either(call.value, _rows(row) if call.name == "ManyToManyField" else row)


CALLS: dict[str, Callable[[Call], Expr | None]] = {
    **dict.fromkeys(("select", "query", "select_from", "join", "outerjoin"), _statement),
    **dict.fromkeys(("save", "asave", "insert", *_WRITES), _change),
    **dict.fromkeys(("add", "add_all", "merge"), _add),
    **dict.fromkeys(("get", "get_or_404", "get_object_or_404", "aget_object_or_404"), _get),
    **dict.fromkeys(("exec", "execute", "scalars", "scalar"), _execute),
    **dict.fromkeys(("create_table", "rename_table", "drop_table", "add_column", "drop_column"), _migration),
    **dict.fromkeys(("alter_column", "batch_alter_table"), _migration),
    **dict.fromkeys(("ForeignKey", "OneToOneField", "ManyToManyField"), _relation),
    # Pydantic's ways to make an instance, which is how most SQLModel rows start.
    **dict.fromkeys(("model_validate", "from_orm"), lambda call: (FIRST, call.value, (INSTANCE, call.receiver, ()))),
    "Table": _core_table,
}
"""By the name that is called. A result replaces the call's own value."""
