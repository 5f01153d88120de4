"""C#."""

import re

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader

CONSTRUCTOR = "<init>"
PROJECT_SUFFIX = ".csproj"
SHARED_PROPERTIES = "Directory.Build.props"
_SHARED_FILES = (SHARED_PROPERTIES, "Directory.Build.targets")

_TEST_FOLDER = r"(^|/)((?i:tests?|specs)|[^/]*(Tests|Specs|\.Test|\.tests?|UnitTest))(\.\w+)?/"
# Runners go by attributes, and a test class may be called anything. So it is the helpers that are told by name.
_SUPPORT = (
    r"(^|/)(\w*(Support|Helpers|Builders|Fakes|Mocks|Stubs|Fixtures|Properties|TestData)/|(Fake|Mock|Stub|Dummy)[A-Z])"
    r"|(Usings|AssemblyInfo|Program|Startup|Builder|Factory|Fixture|Helpers?|Extensions|Base)\.cs$"
)


def _is_test(path: str) -> bool:
    return bool(re.search(_TEST_FOLDER, path))


def _holds_tests(path: str) -> bool:
    return path.endswith("Tests.cs") or (_is_test(path) and (path.endswith("Test.cs") or not re.search(_SUPPORT, path)))


_LOAD = Loader(__name__)

CSHARP = Language(
    name="csharp",
    suffixes=(".cs",),
    rules=_LOAD.rules,
    is_test=lambda path: _is_test(path) or path.endswith("Tests.cs"),
    holds_tests=_holds_tests,
    has_inline_tests=True,
    constructor=CONSTRUCTOR,
    call_member="Invoke`",
    iterator_methods=("GetEnumerator`0",),
    configures=lambda name: name.endswith(PROJECT_SUFFIX) or name in _SHARED_FILES,
    read_markers=_LOAD.read_markers,
    marker_words=(b"obsolete", b"deprecat"),
    has_namespaces=True,
    projects=lambda: _LOAD.module("references"),
    has_parts=True,
    is_static=True,
    build_files=r"[^/]+\.(?:csproj|slnx?)|Directory\.Packages\.props",
    read_manifest=_LOAD.read_manifest,
    usage=_LOAD.usage,
    support=Support(
        "C#",
        "typed",
        blind_spots=(
            "reflection and `dynamic`",
            "Razor, XAML and what source generators write",
            "operators and implicit conversions",
            "rows that are updated only by change tracking, or read only through a navigation property",
            "a test file that only its attributes show: what its set-up uses, and that it is no part of the product",
            "a name that is written with its namespace may reach a project that is not referred to",
            "`new()` as the argument of a constructor",
            "an inherited action is listed though an override hides it or gives it another route",
            "the project's own route attribute on a partial class, or on a method without the verb in its name",
            "a route is listed once, with its optional parameters",
        ),
        frameworks=("ASP.NET Core", "Entity Framework", "MediatR"),
    ),
)
