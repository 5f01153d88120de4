"""Java."""

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader
from tenure.model.regex import regex

CONSTRUCTOR = "<init>"
CALL = "<call>"
"""The one abstract method of an interface that a lambda can stand for."""

_IN_PRELUDE = """java.lang java.lang.ref java.util java.util.concurrent java.util.concurrent.atomic java.util.function
java.util.stream jakarta.persistence javax.persistence org.hibernate org.springframework.data.domain
org.springframework.data.repository org.springframework.data.jpa.repository"""
PRELUDE_MODULES = frozenset(f"jvm:{package}/" for package in _IN_PRELUDE.split())

SPECIAL_METHODS = frozenset({"equals", "hashCode", "toString", "compareTo", "compare", "iterator", "close", "run"})

_TEST_FOLDER = regex(r"(^|/)(src/(test|it|\w+Test|testFixtures)|tests?)/")
_SOURCE_FOLDER = regex(r"src/(main|\w+Main)/")
_NAMED_AS_TEST = regex(r"(^|/)(Test[A-Z]\w*|\w+(Tests?|IT|ITCase|TestCase|Spec))\.(java|kt)$")


def is_test(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path)) and not _SOURCE_FOLDER.search(path)


def holds_tests(path: str) -> bool:
    """Maven's plugins run the classes that are named so, with JUnit or with TestNG."""
    return bool(_NAMED_AS_TEST.search(path)) and is_test(path)


_LOAD = Loader(__name__)

JAVA = Language(
    name="java",
    suffixes=(".java",),
    rules=_LOAD.rules,
    is_test=is_test,
    holds_tests=holds_tests,
    constructor=CONSTRUCTOR,
    call_member=CALL,
    iterator_methods=("iterator`0",),
    special_methods=SPECIAL_METHODS,
    prelude_modules=PRELUDE_MODULES,
    read_markers=_LOAD.read_markers,
    build_files=r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?",
    read_manifest=_LOAD.read_manifest,
    usage=_LOAD.usage,
    has_namespaces=True,
    file_name_suffix="Kt",
    is_static=True,
    support=Support(
        "Java",
        "typed",
        blind_spots=(
            "reflection",
            "generated members, except Lombok's accessors and builders",
            "what a library returns, except the collections, streams and futures of the JDK",
            "cascades from one entity to another",
            "routes made by functions, and a prefix set in configuration",
        ),
        frameworks=("Spring MVC", "JAX-RS", "JPA", "Spring Data"),
    ),
)
