"""Laravel's tables, from models, migrations and `DB::table`, and the calls that the framework passes on."""

import re

import inflection
from tree_sitter import Node

from tenure.languages.builder import line_of, parts
from tenure.languages.php.declarations import PhpDeclarations
from tenure.languages.php.expressions import METHOD_CALLS, Call
from tenure.languages.php.names import NAMES
from tenure.languages.walker import records
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.records import ONE, RECORD, array, query
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import DEFINITION, INSTANCE, MEMBER, UNKNOWN, Expr, Summary

_MODELS = (
    "Illuminate\\Database\\Eloquent\\Model",
    "Illuminate\\Database\\Eloquent\\Relations\\Pivot",
    "Illuminate\\Foundation\\Auth\\User",
)
_NAMED_TABLE = "Table!"
"""A constant for the table that a class names itself, which its subclasses keep."""

_NARROWING = """query newQuery where orWhere whereNot whereIn whereNotIn whereNull whereNotNull whereBetween whereDate
whereRaw whereHas whereDoesntHave whereKey whereBelongsTo whereColumn has doesntHave with without withCount withTrashed
onlyTrashed withoutGlobalScopes select addSelect selectRaw distinct join leftJoin orderBy orderByDesc orderByRaw latest
oldest inRandomOrder groupBy having limit take skip offset when unless scopes lockForUpdate withPivot withTimestamps"""
_FINDING = "find findOrFail findOrNew first firstOrFail firstOrNew firstWhere sole"
_LISTING = "all get findMany cursor lazy paginate simplePaginate cursorPaginate"
_CREATING = "create forceCreate firstOrCreate updateOrCreate createOrFirst"
_OTHER_READS = "count exists doesntExist pluck value sum avg min max chunk chunkById each"
_OTHER_WRITES = """save saveQuietly saveOrFail saveMany createMany update updateQuietly updateOrInsert upsert insert
insertGetId insertOrIgnore insertUsing delete forceDelete destroy restore truncate increment decrement touch"""
_ACCESS = {
    **dict.fromkeys(f"{_NARROWING} {_FINDING} {_LISTING} {_OTHER_READS}".split(), "reads"),
    **dict.fromkeys(f"{_CREATING} {_OTHER_WRITES}".split(), "writes"),
}
_RELATION = re.compile(
    rb"\breturn\s+\$this\s*->\s*(?:has|belongsTo|morph|morphed)(\w*)\(\s*(?:related:\s*)?([\w\\]+)::class"
)
_RETURNED_CLASS = re.compile(r"\breturn\s+([\w\\]+)::class")
_ACCESSOR = re.compile(r"get(\w+)Attribute")


def prelude() -> Summary:
    def starting(one: Expr) -> records.Methods:
        return {query(one): _NARROWING, one: f"{_FINDING} {_CREATING} make", array(one): _LISTING}

    lists = "filter reject where whereIn sort sortBy sortByDesc values unique reverse take slice merge concat keyBy all"
    of_models = {**starting(RECORD)}
    of_models[RECORD] += " fill forceFill fresh refresh replicate load loadMissing"
    return records.prelude({array(ONE): lists, ONE: "first last firstWhere get pop shift"}, starting(ONE), of_models)


class PhpTables(PhpDeclarations):
    def facade(self, call: Node) -> str:
        """The name of the Laravel facade that a call is made on, if it is."""
        scope = call.child_by_field_name("scope")
        written = self.word(scope) if scope and scope.type in NAMES else ""
        full = self.full_name(written)
        return full.removeprefix("Illuminate\\Support\\Facades\\") if written else ""

    def base_named(self, written: str) -> Expr:
        return records.MODEL if self.full_name(written) in _MODELS else super().base_named(written)

    def class_declared(self, node: Node, body: Node) -> None:
        place, key = node.child_by_field_name("name") or node, self.scope.key
        if key not in self.parents or node.type != "class_declaration":
            return
        name, cls = self.word(place), (DEFINITION, key)
        for each in (each for member in parts(body) if member.type == "property_declaration" for each in parts(member)):
            is_table = each.type == "property_element" and self.word(each.children[0]) == "$table"
            if is_table and (table := self.literal(each.child_by_field_name("default_value"))):
                self.add(_NAMED_TABLE, records.if_model(cls, table), self.scope.owner)
        is_base = name in ("Model", "BaseModel") or any(each.type == "abstract_modifier" for each in parts(node))
        if not is_base:
            derived = records.if_model(cls, records.table_name(name))
            records.map_table(self, place, first((MEMBER, cls, _NAMED_TABLE), derived))

    def method_declared(self, node: Node, name: str, function: Expr) -> None:
        symbol = self.scope.symbol_for(name)
        if name.startswith("scope") and name[5:6].isupper():
            self.add(name[5].lower() + name[6:], self.function_type((), query(self.this())), symbol)
        elif name == "getFacadeAccessor" and (found_class := _RETURNED_CLASS.search(self.word(node))):
            self.mixins.append((INSTANCE, self.class_named(found_class[1]), ()))
        elif b"Attribute::" in self.source[node.start_byte : node.end_byte]:
            self.add(f"${inflection.underscore(name)}", UNKNOWN, symbol)
        elif found := _ACCESSOR.fullmatch(name):
            self.add(f"${inflection.underscore(found[1])}", UNKNOWN, symbol)
        elif relation := _RELATION.search(self.source, node.start_byte, node.end_byte):
            related: Expr = (INSTANCE, self.class_named(relation[2].decode()), ())
            self.out.bind(f"{function[1]}()", query(related))
            self.add(f"${name}", array(related) if b"Many" in relation[1] else related, symbol)

    def called(self, call: Call, result: Expr) -> Expr:
        name = call.name
        if name in ("app", "resolve", "make") and call.arguments:
            return self._from_container(call, result)
        if name in ("table", "create", "drop", "dropIfExists", "rename") and self._names_table(call):
            return query(UNKNOWN)
        if name in ("dispatch", "dispatchSync") and call.node.type == "scoped_call_expression":
            self.out.use("calls", self.scope.owner, line_of(call.place), (MEMBER, call.receiver, "handle"))
        if call.receiver != UNKNOWN and (access := _ACCESS.get(name)):
            mark(self, call.place, marks.access(access, marks.table_of(call.receiver)))
        return result

    def _from_container(self, call: Call, result: Expr) -> Expr:
        cls, is_class, _ = self.word(call.arguments[0]).partition("::class")
        if not is_class or call.arguments[0].type != "class_constant_access_expression":
            return result
        made: Expr = (INSTANCE, self.class_named(cls), ())
        return first(result, made) if call.name == "make" else made

    def _names_table(self, call: Call) -> bool:
        start = call.node
        if (before := start.child_by_field_name("object")) and self._method_name(before) == "connection":
            start = before
        facade = self.facade(start).rpartition("\\")[2]
        names = [(self.literal(each) or "").partition(" ")[0] for each in call.arguments[:2]]
        if not names or facade not in ("DB", "Schema"):
            return False
        if facade == "DB":
            records.mark_table(self, call.place, names[0], "use", self._access_in_chain(call.node))
        elif call.name != "table" and self.scope.owner.rpartition(".")[2] != "down":  # it undoes the migration
            records.mark_table(self, call.place, names[0], "create" if call.name == "create" else "drop")
            if call.name == "rename":
                records.mark_table(self, call.place, names[-1], "create")
        return True

    def _method_name(self, call: Node) -> str:
        place = call.child_by_field_name("name")
        return self.word(place) if place else ""

    def _access_in_chain(self, node: Node) -> str:
        while (above := node.parent) and above.type in METHOD_CALLS:
            if _ACCESS.get(self._method_name(node := above)) == "writes":
                return "writes"
        return "reads"
