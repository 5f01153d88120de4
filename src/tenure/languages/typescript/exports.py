"""Imports and exports, and the order in which a file is walked."""

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript import jsdoc
from tenure.languages.typescript.patterns import names_in
from tenure.languages.typescript.scopes import Binding
from tenure.languages.typescript.statements import Statements
from tenure.languages.typescript.syntax import (
    description,
    first_part,
    property_name,
    string_value,
)
from tenure.model.summary import IMPORT, STARS, UNKNOWN, WHOLE, Expr, either


class Exports(Statements):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self.handlers |= {
            "import_statement": self._import,
            "import_alias": self._import_alias,
            "export_statement": self._export,
        }

    def walk(self) -> None:
        statements = _recovered(self.root)
        self.out.doc = self._file_doc(statements)
        for statement in statements:
            if statement.type == "import_statement":
                self._import(statement)
        if not self.is_typed:
            for name, target in jsdoc.imported_types(self.out.source.decode()).items():
                self.enter(self.types, name, Binding(name, target))
        self.hoist(statements, self.root, "")
        for statement in statements:
            if statement.type != "import_statement":
                self.value(statement)
        self.finish()

    def _file_doc(self, statements: list[Node]) -> str:
        """A JSDoc comment at the top, unless it belongs to the definition right below."""
        top = [node for node in statements[:3] if node.type != "hash_bang_line"]
        if not top or top[0].type != "comment" or not (comment := self.word(top[0])).startswith("/**"):
            return ""
        is_attached = len(top) > 1 and top[1].start_point[0] <= top[0].end_point[0] + 1
        return "" if is_attached and top[1].type not in ("import_statement", "comment") else description(comment)

    def _import(self, node: Node) -> Expr:
        clause = first_part(node)
        if clause is not None and clause.type == "import_require_clause":
            node = clause
        specifier = string_value(node.child_by_field_name("source"))
        if not specifier or clause is None:
            return UNKNOWN
        names: list[tuple[Node, str]] = []
        for part in parts(clause):
            if part.type == "identifier":
                names.append((part, "" if node is clause else "default"))
            elif part.type == "namespace_import":
                names += [(name, "") for name in parts(part)]
            elif part.type == "named_imports":
                names += [(pair[-1], property_name(pair[0])) for pair in map(parts, parts(part)) if pair]
        for place, name in names:
            binding = Binding(self.word(place), (IMPORT, specifier, name), is_mentioned=True)
            self.enter(self.types, binding.name, self.enter(self.names, binding.name, binding))
            self.use("imports", place, (IMPORT, specifier, name))
        if not names:
            self.use("imports", node, (IMPORT, specifier, ""))
        return UNKNOWN

    def _import_alias(self, node: Node) -> Expr:
        """`import Short = Long.Name`"""
        inner = parts(node)
        if len(inner) == 2:
            self.settle(self.binding(inner[0]), self.type_name(self.word(inner[1]))[0])
        return UNKNOWN

    def _export(self, node: Node) -> Expr:
        words = {child.type: child for child in node.children}
        if declaration := node.child_by_field_name("declaration"):
            self._export_declaration(node, declaration, "default" in words)
        elif self.namespace_depth:
            self.children(node)
        elif specifier := string_value(node.child_by_field_name("source")):
            self._export_from(node, specifier, words)
        elif clause := words.get("export_clause"):
            for pair in filter(None, map(parts, parts(clause))):
                self._export_name(pair[0], property_name(pair[-1]))
        elif (word := words.get("default") or words.get("=")) and (inner := parts(node)):
            name = "default" if word.type == "default" else WHOLE
            if inner[-1].type == "identifier":
                self._export_name(inner[-1], name)
            else:
                self.export_value(name, word, inner[-1], node)
        return UNKNOWN

    def _export_declaration(self, node: Node, declaration: Node, is_default: bool) -> None:
        self.declaration(declaration, node)
        if declaration.type == "ambient_declaration":
            declaration = first_part(declaration) or declaration
        name = declaration.child_by_field_name("name")
        if declaration.type == "import_alias":
            name = first_part(declaration)
        declarators = [] if name else parts(declaration)
        names = [name] if name else [n for part in declarators for n in names_in(part.child_by_field_name("name"))]
        outer = self.frame
        if name and (binding := self.names.get(self.word(name))):
            self.frame = outer.inside(binding.key, binding.symbol)
        for decorator in node.children_by_field_name("decorator"):
            self.value(decorator)
        self.frame = outer
        for place in () if self.namespace_depth else names:
            self._export_name(place, "default" if is_default else self.word(place).partition(".")[0])

    def _export_name(self, place: Node, public: str) -> None:
        name = self.word(place).partition(".")[0]
        bindings = [binding for table in (self.names, self.types) if (binding := table.get(name))]
        self.export(public, place, either(*[self.read(binding.wide or binding) for binding in bindings]))

    def _export_from(self, node: Node, specifier: str, words: dict[str, Node]) -> None:
        pairs = [pair for pair in map(parts, parts(words.get("export_clause"))) if pair]
        for pair in pairs:
            target = (IMPORT, specifier, property_name(pair[0]))
            self.export(property_name(pair[-1]), pair[-1], target)
            self.use("imports", pair[0], target)
        if pairs:
            return
        module = (IMPORT, specifier, "")
        self.use("imports", node, module)
        if namespace := words.get("namespace_export"):
            self.export(property_name(namespace.children[-1]), node, module)
        elif "*" in words:
            self.out.bind(STARS, module)


def _recovered(root: Node) -> list[Node]:
    """A file's statements, with those that the parser wrapped up in an error."""
    found: list[Node] = []
    waiting = root.named_children[::-1]
    while waiting:
        node = waiting.pop()
        if node.is_error:
            waiting += node.named_children[::-1]
        else:
            found.append(node)
    return found
