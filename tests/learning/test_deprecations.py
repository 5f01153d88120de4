import pytest
from learning.dated import cited, learned, on

from tenure import Tenure
from tenure.learning.deprecations.names import deprecated_names
from tenure.learning.learn import open_learned_memory
from tenure.operations.results import to_json
from tenure.repo.project import find_project

NEW = "def total(cart):\n    return sum(cart)\n"
LIVE = NEW + "\ndef add_up(cart):\n    prices = [item.price for item in cart]\n    return total(prices)\n"


def marked(words="Deprecated: use total."):
    return LIVE.replace("def add_up(cart):\n", f'def add_up(cart):\n    """{words}"""\n')


def history(repo, *steps):
    hashes = []
    for day, files in steps:
        with on(day):
            hashes.append(repo.write(files).commit())
    return hashes


def told(repo):
    return [
        (*fact["about"], fact["status"], fact["valid_from"][:10], (fact["valid_to"] or "")[:10])
        for fact in learned(repo.root, "deprecation")
    ]


def test_the_date_survives_rewordings_and_moves(repo):
    hashes = history(
        repo,
        ("2020-01-01", {"shop/cart.py": LIVE}),
        ("2021-01-01", {"shop/cart.py": marked("DEPRECATED")}),
        ("2022-01-01", {"shop/cart.py": marked()}),
        ("2023-01-01", {"shop/cart.py": None, "shop/basket.py": marked()}),
        (
            "2024-01-01",
            {"shop/basket.py": NEW, "shop/legacy.py": "from shop.basket import total\n" + marked()[len(NEW) :]},
        ),
    )
    [fact] = learned(repo.root, "deprecation")
    assert (fact["about"], fact["replacement"]) == (["shop/legacy.py::add_up"], "shop/basket.py::total")
    assert fact["valid_from"][:10] == "2021-01-01"
    assert cited(fact) == [f"commit:{hashes[1]}", "file:shop/legacy.py:4"]


def test_a_withdrawn_marker_ends_and_a_reissued_one_starts_anew(repo):
    history(repo, ("2021-01-01", {"a.py": marked()}), ("2022-01-01", {"a.py": LIVE}))
    assert told(repo) == [("a.py::add_up", "retired", "2021-01-01", "2022-01-01")]
    history(repo, ("2023-01-01", {"a.py": marked()}))
    assert told(repo) == [
        ("a.py::add_up", "retired", "2021-01-01", "2022-01-01"),
        ("a.py::add_up", "current", "2023-01-01", ""),
    ]


def test_what_was_removed_stays_deprecated_until_its_name_lives_again(repo):
    history(repo, ("2021-01-01", {"a.py": marked()}), ("2022-01-01", {"a.py": NEW}))
    [fact] = learned(repo.root, "deprecation")
    assert (fact["status"], fact["replacement"]) == ("current", "a.py::total")
    assert "removed on 2022-01-01" in fact["text"]
    repo.write({"a.py": LIVE})
    assert Tenure(repo.root).explore("add_up").deprecated == []
    assert told(repo) == []


def test_a_removed_member_follows_its_class_to_another_file(repo):
    box = "class Box:\n    def size(self): ...\n"
    history(
        repo,
        ("2021-01-01", {"a.py": box + "    @deprecated\n    def old(self): ...\n"}),
        ("2022-01-01", {"a.py": box}),
        ("2023-01-01", {"a.py": NEW, "b.py": box, "c.py": "from b import Box\nBox().old()\n"}),
    )
    assert remaining(repo, "b.py::Box.old") == ["c.py:2"]


def test_one_more_name_in_a_table_is_dated_by_its_own_commit(repo):
    module = "GONE = {%s}\n\n\ndef __getattr__(name):\n    if name in GONE:\n        warn(f'{name} is deprecated')\n"
    history(repo, ("2021-01-01", {"a.py": module % "'x'"}), ("2022-01-01", {"a.py": module % "'x', 'y'"}))
    assert told(repo) == [("a.py::x", "current", "2021-01-01", ""), ("a.py::y", "current", "2022-01-01", "")]


def test_namesakes_tests_and_fixtures_are_left_alone(repo):
    repo.write({"old/a.py": marked(), "new/a.py": LIVE, "tests/test_a.py": marked(), "fixtures/a.py": marked()})
    [fact] = learned(repo.root, "deprecation")
    assert (fact["about"], fact["replacement"]) == (["old/a.py::add_up"], "old/a.py::total")


def test_a_deprecation_that_was_reverted_does_not_return_when_the_name_goes(repo):
    hashes = history(repo, ("2020-01-01", {"a.py": LIVE}), ("2021-01-01", {"a.py": marked()}))
    with on("2021-06-01"):
        repo.git("revert", "--no-edit", hashes[1])
    history(repo, ("2022-01-01", {"a.py": NEW}))
    assert told(repo) == [("a.py::add_up", "retired", "2021-01-01", "2021-06-01")]


def test_a_successor_is_resolved_by_how_it_is_written(repo):
    source = """
        export function url() {}
        export class Text {
          /** @deprecated Use `z.url()` instead. */
          url() {}
          /** @deprecated Use `c.json()` instead of `c.jsonT()`. */
          jsonT() {}
          json() {}
          /** @deprecated Use `URL.url()` instead. */
          parse() {}
        }
    """
    found = {
        fact["about"][0]: fact["replacement"] for fact in learned(repo.write({"a.ts": source}).root, "deprecation")
    }
    assert found == {
        "a.ts::Text.url": "a.ts::url",
        "a.ts::Text.jsonT": "a.ts::Text.json",
        "a.ts::Text.parse": "URL.url",
    }


def remaining(repo, about, **remembered):
    project = Tenure(repo.root)
    if remembered:
        project.remember("No more", kind="deprecation", about=[about], **remembered)
    [left] = project.recall(about=about, kinds=["deprecation"]).remaining
    return [f"{use.path}:{use.line}" for use in left.uses]


def test_recall_says_how_far_the_migration_has_come(repo):
    user = "from a import add_up as old, total\ndef f():\n    old(1)\n    total(1)\n    total(2)\n    total(3)\n"
    repo.write({"a.py": marked(), "b.py": user, "test_a.py": "import a\na.add_up(1)\n"})
    text = Tenure(repo.root).recall("add_up").render()
    assert "2 uses remain in 2 files (1 in tests); the replacement has 3, so 75% migrated: b.py:3 test_a.py:2" in text


USES = {
    "parameter": (
        "a.py::Box.__init__(old)",
        {
            "a.py": "class Box:\n    def __init__(self, size, old=None): ...\nclass Crate(Box): ...\n",
            "b.py": "from a import *\nBox(1)\nBox(1, 2)\nCrate(1, old=2)\nBox(dict(old=1))\n",
        },
        ["b.py:3", "b.py:4"],
    ),
    "package": (
        "PyYAML",
        {"b.py": "import yaml as y\nimport yamllint\ndef f():\n    y.load(1)\n    y.dump(1)\n    yamllint.run()\n"},
        ["b.py:4", "b.py:5"],
    ),
    "outside symbol": (
        "datetime.datetime.utcnow",
        {"b.py": "from datetime import datetime\ndatetime.now()\ndatetime.utcnow()\n"},
        ["b.py:3"],
    ),
    "folder": (
        "old",
        {"old/a.py": "def f(): ...", "old/c.py": "from old.a import f", "b.py": "from old.a import f\nf()"},
        ["b.py:2"],
    ),
    "option field": (
        "a.ts::Options.old",
        {
            "a.ts": "export interface Options { old?: 1; live?: 2 }\nexport function open(options: Options) {}\n",
            "b.ts": 'import { open } from "./a";\nopen({ live: 2 });\nopen({ old: 1 });\n',
        },
        ["b.ts:3"],
    ),
}


@pytest.mark.parametrize(("about", "files", "expected"), USES.values(), ids=USES)
def test_the_uses_of_a_remembered_deprecation_are_found(repo, about, files, expected):
    assert remaining(repo.write(files), about, why="It is slow") == expected


def test_an_import_that_the_successor_shares_is_no_use_of_the_old_package(repo):
    repo.write({"b.py": "import psycopg2\npsycopg2.connect()\n"})
    assert remaining(repo, "psycopg2-binary", replacement="psycopg2") == []


def test_names_without_a_definition_have_their_uses_too(repo):
    served = "def __getattr__(name):\n    if name == 'Old':\n        warn('Old is deprecated')\n"
    history(repo, ("2021-01-01", {"a.py": marked()}), ("2022-01-01", {"a.py": NEW + served}))
    repo.write(
        {
            "b.py": "import a\nfrom a import add_up\ndef f():\n    add_up(1)\n    add_up(2)\n    a.Old()\n",
            "c.ts": "export const live = 1;\nexport { /** @deprecated */ live as alias };\n",
            "d.ts": 'import { alias, live } from "./c";\nconsole.log(live);\nconsole.log(alias);\n',
        }
    )
    assert remaining(repo, "a.py::add_up") == ["b.py:4", "b.py:5"]
    assert remaining(repo, "a.py::Old") == ["b.py:6"]
    assert remaining(repo, "c.ts::alias") == ["d.ts:3"]


def test_an_overload_or_a_value_is_used_only_by_the_calls_that_surely_pick_it(repo):
    repo.write(
        {
            "a.ts": """
                /** @deprecated */
                export function f(a: string, b: number): void;
                export function f(a: string): void;
                export function f(...all: any[]) {}
                f("a");
                f("a", 1);
            """,
            "b.py": """
                def g(mode):
                    if mode == "plain":
                        warn("That mode is deprecated", DeprecationWarning)
                g("plain")
                g(mode="safe")
            """,
        }
    )
    assert remaining(repo, "f") == ["a.ts:6"]
    assert remaining(repo, "g") == ["b.py:4"]


SHOP = {
    "a.py": marked(),
    "api.py": """
        from fastapi import FastAPI
        from a import add_up, total
        app = FastAPI()
        @app.get("/old", deprecated=True)
        def old(): add_up([])
        @app.get("/new")
        def new(): total([])
    """,
}
ANSWERS = {
    "explore": lambda project: project.explore("total"),
    "explore a file": lambda project: project.explore("a.py"),
    "traverse": lambda project: project.traverse("route:GET /old"),
    "path": lambda project: project.path("old", "total"),
    "impact": lambda project: project.impact(["total"]),
}


@pytest.mark.parametrize("ask", ANSWERS.values(), ids=ANSWERS)
@pytest.mark.parametrize("is_remembered", [False, True])
def test_every_answer_flags_deprecated_code(repo, ask, is_remembered):
    project = Tenure(repo.write(SHOP | ({"a.py": LIVE} if is_remembered else {})).root)
    if is_remembered:
        project.remember("Slow", kind="deprecation", about=["add_up"], replacement="a.py::total")
    result = ask(project)
    flagged = {each["id"]: each["replacement"] for each in to_json(result)["deprecated"]}
    assert flagged["a.py::add_up"] == "a.py::total" and "a.py::total" not in flagged
    assert any("add_up" in line and "[deprecated]" in line for line in result.render().splitlines())


def test_routes_flag_a_deprecated_handler(repo):
    lines = Tenure(repo.write(SHOP).root).routes().render().splitlines()
    assert [line.split()[1] for line in lines if "[deprecated]" in line] == ["/old"]


def test_flags_follow_an_edit_and_a_retraction_with_no_learning_between(repo):
    project = Tenure(repo.write({"a.py": marked()}).root)
    [fact] = project.recall(kinds=["deprecation"]).facts
    assert "DEPRECATED, use a.py::total." in project.explore("add_up").render()
    repo.write({"a.py": LIVE})
    assert project.explore("add_up").deprecated == []
    repo.write({"a.py": marked()})
    project.retract(fact.id)
    assert project.explore("add_up").deprecated == []


def test_a_damaged_cache_costs_nothing(repo):
    project = Tenure(repo.write({"a.py": marked()}).root)
    expected = project.explore("add_up").deprecated
    (repo.root / ".git/tenure/markers.db").write_bytes(b"not a database" * 100)
    assert project.explore("add_up").deprecated == expected != []


def test_the_set_of_names_has_wholes_and_what_is_inside_them(repo):
    repo.write({"a.py": "@deprecated\nclass Old:\n    def m(self): ...\ndef f(x):\n    ':param x: Deprecated.'\n"})
    with open_learned_memory(find_project(repo.root)) as memory:
        deprecated = deprecated_names(memory)
    assert deprecated.names == {"a.py::Old"}
    assert "a.py::Old.m" in deprecated and "a.py::f" not in deprecated
