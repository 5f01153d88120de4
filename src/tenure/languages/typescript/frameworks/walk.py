"""The walk over a whole file, with the frameworks looking on."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, text
from tenure.languages.prisma.models import table_of_client_member
from tenure.languages.sql.statements import HOLE, QUERY_WORDS, query_marks
from tenure.languages.typescript import EXPORT
from tenure.languages.typescript.exports import Exports
from tenure.languages.typescript.frameworks import clients, inertia, nest, places, routers
from tenure.languages.typescript.frameworks.site import option, paths, pieces
from tenure.languages.typescript.scopes import Slot
from tenure.model import marks
from tenure.model.marks import ANY
from tenure.model.summary import IMPORT, INSTANCE, MEMBER, NAME, PLACED, PRIMITIVE, UNKNOWN, Expr, either

_READS = "findMany findFirst findUnique findFirstOrThrow findUniqueOrThrow aggregate groupBy count"
_WRITES = "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany"
_PRISMA = dict.fromkeys(_READS.split(), "reads") | dict.fromkeys(_WRITES.split(), "writes")
_EVERYDAY_NAMES = ("create", "update", "delete", "count")
_CLIENT = re.compile(r"(?i)(prisma\w*|db|tx|trx|client|database)[!?()]*\s*\.\s*\w+$")
_QUERY = re.compile(rb"""(?i)["'`]\s*\(?(?:%b)\s""" % QUERY_WORDS.encode())


class Walk(Exports):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self._routers = routers.Routers(self)
        self._clients = clients.Clients(self)
        self.offers_arguments = self.offers_arguments or self._routers.are_imported
        self._query_end = 0
        if _QUERY.search(out.source):
            for kind in ("string", "template_string", "binary_expression"):
                self._look_for_queries(kind)

    def walk(self) -> None:
        super().walk()
        # Whether these are routes of Next.js depends on where the file is.
        served = [(method, method, places.HANDLER) for method in marks.METHODS]
        for name, method, place in (*served, ("default", ANY, places.API), ("default", "GET", places.PAGE)):
            if name in self.exported:
                mark = marks.route(UNKNOWN, (method,), (PLACED, place), (NAME, EXPORT + name), is_sure=True)
                self.out.mark("", line_of(self.exported[name]), mark)

    def in_markup(self, name: str) -> Expr | None:
        """What a name means in a component's markup, if that is not what it means in the scripts."""
        return None

    def seen_in_markup(self, value: Expr) -> Expr:
        """What the markup takes members from, where a script's variable only wraps that."""
        return value

    def named_type(self, node: Node) -> Expr:
        """The type of a router or an HTTP client says nothing about which one it is, so its value is left to say."""
        value = super().named_type(node)
        is_router = self._routers.are_imported and value[0] == INSTANCE and routers.is_router_type(value[1])
        return UNKNOWN if is_router or clients.is_client_type(value) else value

    def stored(self, name: str, source: Node | None, value: Expr) -> Expr:
        return self._clients.stored(name, source, value) if source else value

    def assigning(self, target: Node, source: Node) -> None:
        self._clients.assigned(target, source)

    def constant(self, node: Node) -> Expr:
        """A path that is put together from other constants."""
        is_path = any(isinstance(piece, str) and piece.startswith("/") for piece in pieces(node))
        return paths(self, node)[0] if is_path else PRIMITIVE

    def class_(self, node: Node, slot: Slot) -> Expr:
        value = super().class_(node, slot)
        holder = self.holder_of(value)
        if holder is not None and node.type != "interface_declaration":
            nest.controller(self, node, slot.whole or node, holder)
        return value

    def calling(self, node: Node, function: Node, name: str, written: list[Node]) -> None:
        if name in routers.METHODS and (receiver := function.child_by_field_name("object")):
            self._routers.name_handler(node, receiver, name, written)

    def called(self, node: Node, function: Node, name: str, made: Expr, written: list[Node], value: Expr) -> Expr:
        callee = made[1]
        if callee[0] in (IMPORT, MEMBER) and self._routers.are_imported and routers.makes_router(callee):
            return either(value, self._routers.new(node))
        if name == "setGlobalPrefix" and written:
            nest.global_prefix(self, written[0])
        elif name in _PRISMA:
            self._prisma(function, name, written)
        if name in routers.METHODS and callee[0] in (MEMBER, IMPORT):
            receiver = function.child_by_field_name("object")
            router = self._routers.called(node, receiver, made, written) if receiver else None
            if router is not None and (self._routers.are_imported or name == "basePath"):
                return either(self.share(value), router)
        if self._clients.has_inertia and inertia.makes_form(callee):
            value = inertia.form(self)
        if written:
            self._clients.called(function, name, made, written)
            if self._clients.sets_base and (client := self._clients.made(written[0])) != UNKNOWN:
                return either(value, client)
        return value

    def _prisma(self, function: Node, operation: str, written: list[Node]) -> None:
        """`client.order.create(...)`. It counts only if a schema of the project has that model."""
        delegate = function.child_by_field_name("object")
        model = delegate.child_by_field_name("property") if delegate else None
        if delegate is None or model is None:
            return
        has_query = written and any(option(written[0], key) for key in ("data", "where"))
        if operation not in _EVERYDAY_NAMES or has_query or _CLIENT.search(text(delegate)[-80:]):
            mark = marks.access(_PRISMA[operation], table_of_client_member(text(model)))
            self.out.mark(self.frame.owner, line_of(model), mark)

    def _look_for_queries(self, kind: str) -> None:
        plain = self.fillers[kind]

        def look(node: Node, slot: Slot) -> Expr:
            if node.start_byte >= self._query_end and _QUERY.match(self.out.source, node.start_byte):
                found = pieces(node)
                if found and isinstance(found[0], str):
                    self._query_end = node.end_byte
                    for mark in query_marks("".join([piece if isinstance(piece, str) else HOLE for piece in found])):
                        self.out.mark(self.frame.owner, line_of(node), mark)
            return plain(node, slot)

        self.fillers[kind] = look
