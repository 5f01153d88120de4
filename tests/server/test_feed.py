"""What a server gives its followers, and what it takes from them."""

import json

import pytest

from tenure.model.times import clock, shifted


def event(id, type="remember", **fields):
    said = {"kind": "note", "text": f"Fact {id}"} if type == "remember" else {}
    return {"format": 1, "id": id, "type": type, "recorded_at": "2024-03-01T09:30:00Z", **said, **fields}


@pytest.fixture
def add(served):
    token = served.token("acme", "write")

    def add(*events):
        content = "\n".join(each if isinstance(each, str) else json.dumps(each) for each in events)
        reply = served.post("/v1/bases/acme/events/add", token, {"content": content})
        assert reply.status_code == 200, reply.text
        return reply.json()

    return add


def test_pages_give_every_event_once_in_order(served, add):
    ids = [f"fact{number}" for number in (5, 3, 4, 1, 2, 6)]
    add(*map(event, ids))
    pages = [served.call("acme", "events list", limit=2)]
    while pages[-1]["more"]:
        pages.append(served.call("acme", "events list", after=pages[-1]["cursor"], limit=2))
    assert [each["id"] for page in pages for each in page["events"]] == ids
    assert [page["afresh"] for page in pages] == [True, False, False]
    cursor = pages[-1]["cursor"]
    assert served.call("acme", "events list", after=cursor) == {
        "events": [],
        "cursor": cursor,
        "afresh": False,
        "more": False,
    }
    assert served.call("acme", "events list", after=cursor.replace(".", ".9"))["afresh"]
    served.call("acme", "forget", id="fact5")
    assert served.call("acme", "events list", after=cursor)["afresh"]
    assert add(event("fact5"), event("late", "retire", fact="fact5"))["forgotten"] == ["fact5", "late"]
    assert served.post("/v1/bases/acme/events/list", served.operator, {"after": "x"}).status_code == 400


def test_a_repeat_changes_nothing_and_secrets_are_redacted(served, add):
    leak = event("spill", text="Log in with ghp_" + "a1" * 18)
    assert (add(leak, leak)["added"], add(leak)["known"]) == (["spill"], ["spill"])
    assert [each["text"] for each in served.call("acme", "export events")] == ["Log in with [REDACTED]"]


def test_what_a_writer_may_not_do_is_refused_one_by_one(served, add):
    add(event("base"), event("ended", "retire", fact="base"))
    forbidden = [
        event("bad1", "forget", fact="base"),
        event("bad2", "snapshot", name="mine"),
        event("bad3", "undo", undoes=["base"]),
        event("bad4", "undo", undoes=["ended", "unknown"]),
        event("base", text="Other words"),
        event("bad5", recorded_at=shifted(clock(), hours=1)),
        event("bad6", origin="learned"),
        event("bad7", "retire", fact="unknown"),
        event("bad8", fact="base"),
        event("bad9", packages={"httpx": "1"}),
        event("bad10", undoes=["base"]),
        event("bad11", format=99),
        event("bad12", kind="rumour"),
        "not json",
    ]
    taken = add(*forbidden, event("good"), event("revived", "undo", undoes=["ended"]))
    assert [each["line"] for each in taken["refused"]] == list(range(1, len(forbidden) + 1))
    assert taken["added"] == ["good", "revived"]
    assert sorted(each["text"] for each in served.call("acme", "recall")["facts"]) == ["Fact base", "Fact good"]
