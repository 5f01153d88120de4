"""C and C++. They are one language here, since they share headers and call each other."""

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader
from tenure.model.regex import regex

CONSTRUCTOR = "<init>"
DESTRUCTOR = "<destructor>"
HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp")

_TEST_FOLDER = regex(r"(^|/)(tests?|unit_?tests?)/")
_NAMED_AS_TEST = regex(r"(^|/)(tests?([_-][\w-]+)?|[\w-]+([_-](unit)?tests?|Tests?))\.\w+$")
_SUPPORT = regex(r"(util|helper|common|support|harness)s?\.\w+$")


def _is_test(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _NAMED_AS_TEST.search(path))


_LOAD = Loader(__name__)

C_AND_CPP = Language(
    name="c-cpp",
    suffixes=(".c", ".cc", ".cpp", ".cxx", *HEADERS),
    rules=_LOAD.rules,
    read_markers=lambda content, dialect: _LOAD.module("rules").reader(content, dialect).marked(content),
    build_files=r"CMakeLists\.txt|meson\.build",
    read_manifest=_LOAD.read_manifest,
    usage=_LOAD.usage,
    is_test=_is_test,
    holds_tests=lambda path: _is_test(path) and not path.endswith(HEADERS) and not _SUPPORT.search(path),
    constructor=CONSTRUCTOR,
    call_member="operator()`",
    has_namespaces=True,
    has_parts=True,
    has_prototypes=True,
    is_static=True,
    special_methods=frozenset(
        [DESTRUCTOR, "begin", "end", "what"]
        + [f"operator{sign}" for sign in ("", "()", "[]", "->", "=", "==", "!=", "<", "<<", "*", "+", "-", "++", "+=")]
    ),
    support=Support(
        "C and C++",
        "scoped",
        blind_spots=(
            "macros are not expanded, so the definitions and namespaces that they make are missed",
            "`#if` is not weighed, so a call reaches each twin",
            "a call through a function pointer reaches only the field or the variable",
            "operators, implicit conversions and argument-dependent lookup",
            "members of a template's parameter",
            "Objective-C in a header: its classes are passed over, and its blocks and `NS_ENUM`s may be misread",
        ),
    ),
)
