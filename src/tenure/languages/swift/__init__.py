"""Swift."""

import re

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader

CONSTRUCTOR = "init"
NAMESPACE = "swift:/"
"""All modules declare their names here. Of several with one name, the nearest is meant."""


def _holds_tests(path: str) -> bool:
    return bool(re.search(r"(Tests?|Spec)(\+\w+)?\.swift$", path)) and (_in_tests(path) or "Tests." in path)


def _in_tests(path: str) -> bool:
    return bool(re.search(r"(^|/)([^/]*Tests|tests?)/", path))


_LOAD = Loader(__name__)

SWIFT = Language(
    name="swift",
    suffixes=(".swift",),
    rules=_LOAD.rules,
    is_test=lambda path: _in_tests(path) or _holds_tests(path),
    holds_tests=_holds_tests,
    has_inline_tests=True,
    constructor=CONSTRUCTOR,
    call_member="callAsFunction`",
    iterator_methods=("makeIterator`0",),
    next_methods=("next`0",),
    read_markers=_LOAD.read_markers,
    has_namespaces=True,
    has_parts=True,
    is_static=True,
    special_methods=frozenset(("body", "deinit", "description", "encode", "hash", "subscript", "==", "<")),
    build_files=r"Package\.swift",
    read_manifest=_LOAD.read_manifest,
    offers=_LOAD.offers,
    usage=_LOAD.usage,
    support=Support(
        "Swift",
        "scoped",
        blind_spots=(
            "macros, key paths and Objective-C selectors",
            "a protocol's default method in another file than its requirement, which gets the calls",
            "operators and subscripts as calls",
            "associated types, and the `where` clause of an extension",
            "which module a file is in: of two types with one name, the nearer is taken",
            "a test file that only its code shows: what its set-up uses, and that it is no part of the product",
        ),
    ),
)
