"""Writes arrive exactly once, and copies end up as the server has them, whatever the network does."""

import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from local_servers import Server

from tenure.following import choices, exchange, refresh
from tenure.model.errors import InvalidInputError, RefusedError


def is_sending(request):
    return request.path.endswith("/events/add")


def write_offline(acme, user, *texts, **fields):
    acme.relay.go_down()
    ids = [user("remember", text, base="acme", **fields).fact.id for text in texts]
    acme.relay.come_back()
    return ids


def later(monkeypatch, seconds):
    """Only the ages of copies go by this clock."""
    clock = type("Clock", (), {"time": staticmethod(lambda: time.time() + seconds), "monotonic": time.monotonic})
    for module in ("following.refresh", "following.exchange", "memory.standing"):
        monkeypatch.setattr(f"tenure.{module}.time", clock)


def test_an_online_write_settles_against_what_the_copy_had_not_seen(acme):
    user = acme.follower()
    old = acme("remember", text="Use MySQL", topic="database", value="mysql")["fact"]["id"]
    done = user("remember", "Use Postgres", topic="database", value="postgres", base="acme")
    assert ([each.id for each in done.superseded], done.fact.base, user.warnings) == ([old], "acme", [])
    assert [each["id"] for each in acme("recall", topic="database")["facts"]] == [done.fact.id]
    assert user.status().waiting == []


def test_an_online_write_that_is_raced_leaves_one_current_fact(acme):
    user, rivals = acme.follower(), []

    def race(request):
        if is_sending(request):
            rivals.append(acme("remember", text="Use MySQL", topic="database", value="mysql")["fact"]["id"])

    acme.relay.intercept = race
    done = user("remember", "Use Postgres", topic="database", value="postgres", base="acme")
    assert (done.fact.status, [each.id for each in done.superseded]) == ("current", rivals)
    assert [(each["value"], each["status"]) for each in acme("recall")["facts"]] == [("postgres", "current")]


def test_two_offline_writers_are_contested_until_one_confirms(acme):
    one, other = acme.follower("shop"), acme.follower("billing")
    [id] = write_offline(acme, one, "Use MySQL", topic="database", value="mysql")
    write_offline(acme, other, "Use Postgres", topic="database", value="postgres")
    for user in (one, other, one):
        user("exchange")
    assert [each.status for each in one("recall", topic="database").facts] == ["contested"] * 2
    other("confirm", id)
    assert [(each["id"], each["status"]) for each in acme("recall")["facts"]] == [(id, "current")]


def test_revisions_go_to_the_base_even_of_a_fact_newer_than_the_copy(acme):
    user = acme.follower()
    id = acme("remember", text="Deploys wait for Monday")["fact"]["id"]
    for command, status in [("retire", "retired"), ("confirm", "current"), ("retract", "retracted")]:
        assert user(command, id[:6]).fact.status == status
        assert [each["status"] for each in acme("export facts")] == [status]
    assert list(user("export_events")) == []


def test_an_offline_write_counts_at_once_and_a_later_read_sends_it(acme, monkeypatch):
    user = acme.follower()
    write_offline(acme, user, "Deploys wait for Monday")
    assert "will be sent to acme later" in user.warnings[0]
    assert user.texts() == ["Deploys wait for Monday"]
    assert "Not yet sent to acme: 1 write" in user.warnings[0]
    assert acme.texts() == []
    later(monkeypatch, 11)
    assert (user.texts(), user.warnings) == (["Deploys wait for Monday"], [])
    assert acme.texts() == ["Deploys wait for Monday"]


def test_a_lost_reply_doubles_nothing(acme):
    user = acme.follower()
    write_offline(acme, user, "One", "Two")
    acme.relay.after = lambda request: (504, {}, b"")
    for _ in range(2):
        assert user("exchange").has_errors
    assert len(user.status().waiting) == 2
    acme.relay.come_back()
    assert not user("exchange").has_errors
    assert acme.texts() == user.texts() == ["One", "Two"]
    assert user.status().waiting == []


@pytest.mark.parametrize("moment", ["intercept", "after"])
def test_a_writer_that_is_killed_while_sending_loses_and_doubles_nothing(acme, moment):
    user = acme.follower()

    def kill(request):
        if is_sending(request):
            process.kill()
            process.wait()
            return 502, {}, b""
        return None

    setattr(acme.relay, moment, kill)
    process = user.start("-m", "tenure", "remember", "Deploys wait for Monday", "--base", "acme")
    process.communicate(timeout=60)
    acme.relay.come_back()
    assert len(user.status().waiting) == 1
    user("exchange")
    assert acme.texts() == user.texts() == ["Deploys wait for Monday"]


def test_processes_that_send_at_once_double_nothing(acme):
    user, texts = acme.follower(), ["Alpha", "Bravo", "Charlie"]
    write_offline(acme, user, *texts)
    together = threading.Barrier(3, timeout=25)
    acme.relay.intercept = lambda request: [is_sending(request) and together.wait(), None][1]
    processes = [user.start("-m", "tenure", "exchange", "--json") for _ in range(3)]
    results = [json.loads(each.communicate(timeout=60)[0])["bases"][0] for each in processes]
    assert sum(each["sent"] for each in results) == 3
    assert [(each["problem"], each["waiting"]) for each in results] == [(None, [])] * 3
    assert acme.texts() == user.texts() == texts


def test_a_refused_write_is_kept_reported_and_not_sent_again_until_there_is_a_new_token(acme):
    user = acme.follower(role="read")
    for _ in range(2):
        with pytest.raises(RefusedError, match="It is kept here"):
            user("remember", "Deploys wait for Monday", base="acme")
    assert [each.text for each in user.status().refused] == ["Deploys wait for Monday"]
    acme.relay.requests.clear()
    assert user("exchange").has_errors
    assert not any(map(is_sending, acme.relay.requests))
    assert user.texts() == []
    assert "Refused by acme, and kept: 1 write" in user.warnings[0]
    assert [each.level for each in user("doctor").findings if each.rule == "followed-bases"] == ["error"]
    with pytest.raises(InvalidInputError, match="would lose 1 write"):
        user("unfollow", "acme")
    user("follow", "acme", token=acme.served.token("acme"))
    assert acme.texts() == user.texts() == ["Deploys wait for Monday"]
    assert user.warnings == []


def test_writes_that_meet_a_revoked_token_can_be_retried_or_discarded(acme):
    user = acme.follower()
    write_offline(acme, user, "Quokkas are our unit")
    acme.served.database.rows("UPDATE tokens SET revoked_at = '2020-01-01T00:00:00Z' WHERE name != 'operator'")
    for options in ({}, {"retry": True}):
        acme.relay.requests.clear()
        [base] = user("exchange", **options).bases
        assert (len(base.refused), base.waiting, sum(map(is_sending, acme.relay.requests))) == (1, [], 1)
        assert "--token -" in base.problem
    assert user("exchange", discard=True).bases[0].refused == []
    assert b"Quokkas" not in user.bytes_kept()


def test_one_refused_write_holds_up_no_other(acme, monkeypatch):
    user = acme.follower()
    with monkeypatch.context() as patch:
        patch.setattr("tenure.memory.base.clock", lambda: "2999-01-01T00:00:00.000000Z")
        write_offline(acme, user, "From a fast clock")
    write_offline(acme, user, "From a good clock")
    [refused] = user("exchange").bases[0].refused
    assert "in the future" in refused.reason
    assert acme.texts() == user.texts() == ["From a good clock"]


def test_forgetting_on_the_server_leaves_no_byte_with_a_follower_and_keeps_its_outbox(acme):
    id = acme("remember", text="Quokkas guard the vault")["fact"]["id"]
    acme("remember", text="Stays")
    user = acme.follower()
    acme.relay.go_down()
    user("confirm", id, why="Quokkas were seen")
    write_offline(acme, user, "Waits")
    acme("forget", id=id)
    assert b"Quokkas" in user.bytes_kept()
    acme.relay.intercept = lambda request: (503, {}, b"") if is_sending(request) else None
    user("exchange")
    assert (user.texts(), len(user.status().waiting)) == (["Stays", "Waits"], 2)
    acme.relay.come_back()
    assert not user("exchange").has_errors
    assert b"quokka" not in user.bytes_kept().lower()
    assert acme.texts() == user.texts() == ["Stays", "Waits"]


@pytest.mark.parametrize("is_retired_offline", [False, True])
def test_a_waiting_revival_of_a_forgotten_fact_is_dropped(acme, is_retired_offline):
    id = acme("remember", text="Quokkas guard the vault")["fact"]["id"]
    if not is_retired_offline:
        acme("retire", id=id)
    user = acme.follower()
    acme.relay.go_down()
    if is_retired_offline:
        user("retire", id)
    user("confirm", id)
    acme.relay.come_back()
    acme("forget", id=id)
    assert not user("exchange").has_errors
    assert (user.status().waiting, user.status().refused) == ([], [])


def test_a_refused_revival_of_a_fact_that_is_still_there_is_kept(acme):
    acme("retire", id=(id := acme("remember", text="Stays")["fact"]["id"]))
    user = acme.follower(role="read")
    with pytest.raises(RefusedError):
        user("confirm", id)
    user("exchange")
    assert "undo" in [each.type for each in user.status().refused]


def test_bases_that_are_followed_at_once_are_all_listed(acme, monkeypatch):
    user, names = acme.user(), ["one", "two"]
    tokens = {name: acme.served.token(name) for name in names}
    both_have_read, save = threading.Barrier(2), choices.save_follows

    def save_late(*arguments):
        with suppress(threading.BrokenBarrierError):
            both_have_read.wait(1)
        save(*arguments)

    monkeypatch.setattr(choices, "save_follows", save_late)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: user("follow", f"{acme.relay.url}/v1/bases/{name}", token=tokens[name]), names))
    assert sorted(each.name for each in user("following").bases) == names


def test_a_restart_resumes_and_a_restore_starts_afresh(acme):
    acme("remember", text="Before the backup")
    user, backup = acme.follower(), acme.folder / "backup.db"
    acme.stop()
    shutil.copy(acme.database, backup)
    acme.start()
    acme("remember", text="Lost quokka")
    assert user("exchange").bases[0].received == 1
    write_offline(acme, user, "Waits")
    acme.stop()
    shutil.copy(backup, acme.database)
    acme.start()
    acme("remember", text="After the restore")
    user("exchange")
    assert acme.texts() == user.texts() == ["After the restore", "Before the backup", "Waits"]
    assert b"quokka" not in user.bytes_kept()


def test_a_fetch_that_is_cut_short_says_so_and_resumes(acme, monkeypatch):
    user, texts = acme.follower(), [f"Rule {word}" for word in ("alpha", "bravo", "charlie")]
    for text in [*texts, "Gone"]:
        id = acme("remember", text=text)["fact"]["id"]
    acme("forget", id=id)
    monkeypatch.setattr("tenure.memory.feed._LARGEST_PAGE", 1)
    acme.relay.requests.clear()
    acme.relay.intercept = lambda request: (502, {}, b"") if len(acme.relay.requests) > 2 else None
    user("exchange")
    assert user.texts() == texts[:2]
    assert "have not all been fetched" in user.warnings[0]
    acme.relay.come_back()
    assert user("exchange").bases[0].received == 2
    assert (user.texts(), user.warnings) == (texts, [])


def test_a_long_backlog_goes_in_several_requests(acme, monkeypatch):
    user = acme.follower()
    [id, *_] = write_offline(acme, user, "Alpha", "Bravo", "Charlie")
    acme.relay.go_down()
    user("retire", id)
    acme.relay.come_back()
    monkeypatch.setattr(exchange, "_MOST_SENT", 3)
    assert user("exchange").bases[0].sent == 4
    assert sorted(each["text"] for each in acme("recall")["facts"]) == ["Bravo", "Charlie"]


def test_reads_refresh_a_copy_that_is_a_minute_old_and_check_always_does(acme, monkeypatch):
    user = acme.follower()
    acme("remember", text="One")
    assert user.texts() == []
    later(monkeypatch, 61)
    assert user.texts() == ["One"]
    acme("remember", text="Two")
    user("check")
    assert user.texts() == ["One", "Two"]


def test_a_server_that_is_down_is_asked_less_and_less_and_the_age_shows(acme, monkeypatch):
    acme("remember", text="One")
    user = acme.follower()
    acme.relay.go_down()
    acme.relay.requests.clear()
    asked = []
    for seconds in (100, 105, 112, 125, 134):
        later(monkeypatch, seconds)
        assert (user.texts(), user.warnings) == (["One"], [])
        asked.append(len(acme.relay.requests))
    assert asked == [1, 1, 2, 2, 3]
    user("check")
    assert "fetched 2 minutes ago" in user.warnings[0]
    later(monkeypatch, 3 * 86_400 + 60)
    assert "fetched 3 days ago" in user("brief").text
    assert "fetched 3 days ago" in user.warnings[0]
    assert any("3 days ago" in each.message for each in user("doctor").findings)


@pytest.mark.parametrize("fault", ["hangs", "trickles", "is closed"])
def test_a_read_outlasts_a_server_that(acme, monkeypatch, fault):
    acme("remember", text="One")
    user, over = acme.follower(), threading.Event()
    user.configure(0)
    monkeypatch.setattr(refresh, "_PATIENCE", 0.3)
    port = int(acme.relay.url.rpartition(":")[2])
    Server.close(acme.relay)

    def trickle():
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not over.wait(0.05) and connection.send(b"a"):
                pass

    with socket.create_server(("127.0.0.1", port)) as listener:
        if fault == "is closed":
            listener.close()
        if fault == "trickles":
            threading.Thread(target=trickle, daemon=True).start()
        try:
            assert user.texts() == ["One"]
        finally:
            over.set()
    assert ("Cannot reach" if fault == "is closed" else "did not answer") in user.status().problem


@pytest.mark.parametrize(
    "body",
    [b"<html>Sign in</html>", {}, [], {"events": [{"format": 99}], "cursor": "a.1"}, {"events": [1], "cursor": "a.1"}],
)
def test_a_reply_that_cannot_be_used_changes_nothing(acme, body):
    acme("remember", text="One")
    user = acme.follower()
    write_offline(acme, user, "Waits")
    acme.relay.intercept = lambda request: (200, {}, body)
    assert user("exchange").has_errors
    assert (user.texts(), len(user.status().waiting)) == (["One", "Waits"], 1)


def test_an_idle_mcp_server_refreshes_the_copy(acme):
    user = acme.follower()
    user.configure(0)
    acme("remember", text="One")
    process = user.start("-m", "tenure", "mcp")
    try:
        deadline = time.monotonic() + 50
        while not user.status().facts and time.monotonic() < deadline:
            time.sleep(0.2)
    finally:
        process.communicate(timeout=30)
    assert user.status().facts == 1


@pytest.mark.parametrize("is_offline", [False, True])
@pytest.mark.parametrize("decision", ["retire", "retract", "confirm"])
def test_a_follower_undoes_its_own_decision_whether_or_not_it_was_sent(acme, decision, is_offline):
    id = acme("remember", text="Prices are in cents")["fact"]["id"]
    user = acme.follower()
    if is_offline:
        acme.relay.go_down()
    user(decision, id)
    undone = user("undo", id)
    assert undone.render().startswith(f"Undid the {decision}") and undone.fact.status == "current"
    if is_offline:
        acme.relay.come_back()
        assert not user("exchange").has_errors
    assert (user.status().waiting, user.status().refused) == ([], [])
    assert [(each["type"], each["undone"]) for each in acme("show", id=id)["decisions"]] == [(decision, True)]
