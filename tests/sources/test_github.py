import time

import pytest

from tenure import InvalidInputError
from tenure.sources.github import hosts

SHOP = "github:git.acme.test/acme/shop"


@pytest.fixture
def slept(monkeypatch):
    """The pauses that were asked for, which take no time."""
    pauses = []
    monkeypatch.setattr(time, "sleep", lambda seconds: pauses.append(round(seconds)) if seconds > 0.5 else None)
    return pauses


def read(github):
    """The numbers whose comments were fetched since the last call."""
    paths = [request.path.split("/") for request in github.requests]
    github.requests.clear()
    return sorted({int(path[-2]) for path in paths if path[-1] == "comments"})


def test_a_pull_request_comes_with_its_threads_commits_files_and_tickets(tenure, github, stored):
    github.page_size = 2
    github.pull(1, "Use httpx", "<!-- template -->Fixes #2.", commits=["a" * 40], files="xyz", branch="me/ENG-318-http")
    first = github.comment(1, "Why here?", at="pulls/{}/comments", path="x", line=3)
    github.comment(1, "Coverage fell.", "cover[bot]")
    github.comment(1, "Looks right.", at="pulls/{}/reviews", state="APPROVED")
    github.comment(1, "A draft.", at="pulls/{}/reviews", state="PENDING")
    github.comment(1, "For pooling.", "author", at="pulls/{}/comments", path="x", in_reply_to_id=first)
    github.shut(1, merged_as="b" * 40)
    github.issue(2, "Slow requests")
    assert tenure.ingest([SHOP]).added == 2
    pull = stored()["acme/shop#1"]
    assert [(each.heading, each.text) for each in pull.sections] == [
        ("", "Fixes #2."),
        ("x:3", "Why here?"),
        ("x:3", "For pooling."),
        ("", "Looks right."),
    ]
    assert [each.ref for each in pull.links] == ["ENG-318", "#2", "b" * 40, "a" * 40, "x", "y", "z"]
    assert tenure.search("pooling", in_=["history"]).hits[0].path == pull.sections[2].url


def test_a_fact_that_cites_a_pull_request_or_its_commit_is_enriched(tenure, github, repo):
    commit = repo.commit()
    github.pull(7, "Use httpx", "We need HTTP/2 (ENG-318).", commits=[commit], files=["client.py"])
    github.shut(7, merged_as="b" * 40)
    tenure.remember("Call services with httpx", evidence=[commit])
    tenure.remember("Pool connections", evidence=["#7"])
    tenure.ingest([SHOP])
    for question in ("httpx", "pool connections"):
        answer = tenure.recall(question)
        assert {"7", "ENG-318", "b" * 40} <= {each.ref for each in answer.facts[0].evidence}
        assert 'acme/shop#7 (merged) "Use httpx"; says "We need HTTP/2 (ENG-318)."' in answer.render()
        assert answer.sources[0].files == ["client.py"]


def test_a_bare_number_does_not_mean_another_projects_pull_request(tenure, github, repo):
    repo.git("remote", "add", "origin", "git@git.acme.test:acme/other.git")
    github.pull(7, "Use httpx")
    tenure.ingest([SHOP])
    tenure.remember("Pool connections", evidence=["#7"])
    tenure.remember("Retry twice", evidence=["acme/shop#7"])
    assert [len(tenure.recall(question).sources) for question in ("pool connections", "retry twice")] == [0, 1]


def test_only_what_changed_is_read_again(tenure, github):
    github.page_size = 3
    for number in range(1, 9):
        github.pull(number, f"Change {number}")
    assert (tenure.ingest([SHOP]).added, len(read(github))) == (8, 8)
    quota = github.remaining
    assert (tenure.ingest([SHOP]).render(), github.remaining, len(github.requests)) == ("Nothing new.", quota, 2)
    github.comment(2, "Late remark.")
    assert tenure.ingest([f"https://{github.HOST}/Acme/Shop".lower()]).updated == 1
    assert not any(request.query.get("page") == "2" for request in github.requests)
    assert read(github) == [2, 8]
    del github.items[3]
    assert tenure.ingest([SHOP], full=True).removed == 1


def test_a_spent_rate_limit_stops_the_visit_and_the_next_goes_on(tenure, github, stored):
    for number in range(1, 6):
        github.pull(number, f"Change {number}")
    github.remaining = 13
    result = tenure.ingest([SHOP])
    assert (result.added, "rate limit" in result.skipped[0].reason, len(github.requests)) == (2, True, 13)
    read(github)
    github.remaining = 5_000
    assert (tenure.ingest([SHOP]).added, read(github), len(stored())) == (3, [1, 2, 3], 5)


@pytest.mark.parametrize(
    ("refusal", "pauses"),
    [
        ((429, {"retry-after": 7}, {}), [7]),
        ((403, {}, {"message": "You have exceeded a secondary rate limit"}), [60]),
        ((502, {}, b"<html>"), [1]),
    ],
)
def test_it_waits_as_long_as_it_is_told_to(tenure, github, slept, refusal, pauses):
    github.issue(1, "Slow")
    github.intercept = lambda request: refusal if len(github.requests) == 1 else None
    assert (tenure.ingest([SHOP]).added, slept) == (1, pauses)


def test_a_change_while_paging_is_not_missed(tenure, github, stored):
    github.page_size = 2
    for number in range(1, 6):
        github.issue(number, f"Bug {number}")
    github.intercept = lambda request: github.touch(1) if request.query.get("page") == "2" else None
    tenure.ingest([SHOP])
    github.intercept = lambda request: None
    tenure.ingest([SHOP])
    assert len(stored()) == 5


def test_one_failing_pull_request_is_named_and_tried_again(tenure, github, slept):
    github.pull(1, "One"), github.pull(2, "Two")
    github.intercept = lambda request: (500, {}, {"message": "Oops"}) if "/2/reviews" in request.path else None
    result = tenure.ingest([SHOP])
    assert (result.added, result.skipped[0].path, "Oops" in result.skipped[0].reason) == (1, "acme/shop#2", True)
    github.intercept = lambda request: None
    assert tenure.ingest([SHOP]).added == 1


def test_what_a_restore_took_away_is_fetched_again(tenure, github):
    github.issue(1, "Slow")
    tenure.snapshot_create("before")
    tenure.ingest([SHOP])
    tenure.snapshot_restore("before")
    assert tenure.ingest([SHOP]).added == 1


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        ("Thanks!\n\nClosing: Redis is one more service that we don't want to run.", "Closing: Redis is one more"),
        ("The cache makes checkout slower under load, so no.", "The cache makes checkout slower"),
        ("Closing in favor of #9, which does not need a cache.", None),
        ("Closing due to lack of activity, as nobody is on it.", None),
        ("Thanks, closing.", None),
    ],
)
def test_a_pull_request_closed_with_a_reason_proposes_a_rejection(tenure, github, repo, comment, reason):
    repo.write({".tenure/config.toml": ""})
    github.pull(4, "Cache carts in Redis")
    github.comment(4, comment)
    github.shut(4)
    facts = tenure.ingest([SHOP]).facts
    assert [(x.kind, x.status, x.quote[: len(reason)]) for x in facts] == [("rejected", "proposed", reason)] * bool(
        reason
    )
    assert all("Cache carts in Redis" in fact.text and str(fact.evidence[0]) == "PR #4" for fact in facts)
    assert tenure.ingest([SHOP], full=True).facts == []
    assert not (repo.root / ".tenure/memory").exists()
    github.shut(4, merged_as="b" * 40)
    tenure.ingest([SHOP])
    assert tenure.recall("cache carts in Redis").facts == []


def test_a_token_goes_only_to_its_own_host(tenure, github, bystander, configure, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "for-the-public-host")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for-no-stated-host")
    tenure.ingest([SHOP])
    assert {request.headers["authorization"] for request in github.requests} == {None}
    monkeypatch.setenv("ACME", "for-acme")
    configure(f'[github."{github.HOST}"]\napi_url = "{github.url}/api/v3"\ntoken_env = "ACME"')
    for reply in ((301, {"location": bystander.url}, {}), (200, {"link": f'<{bystander.url}>; rel="next"'}, [])):
        github.intercept = lambda request, reply=reply: reply
        with pytest.raises(InvalidInputError, match="another host"):
            tenure.ingest([SHOP])
    assert (github.requests[-1].headers["authorization"], bystander.requests) == ("Bearer for-acme", [])
    github.intercept = lambda request: (401, {}, {"message": "Bad credentials: for-acme"})
    with pytest.raises(InvalidInputError, match=r"Bad credentials: \[REDACTED\]"):
        tenure.ingest([SHOP])


def test_each_host_has_its_api_and_its_token(monkeypatch, configure):
    monkeypatch.setenv("GITHUB_TOKEN", "t")
    assert hosts.access("github.com") == ("https://api.github.com", "t")
    assert hosts.access("git.acme.test") == ("https://git.acme.test/api/v3", None)
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.acme.test")
    assert [hosts.access(host).token for host in ("github.com", "git.acme.test")] == [None, "t"]
    configure('[github."git.acme.test"]\napi_url = "http://git.acme.test"')
    with pytest.raises(InvalidInputError, match="in the clear"):
        hosts.access("git.acme.test")


def test_the_repository_cannot_name_a_host(tenure, github, bystander, repo):
    repo.write({".tenure/config.toml": f'[github."{github.HOST}"]\napi_url = "{bystander.url}"'})
    repo.git("remote", "add", "origin", f"{bystander.url}/acme/shop.git")
    with pytest.raises(InvalidInputError, match="No remote"):
        tenure.ingest(["github"])
    repo.git("remote", "add", "upstream", f"git@{github.HOST}:acme/shop.git")
    github.issue(1, "Slow")
    assert (tenure.ingest(["github"]).added, bystander.requests) == (1, [])
