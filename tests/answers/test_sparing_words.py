import pytest

from tenure import InvalidInputError, to_json
from tenure.model.facts import Evidence, Fact
from tenure.operations import graph_text as text

SAVE = "shop/store.py::Store.save"
COMMIT = Evidence("commit", "a" * 40)


def fact(kind, words, origin="learned", **fields):
    time = "2024-01-01T00:00:00.000000Z"
    return Fact(id="l1", kind=kind, text=words, origin=origin, valid_from=time, recorded_at=time, **fields)


def shown(facts, subject=SAVE):
    section = text.facts_section(facts, text.BUDGET, [subject])
    return section.render(len(section.lines))


def test_conventions_of_a_whole_language_are_left_to_the_brief():
    facts = [
        fact("convention", "Strings take double quotes", topic="format.quotes", value="double", scope=["**/*.py"]),
        fact("convention", "The client is httpx", topic="http.client", value="httpx", scope=["**/*.py"]),
    ]
    assert shown(facts) == ""


def test_history_of_neighbours_is_counted_and_that_of_the_subject_is_given():
    facts = [
        fact("fix", "Lock before saving", about=[SAVE], evidence=[COMMIT]),
        fact("decision", "One store a thread", about=["shop/store.py::Store"], evidence=[COMMIT]),
        fact("fix", "Batch the rows", about=[f"{SAVE}_all"], evidence=[COMMIT]),
        fact("rejected", "Tried a new header", about=["shop/store.py"], evidence=[COMMIT]),
    ]
    first, second, rest = shown(facts).splitlines()[1:]
    assert "Lock before saving" in first
    assert "One store a thread" in second
    assert rest == "  2 from the history of code nearby: see `recall`"
    assert len(shown(facts, "shop/store.py").splitlines()[1:]) == len(facts)


def test_written_facts_decision_records_and_deprecations_are_always_given():
    record = [COMMIT, Evidence("file", "docs/adr/1.md")]
    facts = [
        fact("convention", "Written down", "remembered", topic="quotes", value="double", scope=["**/*.py"]),
        fact("convention", "Only in the shop", topic="errors", value="ShopError", scope=["shop/**"]),
        fact("decision", "From a record", about=["shop"], evidence=record),
        fact("deprecation", "Left behind", about=["shop/store.py::old"], evidence=[COMMIT]),
    ]
    assert all(each.text in shown(facts) for each in facts)


def test_a_busy_file_gets_the_room_that_quiet_ones_leave():
    quiet = [(f"{name}.py", 1, "use") for name in "abcd"]
    assert text.by_file([*quiet, *(("busy.py", line, "use") for line in range(30))])[-1].endswith(":29 use")
    assert text.by_file([*quiet, *(("busy.py", line, "use") for line in range(50))])[-1].endswith(":35 use +14")


def test_a_callers_import_is_not_listed_again(ask):
    project = ask({"a.py": "def f(): ...", "b.py": "from a import f\ndef g(): f()", "c.py": "from a import f"})
    assert "Imported by (1):\n  c.py:1" in project.explore("f").render()


def test_tests_are_listed_whole_or_else_only_the_nearest(ask):
    suite = {f"tests/test_{at}.py": "import a\ndef test(): a.f()" for at in range(30)}
    project = ask({"a.py": "def f(): ..."} | suite)

    def listed(budget):
        return project.impact(["f"], budget=budget).render().partition("Tests to run")[2].count("tests/test_")

    assert (listed(1_200), listed(2_400)) == (10, 30)


def test_only_some_parts_of_an_impact_can_be_asked_for(ask):
    project = ask({"a.py": "def f(): ...\ndef g(): f()", "tests/test_a.py": "import a\ndef test(): a.g()"})
    whole, tests = project.impact(["f"]), project.impact(["f"], only=["tests"])
    listed = "Tests to run, nearest first (1 of 1 file):\n  tests/test_a.py"
    assert tests.render() == f"Impact of a.py::f\n{listed}"
    assert to_json(tests) == to_json(whole)
    assert project.impact(["a.py::f"], only=["tests"]).render() == listed
    assert project.impact(["a.py::f"], only=["routes"]).render() == "No routes were found."
    project.remember("Keep f pure", about=["a.py::f"])
    assert "Facts were written about it" in project.impact(["f"], only=["tests"]).render()


def test_guessed_users_are_not_called_none(ask):
    project = ask({"a.py": "class A:\n def settle(self): ...\ndef run(x): x.settle()"})
    callers, impact = project.explore("A.settle", callers=True).render(), project.impact(["A.settle"]).render()
    assert "a.py:3 run" in callers and "No user" not in callers
    assert "a.py:3 run" in impact and "No certain dependents were found." in impact
    assert all("The graph does not see uses by a name" in reply for reply in (callers, impact))


def test_only_the_callers_can_be_asked_for(ask):
    files = {"a.py": "def e(): ...\ndef f(): e()\ndef g(): f()", "tests/test_a.py": "import a\ndef test(): a.f()"}
    project = ask(files)
    callers = project.explore("a.py::f", callers=True)
    assert callers.render() == "Callers (1):\n  a.py:3 g\n+1 in tests: see `impact`."
    assert to_json(callers) == to_json(project.explore("a.py::f"))
    assert project.explore("g", callers=True).render().startswith("function g a.py:3\nNo user was found.")
    with pytest.raises(InvalidInputError, match="needs a name"):
        project.explore(callers=True)


def test_a_way_that_neighbours_share_is_said_once(ask):
    project = ask({"a.py": "def f(): ...\ndef g(): f()\ndef h(): f()\ndef x(): g()\ndef y(): g()\ndef z(): h()"})
    assert "  a.py:4 x, :5 y (these 2 via g), :6 z (via h)" in project.impact(["f"]).render()


def test_broken_uses_are_never_left_out_and_give_their_reason_once(ask):
    users = {f"{name}.py": "import a\ndef g(): a.gone()" for name in "bcd"}
    said = ask({"a.py": "def kept(): ..."} | users).impact(["a.py::gone"], only=["tests"]).render()
    assert "BROKEN uses (3): needs gone\n  b.py:2 g\n  c.py:2 g\n  d.py:2 g" in said


def test_only_the_subjects_own_tables_are_described(ask):
    model = "from django.db import models\nclass Order(models.Model):\n    def pay(self): ..."
    project = ask({"shop/models.py": model, "a.py": "from shop.models import Order\ndef f(): Order.objects.all()"})
    assert "Tables (1):\n  shop_order\n" in project.impact(["f"]).render()
    assert "shop_order shop/models.py:2 model Order; read by 1" in project.impact(["Order"]).render()


def test_a_minified_bundle_draws_no_note(ask):
    project = ask({"a.py": "def sign(): ...", "static/lib.min.js": "var sign=1;" * 2_000})
    assert "min.js" not in project.impact(["sign"]).render()


def test_an_unmarked_bundle_draws_a_note_only_in_its_own_language(ask):
    project = ask({"a.py": "def sign(): ...", "a.js": "function sign() {}", "player.js": "var sign=1;" * 2_000})
    assert "player.js" not in project.impact(["a.py::sign"]).render()
    assert "Uses may be missing from player.js (minified)." in project.impact(["a.js::sign"]).render()


def test_a_learned_facts_line_neither_repeats_itself_nor_lists_all_that_a_commit_touched():
    assert "about" not in fact("deprecation", "`mock` was replaced.", about=["mock"]).line(200)
    wide = fact("fix", "Lock first", about=["a.py", "b.py", "c.py", "d.py"])
    assert "about a.py, b.py +2 [" in wide.line(200)
    assert "d.py" in wide.line()
