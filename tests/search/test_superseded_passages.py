import pytest

OLD = "docs/adr/0001-job-queue.md"
NEW = "docs/adr/0002-move-to-postgres.md"
RECORDS = {
    OLD: """
        # 1. Job queue

        Date: 2021-03-01

        ## Status

        Superseded by [2](0002-move-to-postgres.md)

        ## Decision

        The job queue is RabbitMQ. Every job goes to the queue, and the queue holds each job until a worker takes it.
    """,
    NEW: """
        # 2. Move to Postgres

        Date: 2023-06-01

        ## Status

        Accepted

        ## Decision

        We will keep background work in a Postgres table.
    """,
}


@pytest.fixture(params=["by keyword", "by meaning too"], autouse=True)
def retrieval(request):
    if request.param != "by keyword":
        request.getfixturevalue("model")


def standing(tenure, query):
    return list(dict.fromkeys((hit.path, hit.status) for hit in tenure.search(query, in_=["docs"]).hits))


@pytest.mark.parametrize("query", ["job queue", "Why RabbitMQ?"])
def test_a_superseded_record_is_marked_and_comes_under_its_successor(repo, tenure, query):
    repo.write(RECORDS).commit()
    assert standing(tenure, query) == [(NEW, None), (OLD, "superseded")]
    assert 'SUPERSEDED: on 2023-06-01 by "Move to Postgres' in tenure.search(query).render()
    assert [hit.path for hit in tenure.search(query, in_=["docs"], limit=1).hits] == [NEW]


def test_written_facts_mark_the_passages_that_they_cite_and_lead_to_the_last_successor(repo, tenure):
    guide = "# Cache\n\nThe cache is memcached, and the cache is shared.\n\n# Cache keys\n\nA cache key has a prefix.\n"
    repo.write({"docs/guide.md": guide, "docs/b.md": "# Redis\n\nWe moved.\n", "docs/c.md": "# Valkey\n\nAgain.\n"})
    for value, evidence in (("memcached", "docs/guide.md:3"), ("redis", "docs/b.md"), ("valkey", "docs/c.md")):
        last = tenure.remember(f"Use {value}", topic="cache", value=value, evidence=[evidence]).fact
    hits = tenure.search("memcached cache", in_=["docs"]).hits
    assert hits[0].path == "docs/c.md"
    assert {hit.title: hit.status for hit in hits if hit.path == "docs/guide.md"} == {
        "Cache": "superseded",
        "Cache keys": None,
    }
    assert all(last.id in hit.reason for hit in hits if hit.title == "Cache")


def test_a_passage_that_a_standing_fact_cites_too_is_not_marked(repo, tenure):
    repo.write({"docs/stack.md": "# Stack\n\nWe use Flask and Redis.\n"})
    flask = tenure.remember("Use Flask", evidence=["docs/stack.md"]).fact
    redis = tenure.remember("Use Redis", evidence=["docs/stack.md"]).fact
    tenure.retire(flask.id)
    assert standing(tenure, "flask") == [("docs/stack.md", None)]
    tenure.retire(redis.id)
    assert standing(tenure, "flask") == [("docs/stack.md", "retired")]


def test_a_commit_is_marked_by_a_successor_that_has_no_passage(repo, tenure):
    commit = repo.commit("Adopt moment for dates")
    tenure.remember("Use moment", topic="dates", value="moment", evidence=[commit])
    tenure.remember("Use luxon", topic="dates", value="luxon")
    [hit] = tenure.search("moment").hits
    assert (hit.status, '"Use luxon"' in hit.reason) == ("superseded", True)
