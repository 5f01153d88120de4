"""Make source parse without running the preprocessor. Every byte keeps its place, and every line its number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tenure.languages.builder import MAX_NESTING
from tenure.languages.decoding import BLANKS

_LINE = rb"(?>[^\n\\/]++|\\[\s\S]|/\*[\s\S]*?(?:\*/|\Z)|/)*+"
_CONDITIONAL = re.compile(rb"^[ \t]*+#[ \t]*+(if|el|endif)\w*+(%b)" % _LINE, re.MULTILINE)
_NEVER = re.compile(rb"\s*0\s*(?:/[/*]|$)")
_NOT_CODE = re.compile(rb"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?>\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])'""")
_LONGEST_BRANCH = 2_000

_ARGUMENTS = rb"(?:\((?>[^()]|\([^()]{0,200}+\)){0,400}+\))"
_WORDS = (
    rb"API|EXPORTS?|EXTERN|PUBLIC|INLINE|CONSTEXPR\d*|NOEXCEPT|NOTHROW|NORETURN|NODISCARD"
    rb"|UNUSED|OVERRIDE|GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION|UNLOCK_FUNCTION|PRINTF_LIKE"
    rb"|FORMAT_PRINTF|ASSERT_EXCLUSIVE_LOCK|ATTRIBUTE\w*|ATTR_\w+|DEPRECATED\w*"
)
_ANNOTATION = rb"(?:[A-Z][A-Z\d_]{0,40}_)?(?:%b)\b" % _WORDS
# Each option has one group: a macro that stands where the grammar has no room for a name.
_MISPLACED = re.compile(
    rb"""
    ^(?:
        [ \t]*+\#%(line)b
        | [ \t]*+ ((?:\w{0,40}_)?(?:BEGIN|END)_(?:DECLS?|NAMESPACE\w*|EXTERN_C)|Q_OBJECT) [ \t]*$
        | ([A-Z][A-Z\d_]{2,60}+) (?=[ \t]++(?!const\b)[\w:]++[ \t*&]++\w)
    )
    | \b(?:
        (?:class|struct)[ \t]++ ([A-Z][A-Z\d_]{2,60}+%(arguments)b?) (?=\s++\w++\s*+(?:final\s*+)?[:{])
        | (?=[A-Z])(%(annotation)b%(arguments)b?) (?=\s++[A-Za-z_])
    )
    | \s (?<=[\w)]\s)(?<!return\s)(?<!else\s) \s*+ (?=[A-Z])(%(annotation)b%(arguments)b?) (?=\s*+[;{=])
    | \s (?<=\w\s)(?<!return\s) ([A-Z][A-Z\d]{0,40}+_UNUSED) (?=[,)])
    """
    % {b"line": _LINE, b"arguments": _ARGUMENTS, b"annotation": _ANNOTATION},
    re.MULTILINE | re.VERBOSE,
)
# Each of those holds one of these, which start with a known letter and so are found ten times as fast.
_SIGNS = [
    re.compile(rb"%b|BEGIN_|END_|Q_OBJECT" % _WORDS),
    re.compile(rb"\n[A-Z][A-Z\d_]{2,60}+[ \t]"),
    *(re.compile(word + rb"[ \t]++[A-Z][A-Z\d_]{2,60}+[\s(]") for word in (b"class", b"struct")),
]
# As in `SHOP_EXTERN(int) total(void)`, where the argument is the result.
_AROUND_TYPE = re.compile(rb"[A-Z\d_]{0,40}(?:API|EXPORT|EXTERN|PUBLIC|INLINE)\(([\w *]++)\)(?=\s++\w++\()")


@dataclass(slots=True)
class _Branches:
    """An `#if` that is being read."""

    start: int
    is_dead: bool
    live: list[tuple[int, int]] = field(default_factory=list)


def without_conditions(source: bytes) -> bytes:
    """Keep every branch of each `#if`, unless they only make sense one at a time. Then the first stays."""
    code, opened = bytearray(source), list[_Branches]()

    def blank(start: int, end: int) -> None:
        code[start:end] = code[start:end].translate(BLANKS)

    for line in _conditionals(source):
        blank(*line.span())
        if len(opened) > MAX_NESTING:
            break
        if line[1] == b"if":
            opened.append(_Branches(line.end(), bool(_NEVER.match(line[2]))))
        elif opened:
            branches = opened[-1]
            if branches.is_dead:
                blank(branches.start, line.start())
            else:
                branches.live.append((branches.start, line.start()))
            branches.start, branches.is_dead = line.end(), False
            if line[1] == b"endif" and len(live := opened.pop().live) > 1 and not _is_whole(code, *live[0]):
                blank(live[1][0], live[-1][1])
    return bytes(code)


def _conditionals(source: bytes) -> Iterator[re.Match[bytes]]:
    """A search for the pattern would try it at every byte."""
    at = source.find(b"#")
    while at >= 0:
        if found := _CONDITIONAL.match(source, source.rfind(b"\n", 0, at) + 1):
            yield found
        at = found.end() if found else source.find(b"\n", at)
        at = source.find(b"#", at) if at >= 0 else at


def _is_whole(code: bytearray, start: int, end: int) -> bool:
    if end - start > _LONGEST_BRANCH:
        return True
    text = _NOT_CODE.sub(b"", bytes(code[start:end])).rstrip()
    is_ended = not text or text.endswith((b";", b"}", b",")) or b"#" in text
    return is_ended and text.count(b"{") == text.count(b"}") and text.count(b"(") == text.count(b")")


def without_annotations(source: bytes) -> bytes:
    """Blank such macros as the one in `class SHOP_API Cart`."""
    lines = b"\n" + source
    return _MISPLACED.sub(_blanked, source) if any(sign.search(lines) for sign in _SIGNS) else source


def _blanked(found: re.Match[bytes]) -> bytes:
    if found.lastindex is None:
        return found[0]
    start, end = (at - found.start() for at in found.span(found.lastindex))
    macro = found[found.lastindex]
    blank = macro.translate(BLANKS)
    if (typed := _AROUND_TYPE.match(found.string, found.start(found.lastindex))) and typed.end() <= found.end():
        blank = blank[: -len(typed[1]) - 1] + typed[1] + b" "
    elif b"DEPRECATED" in macro:  # as an attribute, it stays inside its declaration
        blank = b"[[a]]" + blank[5:]
    return found[0][:start] + blank + found[0][end:]
