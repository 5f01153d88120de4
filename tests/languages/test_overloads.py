"""A call keeps its edge unless the types of its arguments truly rule the method out."""

import pytest

CSHARP = """
using Xunit;
class Data {}
class Rules {}
static class Tools {
    public static bool Parse(string text, out Data found) { return true; }
    public static void Range((int Min, int Max) range) {}
    public static void Equal(this Rules rules, int a, int b) {}
}
class Main : Outside { void Run() { %s; } }"""

KOTLIN = """
interface Event { val call: String }
class Failed(override val call: String) : Event
fun run(failed: Failed, event: Event) { %s }"""
EXTENSIONS = {
    "Classes.kt": 'import kotlin.reflect.KClass\nfun KClass<*>.asName() = ""',
    "Mirrors.kt": 'import javax.lang.model.type.TypeMirror\nfun TypeMirror.asName() = ""',
}


def used_by(found, source):
    return {edge.rpartition("::")[2] for edge in found if edge.startswith(f"{source} ->")}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('Tools.Parse("a", out _)', {"Tools.Parse"}),
        ('Tools.Parse("a", out inherited)', {"Tools.Parse"}),
        ("Tools.Range((1, 2))", {"Tools.Range"}),
        ("new Rules().Equal(1, 2)", {"Rules", "Tools.Equal"}),
        ("Assert.Equal(1, 2)", set()),
    ],
)
def test_what_has_no_known_type_fits_any_parameter_but_an_extensions_receiver(edges, code, expected):
    assert used_by(edges({"A.cs": CSHARP % code}), "A.cs::Main.Run") == expected


@pytest.mark.parametrize(("code", "expected"), [("failed.call", "Failed.call"), ("event.call", "Event.call")])
def test_a_property_that_overrides_another_is_read(edges, code, expected):
    assert used_by(edges({"A.kt": KOTLIN % code}, "references"), "A.kt::run") == {"Event", "Failed", expected}


def test_a_class_literal_takes_the_extensions_of_kclass(edges):
    found = edges({"A.kt": KOTLIN % "Failed::class.asName()", **EXTENSIONS})
    assert found == {"A.kt::run -> Classes.kt::asName"}


@pytest.mark.parametrize(("base", "expected"), [("java.io.Writer", set()), ("Plain", {"Log.write"})])
def test_only_a_base_from_outside_can_have_the_overload_that_fits(edges, base, expected):
    code = f"""
        class Plain {{}}
        class Line {{}}
        class Log extends {base} {{ void write(Line line) {{}} }}
        class Main {{ void run(Log log) {{ log.write("text"); }} }}"""
    assert used_by(edges({"A.java": code}), "A.java::Main.run") == expected


CONNECTION = """
class Connection {
  var isDone = false
  fun isDone() = true
  var size = 0
  fun setSize(size: Int) = this
  @get:JvmName("host") val hostName = ""
  fun close() {}
  companion object {
    @JvmStatic fun String.parse() = Connection()
    @JvmStatic @JvmName("get") fun String.connect() = Connection()
  }
}"""


@pytest.mark.parametrize("path", ["Main.kt", "Main.java"])
@pytest.mark.parametrize(
    ("code", "expected"), [("it.isDone()", {"isDone"}), ("it.setSize(1).close()", {"setSize", "close"})]
)
def test_a_function_wins_over_an_accessor_of_its_name(edges, path, code, expected):
    main = "class Main { void run(Connection it) { %s; } }" if "java" in path else "fun run(it: Connection) = %s"
    found = edges({"Connection.kt": CONNECTION, path: main % code})
    assert {edge.rpartition(".")[2] for edge in found if edge.startswith(path)} == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('Connection.parse("a").close()', {"parse", "close"}),
        ('Connection.Companion.parse("a")', {"parse"}),
        ('Connection.get("a").host()', {"connect", "hostName"}),
    ],
)
def test_java_calls_kotlin_by_the_names_that_it_is_compiled_to(edges, code, expected):
    found = edges({"Connection.kt": CONNECTION, "Main.java": f"class Main {{ void run() {{ {code}; }} }}"})
    assert used_by(found, "Main.java::Main.run") == {f"Connection.{name}" for name in expected}


def test_a_nested_class_does_not_hide_the_base_of_its_name(edges):
    files = {
        "Builder.java": "class Builder { void build() {} }",
        "Order.java": "class Order extends Builder { static class Builder {} void run() { build(); } }",
    }
    assert edges(files) == {"Order.java::Order.run -> Builder.java::Builder.build"}


def test_a_project_may_have_a_kclass_of_its_own(edges):
    code = "class KClass {\n  fun load() {}\n}\nfun run(it: KClass) = it.load()"
    assert edges({"A.kt": code}) == {"A.kt::run -> A.kt::KClass.load"}
