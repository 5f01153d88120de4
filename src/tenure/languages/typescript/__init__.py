"""TypeScript and JavaScript."""

from tenure.languages.language import Language, Rules, Support
from tenure.languages.loader import Loader
from tenure.model.regex import regex

EXPORT = "export "
CONSTRUCTOR = "constructor"
CALL_SIGNATURE = "<call>"
INDEX_SIGNATURE = "<index>"
"""The method that stands for `object[key]`."""
COMPONENTS = (".vue", ".svelte")
"""Files of markup with scripts in it."""

_TEST_FOLDER = regex(r"(^|/)(__tests__|tests?|e2e)/")
_SUPPORT = regex(r"(^|/)(_*(fixtures|mocks|helpers|support|utils?|setup)_*)[/.]|\.d\.[cm]?ts$")
_NAMED_AS_TEST = regex(r"[._-](test|spec|cy|test-d)\.[cm]?[jt]sx?$")
_CONFIGURATION = regex(r"package\.json|[tj]sconfig.*\.json")


def _rules() -> Rules:
    from tenure.languages.typescript import rules

    return rules


def _holds_tests(path: str) -> bool:
    """Mocha and Node run whatever is in a test folder; other runners go by the file's name."""
    if _NAMED_AS_TEST.search(path) or path in ("test.js", "test.ts"):
        return True
    if path.endswith(COMPONENTS):
        return False
    folder = _TEST_FOLDER.search(path)
    return folder is not None and not _SUPPORT.search(path, folder.end() - 1)


_LOAD = Loader(__name__)

TYPESCRIPT = Language(
    name="typescript",
    suffixes=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", *COMPONENTS),
    rules=_rules,
    read_markers=lambda content, dialect: _LOAD.module("markers").Source(content, dialect),
    build_files=r"package\.json",
    read_manifest=_LOAD.read_manifest,
    offers=_LOAD.offers,
    usage=_LOAD.usage,
    is_test=lambda path: _holds_tests(path) or bool(_TEST_FOLDER.search(path)) or "__mocks__/" in path,
    holds_tests=_holds_tests,
    constructor=CONSTRUCTOR,
    call_member=CALL_SIGNATURE,
    iterator_methods=("[Symbol.iterator]", "[Symbol.asyncIterator]"),
    front_files=("index",),
    export_prefix=EXPORT,
    prelude_modules=frozenset({"react"}),
    package_files=("package.json",),
    configures=lambda name: bool(_CONFIGURATION.fullmatch(name)),
    support=Support(
        "TypeScript and JavaScript",
        "typed",
        blind_spots=(
            "proxies",
            "globals shared between script files, `declare global` and `declare module`",
            "narrowing by `typeof` or a discriminant, after which every side of a union gets an edge",
            "in Vue and Svelte, components that are registered globally or imported by the build, and Pug templates",
            "in Vue's options, what comes from `mixins`, `extends`, `inject` or `mapActions` and its like is a guess",
            "an alias that only webpack sets, or that a plugin or the project's own function computes for Vite",
            "requests to a route by its name, as with Ziggy's `route()`, and in markup, as with Inertia's `<Link>`",
        ),
        frameworks=("Express", "Hono", "NestJS", "Next.js", "Prisma"),
    ),
)
