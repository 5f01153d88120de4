"""Parse TypeScript and JavaScript, and read the small things off their nodes."""

import re
from collections.abc import Set
from functools import cache, partial

from tree_sitter import Language, Node

from tenure.languages.builder import MAX_SIGNATURE, parts, text
from tenure.languages.parsing import parse_once, parsed, with_text

TYPED_DIALECTS = (".ts", ".tsx", ".mts", ".cts")
FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})

# Valid TypeScript that the grammar rejects, and what to put in its place. Every line and offset is kept.
_MENDS = (
    (re.compile(rb"(?<=[<,\s])(?:in out|in|out)(?= [A-Z]\w*(?: extends | = |,|>))"), b" "),
    (re.compile(rb"(?<=export )type(?= \*)"), b" "),
    # import("module").Type<T> and <typeof import("module")>
    (re.compile(rb"""\bimport\(["'][^"'\n]{1,200}["']\)(?=\s*>|\.[A-Z])"""), b"_"),
    # The type arguments in styled.div<Props>`...`
    (re.compile(rb"(?<=[\w)])<(?![/=])(?>=>|[^<>`]|<[^<>`]{0,80}+>){1,300}+>(?=`)"), b" "),
)
# A generic call signature needs a semicolon after the member before it.
_GENERIC_SIGNATURE = re.compile(rb"[ \t](?=<(?:\n|[A-Z]\w*(?: extends | = |, |>\()))")
_ENDS_MEMBER = re.compile(rb"""(?:[\w\])}'"]|(?<!=)>)$""")
# Nor does it take `R&D` in JSX. Elsewhere, one operator does as well as another.
_AMPERSAND = re.compile(rb"(?<=[^&\s])&(?=[A-Za-z]\w*+(?!;))")
_NO_MODIFIERS = frozenset[str]()
_DOC_MARGIN = re.compile(r"(?m)^[ \t]*\*+ ?")
_DOC_TAG = re.compile(r"(?m)^[ \t]*@(?!deprecated)")
_DOC_LEAD = re.compile(r"(?m)^[ \t]*@(?:description|desc|summary|file|fileoverview|module)\b")
_BEFORE_CLOSING = re.compile(r",? (?=[)\]])|, (?=>)")
_COMMENT = re.compile(r"(?s)/\*.*?\*/|\s//[^\n]*")


@cache
def _grammar(dialect: str) -> Language:
    if dialect not in TYPED_DIALECTS:
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    import tree_sitter_typescript

    is_tsx = dialect == ".tsx"
    return Language(tree_sitter_typescript.language_tsx() if is_tsx else tree_sitter_typescript.language_typescript())


def parse(source: bytes, dialect: str) -> Node:
    grammar = _grammar(dialect)
    tree = parse_once(grammar, source)
    if not tree.root_node.has_error:
        return with_text(tree, source)
    mended = source if dialect.endswith("ts") else _AMPERSAND.sub(b"+", source)
    if dialect in TYPED_DIALECTS:
        for pattern, filler in _MENDS:
            mended = pattern.sub(partial(_filled, filler), mended)
        mended = _GENERIC_SIGNATURE.sub(_separator, mended)
    return with_text(tree, source) if mended == source else parsed(grammar, mended)


def _filled(filler: bytes, found: re.Match[bytes]) -> bytes:
    return re.sub(rb".", filler, found[0])


def _separator(found: re.Match[bytes]) -> bytes:
    *above, own = found.string[max(0, found.start() - 3000) : found.start()].split(b"\n")
    code = (line for line in map(bytes.strip, reversed(above)) if line and not line.startswith((b"//", b"/*", b"*")))
    return b";" if not own.strip() and _ENDS_MEMBER.search(next(code, b"")[-2:]) else found[0]


def first_part(node: Node | None) -> Node | None:
    found = node.named_child(0) if node is not None and node.named_child_count else None
    return next(iter(parts(node)), None) if found is not None and found.is_extra else found


def unwrapped(node: Node) -> Node:
    """An expression without its brackets and casts."""
    while node.type in WRAPPERS and (inner := first_part(node)):
        node = inner
    return node


def string_value(node: Node | None) -> str | None:
    """The content of a string, or of a template with no substitutions, with its escapes as written."""
    if node is None or node.type not in ("string", "template_string"):
        return None
    written = text(node)
    return None if written[:1] == "`" and "${" in written else written[1:-1]


def property_name(node: Node) -> str:
    """The name of a member. A computed one is spelled with its brackets, such as `[Symbol.iterator]`."""
    kind = node.type
    if kind == "computed_property_name":
        return string_value(first_part(node)) or "".join(text(node)[:80].split())
    return text(node)[1:-1] if kind == "string" else text(node)


def keyed(name: str) -> str:
    """A member's name as entries spell it. In a key, `#` marks a local."""
    return name.replace("#", "%")


def modifiers(node: Node, name: Node | None) -> Set[str]:
    """The keywords before a definition's name, such as `static`, `async` and `get`."""
    if name is not None and name.start_byte == node.start_byte:
        return _NO_MODIFIERS
    end = name.start_byte if name else node.end_byte
    return {child.type for child in node.children if child.start_byte < end}


def signature(source: bytes, start: int, end: int) -> str:
    """A header on one line, as it would be written there."""
    header = source[start : min(end, start + MAX_SIGNATURE * 8)].decode(errors="ignore")
    if "\n" in header:
        header = " ".join(_COMMENT.sub("", header).split())
        header = _BEFORE_CLOSING.sub("", header).replace("( ", "(").replace("< ", "<")
    return header.rstrip(" ;,")


def comment_before(source: bytes, root: Node, node: Node) -> str:
    """The JSDoc comment that stands right before a node."""
    start = max(0, node.start_byte - 120)
    before = source[start : node.start_byte].rstrip()
    if not before.endswith(b"*/"):
        return ""
    end = start + len(before)
    comment = root.descendant_for_byte_range(end - 1, end)
    return text(comment) if comment and source.startswith(b"/**", comment.start_byte) else ""


def description(comment: str) -> str:
    """What a JSDoc comment says before its tags."""
    if not comment:
        return ""
    words = _DOC_LEAD.sub("", _DOC_MARGIN.sub("", comment[3:-2][:4000]))
    return _DOC_TAG.split(words, maxsplit=1)[0]
