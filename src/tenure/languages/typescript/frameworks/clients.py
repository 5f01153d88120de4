"""The HTTP requests that a file makes: through `fetch`, a library, the project's own wrapper or a generated client."""

import re
from functools import cached_property, lru_cache

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.typescript.frameworks import inertia
from tenure.languages.typescript.frameworks.addresses import address, carrier, may_be_address, options_of
from tenure.languages.typescript.frameworks.site import origin, pieces
from tenure.languages.typescript.scopes import Scopes
from tenure.languages.typescript.syntax import FUNCTIONS, string_value, unwrapped
from tenure.model import marks
from tenure.model.marks import ADDRESS, METHODS
from tenure.model.summary import (
    DEFINITION,
    IMPORT,
    INSTANCE,
    JOINED,
    MEMBER,
    NAME,
    SHARED,
    SHARED_AS,
    TEXT,
    UNKNOWN,
    Expr,
    either,
)

_VERBS = {spelled: method for method in METHODS for spelled in (method, method.lower())}
_VERBS |= {"del": "DELETE", "getJSON": "GET", "postForm": "POST", "putForm": "PUT", "patchForm": "PATCH"}
_LIBRARY = re.compile(r"(npm:)?(axios|redaxios|ky(-universal)?|got|superagent|ofetch|undici|(node|cross)-fetch)")
_CLIENT_TYPES = ("AxiosInstance", "KyInstance", "Got", "$Fetch")
_FETCHERS = {"fetch": "", "$fetch": "", "useFetch": "", "useLazyFetch": "", "ajax": ""}
_FETCHERS |= {"useSWR": "GET", "EventSource": "GET", "sendBeacon": "POST"}
_SENDER = re.compile(r"(?i)fetch|request|axios|http|api|ajax|client$|instance$|^(ky|got|agent|\$|jquery)$")
_VERB_IN_NAME = re.compile(r"(?:^|(?<=[a-z])(?=[A-Z]))(?i:(get|post|put|patch|delete))(?![a-z])")
_TARGETS = ("string", "template_string", "binary_expression", "identifier", "member_expression")
_TARGETS_TOO = ("new_expression", "call_expression")
_BASE_KEYS = ("baseURL", "baseUrl", "prefixUrl")
_PLAIN_OPTIONS = frozenset({"headers", "signal", "params", "query", "searchParams", "credentials", "cache"})
_AXIOS_DEFAULT = "axios baseURL"
_UNKNOWN_BASE = "{base}"
_OTHER_HOST = re.compile(rb"https?://(?!localhost|127\.)\w")
_AS_BASE = re.compile(rb"""(?i)(?:url|base|host|endpoint)\b[^\n"'`]*[=:|?] *$""")
_STATED_METHOD = re.compile(rb"""method: ["'](\w+)["']""")
_METHOD_WITHIN = 1500


def is_client_type(value: Expr) -> bool:
    return value[0] == INSTANCE and value[1][0] == IMPORT and origin(value[1])[1] in _CLIENT_TYPES


class Clients:
    def __init__(self, walker: Scopes) -> None:
        self._walker = walker
        source = walker.out.source
        self.sets_base = any(key.encode() in source for key in _BASE_KEYS)
        self.has_inertia = b"inertia" in source
        self._has_options = b"url" in source or b"method" in source

    def stored(self, name: str, source: Node, value: Expr) -> Expr:
        """The value of a variable, field or property, with the address that it may be."""
        walker, source = self._walker, unwrapped(source)
        if name == "localVarPath":  # OpenAPI Generator's axios client states the method a few lines further down
            stated = _STATED_METHOD.search(walker.out.source, source.end_byte, source.end_byte + _METHOD_WITHIN)
            if stated:
                self._mark(source, stated[1].decode().upper(), UNKNOWN, UNKNOWN, _UNKNOWN_BASE)
        if (source.type == "string" and value[0] == TEXT and value[1]) or not may_be_address(walker.out.source, source):
            return value
        return either(value, carrier(walker, address(walker, source)))

    def assigned(self, target: Node, source: Node) -> None:
        if self.sets_base and target.text == b"axios.defaults.baseURL":
            self._walker.out.bind(SHARED_AS + _AXIOS_DEFAULT, address(self._walker, source))

    def made(self, given: Node | None) -> Expr:
        """The client that a call makes, if its first argument holds a base address."""
        if given is not None and given.type == "call_expression":  # createClient(createConfig({ baseUrl }))
            given = next(iter(parts(given.child_by_field_name("arguments"))), None)
        options = options_of(given)
        base = next((options[key] for key in _BASE_KEYS if key in options), None)
        if base is None or "url" in options:
            return UNKNOWN
        value = address(self._walker, base)
        self._walker.out.bind(ADDRESS, (JOINED, value, (TEXT, "/{path}")))
        return carrier(self._walker, value)

    def called(self, function: Node, name: str, made: Expr, written: list[Node]) -> None:
        first, last, kind = written[0], written[-1], written[0].type
        if self._has_options:
            # In `request(settings, { url })` the object is the request. In `post(path, { url })` it is the body.
            is_second = len(written) == 2 and name not in _VERBS and kind in ("identifier", "member_expression")
            holder = last if is_second and last.type == "object" and name not in _FETCHERS else first
            if holder.type == "object" and self._described(function, name, made, holder):
                return
        if kind not in _TARGETS and not (kind in _TARGETS_TOO and name in _FETCHERS):
            return
        package = origin(made[1])[0]
        is_own = made[1][0] == DEFINITION
        is_library = (name in _FETCHERS and not is_own) or bool(package and _is_library(package))
        if self.has_inertia:
            is_library = is_library or inertia.is_visit(made[1])
            made = (made[0], inertia.unsubscribed(self._walker, made[1]), *made[2:])
        method = _VERBS.get(name) or _FETCHERS.get(name, "")
        if kind == "string" and len(written) > 1 and (stated := _VERBS.get(self._walker.word(first)[1:-1])):
            self._direct(function, made, stated, written[1], written, is_sure=name == "open")
        elif is_library or method or _is_sender(name) or (made[1][0] in (IMPORT, NAME) and self._is_rooted(first)):
            in_name = None if is_library or method else _VERB_IN_NAME.search(name)
            given = written[1] if written[1:] else None
            method = method or (in_name[1].upper() if in_name else _method(given, may_be_body=not is_library))
            self._direct(function, made, method, first, written, is_sure=is_library)

    def _direct(
        self, function: Node, made: Expr, method: str, target: Node, written: list[Node], *, is_sure: bool
    ) -> None:
        """`send(address, ...)`"""
        walker, callee, found = self._walker, made[1], pieces(target)
        sender = text(function.child_by_field_name("object") or function)[-60:].rpartition(".")[2]
        otherwise = "/" if is_sure else f"{{{sender}}}" if _is_sender(sender) and callee[0] != DEFINITION else ""
        has_text = any(isinstance(piece, str) for piece in found)
        if not is_sure and (written[-1].type in FUNCTIONS or not (otherwise or has_text)):
            return
        if is_sure and any(not isinstance(piece, str) for piece in found):
            walker.out.bind(ADDRESS, address(walker, target))
        base = self._base(options_of(written[-1]) if self.sets_base else {}, callee)
        last = made[2][-1] if len(made[2]) > 1 and not is_sure else UNKNOWN
        self._mark(target, method, base, callee, otherwise, last)

    def _described(self, function: Node, name: str, made: Expr, holder: Node) -> bool:
        """`send({ url, method })`, which is how generated clients are written."""
        written = self._walker.word(holder)
        options = options_of(holder) if "url" in written or "method" in written else {}
        target = options.get("url") or (options.get("path") if "method" in options and _is_sender(name) else None)
        if target is None or "handler" in options or "responses" in options:
            return False
        stated = _method(holder)
        if name not in _VERBS and not (stated and "method" in options) and not _is_sender(name):
            return False
        self._mark(target, _VERBS.get(name, stated), self._base(options, made[1]), made[1], _UNKNOWN_BASE)
        return True

    def _is_rooted(self, node: Node) -> bool:
        return self._walker.out.source.startswith(b"/", node.start_byte + 1)

    def _base(self, options: dict[str, Node], callee: Expr) -> Expr:
        """The request's own, or that of the client which is called, or whose method is."""
        for key in _BASE_KEYS:
            if key in options:
                return address(self._walker, options[key])
        if origin(callee)[0] == "axios":
            return (SHARED, _AXIOS_DEFAULT)
        return (MEMBER, either(callee, callee[1]) if callee[0] == MEMBER else callee, ADDRESS)

    def _mark(self, target: Node, method: str, base: Expr, callee: Expr, otherwise: str, last: Expr = UNKNOWN) -> None:
        walker = self._walker
        mark = marks.request(method, address(walker, target), base, callee, last, otherwise, self._is_foreign)
        walker.out.mark(walker.frame.owner, line_of(target), mark)

    @cached_property
    def _is_foreign(self) -> bool:
        source = self._walker.out.source
        starts = (found.start() for found in _OTHER_HOST.finditer(source))
        return any(_AS_BASE.search(source, max(start - 60, 0), start - 1) for start in starts)


@lru_cache(4096)
def _is_library(package: str) -> bool:
    return bool(_LIBRARY.fullmatch(package))


@lru_cache(4096)
def _is_sender(name: str) -> bool:
    return bool(_SENDER.search(name))


def _method(node: Node | None, *, may_be_body: bool = False) -> str:
    """The method that a request's options state. Empty if they may state any."""
    if node is None:
        return "GET"
    options = options_of(unwrapped(node))
    stated = options.get("method") or options.get("type")
    if stated is None:
        is_plain = options.keys() <= _PLAIN_OPTIONS if may_be_body else "..." not in options
        return "GET" if unwrapped(node).type == "object" and is_plain else ""
    word = (string_value(unwrapped(stated)) or text(stated).partition(".")[2]).upper()
    return word if word in METHODS else ""
