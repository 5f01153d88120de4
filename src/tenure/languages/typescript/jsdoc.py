"""The types that JavaScript states in JSDoc comments. Names, lists, promises and unions of them are understood."""

import re
from collections.abc import Callable

from tenure.model.summary import BUILTIN, IMPORT, INSTANCE, UNKNOWN, Expr, builtin, either

RESULT = "()"
OWN = ""

_TYPE = r"\{([^{}\n]{1,200})\}"
_TAG = re.compile(rf"@(param|arg|argument|returns?|type)\s+{_TYPE}[ \t]*\[?([\w$.]*)")
_IMPORTED = re.compile(r"""import\(["']([^"']+)["']\)\.([\w$]+)""")
_TYPEDEF = re.compile(rf"@typedef\s+\{{\s*{_IMPORTED.pattern}\s*\}}\s*([\w$]+)")
_IMPORT_TAG = re.compile(r"""@import\s+\{([^{}]{1,1000})\}\s+from\s+["']([^"'\n]+)["']""")
_CONTAINER = re.compile(r"(Array|Promise|Set|Iterable)\.?<(.+)>")
_NAME = re.compile(r"[\w$.]+")


def stated_types(comment: str, lookup: Callable[[str], Expr]) -> dict[str, Expr]:
    """By parameter's name, or `RESULT`, or `OWN` for `@type`. `lookup` gives what a dotted name means."""
    found = {}
    for tag, written, name in _TAG.findall(comment):
        found[OWN if tag == "type" else RESULT if tag.startswith("return") else name] = _type(written, lookup)
    return found


def imported_types(source: str) -> dict[str, Expr]:
    """The types that a file imports in comments alone."""
    found: dict[str, Expr] = {alias: (IMPORT, module, name) for module, name, alias in _TYPEDEF.findall(source)}
    for listed, module in _IMPORT_TAG.findall(source):
        for words in filter(None, map(_NAME.findall, listed.split(","))):
            found[words[-1]] = (IMPORT, module, words[0])
    return found


def _type(written: str, lookup: Callable[[str], Expr]) -> Expr:
    written = written.strip(" ?!=")
    if container := _CONTAINER.fullmatch(written):
        inner = _type(container[2], lookup)
        return UNKNOWN if inner == UNKNOWN else builtin(container[1], inner)
    if "|" in written:
        return either(*[_type(option, lookup) for option in written.split("|")])
    if written.endswith("[]"):
        return _type(f"Array<{written[:-2]}>", lookup)
    if imported := _IMPORTED.fullmatch(written):
        return (INSTANCE, (IMPORT, imported[1], imported[2]), ())
    target = lookup(written) if _NAME.fullmatch(written) else UNKNOWN
    return UNKNOWN if target == UNKNOWN or target[0] == BUILTIN else (INSTANCE, target, ())
