"""Go."""

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader

CALL = "<call>"
"""What calling a value of a named function type runs."""

_CALLED_BY_THE_LIBRARY = """ServeHTTP RoundTrip Error Unwrap Is As String GoString Format Read Write Close Flush Len
Less Swap Push Pop MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalYAML UnmarshalYAML Scan Value TableName"""

_LOAD = Loader(__name__)

GO = Language(
    name="go",
    suffixes=(".go",),
    rules=_LOAD.rules,
    read_markers=_LOAD.read_markers,
    build_files=r"go\.(?:mod|work)",
    read_manifest=_LOAD.read_manifest,
    offers=_LOAD.offers,
    usage=_LOAD.usage,
    is_test=lambda path: path.endswith("_test.go") or "/testdata/" in f"/{path}",
    holds_tests=lambda path: path.endswith("_test.go") and "/testdata/" not in f"/{path}",
    call_member=CALL,
    prelude_modules=frozenset({"iter", "maps", "slices", "sync/atomic"}),
    package_files=("go.mod",),
    configures=lambda name: name in ("go.mod", "go.work"),
    has_namespaces=True,
    has_parts=True,
    is_static=True,
    embeds=True,
    special_methods=frozenset(_CALLED_BY_THE_LIBRARY.split()),
    run_on_load=("init", "TestMain"),
    support=Support(
        "Go",
        "typed",
        blind_spots=(
            "build tags are not weighed, so a call reaches each twin",
            "a function that is passed or stored is a reference, and calling the field or parameter does not reach it",
            "calls through an outside interface, such as `io.Writer`",
            "methods of an interface that has no name",
            "a router that is handed to a helper which mounts it is listed without that prefix",
            "imports in a project with no go.mod",
            "the deprecation of a whole package, or of a group of constants",
            "reflection, cgo and assembly",
        ),
        frameworks=("net/http", "gin", "chi", "GORM"),
    ),
)
