"""Blocks, control flow and named definitions."""

from dataclasses import replace

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript.assignments import Assignments
from tenure.languages.typescript.scopes import Binding
from tenure.languages.typescript.syntax import first_part
from tenure.model.summary import AWAITED, ELEMENT, PRIMITIVE, UNKNOWN, Expr

_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_CLASSES = ("class_declaration", "abstract_class_declaration", "interface_declaration")
_NAMESPACES = ("internal_module", "module")
_DEFINITIONS = (*_FUNCTIONS, *_CLASSES, *_NAMESPACES, "type_alias_declaration", "enum_declaration")
_LEAVES_BLOCK = ("return_statement", "throw_statement", "continue_statement", "break_statement")


class Statements(Assignments):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self.namespace_depth = 0
        self.handlers |= {
            **dict.fromkeys((*_DEFINITIONS, "ambient_declaration"), lambda node: self.declaration(node, node)),
            "expression_statement": self._expression_statement,
            "statement_block": self._block,
            "switch_body": self._switch,
            "return_statement": self.return_statement,
            "if_statement": self._if,
            "while_statement": self._while,
            "for_statement": self._block,
            "for_in_statement": self._for_in,
            "catch_clause": self._catch,
        }

    def declaration(self, node: Node, whole: Node) -> Expr:
        """Walk a declaration. `whole` includes any `export` or `declare` before it."""
        if node.type == "ambient_declaration":
            node = first_part(node) or node
        kind, name = node.type, node.child_by_field_name("name")
        if kind in ("lexical_declaration", "variable_declaration"):
            return self.variables(node, whole)
        if kind not in _DEFINITIONS or name is None:
            return self.children(node) if kind in (*_DEFINITIONS, "ambient_declaration") else self.value(node)
        self.depth += 1
        if kind in _NAMESPACES:
            self._namespace(node, name, whole)
        else:
            self._definition(node, name, whole)
        self.depth -= 1
        return UNKNOWN

    def _definition(self, node: Node, name: Node, whole: Node) -> None:
        kind = node.type
        is_type = kind in ("interface_declaration", "type_alias_declaration")
        binding = self.types.get(self.word(name)) if is_type else self.binding(name)
        binding = binding or self.enter(self.types, self.word(name), Binding(self.word(name)))
        slot = self.slot_of(binding, name, whole)
        if not binding.key and (binding.value is not None or kind == "function_signature"):
            self.give_entry(binding)
        if kind in _FUNCTIONS:
            value = self.function(node, slot, binding.key)
        elif kind in _CLASSES:
            value = self.class_(node, slot)
        else:
            value = self.enum(node, slot) if kind == "enum_declaration" else self.alias(node, slot)
        binding.is_mentioned = True
        self.settle(binding, value, slot.symbol)

    def _namespace(self, node: Node, name: Node, whole: Node) -> None:
        outer, mark, body = self.frame, self.mark(), node.child_by_field_name("body")
        statements = body.named_children if body else []
        home = None
        if name.type != "string":  # `declare module "name"` describes a module that is elsewhere
            first, *rest = "".join(self.word(name).split()).split(".", 8)
            binding = self.names.get(first) or self.enter(self.names, first, Binding(first))
            slot = self.slot_of(binding, name, whole)
            for inner in (*rest, ""):
                key = f"{slot.symbol}.<namespace>"  # all blocks of one name add to one holder
                holder = self.holders.get(key) or self.new_holder(key)
                self.declare(slot, "namespace", node.start_byte, body.start_byte if body else node.end_byte)
                self.settle(binding, holder.instance, slot.symbol)
                home = f"{holder.key}."
                if inner:
                    binding = Binding(inner, key=home + inner)
                    slot = replace(slot, symbol=f"{slot.symbol}.{inner}")
            self.frame = outer.inside(f"{home}<body>", slot.symbol)
        self.hoist(statements, body, home)
        self.namespace_depth += 1
        for statement in statements:
            self.value(statement)
        self.namespace_depth -= 1
        self.leave(mark)
        self.frame = outer

    def _expression_statement(self, node: Node) -> Expr:
        child = node.child(0)
        if child is None or node.named_child_count > 1:
            self.children(node)
        else:
            self.value(child)
        # `assertIsUser(value)` narrows the rest of the block.
        if child and self.out.source.startswith(b"assert", node.start_byte) and child.type == "call_expression":
            self.narrow(child, True)
            self.narrow(first_part(child.child_by_field_name("arguments")), True)
        return UNKNOWN

    def _block(self, node: Node) -> Expr:
        mark, statements = self.mark(), node.named_children
        self.hoist(statements)
        for statement in statements:
            self.value(statement)
        self.leave(mark)
        return UNKNOWN

    def _switch(self, node: Node) -> Expr:
        start, cases = self.mark(), node.named_children
        self.hoist([statement for case in cases for statement in case.named_children])
        for case in cases:
            mark = self.mark()
            self.children(case)
            self.leave(mark)
        self.leave(start)
        return UNKNOWN

    def _if(self, node: Node) -> Expr:
        start, all_leave = self.mark(), True
        rest: Node | None = node
        while rest is not None and rest.type == "if_statement":
            condition, consequence = rest.child_by_field_name("condition"), rest.child_by_field_name("consequence")
            self._guarded(condition, consequence)
            self.narrow(condition, False)
            all_leave = all_leave and self.mark() > start and _leaves(consequence)
            rest = first_part(rest.child_by_field_name("alternative"))
        self.value(rest)
        # After `if (!(x instanceof A)) return`, what is known lasts to the end of the block.
        if not all_leave:
            self.leave(start)
        return UNKNOWN

    def _while(self, node: Node) -> Expr:
        self._guarded(node.child_by_field_name("condition"), node.child_by_field_name("body"))
        return UNKNOWN

    def _guarded(self, condition: Node | None, body: Node | None) -> None:
        self.value(condition)
        mark = self.mark()
        self.narrow(condition, True)
        self.value(body)
        self.leave(mark)

    def _for_in(self, node: Node) -> Expr:
        source, words = self.field(node, "right"), {child.type for child in node.children}
        value = (ELEMENT, source) if "of" in words else PRIMITIVE
        mark = self.mark()
        store = self.new_local if "const" in words or "let" in words else self.store
        self.take_apart(node.child_by_field_name("left"), (AWAITED, value) if "await" in words else value, store)
        self.field(node, "body")
        self.leave(mark)
        return UNKNOWN

    def _catch(self, node: Node) -> Expr:
        mark = self.mark()
        self.take_apart(node.child_by_field_name("parameter"), UNKNOWN, self.new_local)
        self.field(node, "body")
        self.leave(mark)
        return UNKNOWN


def _leaves(statement: Node | None) -> bool:
    if statement is not None and statement.type == "statement_block":
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in _LEAVES_BLOCK
