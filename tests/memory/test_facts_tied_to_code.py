import pytest

from tenure.memory.reader import open_memory
from tenure.model.errors import AmbiguousNameError, UnknownNameError
from tenure.repo.project import find_project

CHARGE = "def charge(order):\n    return order.total * 100\n"
OTHER = "def refund(order):\n    return -order.total\n"


@pytest.fixture
def fact(user, repo):
    repo.write({"shop/billing.py": CHARGE + OTHER})
    return user.remember("Amounts are in cents", about=["charge"]).fact


def state(user):
    [fact] = user.recall("cents").facts
    return fact.status, fact.about


def test_a_fact_goes_stale_with_its_code_and_heals(user, repo, fact):
    here = ["shop/billing.py::charge"]
    repo.write({"shop/billing.py": "\n\ndef charge( order ):\n    # In cents\n    return order.total*100\n"})
    assert state(user) == ("current", here)
    repo.write({"shop/billing.py": CHARGE.replace("100", "1000")})
    assert state(user) == ("stale", here)
    assert [each.reason for each in user.review().facts] == ["shop/billing.py::charge has changed"]
    assert user.recall("cents", as_of=fact.recorded_at).facts[0].status == "current"
    repo.write({"shop/billing.py": OTHER})
    assert user.recall("cents").facts[0].reason == "shop/billing.py::charge is gone"
    repo.write({"shop/billing.py": CHARGE})
    assert state(user) == ("current", here)


def test_a_fact_follows_a_rename_and_a_move(user, repo, fact):
    repo.write({"shop/billing.py": OTHER, "payments/core.py": CHARGE.replace("charge", "bill")})
    assert state(user) == ("current", ["payments/core.py::bill"])
    for name in ("bill", "payments/core.py", "payments"):
        assert user.texts(about=name) == ["Amounts are in cents"]


def test_code_that_is_moved_and_edited_at_once_is_found_by_its_name(user, repo, fact):
    repo.write({"shop/billing.py": OTHER, "core.py": CHARGE.replace("100", "1000")})
    assert state(user) == ("stale", ["core.py::charge"])
    assert user.texts(about="core.py") == [fact.text]


def test_a_copy_that_was_already_there_is_not_a_rename(user, repo):
    repo.write({"a.py": CHARGE, "b.py": CHARGE.replace("charge", "copy")})
    user.remember("Amounts are in cents", about=["charge"])
    repo.write({"a.py": ""})
    assert state(user) == ("stale", ["a.py::charge"])


@pytest.mark.parametrize("renew", ["confirm", "remember"])
def test_confirming_or_restating_renews_it(user, repo, fact, renew):
    repo.write({"shop/billing.py": CHARGE.replace("100", "1000")})
    reply = user.confirm(fact.id) if renew == "confirm" else user.remember(fact.text)
    assert (reply.fact.id, reply.fact.status) == (fact.id, "current")
    repo.write({"shop/billing.py": CHARGE})
    assert state(user)[0] == "stale"


def test_a_fact_can_be_confirmed_when_its_code_is_gone(user, repo, fact):
    repo.write({"shop/billing.py": None})
    assert user.confirm(fact.id).fact.status == "current"


@pytest.mark.parametrize(
    ("options", "after_edit", "after_removal"),
    [
        ({"kind": "convention", "about": ["charge"]}, "current", "stale"),
        ({"kind": "convention", "evidence": ["billing.py:1"]}, "current", "current"),
        ({"kind": "deprecation", "about": ["charge"]}, "current", "current"),
        ({"kind": "rejected", "about": ["charge"]}, "current", "current"),
        ({"kind": "decision", "about": ["billing.py"]}, "current", "stale"),
        ({"kind": "decision", "about": ["billing.py::charge(order)"]}, "stale", "stale"),
    ],
)
def test_what_makes_each_kind_stale(user, repo, options, after_edit, after_removal):
    repo.write({"billing.py": CHARGE})
    user.remember("Amounts are in cents", **options)
    repo.write({"billing.py": CHARGE.replace("100", "1000")})
    assert state(user)[0] == after_edit
    repo.write({"billing.py": None})
    assert state(user)[0] == after_removal


def test_a_name_that_picks_out_no_one_symbol_is_refused(user, repo):
    repo.write({"a.py": CHARGE, "b.py": CHARGE})
    with pytest.raises(AmbiguousNameError) as ambiguous:
        user.remember("x", about=["charge"])
    assert ambiguous.value.candidates == ["a.py::charge", "b.py::charge"]
    with pytest.raises(UnknownNameError) as unknown:
        user.remember("x", about=["a.py::charg"])
    assert unknown.value.candidates == ["a.py::charge"]


def test_a_sentence_ties_its_deprecation_to_the_symbol(user, repo):
    repo.write({"db.py": "def fetch_all():\n    return 1\n"})
    assert user.remember("We replaced fetch_all with fetch_page").fact.about == ["db.py::fetch_all"]


def test_nearer_facts_come_first(user, repo):
    caller = "from shop.billing import charge\ndef checkout(order):\n    charge(order)\n"
    repo.write({"shop/billing.py": CHARGE + OTHER, "web.py": caller})
    user.remember("itself", about=["charge"])
    user.remember("its file", about=["shop/billing.py"])
    user.remember("its scope", scope=["shop/**"])
    user.remember("its caller", about=["checkout"])
    user.remember("a stranger", about=["refund"])
    user.remember("another scope", scope=["docs/**"])
    assert user.texts(about="charge") == ["itself", "its file", "its scope", "its caller"]
    with open_memory(find_project(repo.root)) as memory:
        assert [fact.text for fact in memory.about(["shop/billing.py::charge"])] == ["itself", "its file", "its scope"]
        assert memory.in_force(limit=2, paths=["web.py"])[0].text == "its caller"


def test_a_write_that_names_no_code_builds_no_index(user, repo):
    repo.write({"shop/billing.py": CHARGE})
    user.set("db", "postgres")
    assert {path.name for path in (repo.root / ".git/tenure").iterdir()} == {".gitignore", "memory.db", "facts.db"}
