import json
from datetime import UTC, datetime, timedelta

import pytest

from tenure.memory.dates import parse_time
from tenure.model.errors import InvalidInputError


def test_a_new_value_supersedes_the_old_and_history_shows_both(user):
    old = user.set("http.client", "requests", since="2023-01-05")
    reply = user.remember("Use httpx for HTTP", topic="http.client", value="httpx", why="HTTP/2", since="2024-03-01")
    assert [fact.id for fact in reply.superseded] == [old.id]
    assert f"retract {reply.fact.id}" in reply.render()
    assert user.values("http.client") == [("httpx", "current")]
    history = user.recall(topic="http.client", history=True).facts
    assert [(fact.value, fact.status, fact.valid_from, fact.valid_to) for fact in history] == [
        ("requests", "superseded", "2023-01-05T00:00:00Z", "2024-03-01T00:00:00Z"),
        ("httpx", "current", "2024-03-01T00:00:00Z", None),
    ]


def test_a_late_arrival_takes_its_place_between_the_others(user):
    user.set("queue", "rabbitmq", since="2021")
    latest = user.set("queue", "sqs", since="2024")
    late = user.remember("Kafka for a while", topic="queue", value="kafka", since="2022")
    assert (late.fact.status, late.fact.valid_to) == ("superseded", "2024-01-01T00:00:00Z")
    assert "This is history" in late.render()
    assert user.values("queue") == [("sqs", "current")]
    assert user.values("queue", as_of="2023-06-01") == [("kafka", "current")]
    assert user.values("queue", as_of="2023-06-01", known_at=latest.recorded_at) == [("rabbitmq", "current")]
    assert user.texts("queue", as_of="2023-06-01", known_at=latest.recorded_at) == ["queue is rabbitmq"]
    assert user.texts(as_of="2023-06-01", known_at=latest.recorded_at) == ["queue is rabbitmq"]
    assert user.values("queue", as_of="2020") == user.values("queue", known_at="2020") == []


def test_an_interval_holds_its_start_and_not_its_end(user):
    user.set("queue", "rabbitmq", since="2021")
    user.set("queue", "sqs", since="2024-03-01")
    assert user.values("queue", as_of="2024-02-29T23:59:59Z") == [("rabbitmq", "current")]
    assert user.values("queue", as_of="2024-03-01") == [("sqs", "current")]


def test_a_future_fact_waits_for_its_day(user):
    user.set("python", "3.11")
    assert user.set("python", "3.14", since="2090-01-01").status == "scheduled"
    now = user.recall(topic="python")
    assert [(fact.value, fact.valid_to) for fact in now.facts] == [("3.11", "2090-01-01T00:00:00Z")]
    assert "From 2090-01-01" in now.render()
    assert user.values("python", as_of="2090-01-01") == [("3.14", "current")]


def test_retracting_a_successor_brings_back_its_predecessor(user):
    old, mistake = user.set("db", "postgres"), user.set("db", "mysql")
    reply = user.retract(mistake.id)
    assert (reply.fact.status, [fact.id for fact in reply.affected]) == ("retracted", [old.id])
    assert user.values("db") == user.values("db", history=True) == [("postgres", "current")]
    assert user.texts("mysql", history=True) == []
    assert user.texts("mysql", known_at=mistake.recorded_at) == ["db is mysql"]


def test_retiring_a_successor_leaves_the_topic_without_a_value(user):
    user.set("db", "postgres", since="2020")
    user.retire(user.set("db", "mysql", since="2021").id, on="2022-05-01", why="no database now")
    for reply in (user.recall(topic="db"), user.recall("postgres")):
        assert reply.facts == []
        assert "db has no value; ended on 2022-05-01" in reply.render()
        assert "mysql" not in reply.render()
    user.set("db", "sqlite")
    assert user.texts("postgres") == ["db is sqlite"]


def test_a_correction_replaces_the_start(user):
    wrong = user.set("db", "postgres", since="2024-03-01")
    user.set("db", "mysql", since="2024-02-01", supersedes=[wrong.id])
    assert user.values("db") == user.values("db", as_of="2024-03-15") == [("mysql", "current")]


def test_a_second_retirement_corrects_the_date(user):
    fact = user.set("db", "postgres", since="2020")
    user.retire(fact.id, on="2021")
    assert user.retire(fact.id, on="2023").fact.valid_to == "2023-01-01T00:00:00Z"
    with pytest.raises(InvalidInputError, match="retract it"):
        user.retire(fact.id, on="2019")


@pytest.mark.parametrize("mistake", ["retire", "retract"])
def test_confirming_undoes_a_mistaken_ending(user, mistake):
    fact = user.set("db", "postgres")
    getattr(user, mistake)(fact.id[:6].upper())
    assert user.confirm(fact.id).fact.status == "current"


def test_a_superseded_fact_cannot_be_confirmed_or_retired(user):
    old, new = user.set("db", "postgres"), user.set("db", "mysql")
    for revise in (user.confirm, user.retire):
        with pytest.raises(InvalidInputError, match=f"superseded by {new.id}"):
            revise(old.id)


def test_a_git_ref_names_a_time(team, repo):
    team.set("db", "postgres")
    repo.commit()
    repo.git("tag", "v1.0")
    team.set("db", "mysql")
    assert team.values("db", as_of="v1.0") == team.values("db", known_at="HEAD") == [("postgres", "current")]
    with pytest.raises(InvalidInputError, match="git ref"):
        team.recall(as_of="--output=x")


def test_a_teammate_whose_clock_runs_ahead_is_heard_and_can_be_answered(team):
    ahead = (datetime.now(UTC) + timedelta(minutes=10)).isoformat()
    event = {"format": 1, "id": "ahead", "type": "remember", "recorded_at": ahead, "kind": "note", "text": "x"}
    (team.root / ".tenure/memory").mkdir()
    (team.root / ".tenure/memory/ahead.json").write_text(json.dumps(event | {"topic": "db", "value": "postgres"}))
    assert team.values("db") == [("postgres", "current")]
    team.set("db", "mysql")
    assert team.values("db", as_of="2090") == team.values("db") == [("mysql", "current")]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "2024-03-05T00:00") for typed in ("2024-03-05", " 2024/3/5 ", "2024.03.05", "20240305")),
        *((typed, "2024-03-05T00:00") for typed in ("March 5, 2024", "5 March 2024", "5th Mar 2024", "05-Mar-2024")),
        *((typed, "2024-03-01T00:00") for typed in ("2024-03", "March 2024", "03/2024")),
        *((typed, "2024-03-25T00:00") for typed in ("25/03/2024", "3/25/2024", "25.03.2024")),
        ("03/03/2024", "2024-03-03T00:00"),
        ("2024-03-05 14:30", "2024-03-05T14:30"),
        ("2024/03/05 14:30", "2024-03-05T14:30"),
        ("2024-03-05T14:30:00+02:00", "2024-03-05T12:30"),
        ("Tue Mar 5 14:30:00 2024 +0200", "2024-03-05T12:30"),
        ("Tue, 5 Mar 2024 14:30:00 -0500", "2024-03-05T19:30"),
    ],
)
def test_dates_are_read_as_people_type_them(typed, meant):
    assert parse_time(typed, "since").startswith(meant)


def test_relative_dates_count_from_today():
    today = datetime.now(UTC)
    assert parse_time("yesterday", "since") == f"{today - timedelta(days=1):%Y-%m-%d}T00:00:00.000000Z"
    assert parse_time("2 weeks ago", "since").startswith(f"{today - timedelta(days=14):%Y-%m-%d}")


@pytest.mark.parametrize("typed", ["01/02/2024", "1.2.2024", "24-03-05", "March 5", "March"])
def test_an_ambiguous_date_is_refused(typed):
    with pytest.raises(InvalidInputError, match="ambiguous"):
        parse_time(typed, "since")


@pytest.mark.parametrize(
    "typed", ["2024-02-30", "2024-13-01", "2024-13-01 10:00", "soon", "5", "0000", "9" * 500, "v1.2"]
)
def test_what_is_no_date_is_refused(typed):
    with pytest.raises(InvalidInputError, match="Write it as 2024-03-01"):
        parse_time(typed, "since")


@pytest.mark.parametrize("since", [None, "2020-02-01"])
def test_a_move_before_a_later_fact_goes_into_the_history(user, since):
    later = user.set("db", "Postgres", since=since)
    reply = user.remember("We moved from Postgres to MySQL", since="2020-01-01")
    assert (reply.superseded, reply.fact.status) == ([], "superseded")
    assert "after this change of 2020-01-01, so it stays in force" in reply.render()
    assert [fact.id for fact in user.recall().facts] == [later.id]
    assert user.values("db", as_of="2020-01-15") == [("MySQL", "current")]
    user.remember("We moved from Postgres to MySQL", since="2020-01-01", supersedes=[later.id])
    assert user.values("db") == [("MySQL", "current")]


def test_a_recent_move_supersedes_a_fact_that_had_no_date(user):
    old = user.set("db", "Postgres")
    dated = user.remember("Use Postgres for reports", since="yesterday").fact
    reply = user.remember("We moved from Postgres to MySQL last month")
    assert [fact.id for fact in reply.superseded] == [old.id]
    assert "taken to have been out of date" in reply.render()
    assert f"{dated.id} dates from" in reply.render()
    assert user.values("db") == user.values("db", as_of="yesterday") == [("MySQL", "current")]


def test_a_fact_cannot_end_before_the_day_it_was_recorded(user):
    fact = user.set("db", "postgres")
    with pytest.raises(InvalidInputError, match="cannot end on 2019-01-01"):
        user.retire(fact.id, on="2019-01-01")
    assert user.values("db") == [("postgres", "current")]
    assert user.retire(fact.id, on="today").render().startswith("Retired: decision db = postgres")
    assert user.retract(fact.id).render().startswith("Retracted: decision")


def test_a_ref_gives_what_held_on_its_own_branch(team, repo, checkout):
    team.set("db", "a")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "side")
    team.set("db", "b")
    secret = team.remember("To be forgotten").fact
    repo.commit()
    repo.git("switch", "--quiet", "main")
    team.set("cache", "redis")
    repo.commit()
    _, stranger = checkout("clone")
    team.forget(secret.id)
    assert team.texts(as_of="side") == team.texts(known_at="side") == ["db is b"]
    assert team.values("db", as_of="side") == stranger.values("db", as_of="origin/side") == [("b", "current")]
    repo.git("switch", "--quiet", "side")
    assert team.values("db", as_of="main") == [("a", "current")]
    repo.git("merge", "--quiet", "--no-edit", "main")
    assert team.values("db", as_of="main") == [("a", "current")]
    team.set("queue", "sqs", since="2020")
    assert team.values("queue", as_of="main") == [("sqs", "current")]
    assert team.values("queue", as_of="main", known_at="main") == []


def test_another_branch_with_no_memory_files_gets_a_warning(user, repo):
    repo.commit()
    repo.git("switch", "--quiet", "--create", "side")
    repo.commit("Side")
    user.recall(as_of="main")
    assert user.warnings == []
    repo.git("switch", "--quiet", "main")
    user.recall(as_of="side")
    assert "not an ancestor of HEAD" in user.warnings[0]


@pytest.mark.parametrize("days", range(1, 8))
def test_a_last_weekday_is_the_latest_before_today(days):
    then = datetime.now(UTC) - timedelta(days=days)
    meant = f"{then:%Y-%m-%d}T00:00:00.000000Z"
    assert parse_time(f"last {then:%A}", "since") == parse_time(f"Last {then:%a}", "since") == meant


def test_a_ref_whose_commit_is_dated_past_the_calendar(user, repo, monkeypatch):
    user.set("region", "paris")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "@999999999999 +0000")
    repo.commit()
    assert user.values("region", as_of="HEAD") == [("paris", "current")]
