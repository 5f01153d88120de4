"""PHP's namespaces and `use`, and the types that are declared or written in PHPDoc."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.walker.declarations import Declarations
from tenure.languages.walker.records import array, query
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    CLASS_OF,
    DEFINITION,
    IMPORT,
    INSTANCE,
    NAME,
    PRIMITIVE,
    UNKNOWN,
    Expr,
    Summary,
    either,
)

NAMES = ("name", "qualified_name", "relative_name", "relative_scope")

_TAG = re.compile(
    r"@(?:phpstan-|psalm-)?(param|return|var|property|mixin)(?:-read)?[ \t]+"
    r"((?>\$this|[\w\\|?&\[\]-]|<(?>[^<>\n]|<[^<>\n]*+>)*+>)++)(?:[ \t]+(?:\.\.\.)?(\$\w+))?"
)
_TEMPLATE = re.compile(r"@template(?:-covariant)?[ \t]+(\w+)(?:[ \t]+of[ \t]+([\w\\]+))?")
_OPTION = re.compile(r"(\$this|[\w\\-]++)(?:<((?>[^<>]|<[^<>]*+>)*+)>)?(\[\])?")
_LAST_ARGUMENT = re.compile(r"^[^<,]*,")
_LISTS = ("array", "list", "iterable", "non-empty-array", "non-empty-list", "Generator", "Iterator", "Traversable")
_RELATIONS = "Illuminate\\Database\\Eloquent\\Relations\\"
_QUERIES = ("Illuminate\\Database\\Eloquent\\Builder", _RELATIONS)
_COLLECTIONS = ("Illuminate\\Support\\Collection", "Illuminate\\Database\\Eloquent\\Collection")


def namespace(name: str) -> str:
    return f"php:{name}/"


def global_name(full: str) -> Expr:
    outer, _, name = full.rpartition("\\")
    return (IMPORT, namespace(outer), name)


class PhpNames(Declarations):
    has_implicit_receiver = False

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.parents: dict[str, Expr] = {}
        """What `parent` means, by the key of the class."""
        self._current = ""
        self._used: dict[str, str] = {}
        """The full names that `use` has brought in. A function's key ends in `()`."""
        self._is_alone = True
        """Whether the file has one namespace, so that a name means the same all through it."""
        self.handlers |= {
            "namespace_definition": self._namespace,
            "namespace_use_declaration": self._use,
            "named_type": self._named_type,
            "primitive_type": lambda node: UNKNOWN,
            **dict.fromkeys(("optional_type", "union_type", "intersection_type", "type_list"), self.any_of),
        }

    def summarise(self, root: Node) -> Summary:
        count = sum(part.type == "namespace_definition" for part in root.named_children)
        self._is_alone = count < 2
        if not count:
            self._enter_namespace("")
        return super().summarise(root)

    def any_of(self, node: Node) -> Expr:
        return either(*self.inside(node))

    def _enter_namespace(self, name: str) -> None:
        used: dict[str, str] = {}

        def enter() -> None:
            self._current, self._used = name, used

        enter()
        self.later(enter)  # bodies are walked afterwards, in the same order
        self.open_namespace(namespace(name))
        if self._is_alone:
            self.see_all_of(self.namespace)

    def _namespace(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        self._enter_namespace(self.word(name) if name else "")
        return self.value(node.child_by_field_name("body"))

    def _use(self, node: Node) -> Expr:
        group = node.child_by_field_name("body")
        start = "".join(f"{self.word(each)}\\" for each in parts(node) if each.type == "namespace_name")
        is_function = False
        for clause in parts(group or node):
            if clause.type != "namespace_use_clause":
                continue
            full = (start + self.word(clause.named_children[0])).lstrip("\\")
            written, alias = clause.child_by_field_name("type"), clause.child_by_field_name("alias")
            kind = written or node.child_by_field_name("type")
            is_function = kind.type == "function" if kind else is_function and not group
            local = self.word(alias) if alias else full.rpartition("\\")[2]
            self._used[local + "()" * is_function] = full
            imported = self.imports(clause, *global_name(full)[1:])
            if self._is_alone:
                self.out.bind(local, imported)
        return UNKNOWN

    def full_name(self, written: str) -> str:
        """A class's name, from the top."""
        head, slash, rest = written.partition("\\")
        if not head:
            return rest
        if head in self._used:
            return self._used[head] + slash + rest
        return f"{self._current}\\{rest if head == 'namespace' else written}".lstrip("\\")

    def class_named(self, written: str) -> Expr:
        if holder := self.scope.holder:
            if written == "static":
                return (CLASS_OF, self.this())
            if written == "self":
                return (DEFINITION, holder.key)
            if written == "parent":
                return self.parents.get(holder.key, UNKNOWN)
        return (NAME, written) if self._is_alone and "\\" not in written else global_name(self.full_name(written))

    def function_named(self, written: str, *, is_constant: bool = False) -> Expr:
        """Unlike a class, it is looked for at the top if its own namespace lacks it."""
        if "\\" in written:
            return global_name(self.full_name(written))
        if full := self._used.get(written if is_constant else f"{written}()"):
            return (NAME, written) if self._is_alone else global_name(full)
        own = (NAME, written) if self._is_alone else (IMPORT, namespace(self._current), written)
        return first(own, global_name(written)) if self._current else own

    # Types

    def _named_type(self, node: Node) -> Expr:
        return self._type(node, self.word(node), UNKNOWN)

    def _type(self, place: Node, name: str, argument: Expr) -> Expr:
        if name in ("static", "$this", "self"):
            return self.this()
        full = self.full_name(name)
        if name in _LISTS or full in _COLLECTIONS or full.startswith(_QUERIES):
            # With no element type it says less than the value does.
            return argument if argument == UNKNOWN else (query if full.startswith(_QUERIES) else array)(argument)
        if name[:1].islower() and "\\" not in name and name != "parent" and place.type != "named_type":
            return (CLASS_OF, argument) if name == "class-string" and argument != UNKNOWN else UNKNOWN
        if (variable := self.type_named(name))[0] != NAME:
            return variable
        cls = self.mention(place, self.class_named(name))
        return (INSTANCE, cls, () if argument == UNKNOWN else (argument,))

    def documented(self, place: Node, written: str) -> Expr:
        """A type in PHPDoc. Only the type argument for the elements is kept: the last, or a relation's first."""
        found = []
        for name, arguments, is_list in _OPTION.findall(written):
            is_relation = "," in arguments and self.full_name(name).startswith(_RELATIONS)
            element = arguments.partition(",")[0] if is_relation else _LAST_ARGUMENT.sub("", arguments)
            value = self._type(place, name, self.documented(place, element))
            found.append(array(value) if is_list and value != UNKNOWN else value)
        return either(*found)

    def declared(self, written: Node | None, place: Node, documented: str | None) -> Expr:
        """PHPDoc is the more exact, where it names something."""
        declared = self.value(written)
        said = self.documented(place, documented) if documented else UNKNOWN
        if UNKNOWN not in (said, declared) and said != declared:
            return first(said, declared)
        known = either(said, declared)
        is_scalar = written and self.word(written).lstrip("?") in ("string", "int", "bool", "float", "void")
        return PRIMITIVE if is_scalar and known == UNKNOWN else known


def tags(doc: str) -> dict[tuple[str, str], str]:
    """The types in a comment, by tag and variable."""
    return {(tag, name): written for tag, written, name in _TAG.findall(doc)} if "@" in doc else {}


def templates(doc: str) -> list[tuple[str, str]]:
    """The type parameters in a comment, with their bounds."""
    return _TEMPLATE.findall(doc) if "@template" in doc else []
