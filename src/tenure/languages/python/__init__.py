"""Python."""

from tenure.languages.headers import without_type_arguments
from tenure.languages.language import Language, Rules, Support
from tenure.languages.loader import Loader
from tenure.model.regex import regex

REQUIREMENTS = r"(?:[\w.-]*[-_.])?requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.(?:txt|in)"
_TEST_FILE = regex(r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$")
_TEST_SUPPORT = regex(r"(^|/)(tests/|conftest\.py$)|^(test|testing)/")
_CALL_NOTHING = ("", "object", "Generic", "Protocol", "ABC", "NamedTuple", "TypedDict")


def _rules() -> Rules:
    from tenure.languages.python import rules

    return rules


def _written_bases(signature: str) -> list[str]:
    listed = without_type_arguments(signature).partition("(")[2].rpartition(")")[0]
    bases = [base.strip() for base in listed.split(",") if "=" not in base]
    return [base for base in bases if base.rpartition(".")[2] not in _CALL_NOTHING]


_LOAD = Loader(__name__)

PYTHON = Language(
    name="python",
    suffixes=(".py", ".pyi"),
    rules=_rules,
    read_calls=lambda content: _LOAD.module("signatures").Source(content),
    read_markers=lambda content, dialect: _LOAD.module("markers").Source(content),
    marker_words=(b"deprecat", b"removedin"),
    build_files=rf"pyproject\.toml|setup\.cfg|setup\.py|Pipfile|tox\.ini|manage\.py|{REQUIREMENTS}",
    read_manifest=_LOAD.read_manifest,
    offers=_LOAD.offers,
    usage=_LOAD.usage,
    is_test=lambda path: bool(_TEST_FILE.search(path) or _TEST_SUPPORT.search(path)),
    holds_tests=lambda path: bool(_TEST_FILE.search(path)),
    constructor="__init__",
    call_member="__call__",
    iterator_methods=("__iter__", "__aiter__"),
    next_methods=("__next__", "__anext__"),
    front_files=("__init__",),
    written_bases=_written_bases,
    private_prefix="_",
    package_files=("pyproject.toml", "setup.py"),
    configures=lambda name: name == "pyproject.toml",
    prelude_modules=frozenset(
        {
            "asyncio",
            "builtins",
            "collections",
            "collections.abc",
            "contextlib",
            "copy",
            "dataclasses",
            "functools",
            "itertools",
            "queue",
            "typing",
            "typing_extensions",
            "weakref",
        }
    ),
    support=Support(
        "Python",
        "typed",
        blind_spots=(
            "members that appear at run time: metaclasses, `__getattr__`, `setattr`",
            "operators, iteration and `with` as calls of special methods",
        ),
        frameworks=("FastAPI", "Starlette", "Flask", "Django", "SQLAlchemy", "SQLModel", "Alembic"),
    ),
)
