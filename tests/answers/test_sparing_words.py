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


def test_conventions_of_a_whole_language_share_one_line():
    facts = [
        fact("convention", "Strings take double quotes", topic="format.quotes", value="double", scope=["**/*.py"]),
        fact("convention", "The client is httpx", topic="http.client", value="httpx", scope=["**/*.py"]),
    ]
    assert shown(facts) == "Facts:\n  learned conventions: format.quotes = double, http.client = httpx"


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
