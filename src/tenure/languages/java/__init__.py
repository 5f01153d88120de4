"""Java."""

import re
from importlib import import_module

from tenure.languages.language import Language, Support

CONSTRUCTOR = "<init>"
CALL = "<call>"
"""The one abstract method of an interface that a lambda can stand for."""

_TEST_FOLDER = re.compile(r"(^|/)(src/(test|it|\w+Test|testFixtures)|tests?)/")
_NAMED_AS_TEST = re.compile(r"(^|/)(Test[A-Z]\w*|\w+(Tests?|IT|TestCase))\.java$")

JAVA = Language(
    name="java",
    suffixes=(".java",),
    rules=lambda: import_module(f"{__name__}.rules").RULES,
    is_test=lambda path: bool(_TEST_FOLDER.search(path)) and "src/main/" not in path,
    holds_tests=lambda path: bool(_NAMED_AS_TEST.search(path)),
    constructor=CONSTRUCTOR,
    call_member=CALL,
    iterator_methods=("iterator`0",),
    prelude_modules=frozenset(f"jvm:java.{name}/" for name in ("lang", "util", "util.function", "util.stream")),
    has_namespaces=True,
    is_static=True,
    support=Support(
        "Java",
        "typed",
        blind_spots=("reflection", "members that annotation processors generate"),
    ),
)
