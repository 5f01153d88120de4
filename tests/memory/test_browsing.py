"""`timeline`, `show`, `migrations` and `undo`."""

import pytest

from tenure import InvalidInputError, Tenure


@pytest.fixture
def tenure(repo):
    code = "def old():\n    pass\n\ndef new():\n    pass\n\ndef one():\n    old()\n\ndef two():\n    new()\n"
    repo.write({"app.py": code}).commit()
    return Tenure(repo.root)


@pytest.fixture
def clients(tenure):
    """The ids of a topic's three values, oldest first."""
    values = {"urllib": "2018-01-01", "requests": "2020-01-01", "httpx": "2023-01-01"}
    return [tenure.remember(f"Use {v}", topic="http", value=v, since=day).fact.id for v, day in values.items()]


def texts(facts):
    return [fact.text for fact in facts]


def test_a_timeline_lists_what_held_then(tenure, clients):
    tenure.remember("Freeze in December", since="2999-01-01")
    assert texts(tenure.timeline("use").facts) == ["Use httpx"]
    assert texts(tenure.timeline("use", as_of="2020-01-01").facts) == ["Use requests"]
    assert tenure.timeline("use", as_of="2017-01-01").render() == "Nothing recorded."
    everything = tenure.timeline(history=True, origins=["remembered"], as_of="2021-01-01")
    assert [fact.status for fact in everything.facts] == ["scheduled", "scheduled", "current", "superseded"]


def test_its_pages_add_up_and_its_counts_are_exact(tenure):
    for n in range(5):
        tenure.remember(f'Rule "{n}" für C++', kind="fix" if n % 2 else "note", since="2020-01-01")
    pages = [tenure.timeline("FÜR c++", offset=offset, limit=2) for offset in (0, 2, 4, 6)]
    assert sorted(text for page in pages for text in texts(page.facts)) == [f'Rule "{n}" für C++' for n in range(5)]
    assert pages[1].render().endswith("3 to 4 of 5. For more, set `offset` to 4.")
    assert pages[3].render() == "There are only 5: lower `offset`."
    fixes = tenure.timeline("rule", kinds=["fix"])
    assert (fixes.total, fixes.kinds) == (2, {"note": 3, "fix": 2})
    assert (fixes.levels[0].facts, fixes.levels[-1].facts) == (0, 2)
    assert tenure.timeline('"3"').total == 1
    assert tenure.timeline("valid_from").total == 0


def test_show_gives_the_whole_line_of_a_fact(tenure, clients):
    first, second, third = clients
    assert texts(tenure.show(first[:6]).successors) == ["Use requests", "Use httpx"]
    assert texts(tenure.show(third).predecessors) == ["Use requests", "Use urllib"]
    assert tenure.show(third, limit=1).omitted == 1
    mock = tenure.remember("Mock with respx", topic="mock", value="respx", depends_on=["http"]).fact.id
    assert texts(tenure.show(third).dependents) == ["Mock with respx"]
    assert texts(tenure.show(mock).premises) == ["Use httpx"]
    tenure.retract(second, why="Never adopted")
    assert texts(tenure.show(first).successors) == ["Use httpx"]
    assert 'retract: "Never adopted"' in tenure.show(second).render()


def test_migrations_put_those_with_uses_first(tenure):
    tenure.remember("Calls moved", about=["old"], replacement="new", since="2020-01-01")
    tenure.remember("We moved from requests to httpx")
    tenure.remember("Gone for good", kind="deprecation", about=["two"])
    found = tenure.migrations()
    assert [(fact.text, left.total) for fact, left in found.migrations] == [
        ("Calls moved", 1),
        ("We moved from requests to httpx", 0),
    ]
    assert "50% migrated: app.py:8" in found.render()
    assert tenure.migrations(all=True, limit=1).total == 3


def test_undo_goes_back_one_decision_at_a_time(tenure, repo):
    id = tenure.remember("It does nothing", about=["one"]).fact.id
    repo.write({"app.py": "def one():\n    return 1\n"})
    tenure.confirm(id)
    tenure.retire(id)
    with pytest.raises(InvalidInputError, match="is a retire, not a confirm"):
        tenure.undo(id, only="confirm")
    assert [tenure.undo(id).fact.status for _ in range(2)] == ["current", "stale"]
    with pytest.raises(InvalidInputError, match="no confirm, retire or retract to undo"):
        tenure.undo(id)
    assert [(each.type, each.undone) for each in tenure.show(id).decisions] == [("confirm", True), ("retire", True)]


def test_an_undo_reaches_teammates_with_what_it_undoes(tenure, repo, make_repo):
    repo.write({".tenure/config.toml": ""})
    id = tenure.remember("Amounts are whole cents").fact.id
    tenure.retract(id)
    repo.commit()
    mate = make_repo("mate")
    mate.git("pull", "--quiet", str(repo.root), "main")
    assert Tenure(mate.root).show(id).fact.status == "retracted"
    tenure.undo(id)
    repo.commit()
    mate.git("pull", "--quiet", str(repo.root), "main")
    assert Tenure(mate.root).show(id).fact.status == "current"
