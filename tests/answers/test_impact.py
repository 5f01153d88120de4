import json

import pytest

from tenure.cli.run import run
from tenure.model.tokens import estimate_tokens


def depths(result):
    return {each.id: each.depth for each in result.dependents if not each.is_test and each.edge != "imports"}


def test_dependents_come_by_depth_and_tests_nearest_first(shop):
    result = shop.impact(["cents"])
    assert depths(result) == {"shop/orders.py::total": 1, "shop/orders.py::place": 2, "shop/cli.py::main": 3}
    assert result.tests == ["tests/test_money.py", "tests/test_orders.py"]
    assert result.complete
    assert "shop/orders.py:5 total" in result.render()


def test_the_json_has_the_fields_that_scripts_read(shop, capsys):
    assert run(["-C", str(shop.root), "impact", "cents", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer.keys() >= {"dependents", "tests", "routes", "tables", "facts", "omitted"}
    expected = {"id": "shop/orders.py::total", "path": "shop/orders.py", "line": 4, "depth": 1}
    assert answer["dependents"][0].items() >= expected.items()


def test_what_nothing_uses_has_no_dependents_and_no_tests(shop):
    result = shop.impact(["unused"])
    assert (result.dependents, result.tests) == ([], [])
    assert "does not see" in result.render()


def test_a_depth_that_cuts_the_walk_is_admitted_and_cuts_no_tests(shop):
    result = shop.impact(["cents"], depth=1)
    assert list(depths(result)) == ["shop/orders.py::total"]
    assert "raise `depth`" in result.render()
    assert "tests/test_orders.py" in result.tests


def test_an_override_is_reached_through_its_base_but_not_by_a_siblings_super(shop):
    assert depths(shop.impact(["Disk.save"])) == {"shop/orders.py::place": 1, "shop/cli.py::main": 2}


def test_a_base_method_affects_its_overriders(shop):
    assert depths(shop.impact(["Store.save"]))["shop/stores.py::Disk.save"] == 1


def test_a_class_is_reached_through_its_methods_alone(shop):
    assert depths(shop.impact(["Store"]))["shop/orders.py::place"] == 1


def test_guesses_stay_apart_but_choose_tests(shop, ask):
    test = "from shop.cli import replay\ndef test_replay(mock):\n    replay(mock)\n"
    result = ask({"tests/test_cli.py": test}).impact(["Disk.save"])
    assert [(guess.id, guess.line) for guess in result.guesses] == [("shop/cli.py::replay", 8)]
    assert "shop/cli.py::replay" not in depths(result)
    assert "tests/test_cli.py (maybe)" in result.render()


def test_a_file_affects_its_importers_and_a_package_the_files_that_import_it(shop):
    found = {each.id: each.depth for each in shop.impact(["shop/money.py"]).dependents}
    assert (found["shop/orders.py"], found["shop/__init__.py"]) == (1, 2)
    assert [(each.id, each.use_line) for each in shop.impact(["httpx"]).dependents] == [("shop/cli.py", 1)]


@pytest.mark.parametrize(
    ("library", "test", "changed"),
    [
        ("class Bag:\n def __len__(self): return 0", "def test():\n len(lib.Bag())", "Bag.__len__"),
        ("import json\nclass E(json.JSONEncoder):\n def default(self, o): ...", "def test():\n lib.E()", "E.default"),
        ("def load(): ...\nTABLE = load()", "def test(): ...", "load"),
        ("def load(): ...\nload()", "def test(): ...", "load"),
        ("class B:\n def __init_subclass__(c): ...\nclass C(B): ...", "def test(): ...", "__init_subclass__"),
        ("import bus\n@bus.on('x')\ndef listen(): ...", "def test(): ...", "listen"),
        ("def hook(): ...\nimport bus\nbus.add(hook)", "def test(): ...", "hook"),
    ],
    ids=["special", "library hook", "constant", "top level", "subclass hook", "decorator", "registry"],
)
def test_code_that_runs_with_no_call_from_the_test_still_selects_it(ask, library, test, changed):
    files = {"lib.py": library, "tests/test_a.py": f"import lib\n{test}", "tests/test_b.py": "def test(): ..."}
    assert ask(files).impact([changed]).tests == ["tests/test_a.py"]


def test_a_fixture_leads_only_to_the_tests_that_ask_for_it(ask):
    project = ask(
        {
            "lib.py": "def connect(): ...",
            "tests/conftest.py": "import pytest, lib\n@pytest.fixture\ndef db():\n    return lib.connect()",
            "tests/test_a.py": "def test(db): ...",
            "tests/test_b.py": "def test(): ...",
        }
    )
    assert project.impact(["connect"]).tests == ["tests/test_a.py"]


def test_typescript_is_followed_through_an_interface(ask):
    project = ask(
        {
            "src/a.ts": "export interface S { put(): void }\nexport class M implements S { put() {} }",
            "src/b.ts": "import { S } from './a'\nexport function keep(s: S) { s.put() }",
            "src/b.test.ts": "import { keep } from './b'\ntest('keeps', () => keep(null))",
            "src/c.test.ts": "test('other', () => {})",
        }
    )
    result = project.impact(["M.put"])
    assert (depths(result), result.tests) == ({"src/b.ts::keep": 1}, ["src/b.test.ts"])


@pytest.fixture
def hub(ask):
    files = {"hub.py": "def hub(): ..."}
    for at in range(120):
        files[f"users/user_{at}.py"] = "from hub import hub\ndef near(): hub()\ndef far(): near()"
        files[f"tests/test_{at}.py"] = f"from users.user_{at} import far\ndef test(): far()"
    return ask(files)


def test_the_text_keeps_its_budget_and_the_lists_stay_whole(hub):
    result = hub.impact(["hub.py::hub"])
    assert (len(result.tests), len(depths(result)), result.omitted) == (120, 240, 0)
    assert estimate_tokens(result.render()) <= 1200
    assert "raise `budget`" in result.render()
    assert estimate_tokens(hub.impact(["hub.py::hub"], budget=200).render()) <= 200
    assert "raise `budget`" not in hub.impact(["hub.py::hub"], budget=20_000).render()


def test_a_limit_never_cuts_direct_dependents(hub):
    result = hub.impact(["hub.py::hub"], limit=10)
    assert list(depths(result).values()) == [1] * 120
    assert result.omitted > 0
    assert "not followed" in result.render()


def test_a_walk_that_has_to_stop_rules_no_test_out(hub, ask):
    from tenure.graph import open_graph
    from tenure.graph.neighbours import Neighbours
    from tenure.graph.selection import select_tests
    from tenure.repo.project import find_project

    with open_graph(find_project(hub.root)) as graph:
        near = Neighbours(graph)
        chosen = select_tests(near, near.named(["hub.py::hub"]), most_edges=300)
    assert (len(chosen.reached), len(chosen.others)) == (0, 120)


def test_a_plugin_that_only_a_setting_names_still_has_the_tests_named_after_it(ask):
    files = {"plugins/quota.py": "class Quota:\n def count(self): ...\n def stop(self): self.count()\ndef spare(): ..."}
    files |= {f"tests/test_{name}.py": "def test(): run(plugins=['quota'])" for name in ("quota", "other")}
    project = ask(files)
    assert [(test.path, test.resolved) for test in project.impact(["count"]).near_tests] == [
        ("tests/test_quota.py", False)
    ]
    assert project.impact(["spare"]).tests == []


def test_among_equally_far_tests_that_of_a_direct_user_leads(ask):
    files = {"forms.py": "def clean(): ...", "views.py": "import forms\ndef post(): forms.clean()"}
    files |= {f"tests/test_{name}.py": "import views\ndef test(): views.post()" for name in ("admin", "views", "wiki")}
    assert ask(files).impact(["clean"]).tests == ["tests/test_views.py", "tests/test_admin.py", "tests/test_wiki.py"]


def test_a_file_that_was_not_wholly_read_is_admitted_where_it_matters(shop, ask):
    ask({"shop/old.py": "cents(1)\n".encode("utf-16")})
    assert "shop/old.py" in shop.impact(["cents"]).render()
    assert "shop/old.py" not in shop.impact(["total"]).render()


def test_facts_come_with_the_code_that_they_are_about(shop):
    shop.remember("Cents are never negative", about=["cents"])
    for result in (shop.impact(["cents"]), shop.explore("cents")):
        assert [fact.text for fact in result.facts] == ["Cents are never negative"]
        assert "never negative" in result.render()
    assert shop.impact(["Store.close"]).facts == []
