import json

import pytest

from tenure.model.errors import InvalidInputError


@pytest.fixture
def chain(user):
    """cloud decides the queue, which decides its client, which decides the retry setting."""
    user.set("cloud", "aws", since="2020")
    user.set("queue", "sqs", since="2020", depends_on=["cloud"], then="pubsub", when="gcp")
    user.set("queue.client", "boto3", since="2020", depends_on=["queue"], then="google-cloud-pubsub")
    user.set("retries", "5", since="2020", depends_on=["queue.client"])
    return user


def test_a_change_ripples_through_rules_and_ends_in_doubt(chain):
    reply = chain.remember("Moved", topic="cloud", value="GCP", since="2024-03-01")
    assert {(fact.value, fact.status) for fact in reply.affected} == {
        ("pubsub", "current"),
        ("google-cloud-pubsub", "current"),
        ("5", "uncertain"),
    }
    history = chain.recall(topic="queue.client", history=True).facts
    assert [(fact.value, fact.valid_from[:10], fact.valid_to) for fact in history] == [
        ("boto3", "2020-01-01", "2024-03-01T00:00:00Z"),
        ("google-cloud-pubsub", "2024-03-01", None),
    ]
    [retries] = chain.recall(topic="retries").facts
    assert [step.split()[0] for step in retries.reason.split(", so ")] == ["cloud", "queue", "queue.client"]
    assert "last known as 5" in retries.line()
    assert chain.values("retries", as_of="2024-02-29") == [("5", "current")]
    assert chain.texts("boto3") == ["queue.client is google-cloud-pubsub"]


def test_doubt_spreads_without_firing_rules_and_lifts_on_confirmation(chain):
    chain.set("cloud", "azure")
    assert chain.values("queue.client") == [("boto3", "uncertain")]
    [queue] = chain.recall(topic="queue").facts
    assert len(chain.confirm(queue.id).affected) == 2
    assert chain.values("retries") == [("5", "current")]


def test_a_rule_waits_for_its_value(chain):
    chain.set("cloud", "azure")
    chain.set("cloud", "gcp")
    assert chain.values("queue.client") == [("google-cloud-pubsub", "current")]


def test_a_rule_without_when_covers_one_change(chain):
    chain.set("queue", "kafka")
    chain.set("queue", "nats")
    assert chain.values("queue.client") == [("google-cloud-pubsub", "uncertain")]


def test_the_end_of_a_topic_cascades(chain):
    [cloud] = chain.recall(topic="cloud").facts
    assert len(chain.retire(cloud.id, on="2023-05-01").affected) == 3
    assert chain.recall(topic="queue").facts[0].reason == "cloud ended on 2023-05-01"


def test_retracting_the_change_heals_everything(chain):
    mistake = chain.set("cloud", "gcp")
    chain.retract(mistake.id)
    assert chain.values("queue", history=True) == [("sqs", "current")]
    assert chain.values("retries") == [("5", "current")]
    assert chain.values("queue", known_at=mistake.recorded_at) == [("pubsub", "current")]


def test_a_fact_built_on_a_retracted_value_is_uncertain(user):
    user.set("db", "postgres")
    mistake = user.set("db", "mysql")
    user.set("driver", "pymysql", depends_on=["db"], then="other")
    user.retract(mistake.id)
    assert user.values("driver") == [("pymysql", "uncertain")]


def test_a_late_arriving_change_reaches_a_fact_unless_it_was_vouched_for_later(user):
    user.set("db", "mysql", since="2020")
    user.set("driver", "pymysql", depends_on=["db"])
    user.set("port", "5432", depends_on=["db"], since="2025")
    user.set("db", "postgres", since="2024-06-01")
    assert user.recall(topic="driver").facts[0].reason == "db changed from mysql to postgres on 2024-06-01"
    assert user.values("port") == [("5432", "current")]


def test_a_rule_stated_before_the_value_applies_to_it(user):
    user.set("db", "mysql")
    user.remember("On another database we would use SQLAlchemy", topic="driver", depends_on=["db"], then="sqlalchemy")
    user.set("driver", "pymysql")
    user.set("db", "postgres")
    assert user.values("driver") == [("sqlalchemy", "current")]


def test_a_derived_value_can_be_revised(chain):
    chain.set("cloud", "gcp")
    [derived] = chain.recall(topic="queue").facts
    assert chain.retract(derived.id).fact.status == "retracted"
    assert chain.values("queue") == [("sqs", "uncertain")]
    chain.confirm(derived.id)
    assert [fact.id for fact in chain.remember("Kafka", topic="queue", value="kafka").superseded] == [derived.id]


def test_restating_a_fact_adds_a_rule(chain):
    chain.set("queue", "sqs", depends_on=["cloud"], then="service bus", when="azure")
    chain.set("cloud", "azure")
    assert chain.values("queue") == [("service bus", "current")]


def test_the_same_value_again_is_no_change(chain):
    chain.set("cloud", "Amazon Web Services")
    assert chain.values("retries") == [("5", "current")]


def test_a_change_in_another_scope_does_not_reach_a_dependent(user):
    user.set("db", "postgres")
    user.set("api.driver", "asyncpg", scope=["api/**"], depends_on=["db"])
    user.set("etl.driver", "psycopg", scope=["etl/jobs/**"], depends_on=["db"])
    user.set("db", "duckdb", scope=["etl/**"])
    assert user.values("api.driver") + user.values("etl.driver") == [("asyncpg", "current"), ("psycopg", "uncertain")]


def test_a_long_chain_keeps_a_short_reason(user):
    user.set("step0", "a")
    for step in range(1, 25):
        user.set(f"step{step}", "a", depends_on=[f"step{step - 1}"], then="b")
    assert len(user.remember("Go", topic="step0", value="b").affected) == 24
    [last] = user.recall(topic="step24").facts
    assert (last.value, last.why.startswith("step0 changed"), last.why.count(", so ")) == ("b", True, 7)


def test_a_cycle_is_refused(chain):
    with pytest.raises(InvalidInputError, match=r"cloud depends on queue\.client depends on queue depends on cloud"):
        chain.set("cloud", "gcp", depends_on=["queue.client"])
    with pytest.raises(InvalidInputError, match="cycle"):
        chain.set("cloud", "aws", depends_on=["Cloud"])
    with pytest.raises(InvalidInputError, match="cycle"):
        chain.review(merge="retries", into="cloud")
    assert chain.values("cloud") == [("aws", "current")]


def test_a_dependency_may_be_turned_round_once_the_old_one_has_ended(user):
    user.set("a", "1")
    user.set("b", "1", depends_on=["a"])
    user.set("b", "2")
    user.set("a", "2", depends_on=["b"])
    user.set("b", "3")
    assert user.values("a") == [("2", "uncertain")]


def declare(repo, *dependencies):
    repo.write({"pyproject.toml": f'[project]\nname = "x"\ndependencies = {list(dependencies)}\n'})


def test_dropping_a_dependency_starts_the_cascade(user, repo):
    declare(repo, "requests>=2")
    user.set("http.client", "Requests")
    user.set("http.mock", "responses", depends_on=["http.client"])
    declare(repo, "requests>=2.32")
    assert user.values("http.mock") == [("responses", "current")]
    declare(repo, "httpx")
    assert user.values("http.client") + user.values("http.mock") == [("Requests", "stale"), ("responses", "uncertain")]
    assert "requests left the manifests" in user.recall(topic="http.mock").facts[0].reason
    declare(repo, "requests")
    assert user.values("http.mock") == [("responses", "current")]


def test_a_fact_can_depend_on_a_version(user, repo):
    declare(repo, "pydantic==1.10")
    user.set("dump", "dict()", depends_on=["package:pydantic"], then="model_dump()", when="2.0")
    plain = user.remember("Validators are class methods", depends_on=["pydantic"]).fact
    repo.write({"pyproject.toml": "[project\n"})
    assert user.values("dump") == [("dict()", "current")]
    declare(repo, "pydantic==2.0")
    assert user.values("dump") == [("model_dump()", "current")]
    assert user.recall("validators").facts[0].status == "uncertain"
    assert user.confirm(plain.id).fact.status == "current"
    with pytest.raises(InvalidInputError, match="No manifest declares"):
        user.remember("x", depends_on=["package:left-pad"])


@pytest.mark.parametrize("files", [{}, {"Makefile": "test:\n\ttrue\n"}])
def test_a_project_with_no_manifest_has_dropped_nothing(user, repo, make_repo, user_in, files):
    declare(repo, "pydantic==1.10", "requests")
    user.set("dump", "dict()", depends_on=["package:pydantic"], then="model_dump()")
    user.set("http.client", "requests")
    exported = "\n".join(map(json.dumps, user.export_events()))
    elsewhere = make_repo("bare").write({"events.jsonl": exported, **files})
    other = user_in(elsewhere.root)
    other.import_("events.jsonl")
    assert other.values("dump") + other.values("http.client") == [("dict()", "current"), ("requests", "current")]
    declare(elsewhere, "pydantic==2.0")
    assert other.values("dump") == [("model_dump()", "current")]
