import pytest

from tenure.memory.sentences import migration_in
from tenure.model.errors import InvalidInputError, ProjectError, UnknownNameError
from tenure.model.facts import Evidence


def test_facts_without_a_value_share_a_topic(user):
    user.remember("Tests use real databases", topic="testing")
    assert user.remember("Tests have no sleeps", topic="testing").superseded == []
    user.set("testing", "pytest")
    assert len(user.recall(topic="testing").facts) == 3


def test_a_narrower_scope_overrides_only_there(user, repo):
    repo.write({"legacy/old.py": "", "api/new.py": ""})
    user.set("http.client", "httpx")
    narrow = user.remember("Legacy keeps requests", topic="http.client", value="requests", scope=["legacy/**"])
    assert narrow.superseded == []
    assert user.values("http.client") == [("httpx", "current"), ("requests", "current")]
    assert user.values("http.client", about="legacy/old.py") == [("requests", "current")]
    assert user.values("http.client", about="api/new.py") == [("httpx", "current")]
    assert user.texts("http client", about="legacy/not_written_yet.py") == ["Legacy keeps requests"]
    same_scope = user.remember("Now urllib", topic="http.client", value="urllib", scope=["./legacy/"])
    assert [fact.id for fact in same_scope.superseded] == [narrow.fact.id]


@pytest.mark.parametrize("spelling", ["HTTP Client", "http_client", "http-client", "httpClient", " http/client. "])
def test_spellings_of_a_topic_are_one(user, spelling):
    user.set("http.client", "requests")
    assert user.set(spelling, "httpx").topic == "http.client"
    assert user.values(spelling) == [("httpx", "current")]


def test_saying_the_same_again_adds_evidence(user):
    first = user.remember("We use Postgres", topic="db", value="Postgres", evidence=["#1"]).fact
    again = user.remember("PostgreSQL, with pgbouncer", topic="db", value="postgresql", evidence=["ENG-2"], why="JSONB")
    assert (again.fact.id, again.is_new, again.superseded) == (first.id, False, [])
    assert again.fact.evidence == [Evidence("pr", "1"), Evidence("ticket", "ENG-2")]
    assert (again.fact.why, again.fact.also) == ("JSONB", ["PostgreSQL, with pgbouncer"])
    assert user.texts("pgbouncer") == user.texts("PostgreSQL") == ["We use Postgres"]


def test_an_alias_counts_inside_a_topic_or_a_value(user):
    user.set("postgres.server", "Postgres 16")
    assert not user.remember("Sixteen", topic="PostgreSQL server", value="postgresql 16").is_new


def test_a_repeat_with_nothing_new_writes_nothing(team):
    first = team.remember("Never log request bodies.").fact
    assert team.remember("never log  request bodies").fact.id == first.id
    assert list(team.file(first).parent.iterdir()) == [team.file(first)]


def test_a_project_adds_aliases(team, repo):
    team.set("cache", "valkey")
    repo.write({".tenure/config.toml": '[aliases]\nvalkey = ["the KV store", "vk"]\n'})
    assert not team.remember("The cache is vk", topic="cache", value="The KV store").is_new
    assert team.texts("the kv store") == ["cache is valkey"]
    repo.write({".tenure/config.toml": "[aliases]\nvalkey = 3\n"})
    with pytest.raises(ProjectError, match=r"config\.toml"):
        team.recall()


def test_a_plain_sentence_records_a_migration(user):
    by_value = user.remember("All calls share one session", topic="http.client", value="requests").fact
    by_words = user.remember("Always use `requests` for downloads").fact
    untouched = [
        user.remember(text, **options).fact.id
        for text, options in [
            ("Rate-limit requests per user", {}),
            ("Use requests per second as the load metric", {}),
            ("Never use requests in async code", {}),
            ("Use requests for the installer", {"scope": ["installer/**"]}),
        ]
    ]
    reply = user.remember("We moved from requests to httpx because of HTTP/2 (PR #412, ENG-318)")
    fact = reply.fact
    assert (fact.kind, fact.about, fact.replacement, fact.why) == ("deprecation", ["requests"], "httpx", "HTTP/2")
    assert fact.evidence == [Evidence("pr", "412"), Evidence("ticket", "ENG-318")]
    assert {each.id for each in reply.superseded} == {by_value.id, by_words.id}
    assert reply.similar
    assert {each.id for each in user.recall().facts} == {fact.id, *untouched}
    assert user.values("http.client") == [("httpx", "current")]
    assert not user.remember("We switched from requests to httpx").is_new
    user.retract(fact.id)
    assert user.values("http.client") == [("requests", "current")]


def test_moving_back_ends_the_deprecation(user):
    there = user.remember("We moved from yarn to pnpm").fact
    assert [fact.id for fact in user.remember("We moved back from pnpm to yarn").superseded] == [there.id]


def test_a_deprecation_outlives_the_value_that_it_set(user):
    user.set("http.client", "urllib")
    user.remember("We moved from urllib to requests because of pooling")
    user.remember("We moved from requests to httpx")
    assert user.values("http.client") == [("httpx", "current")]
    [still] = [fact for fact in user.recall(about="urllib").facts if fact.about == ["urllib"]]
    assert (still.kind, still.status, still.replacement, still.why) == ("deprecation", "current", "httpx", "pooling")
    assert user.retire(still.id).fact.status == "retired"
    assert user.confirm(still.id).fact.status == "current"
    user.set("http.client", "urllib")
    assert [fact.about for fact in user.recall(kinds=["deprecation"]).facts] == [["requests"]]


def test_a_stated_replacement_supersedes_like_a_sentence(user):
    old = user.remember("Use moment for dates").fact
    reply = user.remember("Too large", about=["Moment.js"], replacement="date-fns")
    assert (reply.fact.kind, [fact.id for fact in reply.superseded]) == ("deprecation", [old.id])


@pytest.mark.parametrize(
    ("sentence", "old", "new", "why", "when"),
    [
        ("We've migrated from Jest to Vitest.", "Jest", "Vitest", None, None),
        ("switched from Travis CI to GitHub Actions due to cost", "Travis CI", "GitHub Actions", "cost", None),
        ("We replaced `fetch_all()` with `fetch_page()`", "fetch_all", "fetch_page", None, None),
        ("moment.js has been replaced by date-fns (see #88)", "moment.js", "date-fns", None, None),
        ("old_client is deprecated, use new_client instead", "old_client", "new_client", None, None),
        ("We dropped flake8 in favour of ruff for speed", "flake8", "ruff", "for speed", None),
        ("Use pathlib instead of os.path", "os.path", "pathlib", None, None),
        ("We moved from MySQL to PG in March 2024 because we need JSON", "MySQL", "PG", "we need JSON", "March 2024"),
        ("We moved from npm to pnpm, which is faster", "npm", "pnpm", "it is faster", None),
        ("We moved from npm to pnpm (it is faster)", "npm", "pnpm", "it is faster", None),
        ("We moved from npm to pnpm last Tuesday - much faster", "npm", "pnpm", "much faster", "last Tuesday"),
        ("We moved from npm to pnpm (see ADR 5)", "npm", "pnpm", None, None),
        ("We moved from npm to pnpm (see RFC-9113, UTF-8)", "npm", "pnpm", None, None),
        ("We moved from npm to pnpm, not yarn, because of disk use", "npm", "pnpm", "disk use", None),
        ("Don't use moment, use date-fns instead", "moment", "date-fns", None, None),
        ("Do not use moment any more. Use date-fns.", "moment", "date-fns", None, None),
        ("requests is deprecated", "requests", "", None, None),
        ("We no longer use Travis CI because of cost", "Travis CI", "", "cost", None),
        ("On 2024-03-01, we moved to uv from pip. It is faster.", "pip", "uv", None, "2024-03-01"),
    ],
)  # fmt: skip
def test_sentences_that_state_a_replacement(sentence, old, new, why, when):
    assert migration_in(sentence) == (old, new, why, when, "")


@pytest.mark.parametrize(
    "sentence",
    [
        "Should we move from requests to httpx?",
        "We moved from requests to httpx?",
        "We have not moved from requests to httpx",
        "We haven't migrated from requests to httpx",
        "We never switched from requests to httpx",
        "We plan to move from requests to httpx",
        "We will move from requests to httpx next quarter",
        "We are considering moving from requests to httpx",
        "If we moved from requests to httpx, tests would break",
        "We almost moved from requests to httpx",
        "We moved from requests to httpx, but reverted it",
        "We moved from requests to httpx. Then we moved back.",
        "Stripe moved from requests to httpx",
        "Do not use httpx instead of requests",
        "requests should be replaced by httpx",
        "requests is not replaced by httpx",
        "Maybe requests was replaced by httpx",
        "We moved from requests to httpx in the billing service",
        "We moved the installer from requests to httpx",
        "Use httpx instead of requests when streaming",
        "We moved from requests to httpx (billing service)",
        "We moved from requests to httpx, which is only used in billing",
        "We moved from requests to httpx (it was reverted)",
        "Don't use requests in async code, use httpx instead",
        "Don't use requests, use httpx when streaming",
        "requests is deprecated in the billing service",
        "requests is not deprecated",
        "Check whether requests is deprecated",
    ],
)
def test_negations_questions_plans_and_partial_moves_supersede_nothing(user, sentence):
    user.set("http.client", "requests")
    reply = user.remember(sentence)
    assert (reply.superseded, reply.fact.replacement) == ([], None)
    assert user.values("http.client") == [("requests", "current")]


def test_a_qualifier_that_the_old_fact_shares_does_not_limit_the_move(user):
    user.set("cache.backend", "redis")
    user.set("queue.backend", "redis")
    user.remember("We moved the cache from Redis to Memcached")
    assert user.values("cache.backend") == [("Memcached", "current")]
    assert user.values("queue.backend") == [("redis", "current")]


def test_similarity_only_suggests(user):
    old = user.remember("Indent Python with tabs").fact
    reply = user.remember("Indent Python with spaces")
    assert (reply.superseded, [fact.id for fact in reply.similar]) == ([], [old.id])


def test_twin_topics_wait_in_review_until_merged_or_dismissed(user):
    old = user.set("http.client", "requests")
    user.set("http.server", "uvicorn")
    reply = user.remember("Use httpx", topic="http.library", value="httpx")
    assert (reply.superseded, reply.topics[0]) == ([], "http.client")
    user.set("db.engine", "postgres")
    user.set("database", "orders")
    pairs = [(twins.topic, twins.other_topic) for twins in user.review().twins]
    assert pairs == [("database", "db.engine"), ("http.client", "http.library")]
    user.review(dismiss="db.engine", twin="database")
    merged = user.review(merge="http.library", into="http.client")
    assert (merged.twins, [fact.id for fact in merged.affected]) == ([], [old.id])
    assert [(fact.topic, fact.value) for fact in user.recall(topic="http.library").facts] == [("http.client", "httpx")]
    assert user.review(dismiss="http.library", twin="http.client").twins == []
    assert user.values("http.client") == [("requests", "current")]


def test_evidence_is_typed_and_commits_are_given_in_full(user, repo):
    commit = repo.write({"docs/adr.md": "x"}).commit()
    given = [commit[:8], "PR 12", "ENG-7", "./docs/adr.md:3", "https://example.com/a?b=1", "session:abc"]
    fact = user.remember("Files are UTF-8 and hashed with SHA-256", evidence=given).fact
    assert [(item.type, item.ref) for item in fact.evidence] == [
        ("commit", commit),
        ("pr", "12"),
        ("ticket", "ENG-7"),
        ("file", "docs/adr.md:3"),
        ("url", "https://example.com/a?b=1"),
        ("session", "abc"),
    ]


def test_personal_facts_follow_the_user_and_never_touch_the_project(team, make_repo, user_in):
    team.set("editor", "vim")
    team.set("editor", "emacs", personal=True)
    assert {(fact.value, fact.origin, fact.status) for fact in team.recall(topic="editor").facts} == {
        ("vim", "remembered", "current"),
        ("emacs", "personal", "current"),
    }
    assert user_in(make_repo("other").root).values("editor") == [("emacs", "current")]
    assert not any(b"emacs" in path.read_bytes() for path in team.root.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": "  "}, "empty"),
        ({"text": "x" * 10_001}, "limit is 10,000"),
        ({"value": "httpx"}, "needs a topic"),
        ({"topic": "..."}, "cannot be a topic"),
        ({"topic": "a", "value": "b", "then": "c"}, "depends_on"),
        ({"when": "c"}, "needs `then`"),
        ({"scope": ["../other"]}, "part of the project"),
        *(({"scope": [glob]}, "part of the project") for glob in ("/etc/x", "~/x", "C:\\x")),
        ({"evidence": ["a chat we had"]}, "kind of evidence"),
        ({"evidence": ["abc1234"]}, "no commit"),
        ({"supersedes": ["nosuchid"]}, "No fact has the id"),
    ],
)
def test_a_bad_statement_is_refused_and_nothing_is_stored(user, arguments, message):
    with pytest.raises((InvalidInputError, UnknownNameError), match=message):
        user.remember(**{"text": "A fact"} | arguments)
    assert list(user.export_events()) == []


def test_a_move_supersedes_what_recommends_a_part_of_the_old_thing(user):
    old = [user.remember("Always use requests.Session for downloads").fact, user.set("pool", "requests.Session")]
    old.append(user.set("http.client", "requests"))
    user.remember("Use requests.txt for the fixtures")
    reply = user.remember("We moved from requests to httpx")
    assert {fact.id for fact in reply.superseded} == {fact.id for fact in old}
    assert reply.fact.line().startswith("deprecation of requests (http.client = httpx): ")


def test_a_deprecation_with_no_replacement_ends_the_value(user):
    user.set("http.client", "urllib")
    user.remember("We moved from urllib to requests")
    fact = user.remember("requests is deprecated").fact
    assert (fact.kind, fact.about, fact.replacement) == ("deprecation", ["requests"], None)
    assert {(*each.about, each.value, each.replacement) for each in user.recall().facts} == {
        ("urllib", None, None),
        ("requests", None, None),
    }


def test_a_replacement_that_was_replaced_gives_way_to_the_live_one(user):
    first = user.remember("We moved from requests to httpx", since="2022").fact
    second = user.remember("We moved from httpx to niquests", since="2024")
    assert second.similar == second.superseded == []
    user.remember("We moved from niquests to urllib", scope=["installer/**"])
    [fact] = user.recall("requests").facts
    assert (fact.replacement, fact.former_replacements) == ("niquests", ["httpx"])
    assert "httpx is deprecated too; use niquests" in fact.line()
    for clock in ({"as_of": "2023"}, {"known_at": first.recorded_at}):
        assert user.recall("requests", **clock).facts[0].replacement == "httpx"
    user.retract(second.fact.id)
    assert user.recall("requests").facts[0].replacement == "httpx"


def test_slips_are_pointed_out(user, repo):
    repo.write({"api/cart.py": "import json\ndef total(): ..."})
    assert "Did you mean api/cart.py::total?" in user.remember("Rounds down", about=["totl"]).render()
    assert "Did you mean api/cart.py::total?" in user.recall(about="totall").render()
    assert "names apy, which the project does not have" in user.remember("No prints", scope=["apy/**"]).render()
    assert user.remember("Be brief", about=["total", "json"], scope=["/api/**", "*.py"]).notices == []
    user.set("t", "a")
    assert user.recall(topic="tt").notices == ["Topics with a similar name: t."]
    user.set("http.client", "httpx")
    assert user.recall(topic="htp").notices == ["Topics with a similar name: http.client."]
    with pytest.raises(InvalidInputError, match="nothing to supersede"):
        user.remember("New", supersedes=[user.retract(user.remember("Wrong").fact.id).fact.id])
