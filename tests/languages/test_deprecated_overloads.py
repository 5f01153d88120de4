"""A deprecated overload is told from the others by its labels, and an extension's by the arguments that are written."""

import pytest

from tenure import Tenure


def test_only_the_calls_of_the_deprecated_overload_are_reported(repo):
    repo.write(
        {
            "Api.swift": """
                struct Api {
                    @available(*, deprecated, message: "Pass an address.")
                    func load(path: String) {}
                    func load(url: String) {}
                }
            """,
            "Api.cs": """
                class Api {}
                static class More {
                    [Obsolete("Pass a limit.")] public static void Load(this Api api, int id) {}
                    public static void Load(this Api api, int id, int limit) {}
                }
            """,
        }
    )
    repo.commit()
    tenure = Tenure(repo.root)
    tenure.learn()
    repo.write(
        {
            "Use.swift": 'func run(api: Api) {\n api.load(url: "")\n api.load(path: "")\n}\n',
            "Use.cs": "class Use { void Run(Api api) {\n api.Load(1);\n api.Load(1, 2);\n} }\n",
        }
    )
    assert {(each.path, each.line) for each in tenure.check().findings} == {("Use.swift", 3), ("Use.cs", 2)}


@pytest.mark.parametrize(
    ("suffix", "declared", "made"),
    [
        ("java", "class Api { @Deprecated Api(int a) {} Api() {} }", "new Api"),
        ("cs", "class Api { [Obsolete] public Api(int a) {} public Api() {} }", "new Api"),
    ],
)
def test_a_constructor_is_an_overload_too(repo, suffix, declared, made):
    repo.write({f"Api.{suffix}": declared}).commit()
    Tenure(repo.root).learn()
    repo.write({f"Use.{suffix}": f"class Use {{ void run() {{\n {made}();\n {made}(1);\n}} }}"})
    assert [each.line for each in Tenure(repo.root).check().findings] == [3]


def test_a_deprecated_property_leaves_its_constructor_alone(repo):
    declared = 'class Search(val text: String = "", @Deprecated("Use text.") val words: String = "")\n'
    repo.write({"Search.kt": declared}).commit()
    Tenure(repo.root).learn()
    repo.write({"Use.kt": 'fun run() = Search(text = "a")\n  .words\n'})
    assert [each.line for each in Tenure(repo.root).check().findings] == [2]


def test_a_definition_is_no_use_of_its_deprecated_prototype(repo):
    repo.write({"a.h": "[[deprecated]] int add(int a);\nclass A {};\n"}).commit()
    Tenure(repo.root).learn()
    repo.write({"a.cc": '#include "a.h"\nint add(int a) { return a; }\nint run() { return add(1); }\n'})
    assert [each.line for each in Tenure(repo.root).check().findings] == [3]
