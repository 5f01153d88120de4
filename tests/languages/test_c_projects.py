"""What the conformance suite does not ask of C and C++: prototypes, attributes, Meson and directives."""

import pytest

from tenure import Tenure
from tenure.graph import open_graph
from tenure.languages.c import C_AND_CPP
from tenure.languages.c.preprocessor import without_annotations, without_conditions
from tenure.languages.manifests import read_manifests
from tenure.repo.project import find_project


def test_a_name_means_the_definition(repo):
    repo.write(
        {
            "cart.h": "/// Adds up.\nint total(void);\n",
            "cart.cc": "class Cart {\n  // Empties it.\n  void clear();\n};\nvoid Cart::clear() {}\nint total() {}\n",
            "main.c": "#include <time.h>\nint main(void) { return total(); }\n",
            "till.hh": "struct Till { void open(); };",
            "till.cc": "void Till::open() {}\nvoid shift(Till till) { till.open(); }",
            "util/time.h": "",
        }
    )
    assert "main.c::main" in [each.id for each in Tenure(repo.root).impact(["total"]).dependents]
    assert [each.id for each in Tenure(repo.root).impact(["Till::open"]).dependents] == ["till.cc::shift"]
    with open_graph(find_project(repo.root)) as graph:
        clear = graph.symbol("cart.cc::Cart.clear")
        assert (clear.line, clear.doc) == (5, "Empties it.")
        assert graph.symbol("cart.h::total").doc == "Adds up."
        assert not graph.edges_into("util/time.h")


@pytest.mark.parametrize(
    "declared",
    [
        '[[deprecated("too slow")]] int old();',
        '__attribute__((nonnull, deprecated("too slow"))) int old(int *a);',
        'SHOP_DEPRECATED("too slow")\nint old();',
        'int old() SHOP_DEPRECATED("too slow");',
    ],
)
def test_each_spelling_of_the_attribute_deprecates(declared):
    source = f"#define SHOP_DEPRECATED(why) [[deprecated(why)]]\nint before();\n{declared}\nint after();\n"
    [sign] = C_AND_CPP.read_markers(source.encode(), ".hpp").signs()
    assert (sign[1].name, sign[3]) == ("old", "too slow")


@pytest.mark.parametrize(
    "code", [b"static DWORD run(void);", b"if (a) FAIL(b);", b"case JOB_INLINE: return MY_API;", b"#define MY_API x"]
)
def test_other_capitals_are_left_alone(code):
    assert without_annotations(code) == code


def test_branches_that_stand_alone_are_all_kept():
    assert without_conditions(b"#if A\na();\n#elif B \\\n&& C\nb();\n#endif").split() == [b"a();", b"b();"]


def test_meson_is_read():
    files = {"meson.build": b"project('shop', 'c')\nz = dependency('zlib', version: '>=1.2')\ntest('all', exe)\n"}
    [manifest] = read_manifests(files, files.get)
    assert (manifest.name, manifest.dependencies[0][:2]) == ("shop", ("zlib", ">=1.2"))
    assert manifest.commands[0].line == "meson test -C build"
