import json

import pytest

from tenure import InvalidInputError
from tenure.sources.extraction.rules import claims_in

CHAT = """\
[10:02] ann: Should we use Redis for the queue?
[10:03] bob: We tried Celery last spring, but it lost tasks on restart.
[10:05] ann: OK, we decided to use Postgres for the queue because it is already there.
"""
DECISION = "we decided to use Postgres for the queue"


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("decision", "We decided to use Postgres for the queue."),
        ("decision", "We decided to use httpx."),
        (None, "We decided to do that."),
        ("decision", "Let's go with Vite, since it starts faster."),
        ("decision", "Decision: invoices are immutable once sent."),
        ("convention", "Always store money as integer cents."),
        ("convention", "In this repo we never mock the database."),
        ("convention", "Never log tokens, even if debug is on."),
        ("decision", "We decided to refuse uploads above 10 MB."),
        ("rejected", "We considered Kafka but rejected it: too much to run."),
        ("fix", "Turns out the problem was a stale lock file. Deleting .cache/lock fixed it."),
        ("convention", "All endpoints must check the tenant."),
        ("rejected", "We decided against GraphQL for the public API."),
        ("rejected", "We tried Celery, but it lost tasks on restart."),
        ("fix", "The root cause was a missing index. The fix was to add one on orders.user_id."),
        ("preference", "I prefer small functions over comments."),
        ("deprecation", "We moved from requests to httpx because of HTTP/2."),
        ("rejected", "We considered caching tax rates but rejected it because they change at noon."),
        ("rejected", "We're not going to use GraphQL, it's too much for three endpoints."),
        ("rejected", "Tried raising the statement timeout, didn't help."),
        ("rejected", "Celery didn't work for us because it loses tasks."),
        ("decision", "We switched to pnpm because npm was too slow."),
        ("decision", "Let's use Valkey for the session cache."),
        ("decision", "Agreed, we'll keep the REST API and not move to gRPC."),
        ("convention", "Please don't use floats for money."),
        ("convention", "API responses should always be camelCase."),
        ("convention", "Use `logger.exception` instead of `print` in error handlers."),
        ("fix", "Root cause was a missing index on cart_items."),
        ("fix", "Turned out the memory leak came from an unbounded cache."),
        ("preference", "I'd rather we use pytest fixtures than setUp methods."),
        ("preference", "I prefer short commit messages."),
        ("preference", "Prefer composition over inheritance."),
        ("preference", "I like early returns better than nested ifs."),
        ("rejected", "We evaluated DynamoDB and rejected it because of cost."),
        ("decision", "Thanks everyone, we decided to ship the importer behind a flag."),
        ("decision", "We decided in today's meeting to use Valkey for caching."),
        ("decision", "We no longer use Jenkins; CI is GitHub Actions now."),
        ("convention", "Never commit your API keys."),
        (None, "Don't use a loop for this."),
        (None, "We won't use that."),
        (None, "I prefer the second of these names."),
        (None, "Have we decided to use Postgres?"),
        (None, "Maybe we should always store money as cents."),
        (None, "If we decided to use Postgres, that would be simpler."),
        (None, "We haven't decided on the queue."),
        (None, "We decided to use Perl for everything. Just kidding."),
        (None, "We agreed to meet again on Monday."),
        (None, "Never mind, it works."),
        (None, "> We decided to use Postgres for the queue."),
        (None, "```\nAlways store money as integer cents.\n```"),
        (None, "<!-- Always fill in the template below the line. -->"),
        (None, 'The old wiki has "we decided to use Oracle" on it.'),
    ],
)
def test_only_what_is_stated_outright_is_kept(kind, sentence):
    assert [(each.kind, each.quote) for each in claims_in(sentence)] == [(kind, sentence)] * bool(kind)


def test_minutes_list_decisions_under_a_heading():
    minutes = "## Decisions\n\n- Kafka carries the audit stream\n- Maybe drop Redis\n\nActions:\n- Ann writes the RFC\n"
    assert [each[:3] for each in claims_in(minutes)] == [("decision", "Kafka carries the audit stream", 2)]


def test_who_speaks_matters():
    order, reason = "Use pnpm, not npm.", "The lock stays lazy because it binds to the running event loop."
    voices = ("person", "author", "user", "agent")
    assert [voice for voice in voices if claims_in(order, voice)] == ["user"]
    assert [voice for voice in voices if claims_in(reason, voice)] == ["author"]
    assert claims_in("User: Tidy up.\nAssistant: We decided to delete the old tests.") == []


def test_a_fact_quotes_its_line_and_stays_in_this_clone_until_confirmed(tenure, repo):
    repo.write({".tenure/config.toml": "", "chat.txt": CHAT.replace("\n", "\r\n").encode("utf-16")})
    rejected, decision = tenure.extract("chat.txt", evidence=["#12"]).facts
    assert [(x.kind, x.status, x.origin) for x in (rejected, decision)] == [
        ("rejected", "proposed", "extracted"),
        ("decision", "proposed", "extracted"),
    ]
    assert (decision.quote in CHAT, [str(each) for each in decision.evidence]) == (True, ["PR #12", "chat.txt:3"])
    assert (tenure.share().files, "Postgres" in tenure.brief().text) == ([], False)
    assert tenure.confirm(decision.id).fact.status == "current"
    assert DECISION in json.loads((repo.root / f".tenure/memory/{decision.id}.json").read_text())["quote"]


@pytest.mark.parametrize("verdict", [None, "confirm", "retract", "forget"])
def test_running_it_again_adds_nothing_whatever_became_of_the_facts(tenure, verdict):
    first, _ = tenure.extract(content=CHAT).facts
    if verdict:
        getattr(tenure, verdict)(first.id)
    events = list(tenure.export_events())
    assert tenure.extract(content=CHAT).facts == []
    assert list(tenure.export_events()) == events


def test_a_restored_snapshot_lets_a_fact_be_proposed_again(tenure):
    tenure.snapshot_create("before")
    tenure.extract(content=CHAT)
    tenure.snapshot_restore("before")
    assert [len(tenure.extract(content=CHAT).facts) for _ in range(2)] == [2, 0]


def test_a_proposed_move_supersedes_only_once_it_is_confirmed(tenure):
    old = tenure.remember("Use requests", topic="http.client", value="requests").fact
    [move] = tenure.extract(content="We moved from requests to httpx because of HTTP/2.").facts
    assert tenure.recall(topic="http.client").facts[0].id == old.id
    tenure.confirm(move.id)
    assert [fact.value for fact in tenure.recall(topic="http.client").facts] == ["httpx"]


def test_a_fix_is_found_by_the_error_that_was_pasted(tenure):
    error = "OperationalError: database is locked"
    turns = [("user", f"I get\n```\n{error}\n```"), ("assistant", "The fix was to enable WAL mode on connect.")]
    session = "\n".join(json.dumps({"role": role, "content": text}) for role, text in turns)
    [fix] = tenure.extract(content=session).facts
    assert [fact.id for fact in tenure.recall(error).facts] == [fix.id]


def test_what_git_log_prints_and_what_was_ingested_can_be_extracted_from(tenure, repo, save):
    commit = repo.commit("Keep the lock lazy\n\nThe lock stays lazy because it binds to the running event loop.")
    [fact] = tenure.extract(content=repo.git("log")).facts
    assert [each.ref for each in fact.evidence] == [commit]
    tenure.ingest(content=CHAT, name="standup")
    assert len(tenure.extract("standup").facts) == 2


@pytest.mark.parametrize(
    ("provider", "header", "value"), [("openai", "authorization", "Bearer k"), ("anthropic", "x-api-key", "k")]
)
def test_a_model_is_believed_only_where_it_quotes(tenure, model, configure, monkeypatch, provider, header, value):
    monkeypatch.setenv("MY_KEY", "k")
    configure(f'[extract]\nprovider = "{provider}"\nurl = "{model.url}/v1"\nmodel = "small"\nkey_env = "MY_KEY"')
    model.facts = [
        {"kind": "decision", "text": "The queue is in Postgres.", "quote": DECISION.upper().replace(" ", "  ")},
        {"kind": "rejected", "text": "Celery lost tasks, so use Kafka.", "quote": "it lost tasks on restart"},
        {"kind": "decision", "text": "Use Redis.", "quote": "we decided to use Redis"},
    ]
    result = tenure.extract(content=f"{CHAT}bob: the password is hunter2hunter2\n")
    assert [(fact.text, fact.quote, fact.status) for fact in result.facts] == [
        ("The queue is in Postgres.", DECISION, "proposed"),
        ("it lost tasks on restart", "it lost tasks on restart", "proposed"),
    ]
    [request] = model.requests
    assert (request.headers[header], "hunter2" in json.dumps(request.body)) == (value, False)
    assert (result.spent.input_tokens, result.spent.is_estimate) == (len(json.dumps(request.body)) // 4, False)
    assert "Dropped 1" in result.render()
    model.facts = [{"kind": "decision", "text": "Postgres holds the queue.", "quote": f"{DECISION} because it is"}]
    assert tenure.extract(content=CHAT).facts == []


def test_the_cap_holds_and_the_rules_read_the_rest(tenure, model):
    result = tenure.extract(content="Nothing much is said here.\n" * 2_000 + CHAT, max_tokens=6_000)
    assert 3_000 < result.spent.input_tokens + result.spent.output_tokens <= 6_000
    assert (len(result.facts), "cap of 6,000" in result.notices[0]) == (2, True)
    model.requests.clear()
    assert (tenure.extract(content=CHAT, max_tokens=10).spent.requests, model.requests) == (0, [])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, {}, {"error": {"message": "Overloaded"}}), 'HTTP 500 "Overloaded"'),
        ((200, {}, b"<html>"), "did not answer with JSON"),
        ((200, {}, {"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]}), "cut off"),
        ((200, {}, {"choices": [{"message": {"content": '{"facts": 3}'}}]}), "no list of facts"),
        (None, "Cannot reach"),
    ],
)
def test_a_failing_endpoint_is_named_and_the_rules_take_over(tenure, model, reply, cause):
    model.intercept = lambda request: reply
    if reply is None:
        model.close()
    result = tenure.extract(content=CHAT)
    assert (len(result.facts), cause in result.notices[0]) == (2, True)


def test_a_vendors_key_goes_to_no_other_endpoint_and_the_repository_names_none(
    tenure, model, repo, configure, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-vendor")
    tenure.extract(content=CHAT)
    assert model.requests.pop().headers["authorization"] is None
    assert tenure.extract(content=CHAT, rules=True).spent is None
    configure("")
    repo.write({".tenure/config.toml": f'[extract]\nurl = "{model.url}/v1"\nmodel = "small"'})
    assert (tenure.extract(content=CHAT).spent, model.requests) == (None, [])


@pytest.mark.parametrize(
    ("config", "cause"),
    [('model = "m"', "a url or a provider"), ('modle = "m"', "no setting 'modle'"), ("url = 3", "url cannot be 3")],
)
def test_a_slip_in_the_config_is_named(tenure, configure, config, cause):
    configure(f"[extract]\n{config}")
    with pytest.raises(InvalidInputError, match=cause):
        tenure.extract(content=CHAT)
