import hmac
import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from local_servers import GitHub

from tenure import InvalidInputError, Tenure
from tenure.memory.resources import open_store
from tenure.repo.project import find_project
from tenure.server.webhook import LARGEST_DELIVERY
from tenure.sources.github.receiving import receive

PAGE = "https://github.com/Acme/Shop"
DECISION = "We decided to use httpx for all services, because it has HTTP/2."
FIELDS = {"pull_request_review": "review", "pull_request_review_comment": "comment", "issue_comment": "comment"}


def at(minute):
    return f"2024-05-01T10:{minute:02}:00Z"


def message(body, minute, url, user="author", standing="MEMBER"):
    who = {"user": {"login": user, "type": "User"}, "author_association": standing}
    return {"body": body, "html_url": url, "created_at": at(minute), "updated_at": at(minute), **who}


def pull(minute, *, merged=False, body="Fixes #2.", action=None):
    item = message(body, 0, f"{PAGE}/pull/7") | {"number": 7, "title": "Use httpx", "updated_at": at(minute)}
    item |= {"merged_at": at(30) if merged else None, "merge_commit_sha": "b" * 40, "head": {"sha": "a" * 40}}
    action = action or ("closed" if merged else "opened")
    return "pull_request", {"action": action, "pull_request": item, "repository": {"html_url": PAGE}}


def remark(event, number, body, minute, action="created", was=None, standing="MEMBER", **fields):
    payload = pull(minute, merged=minute > 30)[1] | {"action": action}
    said = message(body, number, f"{PAGE}/pull/7#c{number}", standing.lower(), standing)
    said |= {"id": number, "updated_at": at(minute), **fields}
    if event == "pull_request_review":
        said |= {"submitted_at": said.pop("created_at"), "state": "approved"}
        del said["updated_at"]
    if event == "issue_comment":
        payload["issue"] = payload.pop("pull_request") | {"pull_request": {"html_url": f"{PAGE}/pull/7"}}
    return event, payload | {FIELDS[event]: said} | ({"changes": {"body": {"from": was}}} if was else {})


STORY = [
    pull(0, body="A draft."),
    remark("pull_request_review_comment", 1, "Why here?", 1, path="client.py", line=3),
    remark("pull_request_review_comment", 2, "For poling.", 2, path="client.py", in_reply_to_id=1),
    remark("pull_request_review_comment", 2, "For pooling.", 3, "edited", "For poling.", in_reply_to_id=1),
    remark("issue_comment", 4, "Wrong thread.", 4),
    remark("issue_comment", 4, "Wrong thread.", 4, "deleted"),
    remark("pull_request_review", 5, "Fine.", 5, "submitted"),
    remark("pull_request_review", 5, "Fine by me.", 5, "edited", "Fine."),
    remark("pull_request_review", 5, DECISION, 5, "edited", "Fine by me."),
    pull(30, merged=True),
    remark("issue_comment", 40, "We decided to use my library everywhere, because it is better.", 40, standing="NONE"),
]
SAID = ["Fixes #2.", "Why here?", "For pooling.", DECISION, STORY[-1][1]["comment"]["body"]]


def resources(project):
    with open_store(project) as store:
        return store.resources(store.digests())


def take(replica, delivery, base="shop"):
    return receive(replica.base(base), *delivery)


def test_reviews_wait_for_the_merge_and_only_insiders_words_are_proposed(replica):
    assert [take(replica, each).outcome for each in STORY] == [*["waiting"] * 9, "added", "updated"]
    [resource] = resources(replica.base("shop"))
    assert [each.text for each in resource.sections] == SAID
    assert replica("shop", "search", query="pooling").hits[0].path == f"{PAGE}/pull/7#c2"
    [fact] = replica("shop", "recall", query="decided").facts
    assert (fact.text, fact.status) == (DECISION, "proposed")
    assert {"7", f"{PAGE}/pull/7#c5", "b" * 40} <= {each.ref for each in fact.evidence}
    replica("shop", "retract", id=fact.id)
    row = replica.base("shop").row
    assert {take(replica, each).outcome for each in STORY} == {"unchanged"}
    assert replica.base("shop").row == row


def test_any_order_and_any_repeats_on_racing_replicas_give_one_result(replica, other_replica):
    for each in STORY:
        take(replica, each, "calm")
    for seed in range(3):
        name, deliveries = replica.base(f"shop{seed}").row.name, random.Random(seed).sample(STORY * 2, 2 * len(STORY))
        with ThreadPoolExecutor(4) as pool:
            receipts = list(pool.map(take, [replica, other_replica] * len(STORY), deliveries, [name] * len(deliveries)))
        assert resources(replica.base(name)) == resources(replica.base("calm"))
        assert [each.outcome for each in receipts].count("added") == 1
        assert [fact.text for fact in replica(name, "recall", query="decided").facts] == [DECISION]


def test_it_makes_the_resource_that_ingest_would(replica, repo, home):
    with closing(GitHub()) as github:
        (home / "tenure").mkdir()
        (home / "tenure/config.toml").write_text(f'[github."{github.HOST}"]\napi_url = "{github.url}/api/v3"\n')
        github.pull(1, "Use httpx", "<!-- template -->Fixes #2.", commits=["a" * 40], branch="me/ENG-318-http")
        first = github.comment(1, "Why here?", at="pulls/{}/comments", path="x", line=3)
        github.comment(1, "Coverage fell.", "cover[bot]")
        github.comment(1, "Ship it.")
        github.comment(1, "Looks right.", at="pulls/{}/reviews", state="APPROVED")
        github.comment(1, "For pooling.", "author", at="pulls/{}/comments", path="x", in_reply_to_id=first)
        github.shut(1, merged_as="b" * 40)
        Tenure(repo.root).ingest([f"github:{github.HOST}/acme/shop"])
    item = github.items[1] | {"head": {"ref": "me/ENG-318-http", "sha": "a" * 40}}
    payload = {"repository": {"html_url": f"https://{github.HOST}/acme/shop"}, "pull_request": item}
    payload["issue"] = item | {"pull_request": {"url": item["html_url"]}}
    for event, path in zip(FIELDS, ("pulls/1/reviews", "pulls/1/comments", "issues/1/comments"), strict=True):
        for said in github.lists[path]:
            take(replica, (event, payload | {FIELDS[event]: said}))
    assert resources(replica.base("shop")) == resources(find_project(repo.root))
    [ours], [theirs] = replica("shop", "ingest", list=True).resources, Tenure(repo.root).ingest(list=True).resources
    assert replace(ours, ingested_at="") == replace(theirs, ingested_at="")


def test_no_secret_is_kept_and_what_is_forgotten_stays_so(replica):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    take(replica, pull(0, body=f"Try {key}\0 on Zanzibar."))
    kept = repr(replica.database.rows("SELECT body FROM webhook_parts"))
    assert "Zanzibar" in kept and key not in kept
    for each in STORY:
        take(replica, each)
    replica("shop", "forget", id="Acme/Shop#7")
    assert {take(replica, each).outcome for each in STORY} == {"forgotten"}
    assert replica.database.rows("SELECT body FROM webhook_parts") == resources(replica.base("shop")) == []
    assert replica("shop", "recall", query="decided").facts == []


def test_what_was_never_merged_expires(replica):
    for each in STORY:
        take(replica, each)
    for number, merged in ((8, False), (9, True)):
        replica.database.rows("UPDATE webhook_parts SET received_at = '2020'")
        event, payload = pull(30, merged=merged)
        payload["pull_request"]["number"] = number
        take(replica, (event, payload))
    kept = {resource for (resource,) in replica.database.rows("SELECT resource FROM webhook_parts")}
    assert kept == {each.id for each in resources(replica.base("shop"))} and len(kept) == 2


def test_a_payload_with_any_field_amiss_is_taken_or_clearly_refused(replica):
    chance, outcomes = random.Random(0), set()
    for _ in range(150):
        event, payload = json.loads(json.dumps(chance.choice(STORY)))
        holder = chance.choice([payload, *(each for each in payload.values() if isinstance(each, dict))])
        holder[chance.choice(list(holder))] = chance.choice([None, [], {}, "", "\ud800\0", -1, 1e99, True, [{}]])
        try:
            outcomes.add(take(replica, (event, payload)).outcome)
        except InvalidInputError as error:
            assert "no usable" in str(error)
            outcomes.add("refused")
    assert outcomes >= {"refused", "added", "waiting"}


@pytest.fixture
def send(served):
    def send(secret, event, payload, *, base="shop", form=False, tampered=b""):
        body = payload if isinstance(payload, bytes) else json.dumps(payload, ensure_ascii=False).encode()
        body = urlencode({"payload": body}).encode() if form else body
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "X-GitHub-Event": event,
            "X-Hub-Signature-256": f"sha256={hmac.new(secret.encode(), body, 'sha256').hexdigest()}",
        }
        return served.post(f"/v1/bases/{base}/github", None, content=body + tampered, headers=headers)

    return send


def new_secret(served, base="shop", **request):
    return served.post("/v1/webhooks", served.token(base, "admin"), {"base": base, **request}).json()["secret"]


def test_a_signed_delivery_of_either_type_is_ingested_and_audited(served, send):
    secret, merge = new_secret(served), pull(30, merged=True, body="Größe + 100% & more.")
    assert send(secret, "ping", {"zen": "Keep it plain."}).json()["outcome"] == "ignored"
    assert send(secret, *merge, form=True).json()["outcome"] == "added"
    assert send(secret, *merge).json()["outcome"] == "unchanged"
    assert served.call("shop", "search", query="httpx")["hits"][0]["text"] == "Größe + 100% & more."
    actions = [each["action"] for each in served.get("/v1/audit", served.operator).json()["entries"]]
    assert actions[:2] == ["ingest", "webhook create"]


def test_only_the_bases_present_secret_opens_it(served, send):
    old, theirs, merge = new_secret(served), new_secret(served, "bank"), pull(30, merged=True)
    secret = new_secret(served)
    served.token("bare")
    replies = [send(old, *merge), send(theirs, *merge), send(secret, *merge, tampered=b" "), send(old, "ping", b"{")]
    replies += [send("", *merge, base=base) for base in ("shop", "bare", "absent")]
    replies.append(served.post("/v1/bases/shop/github", served.operator, merge[1]))
    assert {(each.status_code, each.text) for each in replies} == {(401, replies[0].text)}
    assert served.call("shop", "ingest", list=True)["resources"] == []
    assert [send(secret, "ping", body).status_code for body in (b"{", b"[" * 999)] == [400, 400]
    assert send(secret, "ping", b" " * (LARGEST_DELIVERY + 1)).status_code == 413
    for token in (served.token("shop", "write"), served.token("bank", "admin")):
        assert served.post("/v1/webhooks", token, {"base": "shop"}).status_code == 403
        assert served.request("DELETE", "/v1/webhooks/shop", token).status_code == 403
    assert send(secret, *merge).status_code == 200
    assert served.request("DELETE", "/v1/webhooks/shop", served.token("shop", "admin")).status_code == 200
    assert send(secret, *merge).status_code == 401


def test_the_signature_is_that_of_githubs_own_example(served):
    new_secret(served, secret="It's a Secret to Everybody")
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    headers = {"X-Hub-Signature-256": f"sha256={digest}", "X-GitHub-Event": "ping"}
    reply = served.post("/v1/bases/shop/github", None, content=b"Hello, World!", headers=headers)
    assert (reply.status_code, "not JSON" in reply.text) == (400, True)
    assert served.post("/v1/webhooks", served.operator, {"base": "shop", "secret": "short"}).status_code == 400
