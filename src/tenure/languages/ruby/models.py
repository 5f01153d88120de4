"""The methods that Active Record's macros and Devise define: associations, scopes, enums and the signed-in user."""

import re
from functools import partial

import inflection
from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.ruby.expressions import Call, namespace
from tenure.languages.ruby.tables import RubyTables, written_by
from tenure.languages.walker import records
from tenure.languages.walker.records import query
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import CLASS_SIDE, IMPORT, INSTANCE, MEMBER, NAME, TEXT, UNKNOWN, Expr, call

_ASSOCIATIONS = ("belongs_to", "has_one", "has_many", "has_and_belongs_to_many")
_ENUM_OPTIONS = ("prefix", "suffix", "scopes", "default", "instance_methods", "validate")
_SIGNED_IN = namespace("<signed in>")
_CURRENT = re.compile(rb"current_\w+")


class RubyModels(RubyTables):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.macros |= {name.decode(): self._signed_in for name in _CURRENT.findall(self.source)}
        self.in_class(self._association, *_ASSOCIATIONS)
        self.in_class(self._query_scope, "scope")
        self.in_class(self._enum, "enum")
        self.in_class(self._devise, "devise")

    def _association(self, made: Call) -> Expr:
        for place, name in list(self.named(made))[:1]:
            is_many = made.name.endswith("many")
            target = self.literal(made.options.get("source")) or name
            written = inflection.camelize(inflection.singularize(target) if is_many else target)
            written = self.literal(made.options.get("class_name")) or written
            record = UNKNOWN if "polymorphic" in made.options else self.instance_named(written)
            mention = partial(self.mention, place, record[1]) if record != UNKNOWN else tuple
            self.define(made.node, place, name, returned=query(record) if is_many else record, before_body=mention)
            symbol, creators = self.scope.symbol_for(name), [f"create_{name}", f"create_{name}!"] * (not is_many)
            for each in [f"{name}=", *creators] + [f"build_{name}"] * (not is_many):
                self.add(each, self.function_type((), record), symbol)
            for each in creators:
                self.add(written_by(each), marks.table_of(record))
            if is_many:
                self.add(written_by(f"{name}<<"), self._linking_table(made, written, record))
        return self.walk_rest(made)

    def _linking_table(self, made: Call, written: str, record: Expr) -> Expr:
        """The one that changes when a record is added to the association."""
        if through := self.literal(made.options.get("through")):
            return marks.table_of(call((MEMBER, self.this(), through)))
        if made.name == "has_many":
            return marks.table_of(record)
        ends = (self.scope.owner.rpartition(".")[2], written.rpartition("::")[2])
        return (TEXT, self.literal(made.options.get("join_table")) or "_".join(sorted(map(records.table_name, ends))))

    def _query_scope(self, made: Call) -> Expr | None:
        for place, name in list(self.named(made))[:1] if len(made.arguments) == 2 else ():
            body = partial(self.value, made.arguments[1])
            self.define(made.node, place, name, on_class=True, returned=query(self.this()), before_body=body)
            return UNKNOWN
        return None

    def _enum(self, made: Call) -> Expr | None:
        """`enum :status, [:draft]`, `enum :status, draft: 0`, or before Rails 7 `enum status: [:draft]`."""
        options = {key.lstrip("_"): node for key, node in made.options.items() if key.lstrip("_") in _ENUM_OPTIONS}
        rest = {key: node for key, node in made.options.items() if key.lstrip("_") not in _ENUM_OPTIONS}
        if not made.arguments:
            enums = {name: self._labels(node) for name, node in rest.items()}
        else:
            labels = self._labels(made.arguments[1]) if len(made.arguments) > 1 else list(rest)
            enums = {self.literal(made.arguments[0]) or "": labels}
        turned_off = {key for key, node in options.items() if node.type in ("false", "nil")}
        scope = self.function_type((), query(self.this()))
        for name, labels in enums.items():
            start, end = (
                self.literal(options[key]) or name if key in options and key not in turned_off else ""
                for key in ("prefix", "suffix")
            )
            for method in ("_".join(filter(None, (start, label, end))) for label in labels):
                for each in () if "scopes" in turned_off else (method, f"not_{method}"):
                    self.add(each + CLASS_SIDE, scope)
                if "instance_methods" not in turned_off:
                    self.add(written_by(f"{method}!"), marks.table_of(self.this()))
        return None

    def _labels(self, node: Node) -> list[str]:
        if node.type == "hash":
            return self.literals(*(pair.child(0) for pair in parts(node)))
        return self.literals(node)

    def _devise(self, made: Call) -> Expr | None:
        name = inflection.underscore("".join(self.nesting[:1]).replace("::", "_"))
        self.register(_SIGNED_IN, f"current_{name}", (NAME, self.scope.key))
        return None

    def _signed_in(self, made: Call) -> Expr | None:
        """`current_user` is a `User` if that model uses Devise, and the project's own method says nothing else."""
        if made.receiver or made.node.type == "call":
            return None
        own = self.send(None, made.place, made.name, [], [])
        return first(own, (INSTANCE, (IMPORT, _SIGNED_IN, made.name), ()))
