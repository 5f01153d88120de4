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


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.cc", "void fill(List items = {}, int most = 1);"),
        ("a.cc", "char** names = new char*[9];"),
        ("a.cc", 'TEST_CASE("adds up", "[cart]")\n{\n  SECTION("twice") { check(); }\n}'),
        ("a.c", "struct timer {\n  HANDLE_FIELDS\n  int due;\n  TIMER_PRIVATE_FIELDS\n};"),
    ],
)
def test_sound_code_that_the_grammar_refuses_is_read_whole(repo, edges, path, code):
    found = edges({path: f"{code}\nint first(void) {{}}\nint last(void) {{ return first(); }}\n"})
    assert found == {f"{path}::last -> {path}::first"}
    assert Tenure(repo.root).index().partial == []


def test_the_last_constant_of_an_enum_is_no_macro(edges):
    code = "struct a {\n  int b;\n};\nenum class c {\n  ALL_FIELDS\n};\nint last() { return c::ALL_FIELDS; }"
    assert "a.cc::last -> a.cc::c.ALL_FIELDS" in edges({"a.cc": code}, "references")


def test_the_locals_of_a_function_that_a_macro_makes_stay_in_it(edges):
    files = {"a.c": "TEST(one) {\n  int pipe;\n  go();\n}\n", "b.c": "int go(void) { return pipe(0); }\n"}
    assert edges(files) == {"a.c -> b.c::go"}


def test_what_a_file_keeps_to_itself_is_found_by_its_full_name(edges):
    code = "namespace db { namespace { void dump() {} } }\nint main() { db::dump(); }"
    assert edges({"a.cc": code}) == {"a.cc::main -> a.cc::dump"}


@pytest.mark.parametrize(
    "code",
    [
        "static int run(__unused struct job *job, int flags __maybe_unused) { return first(); }",
        "void run(void *data SHOP_UNUSED, int size SHOP_UNUSED) { first(); }",
        "SHOP_BEGIN_DECL\nSHOP_INLINE(const char *) run(void) { first(); }\nSHOP_END_DECL",
        "static __dead void run(void) { first(); }",
        "int say(const char *format, ...) SHOP_FORMAT_PRINTF(1, 2);\nvoid run(void) { first(); }",
        "static void printflike(1, 2)\nrun(const char *format, ...) { first(); }",
        "static DWORD WINAPI run(void *data) { first(); }",
        "typedef void (CALLBACK *done)(int);\nLRESULT CALLBACK run(int code) { first(); }",
        "static TAILQ_HEAD(, job) jobs;\nvoid run(void) { first(); }",
        "void run(void) { first(container_of(link, struct job, next)); }",
        "void run(void) { first(va_arg(rest, const char *)); }",
        "void run(void) {\n\tTAILQ_FOREACH(job, &jobs, next) {\n\t\tfirst();\n\t}\n}",
        "void run(void) {\n\tlist_for_each_entry(job, &jobs, next)\n\t\tfirst();\n}",
        "void jobs_foreach(int a) {}\nvoid run(void) { first(); }",
        "#define run(a) do { /* one */ \\\n a; /* two */ \\\n first(); } while (0)",
    ],
)
def test_the_usual_macros_of_c_are_read_past(repo, edges, code):
    assert edges({"a.c": f"int first() {{}}\n{code}\n"}) == {"a.c::run -> a.c::first"}
    assert Tenure(repo.root).index().partial == []


def test_an_attribute_that_is_read_past_is_still_defined(repo):
    repo.write({"a.h": "#define printflike(a, b) x\n#define __dead __attribute__((noreturn))\n"})
    with open_graph(find_project(repo.root)) as graph:
        assert graph.symbol("a.h::printflike")
        assert graph.symbol("a.h::__dead")


def test_a_macro_around_a_result_keeps_its_type(edges):
    code = "struct job { int due; };\nSHOP_INLINE(struct job *) next(void) {}\nint last() { return next()->due; }"
    assert "a.c::last -> a.c::job.due" in edges({"a.c": code}, "references")


def test_the_objective_c_in_a_header_declares_nothing_and_hides_nothing():
    source = b"""
@class Till, Shelf;
@protocol Sold;
/*!
@protocol Paying
*/
int before(void);
@protocol Paying <NSObject>
@optional
- (void)pay:(int)cents;
@end
@interface Shop : NSObject
@property (nonatomic) int open;
@end
int after(void);
"""
    summary = C_AND_CPP.rules().extract(source, ".h")
    assert [(name, line) for name, _, line, *_ in summary.symbols if name] == [("before", 7), ("after", 15)]
