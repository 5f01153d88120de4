"""Swift."""

import re
from importlib import import_module

from tenure.languages.language import Language, Support

CONSTRUCTOR = "init"
NAMESPACE = "swift:/"
"""All modules declare their names here. Of several with one name, the nearest is meant."""


def _holds_tests(path: str) -> bool:
    return bool(re.search(r"(Tests?|Spec)(\+\w+)?\.swift$", path)) and (_in_tests(path) or "Tests." in path)


def _in_tests(path: str) -> bool:
    return bool(re.search(r"(^|/)([^/]*Tests|tests?)/", path))


SWIFT = Language(
    name="swift",
    suffixes=(".swift",),
    rules=lambda: import_module(f"{__name__}.rules").RULES,
    is_test=lambda path: _in_tests(path) or _holds_tests(path),
    holds_tests=_holds_tests,
    constructor=CONSTRUCTOR,
    call_member="callAsFunction`",
    iterator_methods=("makeIterator`0",),
    next_methods=("next`0",),
    read_markers=lambda content, dialect: import_module(f"{__name__}.rules").RULES.marked(content),
    has_namespaces=True,
    has_parts=True,
    is_static=True,
    special_methods=frozenset(("body", "deinit", "description", "encode", "hash", "subscript", "==", "<")),
    build_files=r"Package\.swift",
    read_manifest=lambda folder: import_module(f"{__name__}.manifest").read_manifest(folder),
    usage=lambda: import_module(f"{__name__}.usage").USAGE,
    support=Support(
        "Swift",
        "scoped",
        blind_spots=(
            "macros, key paths and Objective-C selectors",
            "a protocol's default method in another file than its requirement, which gets the calls",
            "operators and subscripts as calls",
            "associated types, and the `where` clause of an extension",
            "which module a file is in: of two types with one name, the nearer is taken",
        ),
    ),
)
