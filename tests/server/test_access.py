"""Who may do what: tokens, roles, other bases, and the audit trail."""

import re

import pytest

from tenure.mcp.tools import tools_of
from tenure.model.secrets import redact
from tenure.operations import catalog
from tenure.operations.parameters import parameters_of
from tenure.repo.project import find_project
from tenure.server.access import Caller
from tenure.server.chores import CHORES, do_chores
from tenure.server.operations import SERVER_ONLY
from tenure.store.team import tokens
from tenure.store.team.bases import find_base

ROLES = ["read", "write", "admin"]
OPERATIONS = [*catalog.load_all(), *SERVER_ONLY]
SERVED = [operation for operation in OPERATIONS if operation.reach != "local"]
# Written out, so that a change of a declaration cannot quietly weaken the walks.
ONLY_ADMIN = {"forget", "snapshot restore", "embed"}
ONLY_WRITERS = {"remember", "retire", "retract", "confirm", "ingest", "extract", "import", "snapshot create"}


def route(base, operation):
    return f"/v1/bases/{base}/{operation.name.replace(' ', '/')}"


def sample(parameter):
    return (
        parameter.choices[-1]
        if parameter.choices
        else {str: "x", int: 7, float: 7.0, bool: not parameter.default}[parameter.kind]
    )


def needed(operation):
    return {each.name: sample(each) for each in parameters_of(operation) if each.required}


def call_tool(served, base, token, operation, arguments):
    action = {"action": operation.name} if len(tools_of(OPERATIONS)[operation.tool].actions) > 1 else {}
    params = {"name": operation.tool, "arguments": arguments | action}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return served.post(
        f"/v1/bases/{base}/mcp", token, message, headers={"Accept": "application/json, text/event-stream"}
    )


def refusal(reply):
    result = reply.json()["result"]
    return result["isError"] and result["content"][0]["text"]


@pytest.fixture
def hosted(serve, tmp_path):
    """For what does not depend on the engine."""
    return serve(database=f"sqlite:///{tmp_path / 'one.db'}")


def test_every_route_but_health_and_the_page_needs_a_token(served):
    revoked = served.new_token(operator=True)
    served.request("DELETE", f"/v1/tokens/{revoked.id}", served.operator)
    served.call("shop", "recall")
    paths = served.get("/openapi.json", served.operator).json()["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "shop", path)) for path, methods in paths.items() for method in methods]
    routes += [
        ("post", "/v1/bases/shop/mcp"),
        ("get", "/v1/bases/shop/mcp"),
        ("get", "/no%0Awhere"),
        ("put", "/v1/bases"),
    ]
    routes += [("post", "/v1/bases/shop/init"), ("post", "/v1/session")]
    for token in (None, "letmein", revoked.token):
        opened = [path for method, path in routes if served.request(method, path, token).status_code != 401]
        assert opened == ["/healthz"]
    assert served.get("/metrics", None).headers["www-authenticate"].startswith("Bearer")


def test_the_token_of_another_base_gets_nothing_and_cannot_tell_if_the_base_exists(served):
    served.call("shop", "remember", text="Prices are in cents")
    before, stranger = served.call("shop", "export events"), served.token("billing", "admin")
    replies = []
    for base in ("shop", "absent"):
        for operation in OPERATIONS:
            replies.append(served.post(route(base, operation), stranger, needed(operation)))
            replies += [call_tool(served, base, stranger, operation, needed(operation))] if operation.tool else []
    assert len({(reply.status_code, reply.text) for reply in replies}) == 1
    assert replies[0].status_code == 403
    for method, path, body in (
        ("GET", "/v1/audit?base={}", None),
        ("GET", "/v1/tokens?base={}", None),
        ("DELETE", "/v1/bases/{}", None),
        ("POST", "/v1/tokens", "bases"),
        ("POST", "/v1/tokens", "also_read"),
        ("POST", "/v1/bases", "name"),
    ):
        there, absent = (
            served.request(method, path.format(base), stranger, json=body and {body: base})
            for base in ("shop", "absent")
        )
        assert (there.status_code, there.text) == (403, absent.text)
    assert [base["name"] for base in served.get("/v1/bases", stranger).json()["bases"]] == ["billing"]
    assert "shop" not in served.get("/v1/audit", stranger).text + served.get("/metrics", stranger).text
    assert served.call("shop", "export events") == before


def walk_with_weak_roles(served, base, operations):
    assert {each.name for each in operations if each.role == "admin"} >= ONLY_ADMIN
    assert {each.name for each in operations if each.role != "read"} >= ONLY_WRITERS
    held = {role: served.token(base, role) for role in ROLES}
    for operation in operations:
        asks = [(operation.role, needed(operation))]
        asks += [(x.role, needed(operation) | {x.name: sample(x)}) for x in parameters_of(operation) if x.role]
        for role, arguments in asks:
            for weak in ROLES[: ROLES.index(role)]:
                assert served.post(route(base, operation), held[weak], arguments).status_code == 403, operation.name
                if operation.tool:
                    assert "needs the role" in refusal(call_tool(served, base, held[weak], operation, arguments))
    assert served.call(base, "export events") == []
    for operation in operations:
        reply = served.post(route(base, operation), held[operation.role], needed(operation))
        assert reply.status_code in (200, 400, 404, 409), (operation.name, reply.text)


def test_too_weak_a_role_is_refused_for_every_operation_and_field(served):
    walk_with_weak_roles(served, "shop", [each for each in SERVED if each.reach == "everywhere"])


def test_too_weak_a_role_is_refused_on_a_working_tree(serve, repo):
    repo.commit()
    walk_with_weak_roles(serve(project=find_project(repo.root)), "local", SERVED)


@pytest.mark.parametrize("base", ["shop", "local"])
def test_what_is_out_of_reach_is_refused_to_an_operator_too(serve, repo, base):
    served = serve(project=find_project(repo.root))
    served.call(base, "recall")
    beyond = {"local"} if base == "local" else {"local", "tree"}
    for operation in OPERATIONS:
        asks = [(404, needed(operation))]
        if operation.reach not in beyond:
            fields = [each for each in parameters_of(operation) if each.reach in beyond]
            asks = [(400, needed(operation) | {each.name: sample(each)}) for each in fields]
        for status, arguments in asks:
            reply = served.post(route(base, operation), served.operator, arguments)
            assert reply.status_code == status and re.search("not offered by a server|needs a working tree", reply.text)
            if operation.tool:
                assert refusal(call_tool(served, base, served.operator, operation, arguments))
    assert served.call(base, "export events") == []


def test_one_token_may_write_to_one_base_and_read_others(served):
    for base in ("shop", "billing", "payroll"):
        served.call(base, "recall")

    def statuses(token, operation, **arguments):
        return [
            served.post(f"/v1/bases/{x}/{operation}", token, arguments).status_code
            for x in ("shop", "billing", "payroll")
        ]

    def others(token):
        found = tokens.present(served.database, tokens.digest_of(token), "shop")
        base = served.service.project_of(find_base(served.database, "shop"), Caller(found.token))
        return [other.row.name for other in base.others()]

    some, every = served.token("shop", also_read=["billing"]), served.token("shop", read_all=True)
    assert (statuses(some, "recall"), others(some)) == ([200, 200, 403], ["billing"])
    assert (statuses(every, "recall"), others(every)) == ([200, 200, 200], ["billing", "payroll"])
    assert statuses(some, "remember", text="x") == statuses(every, "remember", text="y") == [200, 403, 403]
    assert others(served.token("shop", "admin")) == []


def test_an_admin_manages_the_tokens_of_its_own_base_and_no_others(served):
    admin, writer, _ = served.token("shop", "admin", days=2), served.token("shop"), served.token("billing")
    shared = served.new_token(bases=["shop", "billing"])
    made = served.post("/v1/tokens", admin, {"bases": ["shop"], "role": "write", "name": "CI", "days": 30}).json()
    assert made["expires_at"] == served.get("/v1/whoami", admin).json()["expires_at"]
    for wider in ({"operator": True}, {"bases": ["shop"], "read_all": True}, {"bases": ["shop", "billing"]}):
        assert served.post("/v1/tokens", admin, wider).status_code == 403
    assert served.post("/v1/tokens", writer, {"bases": ["shop"]}).status_code == 403
    assert served.get("/v1/tokens", writer).status_code == served.get("/v1/audit", writer).status_code == 403
    listed = served.get("/v1/tokens", admin)
    assert len(listed.json()["tokens"]) == 4 and "billing" not in listed.text and "tnr_" not in listed.text

    def revoke(id, by):
        return served.request("DELETE", f"/v1/tokens/{id}", by).status_code

    assert revoke(shared.id, admin) == revoke(made["id"], writer) == 403
    assert revoke(served.get("/v1/whoami", served.operator).json()["id"], admin) == revoke("absent", admin) == 404
    assert served.post("/v1/bases/shop/recall", made["token"]).status_code == 200
    assert revoke(made["id"], admin) == revoke(shared.id, shared.token) == 200
    assert {served.post("/v1/bases/shop/recall", x).status_code for x in (made["token"], shared.token)} == {401}


def test_a_token_expires(served, monkeypatch):
    token = served.token("shop", days=1)
    assert served.get("/v1/whoami", token).status_code == 200
    monkeypatch.setattr(tokens, "clock", lambda: "2999-01-01T00:00:00.000000Z")
    assert [served.get("/v1/whoami", each).status_code for each in (token, served.operator)] == [401, 200]


def test_a_token_is_stored_nowhere(hosted, tmp_path):
    token = hosted.token("shop")
    hosted.post("/v1/bases/shop/remember", token, {"text": f"CI logs in with {token}"}).raise_for_status()
    assert token not in redact(token)
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("one.db*"))
    assert tokens.digest_of(token).encode() in stored and token[4:].encode() not in stored


def test_the_audit_trail_has_writes_exports_management_and_refusals_but_no_text(served):
    admin = served.post("/v1/bases", served.operator, {"name": "shop"}).json()["token"]
    writer = served.post("/v1/tokens", admin, {"bases": ["shop"], "role": "write", "name": "CI"}).json()
    fact = served.post("/v1/bases/shop/remember", writer["token"], {"text": "Prices are in cents"}).json()["fact"]
    for operation in ("recall", "review", "export/facts"):
        served.post(f"/v1/bases/shop/{operation}", writer["token"]).raise_for_status()
    served.post("/v1/bases/shop/forget", writer["token"], {"id": fact["id"]})
    call_tool(served, "shop", writer["token"], catalog.load("retire"), {"id": fact["id"]})
    trail = served.get("/v1/audit", admin)
    assert [(x["token_name"], x["action"], x["subject"], x["outcome"]) for x in trail.json()["entries"]] == [
        ("CI", "retire", fact["id"], "done"),
        ("CI", "forget", None, "refused"),
        ("CI", "export facts", None, "done"),
        ("CI", "remember", fact["id"], "done"),
        ("shop admin", "token create", writer["id"], "done"),
        ("operator", "base create", served.get("/v1/whoami", admin).json()["id"], "done"),
    ]
    assert "cents" not in trail.text
    first = served.get(f"/v1/audit?token={writer['id']}&limit=3", admin).json()
    rest = served.get(f"/v1/audit?token={writer['id']}&before={first['entries'][-1]['id']}", admin).json()
    assert (first["has_more"], rest["has_more"], [x["action"] for x in rest["entries"]]) == (True, False, ["remember"])
    assert do_chores(served.service, CHORES)
    assert all(token["used_at"] for token in served.get("/v1/tokens", admin).json()["tokens"])


def test_refusals_cannot_fill_the_audit_trail(hosted):
    reader = hosted.token("shop", "read")
    assert {hosted.post("/v1/bases/shop/remember", reader).status_code for _ in range(230)} == {403}
    entries = hosted.get("/v1/audit?limit=1000", hosted.operator).json()["entries"]
    assert 200 <= sum(entry["outcome"] == "refused" for entry in entries) < 210
