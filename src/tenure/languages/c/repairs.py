"""Reword sound C and C++ that the grammars refuse. Every byte keeps its place, and every line its number."""

import re

from tenure.languages.decoding import BLANKS

_EMPTY_DEFAULT = re.compile(rb"= \{\}(?=\s*+[,)])")
_NEW_POINTERS = re.compile(rb"(new [\w:]++ ?)\*(?=\[)")
_NAMED_BLOCK = re.compile(rb'^([ \t]*+[A-Z_]++\("[^\n]{0,400}?[^\\"])[^\\"\n]"\)(?=\s*+\{)', re.MULTILINE)
_LONE_MACRO = re.compile(rb"\n[ \t]++[A-Z][A-Za-z\d]*+_[A-Z\d_]++(?=[ \t]*+\n)")
_IN_STRUCT = re.compile(
    rb"\b(?:struct|union|class)\b(?<!enum struct)(?<!enum class)[^;(){}=]{0,200}+\{[^{}]*+(?<![,=(|])\Z"
)
_LONGEST_STRUCT = 2_000

# The group of each is what the grammars have no room for.
_ATTRIBUTES = (
    re.compile(
        rb"(__(?<!\w__)(?:(?:maybe_|always_)?unused|dead2?|init|exit|user|iomem|force|must_check|always_inline|weak"
        rb"|printf(?:like)?\(\d++, ?\d++\)))(?=\s++[A-Za-z_*]|[,)])"
    ),
    re.compile(rb"(printflike(?<!\wprintflike)\(\d++, ?\d++\))"),
    *(
        re.compile(rb"(%b)(?:(?<=[\w*] %b)(?=\s++\w++\()|(?= ?\* ?\w*+\) ?\())" % (word, word))
        for word in (b"WINAPI", b"CALLBACK")
    ),
)
_TYPES_AS_ARGUMENTS = (
    re.compile(rb"_HEAD\((\w*+,)(?= \w++\)\s++\w)"),  # `TAILQ_HEAD(, job) jobs;`
    re.compile(rb", (struct)(?= \w++,)"),  # `container_of(link, struct job, next)`
    re.compile(rb"va_arg\(\w++(, [\w *]{1,80}+)(?=\))"),
)
_LOOPS = [
    re.compile(word + rb"\w{0,40}+ ?\((?>[^();]|\([^();]{0,200}+\)){0,400}+\)\n?[ \t](?=\s{0,80}+[{A-Za-z_])")
    for word in (b"FOREACH", b"foreach", b"for_each")
]
_STARTS_STATEMENT = re.compile(rb"\n[ \t]++\w*+\Z")
_IN_DIRECTIVE = re.compile(rb"#[ \t]*+\w++[ \t]++\Z")
_LONGEST_LEAD = 80
_COMMENTED_MACRO = re.compile(
    rb"#define(?>[^\n\\/]++|\\[\s\S]|/(?!\*)){1,200}+/\*.{0,200}?\*/[ \t]*+(?=\S)(?>[^\n\\]++|\\[\s\S])*+"
)
_COMMENT = re.compile(rb"/\*.{0,200}?\*/")
_OBJECTIVE_C = re.compile(
    rb"@(?<![^\n]@)(?:(?:class|protocol|import) [\w, .]++;"
    rb"|(?:interface|protocol) (?>[^@]++|@(?!(?:end|interface|protocol)\b))*+@end\b)"
)


def reworded(source: bytes, *, is_cpp: bool) -> bytes:
    # A header may be Objective-C's, whose properties and parameters would be read as global variables.
    source = _OBJECTIVE_C.sub(lambda found: found[0].translate(BLANKS), source)
    for pattern in _ATTRIBUTES if is_cpp else (*_ATTRIBUTES, *_TYPES_AS_ARGUMENTS):
        source = pattern.sub(_without_group, source)
    for pattern in () if is_cpp else _LOOPS:
        source = pattern.sub(_as_statement, source)
    source = _COMMENTED_MACRO.sub(_without_comments, source)
    if is_cpp:
        source = _NEW_POINTERS.sub(rb"\1 ", _EMPTY_DEFAULT.sub(b"= 0 ", source))
    if b"TEST_CASE" in source or b"SCENARIO" in source:  # `TEST_CASE("adds") {` becomes a call, and then a block
        source = _NAMED_BLOCK.sub(rb'\1");', source)
    return _LONE_MACRO.sub(_without_fields, source)


def _follows(lead: re.Pattern[bytes], found: re.Match[bytes]) -> bool:
    return lead.search(found.string, max(found.start() - _LONGEST_LEAD, 0), found.start()) is not None


def _without_group(found: re.Match[bytes]) -> bytes:
    if _follows(_IN_DIRECTIVE, found):  # this is where it is defined
        return found[0]
    return found.string[found.start() : found.start(1)] + found[1].translate(BLANKS)


def _as_statement(loop: re.Match[bytes]) -> bytes:
    """`LIST_FOREACH(job, &jobs, next) {` becomes a call, and then a block."""
    return loop[0][:-1] + b";" if _follows(_STARTS_STATEMENT, loop) else loop[0]


def _without_comments(macro: re.Match[bytes]) -> bytes:
    """To the grammars, a comment ends a macro, and the rest of it is code."""
    return _COMMENT.sub(lambda comment: comment[0].translate(BLANKS), macro[0])


def _without_fields(macro: re.Match[bytes]) -> bytes:
    """A macro that stands for some fields has no semicolon, and would swallow what follows."""
    at = macro.start()
    return macro[0].translate(BLANKS) if _IN_STRUCT.search(macro.string, max(at - _LONGEST_STRUCT, 0), at) else macro[0]
