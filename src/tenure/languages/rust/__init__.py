"""Rust."""

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader
from tenure.model.regex import regex

MANIFEST = "Cargo.toml"

_TEST = regex(r"(^|/)(tests/|(\w+_)?tests?\.rs$)")
_SUPPORT = regex(r"(^|/)tests/(.*/)?(common|support|helpers?|utils?|macros|fixtures|ui|\w+_utils?)(/|\.rs$)")
_CALLED_BY_THE_LANGUAGE = """fmt drop deref deref_mut from try_from from_str default clone eq cmp partial_cmp hash next
into_iter from_iter extend index index_mut add sub mul div neg not as_ref borrow source poll read write flush serialize
deserialize into_response from_request from_request_parts"""

_LOAD = Loader(__name__)

RUST = Language(
    name="rust",
    suffixes=(".rs",),
    rules=_LOAD.rules,
    read_markers=_LOAD.read_markers,
    build_files=r"Cargo\.toml",
    read_manifest=_LOAD.read_manifest,
    offers=_LOAD.offers,
    usage=_LOAD.usage,
    is_test=lambda path: bool(_TEST.search(path)),
    holds_tests=lambda path: bool(_TEST.search(path)) and not _SUPPORT.search(path),
    has_inline_tests=True,
    package_files=(MANIFEST,),
    front_files=("mod", "lib", "main"),
    configures=lambda name: name == MANIFEST,
    has_namespaces=True,
    has_parts=True,
    is_static=True,
    special_methods=frozenset(_CALLED_BY_THE_LANGUAGE.split()),
    support=Support(
        "Rust",
        "typed",
        blind_spots=(
            "what macros generate or call",
            "operators, `into`, `Drop` and the project's own `Deref`",
            "methods of an `impl` for a type parameter, a primitive or an outside type",
            "a type that only a later line settles, as after `Vec::new()`",
            "`cfg` is not weighed, so a call reaches each twin",
            "a router that is nested and assigned again inside a branch gives its prefix to the routes added later too",
        ),
        frameworks=("axum", "sqlx"),
    ),
)
