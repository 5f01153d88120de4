"""Kotlin. It shares Java's namespaces, so that each calls the other."""

from tenure.languages.java import CALL, CONSTRUCTOR, PRELUDE_MODULES, SPECIAL_METHODS, holds_tests, is_test
from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader

_LOAD = Loader(__name__)

KOTLIN = Language(
    name="kotlin",
    suffixes=(".kt", ".kts"),
    rules=_LOAD.rules,
    is_test=is_test,
    holds_tests=holds_tests,
    constructor=CONSTRUCTOR,
    call_member=CALL,
    iterator_methods=("iterator`0",),
    special_methods=SPECIAL_METHODS | {"invoke", "get", "set", "contains", "plus", "minus", "getValue", "setValue"},
    prelude_modules=PRELUDE_MODULES,
    read_markers=_LOAD.read_markers,
    usage=_LOAD.usage,
    has_namespaces=True,
    file_name_suffix="Kt",
    is_static=True,
    support=Support(
        "Kotlin",
        "scoped",
        blind_spots=(
            "operators, destructuring and delegated properties",
            "what a companion object inherits",
            "the receiver of a lambda that is given to a library",
            "from Java, a file that `@file:JvmName` renames",
        ),
        frameworks=("Spring MVC", "JAX-RS", "JPA", "Spring Data"),
    ),
)
