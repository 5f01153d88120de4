"""Includes and macros."""

import re
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, parts, words
from tenure.languages.c import HEADERS
from tenure.languages.c.declarations import CDeclarations
from tenure.languages.c.names import GLOBAL
from tenure.languages.walker.declarations import Parameter, Signature
from tenure.languages.walker.scopes import Scope, first
from tenure.model.summary import UNKNOWN, Expr

_CALLED = re.compile(rb'"(?>\\.|[^"\\])*+"?|/\*[\s\S]*?(?:\*/|\Z)|(?<![\w.>:#])(?<!# )([A-Za-z_]\w*+)\s*+\(')
_KEYWORDS = words("if for while switch return sizeof defined typeof decltype void int char __attribute__ __declspec")
_STANDARD = words(
    """assert malloc calloc realloc free printf fprintf sprintf snprintf vsnprintf strdup strcasecmp strncasecmp
    memcpy memmove memset strlen open close read write lseek stat fstat unlink access fopen fileno isatty getcwd chdir
    socket connect bind accept send recv poll getsockopt setsockopt getaddrinfo freeaddrinfo gai_strerror alloca
    strerror isnan isinf va_copy offsetof errno NULL bool true false inline"""
)
"""A header that redefines one of these does so for some platform, and most callers mean the library's."""


class CDirectives(CDeclarations):
    def __init__(self, out: Builder, *, is_cpp: bool, is_header: bool) -> None:
        super().__init__(out, is_cpp=is_cpp, is_header=is_header)
        self.handlers |= {
            **dict.fromkeys(("preproc_def", "preproc_function_def"), self._define),
            "preproc_include": self._include,
        }

    def _include(self, node: Node) -> Expr:
        """The specifier keeps its opening `"` or `<`."""
        written = self.word(node.child_by_field_name("path") or node).strip()
        if len(written) > 2 and written[0] in '"<':
            self.imports(node, specifier := written[:-1])
            if specifier.startswith('"') and not specifier.endswith(HEADERS):  # its `static` names become this file's
                self.see_all_of(specifier)
        return UNKNOWN

    def _define(self, node: Node) -> Expr:
        place, value = node.child_by_field_name("name") or node, node.child_by_field_name("value")
        listed, name = node.child_by_field_name("parameters"), self.word(place)
        if not (value or listed) or b"deprecated" in self.source[node.start_byte : node.end_byte].lower():
            return UNKNOWN
        # A macro knows no scope.
        before, self.scope, self.namespace = (self.scope, self.namespace), Scope(), GLOBAL
        is_public = self.is_header and name not in _STANDARD
        if listed:
            names = [self.word(each) for each in parts(listed)]
            signature = partial(Signature, [*map(Parameter, names), Parameter("...", is_rest=True)])
            calls = partial(self._calls_in, value, {name, *names})
            self.declare_function(node, place, signature, value, is_public=is_public, before_body=calls)
        else:
            self.declare_field(node, place, lambda: UNKNOWN, None, is_public=is_public)
        self.scope, self.namespace = before
        return UNKNOWN

    def _calls_in(self, body: Node | None, hidden: set[str]) -> None:
        """The grammar leaves a macro's body as text."""
        if body is None:
            return
        at, line = body.start_byte, line_of(body)
        for found in _CALLED.finditer(self.source, at, body.end_byte):
            if found[1] and (name := found[1].decode()) not in hidden and name not in _KEYWORDS:
                at, line = found.start(), line + self.source.count(b"\n", at, found.start())
                self.out.use("calls", self.scope.owner, line, first(*self.outermost(name)))
