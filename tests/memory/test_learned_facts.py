"""How what is learned lives beside what is written. The lessons here come from a file that each test fills."""

import json
import sys
from types import SimpleNamespace

import pytest

from tenure.learning import learn
from tenure.learning.source import Source
from tenure.model.facts import Evidence
from tenure.model.lessons import Lesson, lesson_id
from tenure.repo.project import find_project

JANUARY, MARCH = "2024-01-01T00:00:00.000000Z", "2024-03-01T00:00:00.000000Z"
OLD_HELPER = {"kind": "deprecation", "subject": "left-pad", "text": "left-pad is deprecated", "about": ["left-pad"]}
CLIENT = {"kind": "convention", "subject": "http", "text": "9 of 10 use requests", "topic": "http", "value": "requests"}


@pytest.fixture(autouse=True)
def source(monkeypatch):
    def stamp(study):
        file = study.project.root / "lessons.json"
        return file.read_text() if file.exists() else "[]"

    def lessons(study):
        given = {"recorded_at": JANUARY, "evidence": [Evidence("file", "lessons.json")]}
        return [Lesson(**given | each) for each in json.loads(stamp(study))]

    monkeypatch.setattr(learn, "SOURCES", ("listed",))
    monkeypatch.setitem(sys.modules, "tenure.learning.listed", SimpleNamespace(SOURCE=Source(stamp, lessons)))


def teach(user, *lessons):
    (user.root / "lessons.json").write_text(json.dumps(lessons))
    return user.recall().facts


def test_a_lesson_comes_and_goes_with_its_source_and_is_in_no_log(user):
    [fact] = teach(user, OLD_HELPER)
    assert (fact.origin, fact.status, fact.recorded_at) == ("learned", "current", "2024-01-01T00:00:00Z")
    assert list(user.export_events().records) == []
    assert [each.id for each in user.export_facts().records] == [fact.id]
    assert user.recall(known_at="2023-12-01").facts == []
    assert teach(user) == []


def test_deleting_or_damaging_what_was_learned_loses_nothing(user):
    before = teach(user, OLD_HELPER, CLIENT)
    store = find_project(user.root).tree_folder / "learned.db"
    store.write_bytes(b"not a database" * 100)
    assert user.recall().facts == before
    store.unlink()
    assert user.recall().facts == before


@pytest.mark.parametrize("ending", ["retract", "retire", "forget"])
def test_an_ending_holds_in_every_clone_whatever_is_learned_later(team, repo, checkout, ending):
    [fact] = teach(team, OLD_HELPER)
    getattr(team, ending)(fact.id)
    assert teach(team, OLD_HELPER | {"text": "left-pad is still deprecated"}) == []
    repo.commit()
    assert checkout("other")[1].recall().facts == []


def test_a_written_value_wins_whichever_came_first(user):
    written = user.set("http", "httpx", since="2023-01-01")
    assert [fact.id for fact in teach(user, CLIENT)] == [written.id]
    user.retract(written.id)
    assert user.values("http") == [("requests", "current")]
    reply = user.remember("Use aiohttp", topic="http", value="aiohttp")
    assert [fact.origin for fact in reply.superseded] == ["learned"]
    assert user.values("http") == [("aiohttp", "current")]


def test_learned_values_follow_each_other_and_unsettle_nothing_written(user):
    teach(user, CLIENT)
    dependent = user.remember("Mock with responses", topic="mocks", value="responses", depends_on=["http"]).fact
    later = CLIENT | {"subject": "newer", "value": "httpx", "recorded_at": "2099-01-01T00:00:00.000000Z"}
    teach(user, CLIENT, later)
    assert user.values("http", as_of="2100-01-01") == [("httpx", "current")]
    assert user.values("mocks", as_of="2100-01-01") == [(dependent.value, "current")]


def test_saying_what_was_learned_is_kept_when_the_source_goes(user):
    [learned] = teach(user, OLD_HELPER | {"replacement": "padStart"})
    reply = user.remember("Stop using left-pad", kind="deprecation", about=["left-pad"])
    assert [fact.id for fact in reply.superseded] == [learned.id]
    [fact] = teach(user)
    assert (fact.text, fact.replacement, fact.valid_from) == ("Stop using left-pad", "padStart", learned.valid_from)


def test_confirming_a_proposal_gives_it_to_clones_that_cannot_learn_it(team, repo, checkout):
    [proposal] = teach(team, OLD_HELPER | {"proposed": True})
    assert proposal.status == "proposed"
    assert team.confirm(proposal.id).fact.status == "current"
    teach(team)
    repo.commit()
    assert [(fact.id, fact.status) for fact in checkout("other")[1].recall().facts] == [(proposal.id, "current")]


def test_a_lesson_that_was_confirmed_on_another_branch_still_holds_here(team, repo):
    [fact] = teach(team, OLD_HELPER)
    repo.commit()
    repo.git("switch", "--quiet", "--create", "side")
    team.confirm(fact.id)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert [(each.id, each.status) for each in team.recall().facts] == [(fact.id, "current")]


def test_sharing_by_id_writes_its_file(team):
    [fact] = teach(team, OLD_HELPER)
    assert team.share().files == []
    assert team.share([fact.id]).files == [f".tenure/memory/{fact.id}.json"]


def test_an_ended_lesson_leads_to_its_successor(user):
    new = {"kind": "decision", "subject": "two", "text": "Queue with Kafka", "recorded_at": MARCH}
    old = {"kind": "decision", "subject": "one", "text": "Use RabbitMQ", "superseded_by": lesson_id("decision", "two")}
    teach(user, old, new, OLD_HELPER | {"valid_to": MARCH})
    assert user.texts("RabbitMQ") == ["Queue with Kafka"]
    assert sorted(user.texts(as_of="2024-02-01")) == ["Use RabbitMQ", "left-pad is deprecated"]
    assert (user.learn().counts, user.learn().ended) == ({"decision": 1}, 2)


def test_background_is_given_only_when_asked_for(user):
    assert teach(user, {"kind": "note", "subject": "7", "text": "Retry seven times", "background": True}) == []
    assert user.texts("retry") == ["Retry seven times"]
    assert "seven" not in user.brief(task="change how we retry").text


def test_a_lesson_is_redacted_and_one_that_is_invalid_is_named(user):
    secret = "ghp_" + "a1B2" * 9
    facts = teach(user, OLD_HELPER | {"why": f"It leaked {secret}"}, CLIENT | {"topic": None})
    assert [secret in fact.why for fact in facts] == [False]
    assert user.warnings == ["The convention http was not learned. A value needs a topic."]


def test_a_commit_that_only_touched_the_code_does_not_answer_why(user):
    def said(text, *about):
        return {"kind": "decision", "subject": text, "text": text, "about": list(about), "background": True}

    reason = said("Save inside a transaction, to avoid a race", "shop/store.py::Store.save")
    teach(user, reason, said("Tighten the annotations", "shop/store.py::Store.save", "shop/store.py::Store.load"))
    assert [fact.text for fact in user.recall("Why does Store.save use a transaction?").facts] == [reason["text"]]
    assert user.recall("Why does Store.save sort invoices by currency?").facts == []
    assert len(user.recall("Store.save").facts) == 2

    race = said("Fix a race in Store.save", "shop/store.py::Store.save")
    teach(user, race, said("Save the email outside a transaction", "shop/mail.py::send"))
    assert user.recall("Why does Store.save use a transaction?").facts[0].text == race["text"]
