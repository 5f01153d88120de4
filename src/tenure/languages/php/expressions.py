"""PHP's expressions and statements."""

from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import Builder, first_part, line_of, parts
from tenure.languages.php.names import NAMES, PhpNames, tags
from tenure.languages.sql.statements import HOLE
from tenure.languages.walker.records import array
from tenure.languages.walker.texts import MAY_BE_QUERY, mark_query
from tenure.model.summary import ELEMENT, FIRST, INSTANCE, MEMBER, PRIMITIVE, TEXT, UNKNOWN, Expr, either

METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
CLOSURES = ("anonymous_function", "arrow_function")
REQUIRES = ("require_expression", "require_once_expression", "include_expression", "include_once_expression")

_STRINGS = ("string", "encapsed_string")
_WRITTEN = ("string_content", "nowdoc_string", "escape_sequence")
_LITERALS = ("integer", "float", "boolean")
_SILENT = ("null", "text", "php_tag", "text_interpolation", "declare_statement", "named_label_statement")
_LAST = ("parenthesized_expression", "clone_expression", "array_element_initializer", "argument", "by_ref")
_MAX_ELEMENTS = 8


class Call(NamedTuple):
    node: Node
    place: Node
    name: str
    receiver: Expr
    """UNKNOWN for a function."""
    arguments: list[Node]


class PhpExpressions(PhpNames):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._told = "", UNKNOWN, -2
        self.closures: dict[int, Expr] = {}
        """Those that have been walked, by the id of the node."""
        self.handlers |= {
            **dict.fromkeys(_LITERALS, lambda node: PRIMITIVE),
            **dict.fromkeys(_SILENT, lambda node: UNKNOWN),
            **dict.fromkeys(_LAST, self._last),
            **dict.fromkeys((*_STRINGS, "heredoc", "nowdoc"), self._string),
            **dict.fromkeys(("name", "qualified_name", "relative_name"), self._constant),
            **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), self._property),
            **dict.fromkeys((*METHOD_CALLS, "scoped_call_expression"), self._method_call),
            **dict.fromkeys(("assignment_expression", "reference_assignment_expression"), self._assignment),
            **dict.fromkeys(CLOSURES, self._closure),
            **dict.fromkeys(REQUIRES, self.require),
            "comment": self._comment_in_code,
            "variable_name": self._variable,
            "augmented_assignment_expression": self._assignment,
            "scoped_property_access_expression": self._static_member,
            "class_constant_access_expression": self._static_member,
            "function_call_expression": self._function_call,
            "object_creation_expression": self._creation,
            "array_creation_expression": self._array,
            "subscript_expression": self._subscript,
            "binary_expression": self._binary,
            "conditional_expression": self._conditional,
            "match_expression": self._match,
            "foreach_statement": self._for_each,
            "catch_clause": self._catch,
            "return_statement": self.returning,
        }

    def _last(self, node: Node) -> Expr:
        inner = parts(node)
        if len(inner) > 1 and node.type != "argument":
            self.value(inner[0])
        return self.value(inner[-1]) if inner else UNKNOWN

    def _comment_in_code(self, node: Node) -> Expr:
        for (tag, name), written in (
            tags(self.word(node)).items() if self.scope.is_function or not self.scope.holder else ()
        ):
            if tag == "var" and (value := self.documented(node, written)) != UNKNOWN:
                self._told = name, value, node.end_point[0]
                self.let(name, value)
        return self.comment(node)

    def _told_of(self, node: Node, name: str) -> Expr | None:
        """The type that a `@var` just before a statement gives to the variable which it sets."""
        about, value, row = self._told
        return value if about in (name, "") and 0 <= node.start_point[0] - row <= 1 else None

    # Strings

    def literal(self, node: Node | None) -> str | None:
        """The text of a string that has nothing filled in."""
        if node is None or node.type not in _STRINGS or any(part.type not in _WRITTEN for part in parts(node)):
            return None
        return self.word(node)[1:-1].replace("\\\\", "\\")

    def spelled(self, node: Node) -> str:
        """The text of a string or of several that are joined, with holes for what is not known."""
        pieces, waiting = [], [node]
        while waiting:
            part = waiting.pop()
            if part.type in (*_STRINGS, "heredoc", "nowdoc", "heredoc_body", "nowdoc_body", "binary_expression"):
                waiting += reversed(parts(part))
            elif part.type in _WRITTEN:
                pieces.append(" " if part.type == "escape_sequence" else self.word(part))
                pieces.append("\n" * (self.source[part.end_byte : part.end_byte + 1] == b"\n"))
            elif not part.type.startswith("heredoc_"):
                pieces.append(HOLE)
        return "".join(pieces)

    def _string(self, node: Node) -> Expr:
        if node.type not in _STRINGS or MAY_BE_QUERY.match(self.source, node.start_byte):
            whole = node
            while (above := whole.parent) and above.type == "binary_expression" and above.start_byte == node.start_byte:
                whole = above
            mark_query(self.out, self.scope.owner, node, [self.spelled(whole).lstrip()])
        if node.type != "string":
            self.children(node)
        return PRIMITIVE

    def required(self, node: Node) -> str:
        """The file that an expression such as `__DIR__ . '/a.php'` names, as a specifier."""
        written = self.word(node)
        while node.type in (*REQUIRES, *_LAST, "function_call_expression", "arguments", "binary_expression"):
            if not (inner := parts(node)):
                break
            node = inner[-1]
        path = self.literal(node) or ""
        if not path.endswith(".php") or "$" in written:
            return ""
        if "__DIR__" in written or "__FILE__" in written:
            return "./" + "../" * (written.count("dirname(") - ("__FILE__" in written)) + path.lstrip("/")
        return path.lstrip("/")

    def require(self, node: Node) -> Expr:
        if specifier := self.required(node):
            self.imports(node, specifier)
        return self.children(node)

    # Names and members

    def _variable(self, node: Node) -> Expr:
        name = self.word(node)
        return self.this() if name == "$this" else self.local(name) or UNKNOWN

    def _constant(self, node: Node) -> Expr:
        return self.mention(node, self.function_named(self.word(node), is_constant=True))

    def cls(self, node: Node) -> Expr:
        """What stands before `::`, or after `new` or `instanceof`."""
        if node.type not in NAMES:
            return self.value(node)
        written = self.word(node)
        found = self.class_named(written)
        return found if written in ("self", "static", "parent") else self.mention(node, found)

    def _property(self, node: Node) -> Expr:
        receiver, place = self.value(node.child_by_field_name("object")), node.child_by_field_name("name") or node
        if place.type != "name":
            return UNKNOWN
        return self.mention(place, (MEMBER, receiver, f"${self.word(place)}"))

    def _static_member(self, node: Node) -> Expr:
        inner = parts(node)
        cls = self.cls(inner[0])
        return cls if self.word(inner[-1]) == "class" else self.member(cls, inner[-1])

    def _subscript(self, node: Node) -> Expr:
        container, *_ = self.inside(node)
        return (ELEMENT, container)

    def _array(self, node: Node) -> Expr:
        written = parts(node)
        values = self.values(written)
        if len(values) == 2 and values[0] != PRIMITIVE and self._names_object(written[0]):
            method = self.literal(first_part(written[1]))
            if method and method.isidentifier() and written[1].named_child_count == 1:
                return self.mention(written[1], (MEMBER, values[0], method))
        element = either(*[value for value in values if value != PRIMITIVE][:_MAX_ELEMENTS])
        return UNKNOWN if element == UNKNOWN else array(element)

    def _names_object(self, element: Node) -> bool:
        written = self.word(element)
        return element.named_child_count == 1 and (written == "$this" or written.endswith("::class"))

    # Calls

    def invoke(self, callee: Expr, place: Node, listed: Node | None) -> Expr:
        arguments, keywords = [], []
        for each in parts(listed):
            if each.type == "variadic_placeholder":
                return self.mention(place, callee)
            if each.named_child_count > 1 and (keyword := each.child_by_field_name("name")):
                keywords.append((f"${self.word(keyword)}", self.value(each)))
            else:
                arguments.append(self.value(each))
        return self.call(callee, place, arguments, keywords)

    def called(self, call: Call, result: Expr) -> Expr:
        """For a framework that knows more about a call."""
        return result

    def arguments(self, node: Node, field: str = "arguments") -> list[Node]:
        return [each.named_children[-1] for each in parts(node.child_by_field_name(field)) if each.named_children]

    def _method_call(self, node: Node) -> Expr:
        scope, place = node.child_by_field_name("scope"), node.child_by_field_name("name") or node
        receiver = self.cls(scope) if scope else self.value(node.child_by_field_name("object"))
        listed = node.child_by_field_name("arguments")
        if place.type != "name":
            self.value(listed)
            return UNKNOWN
        name = self.word(place)
        result = self.invoke((MEMBER, receiver, name), place, listed)
        return self.called(Call(node, place, name, receiver, self.arguments(node)), result)

    def _function_call(self, node: Node) -> Expr:
        place, listed = node.child_by_field_name("function") or node.children[0], node.child_by_field_name("arguments")
        if place.type not in NAMES:
            return self.invoke(self.value(place), place, listed)
        call = Call(node, place, self.word(place).lstrip("\\"), UNKNOWN, self.arguments(node))
        if self.notes and call.name.startswith("trigger_"):
            self._note_warning(call)
        return self.called(call, self.invoke(self.function_named(self.word(place)), place, listed))

    def _note_warning(self, call: Call) -> None:
        """One in a branch is about a way of calling the function, and not about the function."""
        is_symfony = call.name == "trigger_deprecation"
        statement = call.node
        while statement.parent and statement.type != "expression_statement":
            statement = statement.parent
        if self.notes and (is_symfony or "E_USER_DEPRECATED" in self.word(call.node)) and _always_runs(statement):
            message = "".join(map(self.spelled, call.arguments[2 * is_symfony :][:1])).replace(HOLE, "{}")
            self.notes.deprecations.append(("warning", self.scope.owner, line_of(call.node), message))

    def _creation(self, node: Node) -> Expr:
        place, *rest = parts(node)
        if place.type == "anonymous_class":
            return self.value(place)
        if place.type in NAMES:
            return self.invoke(self.class_named(self.word(place)), place, rest[0] if rest else None)
        cls = self.value(place)
        for each in rest:
            self.value(each)
        return (INSTANCE, cls, ())

    def _closure(self, node: Node) -> Expr:
        parameters = [
            (self.word(each.child_by_field_name("name") or each), self.value(each.child_by_field_name("type")))
            for each in parts(node.child_by_field_name("parameters"))
        ]
        returned = self.value(node.child_by_field_name("return_type"))
        made = self.closures[node.id] = self.closure(parameters, node.child_by_field_name("body"), returned)
        return made

    # Operators and statements

    def _assignment(self, node: Node) -> Expr:
        target = node.child_by_field_name("left") or node.children[0]
        value = self.value(node.child_by_field_name("right"))
        if target.type == "variable_name":
            name = self.word(target)
            if told := self._told_of(node, name):
                return self.let(name, (FIRST, told, value))
            is_certain = node.type == "assignment_expression" and self.local(name) and _always_runs(node.parent)
            return self.overwrite(name, value, is_certain=bool(is_certain))
        if target.type == "list_literal":
            for each in parts(target):
                if each.type == "variable_name":
                    self.let(self.word(each), UNKNOWN)
        elif target.type == "subscript_expression" and target.children[0].type == "variable_name":
            self.children(target)
            if value not in (UNKNOWN, PRIMITIVE):
                self.overwrite(self.word(target.children[0]), array(value), is_certain=False)
        elif (place := self.value(target))[0] == MEMBER and place[1] == self.this() and self.scope.holder:
            self.stored(self.scope.holder.key, place[2], value)
        return value

    def stored(self, cls: str, name: str, value: Expr) -> None:
        """A method has put a value into a property of its own object."""
        if value[0] != TEXT and value != UNKNOWN:
            self.out.bind(f"{cls}.{name}", value)

    def _binary(self, node: Node) -> Expr:
        left, operator, right = (node.child_by_field_name(field) for field in ("left", "operator", "right"))
        value = self.value(left)
        if operator and operator.type == "instanceof" and left and right:
            tested = (INSTANCE, self.cls(right), ())
            if left.type == "variable_name":  # its own type goes first, as the test may fail
                self.let(self.word(left), tested if value == UNKNOWN else (FIRST, value, tested))
            return PRIMITIVE
        other = self.value(right)
        return either(value, other) if operator and operator.type == "??" else PRIMITIVE

    def _conditional(self, node: Node) -> Expr:
        return either(*self.inside(node)[-2:])

    def _match(self, node: Node) -> Expr:
        self.value(node.child_by_field_name("condition"))
        return either(*[self._last(arm) for arm in parts(node.child_by_field_name("body"))][:_MAX_ELEMENTS])

    def _for_each(self, node: Node) -> Expr:
        source, target, *body = parts(node)
        element: Expr = (ELEMENT, self.value(source))
        name = self.word(parts(target)[-1] if target.type == "pair" else target).lstrip("&")
        self.let(name, self._told_of(node, name) or element)
        for each in body:
            self.value(each)
        return UNKNOWN

    def _catch(self, node: Node) -> Expr:
        caught = self.value(node.child_by_field_name("type"))
        if place := node.child_by_field_name("name"):
            self.let(self.word(place), caught)
        return self.value(node.child_by_field_name("body"))


def _always_runs(statement: Node | None) -> bool:
    """Whether it stands directly in a function's body."""
    function = statement and statement.parent and statement.parent.parent
    return bool(function and function.type in ("method_declaration", "function_definition"))
