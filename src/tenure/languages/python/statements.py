"""Python statements: imports, assignments and control flow."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, parts, text
from tenure.languages.python.annotations import kind_id, last_name, string_value
from tenure.languages.python.calls import Calls
from tenure.languages.python.frameworks.site import text_of
from tenure.languages.python.scopes import Names
from tenure.model.summary import (
    ELEMENT,
    FIRST,
    IMPORT,
    INSTANCE,
    IS_ALIAS,
    MEMBER,
    NAME,
    PRIMITIVE,
    PROGRAM,
    PUBLIC,
    STARS,
    TEXT,
    UNKNOWN,
    VARIABLE,
    Expr,
    Shape,
    builtin,
    call,
    either,
)

_IS_STARTED = re.compile(r"""\(?(?:__name__ *== *["']__main__["']|["']__main__["'] *== *__name__)\)?""")
_LEAVES_BLOCK = {"return_statement", "raise_statement", "continue_statement"}
_EMPTY_MAKERS = {"list", "dict", "set", "deque", "defaultdict", "OrderedDict"}
_EXPRESSION_STATEMENT = kind_id("expression_statement")
_MAX_CONSTANT = 200


class Statements(Calls):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.type_variables: set[str] = set()
        self._handlers |= {
            "block": self._block,
            "assignment": self._assignment,
            "augmented_assignment": self._augmented,
            "type_alias_statement": self._type_alias,
            "import_statement": self._import,
            "import_from_statement": self._import_from,
            "future_import_statement": lambda node: UNKNOWN,
            "global_statement": self._global,
            "nonlocal_statement": lambda node: UNKNOWN,
            "return_statement": self._return,
            "assert_statement": self._assert,
            "if_statement": self._if,
            "for_statement": self._loop,
            "while_statement": self._loop,
            "try_statement": self._try,
            "with_item": self._with_item,
            "match_statement": self._match,
        }

    def _block(self, node: Node) -> Expr:
        for statement in node.named_children:
            is_wrapper = statement.kind_id == _EXPRESSION_STATEMENT and statement.child_count == 1
            self.value(statement.child(0) if is_wrapper else statement)
        self.out.end_block(node)
        return UNKNOWN

    def _assignment(self, node: Node) -> Expr:
        target, source = node.child(0) or node, node.child_by_field_name("right")
        written = None if source and node.child_count == 3 else node.child_by_field_name("type")
        name = self.word(target) if target.type == "identifier" else ""
        if name and self.scope.kind != "function":
            return self._declaration(name, target, source, written, node)
        value = self.value(source)
        if source is not None and source.type == "assignment":
            value = self.share(value)
        declared = self.annotation(written) if written else self.scope.declared.get(name, UNKNOWN)
        is_empty = source is None or _is_empty(source)
        if declared != UNKNOWN:
            if name:
                self.scope.declared[name] = declared
            value = declared if is_empty else (FIRST, declared, value) if written else (FIRST, value, declared)
        elif is_empty and name and name not in self.scope.global_names:
            self.assign_unfilled(name, value)
            return value
        if name:
            self.assign(name, value, target, node)
        else:
            self.store(target, value, node)
        return value

    def _declaration(self, name: str, target: Node, source: Node | None, written: Node | None, whole: Node) -> Expr:
        """An assignment in a module or a class. It makes a symbol, which is credited with what its value uses."""
        scope = self.scope
        outer = scope.owner
        symbol = scope.symbol_for(name)
        if scope.kind == "class" or name not in self.imported:
            self.declare_data(symbol, "field" if scope.kind == "class" else "variable", target, whole)
            scope.owner = symbol
        if name == "__all__":
            self._publish(source)
        if source is not None and _is_alias(name, source, written):
            value = self._alias(name, source)
        elif source is not None and source.type == "call" and last_name(source) == "TypeVar":
            value = self._type_variable(name, source)
        elif source is not None and _is_constant(name, source):
            self.value(source)
            value = text_of(self, source)
        else:
            value, declared = self.value(source), self.annotation(written)
            if declared != UNKNOWN:
                value = (FIRST, declared, value)
        scope.owner = outer
        self.assign(name, value, target, whole)
        return value if value[0] == NAME else (NAME, scope.key_for(name))

    def _publish(self, names: Node | None) -> None:
        listed = [string_value(item) for item in parts(names)] if names and names.type in ("list", "tuple") else [None]
        for name in listed:
            self.out.bind(PUBLIC, (TEXT, name or "*"))  # a computed list may name anything

    def _alias(self, name: str, source: Node, parameters: tuple[str, ...] = ()) -> Expr:
        key = self.out.unique(self.scope.key_for(name))
        self.out.bind(f"{key}()", self.annotation(source))
        if not parameters:
            words = self.word(source).replace("[", " ").replace("]", " ").replace(",", " ").split()
            parameters = tuple(dict.fromkeys(word for word in words if word in self.type_variables))
        return self.out.define(key, Shape(IS_ALIAS, type_parameters=parameters))

    def _type_alias(self, node: Node) -> Expr:
        head, source = node.named_children[0].named_child(0), node.named_children[-1]
        if head is None or head.type not in ("identifier", "generic_type"):
            return self.children(node)
        place = head.named_child(0) if head.type == "generic_type" else head
        scope, name = self.scope, last_name(head)
        outer, before = scope.owner, dict(scope.names)
        scope.owner = scope.symbol_for(name)
        self.declare_data(scope.owner, "type", place or head, node)
        variables = self.type_parameters(head.named_children[-1] if head.type == "generic_type" else None)
        scope.names.update(variables)
        value = self._alias(name, source, tuple(variables))
        scope.owner, scope.names = outer, before
        self.assign(name, value, place, node)
        return UNKNOWN

    def type_parameters(self, listed: Node | None) -> Names:
        """The variables of `def f[T: Bound]`."""
        found = {}
        for parameter in parts(listed):
            inner = parameter.named_child(0) or parameter
            written = parts(inner) if inner.type == "constrained_type" else [inner]
            name = self.word(written[0]).lstrip("*")
            found[name] = (VARIABLE, name, either(*[self.annotation(bound) for bound in written[1:]]))
        return found

    def _type_variable(self, name: str, source: Node) -> Expr:
        self.type_variables.add(name)
        limits = [
            argument.named_children[-1] if argument.type == "keyword_argument" else argument
            for argument in parts(source.child_by_field_name("arguments"))[1:]
        ]
        return (VARIABLE, name, either(*[self.annotation(limit) for limit in limits]))

    def _augmented(self, node: Node) -> Expr:
        target, source = node.named_children[0], node.child_by_field_name("right")
        if self.word(target) == "__all__":
            self._publish(source)
        container, added = self.value(target), self.value(source)
        if source is not None and source.type in ("list", "list_comprehension", "tuple"):
            self._fill(target, container, builtin("Bag", (ELEMENT, added)))
        return UNKNOWN

    def _import(self, node: Node) -> Expr:
        for imported in node.children_by_field_name("name"):
            module, alias = _name_and_alias(imported)
            self.out.use("imports", self.scope.owner, line_of(imported), (IMPORT, module, ""))
            bound = module if alias else module.partition(".")[0]
            self._bind_import(alias or bound, (IMPORT, bound, ""), bound)
        return UNKNOWN

    def _import_from(self, node: Node) -> Expr:
        source = node.child_by_field_name("module_name")
        module = "".join(self.word(source).split()) if source else ""
        if node.named_children and node.named_children[-1].type == "wildcard_import":
            self.out.bind(STARS, (IMPORT, module, ""))
            self.out.use("imports", self.scope.owner, line_of(node), (IMPORT, module, ""))
        for imported in node.children_by_field_name("name"):
            name, alias = _name_and_alias(imported)
            self.out.use("imports", self.scope.owner, line_of(imported), (IMPORT, module, name))
            self._bind_import(alias or name, (IMPORT, module, name), f"{module}.{name}")
        return UNKNOWN

    def _bind_import(self, name: str, value: Expr, origin: str) -> None:
        self.imported[name] = origin
        self.assign(name, value)

    def _global(self, node: Node) -> Expr:
        self.scope.global_names.update(self.word(name) for name in node.named_children)
        return UNKNOWN

    def _return(self, node: Node) -> Expr:
        self.scope.returns += [self.value(part) for part in parts(node)]
        return UNKNOWN

    def _assert(self, node: Node) -> Expr:
        self.children(node)
        self.scope.names.update(self.narrowed(node.named_child(0)))
        return UNKNOWN

    def _branch(self, block: Node | None, start: Names, ends: list[Names]) -> None:
        """Walk a block from the state `start`, and add its last state to `ends` if control goes on from there."""
        self.scope.names = start
        self.value(block)
        statements = parts(block)
        if not (statements and statements[-1].type in _LEAVES_BLOCK):
            ends.append(self.scope.names)

    def _if(self, node: Node) -> Expr:
        scope = self.scope
        ends: list[Names] = []
        for clause in (node, *node.children_by_field_name("alternative")):
            if clause.type == "else_clause":
                rest = scope.names
                self._branch(clause.child_by_field_name("body"), rest, ends)
                self.merge(ends or [rest])
                return UNKNOWN
            condition = clause.child_by_field_name("condition")
            self.value(condition)
            if scope is self.module and condition and _IS_STARTED.fullmatch(text(condition)):
                self.out.bind(PROGRAM, PRIMITIVE)
            rest = scope.names
            self._branch(clause.child_by_field_name("consequence"), rest | self.narrowed(condition), ends)
            scope.names = rest
            rest.update(self.narrowed(condition, holds=False))
        self.merge([*ends, scope.names])
        return UNKNOWN

    def _loop(self, node: Node) -> Expr:
        condition = node.child_by_field_name("condition")
        source = self.value(condition or node.child_by_field_name("right"))
        before = dict(self.scope.names)
        self.store(node.child_by_field_name("left"), (ELEMENT, source))
        self.scope.names.update(self.narrowed(condition))
        self.value(node.child_by_field_name("body"))
        self.merge([before, self.scope.names])
        return self.value(node.child_by_field_name("alternative"))

    def _try(self, node: Node) -> Expr:
        before = dict(self.scope.names)
        body, *clauses = parts(node)
        self.value(body)
        tried = self.scope.names
        ends = [tried]
        for clause in clauses:
            if clause.type == "else_clause":
                self.scope.names = ends.pop(0)
                self.children(clause)
                ends.append(self.scope.names)
            elif clause.type != "finally_clause":
                self.scope.names = before | tried
                self._except(clause, ends)
        self.merge(ends)
        return self.children(clauses[-1]) if clauses and clauses[-1].type == "finally_clause" else UNKNOWN

    def _except(self, clause: Node, ends: list[Names]) -> None:
        *caught, block = parts(clause) or [clause]
        for part in caught:
            if part.type == "as_pattern":
                self.store(part.child_by_field_name("alias"), self.instance_of(part.named_children[0]))
            else:
                self.value(part)
        if block is not clause:
            self._branch(block, self.scope.names, ends)

    def _with_item(self, node: Node) -> Expr:
        item = node.named_child(0)
        if item is None or item.type != "as_pattern":
            return self.value(item)
        manager = self.share(self.value(item.named_children[0]))
        entered = (FIRST, call((MEMBER, manager, "__enter__")), call((MEMBER, manager, "__aenter__")))
        self.store(item.child_by_field_name("alias"), entered)
        return UNKNOWN

    def _match(self, node: Node) -> Expr:
        subjects = node.children_by_field_name("subject")
        subject = self.share(either(*[self.value(part) for part in subjects]))
        before = self.scope.names
        ends: list[Names] = [before]
        for case in parts(node.child_by_field_name("body")):
            self.scope.names = dict(before)
            for pattern in (part for part in parts(case) if part.type == "case_pattern"):
                matched = self._pattern(pattern, subject, 0)
                if matched is not subject and subjects[0].type == "identifier" and self.scope.kind == "function":
                    self.scope.names[self.word(subjects[0])] = matched
            self.value(case.child_by_field_name("guard"))
            self._branch(case.child_by_field_name("consequence"), self.scope.names, ends)
        self.merge(ends)
        return UNKNOWN

    def _pattern(self, node: Node, subject: Expr, depth: int) -> Expr:
        """Bind what a pattern captures, and return what the subject is if it matches."""
        inner, kind = parts(node), node.type
        if depth > 20 or not inner:
            return subject
        if kind == "dotted_name" and len(inner) == 1:
            self.assign(self.word(node), subject)
        elif kind == "dotted_name":
            self._type_name(node, None)
        elif kind == "class_pattern":
            subject = (INSTANCE, self._type_name(inner[0], None), ())
            for part in inner[1:]:
                is_keyword = part.named_children[0].type == "keyword_pattern" if part.named_children else False
                self._pattern(part, subject if is_keyword else UNKNOWN, depth + 1)
        elif kind == "keyword_pattern":
            for part in inner[1:]:
                self._pattern(part, (MEMBER, subject, self.word(inner[0])), depth + 1)
        elif kind == "as_pattern":
            subject = self._pattern(inner[0], subject, depth + 1)
            self.assign(self.word(inner[-1]), subject)
        elif kind in ("case_pattern", "union_pattern"):
            matched = [self._pattern(part, subject, depth + 1) for part in inner]
            return matched[0] if len(matched) == 1 else either(*matched)
        else:
            for part in inner:
                self._pattern(part, (ELEMENT, subject), depth + 1)
        return subject


def _name_and_alias(imported: Node) -> tuple[str, str]:
    if imported.type != "aliased_import":
        return text(imported), ""
    return text(imported.named_children[0]), text(imported.named_children[-1])


def _is_empty(source: Node) -> bool:
    kind = source.type
    return kind in ("none", "list", "dictionary", "set") or (kind == "call" and last_name(source) in _EMPTY_MAKERS)


def _is_constant(name: str, source: Node) -> bool:
    """A short string, or a path put together from strings."""
    if source.end_byte - source.start_byte > _MAX_CONSTANT:
        return False
    return source.type == "string" or (source.type == "binary_operator" and name.isupper() and '+ "/' in text(source))


def _is_alias(name: str, source: Node, written: Node | None) -> bool:
    """Whether a module's assignment names a type, such as `Handler = Callable[..., Response]`."""
    if written is not None:
        return last_name(written) == "TypeAlias"
    bare = name.lstrip("_")
    if not bare[:1].isupper() or (bare.isupper() and len(bare) > 2):
        return False
    if source.type == "binary_operator":
        return source.children[1].type == "|" and b"(" not in (source.text or b"")
    head = last_name(source) if source.type == "subscript" else ""
    return (head[:1].isupper() and not head.isupper()) or head in ("list", "dict", "tuple", "set", "type", "frozenset")
