"""Laravel's signed-in user, and the policies that its checks of abilities call."""

import re

import inflection
from tree_sitter import Node

from tenure.languages.builder import parts
from tenure.languages.php.eloquent import AUTHENTICATABLE
from tenure.languages.php.expressions import Call
from tenure.languages.php.names import namespace
from tenure.languages.php.relations import PhpRelations
from tenure.languages.walker.scopes import first
from tenure.model.summary import CALL, IMPORT, INSTANCE, MEMBER, NAME, UNKNOWN, Expr

_POLICIES, _SIGNED_IN = namespace("<policies>"), namespace("<signed in>")
_POLICY = "Policy!"
"""The member of a model that holds its policy."""
_USE_POLICY = "Illuminate\\Database\\Eloquent\\Attributes\\UsePolicy"
_OF_USERS = ("authorize", "authorizeForUser", "can", "cannot", "cant", "canAny")
_OF_GATE = ("allows", "denies", "check", "any", "none", "inspect")
_GATE = re.compile(rb"[\w\\]*Gate::")
_DEFAULT_GUARD = rb"""\((?:['"](?:web|api|sanctum)['"])?\)"""
_ASKS_FOR_USER = re.compile(
    rb"(?:(?:\$request|\$this->request|request\(\)|auth%b|auth\(\)->guard%b|\\?Auth::guard%b)\??->|\\?Auth::|(\$this->))"
    rb"user%b" % ((_DEFAULT_GUARD,) * 4)
)


class PhpAuth(PhpRelations):
    def class_declared(self, node: Node, body: Node) -> None:
        super().class_declared(node, body)
        name, key = self.word(node.child_by_field_name("name") or node), self.scope.key
        if name.endswith("Policy"):
            self.register(_POLICIES, name, (NAME, key))
        elif name.endswith("Provider") and (listed := self.default_of(body, "$policies")):
            for pair in map(parts, parts(listed)):
                self._register_policy(pair)
        elif key in self.parents:
            attribute = self.attribute(node, _USE_POLICY)
            stated = [self.class_in(each) for each in self.arguments(attribute, "parameters")] if attribute else []
            registered, by_name = (IMPORT, _POLICIES, _for(self.full_name(name))), (IMPORT, _POLICIES, f"{name}Policy")
            self.add(_POLICY, first(registered, *stated, by_name), self.scope.owner)
            parents = [self.word(each) for part in parts(node) if part.type == "base_clause" for each in parts(part)]
            if name == "User" and AUTHENTICATABLE in map(self.full_name, parents):
                self.register(_SIGNED_IN, name, (NAME, key))

    def _register_policy(self, pair: list[Node]) -> None:
        if len(pair) == 2 and self.class_in(pair[0]) != UNKNOWN:
            model = self.full_name(self.word(pair[0]).partition("::")[0])
            self.register(_POLICIES, _for(model), self.class_in(pair[1]))

    def called(self, call: Call, result: Expr) -> Expr:
        name = call.name
        if name == "user" and self._asks_for_user(call.node):
            return first(result, (INSTANCE, (IMPORT, _SIGNED_IN, "User"), ()))
        if name in _OF_USERS or (name in _OF_GATE and _GATE.match(self.source, call.node.start_byte)):
            self._check(call, result)
        elif name == "policy" and self.facade(call.node).endswith("Gate"):
            self._register_policy(call.arguments)
        return super().called(call, result)

    def _asks_for_user(self, node: Node) -> bool:
        found = _ASKS_FOR_USER.fullmatch(self.source, node.start_byte, node.end_byte)
        holder = self.scope.holder
        return bool(found and (not found[1] or (holder and holder.symbol.endswith("Request"))))

    def _check(self, call: Call, result: Expr) -> None:
        """The policy is that of the argument after the ability, or of its first element."""
        at = int(call.name == "authorizeForUser")
        if result[0] != CALL or len(result[2]) < at + 2:
            return
        abilities, subject = call.arguments[at : at + 2]
        model = result[2][at + 1]
        for each in self.elements([subject])[:1] if subject.type == "array_creation_expression" else ():
            model = self._subject(each)
        for ability in self.texts([abilities]):
            method = inflection.camelize(ability.replace("-", "_"), False) if "-" in ability else ability
            self.use_if_known("calls", call.place, (MEMBER, (MEMBER, model, _POLICY), method))

    def _subject(self, node: Node) -> Expr:
        """The value of what has been walked already, if it is plain to see."""
        while node.type == "parenthesized_expression" and node.named_children:
            node = node.named_children[0]
        if node.type == "object_creation_expression" and node.named_children:
            return self.class_named(self.word(node.named_children[0]))
        return (self.local(self.word(node)) or UNKNOWN) if node.type == "variable_name" else self.class_in(node)


def _for(model: str) -> str:
    """The name under which a model's policy is registered."""
    return "for-" + model.replace("\\", "-")
