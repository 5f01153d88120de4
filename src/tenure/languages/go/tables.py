"""The tables of GORM's models, and the calls that read and write them."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import line_of, parts
from tenure.languages.go.expressions import STRINGS
from tenure.languages.go.routes import GoRoutes
from tenure.languages.walker.declarations import Parameter
from tenure.model import marks
from tenure.model.summary import CALL, CONSTANT_OR, ELEMENT, FIRST, MEMBER, NAME, TEXT, Expr, call, either

_READS = "Find FindInBatches First Last Take FirstOrInit Count Pluck Scan Row Rows"
_WRITES = "Create CreateInBatches Save Delete Update Updates UpdateColumn UpdateColumns FirstOrCreate"
_ACCESS = dict.fromkeys(_READS.split(), "reads") | dict.fromkeys(_WRITES.split(), "writes")
_BUILDERS = {"Model", "Table", "Where", "Preload", "Joins", "Unscoped", "Clauses", "Omit", "Order", "Scopes"}
_LIKE_A_DATABASE = re.compile(r"(?i:db|tx|orm|conn|database)(?:\w{0,100}\)|~\d+)?$")
_IS_MODEL = re.compile(rb'\bgorm(?:\.Model\b|:")')
_HAS_KEY = re.compile(rb"ID\s|Id\s|Model\b|primary")
_ONLY_LENDS_FIELDS = re.compile(r"(?:Base|Common|Gorm)?(?:Model|Entity)?|Timestamps")
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_IRREGULAR = {
    "person": "people",
    "man": "men",
    "woman": "women",
    "child": "children",
    "datum": "data",
    "index": "indices",
}
_UNCOUNTED = ("equipment", "information", "money", "species", "series", "fish", "sheep", "news", "data", "media")
_ENDINGS = (
    (r"(?<=[^aeiou])y$", "ies"),
    (r"sis$", "ses"),
    (r"(?<=[^f])fe$|(?<=[lr])f$", "ves"),
    (r"(x|ch|ss|sh|alias|status|bus)$", r"\1es"),
    (r"s?$", "s"),
)


def table_name(model: str) -> str:
    """GORM's default: the plural, in snake case."""
    *words, last = _WORD_START.sub("_", model).lower().split("_")
    if last not in _IRREGULAR and not last.endswith(_UNCOUNTED):
        pattern, ending = next(rule for rule in _ENDINGS if re.search(rule[0], last))
        return "_".join([*words, re.sub(pattern, ending, last, count=1)])
    return "_".join([*words, _IRREGULAR.get(last, last)])


class GoTables(GoRoutes):
    def members(self, written: Node, name: Node | None) -> None:
        super().members(written, name)
        if name is None or written.type != "struct_type" or _ONLY_LENDS_FIELDS.fullmatch(self.word(name)):
            return
        is_model = _IS_MODEL.search(self.source, written.start_byte, written.end_byte) is not None
        is_model = is_model and not self._is_part(written, name)
        # A struct beside the models may be one too. It shows once it is migrated.
        if is_model or b"gorm" in self.source:
            named = call((MEMBER, self.this(), "TableName"))
            self.add(marks.TABLE, (CONSTANT_OR, named, table_name(self.word(name))), self.scope.owner)
        if is_model:
            self.out.mark(self.scope.owner, line_of(name), marks.table(marks.table_of(self.this()), "model"))

    def _is_part(self, written: Node, name: Node) -> bool:
        """A struct with no key that another embeds only holds some of that one's columns."""
        if _HAS_KEY.search(self.source, written.start_byte, written.end_byte):
            return False
        return f"\n\t{self.word(name)}\n".encode() in self.source

    def entered(self, parameters: list[Parameter], results: list[Parameter]) -> None:
        super().entered(parameters, results)
        if self.scope.holder and self.scope.owner.endswith(".TableName") and not parameters:
            named = call((MEMBER, self.this(), "TableName"))
            self.out.bind(f"{self.scope.holder.key}.{marks.TABLE}", named)

    def _return(self, node: Node) -> Expr:
        is_name = self.scope.owner.endswith(".TableName")
        returned = [each for listed in parts(node) for each in parts(listed)] if is_name else []
        if returned and returned[0].type in (*STRINGS, "identifier"):
            self.out.bind(f"{self.scope.key}()", name := self.value(returned[0]))
            model = self.scope.owner.partition(".")[0]
            self.out.mark(model if model in self.types else self.scope.owner, line_of(node), marks.table(name, "model"))
        return super()._return(node)

    def invoke(self, function: Node, place: Node, callee: Expr, written: Sequence[Node], types: Sequence[Expr]) -> Expr:
        made = super().invoke(function, place, callee, written, types)
        name = callee[2] if callee[0] == MEMBER and made[0] == CALL else ""
        if name == "AutoMigrate":
            for model in made[2]:
                self.out.mark(self.scope.owner, line_of(place), marks.table(marks.table_of(model), "create"))
        elif name in _ACCESS and (table := self._table(made)):
            self.out.mark(self.scope.owner, line_of(place), marks.access(_ACCESS[name], table))
            if table[0] == TEXT:
                self.out.mark(self.scope.owner, line_of(place), marks.table(table, "use"))
        return made

    def _table(self, made: Expr) -> Expr | None:
        """What a chain of calls works on, if it is GORM's."""
        chain: dict[str, tuple[Expr, ...]] = {}
        root = made[1][1]
        while root[0] == CALL and root[1][0] == MEMBER:
            if root[1][2] == "G" and root[4]:  # `gorm.G[Order](db)`
                return marks.table_of(root[4][0])
            chain.setdefault(root[1][2], root[2])
            root = root[1][1]
        root = root[1] if root[0] == CALL else root
        names = [*chain, *([root[-1]] if root[0] in (NAME, MEMBER) else [])]
        if not (_BUILDERS.intersection(chain) or any(map(_LIKE_A_DATABASE.search, names))):
            return None
        for named in chain.get("Table", ())[:1]:
            return (TEXT, named[1].partition(" ")[0]) if named[0] == TEXT else named
        models = [*chain.get("Model", ())[:1], *made[2][:1]]
        tables = [marks.table_of(either(model, (ELEMENT, model))) for model in models if model[0] != TEXT]
        return (FIRST, *tables) if tables else None
