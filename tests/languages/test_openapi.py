import json

from tenure import Tenure

SERVER = """
from fastapi import FastAPI
app = FastAPI()
@app.get("/v1/orders/{order_id}")
def order(): ...
"""
VERSION_3 = """openapi: 3.1.0
servers:
  - url: https://{tenant}.shop.example/{version}
    variables: {version: {default: v1}, tenant: {default: eu}}
x-readable: &readable
  get: {summary: Read it.}
paths:
  /orders/{id}:
    parameters: []
    get: {}
    delete: {}
  /carts:
    <<: *readable
  /files:
    servers: [{url: /static}]
    $ref: '#/components/pathItems/files'
components:
  pathItems:
    files: {put: {}}
"""
VERSION_2 = {"swagger": "2.0", "basePath": "/v1", "paths": {"/carts/": {"get": {}}, "/pets": {"post": {}}}}


def routes(tenure):
    return sorted(
        (f"{each.method} {each.route}", each.handler, each.path, each.line) for each in tenure.routes().routes
    )


def test_described_routes_are_joined_with_code_and_with_each_other(repo):
    files = {
        "main.py": SERVER,
        "api/openapi.yaml": VERSION_3,
        "docs/swagger/v1.json": json.dumps({**VERSION_2, "x": "😀" * 9000}),
        "tests/openapi.json": json.dumps({**VERSION_2, "basePath": "/mock"}),
        "web.js": "export const drop = () => fetch('https://eu.shop.example/v1/orders/7', { method: 'DELETE' })",
    }
    tenure = Tenure(repo.write(files).root)
    assert routes(tenure) == [
        ("DELETE /v1/orders/{id}", None, "api/openapi.yaml", 8),
        ("GET /v1/carts", None, "api/openapi.yaml", 12),
        ("GET /v1/orders/{order_id}", "main.py::order", "main.py", 3),
        ("POST /v1/pets", None, "docs/swagger/v1.json", 1),
        ("PUT /static/files", None, "api/openapi.yaml", 14),
    ]
    assert "api/openapi.yaml" in [each.id for each in tenure.impact(["main.py::order"]).dependents]
    assert [each.id for each in tenure.impact(["route:DELETE /v1/orders/{id}"]).dependents] == ["web.js::drop"]
    repo.write({"main.py": None})
    assert ("GET /v1/orders/{id}", None, "api/openapi.yaml", 8) in routes(tenure)


def test_bad_descriptions_are_listed_and_harm_nothing(repo):
    bomb = "".join(f"a{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 60))
    files = {
        "openapi.yaml": f"openapi: 3.0.0\na0: &a0 {{}}\n{bomb}paths:\n  /a: *a59\n  /b: &b {{<<: *b, get: {{}}}}\n",
        "cut.openapi.yaml": "openapi: 3.0.0\npaths:\n  /c: {get: {}}\n  /d: {get: ]\n",
        "cut.openapi.json": '{"openapi": "3.0.0",\n"paths": {',
        "deep.openapi.yaml": "openapi: 3.0.0\npaths: " + "[" * 500 + "]" * 500,
        "deep.openapi.json": '{"openapi": "3.0.0", "paths": ' + "[" * 100_000,
        "odd.openapi.yaml": "openapi: 3.0.0\nservers: [7, {url: []}]\npaths: {/e: 1, /f: {get: 2}, ? [] : 3}\n",
        "split.openapi.yaml": "openapi: 3.0.0\npaths:\n  /g: {$ref: g.yaml}\n",
        "openapitools.json": '{"paths": {"/h": {"get": {}}}}',
    }
    tenure = Tenure(repo.write(files).root)
    result = tenure.index()
    assert dict(result.skipped) == dict.fromkeys(
        ["deep.openapi.json", "deep.openapi.yaml"], "nested more than 200 deep"
    )
    assert dict(result.partial) == {
        "cut.openapi.json": "syntax error at line 2",
        "cut.openapi.yaml": "syntax error at line 4",
        "split.openapi.yaml": "a $ref that is not followed at line 3",
    }
    assert [route[0] for route in routes(tenure)] == ["GET /b", "GET /c"]


def test_other_data_files_are_not_indexed(repo):
    files = {"data/pets.json": json.dumps(VERSION_2), "config/app.yaml": VERSION_3}
    assert Tenure(repo.write(files).root).index().files == 0


def test_an_api_host_means_the_api_and_not_the_page_of_the_same_path(edges):
    described = {"openapi": "3.0.0", "servers": [{"url": "https://api.shop.example"}], "paths": {"/posts": {"get": {}}}}
    drawn = 'Rails.application.routes.draw do\n  get "posts", to: "a#b"\n  get "api/posts", to: "c#d"\nend\n'
    found = edges({"openapi.json": json.dumps(described), "config/routes.rb": drawn}, "references")
    assert found == {"openapi.json -> route:GET /api/posts"}
