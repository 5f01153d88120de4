"""Python's functions and classes, and the walk over a whole file."""

import re
from collections import deque
from dataclasses import dataclass, field

from tree_sitter import Node

from tenure.languages.builder import Builder, child, line_of, parts, text
from tenure.languages.python import fixtures
from tenure.languages.python.annotations import last_name, parse, string_value, type_arguments
from tenure.languages.python.calls import BUILTIN_NAMES
from tenure.languages.python.frameworks import routes, tables
from tenure.languages.python.frameworks.site import Call
from tenure.languages.python.modules import CONFTEST
from tenure.languages.python.scopes import Names, Scope
from tenure.languages.python.statements import Statements
from tenure.model.marks import only_methods
from tenure.model.summary import (
    ASKS_FOR,
    CALL,
    CLASS_OF,
    DEFINITION,
    ELEMENT,
    FIRST,
    IMPORT,
    INSTANCE,
    IS_CLASS,
    IS_CLOSURE,
    IS_PROPERTY,
    IS_TUPLE,
    NAME,
    PASSED,
    SELF,
    STARS,
    TAKES_RECEIVER,
    UNKNOWN,
    VARIABLE,
    Expr,
    Shape,
    Summary,
    builtin,
    call,
    either,
)

Decorators = list[tuple[Node, Expr]]

_IMPLICIT_CLASSMETHODS = {"__new__", "__init_subclass__", "__class_getitem__"}
_CHANGE_NOTHING = {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "wraps", "setter"}
_DISPATCHING = ("singledispatch", "singledispatchmethod")
_TYPE_VARIABLE = re.compile(r"_?([A-Z]{1,2}\d?|\w*[a-z]T)(_co|_contra)?")
_ON_CLASS = re.compile(r"classmethod|classprop")
_PROPERTY = re.compile(r"property$|^(getter|reify|lazyproperty)$", re.IGNORECASE)


def summarise(source: bytes) -> Summary:
    root = parse(source)
    out = Builder(source, root, (b"#",))
    Definitions(out).walk(root)
    return out.finish(BUILTIN_NAMES)


@dataclass(slots=True)
class Function:
    """A function whose header has been read."""

    scope: Scope
    body: Node | None
    marks: set[str]
    """The last names of its decorators."""
    declared: Expr = UNKNOWN
    parameters: list[str] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)
    required: int = 0


class Definitions(Statements):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        # A body is walked after the scope around it, whose names it may use before they are assigned.
        self._waiting: deque[Function] = deque()
        self._first_test: Node | None = None
        self._dispatchers: dict[str, str] = {}
        """By key, the symbol of each function that hands its calls on by the type of their argument."""
        self._handlers |= {
            "decorated_definition": self._definition,
            "function_definition": self._definition,
            "class_definition": self._definition,
        }

    def walk(self, root: Node) -> None:
        self.out.doc = self._docstring(root)
        for statement in root.named_children:
            self.value(statement)
            self._plugins(statement)
        self.module.finished = True
        while self._waiting:
            self._body(self._waiting.popleft())
        if self._first_test is not None:
            self.out.use("imports", "", line_of(self._first_test), (IMPORT, CONFTEST, ""))
        vars(self).clear()  # its handlers hold this walker, and so the whole tree, in a circle

    def _plugins(self, statement: Node) -> None:
        """The fixtures of the modules in `pytest_plugins` are found as if they had been imported."""
        if self.out.source.startswith(b"pytest_plugins", statement.start_byte) and statement.named_children:
            listed = statement.named_children[0].child_by_field_name("right")
            for name in filter(None, [string_value(listed), *map(string_value, parts(listed))]):
                self.out.bind(STARS, (IMPORT, name, ""))

    def _docstring(self, body: Node | None) -> str:
        first = body.named_child(0) if body is not None and body.named_child_count else None
        while first is not None and first.is_extra:
            first = first.next_named_sibling
        if first is None or first.type != "expression_statement":
            return ""
        doc = string_value(first.named_child(0))
        if doc is not None:
            self.out.ignore(first.start_byte, first.end_byte)
        return doc or ""

    def _definition(self, whole: Node) -> Expr:
        node = whole.child_by_field_name("definition") or whole
        place = node.child_by_field_name("name")
        if place is None:
            return self.children(whole)
        scope, name = self.scope, self.word(place)
        outer, symbol = scope.owner, scope.symbol_for(name)
        inner = Scope("function", self.out.unique(scope.key_for(name)), symbol, scope, scope.holder, scope.receiver)
        scope.owner = symbol
        decorators = []
        if node is not whole:
            decorators = [self._decorator(part) for part in whole.named_children if part.type == "decorator"]
        if node.type == "class_definition":
            value, kind = self._class(node, inner), "class"
        else:
            value, kind = self._function(node, name, inner, decorators)
        scope.owner = outer
        if name.startswith("test") and scope.kind != "function":
            self._first_test = self._first_test or place
        if kind:
            body = node.child_by_field_name("body")
            colon = child(node, ":") or body or node
            header = self.out.source[node.start_byte : colon.start_byte].decode()
            self.out.declare(symbol, kind, place, whole, _tidy(header), self._docstring(body))
        # What `except ImportError` defines only stands in for the import, which is the one that runs.
        if value != UNKNOWN and not (name in self.imported and _is_in_except(whole)):
            self.assign(name, value)
        return UNKNOWN

    def _decorator(self, decorator: Node) -> tuple[Node, Expr]:
        node = decorator.named_child(0) or decorator
        if node.type not in ("identifier", "attribute"):
            return node, self.value(node) if node is not decorator else UNKNOWN
        value, name, place = self.callee(node)
        if name not in ("setter", "getter", "deleter"):
            self.out.use("calls", self.scope.owner, line_of(place), value)
        return node, value

    def _class(self, node: Node, inner: Scope) -> Expr:
        outer = self.scope
        inner.kind, inner.holder, inner.receiver = "class", None, ""
        variables = self.type_parameters(node.child_by_field_name("type_parameters"))
        if variables:
            inner.parent = self.scope = Scope("function", outer.key, inner.owner, outer, names=variables)
        written = parts(node.child_by_field_name("superclasses"))
        bases = [base for part in written for base in self._bases(part, inner)]
        self.scope = inner
        self.value(node.child_by_field_name("body"))
        self.scope = outer
        if written:
            tables.model(self, node, inner)
        if any(last_name(part) == "Protocol" for part in written):
            for name in (name for name in inner.methods if not name.startswith("__")):
                self.out.bind(ASKS_FOR + name, (DEFINITION, inner.key))
        is_tuple = inner.key == "tuple"  # only the prelude can mean this by it
        shape = Shape(
            IS_CLASS | (IS_TUPLE if is_tuple else 0),
            type_parameters=tuple(variables) or self._class_variables(written),
            bases=tuple(bases),
            members=tuple(inner.methods),
        )
        return self.out.define(inner.key, shape, inner.owner)

    def _bases(self, node: Node, inner: Scope) -> list[Expr]:
        name = last_name(node)
        if node.type == "call":
            # `with_metaclass(Meta, Base)` and `Manager.from_queryset(QuerySet)` build on the classes that they name.
            self.value(node)
            function = node.named_children[0]
            named = [*function.named_children[:1], *parts(node.child_by_field_name("arguments"))]
            plain = [part for part in named if last_name(part)[:1].isupper() and part.type != "call"]
            return [(INSTANCE, (NAME, name), ()), *[base for part in plain for base in self._bases(part, inner)]]
        if not name or name in ("object", "Generic", "Protocol"):
            self.value(node)
            return []
        arguments = type_arguments(node) if node.type == "subscript" else []
        base, _, place = self.callee(node.named_children[0] if arguments else node)
        name = self.imported.get(name, name).rpartition(".")[2]
        inner.base_names.append(name)
        self.out.subclass(name, inner.key)
        self.out.use("inherits", inner.owner, line_of(place), base)
        return [(INSTANCE, base, tuple([self.annotation(argument) for argument in arguments]))]

    def _class_variables(self, bases: list[Node]) -> tuple[str, ...]:
        generic = [base for base in bases if base.type == "subscript"]
        if listed := [base for base in generic if last_name(base) in ("Generic", "Protocol")]:
            return tuple(last_name(argument) for argument in type_arguments(listed[0]))
        words = [word for base in generic for word in re.findall(r"\w+", self.word(base).partition("[")[2])]
        return tuple(dict.fromkeys(w for w in words if w in self.type_variables or _TYPE_VARIABLE.fullmatch(w)))

    def _function(self, node: Node, name: str, inner: Scope, decorators: Decorators) -> tuple[Expr, str]:
        """The function's value and its kind. An overload has neither, and a property's setter has no value."""
        outer, key = self.scope, inner.key
        marks = {last_name(decorator) for decorator, _ in decorators} if decorators else set()
        function = Function(inner, node.child_by_field_name("body"), marks)
        is_method = outer.kind == "class"
        flags = IS_CLOSURE if outer.kind != "module" else 0
        written = parts(node.child_by_field_name("parameters"))
        receiver = None
        if is_method:
            inner.holder, inner.receiver = outer, ""
            outer.methods[name] = None
            if "staticmethod" not in marks and written and "splat" not in written[0].type:
                on_class = name in _IMPLICIT_CLASSMETHODS or any(map(_ON_CLASS.search, marks))
                flags |= 0 if on_class else TAKES_RECEIVER
                receiver = written.pop(0)
                inner.receiver = self.word(receiver.named_children[0] if receiver.named_child_count else receiver)
                this = (CLASS_OF, (SELF, outer.key)) if on_class else (SELF, outer.key)
                inner.names[inner.receiver], inner.history[inner.receiver] = this, [this]
        if marks and is_method and any(_PROPERTY.search(mark) for mark in marks):
            flags |= IS_PROPERTY
        before = outer.names
        variables = self.type_parameters(node.child_by_field_name("type_parameters"))
        outer.names = before | variables if variables else before
        if written:
            self._parameters(written, function, self._supplied(name, inner, written, decorators))
        returned = node.child_by_field_name("return_type")
        function.declared = (SELF, outer.key) if _returns_receiver(receiver, returned) else self.annotation(returned)
        outer.names = before
        inner.names.update(variables)
        self._waiting.append(function)
        is_overload = "overload" in marks
        signatures = outer.overloads.setdefault(name, []) if is_overload else outer.overloads.pop(name, [])
        shape = Shape(
            flags,
            outer.key if is_method else "",
            tuple(function.parameters),
            tuple(function.typed),
            function.required,
            decorators=_changing(decorators) if decorators else (),
            overloads=() if is_overload else tuple(signatures),
        )
        value = self.out.define(key, shape, inner.owner)
        if decorators:
            self._register_fixture(name, value, decorators)
            self._register_route(value, decorators)
            self._register_variant(node, value, decorators)
            if not marks.isdisjoint(_DISPATCHING):
                self._dispatchers[outer.key_for(name)] = inner.owner
        kind = "property" if flags & IS_PROPERTY else "method" if is_method else "function"
        if is_overload:
            signatures.append(key)
            # With no implementation to follow, as in a stub, the overloads are all that there is.
            return (UNKNOWN, "") if _is_followed_by(node, name) else self._last_overload(key, shape, signatures, kind)
        return UNKNOWN if "setter" in marks or "deleter" in marks else value, kind

    def _last_overload(self, key: str, shape: Shape, signatures: list[str], kind: str) -> tuple[Expr, str]:
        return self.out.define(key, shape._replace(overloads=tuple(signatures))), kind

    def _supplied(self, name: str, inner: Scope, written: list[Node], decorators: Decorators) -> Names:
        """What pytest passes, if this is a test or a fixture."""
        is_fixture = any(last_name(node) == "fixture" for node, _ in decorators)
        if self.scope.kind == "function" or not (is_fixture or name.startswith("test")):
            return {}
        supplied = fixtures.parametrized(decorators)
        for parameter in written:
            asked = self.word(parameter.named_children[0] if parameter.type == "typed_parameter" else parameter)
            if asked.isidentifier() and asked not in supplied:
                fixture = fixtures.fixture(asked, self.scope, name)
                self.out.mention(inner.owner, parameter, fixture)
                supplied[asked] = call(fixture)
        return supplied

    def _register_fixture(self, name: str, value: Expr, decorators: Decorators) -> None:
        for node, _ in decorators:
            if last_name(node) == "fixture":
                alias = string_value(fixtures.keyword(node, "name"))
                self.out.bind(self.scope.key_for(fixtures.FIXTURE + (alias or name)), value)
                if alias and alias != name:
                    self.out.bind(self.scope.key_for(alias), value)
                if fixtures.keyword(node, "autouse"):
                    self.out.mention(self.scope.owner.rpartition(".")[0], node, value)

    def _register_variant(self, definition: Node, function: Expr, decorators: Decorators) -> None:
        """What `@show.register` decorates is called by `show`."""
        for node, _ in decorators if self._dispatchers else ():
            name, _, method = self.word(node).partition("(")[0].rpartition(".")
            keys = (self.scope.key_for(name), name) if method == "register" else ()
            if dispatcher := next(filter(None, map(self._dispatchers.get, keys)), None):
                self.out.use("calls", dispatcher, line_of(definition), function)

    def _register_route(self, function: Expr, decorators: Decorators) -> None:
        for node, value in decorators:
            name = last_name(node)
            if value[0] == CALL and node.type == "call":
                routes.decorated(Call(self, node, name, value), function)
            elif methods := routes.methods_of_bare_decorator(name):
                self.out.mark(self.scope.owner, line_of(node), only_methods(methods))

    def _parameters(self, written: list[Node], function: Function, supplied: Names) -> None:
        inner = function.scope
        for parameter in written:
            kind = parameter.type
            name = self.word(parameter.named_children[0] if kind.endswith("_parameter") else parameter)
            if name in ("*", "/"):
                function.parameters += [name] if name == "*" else []
                continue
            declared, default, value = UNKNOWN, None, UNKNOWN
            if kind != "identifier":
                declared = self.annotation(parameter.child_by_field_name("type"))
                default = parameter.child_by_field_name("value")
                value = routes.injected(self.value(default))
            if declared != UNKNOWN:
                value = inner.declared[name] = declared
                function.typed.append(name)
            else:
                value = either(supplied.get(name) or (PASSED, inner.key, name), value)
            value = self.out.bind(f"{inner.key}({name})", value)
            if name.startswith("**"):
                value = builtin("dict", UNKNOWN, value if declared != UNKNOWN else UNKNOWN)
            elif name.startswith("*"):
                value = builtin("Sequence", value)
            elif default is None:
                function.required += 1
            function.parameters.append(name)
            self.set_local(inner, name.lstrip("*"), value)

    def _body(self, function: Function) -> None:
        scope = self.scope = function.scope
        self.value(function.body)
        scope.finished = True
        self.out.bind(f"{scope.key}()", self._result(function))

    def _result(self, function: Function) -> Expr:
        scope, declared, marks = function.scope, function.declared, function.marks
        yielded = (FIRST, (ELEMENT, declared), either(*scope.yields)) if marks else UNKNOWN
        if scope.yields and "fixture" in marks:
            return yielded
        if "contextmanager" in marks or "asynccontextmanager" in marks:
            return builtin("ContextManager", yielded)
        if declared != UNKNOWN:
            return declared
        if scope.yields:
            return builtin("Iterator", either(*scope.yields))
        # A function that hands back its argument gives each caller its own, not those of all the others.
        if not scope.returns or len(function.typed) == len(function.parameters):
            return either(*scope.returns)
        own = {(NAME, f"{scope.key}({name})"): name for name in set(function.parameters).difference(function.typed)}
        returns = [(VARIABLE, f"({own[r]})", UNKNOWN) if r[0] == NAME and r in own else r for r in scope.returns]
        return either(*returns)


def _changing(decorators: Decorators) -> tuple[Expr, ...]:
    """Those that may change what the function is, innermost first."""
    return tuple(value for node, value in reversed(decorators) if last_name(node) not in _CHANGE_NOTHING)


def _is_in_except(node: Node) -> bool:
    block = node.parent
    return block is not None and block.parent is not None and block.parent.type == "except_clause"


def _returns_receiver(receiver: Node | None, returned: Node | None) -> bool:
    """`def copy(self: T) -> T` and `def make(cls: type[T]) -> T` are the older ways to write `Self`."""
    written = receiver.child_by_field_name("type") if receiver else None
    if written is None or returned is None:
        return False
    return re.findall(r"\w+", text(written))[-1:] == re.findall(r"\w+", text(returned))


def _is_followed_by(node: Node, name: str) -> bool:
    """Whether a later statement of the same block defines `name` again."""
    later = (node.parent or node).next_named_sibling
    while later is not None and later.is_extra:
        later = later.next_named_sibling
    if later is None:
        # Overloads under `if TYPE_CHECKING:` have their implementation after that block.
        block = (node.parent or node).parent
        return block is not None and block.parent is not None and block.parent.type == "if_statement"
    again = (later.child_by_field_name("definition") or later).child_by_field_name("name")
    return again is not None and text(again) == name


def _tidy(header: str) -> str:
    """A signature on one line, as it would be written there."""
    if "\n" not in header:
        return header
    joined = " ".join(re.sub(r"\s#.*", "", header).split())
    return re.sub(r",? ([)\]])", r"\1", joined).replace("( ", "(").replace("[ ", "[")
