"""Ruby's modules, classes, methods and constants, and the calls that define more of them."""

from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, first_part, line_of, parts
from tenure.languages.ruby.expressions import CONSTANTS, Call, RubyExpressions, namespace, qualified
from tenure.languages.walker.declarations import Base, Parameter, Signature
from tenure.languages.walker.scopes import Scope
from tenure.model.summary import (
    CLASS_SIDE,
    DEFINITION,
    IMPORT,
    INSTANCE,
    LENDERS,
    MEMBER,
    NAME,
    PREPENDED,
    UNKNOWN,
    Expr,
    Summary,
)

_CLASS_MAKERS = ("Struct.new", "Class.new", "Data.define", "Module.new")
_ATTRIBUTES = ("reader", "writer", "accessor")


class RubyDeclarations(RubyExpressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.on_class_side = False
        """Whether a plain `def` defines a method of the class itself."""
        self._instance_methods: set[str] = set()
        self.handlers |= {
            **dict.fromkeys(("class", "module"), self._module),
            **dict.fromkeys(("method", "singleton_method"), self._method),
            "singleton_class": self._singleton,
            "alias": lambda node: self._alias(node, parts(node)),
        }
        self.macros |= {
            **dict.fromkeys(("require", "require_relative", "autoload", "require_dependency"), self._require),
            **dict.fromkeys(("private", "protected", "public"), self._visibility),
            **dict.fromkeys(("new", "define"), self._anonymous),
        }
        self.in_class(self._attributes, *(f"{kind}attr_{way}" for kind in ("", "m", "c") for way in _ATTRIBUTES))
        self.in_class(self._extend, "extend", "module_function")
        self.in_class(lambda call: self._alias(call.node, call.arguments), "alias_method")
        self.in_class(self._define_method, "define_method")
        self.in_class(lambda call: self._on_class(lambda: self.run_block(call.block)), "class_methods")

    def in_class(self, macro: Callable[[Call], Expr | None], *names: str) -> None:
        """Add a macro that counts only in the body of a class."""

        def guarded(call: Call) -> Expr | None:
            return macro(call) if self.scope.holder and not self.scope.is_function and not call.receiver else None

        self.macros |= dict.fromkeys(names, guarded)

    def summarise(self, root: Node) -> Summary:
        self.later(partial(self.unwind, 0))  # no method sees the file's locals
        self.later(lambda: self.see_all_of(namespace("")))
        return super().summarise(root)

    def header_end(self, whole: Node, body: Node | None) -> int:
        fields = ("parameters", "superclass", "name", "left")
        last = next(filter(None, map(whole.child_by_field_name, fields)), None)
        line_end = self.source.find(b"\n", whole.start_byte, whole.end_byte)
        return last.end_byte if last else whole.end_byte if line_end < 0 else line_end

    def _require(self, call: Call) -> Expr | None:
        path = self.literal(call.arguments[-1]) if call.arguments and not call.receiver else None
        if not path:
            return None
        specifier = f"./{path}" if call.name == "require_relative" else path
        self.imports(call.node, specifier)
        self.see_all_of(specifier)
        return UNKNOWN

    # Classes and modules

    def publish(self, full: str, key: str) -> None:
        outer, _, name = full.rpartition("::")
        self.register(namespace(outer), name, (NAME, key))

    def _enter_path(self, written: Node) -> tuple[Node, str]:
        """For `A::B`, go into A. It gives the last name, and the full one."""
        name = self.word(written)
        path = name.lstrip(":").rpartition("::")[0].replace("::", ".")
        full = name[2:] if name.startswith("::") else qualified("".join(self.nesting[:1]), name)
        if path:
            scope = self.scope
            self.scope = Scope(scope.key_for(path), scope.symbol_for(path), scope.holder)
        return written.child_by_field_name("name") or written, full

    def _module(self, node: Node) -> Expr:
        written, above = node.child_by_field_name("name"), node.child_by_field_name("superclass")
        if written is None:
            return self.children(node)
        inner = [each for each in node.named_children if each not in (written, above)]
        return self._open(node, written, first_part(above) if above else None, inner, parts(node)[-1])

    def _open(self, node: Node, written: Node, above: Node | None, inner: list[Node], body: Node | None) -> Expr:
        outer, around = self.scope, self.nesting
        place, full = self._enter_path(written)
        statements = parts(body) if body and body.type in ("body_statement", "block_body") else []
        # Hundreds of files may open a module only to put a class in it. None of them is what its name means.
        is_wrapper = not above and bool(statements) and all(each.type in ("class", "module") for each in statements)
        if not is_wrapper:
            self.publish(full, self.scope.key_for(self.word(place)))
        if self.word(place) == "ClassMethods" and outer.holder:
            self.out.bind(f"{outer.holder.key}.{LENDERS}", (NAME, self.scope.key_for("ClassMethods")))

        parent = list(self._superclass(above, written, around)) if above else []

        def bases() -> Iterator[Base]:
            self.nestings[self.scope.key] = (full, *around)
            for base in self._mixins(statements, "prepend"):
                self.out.bind(self.scope.key_for(PREPENDED), base.cls)
                yield base
            yield from self._mixins(statements, "include")
            yield from parent

        def members() -> None:
            self._body(inner, statements)
            self.class_declared(place, full, parent[0].cls if parent else None, statements)

        path, _, name = full.rpartition("::")
        whole = () if is_wrapper else (IMPORT, namespace(path), name)
        kind = "module" if node.type == "module" else "class"
        self.declare_class(node, place, members, kind=kind, bases=bases, partial=whole)
        self.scope = outer
        return UNKNOWN

    def _body(self, inner: list[Node], statements: list[Node]) -> None:
        before, mark = (self.on_class_side, self._instance_methods, self._blocks), self.mark()
        self.on_class_side, self._blocks = False, 0
        defined = [each for statement in statements for each in self._with_arguments(statement)]
        names = [each.child_by_field_name("name") for each in defined if each.type == "method"]
        self._instance_methods = {self.word(each) for each in names if each}
        self._instance_methods.update(self.literals(*defined))
        for each in inner:
            self.value(each)
        self.unwind(mark)
        self.on_class_side, self._instance_methods, self._blocks = before

    def _with_arguments(self, statement: Node) -> list[Node]:
        is_defining = statement.type == "call" and self.source.startswith(
            (b"private ", b"protected ", b"attr_", b"delegate "), statement.start_byte
        )
        return parts(statement.child_by_field_name("arguments")) if is_defining else [statement]

    def class_declared(self, place: Node, full: str, parent: Expr | None, statements: list[Node]) -> None:
        """For a framework. It is called in the class's scope."""

    def _mixins(self, statements: list[Node], *verbs: str) -> Iterator[Base]:
        """The last to be included is the first to be asked."""
        for statement in reversed(statements):
            if statement.type == "call" and self.source.startswith((b"include", b"prepend"), statement.start_byte):
                call = self.read_call(statement)
                for each in call.arguments if call.name in verbs else ():
                    if each.type in CONSTANTS:
                        yield self._base(each, self.nesting)

    def _base(self, written: Node, nesting: tuple[str, ...]) -> Base:
        cls = self.constant_named(self.word(written), nesting, is_inherited=False)
        return Base(written.child_by_field_name("name") or written, cls)

    def _superclass(self, above: Node, own: Node, around: tuple[str, ...]) -> Iterator[Base]:
        if above.type not in CONSTANTS:
            self.value(above)
            yield Base(own, UNKNOWN)
        elif known := self.framework_base(self.word(above).lstrip(":")):
            yield Base(above, known)
        else:  # in `class User < User`, the second is one from further out
            yield self._base(above, around[self.word(above) == self.word(own) :])

    def framework_base(self, name: str) -> Expr | None:
        """The prelude's class for a framework's."""
        return None

    def _maker(self, node: Node | None) -> Call | None:
        """A call such as `Struct.new`."""
        call = self.read_call(node) if node and node.type == "call" else None
        return call if call and call.receiver and f"{self.word(call.receiver)}.{call.name}" in _CLASS_MAKERS else None

    def _anonymous(self, call: Call) -> Expr | None:
        if not call.block or not self._maker(call.node):
            return None
        around, body = self.nesting, call.block.child_by_field_name("body")

        def bases() -> list[Base]:
            self.nestings[self.scope.key] = around
            return [self._base(each, around) for each in call.arguments if each.type in CONSTANTS]

        made: Expr = self.declare_anonymous(lambda: self._body([body] if body else [], parts(body)), bases)[1]
        return made

    def define_constant(self, node: Node, target: Node, source: Node | None) -> Expr:
        if call := self._maker(source):
            body = call.block.child_by_field_name("body") if call.block else None
            above = next((each for each in call.arguments if each.type in CONSTANTS), None)
            return self._open(node, target, above, [body] if body else [], body)
        outer = self.scope
        place, full = self._enter_path(target)
        self.publish(full, self.scope.key_for(self.word(place)))
        self.declare_field(node, place, lambda: UNKNOWN, source)
        self.scope = outer
        return UNKNOWN

    def _singleton(self, node: Node) -> Expr:
        written = node.child_by_field_name("value")
        if written and written.type == "self" and self.scope.holder and not self.scope.is_function:
            for base in self._mixins(parts(node.child_by_field_name("body")), "include", "prepend"):
                self.out.bind(self.scope.key_for(LENDERS), base.cls)
            return self._on_class(lambda: self.children(node))
        self.declare_anonymous(lambda: self.children(node), tuple)
        return UNKNOWN

    def _on_class(self, walk: Callable[[], object]) -> Expr:
        before, self.on_class_side = self.on_class_side, True
        walk()
        self.on_class_side = before
        return UNKNOWN

    def _extend(self, call: Call) -> Expr:
        own: Expr = (DEFINITION, self.scope.key)
        for each in call.arguments if call.name == "extend" else [call.node]:
            is_module = each.type in CONSTANTS
            lender = self._base(each, self.nesting).cls if is_module else own
            if is_module:
                self.out.use("inherits", self.scope.owner, line_of(each), lender)
            if is_module or each.type == "self" or each == call.node:
                self.out.bind(self.scope.key_for(LENDERS), lender)
        for each in call.arguments:
            if each.type == "method":
                self.value(each)
        return UNKNOWN

    # Methods

    def _visibility(self, call: Call) -> Expr | None:
        if call.receiver or self.scope.is_function:
            return None
        for each in call.arguments:
            self.value(each)
        return UNKNOWN

    def method_name(self, name: str, on_class: bool) -> str:
        """A class method is named `self.name` only where an instance method has its name."""
        return f"self.{name}" if on_class and name in self._instance_methods else name

    def define(
        self,
        whole: Node,
        place: Node,
        name: str,
        *,
        on_class: bool = False,
        returned: Expr = UNKNOWN,
        body: Node | None = None,
        listed: Node | None = None,
        before_body: Callable[[], object] = tuple,
    ) -> Expr:
        """A method, however it is written. `listed` holds its parameters."""
        on_class = (on_class or self.on_class_side) and self.scope.holder is not None

        def enter() -> None:
            self.methods[self.scope.key] = name, on_class
            for each in parts(listed):
                if each.type in ("block_parameter", "destructured_parameter"):
                    self.bind_names(each)
                self.value(each.child_by_field_name("value"))
            before_body()

        if not self.scope.holder:
            self.functions.add(name)
        return self.declare_function(
            whole,
            place,
            lambda: Signature(list(self._parameters(listed)), returned),
            body,
            name=self.method_name(name, on_class),
            member=name + CLASS_SIDE * on_class,
            before_body=enter,
        )

    def _parameters(self, listed: Node | None) -> Iterator[Parameter]:
        for each in parts(listed):
            place = each if each.type == "identifier" else each.child_by_field_name("name")
            if place and each.type != "block_parameter":
                is_optional = each.type == "hash_splat_parameter" or each.child_by_field_name("value") is not None
                yield Parameter(self.word(place), UNKNOWN, is_optional, each.type == "splat_parameter")

    def _method(self, node: Node) -> Expr:
        place, on = node.child_by_field_name("name"), node.child_by_field_name("object")
        if place is None:
            return self.children(node)
        outer, name = self.scope, self.word(place)
        is_own = on is None or self.word(on) in ("self", outer.owner.rpartition(".")[2])
        if outer.is_function or not is_own:  # it goes to some object at run time
            self.declare_anonymous(partial(self._define_on_object, node, place, self.nesting), tuple)
            return UNKNOWN
        body, listed = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        self.define(node, place, name, on_class=on is not None, body=body, listed=listed)
        return UNKNOWN

    def _define_on_object(self, node: Node, place: Node, nesting: tuple[str, ...]) -> None:
        self.nestings[self.scope.key] = nesting
        body, listed = node.child_by_field_name("body"), node.child_by_field_name("parameters")
        self.define(node, place, self.word(place), body=body, listed=listed)

    def named(self, call: Call) -> Iterator[tuple[Node, str]]:
        """The symbols and strings among a call's arguments."""
        return ((each, name) for each in call.arguments if (name := self.literal(each)))

    def _attributes(self, call: Call) -> Expr:
        sides = [self.on_class_side] if call.name.startswith("attr") else [True, False]
        for place, name in self.named(call):
            symbol = self.method_name(name, self.on_class_side)
            self.declare_function(call.node, place, Signature, None, name=symbol, member=f"<{name}>")
            for side in (CLASS_SIDE * each for each in sides):
                held = (MEMBER, self.this(), f"@{name}{side}")
                if not call.name.endswith("writer"):
                    self.add(name + side, self.function_type((), held), self.scope.symbol_for(symbol))
                if not call.name.endswith("reader"):
                    self.add(f"{name}={side}", self.function_type((), UNKNOWN), self.scope.symbol_for(symbol))
        return UNKNOWN

    def _alias(self, whole: Node, names: list[Node]) -> Expr:
        if len(names) == 2 and not self.scope.is_function:
            new, old = (self.word(each).lstrip(":") if whole.type == "alias" else self.literal(each) for each in names)
            if new and old:
                self.forward(whole, names[0], new, lambda: (MEMBER, self.receiver(), old))
        return UNKNOWN

    def forward(self, whole: Node, place: Node, name: str, callee: Callable[[], Expr]) -> None:
        """A method that does nothing but call another."""
        self.define(whole, place, name, before_body=lambda: self.scope.returns.append(self.call(callee(), place, [])))

    def _define_method(self, call: Call) -> Expr | None:
        for place, name in self.named(call) if call.block else ():
            self.define(call.node, place, name, before_body=partial(self.run_block, call.block))
            return UNKNOWN
        return None

    def instance_named(self, written: str) -> Expr:
        return (INSTANCE, self.constant_named(written, self.nesting, is_inherited=False), ())
