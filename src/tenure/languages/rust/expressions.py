"""Rust's expressions, patterns and macro calls."""

import re

from tree_sitter import Node, Parser, Range

from tenure.languages.builder import Builder, parts, words
from tenure.languages.rust import axum
from tenure.languages.rust.paths import POINTERS, RustPaths
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import MAY_BE_QUERY, mark_query
from tenure.model.summary import (
    ARITY,
    ELEMENT,
    FIRST,
    IMPORT,
    INSTANCE,
    ITEM,
    MEMBER,
    NAME,
    PRIMITIVE,
    ROUTER,
    TEXT,
    UNKNOWN,
    Expr,
    builtin,
    call,
    either,
)

FIELD = ARITY
"""After the name of a field, which a method may share."""
MACROS = "macros:/"
"""A macro is seen by all the files that come after it, with no import."""

_LITERALS = ("integer_literal", "float_literal", "boolean_literal", "char_literal", "unit_expression")
_WRAPPERS = ("reference_expression", "parenthesized_expression", "await_expression", "unary_expression")
_BLOCKS = ("unsafe_block", "async_block", "const_block", "else_clause")
_ITEMS = words(
    """use_declaration function_item struct_item enum_item trait_item type_item const_item static_item
    macro_definition"""
)
_OUTSIDE_MACROS = words(
    """assert assert_eq assert_ne debug_assert debug_assert_eq format print println eprint eprintln write writeln vec
    panic unreachable todo unimplemented matches dbg cfg concat env"""
)
_DECODERS = words("parse json from_str from_slice from_value from_reader")
_OWN_ROOTS = ("", "crate", "self", "super")
_NO_CODE = words("quote quote_spanned parse_quote stringify cfg env")
_MAY_HOLD_CODE = re.compile(rb"[\w>] ?[({.]|::|[A-Z]|(?:from|into|set)\s")
_LONGEST_MACRO = 100_000
_LONGEST_CONSTANT = 200


class RustExpressions(RustPaths):
    returns_last_value = True

    def __init__(self, out: Builder, parser: Parser) -> None:
        super().__init__(out)
        self._parser = parser
        self.tests: set[str] = set()
        """The symbols that are tests, or modules of them."""
        self._has_routes = b"Router" in self.source
        self.handlers |= {
            **dict.fromkeys(_LITERALS, lambda node: PRIMITIVE),
            **dict.fromkeys(_WRAPPERS, self.last),
            **dict.fromkeys(_BLOCKS, self.last),
            **dict.fromkeys(("string_literal", "raw_string_literal"), self._string),
            **dict.fromkeys(("if_expression", "while_expression"), self._conditional),
            **dict.fromkeys(("let_declaration", "let_condition"), self._let),
            **dict.fromkeys(("scoped_identifier", "generic_function"), self._named),
            "assignment_expression": self._assignment,
            "identifier": self._name,
            "self": lambda node: self.own_type(),
            "block": self._block,
            "expression_statement": self._statement,
            "field_expression": self._field,
            "call_expression": self._call,
            "struct_expression": self._struct,
            "macro_invocation": self._macro,
            "try_expression": lambda node: call((MEMBER, self.last(node), "unwrap")),
            "index_expression": self._index,
            "type_cast_expression": lambda node: self.inside(node)[-1],
            "tuple_expression": self.tuple_of,
            "array_expression": lambda node: builtin("Vec", first(UNKNOWN, *[*self.inside(node)][:1])),
            "range_expression": lambda node: builtin("Iterator", self.primitive(node)),
            "match_expression": self._match,
            "for_expression": self._for,
            "closure_expression": self._closure,
            "return_expression": self.returning,
        }

    def _name(self, node: Node) -> Expr:
        name = self.word(node)
        return self.local(name) or (UNKNOWN if name == "None" else self.mention(node, self.item(name)))

    def _named(self, node: Node) -> Expr:
        segments = self.segments(node)
        return self.mention(segments[-1], self._qualified(segments))

    def _qualified(self, segments: list[Node]) -> Expr:
        """A path in an expression. The type before its last name is used too."""
        found = self.path(segments)
        if found[0] == MEMBER and len(segments) > 1 and (name := self.word(segments[-2]))[:1].isupper():
            owner = found[1] if name == "Self" else self.described(self.mention(segments[-2], found[1]), name)
            return (MEMBER, owner, found[2])
        if found[0] == MEMBER and len(segments) > 2 and self.word(segments[0]) in ("crate", "super"):
            self.mention(segments[-2], found[1])  # so that this use is found if the module goes
        return found

    def _string(self, node: Node) -> Expr:
        is_query = MAY_BE_QUERY.match(self.source, node.start_byte)
        if not is_query and (self.scope.is_function and not self._has_routes and self.depth > 1):
            return PRIMITIVE
        pieces = [self.word(part) if part.type == "string_content" else " " for part in node.named_children]
        if is_query:
            mark_query(self.out, self.scope.owner, node, pieces, is_in_test=self._is_in_test())
        return (TEXT, pieces[0]) if len(pieces) == 1 and len(pieces[0]) < _LONGEST_CONSTANT else PRIMITIVE

    def _field(self, node: Node) -> Expr:
        receiver, place = self.field(node, "value"), node.child_by_field_name("field") or node
        name = self.word(place)
        if name.isdecimal():
            return (ITEM, receiver, int(name[:3]), name)
        return self.mention(place, (MEMBER, receiver, name + FIELD))

    def _index(self, node: Node) -> Expr:
        inner = parts(node)
        values = self.values(inner)
        return values[0] if inner[-1].type == "range_expression" else call((MEMBER, values[0], "index"))

    # Calls

    def _call(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.named_children[0]
        types: tuple[Expr, ...] = ()
        if function.type == "generic_function":
            types, function = self.type_arguments(function), function.named_children[0]
        written = parts(node.child_by_field_name("arguments"))
        if function.type == "field_expression":
            receiver, place = self.field(function, "value"), function.child_by_field_name("field") or function
            name, arguments = self.word(place), self.values(written)
            if (
                self._has_routes
                and not self._is_in_test()
                and (router := axum.routed(self, receiver, place, arguments))
            ):
                return router
            made = self.call((MEMBER, receiver, name), place, arguments, (), types)
            return _as_asked(made, name, types[0], receiver) if types else made
        if function.type not in ("identifier", "scoped_identifier"):
            return call(self.value(function), *map(self.value, written))
        segments = self.segments(function)
        name, owner = self.word(segments[-1]), self.word(segments[-2]) if len(segments) > 1 else ""
        callee = (not owner and self.local(name)) or self._qualified(segments)
        if owner and (prefix := function.child_by_field_name("path")) and prefix.type == "generic_type":
            callee = (MEMBER, self.value(prefix), name)
        arguments = self.values(written)
        made = self.call(callee, segments[-1], arguments, (), types)
        if owner in axum.TYPES and name in axum.MAKERS and b"axum" in self.source:
            return self.out.router(self.scope.key)
        if owner in POINTERS and arguments:
            return arguments[0]
        return _as_asked(made, name, types[0], UNKNOWN) if types else made

    def _is_router(self, written: Node) -> bool:
        name = self.word(self.segments(written)[-1])
        if name in ("Result", "Option") and (inner := parts(written.child_by_field_name("type_arguments"))):
            name = self.word(self.segments(inner[0])[-1])
        return name in axum.TYPES and b"axum" in self.source

    def _is_in_test(self) -> bool:
        """The routes and tables that tests make are not the project's."""
        names = self.scope.owner.split(".")
        return any(".".join(names[: at + 1]) in self.tests for at in range(len(names)))

    def _struct(self, node: Node) -> Expr:
        segments = self.segments(node.child_by_field_name("name") or node)
        cls = self._qualified(segments)
        self.call(cls, segments[-1], ())
        made = self.own_type() if len(segments) == 1 and self.word(segments[0]) == "Self" else (INSTANCE, cls, ())
        for each in parts(node.child_by_field_name("body")):
            value = self.last(each)
            if place := each.child_by_field_name("field") or (each.type.startswith("shorthand") and each):
                self.expect(value, self.mention(place, (MEMBER, made, self.word(place) + FIELD)))
        return made

    def _macro(self, node: Node) -> Expr:
        segments, tokens = self.segments(node.named_children[0]), node.named_children[-1]
        name = self.word(segments[-1])
        if macro := self._macro_named(self.word(segments[0]) if len(segments) > 1 else "", name):
            self.call(macro, segments[-1], ())
        if name in _NO_CODE or not (root_node := self._parsed(tokens)):
            return UNKNOWN
        if not self.scope.is_function:
            if not root_node.has_error and tokens.children[0].type == "{":
                return self.macro_items(root_node)
            return UNKNOWN if root_node.has_error else self.closure((), root_node)
        inner = [part for statement in parts(root_node) for part in parts(statement)]
        if name.endswith("matches") and inner:  # the rest is a pattern
            return self.value(inner[0].named_child(0))
        if name == "vec" and len(inner) == 1:
            return self.value(inner[0])
        self.block(root_node)
        return UNKNOWN

    def _macro_named(self, root: str, name: str) -> Expr | None:
        key = f"{name}!"
        if not root and (local := self.local(key)):
            return local
        if not root and self.out.is_bound(key):
            return (NAME, key)
        crate = self.foreign.get(root or name, "" if root in _OWN_ROOTS or root in self.module.roots else root)
        if crate:
            return (IMPORT, crate, key)
        return None if name in _OUTSIDE_MACROS else (IMPORT, MACROS, key)

    def macro_items(self, root: Node) -> Expr:
        return UNKNOWN

    def _parsed(self, tokens: Node) -> Node | None:
        """A macro's arguments, read as a tuple, an array, or what a block holds."""
        start, end = tokens.start_byte, tokens.end_byte
        if end - start > _LONGEST_MACRO or not _MAY_HOLD_CODE.search(self.source, start + 1, end):
            return None
        (row, column), last = tokens.start_point, tokens.end_point
        if self.source[start] == ord("{"):
            ranges = [Range((row, column + 1), last, start + 1, end - 1)]
        else:
            ranges = [Range((row, column), last, start, end)]
            # Borrowing a later semicolon spares the parser its slow recovery.
            if (at := self.source.find(b";", end)) >= 0:
                ranges.append(Range(last, last, at, at + 1))
        self._parser.included_ranges = ranges
        return self._parser.parse(self.source).root_node

    # Blocks

    def _block(self, node: Node) -> Expr:
        mark, value, inner = self.mark(), PRIMITIVE, parts(node)
        for item in inner:  # these are seen by the whole block
            if item.type in _ITEMS:
                self.value(item)
        for part in inner:
            if part.type not in _ITEMS:
                value = self.value(part)
        self.unwind(mark)
        return value

    def _statement(self, node: Node) -> Expr:
        value = self.last(node)
        return UNKNOWN if self.source[node.end_byte - 1] == ord(";") else value

    def _conditional(self, node: Node) -> Expr:
        mark = self.mark()
        self.field(node, "condition")
        value = self.value(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
        self.unwind(mark)
        return either(value, self.field(node, "alternative"))

    def _match(self, node: Node) -> Expr:
        subject, values = self.share(self.field(node, "value")), []
        for arm in parts(node.child_by_field_name("body")):
            mark = self.mark()
            if pattern := arm.child_by_field_name("pattern"):
                self.bind_pattern(pattern.child(0), subject)
                self.field(pattern, "condition")
            values.append(self.field(arm, "value"))
            self.unwind(mark)
        return either(*values[:8])

    def _for(self, node: Node) -> Expr:
        mark = self.mark()
        self.bind_pattern(node.child_by_field_name("pattern"), (ELEMENT, self.field(node, "value")))
        self.field(node, "body")
        self.unwind(mark)
        return UNKNOWN

    def _assignment(self, node: Node) -> Expr:
        """After `app = Router::new().nest("/v1", app)`, routes go on the outer router."""
        left = node.child_by_field_name("left")
        self.value(left)
        value = self.field(node, "right")
        if value[0] == ROUTER and left and self.local(name := self.word(left)):
            self.let(name, value)
        return UNKNOWN

    def _let(self, node: Node) -> Expr:
        value, declared = self.field(node, "value"), self.field(node, "type")
        self.field(node, "alternative")
        self.expect(value, declared)
        if self._has_routes:
            value = axum.with_wrapped(value)
            if (written := node.child_by_field_name("type")) and self._is_router(written):  # the value tells which
                value, declared = axum.unconverted(value), UNKNOWN
        if declared != UNKNOWN:
            is_vague = declared[0] == INSTANCE and UNKNOWN in declared[2]  # as in `Vec<_>`
            value = either(declared, value) if is_vague else declared
        self.bind_pattern(node.child_by_field_name("pattern"), value)
        return UNKNOWN

    def _closure(self, node: Node) -> Expr:
        listed = node.child_by_field_name("parameters")
        written = (
            [each for each in listed.children if each.type not in ("|", ",") and not each.is_extra] if listed else []
        )
        parameters = [
            (f"_{at}", self.field(each, "type") if each.type == "parameter" else UNKNOWN)
            for at, each in enumerate(written)
        ]

        def body() -> Expr:
            for at, each in enumerate(written):
                self.bind_pattern(each.child_by_field_name("pattern") or each, self.local(f"_{at}") or UNKNOWN)
            return self.field(node, "body")

        return self.closure(parameters, body, self.field(node, "return_type"))

    # Patterns

    def bind_pattern(self, pattern: Node | None, subject: Expr) -> None:
        waiting = [(pattern, subject)] if pattern else []
        while waiting:
            node, value = waiting.pop()
            kind = node.type
            if kind in ("identifier", "shorthand_field_identifier") and not self.word(node)[:1].isupper():
                self.let(self.word(node), value)
            elif kind in ("identifier", "scoped_identifier"):
                self.value(node)
            elif node.named_child_count and kind.endswith("_pattern"):
                waiting += self._within(node, self.share(value))

    def _within(self, pattern: Node, value: Expr) -> list[tuple[Node, Expr]]:
        """The patterns inside one, each with what it is matched against."""
        written = pattern.child_by_field_name("type")
        if pattern.type == "slice_pattern":
            return [(each, value if each.type == "captured_pattern" else (ELEMENT, value)) for each in parts(pattern)]
        if pattern.type == "tuple_pattern":
            return [(each, (ITEM, value, at, str(at))) for at, each in _places(pattern, 0)]
        if written is None:
            return [(each, value) for each in parts(pattern)]
        name = self.word(written)
        if name in ("Some", "Ok", "Err"):
            held = call((MEMBER, value, "unwrap_err" if name == "Err" else "unwrap"))
            return [(each, held) for each in parts(pattern)[1:]]
        # The value knows its type arguments, but only the pattern names the variant.
        segments = self.segments(written)
        owners = (value, (INSTANCE, self.mention(segments[-1], self._qualified(segments)), ()))
        if pattern.type == "tuple_struct_pattern":
            return [(each, first(*((ITEM, of, at, str(at)) for of in owners))) for at, each in _places(pattern, 1)]
        found = []
        for each in parts(pattern)[1:]:
            if place := each.child_by_field_name("name"):
                members = [(MEMBER, owner, self.word(place) + FIELD) for owner in owners]
                self.mention(place, members[1])
                found.append((each.child_by_field_name("pattern") or place, first(*members)))
        return found


def _as_asked(made: Expr, name: str, asked: Expr, receiver: Expr) -> Expr:
    """The result of a call that is told its type, as `parse::<Order>()` is."""
    if name == "collect":
        is_vague = asked[0] == INSTANCE and asked[2] == (UNKNOWN,)
        return (INSTANCE, asked[1], ((ELEMENT, receiver),)) if is_vague else asked
    return (FIRST, made, builtin("Result", asked)) if name in _DECODERS else made


def _places(pattern: Node, skipped: int) -> list[tuple[int, Node]]:
    """After a `..`, the place is unknown, and is given as one that nothing has."""
    listed = [each for each in pattern.children if each.type not in ("(", ")", ",") and not each.is_extra][skipped:]
    rest = next((at for at, each in enumerate(listed) if each.type == "remaining_field_pattern"), len(listed))
    return [(at if at < rest else -1, each) for at, each in enumerate(listed)]
