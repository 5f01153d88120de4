"""Vue and Svelte files: their scripts, in place, and the names that their markup uses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tenure.languages.decoding import BLANKS

_OPENING = re.compile(rb"""<!--|<(script|style|template|svelte:head)(?=[\s>])((?>"[^"]*+"|'[^']*+'|[^<>"'])*+)>""")
_TEMPLATE_TAG = re.compile(rb"<(/?)template(?=[\s>])(?:[^<>]*+(?<=/)(>))?")
_LANGUAGE = re.compile(rb"""\blang\s*=\s*["']?(tsx|ts|typescript)\b""")

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<([A-Z][\w.]*|[a-z]\w*[-.][\w.-]+)")
_VUE_CODE = re.compile(
    r"""\{\{((?>[^{}]|\{[^{}]*+\})*+)\}\}|(?<=\s)(?:[:@#]|v-)[^\s=<>"']*+\s*=\s*(?:"([^"]*+)"|'([^']*+)')"""
    r"""|\sref="(\w+)"|\bv-bind\(([^()]*+)\)"""
)
_VUE_IMPLIED = re.compile(r"\s(v-[\w-]++)|\s:([\w-]++)(?=[\s/>])")
_VUE_LOCALS = re.compile(
    r"""v-for\s*=\s*["']([^"']{1,200}?)\s(?:in|of)\s|(?:\s#|v-slot|slot-scope)[\w:.-]*+="([^"]*+)"""
)
_SVELTE_IMPLIED = re.compile(
    r"\s(?:use|transition|in|out|animate):([\w$.]++)|\s(?:bind|class|style):([\w$]++)(?![=|-])"
)
_SVELTE_LOCALS = re.compile(
    r"\{#each\s[^\n]{1,200}?\sas\s([^(\n}]{1,200})|\{(?:#await\s[^{}]{1,200}?\s|:)(?:then|catch)\s([^}]{1,200})"
    r"|\{@const\s([^=]{1,200})=|\slet:(\w+)|\{#snippet\s([^}]{1,200})"
)
_ARROW_LOCALS = re.compile(r"(?:\(([^()]{1,200}+)\)|(?<![\w$])([\w$]++))\s*=>")
_BRACE = re.compile(r"[{}]")
_WORD = re.compile(r"[\w$]+")
# Strings come first, so that the words in them are passed over. A key is a name between `{` or `,` and `:`.
_NAME = re.compile(
    r"""'[^'\n]*+'|"[^"\n]*+"|[`}][^`{}]*+(?=`|(?<=\$)\{)|^[#:/@]\w+|[{,]\s*+[\w$]++\s*+:|\.\.\."""
    r"|(?<![\w$])(?<![^.]\.)([A-Za-z_$][\w$]*+(?:[?!]?\.[\w$]++){0,8})(\s*\()?"
)


class Component(NamedTuple):
    """A file in two layers. In each, the other's bytes are spaces, so every line and offset is the file's own."""

    script: bytes
    dialect: str
    markup: bytes


class Mention(NamedTuple):
    name: str
    """It may be dotted."""
    offset: int
    is_called: bool


def split(source: bytes) -> Component:
    script, markup, dialect, at = bytearray(source.translate(BLANKS)), bytearray(source), ".js", 0
    is_balanced = True
    while found := _OPENING.search(source, at):
        start = found.end()
        if found[1] == b"template":
            closed = _template_end(source, found.start()) if is_balanced else 0
            at, is_balanced = closed or start, bool(closed)
            continue
        end = source.find(b"</" + found[1] if found[1] else b"-->", start)
        at = end = len(source) if end < 0 else end
        if found[1] == b"script" and b"json" not in found[2]:
            script[start:end], markup[start:end] = source[start:end], script[start:end]
            script[found.start()] = ord(";")  # the script before this one may end without
            if language := _LANGUAGE.search(found[2]):
                dialect = ".tsx" if language[1] == b"tsx" or dialect == ".tsx" else ".ts"
    return Component(bytes(script), dialect, bytes(markup))


def _template_end(source: bytes, start: int) -> int:
    """0 if it is never closed."""
    depth = 0
    for tag in _TEMPLATE_TAG.finditer(source, start):
        depth += -1 if tag[1] else not tag[2]
        if depth <= 0:
            return tag.end()
    return 0


def mentions(markup: str, suffix: str) -> list[Mention]:
    """The names in the markup, less those that it declares itself, anywhere."""
    markup = _COMMENT.sub(lambda comment: " " * len(comment[0]), markup)
    found = [
        Mention(_camel(tag[1]) if "." in tag[1] else _pascal(tag[1]), tag.start(), True)
        for tag in _TAG.finditer(markup)
    ]
    if suffix == ".vue":
        spans = [code.span(code.lastindex or 0) for code in _VUE_CODE.finditer(markup)]
        implied, declaring = _VUE_IMPLIED, _VUE_LOCALS
    else:
        spans, implied, declaring = list(_braced(markup.partition("\n<style")[0])), _SVELTE_IMPLIED, _SVELTE_LOCALS
    found += [Mention(_camel(each[each.lastindex or 0]), each.end() - 1, False) for each in implied.finditer(markup)]
    local = {word for each in declaring.finditer(markup) for word in _WORD.findall(each[each.lastindex or 0])}
    for start, end in spans:
        code = markup[start:end]
        own = {word for arrow in _ARROW_LOCALS.finditer(code) for word in _WORD.findall(arrow[0])}
        for name in _NAME.finditer(code):
            if name[1] and (dotted := re.sub("[?!]", "", name[1])).partition(".")[0] not in own:
                found.append(Mention(dotted, start + name.start(), bool(name[2])))
    return sorted((each for each in found if each.name.partition(".")[0] not in local), key=lambda each: each.offset)


def _braced(markup: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for brace in _BRACE.finditer(markup):
        if brace[0] == "{":
            start, depth = start if depth else brace.end(), depth + 1
        elif depth and not (depth := depth - 1):
            yield start, brace.start()


def _camel(name: str) -> str:
    first, *rest = name.split("-")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)


def _pascal(name: str) -> str:
    return name[0].upper() + _camel(name)[1:]
