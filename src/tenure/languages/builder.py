"""Collect one file's summary. Every language's extractor writes through this."""

import re
from hashlib import blake2b
from typing import Any

from tree_sitter import Node

from tenure.model.marks import MARK
from tenure.model.summary import (
    CALLS_OF,
    DEFINITION,
    EITHER,
    EXTENDS,
    HANDS_ON,
    IS_CLASS,
    IS_INTERFACE,
    MAX_ARGUMENTS,
    MEMBER,
    METHODS,
    NAME,
    ROUTER,
    STARS,
    TEXT,
    UNKNOWN,
    Declared,
    Entry,
    Expr,
    Shape,
    Summary,
    Use,
    either,
)

MAX_NESTING = 200
"""Syntax nested deeper than this is left out."""
MAX_SIGNATURE = 240
MAX_DOC = 300
_MAX_OPTIONS = 64

_LAYOUT = b" \t\r\n\f\\,;"
_BLANK = ord(" ")
_MORE_COMMENTS = {start: re.compile(rb"(?>\s*+%b(?!\[)[^\r\n]*+)*+" % start) for start in (b"//", b"#")}
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def text(node: Node) -> str:
    return (node.text or b"").decode()


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments and stray tokens."""
    if node is None or not (count := node.named_child_count):
        return []
    # Listing children makes an object for each bracket and comma too, and keeps them all as long as the parent.
    if count == 1 and (only := node.named_child(0)):
        return [] if only.is_extra else [only]
    children = node.named_children
    for each in children:  # few lists hold any, and this is twice as fast as filtering every one
        if each.is_extra:
            return [part for part in children if not part.is_extra]
    return children


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def child(node: Node | None, *types: str) -> Node | None:
    """The first child of one of these types, for grammars that name few of a node's children."""
    for each in node.children if node else ():
        if each.type in types:
            return each
    return None


def by_type(node: Node | None) -> dict[str, Node]:
    """The first child of each type, for a caller that would ask `child` several times."""
    return {each.type: each for each in reversed(node.children)} if node else {}


def first_child(node: Node) -> Node:
    """As `children[0]`, without making an object for each of the others."""
    return node.child(0) or node


def last_child(node: Node) -> Node:
    return node.child(node.child_count - 1) or node


def first_part(node: Node) -> Node | None:
    return node.named_child(0) if node.named_child_count else None


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def one_line(written: str, limit: int) -> str:
    joined = " ".join(written[: limit * 8].split())
    return joined if len(joined) <= limit else joined[: limit - 1] + "…"


def first_paragraph(doc: str) -> str:
    return one_line(_PARAGRAPH_BREAK.split(doc.strip(), maxsplit=1)[0], MAX_DOC) if doc else ""


def setting(value: Any) -> Entry:
    """The entry of a configuration file that `Tree.setting` reads back. The value is plain data."""
    return ((TEXT, value), "", None)


class Builder:
    def __init__(self, source: bytes, root: Node, comment_starts: tuple[bytes, ...]) -> None:
        self.source = source
        self.doc = ""
        """The file's own documentation."""
        self.problem = _first_error(root)
        self._root = root
        self._code = bytearray(source).replace(b"'", b'"')  # the source, less what fingerprints ignore
        self._declared: dict[str, tuple[str, Node, Node, str, str]] = {}
        self._forward: set[str] = set()
        self._more_spans: dict[str, list[Node]] = {}
        self._values: dict[str, Expr] = {}
        """The first that was bound to each key; empty if it has only been defined."""
        self._more_values: dict[str, list[Expr]] = {}
        self._symbols: dict[str, str] = {}
        self._shapes: dict[str, Shape] = {}
        self._taken: dict[str, int] = {}
        self._uses: list[Use] = []
        self._routers: dict[int | None, Expr] = {}
        self._mentioned: set[tuple[str, Expr]] = set()
        for start in comment_starts:
            self._ignore_comments(start)

    def declare(self, name: str, kind: str, name_node: Node, whole: Node, signature: str = "", doc: str = "") -> None:
        """Add a symbol. Definitions that share a name are one symbol, placed at the first that is no mere variable."""
        earlier = self._declared.get(name)
        is_data = kind in ("variable", "field")
        if earlier and name in self._forward:
            self._forward.remove(name)
            self._more_spans.setdefault(name, []).append(earlier[2])
            doc = doc or earlier[4]
            earlier = None
        if earlier is None or (earlier[0] in ("variable", "field") and not is_data):
            header = one_line(signature, MAX_SIGNATURE)
            self._declared[name] = (kind, name_node, whole, header, doc and first_paragraph(doc))
        elif not is_data:
            self._more_spans.setdefault(name, []).append(whole)

    def is_declared(self, name: str) -> bool:
        return name in self._declared

    def forward(self, name: str, whole: Node) -> None:
        """Say that `whole` only announced a symbol. The next definition of that name takes its place."""
        if self._declared[name][2] == whole:
            self._forward.add(name)

    def unique(self, key: str) -> str:
        """`key` the first time, then `key~2` and so on."""
        count = self._taken[key] = self._taken.get(key, 0) + 1
        return key if count == 1 else f"{key}~{count}"

    def bind(self, key: str, value: Expr, symbol: str = "") -> Expr:
        """Add to what `key` may hold, and return the expression that reads it."""
        if not self._values.get(key):
            self._values[key] = value
        elif key in self._more_values:
            self._more_values[key].append(value)
        else:
            self._more_values[key] = [value]
        if symbol:
            self._symbols[key] = symbol
        return (NAME, key)

    def is_bound(self, key: str) -> bool:
        return key in self._values

    def value_of(self, read: Expr) -> Expr:
        """What has so far been bound to a name. Any other expression is its own value."""
        if read[0] != NAME:
            return read
        return either(self._values.get(read[1]) or UNKNOWN, *self._more_values.get(read[1], ()))

    def define(self, key: str, shape: Shape, symbol: str = "") -> Expr:
        """Give `key` a shape, and return the expression for that function, class or alias. Bind it to name it."""
        if len(shape.parameters) > MAX_ARGUMENTS:
            shape = shape._replace(parameters=shape.parameters[:MAX_ARGUMENTS], typed=shape.typed[:MAX_ARGUMENTS])
        self._shapes[key] = shape
        self._values.setdefault(key, ())
        if symbol:
            self._symbols[key] = symbol
        return (DEFINITION, key)

    def use(self, kind: str, owner: str, line: int, target: Expr) -> None:
        self._uses.append((kind, owner, line, target))

    def mention(self, owner: str, node: Node, target: Expr) -> None:
        """A `references` use. Only a symbol's first mention of each thing is kept."""
        seen = len(self._mentioned)
        self._mentioned.add((owner, target))
        if len(self._mentioned) > seen:
            self._uses.append(("references", owner, node.start_point[0] + 1, target))

    def call_site(self, name: str, call: Expr) -> None:
        """Offer a call's arguments to the untyped parameters of whatever it calls. `name` is the callee's own name,
        or empty if it is whatever a variable holds."""
        for argument in [*call[2], *[value for _, value in call[3]]] if call[3] else call[2]:
            if argument[0] != TEXT and argument != UNKNOWN:
                self.bind(CALLS_OF + name, call)
                return

    def subclass(self, base_name: str, key: str) -> None:
        self.bind(EXTENDS + base_name, (DEFINITION, key))

    def mark(self, owner: str, line: int, mark: Expr) -> None:
        """Say something about a route or a table: see `model.marks`."""
        self._uses.append((MARK, owner, line, mark))

    def router(self, scope: str, shared_by: int | None = None) -> Expr:
        """A new router, or the one that was made for the same syntax node id."""
        if shared_by is None or shared_by not in self._routers:
            self._routers[shared_by] = (ROUTER, self.unique(f"{scope}<router>"))
        return self._routers[shared_by]

    def too_deep(self, node: Node) -> None:
        self.problem = self.problem or f"nested more than {MAX_NESTING} deep at line {line_of(node)}"

    def ignore(self, start: int, end: int) -> None:
        """Keep these bytes out of fingerprints: a formatter may add or drop them."""
        self._code[start:end] = b" " * (end - start)

    def ignore_ends(self, node: Node) -> None:
        """Keep a node's brackets or quotes out of fingerprints."""
        first, last = node.start_byte, node.end_byte - 1
        if first < last:
            self._code[first] = self._code[last] = _BLANK

    def end_block(self, block: Node) -> None:
        """Make the end of a block count in fingerprints, where only indentation shows it."""
        last = block.end_byte - 1
        while last > block.start_byte and self._code[last] in _LAYOUT:
            last -= 1
        if last >= block.start_byte:
            self._code[last] = 128 + (self._code[last] + 1) % 128

    def finish(self, builtin_names: frozenset[str] = frozenset()) -> Summary:
        """The summary. Uses of the `builtin_names` that the file does not shadow are dropped, to keep it small."""
        self._note_handed_on()
        entries = self._entries()
        plain = frozenset() if STARS in entries else builtin_names.difference(entries)
        uses = []
        for use in self._uses:
            root = use[3]
            while root[0] == MEMBER:
                root = root[1]
            if root[0] != TEXT and not (root[0] == NAME and root[1] in plain):
                uses.append(use)
        lines = self.source.count(b"\n") + (not self.source.endswith(b"\n"))
        symbols: list[Declared] = [("", "file", 1, 1, lines, "", first_paragraph(self.doc), _hash(self._code))]
        return Summary(symbols + self._declarations(), entries, uses, self.problem)

    def _entries(self) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        shapes, symbols, values = self._shapes, self._symbols, self._values
        for key, more in self._more_values.items():
            values[key] = either(values[key], *more)
        for key, value in values.items():
            if len(value) > _MAX_OPTIONS and value[0] == EITHER and not key.startswith((STARS, EXTENDS)):
                value = value[:_MAX_OPTIONS]
            if key not in shapes:
                entries[key] = (value, symbols.get(key, ""), None)
                continue
            shape = shapes[key]
            if shape.flags & IS_CLASS and self._declared.get(symbols.get(key, ""), ("",))[0] == "interface":
                shape = shape._replace(flags=shape.flags | IS_INTERFACE)
            if shape.members:
                entries[key + METHODS] = setting(shape.members)
                shape = shape._replace(members=())
            entries[key] = (value or UNKNOWN, symbols.get(key, ""), shape[:])
        return entries

    def _note_handed_on(self) -> None:
        defined = {key.rpartition(".")[2] for key in self._shapes} if CALLS_OF in self._values else set()
        for kind, _, _, target in self._uses if defined else ():
            if kind == "references" and target[0] in (NAME, MEMBER, DEFINITION):
                name = target[-1].rpartition(".")[2]
                if name in defined:
                    self._values[HANDS_ON + name.partition("~")[0]] = UNKNOWN

    def _declarations(self) -> list[Declared]:
        found: list[Declared] = []
        for name, (kind, place, whole, signature, doc) in self._declared.items():
            start, end, name_end = whole.start_byte, whole.end_byte, place.end_byte
            code = self._code[start : place.start_byte] + self._code[name_end if name_end > start else start : end]
            for other in self._more_spans.get(name, ()):
                code += self._code[other.start_byte : other.end_byte]
            line, first, last = place.start_point[0] + 1, whole.start_point[0] + 1, whole.end_point[0] + 1
            found.append((name, kind, line, first, last, signature, doc, _hash(code)))
        return found

    def _ignore_comments(self, start: bytes) -> None:
        # Far cheaper than a query, which would visit every node.
        at, more = self.source.find(start), _MORE_COMMENTS.get(start)
        while at >= 0:
            node = self._root.descendant_for_byte_range(at, at + 1)
            if node is not None and node.type.endswith("comment"):
                # Finding a node in a long run of comments takes as long as the run, so the run is taken at once.
                run = more.match(self.source, node.end_byte) if more else None
                end = run.end() if run else node.end_byte
                self.ignore(node.start_byte, end)
                at = max(at, end - 1)
            at = self.source.find(start, at + 1)


def _hash(code: bytearray) -> str:
    return blake2b(code.translate(None, _LAYOUT), digest_size=8).hexdigest()


def _first_error(node: Node) -> str:
    if not node.has_error:
        return ""
    while not node.is_error and (inner := next((each for each in node.children if each.has_error), None)):
        node = inner
    return f"syntax error at line {line_of(node)}"
