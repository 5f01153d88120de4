"""Ruby."""

from tenure.languages.language import Language, Support
from tenure.languages.loader import Loader

_CALLED_BY_RUBY = """to_s to_str to_a to_h to_proc to_json as_json to_param inspect each hash eql? == <=> call
method_missing respond_to_missing? included extended inherited prepended initialize_copy"""


def _is_test(path: str) -> bool:
    above = f"/{path}".partition("/lib/")[0].partition("/app/")[0] + "/"  # lib/rack/test/ is a part of a library
    return "/test/" in above or "/spec/" in above or path.endswith("_spec.rb")


def _holds_tests(path: str) -> bool:
    name = path.rpartition("/")[2]
    is_named = name.endswith(("_spec.rb", "_test.rb")) or name.startswith(("test_", "spec_"))
    return is_named and not name.endswith(("_helper.rb", "_helpers.rb")) and _is_test(path)


_LOAD = Loader(__name__)

RUBY = Language(
    name="ruby",
    suffixes=(".rb", ".rake"),
    rules=_LOAD.rules,
    read_markers=_LOAD.read_markers,
    build_files=r"Gemfile|[^/]+\.gemspec",
    read_manifest=_LOAD.read_manifest,
    usage=_LOAD.usage,
    is_test=_is_test,
    holds_tests=_holds_tests,
    constructor="initialize",
    call_member="<new>",  # `new` calls its receiver, which may be a query
    has_namespaces=True,
    has_parts=True,
    has_class_side=True,
    has_prepended=True,
    special_methods=frozenset(_CALLED_BY_RUBY.split()),
    support=Support(
        "Ruby",
        "scoped",
        blind_spots=(
            "`method_missing`, and `send` or `define_method` with a computed name",
            "operators such as `+` and `[]`",
            "`prepend` outside the body of its class, as in `Order.prepend(Audit)`, or in `class << self`",
            "blocks that run with another `self`",
            "filters that are blocks or have a computed `only` or `except`, and those of actions with no route",
            "a filter that the project's own class method skips still counts, but for `allow_unauthenticated_access`",
            "ERB and other templates",
        ),
        frameworks=("Rails", "Active Record"),
    ),
)
