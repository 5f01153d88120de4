"""Ruby's constants, variables, calls and blocks."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import Builder, first_part, parts
from tenure.languages.sql.statements import HOLE
from tenure.languages.walker.declarations import Declarations
from tenure.languages.walker.records import array
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import MAY_BE_QUERY, mark_query
from tenure.model.summary import (
    CALL,
    CLASS_OF,
    CLASS_SIDE,
    DEFINITION,
    ELEMENT,
    IMPORT,
    INSTANCE,
    MEMBER,
    NAME,
    PRIMITIVE,
    SUPER,
    TEXT,
    UNKNOWN,
    Expr,
    call,
    either,
)

CONSTANTS = ("constant", "scope_resolution")
LISTS = ("array", "symbol_array", "string_array")

_LITERALS = ("integer", "float", "true", "false", "simple_symbol", "character")
_SEQUENCES = ("body_statement", "block_body", "then", "else", "begin", "parenthesized_statements", "argument_list")
_PARAMETERS = ("splat_parameter", "hash_splat_parameter", "block_parameter", "optional_parameter", "keyword_parameter")
_ITERATORS = """each each_with_index each_with_object reverse_each map flat_map collect filter_map
select filter reject find detect any? all? none? count sum sort_by group_by index_by min_by max_by partition uniq"""
_GIVEN_ELEMENTS = frozenset(_ITERATORS.split())
_IN_BATCHES = frozenset({"find_each", "find_in_batches", "in_batches"})
_KEEP_RECEIVER = frozenset({"dup", "clone", "freeze", "tap", "presence", "itself"})
_SENDS = frozenset({"send", "public_send", "__send__", "try", "try!"})
_MAX_ELEMENTS = 8


def namespace(name: str) -> str:
    return f"rb:{name}/"


def qualified(outer: str, name: str) -> str:
    return f"{outer}::{name}" if outer and name else outer or name


@lru_cache(1024)
def _constant(written: str, nesting: tuple[str, ...], heir: str) -> Expr:
    path, _, name = written.rpartition("::")
    options: list[Expr] = [(IMPORT, namespace(qualified(outer, path)), name) for outer in nesting]
    if path:
        outer, _, last = path.rpartition("::")
        holders = [(IMPORT, namespace(qualified(each, outer)), last) for each in (*nesting, "")]
        return first(*options, (IMPORT, namespace(path), name), (MEMBER, first(*holders), name))
    if heir:
        options.append((MEMBER, (DEFINITION, heir), name))
    return first(*options, (NAME, name))


class Call(NamedTuple):
    node: Node
    place: Node
    name: str
    receiver: Node | None
    arguments: list[Node]
    """Those without a keyword."""
    options: dict[str, Node]
    block: Node | None


Macro = Callable[[Call], Expr | None]
"""Reads a call that means more than it says. It gives None if the call is to be walked as any other."""


class RubyExpressions(Declarations):
    returns_last_value = True
    infers_parameters = True

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.nestings: dict[str, tuple[str, ...]] = {}
        """By the key of a class: the full names of it and of those around it, innermost first."""
        self.methods: dict[str, tuple[str, bool]] = {}
        """By the key of a method: its name, and whether it is on the class side."""
        self.macros: dict[str, Macro] = {}
        """By the name of the method that is called."""
        self.functions: set[str] = set()
        """The methods that this file defines outside every class."""
        self.shared_options: dict[str, dict[str, Node]] = {}
        """Those that `with_options` adds to calls, by the name of their receiver, which may be empty."""
        self._blocks = 0
        self.handlers |= {
            **dict.fromkeys(_LITERALS, lambda node: PRIMITIVE),
            **dict.fromkeys(_SEQUENCES, self._sequence),
            **dict.fromkeys(CONSTANTS, lambda node: self.mention(node, self.constant(node))),
            **dict.fromkeys(("instance_variable", "class_variable"), self._instance_variable),
            **dict.fromkeys(("assignment", "operator_assignment"), self._assignment),
            **dict.fromkeys(("if", "unless", "elsif", "conditional", "case", "case_match"), self._branches),
            **dict.fromkeys(("if_modifier", "unless_modifier"), lambda node: self.each(node)[0]),
            **dict.fromkeys(("when", "in_clause"), self._clause),
            **dict.fromkeys(("string", "heredoc_body"), self._string),
            "comment": self.comment,
            "identifier": self._identifier,
            "self": lambda node: self.receiver(),
            "super": lambda node: self._super(node, [], []),
            "call": self._call,
            "lambda": self._lambda,
            "binary": self._binary,
            "array": self._array,
            "pair": self._pair,
            "element_reference": lambda node: (ELEMENT, self.each(node)[0]),
            "for": self._for,
            "rescue": self._rescue,
            "return": self.returning,
        }

    def each(self, node: Node) -> list[Expr]:
        return self.inside(node) or [UNKNOWN]

    def _sequence(self, node: Node) -> Expr:
        inner = node.named_children
        values = self.values(inner)
        while inner and (inner[-1].is_extra or inner[-1].type in ("rescue", "ensure")):
            inner.pop()
        return values[len(inner) - 1] if inner else UNKNOWN

    def _branches(self, node: Node) -> Expr:
        values = self.each(node)
        return either(*values[node.type != "case" or node.child_by_field_name("value") is not None :][:_MAX_ELEMENTS])

    def _clause(self, node: Node) -> Expr:
        if node.type == "in_clause":
            self.bind_names(node.child_by_field_name("pattern"))
        return self.each(node)[-1]

    def _binary(self, node: Node) -> Expr:
        values, operator = self.each(node), node.child_by_field_name("operator")
        sign = operator.type if operator else ""
        if sign == "<<" and operator and values[0][0] == CALL and values[0][1][0] == MEMBER:
            _, owner, name = values[0][1]
            self.sent(owner, operator, f"{name}<<")
        return either(*values) if sign in ("||", "or") else values[-1] if sign in ("&&", "and") else UNKNOWN

    def _array(self, node: Node) -> Expr:
        return array(either(*[value for value in self.each(node) if value != PRIMITIVE][:_MAX_ELEMENTS]))

    def _pair(self, node: Node) -> Expr:
        """`name:` with no value reads the variable, or calls the method, of that name."""
        key, value = node.child_by_field_name("key") or node.children[0], node.child_by_field_name("value")
        if key.type != "hash_key_symbol":
            self.value(key)
        return self.value(value) if value else self._identifier(key)

    # Strings and symbols

    def literal(self, node: Node | None) -> str | None:
        """The text of a symbol, or of a string that has nothing filled in."""
        if node is None:
            return None
        kind = node.type
        if kind in ("simple_symbol", "hash_key_symbol", "bare_symbol", "bare_string"):
            return self.word(node).lstrip(":")
        if kind not in ("string", "delimited_symbol"):
            return None
        inner = parts(node)
        return "".join(map(self.word, inner)) if all(each.type == "string_content" for each in inner) else None

    def literals(self, *nodes: Node | None) -> list[str]:
        """The texts among some nodes, and in those that are lists."""
        flat = [each for node in nodes if node for each in (parts(node) if node.type in LISTS else [node])]
        return [text for text in map(self.literal, flat) if text]

    def spelled(self, node: Node, hole: str = HOLE) -> str:
        signs = {"interpolation": hole, "escape_sequence": " ", "heredoc_end": ""}
        return "".join(signs[each.type] if each.type in signs else self.word(each) for each in node.named_children)

    def _string(self, node: Node) -> Expr:
        if node.type == "heredoc_body" or MAY_BE_QUERY.match(self.source, node.start_byte):
            mark_query(self.out, self.scope.owner, node, [self.spelled(node).lstrip()])
        return self.primitive(node) if self.source.find(b"#{", node.start_byte, node.end_byte) >= 0 else PRIMITIVE

    # Constants

    @property
    def nesting(self) -> tuple[str, ...]:
        return self.nestings.get(self.scope.holder.key, ()) if self.scope.holder else ()

    def constant(self, node: Node) -> Expr:
        if not node.child_count:
            return self.constant_named(self.word(node), self.nesting)
        scope = node.child_by_field_name("scope")
        root = node
        while inner := root.child_by_field_name("scope"):
            root = inner
        if root.type in CONSTANTS:
            return self.constant_named(self.word(node), self.nesting)
        return (MEMBER, self.value(scope), self.word(node).rpartition(":")[2])

    def constant_named(self, written: str, nesting: tuple[str, ...], *, is_inherited: bool = True) -> Expr:
        """It is looked for in the modules around it, then in the ancestors of the innermost, and then at the top.

        A namespace needs no definition, as an autoloader makes one for each folder.
        """
        if written.startswith("::"):
            written, nesting = written[2:], ()
        holder = self.scope.holder if nesting and is_inherited else None
        return _constant(written, nesting, holder.key if holder else "")

    # Variables

    def receiver(self) -> Expr:
        """`self`. The blocks in a class's body are nearly always run by an instance."""
        method, this = self.methods.get(self.scope.key), self.this()
        return (CLASS_OF, this) if self.scope.holder and (method[1] if method else not self._blocks) else this

    def _identifier(self, node: Node) -> Expr:
        name = self.word(node)
        if known := self.local(name):
            return known
        macro = self.macros.get(name)
        return (macro and macro(Call(node, node, name, None, [], {}, None))) or self.send(None, node, name, [], [])

    def _instance_variable(self, node: Node) -> Expr:
        name = self.word(node)
        return self.local(name) or (MEMBER, self.this() if node.type == "class_variable" else self.receiver(), name)

    def bind_names(self, node: Node | None) -> None:
        """Make a local, of which nothing is known, of each name in a pattern or a list of parameters."""
        waiting = [node] if node else []
        for each in waiting:
            if each.type in ("identifier", "hash_key_symbol"):
                self.let(self.word(each), UNKNOWN)
            elif each.type in _PARAMETERS:
                waiting += parts(each)[:1]
            elif each.type != "call":
                waiting += parts(each)

    def _assignment(self, node: Node) -> Expr:
        target, source = node.child_by_field_name("left") or node.children[0], node.child_by_field_name("right")
        kind, name = target.type, self.word(target)
        if kind in CONSTANTS and not self.scope.is_function:
            return self.define_constant(node, target, source)
        value = self.value(source)
        if kind == "identifier":
            body = node.parent if node.type == "assignment" and self.local(name) else None
            is_certain = bool(body and body.parent and body.parent.type in ("method", "singleton_method"))
            return self.overwrite(name, value, is_certain=is_certain)
        if kind in ("instance_variable", "class_variable"):
            if self.scope.holder and value != UNKNOWN:
                side = CLASS_SIDE * (kind == "instance_variable" and self.receiver()[0] == CLASS_OF)
                self.out.bind(f"{self.scope.holder.key}.{name}{side}", value)
            elif not self.scope.holder:  # as in a spec
                return self.overwrite(name, value, is_certain=False)
        elif kind == "call" and (place := target.child_by_field_name("method")):
            receiver = self.value(target.child_by_field_name("receiver"))
            if node.type == "operator_assignment":
                self.send(receiver, place, self.word(place), [], [])
            self.send(receiver, place, f"{self.word(place)}=", [value], [])
        elif kind == "left_assignment_list":
            self.bind_names(target)
        else:
            self.value(target)
        return value

    def define_constant(self, node: Node, target: Node, source: Node | None) -> Expr:
        raise NotImplementedError

    def _for(self, node: Node) -> Expr:
        self.bind_names(node.child_by_field_name("pattern"))
        return self.children(node)

    def _rescue(self, node: Node) -> Expr:
        classes = self.inside(node.child_by_field_name("exceptions"))
        for each in parts(node.child_by_field_name("variable")):
            self.let(self.word(each), (INSTANCE, either(*classes), ()))
        return self.value(node.child_by_field_name("body"))

    # Calls

    def read_call(self, node: Node) -> Call:
        place = node.child_by_field_name("method")
        arguments, options = [], {}
        for each in parts(node.child_by_field_name("arguments")):
            if each.type == "pair":
                options[self.literal(each.children[0]) or ""] = each.child_by_field_name("value") or each
            else:
                arguments.append(each)
        receiver, block = node.child_by_field_name("receiver"), node.child_by_field_name("block")
        if self.shared_options and (shared := self.shared_options.get(self.word(receiver) if receiver else "")):
            receiver, options = None, shared | options
        return Call(node, place or node, self.word(place) if place else "call", receiver, arguments, options, block)

    def _call(self, node: Node) -> Expr:
        place = node.child_by_field_name("method")
        name = self.word(place) if place else "call"
        macro = self.macros.get(name)
        return (macro and macro(self.read_call(node))) or self.plain_call(node, place or node, name)

    def plain_call(self, node: Node, place: Node, name: str) -> Expr:
        written, listed = node.child_by_field_name("receiver"), parts(node.child_by_field_name("arguments"))
        receiver = self.value(written) if written else None
        if name in _SENDS and listed and listed[0].type == "simple_symbol":
            place = listed.pop(0)
            name = self.word(place)[1:]
        arguments, keywords = [], []
        for each in listed:
            kind = each.type
            if kind == "pair":
                keywords.append((self.literal(each.child(0)) or "", self.value(each)))
            elif kind != "block_argument":
                arguments.append(self.value(each))
            elif (method := self.literal(first_part(each))) and (given := self._yielded(receiver, name)):
                self.send(given, each, method, [], [])
            else:
                self.children(each)
        if block := node.child_by_field_name("block"):
            self.run_block(block, self._yielded(receiver, name))
        if name == "super" and place.type == name:
            return self._super(place, arguments, keywords)
        return self.send(receiver, place, name, arguments, keywords)

    def _yielded(self, receiver: Expr | None, name: str) -> Expr | None:
        """What a method gives to its block."""
        if name in _IN_BATCHES:  # a model's class has these too
            records = call((MEMBER, receiver or self.receiver(), "all"))
            return (ELEMENT, records) if name == "find_each" else records
        if receiver and name in _GIVEN_ELEMENTS:
            return (ELEMENT, receiver)
        return receiver if name in ("tap", "then") else None

    def send(
        self, receiver: Expr | None, place: Node, name: str, arguments: list[Expr], keywords: list[tuple[str, Expr]]
    ) -> Expr:
        target = receiver or self.receiver()
        if name in _KEEP_RECEIVER and receiver:
            return receiver
        if name == "class" and receiver:
            return (CLASS_OF, receiver)
        callee: Expr = (MEMBER, target, name)
        if name == "new":
            callee, name = target, self._class_name(target)
        elif name == "raise" and not receiver and arguments:
            return UNKNOWN
        elif not receiver and not self.scope.holder:
            callee = (NAME, name)
        elif not receiver and name in self.functions:
            callee = first(callee, (NAME, name))
        made = self.call(callee, place, arguments, keywords)
        if arguments or keywords:
            self.out.call_site(name, made)
        self.sent(target, place, name)
        return made

    def _class_name(self, cls: Expr) -> str:
        """The last name in what `constant_named` or `receiver` gave."""
        while isinstance(cls[-1], tuple) and cls[-1]:
            cls = cls[-1]
        return cls[-1].rpartition(".")[2] if isinstance(cls[-1], str) and cls[0] != TEXT else ""

    def sent(self, receiver: Expr, place: Node, name: str) -> None:
        """For a framework that knows what a method does."""

    def _super(self, place: Node, arguments: list[Expr], keywords: list[tuple[str, Expr]]) -> Expr:
        if not self.scope.holder or not (method := self.methods.get(self.scope.key)):
            return UNKNOWN
        callee = (MEMBER, (SUPER, self.scope.holder.key), method[0] + CLASS_SIDE * method[1])
        return self.call(callee, place, arguments, keywords)

    def run_block(self, block: Node | None, given: Expr | None = None) -> Expr:
        """Walk a block or a lambda where it stands. `given` is its first parameter."""
        if block is None:
            return UNKNOWN
        mark, listed = self.mark(), block.child_by_field_name("parameters")
        head = None
        if listed:
            self.bind_names(listed)
            head = first_part(listed)
        if given and (not listed or (head and head.type == "identifier")):
            for name in [self.word(head)] if head else ["_1", "it"]:
                self.let(name, given)
        self._blocks += 1
        value = UNKNOWN
        for part in block.named_children:
            if part != listed:
                value = self.run_block(part) if part.type in ("block", "do_block") else self.value(part)
        self._blocks -= 1
        self.unwind(mark)
        return value

    def _lambda(self, node: Node) -> Expr:
        self.run_block(node)
        return UNKNOWN
