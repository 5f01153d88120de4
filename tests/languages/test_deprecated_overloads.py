"""A deprecated overload is told from the others by its labels, and an extension's by the arguments that are written."""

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
