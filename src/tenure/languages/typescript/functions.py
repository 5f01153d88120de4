"""Functions of every form: declarations, expressions, methods, signatures and function types."""

from collections.abc import Set
from dataclasses import dataclass

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript import jsdoc
from tenure.languages.typescript.patterns import Patterns
from tenure.languages.typescript.scopes import MAX_ITEMS, Binding, Frame, Slot
from tenure.languages.typescript.syntax import FUNCTIONS, description, first_part, modifiers
from tenure.model.summary import (
    AWAITED,
    DEFINITION,
    ELEMENT,
    FIRST,
    IMPORT,
    IS_CLOSURE,
    IS_PROPERTY,
    MEMBER,
    NAME,
    PARAMETER,
    PASSED,
    SELF,
    UNKNOWN,
    VARIABLE,
    Expr,
    Shape,
    builtin,
    call,
    either,
)

_PROPERTY_MARKS = {"accessibility_modifier", "override_modifier", "readonly"}


@dataclass(slots=True)
class _Header:
    stated: dict[str, Expr]
    parameters: list[str]
    typed: list[str]
    required: int = 0
    expected: Expr | None = None


@dataclass(slots=True)
class _Signature:
    key: str
    shape: Shape
    slot: Slot
    kind: str
    node: Node


class Functions(Patterns):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self._signatures: dict[str, list[_Signature]] = {}
        """The overloads that wait for an implementation, by the entry that will hold it."""
        self.fillers |= dict.fromkeys((*FUNCTIONS, "function_type", "constructor_type"), self.function)

    def function(self, node: Node, slot: Slot, entry: str = "") -> Expr:
        """Walk a function. If it has no body and belongs in `entry`, it is an overload, which is bound there later."""
        outer, mark, form = self.frame, self.mark(), node.type
        body = node.child_by_field_name("body")
        own_name = None if form == "arrow_function" else node.child_by_field_name("name")
        listed = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        marks = modifiers(node, own_name or listed)
        if self.planned and (planned := self.planned.pop(node.id, None)):
            slot = planned.expecting(slot.expected)
        elif slot.name is None and (slot.key or slot.symbol or slot.whole or slot.binding):
            slot = Slot(slot.expected, holder=slot.holder, this=slot.this)
        key = self.out.unique(slot.key) if slot.key else self.key_for("<function>")
        frame = self.frame = outer.inside(key, slot.symbol)
        frame.is_local = True
        if slot.binding:
            slot.binding.function_key, slot.binding.function_symbol = key, slot.symbol
        if form not in ("arrow_function", "function_type"):
            frame.holder, frame.maker = slot.holder, slot.binding
            frame.this = slot.this or ((SELF, slot.holder.key) if slot.holder else UNKNOWN)
        if own_name and form in FUNCTIONS and not (slot.binding and slot.binding.name == self.word(own_name)):
            self.enter(self.names, self.word(own_name), Binding(self.word(own_name), (DEFINITION, key)))
        variables = self.type_parameters(node)
        header = _Header(self.stated_types(slot.whole), [], [])
        self._parameters(form, listed, header, slot)
        if self.is_typed:
            frame.declared = self.value(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
        self._body(body, slot, "async" in marks)
        self.out.bind(f"{key}()", _result(frame, header, marks))
        self.leave(mark)
        self.frame = outer
        is_accessor = "get" in marks or "set" in marks
        shape = Shape(
            (IS_CLOSURE if outer.is_local or slot.holder or not slot.symbol else 0) | (IS_PROPERTY * is_accessor),
            slot.holder.key if slot.holder else "",
            tuple(header.parameters),
            tuple(header.typed),
            header.required,
            variables,
        )
        kind = "property" if is_accessor else "method" if slot.holder else "function"
        if body is None and entry:
            self._signatures.setdefault(entry, []).append(_Signature(key, shape, slot, kind, node))
            self.out.define(key, shape, slot.symbol)
            return UNKNOWN
        if overloads := self._signatures.pop(entry, []):
            shape = shape._replace(overloads=tuple(overload.key for overload in overloads))
        self._declare_function(node, slot, kind, overloads)
        return self.out.define(key, shape, slot.symbol)

    def _declare_function(self, node: Node, slot: Slot, kind: str, overloads: list[_Signature]) -> None:
        if not slot.symbol or slot.name is None:
            return
        first = overloads[0].slot.whole if overloads else None
        body = node.child_by_field_name("body")
        is_argument = slot.whole is not None and slot.whole.type == "arguments"
        start = node.start_byte if is_argument else min(node.start_byte, slot.name.start_byte)
        doc = description(self.comment(first)) if first else ""
        self.declare(slot, kind, start, body.start_byte if body else node.end_byte, doc)
        for overload in overloads:
            if overload.node is not node:
                self.declare(overload.slot, kind, 0, 0)

    def finish(self) -> None:
        for entry, overloads in self._signatures.items():
            first = overloads[0]
            keys = tuple(overload.key for overload in overloads[:MAX_ITEMS]) if len(overloads) > 1 else ()
            self.out.bind(entry, self.out.define(first.key, first.shape._replace(overloads=keys)), first.slot.symbol)
            self._declare_function(first.node, first.slot, first.kind, overloads)
        super().finish()

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        """Enter the type parameters of a definition."""
        listed = node.child_by_field_name("type_parameters") if self.is_typed else None
        if listed is None:
            return ()
        found = []
        for parameter in parts(listed):
            name = self.word(parameter.child_by_field_name("name") or parameter)
            found.append((parameter, self.enter(self.types, name, Binding(name, (VARIABLE, name, UNKNOWN)))))
        for parameter, binding in found:
            bound = first_known(self.field(parameter, "constraint"), self.field(parameter, "value"))
            binding.value = (VARIABLE, binding.name, self.share(bound, binding.name))
        return tuple(binding.name for _, binding in found)

    def _parameters(self, form: str, listed: Node | None, header: _Header, slot: Slot) -> None:
        if listed is None:
            return
        is_bare = listed.type == "identifier"
        if form == "arrow_function" and not is_bare:
            self.out.ignore_ends(listed)
        for parameter in [listed] if is_bare else parts(listed) if listed.named_child_count else ():
            self._parameter(parameter, header, slot)

    def _parameter(self, node: Node, header: _Header, slot: Slot) -> None:
        key, position = self.frame.key, len(header.parameters)
        pattern, default, written, form = node, None, None, node.type
        if form == "assignment_pattern":
            pattern, default = node.named_children[0], node.child_by_field_name("right")
        elif form.endswith("_parameter"):
            pattern = node.child_by_field_name("pattern") or node
            if node.child_count > 1:
                default, written = node.child_by_field_name("value"), node.child_by_field_name("type")
        declared, kind = self.value(written), pattern.type
        if kind == "this":
            self.frame.this = first_known(self.share(declared), self.frame.this)
            return
        is_rest, is_plain = kind == "rest_pattern", kind == "identifier"
        if is_rest and (count := _fixed_length(written)):
            self._spelled_out(pattern, declared, count, header)
            return
        name = self.word(pattern) if is_plain else f"*{position}" if is_rest else str(position)
        if declared != UNKNOWN:
            header.typed.append(name)
            if default:
                self.value(default, Slot(lambda: declared))
            value = self.element_of(declared) if is_rest else declared
        else:
            value = self._supplied(name, position, header, slot)
            value = either(value, self.value(default)) if default else value
            value = first_known(header.stated[name], value) if name in header.stated else value
        header.parameters.append(name)
        header.required += not is_rest and default is None and form != "optional_parameter"
        if value != UNKNOWN:
            value = self.out.bind(f"{key}({name})", value)
            declared = value if declared != UNKNOWN else declared
        if is_plain:
            self.enter(self.names, name, Binding(name, value, declared=declared, is_parameter=True))
        else:
            self.take_apart(pattern, builtin("Array", value) if is_rest else value, self.new_local)
        if pattern.start_byte != node.start_byte:
            self._parameter_marks(node, pattern, value)

    def _spelled_out(self, pattern: Node, declared: Expr, count: int, header: _Header) -> None:
        """`...both: [A, B]` takes two arguments, and no more."""
        is_tuple = declared[:2] == builtin("Tuple")[:2] and len(declared[2]) == count
        for place in declared[2] if is_tuple else [self.share(self.element_of(declared))] * count:
            header.parameters.append(name := str(len(header.parameters)))
            if place != UNKNOWN:
                header.typed.append(name)
                self.out.bind(f"{self.frame.key}({name})", place)
        header.required += count
        self.take_apart(pattern, declared, self.new_local)

    def element_of(self, sequence: Expr) -> Expr:
        is_array = sequence[:2] == builtin("Array")[:2] and sequence[2]
        element: Expr = sequence[2][0] if is_array else (ELEMENT, sequence)
        return element

    def _supplied(self, name: str, position: int, header: _Header, slot: Slot) -> Expr:
        """What a parameter with no declared type gets."""
        if header.expected is None:
            header.expected = self.share(slot.expected()) if slot.expected else UNKNOWN
        from_context = UNKNOWN if header.expected == UNKNOWN else (PARAMETER, header.expected, position)
        is_offered = slot.symbol and self.offers_arguments
        return either(from_context, (PASSED, self.frame.key, name)) if is_offered else from_context

    def _parameter_marks(self, node: Node, pattern: Node, value: Expr) -> None:
        """Walk a parameter's decorators. `constructor(private name: Type)` also declares a field."""
        for decorator in node.children_by_field_name("decorator"):
            self.value(decorator)
        holder = self.frame.holder
        if holder and pattern.type == "identifier" and modifiers(node, pattern) & _PROPERTY_MARKS:
            name = self.word(pattern)
            symbol = self.reserve_symbol(f"{holder.symbol}.{name}") if holder.symbol else ""
            self.declare_data(Slot(symbol=symbol, name=pattern, whole=node), "field", node)
            self.out.bind(f"{holder.key}.{name}", value, symbol)
            holder.declared.add(name)

    def _body(self, body: Node | None, slot: Slot, is_async: bool) -> None:
        if body is None:
            return
        frame, expected = self.frame, slot.expected
        if frame.declared != UNKNOWN:
            declared = (AWAITED, frame.declared) if is_async else frame.declared
            frame.expected = lambda: declared
        elif expected:
            frame.expected = lambda: call(expected())
        if body.type != "statement_block":
            self.give_back(body)
            return
        statements = body.named_children
        self.hoist(statements, body)
        for statement in statements:
            self.value(statement)

    def give_back(self, node: Node | None) -> None:
        """Walk what a function returns. The members of a returned object are named after the function."""
        frame = self.frame
        frame.returns.append(self.value(node, Slot(frame.expected, symbol=frame.owner)))

    def return_statement(self, node: Node) -> Expr:
        self.give_back(first_part(node))
        return UNKNOWN


def first_known(preferred: Expr, fallback: Expr) -> Expr:
    if preferred == UNKNOWN or fallback == UNKNOWN:
        return fallback if preferred == UNKNOWN else preferred
    return (FIRST, preferred, fallback)


def held(declared: Expr, value: Expr) -> Expr:
    """What a variable or field holds. A function that borrows its type from another is still the one that runs."""
    is_borrowed = value[0] == DEFINITION and declared[0] in (MEMBER, NAME, IMPORT)
    return either(declared, value) if is_borrowed else first_known(declared, value)


def _result(frame: Frame, header: _Header, marks: Set[str]) -> Expr:
    if frame.declared != UNKNOWN:
        return frame.declared
    if "*" in marks:
        return builtin("Iterator", either(*frame.yields[:MAX_ITEMS]))
    # A function that hands back its argument gives each caller its own, not those of all the others.
    returns = frame.returns[:MAX_ITEMS]
    if returns and len(header.typed) < len(header.parameters) and frame.key.rpartition(".")[2][:1] != "<":
        own = {(NAME, f"{frame.key}({name})"): name for name in header.parameters if name not in header.typed}
        returns = [(VARIABLE, f"({own[r]})", r) if r[0] == NAME and r in own else r for r in returns]
    result = either(*returns)
    result = builtin("Promise", (AWAITED, result)) if "async" in marks else result
    return first_known(header.stated.get(jsdoc.RESULT, UNKNOWN), result) if header.stated else result


def _fixed_length(annotation: Node | None) -> int:
    """The number of places in a tuple type, if none is optional or spread. For any other type, 0."""
    written = first_part(annotation) if annotation else None
    places = parts(written) if written and written.type == "tuple_type" else []
    is_open = any(place.type.startswith("optional_") or (place.text or b"").startswith(b"...") for place in places)
    return 0 if is_open else len(places)
