"""`serve`, `ui`, `base`, `token` and `audit`, as a user runs them."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import httpx2
import pytest

from tenure import Tenure
from tenure.cli.run import run

needs_signals = pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")


@pytest.fixture
def command(capsys):
    def command(*words, status=0):
        assert run([*map(str, words), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return command


@pytest.fixture
def launch():
    processes = []

    def launch(*words, **variables):
        line = [sys.executable, "-m", "tenure", *map(str, words)]
        pipe = subprocess.PIPE
        processes.append(subprocess.Popen(line, stdout=pipe, stderr=pipe, text=True, env=os.environ | variables))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.communicate()


def address(process):
    return process.stdout.readline().split()[-1]


def client(url, token):
    return httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)


def test_two_replicas_start_together_and_share_everything(launch, command, database_url, tmp_path):
    replicas = [launch("serve", "--port", 0, "--cache", tmp_path / x, TENURE_DATABASE=database_url) for x in "ab"]
    urls = [address(replica) for replica in replicas]
    assert all("tenure token create --operator" in replica.stdout.readline() for replica in replicas)
    made = command("base", "create", "shop", "--database", database_url)
    with client(urls[0], made["token"]) as one, client(urls[1], made["token"]) as other:
        for writer, reader, value in ((one, other, "requests"), (other, one, "httpx")):
            writer.post("/v1/bases/shop/remember", json={"text": f"Use {value}", "topic": "http", "value": value})
            assert [fact["value"] for fact in reader.post("/v1/bases/shop/recall").json()["facts"]] == [value]
        assert 'tenure_requests_total{route="remember",status="200"} 1.0' in one.get("/metrics").text
        command("token", "revoke", made["token_id"], "--database", database_url)
        assert {each.post("/v1/bases/shop/recall").status_code for each in (one, other)} == {401}


@needs_signals
def test_sigterm_lets_a_request_in_flight_finish_and_the_log_holds_no_secret(launch, command, database_url):
    token = command("base", "create", "shop", "--database", database_url)["token"]
    server = launch("serve", "--port", 0, "--database", database_url)
    place = ("127.0.0.1", urlsplit(address(server)).port)
    body = b'{"text": "Prices are in cents"}'
    head = f"POST /v1/bases/shop/remember HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    with socket.create_connection(place, timeout=30) as connection, connection.makefile("rb") as replies:
        connection.sendall(f"{head}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert b" 100 " in replies.readline()
        server.send_signal(signal.SIGTERM)
        with pytest.raises(ConnectionError):
            for _ in range(600):
                socket.create_connection(place).close()
                time.sleep(0.05)
        connection.sendall(body)
        assert b'"is_new": true' in replies.read()
    log = server.communicate(timeout=30)[1]
    assert server.returncode == 0
    started, request, stopped = map(json.loads, log.splitlines())
    assert (started["event"], stopped["event"]) == ("started", "stopped")
    assert (request["route"], request["base"], request["status"]) == ("remember", "shop", 200)
    assert token[4:] not in log and "cents" not in log
    assert command("audit", "--database", database_url)["entries"][0]["action"] == "remember"


def test_a_project_is_served_with_no_set_up_even_if_nobody_reads_the_log(launch, command, repo):
    server = launch("-C", repo.root, "serve", "--port", 0)
    url = address(server)
    assert url.startswith("http://127.0.0.1:")
    advice = server.stdout.readline().partition("Run: tenure ")[2].split()
    with client(url, command("-C", repo.root, *advice)["token"]) as http:
        http.post("/v1/bases/local/remember", json={"text": "Prices are in cents"})
        assert {http.get("/v1/whoami").status_code for _ in range(500)} == {200}
    assert [fact.text for fact in Tenure(repo.root).recall().facts] == ["Prices are in cents"]
    assert repo.git("status", "--porcelain") == ""
    taken = command("-C", repo.root, "serve", "--port", urlsplit(url).port, status=2)
    assert "--port" in taken["error"]["message"]
    assert "itself" in command("-C", repo.root, "base", "delete", "local", "--yes", status=2)["error"]["message"]


def test_the_link_of_ui_works_once_and_shows_personal_facts(launch, repo):
    Tenure(repo.root).remember("I like tabs", personal=True)
    url, _, code = address(launch("-C", repo.root, "ui", "--no-browser")).partition("/#code=")
    with client(url, code) as http:
        assert http.post("/v1/bases/local/recall").status_code == 401
        assert http.post("/v1/session", json={"code": "guess"}).status_code == 401
        token = http.post("/v1/session", json={"code": code}).json()["token"]
        assert http.post("/v1/session", json={"code": code}).status_code == 401
    with client(url, token) as http:
        assert [fact["text"] for fact in http.post("/v1/bases/local/recall").json()["facts"]] == ["I like tabs"]


def test_bases_and_tokens_are_managed_from_the_command_line(command, database_url, monkeypatch):
    monkeypatch.setenv("TENURE_DATABASE", database_url)
    for name in ("shop", "billing"):
        command("base", "create", name)
    token = command("token", "create", "--base", "shop", "--role", "write", "--also-read", "billing", "--name", "CI")
    assert token["bases"] == {"shop": "write", "billing": "read"}
    for wrong, why in (
        ("base create Shop!", "cannot be called"),
        ("base create shop", "already"),
        ("base delete shop", "--yes"),
        ("token create", "--base"),
        ("token create --base shopp", "no base called"),
        ("token create --read-all --role write", "--role"),
        ("token revoke nobody", "no token"),
    ):
        assert why in command(*wrong.split(), status=2)["error"]["message"]
    command("base", "delete", "shop", "--yes")
    assert [base["name"] for base in command("base", "list")["bases"]] == ["billing"]
    assert [(x["name"], x["bases"]) for x in command("token", "list")["tokens"]] == [
        ("billing admin", {"billing": "admin"}),
        ("CI", {"billing": "read"}),
    ]
    assert command("audit", "--base", "shop")["entries"][0]["action"] == "base delete"


def test_other_commands_import_nothing_of_the_server(repo):
    script = "import sys; from tenure.cli.run import run; run(sys.argv[1:]); print(*sys.modules)"
    for words, unwanted in ((["recall"], "tenure.server"), (["token", "list"], "starlette"), (["--help"], "uvicorn")):
        printed = subprocess.check_output([sys.executable, "-c", script, *words], cwd=repo.root, text=True)
        assert unwanted not in printed.split()
