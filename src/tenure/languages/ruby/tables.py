"""Active Record's models, migrations and schema, and the methods that Rails defines or calls by name."""

import re
from functools import partial

import inflection
from tree_sitter import Node

from tenure.languages.builder import Builder, line_of
from tenure.languages.ruby import RUBY
from tenure.languages.ruby.conventions import RubyConventions
from tenure.languages.ruby.expressions import Call, namespace
from tenure.languages.walker import records
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.records import ONE, RECORD, array, query
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import (
    CLASS_OF,
    CLASS_SIDE,
    DEFINITION,
    IMPORT,
    JOINED,
    LENDERS,
    MEMBER,
    NAME,
    TEXT,
    UNKNOWN,
    Expr,
    Summary,
    call,
)

_NARROWING = """all where not or and rewhere order reorder limit offset joins left_joins left_outer_joins includes
preload eager_load references select distinct group having merge none unscoped unscope lock readonly excluding
missing associated reselect regroup reverse_order invert_where in_order_of extending strict_loading page per paginate"""
_FINDING = """find find_by find_by! find_sole_by find_or_initialize_by first_or_initialize first first! last last! take
take! sole"""
_CREATING = """create create! find_or_create_by find_or_create_by! create_or_find_by create_or_find_by! first_or_create
first_or_create!"""
_OTHER_READS = "count exists? pluck pick ids sum average minimum maximum find_each find_in_batches in_batches"
_OTHER_WRITES = """save save! update update! update_attribute update_column update_columns update_all destroy destroy!
destroy_all destroy_by delete delete_all delete_by insert insert! insert_all insert_all! upsert upsert_all touch
increment! decrement! toggle! increment_counter update_counters"""
_ACCESS = {
    **dict.fromkeys(f"{_NARROWING} {_FINDING} {_OTHER_READS}".split(), "reads"),
    **dict.fromkeys(f"{_CREATING} {_OTHER_WRITES}".split(), "writes"),
}
_EVENTS = ("validation", "save", "create", "update", "destroy", "commit", "initialize", "perform")
_CALLBACKS = (
    *(f"{when}_{event}" for when in ("before", "around", "after") for event in _EVENTS),
    *(f"after_{event}_commit" for event in ("create", "update", "destroy", "save")),
    *("validate", "helper_method", "rescue_from"),
)
_JOBS = ("perform_later", "perform_now", "perform_async", "perform_in", "perform_at")
_TABLE_NAME = re.compile(rb"""self\.table_name\s*=\s*["':]([\w.]+)["']?$""")
_TABLE_PREFIX = re.compile(rb"""def self\.table_name_prefix[\s=;]+["'](\w+)["']""")
_PREFIX = "TablePrefix!"
_CONTROLLERS = namespace("<controllers>")


def prelude() -> Summary:
    def starting(one: Expr) -> records.Methods:
        return {query(one): _NARROWING, one: f"{_FINDING} {_CREATING} build"}

    of_models = {
        returned: " ".join(name + CLASS_SIDE for name in names.split()) for returned, names in starting(RECORD).items()
    }
    of_models[RECORD] += " reload lock!"
    lists = "reject filter sort sort_by reverse uniq compact to_a drop each"
    of_queries = {**starting(ONE), array(ONE): lists}
    of_queries[ONE] += f" {RUBY.call_member}"
    return records.prelude({array(ONE): f"select {lists}", ONE: "first last find detect sample"}, of_queries, of_models)


def controller(path: str) -> Expr:
    """The class for a path such as `api/v1/users`, whichever words the project writes in capitals."""
    return (IMPORT, _CONTROLLERS, path.replace("_", "").replace("/", "::").lower())


def written_by(method: str) -> str:
    """The member of a model that holds the table which a method made by a macro writes."""
    return f"<writes {method}>"


class RubyTables(RubyConventions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        # A migration's own model outlives the table that it was written for.
        self._model_event = "use" if b"< ActiveRecord::Migration" in self.source else "model"
        self.macros |= {
            **dict.fromkeys(("create_table", "create_join_table", "drop_table", "rename_table"), self._migration),
            **dict.fromkeys(_JOBS, self._job),
        }
        self.in_class(self.callback, *_CALLBACKS)
        self.in_class(self._delegate, "delegate")

    def framework_base(self, name: str) -> Expr | None:
        return records.MODEL if name == "ActiveRecord::Base" else None

    def class_declared(self, place: Node, full: str, parent: Expr | None, statements: list[Node]) -> None:
        cls = (DEFINITION, self.scope.key)
        if full.endswith("Controller"):
            self.register(_CONTROLLERS, controller(full.removesuffix("Controller"))[2], (NAME, cls[1]))
            return
        if full.endswith("Mailer") and parent:  # its class passes calls on to a new instance
            self.out.bind(self.scope.key_for(LENDERS), cls)
            self.add(f"with{CLASS_SIDE}", self.function_type((), (CLASS_OF, self.this())))
        named, is_abstract = "", False
        for each in statements:
            if found := _TABLE_NAME.match(self.source, each.start_byte, each.end_byte):
                named = found[1].decode()
            elif found := _TABLE_PREFIX.match(self.source, each.start_byte, each.end_byte):
                self.out.bind(self.scope.key_for(_PREFIX), (TEXT, found[1].decode()))
                self.publish(f"{full}::{_PREFIX}", self.scope.key_for(_PREFIX))
            is_abstract |= self.source.startswith((b"self.abstract_class = true", b"primary_abstract"), each.start_byte)
        if named and parent:
            records.map_table(self, place, (TEXT, named), self._model_event)
        elif parent and not is_abstract:
            # A subclass of a model shares its table.
            own = records.if_model(cls, (TEXT, records.table_name(self.word(place))))
            derived = (JOINED, self._table_prefix(full), own)
            records.map_table(self, place, first(marks.table_of(self.above()), derived), self._model_event)

    def _table_prefix(self, full: str) -> Expr:
        """That of the module around a model. A model around it lends its own name."""
        path = full.rpartition("::")[0]
        if not path:
            return marks.NO_TEXT
        outer, _, name = path.rpartition("::")
        lent = records.if_model((IMPORT, namespace(outer), name), (TEXT, f"{inflection.underscore(name)}_"))
        return first((IMPORT, namespace(path), _PREFIX), lent, marks.NO_TEXT)

    def sent(self, receiver: Expr, place: Node, name: str) -> None:
        if receiver == UNKNOWN:
            return
        if access := _ACCESS.get(name):
            mark(self, place, marks.access(access, marks.table_of(receiver)))
        elif name.endswith(("!", "<<")) or name.startswith("create_"):
            mark(self, place, marks.access("writes", (MEMBER, receiver, written_by(name))))

    def _migration(self, made: Call) -> Expr | None:
        names = self.literals(*made.arguments[:2])
        if names and not made.receiver and not self.scope.owner.endswith(".down"):  # `down` undoes the migration
            if made.name == "create_join_table":
                names = self.literals(made.options.get("table_name")) or ["_".join(sorted(names))]
            records.mark_table(self, made.place, names[0], "create" if made.name.startswith("create") else "drop")
            if made.name == "rename_table":
                records.mark_table(self, made.place, names[-1], "create")
        return None

    def walk_rest(self, made: Call) -> Expr:
        mark = self.mark()
        for each in (*made.arguments, *made.options.values()):
            self.value(each)
        self.unwind(mark)
        self.run_block(made.block)
        return UNKNOWN

    def _delegate(self, made: Call) -> Expr | None:
        to = self.literal(made.options.get("to"))
        if not to:
            return None
        prefix = made.options.get("prefix")
        start = f"{self.literal(prefix) or to}_" if prefix and prefix.type != "false" else ""
        for place, name in self.named(made):
            self.forward(made.node, place, start + name, partial(self._delegated, to, name))
        return UNKNOWN

    def _delegated(self, to: str, name: str) -> Expr:
        holder = (MEMBER, self.receiver(), to)
        return (MEMBER, holder if to.startswith("@") else call(holder), name)

    def callback(self, made: Call) -> Expr:
        """The class calls it."""
        conditions = [made.options.get(key) for key in ("if", "unless", "with")]
        for name in self.literals(*made.arguments, *conditions):
            self.out.use("calls", self.scope.owner, line_of(made.place), (MEMBER, self.this(), name))
        return self.walk_rest(made)

    def _job(self, made: Call) -> Expr | None:
        job = made.receiver
        if job and job.type == "call" and (before := self.read_call(job)).name == "set":
            job = before.receiver
        if job and job.type in ("constant", "scope_resolution"):
            performed = (MEMBER, self.instance_named(self.word(job)), "perform")
            self.out.use("calls", self.scope.owner, line_of(made.place), performed)
        return None
