"""Laravel's tables, from models, migrations and `DB::table`, and the calls that the framework passes on."""

import re

from tree_sitter import Node

from tenure.languages.builder import line_of, parts
from tenure.languages.php.expressions import METHOD_CALLS, Call
from tenure.languages.php.laravel import PhpLaravel
from tenure.languages.walker import records
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.records import ONE, RECORD, array, query
from tenure.languages.walker.scopes import first
from tenure.model import marks
from tenure.model.summary import CALL, DEFINITION, INSTANCE, MEMBER, TEXT, UNKNOWN, Expr, Summary

AUTHENTICATABLE = "Illuminate\\Foundation\\Auth\\User"
_MODELS = (
    "Illuminate\\Database\\Eloquent\\Model",
    "Illuminate\\Database\\Eloquent\\Relations\\Pivot",
    AUTHENTICATABLE,
)

_GIVING_QUERY = "where orWhere whereNot orWhereNot when unless tap"
_BY_RELATION = """with withOnly withCount withExists withSum withAvg withMin withMax has orHas doesntHave orDoesntHave
whereHas orWhereHas whereDoesntHave orWhereDoesntHave withWhereHas whereRelation orWhereRelation"""
_LOADING = "load loadMissing loadCount"
_NARROWING = f"""query newQuery whereIn whereNotIn whereNull whereNotNull whereBetween whereDate whereRaw whereKey
whereBelongsTo whereColumn without withTrashed onlyTrashed withoutGlobalScopes select addSelect selectRaw distinct join
leftJoin orderBy orderByDesc orderByRaw latest oldest inRandomOrder groupBy having limit take skip offset scopes
lockForUpdate withPivot withTimestamps {_BY_RELATION} {_GIVING_QUERY}"""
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
KNOWN_METHODS = frozenset(_ACCESS)
NAMING_RELATIONS = frozenset(f"{_BY_RELATION} {_LOADING}".split())
_RETURNED_CLASS = re.compile(r"\breturn\s+([\w\\]+)::class")


def prelude() -> Summary:
    def starting(one: Expr) -> records.Methods:
        return {query(one): _NARROWING, one: f"{_FINDING} {_CREATING} make", array(one): _LISTING}

    lists = "filter reject where whereIn sort sortBy sortByDesc values unique reverse take slice merge concat keyBy all"
    of_models = {**starting(RECORD)}
    of_models[RECORD] += f" fill forceFill fresh refresh replicate {_LOADING}"
    made = records.prelude({array(ONE): lists, ONE: "first last firstWhere get pop shift"}, starting(ONE), of_models)
    records.give_closures(made, _GIVING_QUERY)
    return made


class PhpTables(PhpLaravel):
    def base_named(self, written: str) -> Expr:
        return records.MODEL if self.full_name(written) in _MODELS else super().base_named(written)

    def class_declared(self, node: Node, body: Node) -> None:
        place, key = node.child_by_field_name("name") or node, self.scope.key
        if node.type != "class_declaration":
            return
        records.descend_from(self, self.parents.get(key, UNKNOWN))
        if key not in self.parents:
            return
        name, cls = self.word(place), (DEFINITION, key)
        if table := self.literal(self.default_of(body, "$table")):
            self.add(records.NAMED_TABLE, (TEXT, table), self.scope.owner)
        is_base = name in ("Model", "BaseModel") or any(each.type == "abstract_modifier" for each in parts(node))
        if not is_base:
            mapped = first((MEMBER, cls, records.NAMED_TABLE), (TEXT, records.table_name(name)))
            records.map_table(self, place, records.if_model(cls, mapped))

    def method_declared(self, node: Node, name: str, function: Expr) -> None:
        if name == "getFacadeAccessor" and (found := _RETURNED_CLASS.search(self.word(node))):
            self.mixins.append((INSTANCE, self.class_named(found[1]), ()))

    def called(self, call: Call, result: Expr) -> Expr:
        name = call.name
        if name in ("app", "resolve", "make") and call.arguments:
            return self._from_container(call, result)
        if name in ("table", "create", "drop", "dropIfExists", "rename") and self._names_table(call):
            return query(UNKNOWN)
        if name in ("dispatch", "dispatchSync", "dispatch_sync"):
            self._dispatch(call, result)
        if call.receiver != UNKNOWN and (access := _ACCESS.get(name)):
            mark(self, call.place, marks.access(access, marks.table_of(call.receiver)))
        return result

    def _dispatch(self, call: Call, result: Expr) -> None:
        """`Job::dispatch()`, or `dispatch($job)`."""
        if call.node.type == "function_call_expression" or self.facade(call.node).rpartition("\\")[2] == "Bus":
            for job in result[2][:1] if result[0] == CALL else ():
                self.use_if_known("calls", call.place, (MEMBER, job, "handle"))
        elif call.node.type == "scoped_call_expression":
            self.out.use("calls", self.scope.owner, line_of(call.place), (MEMBER, call.receiver, "handle"))

    def _from_container(self, call: Call, result: Expr) -> Expr:
        if (cls := self.class_in(call.arguments[0])) == UNKNOWN:
            return result
        made: Expr = (INSTANCE, cls, ())
        return first(result, made) if call.name == "make" else made

    def _names_table(self, call: Call) -> bool:
        start = call.node
        if (before := start.child_by_field_name("object")) and self.method_name(before) == "connection":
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

    def _access_in_chain(self, node: Node) -> str:
        while (above := node.parent) and above.type in METHOD_CALLS:
            if _ACCESS.get(self.method_name(node := above)) == "writes":
                return "writes"
        return "reads"
