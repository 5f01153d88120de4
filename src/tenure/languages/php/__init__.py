"""PHP."""

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader

_CALLED_BY_PHP = """__toString __get __set __isset __unset __call __callStatic __clone __destruct __serialize
__unserialize jsonSerialize getIterator count offsetGet offsetSet offsetExists offsetUnset"""


def _is_test(path: str) -> bool:
    return "/tests/" in f"/{path}".lower() or path.startswith("test/")


_LOAD = Loader(__name__)

PHP = Language(
    name="php",
    suffixes=(".php",),
    rules=_LOAD.rules,
    read_markers=_LOAD.read_markers,
    build_files=r"composer\.json",
    read_manifest=_LOAD.read_manifest,
    usage=_LOAD.usage,
    is_test=_is_test,
    holds_tests=lambda path: path.endswith("Test.php") and _is_test(path),
    constructor="__construct",
    call_member="__invoke",
    iterator_methods=("getIterator",),
    next_methods=("current",),
    has_namespaces=True,
    special_methods=frozenset(_CALLED_BY_PHP.split()),
    support=Support(
        "PHP",
        "scoped",
        blind_spots=(
            "`__call`, `__get`, and names held in variables",
            "a name written in another case than its declaration",
            "`insteadof`",
            "the container's bindings, events, and Blade's directives",
            "middleware that a controller declares, and inherited middleware on a route that leaves any out",
            "policies that `authorizeResource` or a route's `can` calls, and `Gate::define`",
            "which guard is in use: the signed-in user is taken to be a `User`",
            "the table of a model that extends a package's class",
            "a route is listed once, with its optional parameters",
        ),
        frameworks=("Laravel", "Eloquent"),
    ),
)
