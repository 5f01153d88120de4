"""What the readers of Laravel's parts share: arguments, properties and attributes as they are written."""

from collections.abc import Iterator

from tree_sitter import Node

from tenure.languages.builder import parts
from tenure.languages.php.declarations import PhpDeclarations
from tenure.languages.php.expressions import METHOD_CALLS
from tenure.languages.php.names import NAMES
from tenure.model.summary import UNKNOWN, Expr


class PhpLaravel(PhpDeclarations):
    def facade(self, call: Node) -> str:
        """The name of the Laravel facade that a call is made on, if it is."""
        scope = call.child_by_field_name("scope")
        written = self.word(scope) if scope and scope.type in NAMES else ""
        full = self.full_name(written)
        return full.removeprefix("Illuminate\\Support\\Facades\\") if written else ""

    def method_name(self, call: Node) -> str:
        place = call.child_by_field_name("name")
        return self.word(place) if place else ""

    def elements(self, nodes: list[Node]) -> list[Node]:
        """Arguments may be given in a list or one by one."""
        listed = (parts(each) if each.type == "array_creation_expression" else [each] for each in nodes)
        flat = [each for elements in listed for each in elements]
        return [each.children[-1] if each.type == "array_element_initializer" else each for each in flat]

    def texts(self, nodes: list[Node]) -> list[str]:
        return [text for text in map(self.literal, self.elements(nodes)) if text is not None]

    def pairs(self, node: Node) -> dict[str, Node]:
        pairs = [parts(each) for each in parts(node)] if node.type == "array_creation_expression" else []
        return {self.literal(pair[0]) or "": pair[1] for pair in pairs if len(pair) == 2}

    def class_in(self, node: Node) -> Expr:
        cls, is_class, _ = self.word(node).partition("::class")
        return self.class_named(cls) if is_class and node.type == "class_constant_access_expression" else UNKNOWN

    def by_parameter(self, call: Node, *parameters: str) -> dict[str, Node]:
        """A call's arguments, whether they are given by position or by name."""
        found = {}
        for position, each in enumerate(parts(call.child_by_field_name("arguments"))[: len(parameters)]):
            keyword = each.child_by_field_name("name") if each.named_child_count > 1 else None
            found[self.word(keyword) if keyword else parameters[position]] = (parts(each) or [each])[-1]
        return found

    def calls_on_parameter(self, closure: Node) -> Iterator[Node]:
        """The calls in a closure whose chains start at its first parameter."""
        listed = parts(closure.child_by_field_name("parameters"))
        name = self.word(listed[0].child_by_field_name("name") or listed[0]) if listed else ""
        waiting = [closure] if name else []
        for each in waiting:
            chain, start = [], each
            while start.type in METHOD_CALLS:
                chain.append(start)
                start = start.children[0]
            if start.type == "variable_name" and self.word(start) == name:
                yield from chain
            waiting += parts(start)

    def default_of(self, body: Node, name: str) -> Node | None:
        """The value that a class's body gives to a property."""
        for each in (each for member in parts(body) if member.type == "property_declaration" for each in parts(member)):
            if each.type == "property_element" and self.word(each.children[0]) == name:
                return each.child_by_field_name("default_value")
        return None

    def attribute(self, declaration: Node, full: str) -> Node | None:
        for group in parts(declaration.child_by_field_name("attributes")):
            for each in parts(group):
                if each.children and self.full_name(self.word(each.children[0])) == full:
                    return each
        return None
