"""Reword sound Kotlin that the grammar refuses or misreads. Every line keeps its number."""

import re

from tenure.languages.decoding import BLANKS
from tenure.model.regex import regex

_OUTER_ANNOTATION = re.compile(rb"\n@(?!file:)")
_BROKEN_HEADER = re.compile(
    rb"(class(?<!\wclass)[ \t]+\w+(?:<[^\n]{1,300}>)?)"
    rb"((?>\s*+(?:@[\w.]+(?:\([^()]{0,300}\))?|public|private|protected|internal|actual)){0,8}+\s*+constructor\()"
)

_MODIFIERS = (
    rb"abstract|crossinline|dynamic|external|final|infix|inline|internal|lateinit|noinline|open|override|private"
    rb"|protected|public|sealed|suspend(?![ ]?\()|tailrec|vararg|where"
)
_STRING = rb'''(?:""".*?(?:"{3,}|\Z)|"(?>\\.|[^"\\\n])*+"?)'''
_ANNOTATION = rb"@[\w.]++(?:\((?>[^()]|\([^()]{0,200}+\)){0,400}+\))?\s++(?://[^\n]*+\s++)?"
# A group's name says what is done to it. An option with no group is passed over.
_REFUSED = regex(
    rb"""
    //[^\n]*+ | /\*.*?(?:\*/|\Z) | '(?:\\.|[^'\\\n])' | %(string)b
    | (?P<dollars>(?<!\$)\$++%(string)b)
    | (?P<name>
        \b(?:%(modifiers)b)(?=[ ]?[-.?=,:)(\[{])
        | (?<=\}[ ])[gs]et(?=[ ](?!\(\))[\w(])
        | \b(?:private|public|internal)(?=!!|\s++\})
        | (?<=\s)(?:in|as|by|else|where|get|set)[\d_]
        | (?<=\s)(?:[gs]et(?:[.?]|[ ]=) | get\((?!\)) | set\((?=[^(),\n]{1,200}+,))
    )
    | (?P<field>^[ \t]++va[lr][ ][^\n=]{1,300}+\n[ \t]++field(?::[^\n=]{1,300}+|[ ])(?==))
    | ^[ \t]*+(?:!?is[ ][\w.<>*?, ]{1,200}? | [A-Z][\w.]*+ | null)[ ](?P<guard>if)\b
    | (?P<blank>
        (?<=\s)else[ ]if(?=[ ][\w!])
        | \bcontext\(\w++:[^\n]{1,400}?\)(?=\s++[a-z@])
        | (?>%(annotation)b){1,8}+(?=(?:\w++[ ])?[gs]et[\s(])
        | (?<=:[ ])@\w++(?=[ ]\([\w<>]{0,100}+\.?\()
        | (?<=\w)\?(?=::)
        | ,(?=\s++>)
    )
    | (?P<empty>\[\])
    | (?<=[^\s{;,])(?<!->)(?P<end>[ ])(?=\})
    """
    % {b"string": _STRING, b"modifiers": _MODIFIERS, b"annotation": _ANNOTATION},
    re.MULTILINE | re.VERBOSE | re.DOTALL,
)


def with_whole_headers(source: bytes) -> bytes:
    """Formatters put a primary constructor on a line of its own."""
    return _BROKEN_HEADER.sub(_joined, source)


def with_annotated_declarations(source: bytes) -> bytes:
    """Unless a modifier comes first, `@Path("a") class A {}` may be read as an expression, and with no error."""
    return _OUTER_ANNOTATION.sub(b"\nfinal @", b"\n" + source)[1:]


def _joined(found: re.Match[bytes]) -> bytes:
    breaks = b"\n" * found[2].count(b"\n")
    return found[1] + b" " + b" ".join(found[2].split()) + breaks if breaks else found[0]


def reworded(source: bytes) -> bytes:
    """For the parser alone. Every byte keeps its place, so that names are still read from the source."""
    return _REFUSED.sub(_reworded, source)


def _reworded(found: re.Match[bytes]) -> bytes:
    written = found[0]
    match found.lastgroup:
        case "name":  # `open(file)`, `in1.close()`
            return b"x" + written[1:]
        case "dollars":  # `$$"${price}"`
            return written.replace(b"$", b" ")
        case "guard":  # `is Order if it.isPaid ->` becomes two conditions
            return written[:-2] + b", "
        case "field":  # a backing field's value becomes that of its property
            at = written.rindex(b"\n")
            return written[:at] + written[at:].translate(BLANKS)
        case "blank":  # a context parameter, the annotation of an accessor or of a type in brackets
            return written.translate(BLANKS)
        case "empty":  # `@Constraint(validatedBy = [])`
            return b"0 "
        case "end":  # `companion object { const val MOST = 9 }`
            return b";"
    return written
