import json
import time

import pytest
from memory.test_recall import FACTS

from tenure import Tenure
from tenure.operations.idle_work import embed_bases
from tenure.search.cards import Side
from tenure.search.encoder import Encoder
from tenure.search.model import chosen_model
from tenure.store.team import vectors

MONEY = "Money is kept as integer cents, never as floats"
PRICES = "How should I represent prices?"
DOCUMENTS = {
    "refunds.md": "# Refunds\n\nMoney goes back to the card within five days.\n\n# Limits\n\nTwo people sign off.",
    "backups.md": "# Backups\n\nA copy of the database is taken every night, and kept for 35 days.",
    "copy.md": "# Backups\n\nA copy of the database is taken every night, and kept for 35 days.",
    "oncall.md": "# Pager\n\nWhoever holds the pager answers an alert within ten minutes.",
    "chat.jsonl": json.dumps({"id": "c1", "kind": "chat", "text": "The outage came from an expired certificate."}),
}


@pytest.fixture(autouse=True)
def model(model_folder, monkeypatch):
    monkeypatch.setenv("TENURE_MODEL", str(model_folder))


@pytest.fixture
def cards(monkeypatch):
    """Each card that was embedded."""
    made, card = [], Encoder.card
    monkeypatch.setattr(Encoder, "card", lambda encoder, sides: made.append(sides) or card(encoder, sides))
    return made


def idle(replica, is_idle=lambda: True):
    embed_bases(replica.database, replica.cache, is_idle)


def stored(replica):
    return replica.database.value("SELECT count(*) FROM vectors")


def texts(replica, query, base="shop"):
    return [fact.text for fact in replica(base, "recall", query=query).facts]


def shelves(replica, count, state="dusty"):
    records = ({"id": f"s{number}", "text": f"Shelf {number} is {state}."} for number in range(count))
    replica("shop", "ingest", name="shelves.jsonl", content="\n".join(map(json.dumps, records)))


def test_a_server_answers_as_a_laptop_does(replica, other_replica, repo, cards, monkeypatch):
    monkeypatch.setattr(vectors, "_PAGE", 3)
    laptop = Tenure(repo.root)
    for name, content in DOCUMENTS.items():
        laptop.ingest(name=name, content=content)
        replica("shop", "ingest", name=name, content=content)
    for fact in (*FACTS.values(), {"text": MONEY}):
        laptop.remember(**fact)
        replica("shop", "remember", **fact)
    laptop.embed()
    assert replica("shop", "embed").pending == 0
    cards.clear()
    for query in ("How do customers get reimbursed?", "restore lost data", "Why did the site go down?", "who is woken"):
        for areas in ([], ["history"]):
            assert other_replica("shop", "search", query=query, **{"in": areas}) == laptop.search(query, in_=areas)
        assert laptop.search(query).hits
    for query in (PRICES, "Which HTTP client should I use?", "How do we deploy to Kubernetes?"):
        assert texts(other_replica, query) == [fact.text for fact in laptop.recall(query).facts]
    assert texts(other_replica, PRICES) == [MONEY]
    assert cards == []
    assert not list(other_replica.cache.rglob("*vectors*"))


def test_what_was_just_written_is_found_and_only_in_its_base(replica, other_replica):
    replica("bank", "remember", text="Deploy on Tuesdays")
    replica("shop", "remember", text=MONEY)
    assert (texts(other_replica, PRICES), texts(other_replica, PRICES, "bank")) == ([MONEY], [])
    replica("shop", "ingest", name="refunds.md", content=DOCUMENTS["refunds.md"])
    found = other_replica("shop", "search", query="How do customers get reimbursed?")
    assert (found.hits[0].title, found.notices) == ("Refunds", [])


def test_a_backlog_waits_until_the_server_is_idle_and_is_worked_off_once(replica, other_replica, cards):
    shelves(replica, 40)
    assert "40 of 40 passages" in replica("shop", "search", query="dirty furniture").notices[0]
    idle(replica, lambda: False)
    assert cards == []
    idle(replica, lambda: not cards)
    assert 0 < stored(replica) < 40
    idle(other_replica)
    found = replica("shop", "search", query="dirty furniture")
    assert (len(cards), len(found.hits), found.notices) == (40, 8, [])
    idle(cold := type(replica)(replica.database, replica.cache.with_name("cold")))
    assert not cold.cache.exists()


def test_a_base_is_left_to_the_replica_whose_turn_it_is_until_that_lapses(replica):
    shelves(replica, 2)
    assert vectors.take_turn(replica.database, replica.base("shop").row.id, 300)
    idle(replica)
    assert stored(replica) == 0
    replica.database.rows("UPDATE embedding SET taken_until = '2020'")
    idle(replica)
    assert stored(replica) == 2


def test_a_query_does_not_go_through_a_large_backlog(replica, monkeypatch):
    shelves(replica, 400)
    idle(replica, lambda: not stored(replica))
    monkeypatch.setattr(vectors.BaseVectors, "known", lambda *_: pytest.fail("The backlog was listed."))
    found = replica("shop", "search", query="dirty furniture")
    assert found.hits and f"Partly by keyword: {400 - stored(replica)} of 400" in found.notices[0]


def test_nor_through_one_that_old_vectors_hide(replica, monkeypatch):
    monkeypatch.setattr("tenure.search.hosted._BACKLOG", 32)
    shelves(replica, 100)
    idle(replica)
    shelves(replica, 100, "clean")
    assert "100 of 100" in replica("shop", "search", query="furniture").notices[0]
    asked, known = [], vectors.BaseVectors.known
    monkeypatch.setattr(vectors.BaseVectors, "known", lambda *given: asked.extend(given[2]) or known(*given))
    assert "100 of 100" in replica("shop", "search", query="furniture").notices[0]
    assert len(asked) < 50
    idle(replica)
    assert (replica("shop", "search", query="furniture").notices, stored(replica)) == ([], 100)


def test_the_vectors_of_what_is_gone_crowd_nothing_out_and_are_swept(replica):
    replica("shop", "remember", text=MONEY)
    assert texts(replica, PRICES) == [MONEY]
    base = replica.base("shop")
    [(model,)] = replica.database.rows("SELECT model FROM vectors")
    nearer = Encoder(chosen_model().folder).card([Side(PRICES, 32)])
    strays = {vectors.Label(number, f"gone{number}"): nearer for number in range(100)}
    vectors.vectors_of(base.database, base.row, "facts").add(model, strays)
    assert texts(replica, PRICES) == [MONEY]
    idle(replica)
    assert stored(replica) == 1


def test_forgetting_erases_the_vectors_even_one_that_is_being_made(replica, other_replica, monkeypatch):
    fact = replica("shop", "remember", text=MONEY).fact
    replica("shop", "ingest", name="oncall.md", content=DOCUMENTS["oncall.md"])
    idle(replica)
    for left, name in ((1, fact.id), (0, "oncall.md")):
        replica("shop", "forget", id=name)
        assert stored(replica) == left
    fact, card = replica("shop", "remember", text=MONEY).fact, Encoder.card

    def overtaken(encoder, sides):
        other_replica("shop", "forget", id=fact.id)
        return card(encoder, sides)

    monkeypatch.setattr(Encoder, "card", overtaken)
    texts(replica, PRICES)
    assert stored(replica) == 0


def test_a_running_server_embeds_by_itself(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("tenure.server.chores._IDLE_EVERY", 0.05)
    monkeypatch.setattr("tenure.server.service._QUIET", 0)
    served = serve(database=f"sqlite:///{tmp_path / 'server.db'}")
    served.call("shop", "remember", text=MONEY)
    deadline = time.monotonic() + 60
    while not stored(served):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_replica_that_is_never_idle_still_works_off_its_backlog(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("tenure.server.service.Service.is_idle", lambda service: False)
    monkeypatch.setattr("tenure.server.chores._IDLE_EVERY", 0.02)
    monkeypatch.setattr("tenure.server.chores._LONGEST_WAIT", 0.1)
    served = serve(database=f"sqlite:///{tmp_path / 'server.db'}")
    for base in ("shop", "bank"):
        served.call(base, "ingest", name="refunds.md", content=DOCUMENTS["backups.md"])
    deadline = time.monotonic() + 60
    while stored(served) < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert stored(served) == 2
