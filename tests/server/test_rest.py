"""The operations over HTTP: replies, errors, exports and repeated writes."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, make_dataclass

import jsonschema
import pytest

from tenure import Tenure, to_json
from tenure.model.errors import InvalidInputError, StorageError, UnavailableError
from tenure.operations import catalog
from tenure.operations.declare import operation
from tenure.repo.project import find_project
from tenure.store.team.bases import find_base

HTTPX = {"text": "Use httpx for HTTP", "topic": "http.client", "value": "httpx"}


def keyed(served, base, operation, key, arguments):
    return served.post(f"/v1/bases/{base}/{operation}", served.operator, arguments, headers={"Idempotency-Key": key})


def test_a_new_base_comes_with_a_token_that_writes_and_reads(served):
    made = served.post("/v1/bases", served.operator, {"name": "shop"})
    assert made.status_code == 201
    token = made.json()["token"]
    served.post("/v1/bases/shop/remember", token, HTTPX | {"text": "Use requests for HTTP", "value": "requests"})
    written = served.post("/v1/bases/shop/remember", token, HTTPX).json()
    assert [fact["value"] for fact in written["superseded"]] == ["requests"]
    assert served.post("/v1/bases/shop/recall", token).json()["facts"] == [written["fact"]]
    assert served.call("billing", "recall")["facts"] == []
    assert served.post("/v1/bases", served.operator, {"name": "shop"}).status_code == 409


def test_the_base_local_answers_as_the_project_does_but_for_what_is_personal(serve, repo):
    project = Tenure(repo.write({"a.py": "def f():\n    g()\n\ndef g(): ...\n"}).root)
    project.remember("I like tabs", personal=True)
    served = serve(project=find_project(repo.root))
    written = served.call("local", "remember", **HTTPX)["fact"]
    assert served.call("local", "recall")["facts"] == [written]
    assert len(project.recall().facts) == 2
    assert served.call("local", "impact", names=["g"]) == to_json(project.impact(["g"]))
    assert served.call("local", "export graph") == list(project.export_graph())
    assert served.get("/v1/whoami", served.operator).json()["bases"][0]["title"] == "project"


def test_replies_match_the_openapi_document(serve, repo):
    repo.write({"a.py": "def f():\n    g()\n\ndef g(): ...\n"}).commit()
    served = serve(project=find_project(repo.root))
    document = served.get("/openapi.json", served.operator).json()
    fact = served.call("local", "remember", text="Call g first", about=["g"])["fact"]["id"]
    calls = {
        "remember": HTTPX,
        "explore": {"name": "g"},
        "traverse": {"name": "g"},
        "path": {"from": "f", "to": "g"},
        "impact": {"names": ["g"]},
        "search": {"query": "g"},
        "ingest": {"content": "# Rules\nBe brief.", "name": "rules.md"},
        "snapshot/create": {"name": "now"},
        "retire": {"id": fact},
        "forget": {"id": fact},
    } | {name: {} for name in ("brief", "recall", "review", "index", "learn", "check", "routes", "snapshot/list")}
    for name, arguments in calls.items():
        described = document["paths"][f"/v1/bases/{{base}}/{name}"]["post"]
        reply = served.call("local", name, **arguments)
        for value, part in ((arguments, described["requestBody"]), (reply, described["responses"]["200"])):
            schema = part["content"]["application/json"]["schema"]
            jsonschema.validate(value, schema | {"components": document["components"]})
        named = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        assert set(reply) <= set(named["properties"])
    assert "personal" not in document["components"]["schemas"]["RememberRequest"]["properties"]
    assert document["paths"]["/v1/bases/{base}/github"]["post"]["security"] == [{"signature": []}]
    assert "/v1/bases/{base}/init" not in document["paths"]


def test_an_export_is_json_lines_that_import_takes_back(served):
    served.call("shop", "remember", **HTTPX)
    lines = served.post("/v1/bases/shop/export/events", served.operator)
    assert lines.headers["content-type"] == "application/x-ndjson"
    assert served.post("/v1/bases/copy/import", served.token("copy"), {"content": lines.text}).json()["imported"] == 1
    assert served.call("copy", "export facts") == served.call("shop", "export facts") != []


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "snapshot", "name": "start"},
        {"origin": "learned"},
        {"proposed": True},
        {"packages": {"httpx": "1"}},
        {"type": "retract", "fact": "absent"},
        {"type": "undo", "undoes": ["first"]},
        {"undoes": ["first"]},
    ],
    ids=str,
)
def test_what_a_writer_cannot_add_only_an_admin_can_import(served, fields):
    first = {"format": 1, "id": "first", "type": "remember", "recorded_at": "2024-01-01", "kind": "note", "text": "A"}
    second = first | {"id": "second", "recorded_at": "2024-01-02"} | fields
    asked = {"content": f"{json.dumps(first)}\n{json.dumps(second)}"}
    assert [each["id"] for each in served.call("other", "events add", **asked)["refused"]] == ["second"]
    refusal = served.post("/v1/bases/copy/import", served.token("copy", "write"), asked)
    assert refusal.status_code == 403 and "second needs the role admin" in refusal.text
    assert served.call("copy", "export events") == []
    assert served.post("/v1/bases/copy/import", served.token("copy", "admin"), asked).json()["imported"] == 2
    assert served.post("/v1/bases/copy/import", served.token("copy", "write"), asked).json()["skipped"] == 2


def test_a_writer_imports_facts_with_their_revisions(served):
    fact = served.call("shop", "remember", **HTTPX)["fact"]["id"]
    for revision in ("retire", "confirm"):
        served.call("shop", revision, id=fact)
    asked = {"content": served.post("/v1/bases/shop/export/events", served.operator).text}
    assert served.post("/v1/bases/copy/import", served.token("copy", "write"), asked).status_code == 200
    assert served.call("copy", "export facts") == served.call("shop", "export facts")


def test_only_an_admin_imports_what_erases(served):
    fact = served.call("shop", "remember", **HTTPX)["fact"]["id"]
    served.call("copy", "import", content=served.post("/v1/bases/shop/export/events", served.operator).text)
    served.call("shop", "forget", id=fact)
    erasing = {"content": served.post("/v1/bases/shop/export/events", served.operator).text}
    assert served.post("/v1/bases/copy/import", served.token("copy", "write"), erasing).status_code == 403
    assert len(served.call("copy", "recall")["facts"]) == 1
    assert served.post("/v1/bases/copy/import", served.token("copy", "admin"), erasing).status_code == 200
    assert served.call("copy", "recall")["facts"] == []


@pytest.fixture(params=["shop", "local"])
def any_base(request, serve, repo):
    """A hosted base and a working tree keep their keys in different ways."""
    served = serve(project=find_project(repo.root))
    served.call(request.param, "recall")
    return served, request.param


def test_a_repeated_write_gets_its_first_reply(any_base):
    served, base = any_base
    assert keyed(served, base, "remember", "k1", HTTPX | {"kind": "rumour"}).status_code == 400
    first = keyed(served, base, "remember", "k1", HTTPX)
    served.call(base, "remember", **HTTPX | {"text": "Use niquests", "value": "niquests"})
    again = keyed(served, base, "remember", "k1", HTTPX)
    assert (again.status_code, again.json(), again.headers["idempotent-replayed"]) == (200, first.json(), "true")
    assert [fact["value"] for fact in served.call(base, "recall")["facts"]] == ["niquests"]
    assert keyed(served, base, "remember", "k1", {"text": "Something else"}).status_code == 422
    assert keyed(served, base, "remember", "k" * 201, HTTPX).status_code == 400


def test_a_kept_reply_does_not_outlive_the_fact_that_it_quotes(any_base):
    served, base = any_base
    served.call(base, "forget", id=keyed(served, base, "remember", "k1", HTTPX).json()["fact"]["id"])
    again = keyed(served, base, "remember", "k1", HTTPX)
    assert (again.status_code, again.json()["error"]["type"]) == (409, "repeated")
    assert served.call(base, "recall")["facts"] == []


def test_one_write_sent_to_two_replicas_at_once_is_made_once(serve, database_url, tmp_path):
    replicas = [serve(database=database_url, cache=str(tmp_path / name)) for name in "ab"]
    replicas[0].call("shop", "recall")
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda served: keyed(served, "shop", "remember", "k", HTTPX), replicas * 3))
    assert len({reply.text for reply in replies if reply.status_code != 409}) == 1
    assert sum(reply.status_code == 200 and "idempotent-replayed" not in reply.headers for reply in replies) == 1
    assert len(replicas[1].call("shop", "export events")) == 1


@dataclass
class Done:
    def render(self):
        return "Done."


@pytest.fixture
def serve_own(serve, repo, monkeypatch):
    """Serves the given functions as operations, beside the real ones."""

    def start(**functions):
        real = catalog.load_all()
        own = []
        for name, function in functions.items():
            function.__annotations__["return"] = Done
            own.append(operation(name, make_dataclass("Nothing", []), reach="everywhere")(function))
        monkeypatch.setattr(catalog, "load_all", lambda: [*real, *own])
        return serve(project=find_project(repo.root))

    return start


def test_no_reply_shows_where_the_server_keeps_things(serve_own, repo, caplog):
    def warned(workspace, request):
        workspace.warn(f"Skipped {repo.root}/a.py.")
        return Done()

    def wrong(workspace, request):
        raise InvalidInputError(f"{repo.root}/a.py is wrong.")

    def damaged(workspace, request):
        raise StorageError("/var/lib/tenure/memory.db is damaged.")

    def broken(workspace, request):
        raise KeyError("the text of a fact")

    served = serve_own(warned=warned, wrong=wrong, damaged=damaged, broken=broken)
    assert served.call("local", "warned") == {"warnings": ["Skipped …/a.py."]}
    replies = [served.post(f"/v1/bases/local/{name}", served.operator) for name in ("wrong", "damaged", "broken")]
    assert [reply.status_code for reply in replies] == [400, 500, 500]
    assert replies[0].json()["error"]["message"] == "…/a.py is wrong."
    assert "/var" not in replies[1].text and "fact" not in replies[2].text
    served.call("local", "warned")  # A request is logged after its reply.
    logged = {line["id"]: line for line in (json.loads(each) for each in caplog.messages if each.startswith("{"))}
    assert "/var/lib" in logged[replies[1].headers["x-request-id"]]["cause"]
    assert logged[replies[2].headers["x-request-id"]]["trace"][-1].endswith(" broken")
    assert "the text of a fact" not in caplog.text


def test_slow_work_holds_up_neither_reads_nor_writes_nor_the_health_check(serve_own):
    started, finish = threading.Semaphore(0), threading.Event()

    def slow(workspace, request):
        started.release()
        finish.wait(60)
        return Done()

    served = serve_own(index=slow)
    with ThreadPoolExecutor(12) as pool:
        waiting = [pool.submit(served.call, "local", "index") for _ in range(12)]
        try:
            assert started.acquire(timeout=30) and started.acquire(timeout=30)
            assert served.call("shop", "remember", **HTTPX)["fact"] in served.call("shop", "recall")["facts"]
            assert served.get("/healthz", None).json() == {"status": "ok"}
            assert not any(each.done() for each in waiting)
        finally:
            finish.set()
    assert [each.result() for each in waiting] == [{}] * 12


def test_a_read_costs_the_database_one_statement(served, monkeypatch):
    served.call("shop", "remember", **HTTPX)
    served.call("shop", "recall", topic="http.client")
    statements, execute = [], served.database._execute

    def counting(connection, statement, values):
        statements.extend([statement] * threading.current_thread().name.startswith("reads"))
        return execute(connection, statement, values)

    monkeypatch.setattr(served.database, "_execute", counting)
    assert served.call("shop", "recall", topic="http.client")["facts"]
    assert len(statements) == 1


def test_deleting_a_base_leaves_nothing_of_it(served):
    token = served.token("shop", "admin")
    served.call("shop", "remember", **HTTPX)
    served.call("shop", "recall")
    copy = served.service.cache / find_base(served.database, "shop").identity
    assert copy.exists()
    assert served.request("DELETE", "/v1/bases/shop", token).status_code == 403
    assert served.request("DELETE", "/v1/bases/shop", served.operator).status_code == 200
    assert not copy.exists() and not served.database.rows("SELECT 1 FROM events")
    assert served.post("/v1/bases/shop/recall", served.operator).status_code == 404
    heir = served.token("shop", "admin")
    assert served.post("/v1/bases/shop/recall", token).status_code == 401
    assert [entry["action"] for entry in served.get("/v1/audit", heir).json()["entries"]] == ["token create"]


def test_health_does_not_wait_for_a_database_that_hangs(served, monkeypatch):
    is_back = threading.Event()
    monkeypatch.setattr("tenure.server.app._HEALTH_PATIENCE", 0.1)
    monkeypatch.setattr(served.database, "ping", lambda: is_back.wait(10))
    try:
        assert served.get("/healthz", None).status_code == 503
    finally:
        is_back.set()


def test_a_database_that_has_become_read_only_is_not_healthy(serve, postgres):
    served = serve(database=postgres.new_database())
    name = served.database.value("SELECT current_database()")
    served.database.rows(f'ALTER DATABASE "{name}" SET default_transaction_read_only = on')
    others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = ?"
    with suppress(UnavailableError):  # It ends its own connection too.
        served.database.rows(others, name)
    with pytest.raises(UnavailableError, match="read-only"):
        served.database.ping()
    assert served.get("/healthz", None).status_code == 503


def test_a_database_without_its_tables_is_not_healthy(served):
    served.database.rows("DROP TABLE migrations")
    assert served.get("/healthz", None).status_code == 503


@pytest.mark.skipif(os.name == "nt", reason="An open file cannot be deleted")
@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_file_that_has_gone_is_not_healthy_and_takes_no_write(serve, tmp_path, is_replaced):
    served = serve(database=f"sqlite:///{(file := tmp_path / 'gone.db')}")
    token, content = served.token("shop"), file.read_bytes()
    file.unlink()
    if is_replaced:
        file.write_bytes(content)
    assert served.post("/v1/bases/shop/remember", token, HTTPX).status_code == 503
    assert served.get("/healthz", None).status_code == 503
    assert file.exists() == is_replaced


def test_with_the_database_down_it_says_to_come_back_and_then_recovers(serve, postgres):
    served = serve(database=postgres.new_database())
    served.call("shop", "recall")
    postgres.stop("fast")
    try:
        with ThreadPoolExecutor(21) as pool:
            health = pool.submit(served.get, "/healthz", None)
            replies = [*pool.map(served.post, ["/v1/bases/shop/recall"] * 20, [served.operator] * 20), health.result()]
    finally:
        postgres.start()
    for reply in replies:
        assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
        assert str(postgres.port) not in reply.text
    assert served.call("shop", "remember", **HTTPX)["is_new"]
