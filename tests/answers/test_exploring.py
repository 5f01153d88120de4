import pytest

from tenure.graph.parts import divide
from tenure.operations.mermaid import flowchart


def ids(items):
    return [each.id for each in items]


def test_a_symbol_comes_with_its_signature_doc_callers_and_tests(shop):
    found = shop.explore("cents")
    assert (found.signature, found.doc) == ("def cents(amount, rounding=None)", "Turn an amount into cents.")
    assert ids(found.callers) == ["shop/orders.py::total", "tests/test_money.py::test_cents"]
    assert found.tests[0] == "tests/test_money.py"
    assert "shop/money.py:3-5" in found.render()
    assert ids(shop.explore("total").callees) == ["shop/money.py::cents"]


def test_a_class_shows_its_members_and_heirs_and_a_file_its_imports(shop):
    assert ids(shop.explore("Store").members) == ["shop/stores.py::Store.save", "shop/stores.py::Store.close"]
    assert "Extended by (2):\n  shop/stores.py:8 Disk, :12 Cloud" in shop.explore("Store").render()
    file = shop.explore("shop/cli.py")
    assert (file.packages, "shop/orders.py::place" in ids(file.uses)) == (["httpx"], True)


def test_what_is_not_resolved_is_said(shop):
    assert "unknown: .save" in shop.explore("replay").render()


def test_a_secret_in_a_definition_is_not_repeated(ask):
    token = "ghp_" + "a1B2" * 9
    project = ask({"keys.py": f"TOKEN = '{token}'"})
    assert token not in repr(project.explore("TOKEN")) + repr(project.explore("keys.py"))


def test_the_architecture_has_layers_entry_points_and_most_used(shop):
    found = shop.explore().architecture
    layer = {part.path: part.layer for part in found.parts}
    assert layer["shop/money.py"] < layer["shop/orders.py"] < layer["shop/cli.py"]
    assert (found.cycles, found.entry_points[0]) == ([], ("shop", "shop.cli:main"))
    assert found.most_used[0].id == "shop/orders.py::place"


def test_a_cycle_is_blamed_on_its_weaker_link(ask):
    files = {f"web/view{at}.py": "import db.core" for at in range(3)} | {"db/core.py": "import web.view0"}
    files |= {f"{name}/big.py": "x = 1\n" * 50 for name in "abcde"}
    [cycle] = ask(files).explore().architecture.cycles
    assert (cycle.parts, cycle.example) == (["web/", "db/"], ("db/core.py", "web/view0.py"))


@pytest.mark.parametrize(
    ("lines", "parts"),
    [
        ({"src/p/a.py": 9, "src/p/b.py": 9, "docs/conf.py": 99}, {"src/p/a.py", "src/p/b.py", "docs/"}),
        ({f"p/{name}/{at}.py": 9 for name in "abcde" for at in (1, 2)}, {f"p/{name}/" for name in "abcde"}),
        (
            {f"packages/ui/src/{name}/x.ts": 21 for name in "abcd"} | {f"api/app/{name}/x.py": 7 for name in "ab"},
            {f"packages/ui/src/{name}/" for name in "abcd"} | {"api/app/a/", "api/app/b/"},
        ),
    ],
    ids=["flat package", "subpackages", "monorepo"],
)
def test_parts_suit_the_layout(lines, parts):
    assert divide(lines).keys() == parts


def test_an_empty_project_says_so(ask):
    assert "no source files" in ask({}).explore().render()


def test_mermaid_draws_a_symbol_and_the_architecture(shop):
    lines = shop.explore("total", mermaid=True).render().splitlines()
    assert lines[:4] == ["flowchart LR", '  n0["place"]', '  n1["total"]', '  n0 -->|"calls"| n1']
    assert '["shop/money.py"]' in shop.explore(mermaid=True).render()


def test_mermaid_keeps_names_as_text_and_admits_a_cut():
    assert flowchart(['"]<b>`\n'], [], 200).splitlines()[1:] == ['  n0["#34;#93;#60;b#62;#96;#92;n"]']
    assert "more arrows are left out" in flowchart([], [("a", "calls", f"b{at}") for at in range(99)], 200)


def test_traverse_goes_either_way_by_kind_and_depth(shop):
    found = shop.traverse("main", kinds=["calls"], depth=2)
    assert {each.id: each.depth for each in found.nodes} == {
        "shop/orders.py::place": 1,
        "shop/orders.py::total": 2,
        "shop/stores.py::default": 2,
        "shop/stores.py::Store.save": 2,
    }
    assert "raise `depth`" in found.render()
    heirs = shop.traverse("Store", direction="in", kinds=["inherits"])
    assert (ids(heirs.nodes), heirs.complete) == (["shop/stores.py::Disk", "shop/stores.py::Cloud"], True)


def test_recursion_ends(ask):
    assert ids(ask({"a.py": "def f(): g()\ndef g(): f()"}).traverse("f", depth=100).nodes) == ["a.py::g"]


@pytest.mark.parametrize(
    ("source", "target", "steps"),
    [
        ("main", "cents", ["main", "place", "total", "cents"]),
        ("main", "Disk.save", ["main", "place", "Store.save", "Disk.save"]),
        ("shop/cli.py", "shop/money.py", ["shop/cli.py", "shop/__init__.py", "shop/orders.py", "shop/money.py"]),
        ("shop/cli.py", "total", ["shop/cli.py", "main", "place", "total"]),
        ("shop/cli.py", "httpx", ["shop/cli.py", "httpx"]),
        ("cents", "cents", ["cents"]),
        ("cents", "main", []),
    ],
)
def test_a_path_is_a_shortest_chain(shop, source, target, steps):
    found = shop.path(source, target)
    assert [step.id.rpartition("::")[2] for step in found.steps] == steps
    assert ("other way" in found.render()) == (not steps)


def test_mermaid_keeps_namesakes_apart(ask):
    project = ask({"a.py": "import b\ndef run(): b.run()", "b.py": "def run(): ..."})
    assert project.explore("a.run", mermaid=True).render().splitlines()[1:3] == [
        '  n0["a.py#58;#58;run"]',
        '  n1["b.py#58;#58;run"]',
    ]


def test_answers_do_not_depend_on_how_the_index_came_to_be(shop, ask):
    def answers():
        return [shop.explore(), shop.impact(["Store"]), shop.traverse("main"), shop.path("shop", "tests")]

    shop.index()
    ask(
        {"a_first.py": "from shop.stores import Store\ndef f(s: Store): s.save(1)", "tests/test_a.py": "import a_first"}
    )
    updated = answers()
    shop.index(full=True)
    assert answers() == updated


def test_a_script_is_an_entry_point_unless_it_is_declared_imported_or_aside(shop, ask):
    script = "import uvicorn\n\nif __name__ == '__main__':\n    uvicorn.run('shop')\n"
    others = dict.fromkeys(("shop/cli.py", "shop/money.py", "examples/demo.py", "tests/test_run.py"), script)
    before = shop.explore().architecture.entry_points
    ask({"backfill.py": script, "settings.py": "if __name__ != '__main__':\n    print(1)\n"} | others)
    assert shop.explore().architecture.entry_points == [*before, ("", "backfill.py")]
