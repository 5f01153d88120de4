"""What a server refuses whoever asks: other sites, too much, too fast, and anything outside the project."""

import json
import socket
from urllib.parse import urlsplit

import pytest

from tenure import Tenure
from tenure.operations import catalog
from tenure.operations.parameters import parameters_of
from tenure.repo.project import find_project
from tenure.server import bodies
from tenure.server.errors import MisdirectedError
from tenure.server.guard import Hosts
from tenure.server.rates import Buckets
from tenure.server.settings import FAILURES_AT_ONCE, LARGEST_BODY, LARGEST_UPLOAD

RECALL = "/v1/bases/shop/recall"
ROUTES = [("GET", "/healthz"), ("GET", "/"), ("GET", "/metrics"), ("POST", RECALL), ("POST", "/v1/bases/shop/mcp")]


@pytest.fixture
def start(serve, tmp_path):
    def start(**settings):
        served = serve(database=f"sqlite:///{tmp_path / 'server.db'}", **settings)
        served.token("shop")
        return served

    return start


def test_host_and_origin_are_checked_on_every_route(start):
    served = start(allowed_hosts=["Tenure.example.com"])

    def statuses(**headers):
        return {served.request(*route, served.operator, headers).status_code for route in ROUTES}

    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost", "192.0.2.1"):
        assert statuses(Host=host) == {421}
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", "https://tenure.example.com:8443"):
        assert statuses(Origin=origin) == {403}
    for headers in (
        {"Origin": served.url},
        {"Host": "LOCALHOST:80"},
        {"Host": "[::1]:80"},
        {"Host": "tenure.example.com", "Origin": "https://tenure.example.com"},
        {"Origin": "https://tenure.example.com"},
    ):
        assert not statuses(**headers) & {403, 421}
    asked = served.request("OPTIONS", RECALL, None, {"Origin": served.url, "Access-Control-Request-Method": "POST"})
    assert not any(name.startswith("access-control") for name in asked.headers)


def test_on_all_addresses_it_answers_to_an_address_but_not_to_any_name():
    hosts = Hosts("0.0.0.0", [])
    hosts.check(["192.0.2.1:8377"], [])
    with pytest.raises(MisdirectedError):
        hosts.check(["other.example:8377"], [])


def status_before_the_end(served, path, token, header, start=b""):
    """The reply to a request whose body never ends."""
    with socket.create_connection(("127.0.0.1", urlsplit(served.url).port), timeout=20) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n{header}\r\n\r\n"
        connection.sendall(head.encode() + start)
        return int(connection.recv(12).split()[1])


def test_a_body_is_refused_without_waiting_for_its_end(start, monkeypatch):
    served, ingest = start(), "/v1/bases/shop/ingest"
    chunk = b"%x\r\n%s\r\n" % (LARGEST_BODY + 1, b" " * (LARGEST_BODY + 1))
    for path in (RECALL, "/v1/bases/shop/mcp", "/v1/bases"):
        assert status_before_the_end(served, path, served.operator, f"Content-Length: {LARGEST_BODY + 1}") == 413
        assert status_before_the_end(served, path, served.operator, "Transfer-Encoding: chunked", chunk) == 413
    assert status_before_the_end(served, ingest, served.operator, f"Content-Length: {LARGEST_UPLOAD + 1}") == 413
    assert status_before_the_end(served, ingest, "tnr_" + "0" * 48, "Content-Length: 5000000") == 401
    assert status_before_the_end(served, ingest, served.token("shop", "read"), "Content-Length: 5000000") == 403
    assert served.call("shop", "ingest", name="a.md", content="# A\nText.\n" + " " * LARGEST_BODY)["added"] == 1
    monkeypatch.setattr(bodies, "BODY_PATIENCE", 0.05)
    assert status_before_the_end(served, RECALL, served.operator, "Content-Length: 10", b"{") == 408


def test_a_bad_body_is_told_why(start):
    served = start()
    for body, status, why in (
        (b"{", 400, "not JSON"),
        (b"[]", 400, "not a JSON object"),
        (b'{"query": "caf\xe9"}', 400, "not UTF-8"),
        (b'{"query": "a", "query": "b"}', 400, "twice"),
        (b'{"query": "\\ud800"}', 400, "not text"),
        (b'{"limit": NaN}', 400, "whole number"),
        (b'{"limit": 1e999}', 400, "whole number"),
        (b'{"limit": %s}' % (b"9" * 5000), 400, "not JSON"),
        (b'{"querry": "a"}', 400, "no argument"),
        (b'{"query": %s}' % (b"[" * 40 + b"]" * 40), 400, "nested"),
        (b"[" * 900_000, 413, "values"),
        (b'"' + b'\\"' * 400_000, 400, "not JSON"),
    ):
        reply = served.post(RECALL, served.operator, content=body)
        assert (reply.status_code, why in reply.json()["error"]["message"]) == (status, True), body[:40]
    assert served.post(f"{RECALL}?query=a", served.operator).status_code == 400
    assert served.get(RECALL, served.operator).headers["allow"] == "POST"
    assert served.post("/v1/bases/shop/mcp", served.operator, content=b"[" * 5_000).status_code == 400


def test_a_body_may_be_saved_as_editors_and_shells_save_it(start):
    served = start()
    text = "Prices are in € " + "[{" * 40
    served.call("shop", "remember", text=text, topic="prix.unité")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        body = (json.dumps({"topic": "prix.unité", "query": text}, ensure_ascii=False) + "\r\n").encode(encoding)
        reply = served.post(RECALL, served.operator, content=body, headers={"Content-Type": "text/plain"})
        assert [fact["text"] for fact in reply.json()["facts"]] == [text]


def test_a_token_over_its_rate_waits_and_others_do_not(start):
    served = start(rate=1)
    token = served.token("shop")
    replies = [served.get("/v1/whoami", token) for _ in range(12)]
    assert [reply.status_code for reply in replies[:2]] == [200, 200]
    assert {reply.headers["retry-after"] for reply in replies if reply.status_code == 429} == {"1"}
    assert served.get("/v1/whoami", served.operator).status_code == 200


def test_a_bucket_refills_at_its_rate_and_no_higher_than_its_burst():
    now = [0.0]
    buckets = Buckets(2, 4, lambda: now[0])
    for now[0], allowed in ((0, 4), (1, 2), (100, 4)):
        assert sum(buckets.take("a") for _ in range(10)) == allowed
    assert all(Buckets(0, 0).take("a") for _ in range(10))


def test_bad_tokens_are_limited_and_do_not_lock_good_ones_out(start):
    served = start()
    served.service.failure_rates = Buckets(1e-6, FAILURES_AT_ONCE // 100)
    assert [served.get("/v1/whoami", f"tnr_{n:048}").status_code for n in range(5)] == [401, 401, 401, 429, 429]
    assert served.get("/v1/whoami", served.token("shop")).status_code == 200


@pytest.mark.parametrize("how", ["serve", "ui"])
def test_no_field_makes_the_server_read_outside_the_project_or_pass_git_an_option(serve, repo, tmp_path, how):
    outside, written = tmp_path / "outside.md", tmp_path / "written"
    outside.write_text("# Notes\nWe decided to use zanzibar for everything.\n")
    (repo.root / "link.md").symlink_to(outside)
    repo.write({"a.py": "def f(): ...\n"}).commit()
    served = serve(project=find_project(repo.root), is_own=how == "ui")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.md"
        replies = []
        for operation in (each for each in catalog.load_all() if each.reach != "local"):
            texts = [each for each in parameters_of(operation) if each.kind is str and not each.choices]
            for parameter in texts:
                for value in (str(outside), "../outside.md", "link.md", url, f"--output={written}"):
                    arguments = {each.name: "f" for each in texts if each.required} | {parameter.name: value}
                    path = f"/v1/bases/local/{operation.name.replace(' ', '/')}"
                    replies.append((operation.name, arguments, served.post(path, served.operator, arguments)))
        with pytest.raises(BlockingIOError):
            listener.accept()
    for name, arguments, reply in replies:
        assert reply.status_code < 500 and "zanzibar" not in reply.text, (name, arguments)
        assert str(repo.root) not in reply.text, (name, arguments)
    assert not written.exists()
    assert served.call("local", "search", query="zanzibar")["hits"] == []
    assert "zanzibar" not in json.dumps(served.call("local", "export facts"))


@pytest.mark.parametrize("how", ["serve", "ui"])
def test_a_request_does_not_put_back_the_files_of_a_snapshot(serve, repo, how):
    repo.write({"a.py": "old = 1\n"}).commit()
    Tenure(repo.root).snapshot_create("before", files=True)
    repo.write({"a.py": "new = 2\n"})
    served = serve(project=find_project(repo.root), is_own=how == "ui")
    served.call("local", "remember", text="Prices are in cents")
    assert len(served.call("local", "snapshot restore", name="before", yes=True)["undone"]) == 1
    assert (repo.root / "a.py").read_text() == "new = 2\n"
