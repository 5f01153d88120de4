"""The operations and the management of a server, over HTTP."""


def test_a_new_base_comes_with_a_token_that_writes_and_reads(served):
    made = served.post("/v1/bases", served.operator, {"name": "shop"})
    assert made.status_code == 201
    token = made.json()["token"]
    for value in ("requests", "httpx"):
        fact = {"text": f"Use {value} for HTTP", "topic": "http.client", "value": value}
        written = served.post("/v1/bases/shop/remember", token, fact).json()
    assert [fact["value"] for fact in written["superseded"]] == ["requests"]
    assert served.post("/v1/bases/shop/recall", token).json()["facts"] == [written["fact"]]
    assert served.get("/v1/whoami", token).json()["bases"][0]["role"] == "admin"
    assert served.get("/openapi.json", token).json()["paths"]
    assert served.get("/healthz", None).json()
    assert served.get("/", None).status_code == 200
